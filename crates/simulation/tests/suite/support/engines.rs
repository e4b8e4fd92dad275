//! Ways to run the engines on a model, and to judge what they answer.

#![allow(dead_code, reason = "each program uses a part")]

use std::ops::RangeInclusive;

use slackline_base::{estimate::Estimate, progress::Progress};
use slackline_simulation::{
    network::Network,
    queueing::Analysis,
    simulator::{self, Engine, Halt, Outcome, Settings, survey},
    staffing::{Proposal, Search, staffed},
};

use super::Drawings;

pub fn network(model: &Drawings) -> Network {
    model.lower(&model.workflows[0]).into_result().unwrap()
}

/// `replications` runs of `cases`, with the warm-up left to the product.
pub fn runs(replications: u64, cases: u64) -> Settings {
    Settings { cases: Some(cases), replications: Some(replications), ..Settings::default() }
}

pub fn simulate(model: &Drawings, settings: &Settings) -> Result<Outcome, Halt> {
    let (network, progress) = (network(model), Progress::default());
    simulator::simulate(&network, &survey(&network, &progress)?, settings, &progress, drop)
}

/// Twice the margin is about four standard errors. The margin must be small enough to mean something.
#[track_caller]
pub fn assert_agrees(estimate: Estimate, truth: f64) {
    assert!(
        (estimate.value - truth).abs() <= 2.0 * estimate.margin() + 1e-9,
        "{estimate:?} is not {truth}"
    );
    assert!(estimate.margin() <= 0.06 * truth + 1e-9, "{estimate:?} is too vague");
}

pub fn cheapest(network: &Network) -> Proposal {
    Search::new(network, 1, &Progress::default()).unwrap().cheapest(drop).unwrap()
}

/// The share on time, from other random numbers than any search sees.
pub fn share(network: &Network, servers: &[u32], cases: u64) -> f64 {
    let (network, progress) = (staffed(network, servers), Progress::default());
    let analysis = survey(&network, &progress).unwrap();
    let settings = Settings { seed: 77, ..runs(8, cases) };
    let outcome = analysis
        .is_stable()
        .then(|| simulator::simulate(&network, &analysis, &settings, &progress, drop).unwrap());
    outcome.map_or(0.0, |it| it.on_time.unwrap().value)
}

/// Every staffing within a range for each pool.
pub fn every_staffing(ranges: &[RangeInclusive<u32>]) -> impl Iterator<Item = Vec<u32>> + use<> {
    let extend = |heads: Vec<Vec<u32>>, range: &RangeInclusive<u32>| {
        let longer =
            |head| range.clone().map(move |count| [Vec::as_slice(head), &[count]].concat());
        heads.iter().flat_map(longer).collect()
    };
    ranges.iter().fold(vec![Vec::new()], extend).into_iter()
}

/// The share on time of one workflow, in a network that was made for it.
pub fn share_of(model: &Drawings, workflow: usize, servers: &[u32]) -> f64 {
    share(&model.lower(&model.workflows[workflow]).into_result().unwrap(), servers, 20_000)
}

/// The names of the tasks on the critical path, and its length.
pub fn critical(model: &Drawings) -> (String, f64) {
    let network = network(model);
    let path = Analysis::of(&network).critical_path.unwrap();
    (
        path.tasks.iter().map(|&task| &*network.tasks[task].name).collect::<Vec<_>>().join(" "),
        path.length.0,
    )
}

pub fn loads(model: &Drawings) -> Analysis {
    survey(&network(model), &Progress::default()).unwrap()
}

/// Every engine does the same work, and gives each case the same time.
#[track_caller]
pub fn assert_engines_agree(model: &Drawings, name: &str) {
    let run =
        |engine| simulate(model, &Settings { engine, warmup: Some(100), ..runs(2, 3000) }).unwrap();
    let staged = run(Engine::Staged);
    for engine in [Engine::EventLoop, Engine::Interpreter] {
        let other = run(engine);
        assert_eq!(staged.executions, other.executions, "{name}, {engine:?}");
        assert!((staged.mean.value / other.mean.value - 1.0).abs() < 1e-9, "{name}, {engine:?}");
        assert_eq!(staged.histogram, other.histogram, "{name}, {engine:?}");
    }
}

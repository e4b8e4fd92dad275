//! Checks a fit: simulates the fitted model, and compares its case times with the log's.
//!
//! Invariant: both sides are measured as a log measures, from the start of a case's first logged
//! activity to the end of its last.

use std::collections::HashSet;

use slackline_base::{
    estimate::Estimate,
    index::IndexVec,
    items::folded,
    progress::Progress,
    units::{Seconds, Share},
    verdict::{Cause, Doubt},
};
use slackline_project::Project;
use slackline_simulation::{
    network::{Network, TaskIndex},
    simulator::{Trace, survey},
};
use slackline_workflow::Workflow;

use super::{Log, log::extent};

/// The cases that are simulated for each of the log's, and the fewest and most in all.
const CASES_PER_CASE: usize = 20;
const CASES: [usize; 2] = [200, 40_000];
/// The most steps that the run takes, as long as that leaves the fewest cases.
const STEPS: f64 = 2e6;
/// The parts of the run whose spread gives the interval of its mean.
const PARTS: usize = 16;

/// Two times are the same if they differ by less than this part.
const SAME_TIME: f64 = 0.05;
/// How far the shares of cases within a time may differ, as an [`angle`]. The first figure is 5 points
/// at 50%, 3 at 90% and 1 at 99%. A short log adds its sampling error, up to the second figure.
const SHARE_TOLERANCE: [f64; 2] = [0.1, 0.2];
/// How far the means may differ, as a part of the larger.
const MEAN_TOLERANCE: f64 = 0.2;
/// The most of the model's case time that may lie where a log cannot see it.
const UNSEEN: f64 = 1.0 / 3.0;

const POOR_FIT_REMEDY: &str = "Correct the model's delays, servers or working hours and calibrate again, or mark this as checked once it matches the log.";

/// How a fitted model's case times compare with those of its log.
#[derive(Clone, Debug, Default)]
pub struct LogComparison {
    /// The model's mean case time in seconds, if it could be simulated.
    pub simulated_mean: Option<Estimate>,
    /// The earth mover's distance between the two distributions, if it could be simulated.
    pub distance: Option<Seconds>,
    /// Whether every pool keeps up with its work, if it could be simulated.
    pub stable: Option<bool>,
    /// Why the model cannot stand for the log. There are none if it can.
    pub doubts: Vec<Doubt>,
}

/// The simulated cases that did some logged work, in order of arrival.
struct SimulatedCases {
    /// Their times as a log would show them.
    logged: Vec<f64>,
    /// The sum of their times from arrival to end.
    whole: f64,
}

/// Compares a workflow with a log, whose case times are `observed`, shortest first.
pub fn compare(
    project: &Project,
    workflow: &Workflow,
    log: &Log,
    observed: &[f64],
) -> LogComparison {
    try_to_compare(project, workflow, log, observed).unwrap_or_else(|cause| {
        let reason = format!("The fitted model could not be compared with its log. {cause}");
        let doubt = Doubt::new(Cause::PoorFit, reason, "Correct that, and calibrate again.");
        LogComparison { doubts: vec![doubt], ..LogComparison::default() }
    })
}

fn try_to_compare(
    project: &Project,
    workflow: &Workflow,
    log: &Log,
    observed: &[f64],
) -> Result<LogComparison, String> {
    let network = project
        .lower(workflow)
        .into_result()
        .map_err(|problems| problems.first().map(ToString::to_string).unwrap_or_default())?;
    let analysis = survey(&network, &Progress::default()).map_err(|halt| halt.to_string())?;
    let SimulatedCases { logged: mut simulated, whole } = run(&network, log, observed.len())?;
    let parts = simulated.chunks(simulated.len().div_ceil(PARTS));
    let simulated_mean = Estimate::ratio(parts.map(|part| (part.iter().sum(), part.len() as f64)));
    simulated.sort_unstable_by(f64::total_cmp);

    let [in_log, in_model] = [observed, &simulated].map(mean);
    let means = format!(
        "a case takes {} on average in the log, and {} in the model",
        Seconds(in_log),
        Seconds(in_model)
    );
    let whole_mean = whole / simulated.len() as f64;
    let overloaded = network.pools.iter().zip(&analysis.pools).find(|it| it.1.is_overloaded());
    let poor_fit = |reason: String| vec![Doubt::new(Cause::PoorFit, reason, POOR_FIT_REMEDY)];
    let doubts = if let Some((pool, _)) = overloaded {
        poor_fit(format!(
            "The fitted model overloads \"{}\", so its times grow without end: {means}.",
            pool.label()
        ))
    } else if let Some(difference) = worst_difference(observed, &simulated) {
        poor_fit(format!("The model does not reproduce its log: {means}. {difference}"))
    } else if (in_log - in_model).abs() > MEAN_TOLERANCE * in_log.max(in_model) {
        poor_fit(format!("The model does not reproduce its log: {means}."))
    } else if whole_mean - in_model > UNSEEN * whole_mean {
        let reason = format!(
            "The log bears out only {} of the {} that a case takes on average in the model. The rest lies before its first logged activity or after its last.",
            Seconds(in_log),
            Seconds(whole_mean)
        );
        let remedy = "Check those waits, or calibrate to a log that has a row for each case's arrival and end.";
        vec![Doubt::new(Cause::PartialEvidence, reason, remedy)]
    } else {
        Vec::new()
    };
    let slices = (0..1000).map(|slice| (f64::from(slice) + 0.5) / 1000.0);
    let apart: Vec<f64> = slices
        .map(|share| (quantile(observed, share) - quantile(&simulated, share)).abs())
        .collect();
    Ok(LogComparison {
        simulated_mean: simulated_mean.map(|it| it.at_most(f64::MAX)),
        distance: Some(Seconds(mean(&apart))),
        stable: Some(analysis.is_stable()),
        doubts,
    })
}

/// One long run, since a verdict is about the long run. It has at least one case.
fn run(network: &Network, log: &Log, logged_cases: usize) -> Result<SimulatedCases, String> {
    let affordable = (STEPS / network.steps_per_case()) as usize;
    let cases = (CASES_PER_CASE * logged_cases).min(affordable).clamp(CASES[0], CASES[1]);
    // Seed 1 is the usual one, which may have made the log.
    let mut trace = Trace::record(network, cases as u32, 0, &Progress::default())
        .map_err(|halt| halt.to_string())?;
    let names: HashSet<String> = log.activities.iter().map(|name| folded(name)).collect();
    let tasks = network.own_tasks().iter();
    let is_logged: IndexVec<TaskIndex, bool> =
        tasks.map(|task| !task.is_delay && names.contains(&folded(&task.name))).collect();
    trace.executions.retain(|it| it.task < is_logged.len());
    trace.executions.sort_by_key(|it| it.case);

    let mut run = SimulatedCases { logged: Vec::new(), whole: 0.0 };
    for case in trace.executions.chunk_by(|a, b| a.case == b.case) {
        let seen = case.iter().filter(|it| it.begun && is_logged[it.task]);
        if let Some(time) = extent(seen.map(|it| [it.start, it.end])) {
            run.logged.push(time);
            run.whole += extent(case.iter().map(|it| [it.ready, it.end])).unwrap_or(time);
        }
    }
    if run.logged.is_empty() {
        return Err("None of its cases does an activity of the log.".to_owned());
    }
    Ok(run)
}

pub fn mean(times: &[f64]) -> f64 {
    times.iter().sum::<f64>() / times.len() as f64
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((share * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}

fn share_within(sorted: &[f64], time: f64) -> f64 {
    sorted.partition_point(|&it| it <= time) as f64 / sorted.len() as f64
}

/// Transforms a share so that its sampling error is always 1 over the square root of the count.
fn angle(share: f64) -> f64 {
    2.0 * share.sqrt().asin()
}

/// In words, the deadline at which the model is furthest from the log, if that is too far. The
/// deadlines are those that from 10% to 99% of the cases meet, on either side.
fn worst_difference(observed: &[f64], simulated: &[f64]) -> Option<String> {
    let sampling_error = 2.0 / (observed.len() as f64).sqrt();
    let tolerance = (SHARE_TOLERANCE[0] + sampling_error).min(SHARE_TOLERANCE[1]);
    let mut worst = (tolerance, None);
    for (faster, slower) in [(observed, simulated), (simulated, observed)] {
        for percent in 10..100 {
            let share = f64::from(percent) / 100.0;
            let deadline = quantile(faster, share);
            let lag =
                angle(share) - angle(share_within(slower, deadline * (1.0 + SAME_TIME) + 1e-3));
            if lag > worst.0 {
                worst = (lag, Some(deadline));
            }
        }
    }
    let deadline = worst.1?;
    let [in_log, in_model] =
        [observed, simulated].map(|times| Share(share_within(times, deadline + 1e-3)));
    Some(format!(
        "Within {}, {in_log} of the log's cases finish, and {in_model} of the model's.",
        Seconds(deadline)
    ))
}

//! The formulas and the staffing search: their speed, their error, and what the search saves over MNS.
//!
//! It needs Unix and a Python with SimPy.

use std::time::Instant;

use slackline::formats;
use slackline_base::{
    progress::Progress,
    units::{Seconds, Share},
};
use slackline_project::Project;
use slackline_simulation::{queueing::Analysis, staffing::Search};

use crate::{
    process,
    support::{Recipe, case, network, peer, runs, simulate},
};

/// The median, the 95th percentile and the largest, as percentages.
fn spread(mut values: Vec<f64>) -> String {
    values.sort_by(f64::total_cmp);
    [0.5, 0.95, 1.0]
        .map(|it| format!("{:.1}", 100.0 * values[(it * (values.len() - 1) as f64) as usize]))
        .join(" / ")
}

pub fn formula_speed() {
    let large = Recipe { activities: 5000, ..Recipe::MIXED }.make(2);
    for (name, project, goal) in
        [("order13", case("order13"), 5), ("5,000 activities", large, 1000)]
    {
        let time = |_| {
            let (started, network) = (Instant::now(), network(&project));
            Analysis::of(&network).case_time(&network, &Progress::default()).unwrap().unwrap();
            started.elapsed()
        };
        let mut times: [_; 5] = std::array::from_fn(time);
        times.sort();
        println!("Checking and folding {name}: {:.1?} (goal {goal} ms)", times[2]);
    }
}

pub fn formula_error() {
    println!(
        "\n| 100 workflows of 4 to 24 activities | Mean, % | 90th percentile, % | Share, points |\n|---|---|---|---|"
    );
    let shared = Recipe { shared_pools: 4, ..Recipe::MIXED };
    for (name, recipe) in [
        ("Own pools, no loops", Recipe::PLAIN),
        ("With loops", Recipe::MIXED),
        ("With loops and shared pools", shared),
    ] {
        let mut errors = [Vec::new(), Vec::new(), Vec::new()];
        for seed in 0..100 {
            let project = Recipe { activities: 4 + seed as usize % 21, ..recipe }.make(1000 + seed);
            let (network, outcome) =
                (network(&project), simulate(&project, &runs(4, 100_000)).unwrap());
            let formula =
                Analysis::of(&network).case_time(&network, &Progress::default()).unwrap().unwrap();
            errors[0].push((formula.mean().0 / outcome.mean.value - 1.0).abs());
            errors[1].push((formula.quantile(0.9).0 / outcome.p90.value - 1.0).abs());
            errors[2].push((formula.share_within(Seconds(outcome.p90.value)).0 - 0.9).abs());
        }
        println!("| {name} | {} |", errors.map(spread).join(" | "));
    }
}

/// With costs of 1 to 5 an hour, and a deadline a quarter above what no waiting would allow.
fn costed(recipe: Recipe, seed: u64) -> Project {
    let mut project = recipe.make(seed);
    let mut unhindered = project.clone();
    unhindered.pools.update(|_| true, |pool| pool.servers += 50);
    let deadline = Seconds(1.25 * simulate(&unhindered, &runs(2, 10_000)).unwrap().p90.value);
    let mut costs = [2.0, 5.0, 1.0, 3.0, 4.0].into_iter().cycle().skip(seed as usize % 5);
    project.pools.update(|_| true, |pool| pool.cost_per_hour = costs.next().unwrap());
    project.workflows.update(|_| true, |it| it.deadline = Some(deadline));
    project
}

pub fn search_speed() {
    let folder = tempfile::tempdir().unwrap();
    let size = |project: &Project| {
        let path = folder.path().join("model.ron");
        formats::save(&path, project, None).unwrap();
        process::slackline(&["size", path.to_str().unwrap()])
    };
    let ours = size(&case("order13"));
    // One run of the length that puts a share within about a point.
    let theirs =
        peer::simpy(&peer::export(&case("order13"), folder.path()), [1, 50_000, 2000])["cpu_s"]
            .as_f64()
            .unwrap();
    println!(
        "\nSizing order13: {} servers in {:.2} s (goal 2). SimPy runs one candidate in {theirs:.1} s",
        ours.answer["servers"], ours.wall
    );
    for (name, recipe) in [("no loops", Recipe::PLAIN), ("with loops", Recipe::MIXED)] {
        let run = size(&costed(Recipe { activities: 100, ..recipe }, 5));
        println!(
            "Sizing 100 activities, {name}: {} servers in {:.1} s (goal 30), feasible: {}",
            run.answer["servers"], run.wall, run.answer["feasible"]
        );
    }
}

pub fn savings() {
    let (mut saved, mut failed, progress) = (Vec::new(), 0, Progress::default());
    for seed in 0..30 {
        let network = network(&costed(Recipe::MIXED, 2000 + seed));
        let search = || Search::new(&network, 1, &progress).unwrap();
        let [paper, ours] =
            [search().by_paper(&[]), search().cheapest(drop)].map(|it| it.unwrap().staffing);
        assert!(ours.meets(network.target));
        match paper.meets(network.target) {
            true => saved.push(1.0 - ours.cost_per_hour / paper.cost_per_hour),
            false => failed += 1,
        }
    }
    let (mean, least) =
        (saved.iter().sum::<f64>() / saved.len() as f64, saved.iter().copied().fold(1.0, f64::min));
    println!(
        "\nCost saved over MNS on 30 workflows of 12 activities: mean {}, least {:.1}%, median / 95th / most {}%. MNS missed the target on {failed}",
        Share(mean),
        100.0 * least,
        spread(saved)
    );
}

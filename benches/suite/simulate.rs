//! The whole `simulate` process beside SimPy, in activity executions per CPU second.
//!
//! It needs Unix, for the CPU time and memory of a child, and a Python with SimPy.

use std::path::PathBuf;

use slackline_project::Project;

use crate::{
    process,
    support::{Recipe, Sketch, case, exponential, network, peer},
};

fn slackline(
    files: &[PathBuf; 2],
    threads: u32,
    [replications, cases, warmup]: [u64; 3],
) -> process::Run {
    let [model, parameters] = files.each_ref().map(|file| file.to_str().unwrap());
    let sizes = format!(
        "--threads={threads} --replications={replications} --cases={cases} --warmup={warmup}"
    );
    process::slackline(
        &[
            vec!["simulate", model, "--params", parameters, "--deadline=5s"],
            sizes.split(' ').collect(),
        ]
        .concat(),
    )
}

fn median(mut three: [f64; 3]) -> f64 {
    three.sort_by(f64::total_cmp);
    three[1]
}

fn workflows() -> Vec<(&'static str, Project, u32)> {
    let Recipe { parallel, choice, .. } = Recipe::PLAIN;
    let plain = |activities, parallel, choice, work| {
        Recipe { activities, parallel, choice, work, ..Recipe::PLAIN }.make(1)
    };
    let tangled = |activities, repeat, shared_pools| {
        Recipe { activities, repeat, shared_pools, ..Recipe::PLAIN }.make(1)
    };
    let one_queue =
        Sketch::arriving(exponential(1.0)).station("a", 1, exponential(0.8)).paths("start a end");
    vec![
        ("order13, with one loop", case("order13"), 300),
        ("one queue", one_queue, 600),
        ("sequence of 30", plain(30, 0.0, 0.0, 3.0), 600),
        ("30 in parallel blocks", plain(30, 0.8, 0.0, 3.0), 600),
        ("30 in choices", plain(30, 0.0, 0.8, 3.0), 600),
        ("30, up to 240 servers", plain(30, parallel, choice, 200.0), 600),
        ("500 nested", plain(500, parallel, choice, 3.0), 600),
        ("order13-shared", case("order13-shared"), 150),
        ("30 full of loops", tangled(30, 0.5, 0), 150),
        ("200 full of loops", tangled(200, 0.5, 0), 150),
        ("30, loops, 4 shared pools", tangled(30, 0.3, 4), 150),
    ]
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    println!(
        "| Workflow | SimPy, thousand/s | Slackline, million/s | Ratio | Goal |\n|---|---|---|---|---|"
    );
    for (name, project, goal) in workflows() {
        let files = peer::export(&project, folder.path());
        let network = network(&project);
        let per_case: f64 = network.tasks.iter().map(|task| network.steps[task.step].visits).sum();
        let size = |executions: f64| {
            [2, (executions / per_case / 2.2) as u64, (executions / per_case / 22.0) as u64]
        };
        // Each run of ours follows one of theirs at once, so both meet the same load on the machine.
        let mut pairs = [(); 5].map(|()| {
            let run = peer::simpy(&files, size(1.5e5));
            let theirs = run["executions"].as_f64().unwrap() / run["cpu_s"].as_f64().unwrap();
            (slackline(&files, 1, size(3e7)).executions_per_second(), theirs)
        });
        pairs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let (ours, theirs) = pairs[2];
        println!(
            "| {name} | {:.0} | {:.1} | {:.0} | {goal} |",
            theirs / 1e3,
            ours / 1e6,
            ours / theirs
        );
    }

    let files = peer::export(&case("order13"), folder.path());
    let wall =
        |threads| median([(); 3].map(|()| slackline(&files, threads, [16, 500_000, 10_000]).wall));
    println!("\norder13 on two threads: {:.2} times one (goal 1.8)", wall(1) / wall(2));
    let long = slackline(&files, 2, [2, 50_000_000, 10_000]);
    println!("order13, 100 million cases: {:.0} MB (goal 200), {:.1} s", long.megabytes, long.wall);
}

//! The whole `simulate` process beside SimPy, in activity executions per CPU second.
//!
//! It needs Unix, for the CPU time and memory of a child, and a Python with SimPy.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

#[path = "../tests/support/peer.rs"]
mod peer;
#[path = "../tests/support/mod.rs"]
mod support;

use std::{path::PathBuf, process::Command, time::Instant};

use slackline::project::Project;
use support::{Recipe, Sketch, case, exponential, network};
use wait4::Wait4;

struct Run {
    executions: f64,
    cpu: f64,
    wall: f64,
    megabytes: f64,
}

fn slackline(
    [model, parameters]: &[PathBuf; 2],
    threads: u32,
    [replications, cases, warmup]: [u64; 3],
) -> Run {
    let answer = model.with_file_name("answer.json");
    let started = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_slackline"));
    command
        .args(["simulate", "--json", "--deadline=5s"])
        .arg(model)
        .arg("--params")
        .arg(parameters);
    command.args([format!("--threads={threads}"), format!("--replications={replications}")]);
    command.args([format!("--cases={cases}"), format!("--warmup={warmup}")]);
    command.stdout(std::fs::File::create(&answer).unwrap()).stderr(std::process::Stdio::null());
    let usage = command.spawn().unwrap().wait4().unwrap().rusage;
    let wall = started.elapsed().as_secs_f64();
    let answer: serde_json::Value =
        serde_json::from_slice(&std::fs::read(answer).unwrap()).unwrap();
    let cpu = (usage.utime + usage.stime).as_secs_f64();
    Run {
        executions: answer["executions"].as_f64().unwrap(),
        cpu,
        wall,
        megabytes: usage.maxrss as f64 / 1e6,
    }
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
        ("order13", case("order13"), 300),
        ("one queue", one_queue, 300),
        ("sequence of 30", plain(30, 0.0, 0.0, 3.0), 300),
        ("30 in parallel blocks", plain(30, 0.8, 0.0, 3.0), 300),
        ("30 in choices", plain(30, 0.0, 0.8, 3.0), 300),
        ("30, up to 240 servers", plain(30, parallel, choice, 200.0), 300),
        ("500 nested", plain(500, parallel, choice, 3.0), 300),
        ("order13-shared", case("order13-shared"), 120),
        ("30 full of loops", tangled(30, 0.5, 0), 120),
        ("200 full of loops", tangled(200, 0.5, 0), 120),
        ("30, loops, 4 shared pools", tangled(30, 0.3, 4), 120),
    ]
}

fn main() {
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
        let theirs = median([(); 3].map(|()| {
            let run = peer::simpy(&files, size(1.5e5));
            run["executions"].as_f64().unwrap() / run["cpu_s"].as_f64().unwrap()
        }));
        let ours = median(
            [(); 3].map(|()| slackline(&files, 1, size(3e7))).map(|run| run.executions / run.cpu),
        );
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

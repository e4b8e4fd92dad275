//! The whole `schedule` process on PSPLIB beside CP-SAT, and on 10,000 jobs.
//!
//! It needs Unix, `SLACKLINE_CORPUS`, and for CP-SAT a Python with OR-Tools.

use std::path::{Path, PathBuf};

use serde_json::Value;
use slackline::formats;
use slackline_pipeline::JobSpan;
use slackline_project::Project;

use crate::{
    process,
    support::{
        corpus,
        oracle::{open, random, validate},
        peer,
    },
};

/// A set's files, each with its best known length.
fn instances(set: &str) -> Vec<(PathBuf, f64)> {
    let text = std::fs::read_to_string(corpus("psplib/best_known.csv")).unwrap();
    let rows =
        text.lines().filter(|it| it.starts_with(set)).map(|it| Vec::from_iter(it.split(',')));
    rows.map(|row| (corpus(&format!("psplib/{set}/{}.sm", row[0])), row[2].parse().unwrap()))
        .collect()
}

/// A run on two threads, whose schedule has passed the independent check.
fn schedule(file: &Path, limit: &str) -> process::Run {
    let run = process::slackline(&[
        "schedule",
        file.to_str().unwrap(),
        "--threads=2",
        "--time-limit",
        limit,
    ]);
    let span = |job: &Value| JobSpan {
        start: job["start_s"].as_f64().unwrap(),
        end: job["end_s"].as_f64().unwrap(),
    };
    validate(&open(file), &Vec::from_iter(run.answer["jobs"].as_array().unwrap().iter().map(span)));
    run
}

fn percent_above(length: &Value, known: f64) -> f64 {
    100.0 * (length.as_f64().unwrap() / known - 1.0)
}

pub fn psplib(set: &str) {
    let instances = instances(set);
    let (count, mut above, mut wall, mut proved) = (instances.len() as f64, 0.0, 0.0, 0);
    for (file, known) in instances {
        let run = schedule(&file, "1s");
        above += percent_above(&run.answer["makespan_s"], known) / count;
        wall += run.wall / count;
        proved += u32::from(run.answer["optimal"] == true);
    }
    println!(
        "{set}: {above:.3}% above the best known, {proved} of {count} proved, {wall:.2} s each"
    );
}

/// Every seventh instance of j120, which takes in all five strengths of resources.
pub fn beside_cpsat() {
    let instances: Vec<_> = instances("j120").into_iter().step_by(7).collect();
    let mut means = [0.0; 3];
    for (file, known) in &instances {
        let cpsat = |seconds| {
            peer::python("cpsat_peer.py", [file.to_str().unwrap(), seconds])["makespan"].clone()
        };
        let lengths = [
            schedule(file, "1s").answer["makespan_s"].clone(),
            cpsat("--seconds=1"),
            cpsat("--seconds=10"),
        ];
        let [ours, short, long] = &lengths;
        println!(
            "{}: known {known}, 1 s {ours}; CP-SAT 1 s {short}, 10 s {long}",
            file.file_stem().unwrap().display()
        );
        for (mean, length) in means.iter_mut().zip(&lengths) {
            *mean += percent_above(length, *known) / instances.len() as f64;
        }
    }
    let [ours, short, long] = means;
    println!("above the best known: 1 s {ours:.2}%; CP-SAT 1 s {short:.2}%, 10 s {long:.2}%");
}

pub fn large() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut project) = (folder.path().join("large.ron"), Project::default());
    project.pipelines.add(random(1, 10_000, 4));
    formats::save(&file, &project, None).unwrap();
    for limit in ["0s", "1s"] {
        let process::Run { answer, wall, megabytes, .. } = schedule(&file, limit);
        let bound = answer["lower_bound_s"].as_f64().unwrap();
        let [best, unplanned] =
            ["makespan_s", "first_come_first_served_s"].map(|it| percent_above(&answer[it], bound));
        println!(
            "10,000 jobs, limit {limit}: {wall:.2} s, {megabytes:.0} MB, {best:.2}% above the bound (first come, first served {unplanned:.2}%)"
        );
    }
}

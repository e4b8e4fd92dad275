//! The public pipelines in `SLACKLINE_CORPUS`.

use std::{collections::BTreeSet, path::Path};

use serde_json::Value;
use slackline_base::{progress::Progress, units::Seconds, verdict::Verdict};
use slackline_pipeline::{
    ScheduleEffort,
    answer::{AnswerSettings, PipelineAnswer, TryChanges},
};

use super::command_line::{json, run};
use crate::support::{
    corpus,
    oracle::{best, open},
};

fn rows(path: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(corpus(path)).unwrap();
    text.lines().map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn dbt_and_wfformat_files_have_their_known_figures_and_valid_schedules() {
    let rows = rows("pipelines/expected.csv");
    assert_eq!(rows.len(), 16);
    for row in &rows[1..] {
        let file = corpus(&format!("pipelines/{}", row[0]));
        let (info, pipeline) = (json("info", &file, ""), open(&file));
        let near =
            |found: Option<f64>, column: usize| match (found, row[column].parse::<f64>().ok()) {
                (Some(found), Some(known)) => {
                    assert!((found - known).abs() < 6e-4, "{row:?}: {found}")
                }
                (found, known) => assert_eq!(found, known, "{row:?}"),
            };
        (1..5).for_each(|column| near(info[&rows[0][column]].as_f64(), column));
        if !row[5].is_empty() {
            near(Some(pipeline.plan().unwrap().critical_path().0), 5);
            near(Some(pipeline.resources[0].capacity.into()), 6);
            // What really happened is one schedule, and so cannot beat the bound.
            assert!(best(&pipeline, 20_000).lower_bound.0 <= row[7].parse().unwrap());
        } else {
            best(&pipeline, 20_000);
        }
    }
}

/// How long a run took by its own record: dbt's from the first start to the last end.
fn recorded_length(file: &Path) -> f64 {
    let read =
        |path: &Path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
    if !file.ends_with("manifest.json") {
        let workflow = &read(file)["workflow"];
        return workflow.get("execution").unwrap_or(workflow)["makespanInSeconds"]
            .as_f64()
            .unwrap();
    }
    let run = read(&file.with_file_name("run_results.json"));
    let results = run["results"].as_array().unwrap().iter();
    let steps = results.flat_map(|result| result["timing"].as_array().unwrap());
    let texts = steps.flat_map(|step| ["started_at", "completed_at"].map(|key| step[key].as_str()));
    let moments: BTreeSet<jiff::Timestamp> =
        texts.flatten().map(|it| it.parse().unwrap()).collect();
    moments.last().unwrap().duration_since(*moments.first().unwrap()).as_secs_f64()
}

#[test]
#[ignore = "needs the corpus"]
fn every_run_gets_a_verdict_that_its_record_bears_out_or_a_doubt() {
    let mut decided = 0;
    for row in &rows("pipelines/expected.csv")[1..] {
        let file = corpus(&format!("pipelines/{}", row[0]));
        if row[3].is_empty() {
            let (code, _, errors) = run("schedule", &file, "--window 1h");
            assert!(code == 2 && errors.contains("compile times"), "{errors}");
            continue;
        }
        let (pipeline, length) = (open(&file), recorded_length(&file));
        let settings = AnswerSettings {
            effort: Some(ScheduleEffort::placing(300_000)),
            try_changes: TryChanges::Never,
            ..AnswerSettings::default()
        };
        let mut answer =
            PipelineAnswer::of(&pipeline, &settings, &Progress::default(), None).unwrap();
        for factor in [0.5, 0.9, 0.99, 1.01, 1.1, 2.0] {
            answer.pipeline.window = Some(Seconds(factor * length));
            match answer.verdict().unwrap() {
                Verdict::Met => assert!(factor > 1.0, "{row:?} at {factor}"),
                Verdict::Missed => assert!(factor < 1.0, "{row:?} at {factor}"),
                Verdict::Open => assert!((0.9..=1.1).contains(&factor), "{row:?} at {factor}"),
                Verdict::Unknown => {
                    assert!(answer.doubts[0].reason.contains(&Seconds(length).to_string()))
                }
            }
        }
        decided += usize::from(answer.doubts.is_empty());
    }
    assert!(decided >= 4, "{decided}");
}

#[test]
#[ignore = "needs the corpus"]
fn psplib_schedules_are_valid_and_no_bound_passes_a_known_schedule() {
    let (mut excess, rows) = (Vec::new(), rows("psplib/best_known.csv"));
    for row in &rows[1..] {
        let set = ["j30", "j60", "j120"].into_iter().find(|it| row[0].starts_with(it)).unwrap();
        let pipeline = open(&corpus(&format!("psplib/{set}/{}.sm", row[0])));
        let [bound, known, path] = [1, 2, 3].map(|it| row[it].parse::<f64>().unwrap());
        let found = best(&pipeline, 150_000);
        assert_eq!(pipeline.plan().unwrap().critical_path().0, path, "{row:?}");
        assert!(found.finish().0 >= bound && found.lower_bound.0 <= known, "{row:?}");
        excess.push(found.finish().0 / known - 1.0);
    }
    // This is under 1% of a second's effort.
    let mean = excess.iter().sum::<f64>() / excess.len() as f64;
    assert!(excess.len() == 156 && mean < 0.03, "{mean}");
}

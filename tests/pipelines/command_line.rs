use std::path::Path;

use serde_json::Value;
use slackline_pipeline::JobSpan;

use crate::support::{
    TemporaryFile,
    oracle::{open, validate},
    program::{answer_on, run_on, split},
    repository, temporary_file,
};

/// The exit code, standard output and standard error of a command on a file.
pub fn run(command: &str, file: &Path, flags: &str) -> (i32, String, String) {
    run_on(command, file, &split(flags))
}

pub fn json(command: &str, file: &Path, flags: &str) -> Value {
    answer_on(command, file, &split(flags))
}

pub fn table(text: &str) -> TemporaryFile {
    temporary_file("jobs.csv", text)
}

const PARTY: &str = "job,after,duration,cpu,memory\ncustomers,,30s,2,400\npartners,,20s,1,300\nparty,customers|partners,2min,4,800\n";

#[test]
fn only_the_columns_with_a_capacity_hold_jobs_up() {
    let file = table(PARTY.replace("400", "600").as_str());
    for (flags, finish) in [
        ("", 150.0),
        ("--capacity cpu=4", 150.0),
        ("--capacity CPU=4 --capacity memory=0.8GB", 170.0),
    ] {
        let answer = json("schedule", &file, flags);
        assert_eq!(
            [&answer["makespan_s"], &answer["lower_bound_s"], &answer["jobs"][2]["end_s"]],
            [finish; 3],
            "{flags}"
        );
    }
    assert_eq!(json("info", &file, "")["total_work_s"], 170.0);
}

#[test]
fn what_cannot_be_scheduled_is_refused_by_name() {
    for (text, flags, words) in [
        (PARTY, "--capacity cpu=3", r#""party" needs 4 of "cpu", whose capacity is 3"#),
        (PARTY, "--capacity gpu=3", "gpu"),
        (PARTY, "--capacity cpu=many", "not a number"),
        (
            "job,duration,cpu\na,1,0.5",
            "--capacity cpu=1",
            r#"row 2, column "cpu": 0.5 is not a whole number"#,
        ),
        ("job,after,duration\na,b,1\nb,a,1", "", r#""a" is in a cycle"#),
        ("job,command\na,true", "", "No job has a duration"),
    ] {
        let (code, said, errors) = run("schedule", &table(text), flags);
        assert!(code == 2 && said.is_empty() && errors.contains(words), "{errors}");
    }
}

#[test]
fn the_warehouse_misses_its_window_until_its_memory_grows() {
    let file = repository("samples/warehouse.ron");
    let late = json("schedule", &file, "--time-limit 300ms --runs 200");
    let span = |job: &Value| JobSpan {
        start: job["start_s"].as_f64().unwrap(),
        end: job["end_s"].as_f64().unwrap(),
    };
    validate(&open(&file), &Vec::from_iter(late["jobs"].as_array().unwrap().iter().map(span)));
    assert!(late["lower_bound_s"].as_f64() > late["window_s"].as_f64());
    let least = Vec::from_iter(
        (0..3).map(|it| late["what_if"]["resources"][it]["least_capacity"].as_u64()),
    );
    assert!(matches!(least[..], [None, Some(17..), None]), "{least:?}");

    let (code, said, _) = run("schedule", &file, "--runs 200 --capacity memory=32");
    assert!(code == 0 && said.contains("fits its"), "{said}");
}

//! A pipeline's verdict, and the doubts that make it unknown.

use std::path::Path;

use serde_json::{Value, json};

use super::command_line::{json, run, table};
use crate::support::{TemporaryFile, folder_of, open_project, program::run_on, temporary_file};

/// The verdict, whether it fits, and the reasons of its doubts.
fn judged(file: &Path, flags: &str) -> (Value, Value, String) {
    let answer = json("schedule", file, flags);
    let reasons = answer["doubts"].as_array().unwrap().iter().map(|it| it["reason"].as_str());
    let reasons = reasons.map(Option::unwrap).collect::<Vec<_>>().join("\n");
    (answer["verdict"].clone(), answer["fits_window"].clone(), reasons)
}

fn assert_unknown(file: &Path, words: &str) {
    let (verdict, fits, reasons) = judged(file, "--window 1d");
    assert_eq!((verdict, fits), (json!("unknown"), Value::Null), "{words}");
    assert!(reasons.contains(words), "{words}: {reasons}");
}

fn assert_met(file: &Path, finish: f64) {
    assert_eq!(judged(file, "--window 1d"), (json!("met"), json!(true), String::new()));
    assert_eq!(json("schedule", file, "")["makespan_s"], finish);
}

fn passes_a_watch(file: &Path) -> bool {
    run_on("schedule", file, &["--fail-on-watch", "--watch", "finish after 1 d"]).0 == 0
}

#[test]
fn a_job_without_a_duration_is_a_doubt_until_it_has_one() {
    let (untimed, timed) = (table("job,duration\na,5\nb,\n"), table("job,duration\na,5\nb,7\n"));
    assert_unknown(&untimed, "\"b\" has no duration");
    assert_met(&timed, 7.0);
    assert_eq!(judged(&timed, "--window 6s"), (json!("not met"), json!(false), String::new()));
    assert_eq!(judged(&timed, "").0, Value::Null);
    assert!(passes_a_watch(&timed) && !passes_a_watch(&untimed));
}

#[test]
fn a_column_of_job_names_is_read_or_is_a_doubt() {
    for text in [
        "job,upstream,duration\na,,1 h\nb,a,1 h\nc,b,1 h\n",
        "job,Downstream jobs,duration\na,B,1 h\nb,c,1 h\nc,,1 h\n",
        "job,after,depends_on,duration\na,,,1 h\nb,a,,1 h\nc,,b,1 h\n",
        "job,Predecessor,duration\n1,,1 h\n2,1,1 h\n3,2,1 h\n",
    ] {
        assert_met(&table(text), 10_800.0);
    }
    assert_unknown(&table("job,Vorgänger,duration\na,,1\nb,a,1\nc,\"a, b\",1\n"), "Vorgänger");
    for (heading, cell) in [("start", "01:00"), ("wait", "5 min"), ("pool", "etl"), ("stdev", "4")]
    {
        assert_unknown(&table(&format!("job,duration,{heading}\na,1,{cell}\n")), heading);
    }
    assert_met(&table("job,upstream,title,rows,duration\na,CRM,a,70,1\nb,ERP,b,80,2\n"), 2.0);
    let (code, _, errors) = run("schedule", &table("job,upstream\na,\nb,a\nc,x\n"), "");
    assert!(code == 2 && errors.contains("row 4, column \"upstream\""), "{errors}");
}

#[test]
fn a_column_of_demands_is_a_doubt_until_it_has_a_capacity() {
    let file = table("job,duration,CPU\na,1,2\nb,1,2\n");
    assert_unknown(&file, "CPU");
    assert_eq!(judged(&file, "--window 1.5s --capacity cpu=2").0, "not met");
    let mut pipeline = open_project(&file).pipelines[0].clone();
    assert_eq!(pipeline.doubts().len(), 1);
    "cpu=2".parse::<slackline_pipeline::import::Capacity>().unwrap().apply(&mut pipeline).unwrap();
    assert_eq!(pipeline.doubts(), []);
}

#[test]
fn a_job_that_is_longer_than_its_time_out_does_not_fit() {
    let file = table("job,duration,timeout\nload,10 min,5 min\n");
    assert_eq!(judged(&file, "--window 1h"), (json!("not met"), json!(false), String::new()));
    assert!(run("schedule", &file, "").1.contains("time-out is 5 min") && !passes_a_watch(&file));
    assert_met(&table("job,duration,timeout\nload,5 min,5 min\n"), 300.0);
}

fn project(jobs: &str) -> TemporaryFile {
    temporary_file("jobs.ron", format!("(format: 1, pipelines: [(id: \"p\", jobs: [{jobs}])])"))
}

#[test]
fn a_sweep_gives_the_verdict_that_a_schedule_does() {
    for (second, verdicts) in
        [("", ["unknown"; 2]), (r#"duration: Fixed("1 s")"#, ["not met", "met"])]
    {
        let jobs = format!(r#"(id: "a", duration: Fixed("20 s")), (id: "b", {second})"#);
        let file = project(&jobs);
        let text = std::fs::read_to_string(&file).unwrap();
        std::fs::write(&file, text.replace("jobs:", r#"window: "1 s", jobs:"#)).unwrap();
        let points = &json("sweep", &file, "--vary window=10s..30s --points 2")["points"];
        assert_eq!([&points[0]["verdict"], &points[1]["verdict"]], verdicts);
    }
}

/// An exponential time passes twice its mean with the chance e⁻², on each try.
#[test]
fn random_runs_that_time_out_on_every_try_do_not_fit() {
    for (retries, verdict) in [(0, "too close"), (1, "met")] {
        let file = project(&format!(
            r#"(id: "a", duration: Exponential(mean: "1 min"), timeout: "2 min", retries: {retries})"#
        ));
        let answer = json("schedule", &file, "--window 1d --runs 20000");
        let share = answer["share_within_window"]["value"].as_f64().unwrap();
        assert!((share - 1.0 + (-2.0 * f64::from(retries + 1)).exp()).abs() < 0.01, "{share}");
        assert_eq!(answer["verdict"], verdict);
    }
}

/// Ten exponential times all end within 1.1 means with the chance (1 - e^-1.1)¹⁰, or 1.7%.
#[test]
fn a_schedule_that_fits_only_at_mean_durations_misses() {
    let job = |number| format!(r#"(id: "j{number}", duration: Exponential(mean: "10 s")),"#);
    let file = project(&(0..10).map(job).collect::<String>());
    assert_eq!(judged(&file, "--window 11s"), (json!("not met"), json!(false), String::new()));
}

/// A dbt project of a seed, a model with a test, a function on that model, and a model that calls
/// the function and has a unit test. Results are written as `id seconds` or `id status`.
struct Dbt(tempfile::TempDir);

impl Dbt {
    const WHOLE: &str = "seed.raw 1, model.first 2, test.unique 4, function.rate 8, unit_test.sums 16, model.last 32";

    /// If the run has a `length`, its results are dated.
    fn new(arguments: Value, results: &str, length: Option<u32>) -> Self {
        let section = |nodes: &[(&str, &str)]| -> Value {
            let node = |&(id, parent): &(&str, &str)| {
                let (kind, name) = id.split_once('.').unwrap();
                let config = json!({ "materialized": "incremental" });
                (
                    id.to_owned(),
                    json!({ "name": name, "resource_type": kind, "config": config, "depends_on": { "nodes": [parent] } }),
                )
            };
            nodes.iter().map(node).collect()
        };
        let manifest = json!({
            "metadata": { "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json" },
            "nodes": section(&[("seed.raw", ""), ("model.first", "seed.raw"), ("test.unique", "model.first"), ("model.last", "function.rate")]),
            "functions": section(&[("function.rate", "model.first")]),
            "unit_tests": section(&[("unit_test.sums", "model.last")]),
        });
        let timing = Vec::from_iter(length.map(|seconds| {
            let end = format!("2026-01-01T00:{:02}:{:02}Z", seconds / 60, seconds % 60);
            json!({ "started_at": "2026-01-01T00:00:00Z", "completed_at": end })
        }));
        let result = |text: &str| {
            let (id, outcome) = text.split_once(' ').unwrap();
            let (status, time) = outcome.parse().map_or((outcome, 0.0), |time| ("success", time));
            json!({ "unique_id": id, "status": status, "execution_time": time, "thread_id": id, "timing": timing })
        };
        let results = json!({ "args": arguments, "results": results.split(", ").map(result).collect::<Value>() });
        let (manifest, results) = (manifest.to_string(), results.to_string());
        Self(folder_of(&[("manifest.json", &manifest), ("run_results.json", &results)]))
    }

    fn file(&self) -> std::path::PathBuf {
        self.0.path().join("manifest.json")
    }
}

#[test]
fn a_whole_dbt_run_has_no_doubt() {
    let build =
        Dbt::new(json!({ "which": "build", "select": [], "empty": false }), Dbt::WHOLE, None);
    assert_met(&build.file(), 63.0);
    let models = Dbt::new(json!({ "which": "run" }), "model.first 2, model.last 32", Some(34));
    assert_met(&models.file(), 34.0);
    let untested = Dbt::WHOLE.replace("test.unique 4, ", "");
    let untested = Dbt::new(json!({ "which": "build", "exclude": ["unique"] }), &untested, None);
    assert_met(&untested.file(), 59.0);
}

#[test]
fn a_dbt_run_of_a_part_is_unknown_and_names_what_is_missing() {
    let failed = Dbt::WHOLE.replace("last 32", "last error");
    let foreign = format!("{}, model.gone 5", Dbt::WHOLE);
    for (arguments, results, words) in [
        (json!({ "which": "test" }), "test.unique 4", "\"first\" has no duration"),
        (json!({ "which": "seed" }), "seed.raw 1", "\"last\" has no duration"),
        (
            json!({ "which": "build", "invocation_command": "dbt retry" }),
            "model.last 32",
            "\"first\"",
        ),
        (json!({ "which": "build" }), &failed, "\"last\" has no duration"),
        (json!({ "which": "run", "select": ["first"] }), "model.first 2", "no time for \"last\""),
        (json!({ "which": "build", "sample": { "start": "2026" } }), Dbt::WHOLE, "--sample"),
        (json!({ "which": "build", "full_refresh": true }), Dbt::WHOLE, "--full-refresh"),
        (json!({ "which": "build" }), &foreign, "lacks \"model.gone\""),
    ] {
        let dbt = Dbt::new(arguments, results, None);
        assert_unknown(&dbt.file(), words);
        let saved = dbt.0.path().join("saved.ron");
        assert_eq!(run("convert", &dbt.file(), saved.to_str().unwrap()).0, 0);
        assert_unknown(&saved, words);
    }
    let empty = Dbt::new(json!({ "which": "build", "empty": true }), Dbt::WHOLE, None);
    let (code, _, errors) = run("schedule", &empty.file(), "--window 1d");
    assert!(code == 2 && errors.contains("--empty"), "{errors}");
}

#[test]
fn the_verdict_never_contradicts_the_recorded_run() {
    let recorded = |seconds| Dbt::new(json!({ "which": "build" }), Dbt::WHOLE, Some(seconds));
    assert_unknown(&recorded(120).file(), "took 2 min");
    let close = recorded(66);
    for (window, verdict, fits) in
        [(62, "not met", false), (65, "too close", false), (67, "met", true)]
    {
        let found = judged(&close.file(), &format!("--window {window}s"));
        assert_eq!(found, (json!(verdict), json!(fits), String::new()));
    }
}

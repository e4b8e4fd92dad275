//! Public models beside Prosimos, in case time and speed, and the calibration of a large log.
//!
//! It needs Unix, a Python with Prosimos, and the corpus that `SLACKLINE_CORPUS` names.

use std::path::{Path, PathBuf};

use crate::{
    process::slackline,
    support::{corpus, peer},
};

const MODELS: [&str; 5] = [
    "Loan_Application",
    "Insurance_Claims",
    "Procure_to_Pay_5_timers",
    "BPIC_2012_W",
    "AcademicCredentials",
];
const CASES: u64 = 1000;

/// With everyone on the same hours, it does not matter whether work is given to those off duty.
fn with_one_calendar([model, parameters]: [PathBuf; 2], folder: &Path) -> [PathBuf; 2] {
    let mut document: serde_json::Value =
        serde_json::from_slice(&std::fs::read(parameters).unwrap()).unwrap();
    for calendar in document["resource_calendars"].as_array_mut().unwrap() {
        calendar["time_periods"] = serde_json::json!([{ "from": "MONDAY", "to": "FRIDAY", "beginTime": "09:00:00", "endTime": "17:00:00" }]);
    }
    std::fs::write(folder.join("alike.json"), document.to_string()).unwrap();
    [model, folder.join("alike.json")]
}

pub fn run() {
    let corpus = corpus("bpmn/prosimos");
    println!(
        "| Model | Stable | Prosimos, mean h | Slackline, mean h | Prosimos, thousand/s | Slackline, million/s | Ratio |"
    );
    println!("|---|---|---|---|---|---|---|");
    let folder = tempfile::tempdir().unwrap();
    let files =
        |name: &str| ["bpmn", "json"].map(|ending| corpus.join(name).with_extension(ending));
    let alike = MODELS[3..].iter().map(|name| {
        (format!("{name}, one calendar"), with_one_calendar(files(name), folder.path()))
    });
    for (name, files) in MODELS.map(|name| (name.to_owned(), files(name))).into_iter().chain(alike)
    {
        let theirs = peer::prosimos(&files, 6, CASES);
        let [model, parameters] = files.each_ref().map(|file| file.to_str().unwrap());
        let ours = slackline(&[
            "simulate",
            model,
            "--params",
            parameters,
            "--threads=1",
            "--warmup=0",
            "--replications=400",
            &format!("--cases={CASES}"),
        ]);
        let number = |value: &serde_json::Value| value.as_f64().unwrap();
        let (their_rate, our_rate) = (
            number(&theirs["executions"]) / number(&theirs["cpu_s"]),
            ours.executions_per_second(),
        );
        let [mean, high] =
            ["value", "high"].map(|key| number(&ours.answer["mean_s"][key]) / 3600.0);
        // Student's t for the five degrees of freedom of six runs.
        let [their_mean, their_margin] =
            [number(&theirs["mean_s"]), 2.571 * number(&theirs["standard_error"])]
                .map(|it| it / 3600.0);
        println!(
            "| {name} | {} | {their_mean:.2} ± {their_margin:.2} | {mean:.2} ± {:.2} | {:.1} | {:.1} | {:.0} |",
            ours.answer["stable"],
            high - mean,
            their_rate / 1e3,
            our_rate / 1e6,
            our_rate / their_rate,
        );
    }

    let [log, project] =
        ["log.csv", "out.ron"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/claims.ron");
    slackline(&["simulate", sample, "--cases=420000", "--replications=1", "--log", &log]);
    let rows = &slackline(&["info", &log]).answer["instances"];
    let run = slackline(&["calibrate", sample, &log, "-o", &project]);
    println!(
        "\nCalibrating to {rows} rows: {:.1} s (goal 3) and {:.0} MB (goal 300)",
        run.wall, run.megabytes
    );
}

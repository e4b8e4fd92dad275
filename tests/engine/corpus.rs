//! Other products' public files, in the folder that `SLACKLINE_CORPUS` names.

use std::process::Command;

use slackline::formats;
use slackline_base::{problem::Severity, progress::Progress};
use slackline_mining::{calibration::calibrate, logs};
use slackline_project::Project;
use slackline_simulation::simulator::Settings;
use slackline_workflow::{answer::ChecksAndLoads, diagram::rect};

use crate::support::*;

fn with_parameters(name: &str) -> Project {
    let [model, parameters] =
        ["bpmn", "json"].map(|ending| corpus(&format!("bpmn/prosimos/{name}.{ending}")));
    open_with_parameters(&model, &parameters)
}

fn answer(project: &Project) -> ChecksAndLoads {
    ChecksAndLoads::of(project.workspace(), &project.workflows[0], &Progress::default()).unwrap()
}

#[test]
#[ignore = "needs the corpus, and bpmn-moddle in SLACKLINE_NODE"]
fn every_model_opens_simulates_and_is_exported_as_it_was() {
    let (folder, mut exports) = (tempfile::tempdir().unwrap(), Vec::new());
    for row in std::fs::read_to_string(corpus("bpmn/expected.csv")).unwrap().lines().skip(1) {
        let (name, expected) = row.split_once(',').unwrap();
        let path = corpus(&format!("bpmn/{name}"));
        if name.contains("genmymodel") {
            assert!(formats::open(&path, None).unwrap_err().to_string().contains("not UTF-8"));
            continue;
        }
        let project = open_project(&path);
        let problems = answer(&project).problems;
        let errors: Vec<_> = problems
            .iter()
            .filter(|it| it.severity == Severity::Error && !it.message.contains("overloaded"))
            .collect();
        if name.ends_with("B.2.0.bpmn") {
            // Some of its parallel joins wait for a branch or an event that may never come.
            let waits =
                |error: &&slackline_base::problem::Problem| error.message.contains("for ever");
            assert!(!errors.is_empty() && errors.iter().all(waits), "{errors:?}");
        } else {
            assert!(errors.is_empty(), "{name}: {errors:?}");
            assert!(
                simulate(&project, &Settings { warmup: Some(0), ..runs(2, 200) }).is_ok(),
                "{name}"
            );
        }
        assert_eq!(
            slackline_project::file::read(&project_text(&project)).as_ref(),
            Ok(&project),
            "{name}"
        );

        // Without the file that it came from, whose faults an export would keep.
        let mut project = project;
        project.workflows.update(|_| true, |workflow| workflow.bpmn = None);
        let export = folder.path().join(name.replace('/', "-")).with_extension("bpmn");
        export_workflow(&export, &project);
        for file in [&path, &export] {
            let counts = formats::counts(file).unwrap();
            assert_eq!(
                counts.iter().map(|it| it.1.to_string()).collect::<Vec<_>>().join(","),
                expected,
                "{}",
                file.display()
            );
        }
        let back = open_project(&export);
        for node in project.workflows[0].nodes.iter() {
            let twin = back.workflows[0].nodes.get(&node.id).unwrap();
            assert_eq!(
                (twin.label(), twin.kind.noun(), &twin.within),
                (node.label(), node.kind.noun(), &node.within),
                "{name}"
            );
            assert!(
                rect(twin).min.distance(rect(node).min) + rect(twin).max.distance(rect(node).max)
                    < 0.1,
                "{name}: {}",
                node.id
            );
        }
        exports.push(export);
    }
    let mut node = Command::new("node");
    let output = node
        .arg(repository("benches/peers/moddle_peer.cjs"))
        .args(&exports)
        .env("NODE_PATH", std::env::var_os("SLACKLINE_NODE").unwrap());
    let output = output.output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        format!("{} read\n", exports.len()),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
#[ignore = "needs the corpus"]
fn parameters_of_every_kind_leave_no_placeholder_time() {
    let legacy =
        ["legacy/BIMP_example", "legacy/LoanApp_sequential_9-5_timers"].map(with_parameters);
    let embedded = [
        "qbp/Loan_Application_5_timers_after.bpmn",
        "qbp/BPIC_2012_W_train.bpmn",
        "qbp/Resource_model_optimization_test.bpmn",
        "bpsim/BPMN2-BankLoanProcess.bpmn2",
    ];
    let embedded = embedded.map(|name| open_project(&corpus(&format!("bpmn/{name}"))));
    for project in legacy.iter().chain(&embedded) {
        assert!(
            project.workflows[0].nodes.iter().all(|node| !node.placeholder),
            "{}",
            project.workflows[0].name
        );
    }
    // The same model holds the same numbers twice: in SciPy's order, and embedded.
    let twin = open_project(&corpus("bpmn/prosimos/legacy/BIMP_example.bpmn"));
    let times = |project: &Project| {
        project.workflows[0]
            .activities()
            .map(|(_, it)| it.time.moments().mean.round())
            .collect::<Vec<_>>()
    };
    assert_eq!(times(&legacy[0]), times(&twin));
}

#[test]
#[ignore = "needs the corpus, and Python with Prosimos"]
fn prosimos_runs_an_export_to_the_same_case_time() {
    let (folder, project) = (tempfile::tempdir().unwrap(), with_parameters("Loan_Application"));
    let theirs = peer::prosimos(&peer::export(&project, folder.path()), 16, 300);
    let (mean, error) =
        (theirs["mean_s"].as_f64().unwrap(), theirs["standard_error"].as_f64().unwrap());
    let ours = simulate(&project, &Settings { warmup: Some(0), ..runs(64, 300) }).unwrap().mean;
    assert!(
        (ours.value - mean).abs() < 5.0 * error + ours.margin() && error < 0.05 * mean,
        "{ours:?} {theirs}"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn logs_give_their_counts_and_the_times_they_were_made_from() {
    let read = |name: &str| {
        logs::read(&corpus(&format!("event-logs/{name}")), &Default::default()).unwrap()
    };
    for (name, counts) in [
        ("AcademicCredentials.csv", [954, 4928, 16]),
        ("Insurance_Claims.csv", [1000, 5443, 7]),
        ("PurchasingExample.csv", [608, 9119, 21]),
        ("DifferentiatedCalendars.xes", [500, 500, 1]),
        ("Production.xes.gz", [225, 4953, 26]),
    ] {
        assert_eq!(
            logs::counts(&read(name)).iter().map(|it| it.1).collect::<Vec<_>>()[..3],
            counts,
            "{name}"
        );
    }
    let truth = with_parameters("Insurance_Claims");
    let found = calibrate(&truth, &truth.workflows[0], &read("Insurance_Claims.csv")).unwrap();
    assert_eq!(found.activities.len(), 7);
    for ((_, activity), fitted) in truth.workflows[0].activities().zip(&found.activities) {
        assert!(
            (fitted.time.moments().mean - activity.time.stated_mean().0).abs() < 0.5,
            "{fitted:?}"
        );
    }
}

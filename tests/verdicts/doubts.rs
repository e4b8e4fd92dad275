use slackline::samples::Sample;
use slackline_base::verdict::{Cause, Doubt, Verdict};
use slackline_project::{Edit, Model, Project};
use slackline_simulation::simulator::Settings;

use super::{ask, ask_about, drawn, fault_text};
use crate::support::{
    network, project_text, read_project, reopened, runs, simulate, temporary_file,
};

const WORK: &str = r#"(id: "work", kind: Activity(time: Fixed("1 s")))"#;

fn verdict(project: &Project) -> Verdict {
    simulate(project, &runs(4, 500)).unwrap().verdict().unwrap()
}

fn left_out() -> Project {
    let mut project = drawn(WORK, "start work end");
    let doubt = Doubt::new(Cause::LeftOut, "Work repeats.", "Draw its loop.").about(&"work".into());
    project.workflows.update(|_| true, |workflow| workflow.doubts.push(doubt.clone()));
    project
}

#[test]
fn samples_have_no_doubts() {
    for sample in Sample::ALL {
        let project = sample.project().unwrap();
        for workflow in project.workflows.iter() {
            assert_eq!(project.lower(workflow).doubts, [], "{}", sample.name);
        }
    }
}

#[test]
fn a_doubt_is_saved_and_ends_when_it_is_checked_or_its_element_goes() {
    let mut project = reopened(&left_out());
    assert_eq!(verdict(&project), Verdict::Unknown);
    let (model, doubts) = (Model::Workflow(&project.workflows[0]).id(), network(&project).doubts);
    Edit::CheckDoubts(model.clone(), doubts.to_vec()).apply(&mut project).unwrap();
    assert_eq!(verdict(&reopened(&project)), Verdict::Met);
    Edit::ReopenDoubts(model.clone()).apply(&mut project).unwrap();
    assert_eq!(verdict(&project), Verdict::Unknown);
    let removal = slackline_workflow::edit::WorkflowEdit::RemoveNodes(vec!["work".into()]);
    Edit::In(model.1, removal).apply(&mut project).unwrap();
    assert_eq!(verdict(&project), Verdict::Met);
}

#[test]
fn every_command_and_every_watch_gives_the_same_verdict() {
    let doubtful = project_text(&left_out());
    let sound = project_text(&drawn(WORK, "start work end"));
    let watch = ["--watch", "mean time above 5 s", "--fail-on-watch"];
    for (text, verdict, doubts) in [(&doubtful, "unknown", 1), (&sound, "met", 0)] {
        for command in ["analyze", "simulate"] {
            let (code, answer) = ask_about(command, text, &watch);
            assert_eq!((code, &answer["verdict"]), (doubts, &verdict.into()), "{command}");
            assert_eq!(answer["doubts"].as_array().unwrap().len(), doubts as usize);
        }
        let (code, answer) =
            ask_about("compare", text, &[&watch[..], &["--with", "rate=2/s"]].concat());
        assert_eq!((code, &answer["scenarios"][1]["verdict"]), (doubts, &verdict.into()));
    }
    let (_, answer) = ask_about("simulate", &sound.replace(r#"deadline: "10 s","#, ""), &[]);
    assert!(answer["verdict"].is_null());
}

#[test]
fn the_command_line_marks_doubts_as_checked() {
    let file = temporary_file("model.ron", project_text(&left_out()));
    assert_eq!(ask("doubts", &file, &[]).1["doubts"][0]["element"], "work");
    ask("doubts", &file, &["--checked", "1"]);
    assert_eq!(ask("simulate", &file, &[]).1["verdict"], "met");
    ask("doubts", &file, &["--reopen"]);
    assert_eq!(ask("simulate", &file, &[]).1["verdict"], "unknown");
}

#[test]
fn a_placeholder_is_a_doubt_where_it_changes_the_result() {
    let unset = drawn(&WORK.replace("kind", "placeholder: true, kind"), "start work end");
    assert_eq!(verdict(&unset), Verdict::Unknown);
    let mut queueless = drawn(WORK, "start work end");
    queueless.workflows.update(|_| true, |workflow| workflow.arrivals.placeholder = true);
    assert_eq!(verdict(&queueless), Verdict::Met);

    let mut shared = read_project(&fault_text("target-100"));
    let mut other = shared.workflows[0].clone();
    (other.id, other.name, other.arrivals.placeholder) = ("other".into(), "Other".into(), true);
    shared.workflows.put(other);
    assert!(network(&shared).doubts[0].reason.starts_with("In \"Other\", which shares a pool"));
}

#[test]
fn a_run_that_has_not_settled_gives_no_verdict() {
    // At 98% load, the first cases after an empty start hardly wait.
    let text =
        fault_text("overload-terminate").replace("Terminate", "End").replace("10.3 min", "9.8 min");
    let project = read_project(&text);
    let outcome = simulate(&project, &Settings { warmup: Some(0), ..runs(8, 50) }).unwrap();
    assert_eq!(
        (outcome.verdict(), outcome.doubts[0].cause),
        (Some(Verdict::Unknown), Cause::Unsettled)
    );
    assert_eq!(simulate(&project, &runs(2, 50)).unwrap().doubts[..], []);
}

#[test]
fn a_finite_run_of_an_overloaded_workflow_does_not_meet_its_target() {
    let text = fault_text("overload-terminate").replace("Terminate", "End");
    for flags in [&[][..], &["--cases=100"]] {
        assert_eq!(ask_about("simulate", &text, flags).1["verdict"], "not met");
    }
}

#[test]
fn a_target_of_100_percent_is_met_only_where_nothing_is_random() {
    let text = fault_text("target-100");
    let outcome = simulate(&read_project(&text), &runs(8, 1000)).unwrap();
    let share = outcome.on_time.unwrap();
    assert!(share.value == 1.0 && share.high == 1.0 && share.low < 1.0 - 3.0 / 8000.0);
    assert_eq!(
        (outcome.verdict(), &*share.as_share()),
        (Some(Verdict::Open), "100% (at least 99.9%)")
    );

    let rare_misses = read_project(&text.replace("16 s", "8 s"));
    assert_eq!(simulate(&rare_misses, &runs(8, 2000)).unwrap().verdict(), Some(Verdict::Missed));
    let fixed = text.replace("Exponential(mean:", "Fixed(");
    assert_eq!(verdict(&read_project(&fixed)), Verdict::Met);
}

#[test]
fn the_command_line_says_that_a_workflow_is_not_sound() {
    let twice = drawn(
        &format!(
            r#"{WORK}, (id: "fork", kind: Parallel), (id: "or", kind: Exclusive), (id: "wait", kind: Delay(Fixed("1 s")))"#
        ),
        "start fork or work end, fork wait or",
    );
    for command in ["analyze", "simulate"] {
        let (_, answer) = ask_about(command, &project_text(&twice), &[]);
        assert!(answer["warnings"][0].as_str().unwrap().contains("runs twice"), "{answer}");
    }
}

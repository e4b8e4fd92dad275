//! The cheapest fix breaks nothing: other workflows, pools without servers, failed cases and saved files.

use serde_json::{Value, json};
use slackline::formats;
use slackline_base::{
    progress::Progress,
    setting::Setting,
    units::{PerSecond, Seconds, Share},
};
use slackline_project::Project;
use slackline_simulation::{
    queueing::Queue,
    staffing::{Refusal, Search},
};
use slackline_workflow::{Activity, Kind, Workflow};

use crate::support::{program::run, *};

const FAULTS: &str = "tests/fixtures/faults/workflows";

/// What `size` gives for a project, as text and as JSON.
fn size(project: &Project, options: &[&str]) -> (String, Value) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.ron");
    formats::save(&path, project, None).unwrap();
    let line = [&["size", path.to_str().unwrap()], options].concat();
    let json = run(&[&line[..], &["--json"]].concat()).1;
    (run(&line).1, serde_json::from_str(&json).unwrap())
}

fn change_counter(project: &mut Project, change: impl Fn(&mut Workflow)) {
    project.workflows.update(|it| it.name == "Counter", change);
}

#[test]
fn a_shared_pool_is_sized_for_every_workflow() {
    let project = fault("shared-pool");
    assert!(share_of(&project, 1, &[6]) < 0.89 && share_of(&project, 1, &[7]) > 0.9);
    for options in [&[][..], &["--method", "mns"], &["--budget", "210"]] {
        let (text, json) = size(&project, options);
        assert_eq!((&json["servers"], &json["verdict"]), (&json!(7), &json!("met")), "{options:?}");
        let counter = &json["goals"][1];
        assert_eq!((&counter["name"], &counter["verdict"]), (&json!("Counter"), &json!("met")));
        let found = counter["share"]["value"].as_f64().unwrap();
        assert!((found - share_of(&project, 1, &[7])).abs() < 0.01 && text.contains("Counter"));
    }
    let (network, progress) = (network(&project), Progress::default());
    let mut search = Search::new(&network, 1, &progress).unwrap();
    assert_eq!(search.within(180.0), Err(Refusal::BudgetForOthers(210.0)));
    let curve = search.curve().unwrap();
    assert!(!curve.is_empty() && curve.iter().all(|point| point.servers[0] >= 7), "{curve:?}");
}

#[test]
fn a_workflow_that_cannot_be_met_is_left_no_worse() {
    // Its work alone takes over 5 min in 37% of cases.
    let mut project = fault("shared-pool");
    change_counter(&mut project, |it| it.deadline = Some(Seconds(300.0)));
    let (text, json) = size(&project, &[]);
    assert_eq!((&json["servers"], &json["feasible"]), (&json!(8), &json!(true)));
    assert_eq!(json["goals"][1]["verdict"], "not met");
    assert!(
        text.contains("\"Counter\" cannot be brought to its 90%, and is left no worse"),
        "{text}"
    );

    let mut project = fault("shared-pool");
    project.pools.update(|_| true, |pool| pool.servers = 6);
    let (text, json) = size(&project, &["--budget", "200"]);
    assert!(
        json["servers"] == 6 && text.contains("on this budget, and is left no worse"),
        "{text}"
    );
}

#[test]
fn a_workflow_without_a_deadline_is_not_overloaded() {
    // The two bring 4.5 servers' worth of work.
    let mut project = fault("shared-pool");
    change_counter(&mut project, |it| it.deadline = None);
    let found = cheapest(&network(&project)).staffing;
    assert_eq!((&found.servers[..], found.goals[1].verdict), (&[5][..], None));
}

#[test]
fn a_dear_pool_is_emptied_where_another_can_do_its_work() {
    let found = cheapest(&network(&fault("or-pool"))).staffing;
    assert_eq!((&found.servers[..], found.cost_per_hour), (&[3, 0][..], 60.0));

    // With thirty times the arrivals, the clerks alone are an M/M/c queue.
    let mut project = fault("or-pool");
    project.workflows.update(|_| true, |it| it.arrivals.every = exponential(20.0));
    let exact =
        Queue::smallest(PerSecond(0.05), PerSecond(1.0 / 900.0), Seconds(3600.0), Share(0.9));
    let (network, progress) = (network(&project), Progress::default());
    let clerks = exact.unwrap().servers();
    assert_eq!(cheapest(&network).staffing.servers, [clerks, 0]);
    let within = Search::new(&network, 1, &progress).unwrap().within(20.0 * f64::from(clerks));
    assert_eq!(within.unwrap().staffing.servers, [clerks, 0]);
}

#[test]
fn a_pool_without_servers_is_saved_and_simulated_unless_its_work_has_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("staffed.ron");
    let file = format!("{FAULTS}/or-pool.ron");
    assert_eq!(run(&["size", &file, "-o", path.to_str().unwrap()]).0, 0);
    let mut project = open_project(&path);
    let exact = Queue::new(PerSecond(1.0 / 600.0), PerSecond(1.0 / 900.0), 3).unwrap();
    let outcome = simulate(&project, &runs(8, 20_000)).unwrap();
    assert_agrees(outcome.on_time.unwrap(), exact.share_within(Seconds(3600.0)).0);
    assert_eq!(run(&["compare", &file, "--with", "clerks=3; partners=0"]).0, 0);

    project.pools.update(|_| true, |pool| pool.servers = 0);
    let problems = project.lower(&project.workflows[0]).into_result().unwrap_err();
    assert!(problems[0].message.contains("\"Serve\" has no servers"), "{problems:?}");
}

#[test]
fn callers_who_hang_up_are_not_on_time() {
    let mut project = fault("give-up");
    let found = cheapest(&network(&project)).staffing;
    assert_eq!(found.servers, [11]);
    assert_agrees(found.on_time.unwrap(), 0.956);

    let lost =
        project.workflows[0].flows.iter().find(|it| it.to == "lost".into()).unwrap().id.clone();
    let note = Sketch { workflow: project.workflows[0].clone(), project: project.clone() }.task(
        "note",
        "agents",
        fixed(1.0),
    );
    let mut workflow = note.workflow;
    workflow.flows.update(|it| it.id == lost, |it| it.to = "note".into());
    workflow.connect(&"note".into(), &"lost".into());
    project.workflows.put(workflow);
    assert_eq!(cheapest(&network(&project)).staffing.servers, [11]);
}

#[test]
fn the_best_deadline_counts_no_failed_case() {
    // Calls are exponential with a mean of 10 min, and are cut off after 20 min: e⁻² of them fail.
    let mut project = fault("give-up");
    let calls = Activity { pool: Some("agents".into()), ..Activity::new(exponential(600.0)) };
    let change = |it: &mut Workflow| {
        it.nodes.update(|it| it.activity().is_some(), |it| it.kind = Kind::Activity(calls.clone()));
    };
    project.workflows.update(|_| true, change);
    let obstacle = cheapest(&network(&project)).obstacle.unwrap();
    assert!(
        obstacle.cause.contains("of cases fail") && obstacle.best_deadline.is_none(),
        "{obstacle}"
    );
    assert!((obstacle.best_share.unwrap().0 - (1.0 - (-2.0f64).exp())).abs() < 0.01);

    project
        .workflows
        .update(|_| true, |it| (it.deadline, it.target) = (Some(Seconds(60.0)), Share(0.8)));
    let deadline = cheapest(&network(&project)).obstacle.unwrap().best_deadline.unwrap();
    assert!((deadline.0 / (600.0 * 5f64.ln()) - 1.0).abs() < 0.03, "{deadline}");
}

#[test]
fn a_target_of_all_cases_is_not_met_and_the_answer_says_why() {
    let (text, json) = size(&fault("target-100"), &["--deadline", "60s"]);
    assert!(json["feasible"] == false && json["verdict"] != "met", "{json}");
    assert!(text.contains("below 100%") && json["obstacle"]["best_deadline_s"].is_null(), "{text}");
}

#[test]
fn a_proposal_for_a_model_in_doubt_is_unknown() {
    let mut project = fault("or-pool");
    project.workflows.update(|_| true, |it| it.arrivals.placeholder = true);
    let (text, json) = size(&project, &[]);
    assert_eq!((&json["feasible"], &json["verdict"]), (&Value::Null, &json!("unknown")));
    assert_eq!(json["goals"][0]["verdict"], "unknown");
    assert!(text.starts_with("Unknown") && text.contains("placeholder"), "{text}");
}

#[test]
fn sizing_a_scenario_changes_that_scenario_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("claims.ron");
    std::fs::copy(repository("samples/claims.ron"), &path).unwrap();
    let (before, file) = (open_project(&path), path.to_str().unwrap());
    let storm = ["--scenario", "Storm season", "--json"];
    let options = ["--deadline", "4d", "--share", "95%", "--lock", "Late clerks", "-o", file];
    let sized = run(&[&["size", file], &storm[..], &options].concat()).1;
    let sized: Value = serde_json::from_str(&sized).unwrap();

    let after = open_project(&path);
    let changes = &after.scenarios[0].changes;
    assert!(changes.contains(&Setting::Deadline(Seconds(4.0 * 86_400.0))));
    assert!(changes.contains(&Setting::Target(Share(0.95))));
    assert!(changes.contains(&before.scenarios[0].changes[0]));
    let mut rest = after.clone();
    rest.scenarios.put(before.scenarios[0].clone());
    assert_eq!(rest, before);
    let simulated = run(&[&["simulate", file], &storm[..]].concat()).1;
    let simulated: Value = serde_json::from_str(&simulated).unwrap();
    assert_eq!(
        (&simulated["verdict"], &simulated["cost_per_hour"]),
        (&json!("met"), &sized["cost_per_hour"])
    );
}

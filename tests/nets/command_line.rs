use serde_json::{Value, json};
use slackline_project::Project;

use super::{models::net, pnml::write};
use crate::support::{
    Sketch, fixed,
    program::{answer_on, printed_by, run_on},
    project_text, repository, temporary_file,
};

#[test]
fn the_philosophers_deadlock_and_liveness_and_invariants_come_on_request() {
    let sample = repository("samples/philosophers.ron");
    let plain = answer_on("check", &sample, &[]);
    assert_eq!(
        [&plain["bounded"], &plain["states"], &plain["deadlock"]],
        [&json!(true), &json!(82), &json!(true)]
    );
    assert_eq!(
        plain["witness"],
        json!(["plato_left", "kant_left", "hume_left", "laozi_left", "arendt_left"])
    );
    assert!(plain.get("live").is_none() && plain.get("invariants").is_none());
    let full = answer_on("check", &sample, &["--liveness", "--invariants"]);
    assert_eq!((&full["live"], full["invariants"].as_array().unwrap().len()), (&json!(false), 10));
    assert!(
        printed_by(run_on("check", &sample, &[]))
            .starts_with("Deadlock after 5 firings.\n82 states, 265 edges.")
    );
}

#[test]
fn an_unbounded_net_has_no_counts_and_one_past_the_limit_no_verdict() {
    let growing =
        answer_on("check", &temporary_file("net.pnml", write(&net("a=1", "t: a > a b"))), &[]);
    assert_eq!([&growing["bounded"], &growing["states"]], [&json!(false), &Value::Null]);
    assert_eq!(
        (&growing["bounds"], &growing["pump"]["round"]),
        (&json!({ "a": 1, "b": null }), &json!(["t"]))
    );
    let huge = temporary_file(
        "net.pnml",
        write(&net("a=1000000 b=1000000", "s: a > c, t: b > d, u: c d > a b")),
    );
    let stopped = answer_on("check", &huge, &["--memory", "1"]);
    assert!(
        ["bounded", "states", "edges", "deadlock", "witness"]
            .iter()
            .all(|it| stopped[it].is_null())
    );
    assert!(printed_by(run_on("check", &huge, &["--memory", "1"])).contains("unknown"));
}

#[test]
fn an_unsound_workflow_is_an_answer_and_its_net_deadlocks() {
    let sketch = Sketch::arriving(fixed(1.0)).task("a", "", fixed(1.0)).task("b", "", fixed(1.0));
    let project: Project = sketch.paths("start x a p end, x b p");
    let (model, net) =
        (temporary_file("model.ron", project_text(&project)), temporary_file("net.pnml", ""));
    let verdict = answer_on("check", &model, &[]);
    assert_eq!(
        [&verdict["sound"], &verdict["problems"][0]["element"]],
        [&json!(false), &json!("p")]
    );
    assert_eq!(verdict["problems"][0]["path"].as_array().unwrap().len(), 3);
    answer_on("convert", &model, &[net.to_str().unwrap()]);
    assert_eq!(answer_on("check", &net, &[])["witness_ends_at_goal"], false);
    assert_eq!(
        answer_on("check", &repository("samples/order.ron"), &[]),
        json!({ "sound": true, "problems": [] })
    );
}

#[test]
fn a_pipeline_is_checked_by_structure_and_its_net_stops_only_when_all_is_done() {
    let (jobs, net) = (
        temporary_file("jobs.csv", "job,after,duration\na,,1s\nb,,2s\nc,a|b,3s\n"),
        temporary_file("net.pnml", ""),
    );
    assert_eq!(answer_on("check", &jobs, &[]), json!({ "problems": [] }));
    answer_on("convert", &jobs, &[net.to_str().unwrap()]);
    assert!(printed_by(run_on("check", &net, &[])).starts_with("It stops only at its proper end"));
}

#[test]
fn a_demand_above_a_capacity_is_a_problem_that_names_the_job() {
    let jobs = temporary_file("jobs.csv", "job,duration,cpu\nsmall,1s,2\nlarge,1s,8\n");
    let problems = answer_on("check", &jobs, &["--capacity", "cpu=4"])["problems"].to_string();
    assert!(problems.contains("large") && !problems.contains("small"), "{problems}");
}

#[test]
fn a_deadlock_beyond_the_proper_end_has_a_witness_of_its_own() {
    let mut net = net("in=1", "good: in > out, stray: in > a, on: a > b");
    net.places.get_mut(&"out".into()).unwrap().goal = 1;
    let found = answer_on("check", &temporary_file("net.pnml", write(&net)), &[]);
    assert_eq!(
        [&found["witness"], &found["witness_short_of_goal"]],
        [&json!(["good"]), &json!(["stray", "on"])]
    );
}

#[test]
fn a_net_whose_guard_is_left_out_is_not_said_to_be_free_of_deadlock() {
    let arcs = "<arc source='p' target='t'/><arc source='t' target='p'/>";
    let nodes = "<place id='p' initialMarking='1'/><transition id='t' guard='false'/>";
    let guarded =
        temporary_file("net.pnml", format!("<pnml><net id='n'>{nodes}{arcs}</net></pnml>"));
    assert_eq!(answer_on("check", &guarded, &[])["verdict"], "unknown");
    assert!(
        printed_by(run_on("check", &guarded, &[]))
            .starts_with("Whether it can deadlock is unknown")
    );
}

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use super::watches::queue;
use crate::support::{
    program::{in_repository, run},
    temporary_file,
};

fn match_sample(events: &str, options: &[&str]) -> (i32, String, String) {
    let path = temporary_file("events.csv", events);
    run(&[&["match", "samples/job-site.csv", path.to_str().unwrap()], options].concat())
}

#[test]
fn match_lists_the_most_specific_first() {
    let (code, printed, told) = run(&[
        "match",
        "samples/job-site.ron",
        "samples/job-site-events.csv",
        "--top=3",
        "--count",
        "--json",
    ]);
    let events = &serde_json::from_str::<Value>(&printed).unwrap()["events"];
    assert_eq!((code, &*told), (0, ""));
    assert_eq!(
        events[0],
        json!({ "id": "seeker-1", "matches": ["port-logistics", "harbor-trainee", "game-studio"], "subscribers": 6 })
    );
    assert_eq!(events[4], json!({ "id": "seeker-5", "matches": [], "subscribers": 0 }));
    let (_, printed, told) = match_sample("Seekers\nAGE;Salary\n25,0;80000\n99;\n", &[]);
    assert_eq!(printed, "1: youth-scheme, temp-agency\n2: no match\n");
    assert!(told.contains("has no column \"city\""));
    assert_eq!(
        serde_json::from_str::<Value>(&match_sample("id,age\n", &["--json"]).1).unwrap(),
        json!({ "events": [] })
    );
}

#[test]
fn a_sum_below_the_events_is_pointed_out() {
    let told = |last: &str| match_sample(&format!("id,age\nsum,25\n{last},25\n"), &[]).2;
    assert!(told("Total").contains("like a sum") && !told("b").contains("like a sum"));
}

#[test]
fn a_fault_among_the_events_names_its_file_row_and_column() {
    for (events, message) in [
        ("id,age\na,25\nb,old\n", "events.csv: row 3, column \"age\": \"old\" is not a number"),
        ("id,age\na,20..25\n", "row 2, column \"age\": \"20..25\" is not a number"),
        (
            "id,age,height\na,25,180\n",
            "row 1, column \"height\": the subscriptions have no such column",
        ),
        ("", "events.csv: is empty"),
    ] {
        let (code, printed, told) = match_sample(events, &["--json"]);
        assert!((code, &*printed) == (2, "") && told.contains(message), "{told}");
    }
}

#[test]
fn events_are_answered_before_their_stream_ends() {
    let mut child = in_repository(&["match", "samples/job-site.csv", "-", "--top=1", "--json"]);
    let mut child = child.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (answered, heard) = std::sync::mpsc::channel();
    let reader = std::thread::spawn(move || {
        output.lines().map(Result::unwrap).inspect(|_| _ = answered.send(())).collect::<String>()
    });
    write!(input, "age,salary,city,commute\n{}", "25,38000,Busan,40 min\n".repeat(8192)).unwrap();
    heard.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
    drop(input);
    let answer: Value = serde_json::from_str(&reader.join().unwrap()).unwrap();
    assert_eq!(answer["events"][8191], json!({ "id": "8192", "matches": ["port-logistics"] }));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_watch_that_fires_fails_a_command_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut project) = (folder.path().join("queue.ron"), queue(0.5));
    project.subscriptions = super::sentences::watching(&["utilization above 85%"]);
    slackline::formats::save(&path, &project, None).unwrap();
    for name in ["analyze", "simulate"] {
        let guard = |options: &[&str]| run(&[&[name, path.to_str().unwrap()], options].concat());
        let slow = "--watch=mean time above 0.9 s";
        assert_eq!(
            [&["--fail-on-watch"][..], &[slow], &[slow, "--fail-on-watch"]].map(|it| guard(it).0),
            [0, 0, 1]
        );
        let alerts = &serde_json::from_str::<Value>(&guard(&[slow, "--json"]).1).unwrap()["alerts"];
        assert!((alerts[0]["value"].as_f64().unwrap() - 1.0).abs() < 0.05 && alerts[1].is_null());
        assert!(
            guard(&["--watch=utilization of Nobody above 1%"])
                .2
                .contains("no figure for the watch")
        );
    }
}

#[test]
fn a_watch_guards_the_finish_of_a_job_table() {
    let path = temporary_file("jobs.csv", "job,after,duration\nload,,4h\nmerge,load,3h\n");
    let code =
        |watch| run(&["schedule", path.to_str().unwrap(), "--watch", watch, "--fail-on-watch"]).0;
    assert_eq!(
        ["finish after 6 h", "finish after 7 h", "job end of load after 3 h"].map(code),
        [1, 0, 1]
    );
}

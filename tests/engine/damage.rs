//! Files with random damage are read or refused, and never stop the program.
//!
//! `SLACKLINE_ROUNDS` makes the run longer.

use std::path::Path;

use rand::RngExt;
use slackline::{
    diagram,
    formats::{self, logs, project},
    progress::Progress,
    project::Model,
    random::{Draws, Key},
    simulation::Trace,
};

use crate::support::*;

const ODDITIES: &[&str] = &[
    "",
    "0",
    "-1",
    "1e308",
    "1e-320",
    "NaN",
    "inf",
    "4294967296",
    "18446744073709551616",
    "null",
    "[]",
    "{}",
    "()",
    "\"",
    "\"\"",
    "\n",
    ",",
    "..",
    "%",
    "é",
    "&#0;",
];

const OTLP: &str = r#"{"resourceSpans": [{"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "a"}}]}, "scopeSpans": [{"spans": [
    {"traceId": "0af7651916cd43dd8448eb211c80319c", "spanId": "b7ad6b7169203331", "name": "get", "kind": 2, "startTimeUnixNano": "1000", "endTimeUnixNano": 9000},
    {"traceId": "0af7651916cd43dd8448eb211c80319c", "spanId": "b7ad6b7169203332", "parentSpanId": "b7ad6b7169203331", "kind": 3, "startTimeUnixNano": 2000, "endTimeUnixNano": 5000}]}]}]}"#;
const ZIPKIN: &str = r#"[{"traceId": "a1", "id": "1", "kind": "CLIENT", "timestamp": 10, "duration": 90, "localEndpoint": {"serviceName": "a", "ipv4": "10.0.0.1"}},
    {"traceId": "a1", "id": "1", "shared": true, "kind": "SERVER", "timestamp": 20, "duration": 50, "localEndpoint": {"serviceName": "b"}}]"#;
const JOBS: &str =
    "job,after,duration,sd,cpu,retries\na,,30s,5s,2,1\nb,,20s,,1,0\nc,a|b,2min,,4,\n";

/// One word or number replaced, or some bytes dropped, doubled or changed.
fn damage(whole: &[u8], draws: &mut Draws) -> Vec<u8> {
    let word_at = |at: usize| {
        let is_edge = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'.';
        let start = whole[..at].iter().rposition(is_edge).map_or(0, |it| it + 1);
        start..at + whole[at..].iter().position(is_edge).unwrap_or(0)
    };
    let [at, other] = [(); 2].map(|()| draws.random_range(0..whole.len()));
    let stretch = at..(at + draws.random_range(1..80)).min(whole.len());
    let (range, new) = match draws.random_range(0..8) {
        0..4 => (word_at(at), ODDITIES[draws.random_range(0..ODDITIES.len())].into()),
        4 => (word_at(at), whole[word_at(other)].to_vec()),
        5 => (stretch, Vec::new()),
        6 => (at..at, whole[stretch].to_vec()),
        _ => (at..at + 1, vec![draws.random()]),
    };
    [&whole[..range.start], &new, &whole[range.end..]].concat()
}

/// Whatever opens can be checked, drawn, saved and opened again. Returns whether it opened.
fn survives(path: &Path, parameters: Option<&Path>) -> bool {
    let Ok(opened) = formats::open(path, parameters) else { return false };
    for model in opened.project.models() {
        diagram::of(model);
        match model {
            Model::Workflow(it) => drop(opened.project.lower(it)),
            Model::Pipeline(it) => drop(it.check()),
            Model::Deployment(it) => drop(slackline::load::Assessment::of(it)),
            Model::Net(_) => {}
        }
    }
    project::read(&project::write(&opened.project).unwrap()).unwrap();
    true
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let everything =
        formats::open(&repository("tests/fixtures/format-1.ron"), None).unwrap().project;
    let [model, parameters] = peer::export(&case("order13"), folder.path());
    formats::export(
        &at("a.bpmn"),
        &everything,
        Model::Workflow(&everything.workflows[0]),
        &Default::default(),
    )
    .unwrap();
    formats::export(
        &at("a.pnml"),
        &everything,
        Model::Net(&everything.nets[0]),
        &Default::default(),
    )
    .unwrap();
    std::fs::copy(repository("tests/fixtures/format-1.ron"), at("a.ron")).unwrap();
    for (name, text) in [("otlp.json", OTLP), ("zipkin.json", ZIPKIN), ("jobs.csv", JOBS)] {
        std::fs::write(at(name), text).unwrap();
    }
    let network = network(&case("order13"));
    let trace = Trace::record(&network, 2, 1, &Progress::default()).unwrap();
    ["log.csv", "log.xes"]
        .into_iter()
        .for_each(|name| logs::write(&at(name), &network, &trace).unwrap());

    let rounds = std::env::var("SLACKLINE_ROUNDS").map_or(150, |it| it.parse().unwrap());
    let names =
        ["a.ron", "a.bpmn", "a.pnml", "otlp.json", "zipkin.json", "jobs.csv", "log.csv", "log.xes"];
    for path in names.map(at).iter().chain([&parameters]) {
        let opens = || match path {
            _ if *path == parameters => survives(&model, Some(path)),
            _ if path.file_stem().unwrap() == "log" => {
                logs::read(path, &Default::default()).is_ok()
            }
            _ => survives(path, None),
        };
        assert!(opens(), "{}", path.display());
        let whole = std::fs::read(path).unwrap();
        for round in 0..rounds {
            let damaged = damage(&whole, &mut Key::new(1).draws(round));
            std::fs::write(path, &damaged).unwrap();
            let outcome = std::panic::catch_unwind(opens);
            assert!(
                outcome.is_ok(),
                "{} in round {round}:\n{}",
                path.display(),
                String::from_utf8_lossy(&damaged)
            );
        }
    }
}

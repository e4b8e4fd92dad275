//! Files and typed text with random damage are read or refused, and never stop the program.
//!
//! `SLACKLINE_ROUNDS` makes the run longer, and `SLACKLINE_SEED` makes it another.

use std::{
    fmt::{Debug, Display},
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    str::FromStr,
};

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;
use rand::RngExt;
use slackline::formats;
use slackline_base::{
    calendar::{Holiday, Period},
    conditions::{Condition, Event, Filter},
    progress::Progress,
    random::{Draws, Key},
    units::{PerSecond, Seconds, Share},
};
use slackline_mining::{calibration::calibrate, logs};
use slackline_project::{Model, Project};
use slackline_runner::SqlScript;
use slackline_simulation::simulator::Trace;
use slackline_subscriptions::{
    Watch,
    tables::{EventReader, SubscriptionTable},
};
use slackline_traces::import::Encoding;
use slackline_workflow::Draw;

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
    "\\",
    "/*",
    "1.000",
    "99999999999",
];

const OTLP: &str = r#"{"resourceSpans": [{"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "a"}}]}, "scopeSpans": [{"spans": [
    {"traceId": "0af7651916cd43dd8448eb211c80319c", "spanId": "b7ad6b7169203331", "name": "get", "kind": 2, "startTimeUnixNano": "1000", "endTimeUnixNano": "9000"},
    {"traceId": "0af7651916cd43dd8448eb211c80319c", "spanId": "b7ad6b7169203332", "parentSpanId": "b7ad6b7169203331", "kind": 3, "startTimeUnixNano": "2000", "endTimeUnixNano": "5000",
     "attributes": [{"key": "peer.service", "value": {"stringValue": "b\n"}}], "status": {"code": 2}}]}]}]}"#;
const ZIPKIN: &str = r#"[{"traceId": "a1", "id": "1", "kind": "CLIENT", "timestamp": 10, "duration": 90, "localEndpoint": {"serviceName": "a", "ipv4": "10.0.0.1"}},
    {"traceId": "a1", "id": "1", "shared": true, "kind": "SERVER", "timestamp": 20, "duration": 50, "localEndpoint": {"serviceName": "b"}}]"#;
const JAEGER: &str = r#"{"data": [{"spans": [{"traceID": "a1", "spanID": "1", "startTime": 10, "duration": 90, "processID": "p", "tags": [{"key": "span.kind", "value": "client"}]},
    {"traceID": "a1", "spanID": "2", "startTime": 20, "duration": 50, "processID": "p", "references": [{"refType": "CHILD_OF", "traceID": "a1", "spanID": "1"}]}],
    "processes": {"p": {"serviceName": "a", "tags": [{"key": "ip", "value": -1062731775}]}}}]}"#;
const JOBS: &str = "job;after;duration;sd;cpu;retries;reads;writes;sql\na;;30s;5s;2;1;s;t;\"x;y\"\nb;;1,5;;1;0;t\nc;a|b;2min;;4;\n";
const PSPLIB: &str = "***\nPRECEDENCE RELATIONS:\n1 1 1 2\n2 1 0\n***\nREQUESTS/DURATIONS:\n1 1 3 2\n2 1 4 1\n***\nRESOURCEAVAILABILITIES:\n2\n***";
const WFFORMAT: &str = r#"{"schemaVersion": "1.5", "workflow": {"specification": {"tasks": [{"id": "a"}, {"id": "b", "parents": ["a"]}]},
    "execution": {"tasks": [{"id": "a", "runtimeInSeconds": 2.5, "coreCount": 2, "memoryInBytes": 3000000}], "machines": [{"cpu": {"coreCount": 4}, "memoryInBytes": 9000000}]}}}"#;
const MANIFEST: &str = r#"{"metadata": {"dbt_schema_version": "/manifest/"}, "sources": {"s": {"name": "s", "resource_type": "source"}}, "nodes": {
    "a": {"name": "a", "depends_on": {"nodes": ["s"]}}, "e": {"config": {"materialized": "ephemeral"}, "depends_on": {"nodes": ["a"]}},
    "t": {"resource_type": "test", "depends_on": {"nodes": ["a", "s"]}}, "b": {"name": "b", "depends_on": {"nodes": ["e"]}}}}"#;
const RESULTS: &str = r#"{"metadata": {"dbt_schema_version": "/run-results/"}, "args": {"which": "build", "threads": 2}, "results": [
    {"unique_id": "a", "status": "success", "execution_time": 1}, {"unique_id": "t", "status": "pass", "execution_time": 2}, {"unique_id": "b", "status": "success", "execution_time": 3}]}"#;
const DIALECTS: &str = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><resource id="r" name="R"/><process id="p">
    <startEvent id="s"/><task id="a"/><exclusiveGateway id="g"/><endEvent id="e"/><boundaryEvent id="b" attachedToRef="a"><timerEventDefinition><timeDuration>PT5M</timeDuration></timerEventDefinition></boundaryEvent>
    <sequenceFlow id="f1" sourceRef="s" targetRef="a"/><sequenceFlow id="f2" sourceRef="a" targetRef="g"/><sequenceFlow id="f3" sourceRef="g" targetRef="a"/><sequenceFlow id="f4" sourceRef="g" targetRef="e"/></process>
    <processSimulationInfo xmlns="http://www.qbp-simulator.com/Schema201212"><arrivalRateDistribution type="GAMMA" mean="60" arg1="9"/>
    <timetables><timetable id="t" default="true"><rule fromWeekDay="MONDAY" toWeekDay="FRIDAY" fromTime="09:00:00.000+00:00" toTime="17:00:00"/></timetable></timetables>
    <resources><resource id="q" totalAmount="2" costPerHour="5"/></resources><sequenceFlows><sequenceFlow elementId="f3" executionProbability="0.2"/></sequenceFlows>
    <elements><element elementId="a"><durationDistribution type="TRIANGULAR" mean="2" arg1="1" arg2="4"/><resourceId>q</resourceId></element></elements></processSimulationInfo>
    <Scenario xmlns="http://www.bpsim.org/schemas/1.0" id="one"><ScenarioParameters baseTimeUnit="min"/>
    <ElementParameters elementRef="r"><G><Quantity><NumericParameter value="2"/></Quantity><UnitCost><FloatingParameter value="1.5"/></UnitCost></G></ElementParameters>
    <ElementParameters elementRef="f4"><G><Probability><FloatingParameter value="80"/></Probability></G></ElementParameters>
    <ElementParameters elementRef="a"><G><SetupTime><ErlangDistribution mean="1" k="2"/></SetupTime><Selection><E value="get('R')"/></Selection>
    <ProcessingTime><TruncatedNormalDistribution mean="3" standardDeviation="1" min="1" max="9"/></ProcessingTime></G></ElementParameters></Scenario></definitions>"#;
const DATES: &str = "case,activity,start,end\n1,a1,13/01/24 3:00 PM,13-Jan-2024 16:00:00.5 +01:00\n2,a1,45305.625,1705330800\n";
const SCRIPT: &str = "step,who,definition,change\nstart,c,,\nread,c,d,\nwrite,w,d,different\ncommit,w,,\nread,c,d,\n";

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

/// Gives `reads` a sound text, which it must accept, and then copies with one to three injuries.
fn try_damaged(whole: &[u8], mut reads: impl FnMut(&[u8]) -> bool) {
    assert!(reads(whole), "{}", String::from_utf8_lossy(whole));
    let setting = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let key = Key::new(setting("SLACKLINE_SEED", 1));
    for round in 0..setting("SLACKLINE_ROUNDS", 60) {
        let (mut bytes, mut draws) = (whole.to_vec(), key.draws(round));
        for _ in 0..[1, 1, 2, 3][round as usize % 4] {
            bytes = if bytes.is_empty() { bytes } else { damage(&bytes, &mut draws) };
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| reads(&bytes)));
        assert!(outcome.is_ok(), "round {round}:\n{}", String::from_utf8_lossy(&bytes));
    }
}

/// The same for a file, which is left as it was.
fn try_damaged_file(path: &Path, reads: impl Fn(&Path) -> bool) {
    let whole = std::fs::read(path).unwrap();
    try_damaged(&whole, |bytes| {
        std::fs::write(path, bytes).unwrap();
        reads(path)
    });
    std::fs::write(path, whole).unwrap();
}

/// Whatever was read can be checked, drawn, saved and opened again.
fn use_fully(project: &Project) {
    for model in project.models() {
        model.diagram();
        match model {
            Model::Workflow(it) => drop(project.lower(it)),
            Model::Pipeline(it) => drop(it.check()),
            Model::Deployment(it) => drop(slackline_traces::load::Assessment::of(it)),
            Model::Net(_) => {}
        }
    }
    reopened(project);
}

fn opens(path: &Path, parameters: Option<&Path>) -> bool {
    formats::open(path, parameters).map(|it| use_fully(&it.project)).is_ok()
}

#[test]
fn projects_and_their_exports() {
    let folder = tempfile::tempdir().unwrap();
    let [own, bpmn, pnml] = ["a.ron", "a.bpmn", "a.pnml"].map(|it| folder.path().join(it));
    std::fs::copy(repository("tests/fixtures/format-1.ron"), &own).unwrap();
    let all = open_project(&own);
    for (path, model) in
        [(&bpmn, Model::Workflow(&all.workflows[0])), (&pnml, Model::Net(&all.nets[0]))]
    {
        formats::export(path, &all, model, &Default::default()).unwrap();
    }
    [own, bpmn, pnml].iter().for_each(|path| try_damaged_file(path, |it| opens(it, None)));
    let [model, parameters] = peer::export(&case("order13"), folder.path());
    try_damaged_file(&parameters, |it| opens(&model, Some(it)));
}

#[test]
fn other_products_models() {
    let files = [
        ("a.bpmn", DIALECTS),
        ("jobs.csv", JOBS),
        ("a.sm", PSPLIB),
        ("tasks.json", WFFORMAT),
        ("manifest.json", MANIFEST),
        ("run_results.json", RESULTS),
    ];
    let folder = folder_of(&files);
    for (name, _) in files {
        try_damaged_file(&folder.path().join(name), |it| opens(it, None));
    }
}

#[test]
fn comments_survive_saving() {
    let (folder, none) = (tempfile::tempdir().unwrap(), Project::default());
    let path = folder.path().join("a.ron");
    let text = "// a\n(format: 1, /* b /* c */ */ pools: [(id: r#\"d\"#, name: \"\\\"e\")] // f\n)";
    try_damaged(text.as_bytes(), |bytes| {
        std::fs::write(&path, bytes).unwrap();
        formats::save(&path, &none, Some(&path)).unwrap();
        assert_eq!(open_project(&path), none);
        true
    });
}

#[test]
fn traces_as_files_and_as_requests() {
    let binary = serde_json::from_str::<ExportTraceServiceRequest>(OTLP).unwrap().encode_to_vec();
    let frames = [&(binary.len() as u32).to_be_bytes()[..], &binary].concat().repeat(2);
    for whole in [OTLP.as_bytes(), ZIPKIN.as_bytes(), JAEGER.as_bytes(), &binary, &frames] {
        try_damaged(whole, |it| {
            slackline_traces::import::deployment_of("a", it).map(|it| use_fully(&it.into())).is_ok()
        });
    }
    for (encoding, whole) in [(Encoding::Json, OTLP.as_bytes()), (Encoding::Protobuf, &binary)] {
        try_damaged(whole, |mut it| slackline_traces::import::decode(encoding, &mut it).is_ok());
    }
}

#[test]
fn event_logs() {
    let (folder, project) = (folder_of(&[("dates.csv", DATES)]), case("order13"));
    let paths = ["log.csv", "log.xes", "dates.csv"].map(|it| folder.path().join(it));
    let network = network(&project);
    let trace = Trace::record(&network, 2, 1, &Progress::default()).unwrap();
    paths[..2].iter().for_each(|path| formats::write_log(path, &network, &trace).unwrap());
    for path in &paths {
        try_damaged_file(path, |path| {
            let Ok(log) = logs::read(path, &Default::default()) else { return false };
            calibrate(&project, &project.workflows[0], &log)
                .map(|it| use_fully(&it.project))
                .is_ok()
        });
    }
}

#[test]
fn subscriptions_events_and_scripts() {
    let table = "id;age;city;trip\na;20..25,5;Busan;..1 h\nb;>3;=7;\n";
    let folder =
        folder_of(&[("e.csv", "id,age,city,trip\nx,21,Busan,40 min\n"), ("s.csv", SCRIPT)]);
    try_damaged(table.as_bytes(), |it| SubscriptionTable::read(it).is_ok());
    let (columns, progress) =
        (SubscriptionTable::read(table.as_bytes()).unwrap().columns, Progress::default());
    try_damaged_file(&folder.path().join("e.csv"), |path| {
        EventReader::open(path, &columns, &progress)
            .is_ok_and(|mut events| events.all(|it| it.is_ok()))
    });
    try_damaged_file(&folder.path().join("s.csv"), |path| {
        slackline_workflow::versions::script_table::read(path).is_ok()
    });
}

/// Whatever is read from text is written as text that reads again.
fn try_typed<T: FromStr<Err: Debug> + Display>(texts: &[&str]) {
    for text in texts {
        try_damaged(text.as_bytes(), |bytes| {
            let read = String::from_utf8_lossy(bytes).parse::<T>();
            read.map(|it| it.to_string().parse::<T>().unwrap()).is_ok()
        });
    }
}

#[test]
fn typed_text() {
    try_typed::<Seconds>(&["1 h 30,5 min", "1:30:00", "1,200.5"]);
    try_typed::<Share>(&["72.5 %"]);
    try_typed::<Condition>(&["20..25.5", ">= 1 h", "..85%", "= Busan"]);
    try_typed::<Filter>(&["age: 20..25; city: Busan"]);
    try_typed::<Event>(&["age: 21; city: Busan"]);
    try_typed::<Watch>(&["finish after 6 h"]);
    for text in ["20..60", "30 ± 8", "video (60%) | text"] {
        try_damaged(text.as_bytes(), |it| String::from_utf8_lossy(it).parse::<Draw>().is_ok());
    }
    try_typed::<Period>(&["Mon-Fri 09:00-17:30"]);
    try_typed::<Holiday>(&["Dec 25"]);
    try_damaged(b"30 per hour", |it| String::from_utf8_lossy(it).parse::<PerSecond>().is_ok());
    let sql = "begin; select $a$;$a$, E'\\';', \"é;\" /* /* ; */ */; -- ;\ncommit; vacuum";
    try_damaged(sql.as_bytes(), |it| {
        SqlScript::new(&String::from_utf8_lossy(it)).parts().count() > 0
    });
}

//! Spans written a line each, and the same spans in every format. OTLP comes from its own crate.

#![allow(dead_code, reason = "two test programs share these, and each uses a part")]

use std::{io::Write, path::PathBuf};

use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest,
    common::v1::{AnyValue, KeyValue, any_value::Value::StringValue},
    resource::v1::Resource,
    trace::v1::{ResourceSpans, ScopeSpans, Span, span::SpanKind},
};
use prost::Message;
use rand::RngExt;
use serde_json::{Value, json};
use slackline_base::random::Key;
use slackline_traces::{
    load::{Assessment, Deployment, Traced, Workload},
    receiver::{Receiver, ReceiverSettings},
};

/// Times count from this many milliseconds after 1970.
const EPOCH: u64 = 1_700_000_000_000;

#[derive(Clone, Debug)]
pub struct Line {
    pub trace: u64,
    pub id: u64,
    pub parent: u64,
    pub service: String,
    pub host: String,
    pub kind: String,
    pub name: String,
    /// In milliseconds.
    pub time: [u64; 2],
}

/// One trace, of lines such as `2 1 web@a client 10 30 name`: id, parent, owner, kind, start and end.
pub fn trace(number: u64, text: &str) -> Vec<Line> {
    let line = |text: &str| {
        let words: Vec<&str> = text.split_whitespace().collect();
        let (service, host) = words[2].split_once('@').unwrap_or((words[2], ""));
        let [id, parent, start, end] = [0, 1, 4, 5].map(|it| words[it].parse().unwrap());
        let [service, host, kind, name] =
            [service, host, words[3], words.get(6).unwrap_or(&"op")].map(String::from);
        Line { trace: number, id, parent, service, host, kind, name, time: [start, end] }
    };
    text.split([';', '\n']).filter(|it| !it.trim().is_empty()).map(line).collect()
}

/// The same trace, so many milliseconds later.
pub fn delayed(lines: Vec<Line>, by: u64) -> impl Iterator<Item = Line> {
    lines.into_iter().map(move |line| Line { time: line.time.map(|it| it + by), ..line })
}

/// Trees of spans of any kind, owner and time.
pub fn random(seed: u64, traces: u64) -> Vec<Line> {
    let (mut draws, mut lines) = (Key::new(seed).draws(0), Vec::new());
    for number in 1..=traces {
        for id in 1..draws.random_range(2..12) {
            let owner = ["web@a", "web@b", "cart@a", "pay@b", "mäil"][draws.random_range(0..5)];
            let kind =
                ["server", "client", "internal", "producer", "consumer"][draws.random_range(0..5)];
            let (start, parent) =
                (number * 50 + draws.random_range(0..40), draws.random_range(0..id));
            let end = start + draws.random_range(1..60);
            lines.extend(trace(
                number,
                &format!("{id} {parent} {owner} {kind} {start} {end} op{}", id % 3),
            ));
        }
    }
    lines
}

pub fn otlp(lines: &[Line]) -> ExportTraceServiceRequest {
    let attribute = |key: &str, value: &str| KeyValue {
        key: key.to_owned(),
        value: Some(AnyValue { value: Some(StringValue(value.to_owned())) }),
        ..KeyValue::default()
    };
    let resource_spans = lines.iter().map(|it| {
        let [start_time_unix_nano, end_time_unix_nano] =
            it.time.map(|time| (EPOCH + time) * 1_000_000);
        let span = Span {
            trace_id: u128::from(it.trace).to_be_bytes().into(),
            span_id: it.id.to_be_bytes().into(),
            parent_span_id: if it.parent == 0 {
                Vec::new()
            } else {
                it.parent.to_be_bytes().into()
            },
            name: it.name.clone(),
            kind: SpanKind::from_str_name(&format!("SPAN_KIND_{}", it.kind.to_uppercase()))
                .unwrap()
                .into(),
            start_time_unix_nano,
            end_time_unix_nano,
            attributes: vec![
                attribute("server.address", "10.0.0.9"),
                attribute("peer.service", "db"),
            ],
            ..Span::default()
        };
        let attributes =
            vec![attribute("service.name", &it.service), attribute("host.name", &it.host)];
        ResourceSpans {
            resource: Some(Resource { attributes, ..Resource::default() }),
            scope_spans: vec![ScopeSpans { spans: vec![span], ..ScopeSpans::default() }],
            ..ResourceSpans::default()
        }
    });
    ExportTraceServiceRequest { resource_spans: resource_spans.collect() }
}

pub fn protobuf(lines: &[Line]) -> Vec<u8> {
    otlp(lines).encode_to_vec()
}

pub fn otlp_json(lines: &[Line]) -> String {
    serde_json::to_string(&otlp(lines)).unwrap()
}

pub fn jaeger(lines: &[Line]) -> Value {
    let key = |it: &Line| format!("p{}{}", it.service, it.host);
    let span = |it: &Line| {
        let parent = json!([{ "refType": "CHILD_OF", "traceID": format!("{:X}", it.trace), "spanID": format!("{:016x}", it.parent) }]);
        json!({
            "traceID": format!("{:032x}", it.trace),
            "spanID": format!("{:X}", it.id),
            "operationName": it.name,
            "references": if it.parent == 0 { Value::Null } else { parent },
            "startTime": (EPOCH + it.time[0]) * 1000,
            "duration": (it.time[1] - it.time[0]) * 1000,
            "tags": [{ "key": "peer.service", "value": "db" }, { "key": "span.kind", "type": "string", "value": it.kind }],
            "processID": key(it),
        })
    };
    let process = |it: &Line| {
        (
            key(it),
            json!({ "serviceName": it.service, "tags": [{ "key": "hostname", "value": it.host }] }),
        )
    };
    let trace = |lines: &[Line]| json!({ "spans": lines.iter().map(span).collect::<Value>(), "processes": lines.iter().map(process).collect::<Value>() });
    json!({ "data": lines.chunk_by(|a, b| a.trace == b.trace).map(trace).collect::<Value>(), "total": 0, "errors": null })
}

pub fn zipkin(lines: &[Line]) -> Value {
    let span = |it: &Line| {
        json!({
            "traceId": format!("{:016x}", it.trace),
            "id": format!("{:016x}", it.id),
            "parentId": (it.parent != 0).then(|| format!("{:016x}", it.parent)),
            "name": it.name,
            "kind": (it.kind != "internal").then(|| it.kind.to_uppercase()),
            "timestamp": (EPOCH + it.time[0]) * 1000,
            "duration": (it.time[1] - it.time[0]) * 1000,
            "localEndpoint": { "serviceName": it.service, "ipv4": it.host },
            "remoteEndpoint": { "serviceName": "db" },
        })
    };
    lines.iter().map(span).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// The deployment that the content of a file shows.
pub fn read(bytes: impl AsRef<[u8]>) -> Deployment {
    slackline_traces::import::deployment_of("Traces", bytes.as_ref()).unwrap()
}

pub fn measure(text: &str) -> Deployment {
    read(protobuf(&trace(1, text)))
}

/// Without its traces, which are only ever equal to themselves.
pub fn sums(deployment: Deployment) -> Deployment {
    Deployment { traced: None, id: "".into(), name: String::new(), ..deployment }
}

/// What the object of this name did.
pub fn usage(deployment: &Deployment, name: &str) -> Workload {
    let copies = Assessment::of(deployment).loads.copies;
    copies.into_iter().find(|it| deployment.objects[it.object].label() == name).unwrap().usage
}

/// Starts a receiver on a loopback port that the system picks.
pub fn start(settings: ReceiverSettings) -> Receiver {
    Receiver::start(ReceiverSettings { address: "127.0.0.1:0".parse().unwrap(), ..settings })
        .unwrap()
}

pub fn stop(mut receiver: Receiver) -> Deployment {
    receiver.stop();
    sums(Traced { recording: receiver.recording(), range: None }.measure())
}

pub fn file(folder: &tempfile::TempDir, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    path
}

#[track_caller]
pub fn assert_near<const N: usize>(got: [f64; N], expected: [f64; N]) {
    assert!(
        got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9),
        "{got:?} is not {expected:?}"
    );
}

//! Every format and spelling gives the same deployment, and a damaged file a message.

use rand::RngExt;
use serde_json::{Value, json};
use slackline::formats;
use slackline_base::random::Key;

use super::fixtures::{
    Line, file, gzip, jaeger, otlp, otlp_json, protobuf, random, read, sums, trace, zipkin,
};
use crate::support::repository;

fn frames(lines: &[Line]) -> Vec<u8> {
    let frame = |message: Vec<u8>| [&(message.len() as u32).to_be_bytes(), &message[..]].concat();
    lines.chunks(7).map(protobuf).flat_map(frame).collect()
}

fn json_lines(lines: &[Line]) -> String {
    lines.chunks(7).map(|it| otlp_json(it) + "\r\n").collect()
}

/// With every object's members in the opposite order.
fn reversed(value: Value) -> Value {
    match value {
        Value::Object(members) => {
            members.into_iter().rev().map(|(key, it)| (key, reversed(it))).collect()
        }
        Value::Array(items) => items.into_iter().map(reversed).collect(),
        scalar => scalar,
    }
}

fn spellings(lines: &[Line]) -> Vec<(&'static str, Vec<u8>)> {
    let (json, by_trace) = (otlp_json(lines), lines.chunk_by(|a, b| a.trace == b.trace));
    let utf16 = "\u{feff}".encode_utf16().chain(json.encode_utf16()).flat_map(u16::to_le_bytes);
    vec![
        ("a.pb", protobuf(lines)),
        ("no ending", protobuf(lines)),
        ("a.PB.GZ", lines.chunks(50).flat_map(|it| gzip(&protobuf(it))).collect()),
        ("collector.out", frames(lines)),
        ("a.json", json.clone().into()),
        ("a.json.gz", gzip(json.as_bytes())),
        ("bom.json", format!("\u{feff}\n{json}").into()),
        ("utf16.json", utf16.collect()),
        ("old.json", json.replace("scopeSpans", "instrumentationLibrarySpans").into()),
        ("reversed.json", format!("\n{:#}", reversed(json!(otlp(lines)))).into()),
        ("lines.txt", json_lines(lines).into()),
        ("jaeger.json", jaeger(lines).to_string().into()),
        ("jaeger reversed.json", reversed(jaeger(lines)).to_string().into()),
        ("jaeger bare.json", jaeger(lines)["data"].to_string().into()),
        ("zipkin.json", format!("{:#}", zipkin(lines)).into()),
        ("zipkin nested.json", reversed(by_trace.map(zipkin).collect()).to_string().into()),
    ]
}

#[test]
fn every_format_gives_the_same_deployment() {
    // Enough that the reader's window moves on in the middle of spans.
    let (folder, lines) = (tempfile::tempdir().unwrap(), random(1, 250));
    let expected = sums(read(protobuf(&lines)));
    assert_eq!((expected.census.unwrap().spans, expected.objects.len()), (lines.len() as u64, 6));
    for (name, bytes) in spellings(&lines) {
        let path = file(&folder, name, bytes);
        let opened = formats::open(&path, None).unwrap();
        assert!(opened.imported && opened.notes.is_empty(), "{name}");
        assert_eq!(sums(opened.project.deployments[0].clone()), expected, "{name}");
    }
}

#[test]
fn a_file_that_is_still_being_written_loses_only_its_last_line_and_says_so() {
    let (folder, lines) = (tempfile::tempdir().unwrap(), &random(3, 9)[..21]);
    let text = "{\"resourceLogs\":[]}\n".to_owned() + &json_lines(lines);
    for (name, bytes, notes) in [("a.jsonl", text.into_bytes(), 2), ("a.pb", frames(lines), 1)] {
        for (cut, end) in [(5, ""), (40, ""), (333, ""), (9, "\n"), (100, "\n"), (110, "\n")] {
            let opened = formats::open(
                &file(&folder, name, [&bytes[..bytes.len() - cut], end.as_bytes()].concat()),
                None,
            )
            .unwrap();
            assert_eq!(opened.project.deployments[0].census.unwrap().spans, 14);
            assert!(
                opened.notes.len() == notes && opened.notes[0].contains("cut short"),
                "{:?}",
                opened.notes
            );
        }
    }
}

#[test]
fn a_refusal_names_the_file_the_place_and_the_cause() {
    let (folder, lines) = (tempfile::tempdir().unwrap(), trace(1, "1 0 web@a server 0 9"));
    let (binary, packed) = (protobuf(&lines), gzip(&protobuf(&random(1, 20))));
    for (name, content, complaint) in [
        ("a.json", &b"{\"resourceSpans\": [\n {\"scopeSpans\": [{\"spans\": [\n  {\"name\" 1}]}]}]}"[..], "line 3, column 11"),
        ("b.json", b"{\"resourceSpans\": 7}", "line 1, column 19: the JSON needs a list"),
        ("c.json", b"{\"resourceSpans\": [{\"scopeSpans\": [", "cut short"),
        ("d.json", b"{\"resourceSpans\": []}", "holds no spans"),
        ("e.json", b"{\"resourceSpans\": [{\"scopeSpans\": [{\"spans\": [{\"traceId\": \"W47/95gDgQPSabYzgT/GDA==\"}]}]}]}", "hexadecimal"),
        ("f.json", b"[{\"traceId\": \"1\", \"id\": \"1\", \"binaryAnnotations\": []}]", "version 1"),
        ("f.json", b"[{\"id\": \"1\", \"traceId\": \"1\", \"annotations\": [{\"endpoint\": {}}]}]", "version 1"),
        ("g.pb", &binary[..binary.len() - 3], "cut short"),
        ("h.pb.gz", &packed[..packed.len() / 2], "damaged or cut short"),
        ("i.jsonl.zst", &[0x28, 0xb5, 0x2f, 0xfd, 0, 0], "zstd"),
        ("j.pb", b"", "holds no spans"),
    ] {
        let message = formats::open(&file(&folder, name, content), None).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(complaint), "{message}");
    }
}

#[test]
fn damage_anywhere_gives_a_message_or_a_sound_deployment() {
    let mut draws = Key::new(4).draws(0);
    let (mut read, mut refused) = (0, 0);
    for (_, bytes) in spellings(&random(4, 2)) {
        for _ in 0..40 {
            let mut bytes = bytes.clone();
            let at = draws.random_range(0..bytes.len());
            match draws.random_range(0..3) {
                0 => bytes.truncate(at),
                1 => bytes[at] = draws.random(),
                _ => bytes.insert(at, b'9'),
            }
            match slackline_traces::import::deployment_of("Damaged", &bytes)
                .map(slackline_project::Project::from)
            {
                Ok(project) => read += usize::from(project.check().map(|()| true).unwrap()),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(read > 100 && refused > 100, "{read} read, {refused} refused");
    assert!(
        slackline_traces::import::deployment_of("Deep", "[".repeat(100_000).as_bytes()).is_err()
    );
}

#[test]
fn other_products_files_are_not_claimed() {
    let folder = tempfile::tempdir().unwrap();
    let manifest =
        r#"{"metadata": {}, "nodes": {"model.spans": {"columns": {"traceId": {}, "spanID": {}}}}}"#;
    let workflow = r#"{"name": "spans", "workflow": {"tasks": [{"id": "traceId"}]}}"#;
    let own = ["benches/cases/order13.json", "benches/cases/order13.bpmn", "samples/order.ron"]
        .map(repository);
    let made = [
        ("manifest.json", manifest),
        ("run.json", workflow),
        ("a.csv", "\ntraceId,spanID\n1,2"),
        ("b.json", "[]"),
    ];
    for path in own.into_iter().chain(made.map(|(name, text)| file(&folder, name, text))) {
        assert!(!slackline_traces::import::recognises(&path), "{}", path.display());
    }
}

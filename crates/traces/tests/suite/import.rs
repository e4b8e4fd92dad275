//! Reading traces: the order of spans, and the ways that JSON spells text and numbers.

use serde_json::json;
use slackline_base::progress::Progress;
use slackline_traces::import::{Traces, deployment_of};

use super::fixtures::{file, protobuf, random, read, sums, trace, zipkin};

#[test]
fn the_order_of_spans_and_their_split_over_files_change_nothing() {
    let (folder, mut lines) = (tempfile::tempdir().unwrap(), random(2, 900));
    let expected = sums(read(protobuf(&lines)));
    lines.sort_by_key(|it| (it.id, it.time[1]));
    let (first, second) = lines.split_at(lines.len() / 2);
    file(&folder, "1.pb", protobuf(second));
    file(&folder, "2.json", zipkin(first).to_string());
    file(&folder, "notes.txt", "These are from Tuesday.");
    let traces = Traces::read(&[folder.path().to_owned()], &Progress::default()).unwrap();
    assert_eq!(sums(traces.deployment("")), expected);
}

#[test]
fn escapes_nested_values_and_spellings_of_numbers_are_read_as_serde_writes_them() {
    let mut lines = trace(1, "1 0 web@a server 0 9");
    let name = "GET \"/a\\\"\t\u{1}é🏦\\";
    (lines[0].name, lines[0].service) = (name.to_owned(), name.to_owned());
    let mut spans = zipkin(&lines);
    spans[0]["annotations"] = json!([{ "value": "]}\\", "more": [[], {}, null, true, -1.5e-7] }]);
    for duration in [json!(9000), json!("9000"), json!(9e3)] {
        spans[0]["duration"] = duration;
        let deployment = read(spans.to_string().replace('🏦', "\\ud83c\\udfe6"));
        assert_eq!((&*deployment.operations[0].name, &*deployment.objects[0].name), (name, name));
        assert_eq!(deployment.operations[0].processing.0, 0.009);
    }
    let deep =
        format!("{{\"resourceSpans\": [], \"more\": {}{}}}", "[".repeat(9999), "]".repeat(9999));
    assert!(deployment_of("Deep", deep.as_bytes()).unwrap_err().to_string().contains("nested"));
}

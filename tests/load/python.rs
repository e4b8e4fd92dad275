//! The real OpenTelemetry SDK and real CORBA processes, which `.ci/corba` installs.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::Command,
};

use serde_json::{Value, json};
use slackline_base::units::Seconds;
use slackline_traces::receiver::ReceiverSettings;

use super::fixtures::{assert_near, read, start, stop, sums, usage};
use crate::support::{program::PROGRAM, repository};

fn python(script: &str, arguments: &[&str]) -> String {
    let python = std::env::var_os("SLACKLINE_CORBA")
        .map_or(repository("target/corba/bin/python"), Into::into);
    let output =
        Command::new(python).arg("-B").arg(repository(script)).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs the OpenTelemetry SDK"]
fn the_python_sdk_feeds_the_receiver() {
    let receiver = start(ReceiverSettings::default());
    python("tests/load/send_spans.py", &[&receiver.url()]);
    assert_eq!((receiver.traffic().spans, receiver.traffic().refused), (900, 0));
    let deployment = stop(receiver);
    let [web, cart] = ["web", "cart"].map(|name| usage(&deployment, name));
    assert_near(
        [web.replies, web.requests, web.processing, web.self_time],
        [300.0, 300.0, 15.0, 6.0],
    );
    assert_near([cart.replies, cart.self_time, deployment.period.0], [300.0, 6.0, 29.9]);
    assert_eq!(
        (deployment.links[0].propagation, deployment.operations[0].failed),
        (Some(Seconds(0.005)), 30)
    );
}

/// How many spans there are of each kind, set of phases, and error.
fn phases(lines: &str) -> BTreeMap<(u64, String, String), u64> {
    let list = |value: &Value, key: &str| value[key].as_array().unwrap().clone();
    let documents = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let spans = documents
        .flat_map(|it| list(&it, "resourceSpans"))
        .flat_map(|it| list(&it["scopeSpans"][0], "spans"));
    let mut counts = BTreeMap::new();
    for span in spans {
        let name = |attribute: &Value| {
            assert!(attribute["value"]["intValue"].as_str().unwrap().parse::<u64>().unwrap() > 0);
            attribute["key"].as_str().unwrap().replace("corba.", "").replace("_ns", "")
        };
        let names: Vec<String> = list(&span, "attributes").iter().map(name).collect();
        let error = span["status"]["message"].as_str().unwrap_or_default().to_owned();
        *counts.entry((span["kind"].as_u64().unwrap(), names.join(" "), error)).or_default() += 1;
    }
    counts
}

#[test]
#[ignore = "needs omniORBpy"]
fn the_probe_finds_every_call_of_the_bank_with_its_phases() {
    let (receiver, folder) = (start(ReceiverSettings::default()), tempfile::tempdir().unwrap());
    let file = folder.path().join("bank.jsonl");
    let (url, fixed) =
        (receiver.url(), "--clients 3 --calls 25 --rate 40 --probe-clients --mistakes");
    let arguments = [
        &["--endpoint", &url, "--file", file.to_str().unwrap()][..],
        &Vec::from_iter(fixed.split(' ')),
    ]
    .concat();
    let own: Value =
        serde_json::from_str(&python("probes/omniorb/run_bank.py", &arguments)).unwrap();
    let (deployment, lines) = (stop(receiver), std::fs::read_to_string(file).unwrap());
    assert_eq!(deployment, sums(read(&lines)));

    // The bank counted its own calls, with no help from the probe.
    let name = |id| deployment.objects.get(id).unwrap().service();
    let served = deployment
        .operations
        .iter()
        .map(|it| (format!("{} {}", name(&it.object), it.name), json!(it.replies)));
    assert_eq!(served.collect::<Value>(), own["served"]);
    let calls = |from: &str, to: &str| -> f64 {
        deployment
            .calls
            .iter()
            .filter(|it| name(&it.from) == from && name(&it.to) == to)
            .map(|it| it.count)
            .sum()
    };
    assert_eq!(
        (own["calls"].as_u64(), calls("customer", "teller"), calls("customer", "untraced")),
        (Some(77), 76.0, 1.0)
    );
    assert_eq!(Some(calls("teller", "audit")), own["served"]["audit record"].as_f64());
    assert!(calls("screening", "rates") > 0.0, "a call within one process");
    assert_eq!(deployment.census.map(|it| (it.traces, it.missing_parents)), Some((77, 0)));
    let failed: u64 = deployment
        .operations
        .iter()
        .filter(|it| name(&it.object) == "teller")
        .map(|it| it.failed)
        .sum();
    // The transfer whose caller gave up is refused too, and nobody hears of it.
    assert!(failed > 1 && Some(failed - 1) == own["errors"]["Refused"].as_u64());
    assert!(
        deployment.links.iter().any(|it| it.samples > 0 && it.propagation > Some(Seconds(0.0)))
    );

    let (counts, refused) = (phases(&lines), "IDL:Bank/Refused:1.0");
    let expected = [
        (2, "process", ""),
        (2, "read_request process prepare_reply", ""),
        (2, "read_request process prepare_reply", refused),
        (3, "", ""),
        (3, "", "IDL:omg.org/CORBA/BAD_PARAM:1.0"),
        (3, "prepare_request send_request", "IDL:omg.org/CORBA/TIMEOUT:1.0"),
        (3, "prepare_request wait read_reply", ""),
        (3, "prepare_request wait read_reply", refused),
        (4, "prepare_request send_request", ""),
        (5, "read_request process", ""),
    ];
    let found: BTreeSet<_> =
        counts.keys().map(|(kind, phases, error)| (*kind, &**phases, &**error)).collect();
    assert_eq!(found, expected.into());
    assert_eq!(counts[&(2, "process".into(), String::new())] as f64, calls("screening", "rates"));
}

#[test]
#[ignore = "needs omniORBpy"]
fn the_overhead_experiment_runs_and_its_monitor_sees_every_call() {
    let arguments = ["--slackline", PROGRAM, "--clients", "2", "--seconds", "1"];
    let table = python("probes/omniorb/overhead.py", &arguments);
    assert!(table.lines().last().unwrap().starts_with("| 2 | 12 | "), "{table}");
}

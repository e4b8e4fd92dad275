//! `load`, `monitor` and `info`, as scripts use them.

use serde_json::{Value, json};

use super::fixtures::{file, protobuf, trace};
use crate::support::program::{answer, in_repository, run};

const BANK: &str = "samples/bank.jsonl.gz";

#[test]
fn load_prints_the_names_that_scripts_depend_on() {
    let folder = tempfile::tempdir().unwrap();
    let spans = protobuf(&trace(
        1,
        "1 0 web@a server 0 500; 2 1 web@a client 50 425; 3 2 cart@b server 100 350; 4 9 cart@b client 0 1",
    ));
    let path = file(&folder, "a.pb", spans);
    let path = path.to_str().unwrap();
    assert_eq!(answer(&["info", path]), json!({ "spans": 4, "traces": 1, "services": 2 }));
    let it = answer(&["load", path]);
    let web = json!({ "name": "web", "service": "web", "node": "a", "replies": 1, "requests": 1, "processing_s": 0.5, "self_s": 0.125, "load": 4.5 });
    assert_eq!(
        (&it["objects"][1], &it["nodes"][1]["name"], &it["nodes"][1]["load"]),
        (&web, &json!("b"), &json!(8.0))
    );
    let link = json!({ "from": "a", "to": "b", "requests": 1, "mean_propagation_s": 0.0625, "propagation_s": 0.0625, "load": 4.0 });
    assert_eq!(it["links"], json!([link]));
    let migrate = &it["advice"]["migrate"];
    assert_eq!(
        json!([migrate["service"], migrate["from"], migrate["to"], migrate["lowers_peak"]]),
        json!(["cart", "b", "a", false])
    );
    assert_eq!(answer(&["load", path, "--as-published"])["advice"]["replicate"]["service"], "web");
    assert_eq!(answer(&["load", path, "--pin", "Cart"])["advice"]["migrate"], Value::Null);
    assert_eq!(answer(&["load", path, "--weights", "0,0,1"])["nodes"][0]["load"], 0.5);

    let (_, text, notes) = run(&["load", path]);
    assert!(
        text.starts_with("b has the most load, 8.00") && text.contains("would not lower the peak"),
        "{text}"
    );
    assert!(notes.contains("1 span with a missing parent"));
    assert_eq!(run(&["load", path, "--watch", "node load above 7", "--fail-on-watch"]).0, 1);
}

#[test]
fn the_bank_is_narrowed_saved_and_modelled() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("bank.ron");
    let out = out.to_str().unwrap();
    let whole = answer(&["load", BANK, "-o", out, "--workflow-of", "teller transfer"]);
    assert_eq!(whole["advice"]["replicate"]["service"], "screening");
    let saved = answer(&["load", out]);
    ["objects", "nodes", "links", "advice", "plan"]
        .into_iter()
        .for_each(|key| assert_eq!(saved[key], whole[key]));
    assert_eq!(answer(&["simulate", out, "--cases", "200", "--replications", "2"])["stable"], true);
    let [early, late] = ["--to", "--from"]
        .map(|flag| answer(&["load", BANK, flag, "10s"])["traces"].as_u64().unwrap());
    assert!(early > late && json!(early + late) == whole["traces"]);
}

#[test]
fn bad_input_exits_with_2_and_names_the_remedy() {
    for (arguments, complaint) in [
        (&["load", "missing.json"][..], "missing.json: cannot be read"),
        (&["load", "samples/order.ron"], "holds no deployment"),
        (&["load", "benches/cases/order13.json"], "holds no spans"),
        (&["load", "samples/bank-plan.ron", "--from", "1s"], "need traces"),
        (&["load", BANK, "--from", "1h"], "Widen the range"),
        (&["load", BANK, "--weights", "1,2"], "three numbers"),
        (&["load", BANK, "--out", BANK], "ends in .ron"),
        (&["monitor", "--listen", "127.0.0.1:0", "--keep", "2h"], "1 s to 1 h"),
    ] {
        let (code, _, errors) = run(arguments);
        assert!(code == 2 && errors.contains(complaint), "{errors}");
    }
}

#[test]
fn monitor_listens_on_loopback_by_default_and_may_see_nothing() {
    let help = run(&["monitor", "--help"]).1.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(help.contains("[default: 127.0.0.1:4318]"), "{help}");
    let it = answer(&["monitor", "--listen", "127.0.0.1:0", "--for", "10ms"]);
    assert_eq!((&it["objects"], &it["advice"]["widen"]), (&json!([]), &Value::Null));
}

#[cfg(unix)]
#[test]
fn monitor_prints_what_load_does_when_it_is_interrupted() {
    use std::{
        io::{BufRead, BufReader},
        process::Stdio,
    };

    use rustix::process::{Pid, Signal, kill_process};

    use crate::support::http::{Connection, PROTOBUF, address_in};

    let (folder, spans) = (tempfile::tempdir().unwrap(), protobuf(&super::fixtures::random(9, 50)));
    let mut monitor =
        in_repository(&["monitor", "--listen", "127.0.0.1:0", "--for", "1min", "--json"]);
    let mut monitor = monitor.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut errors = BufReader::new(monitor.stderr.take().unwrap()).lines();
    let address = address_in(&errors.next().unwrap().unwrap());
    assert_eq!(Connection::to(address).post(PROTOBUF, &spans).status, 200);
    kill_process(Pid::from_child(&monitor), Signal::INT).unwrap();
    let output = monitor.wait_with_output().unwrap();
    let from_file = answer(&["load", file(&folder, "a.pb", spans).to_str().unwrap()]);
    assert!(output.status.success());
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), from_file);
}

#[test]
fn a_watch_does_not_pass_on_traces_that_lack_their_callers() {
    let folder = tempfile::tempdir().unwrap();
    let (caller, callee) =
        ("1 0 web@a server 0 50; 2 1 web@a client 5 45", "3 2 cart@b server 10 40");
    for (spans, code) in [
        (format!("{caller}; {callee}"), 0),
        (callee.to_owned(), 0),
        (format!("{callee}; 5 4 cart@b server 60 70"), 1),
    ] {
        let path = file(&folder, "a.pb", protobuf(&trace(1, &spans)));
        let watch = ["--watch", "node load above 100", "--fail-on-watch"];
        assert_eq!(run(&[&["load", path.to_str().unwrap()], &watch[..]].concat()).0, code);
    }
}

use std::process::Command;

use serde_json::Value;

use crate::support::{
    program::{PROGRAM, finish, in_repository, json_of, split},
    repository, temporary_file,
};

/// The exit code, standard output and standard error, with no display.
fn run(line: &str) -> (i32, String, String) {
    finish(in_repository(&split(line)).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
}

fn json(line: &str) -> Value {
    json_of(run(&format!("{line} --json")))
}

const ORDER13: &str = "benches/cases/order13.bpmn --params benches/cases/order13.json";

#[test]
fn erlang_sizes_a_queue_or_says_that_none_will_do() {
    let sized = json("erlang --arrival-rate 20 --service-rate 5 --within 700ms --share 90%");
    assert_eq!((&sized["servers"], &sized["utilization"]), (&5.into(), &0.8.into()));
    let (code, output, _) = run("erlang --arrival-rate 1 --service-rate 1 --within 1 --share 0.9");
    assert!(code == 1 && output.contains("too slow"));
    assert_eq!(
        json("erlang --arrival-rate 20 --service-rate 5 --within 1 --servers 4")["mean_s"],
        Value::Null
    );
    assert_eq!(run("erlang --arrival-rate 20 --service-rate 0 --within 1 --servers 4").0, 2);
}

#[test]
fn a_converted_model_gives_the_same_answer() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("order13.ron").display().to_string();
    json(&format!("convert {ORDER13} {project}"));
    assert_eq!(json(&format!("info {project}"))["tasks"], 13);
    for command in [
        "analyze --deadline 5s",
        "simulate --deadline 5s --cases 2000 --warmup 10 --replications 3 --seed 4",
    ] {
        let answer = json(&format!("{command} {ORDER13} --threads 1"));
        assert_eq!(answer, json(&format!("{command} {project} --threads 3")));
        assert!(answer["stable"] == true && !answer["share_within_deadline"].is_null());
    }
}

#[test]
fn an_overloaded_model_is_an_answer_with_null_figures() {
    let busy = include_str!("../../samples/help-desk.ron").replace("servers: 2", "servers: 1");
    let path = temporary_file("busy.ron", busy);
    for command in ["analyze", "simulate"] {
        let answer = json(&format!("{command} {}", path.display()));
        assert!(answer["stable"] == false && answer["mean_s"].is_null());
        assert!(
            run(&format!("{command} {}", path.display()))
                .1
                .contains("\"Engineers\" is overloaded at 150%")
        );
    }
    assert!(json(&format!("simulate {} --cases 500", path.display()))["mean_s"]["low"].is_number());
}

#[test]
fn an_answer_without_parameters_says_that_it_rests_on_placeholders() {
    assert_eq!(json("analyze benches/cases/order13.bpmn")["placeholders"], 13 + 2 + 1);
}

#[test]
fn parameters_that_go_unused_are_mentioned() {
    let told = |command: &str| run(&format!("{command} {ORDER13}")).2;
    assert!(told("info").contains("--params") && !told("check").contains("--params"));
}

#[test]
fn pictures_are_written_by_their_ending() {
    let folder = tempfile::tempdir().unwrap();
    for (name, start) in
        [("a.svg", &b"<svg"[..]), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.bpmn", b"<?xml")]
    {
        json(&format!("convert samples/order.ron {}", folder.path().join(name).display()));
        assert!(std::fs::read(folder.path().join(name)).unwrap().starts_with(start), "{name}");
    }
}

#[test]
fn bad_input_exits_with_2_and_names_the_file() {
    for (line, words) in [
        ("analyze nowhere.ron", "nowhere.ron: cannot be read"),
        ("nowhere.ron", "nowhere.ron: cannot be read"),
        ("simulate Cargo.toml", "Cargo.toml: is no kind of model"),
        ("info benches/cases/order13.json", "Prosimos JSON goes with a model"),
        (
            "analyze samples/order.ron --params benches/cases/order13.json",
            "the model has no task \"n1\"",
        ),
        ("convert samples/order.ron order.doc", "order.doc: has no ending"),
        ("simulate samples/order.ron --cases 0", "1 to 4,000,000,000 cases"),
    ] {
        let (code, output, errors) = run(line);
        assert!(code == 2 && output.is_empty() && errors.contains(words), "{line}: {errors}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_the_studio_points_to_the_commands() {
    let (code, _, errors) = run("");
    assert!(code == 2 && errors.contains("analyze and simulate"), "{errors}");
}

#[test]
fn size_finds_the_servers_or_exits_with_one() {
    let folder = tempfile::tempdir().unwrap();
    let staffed = folder.path().join("staffed.ron").display().to_string();
    let sized = json(&format!("size {ORDER13} --deadline 5s --share 90% -o {staffed}"));
    assert_eq!((&sized["feasible"], &sized["servers"]), (&true.into(), &27.into()));
    assert_eq!(
        json(&format!("simulate {staffed}"))["share_within_deadline"],
        sized["share_within_deadline"]
    );
    let (code, output, _) = run(&format!("size {ORDER13} --deadline 2s --json"));
    assert!(
        code == 1 && output.contains("\"feasible\": false") && output.contains("best_deadline_s")
    );
    assert_eq!(run(&format!("size {ORDER13}")).0, 2);
    assert!(run("size samples/order.ron --lock nobody").2.contains("no parameter"));
}

#[test]
fn sweep_compare_and_the_experiments_answer() {
    let swept = json("sweep samples/order.ron --vary billing=1..3");
    let shares = swept["points"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["share_within_deadline"]["value"].as_f64().unwrap());
    assert!(
        matches!(shares.collect::<Vec<_>>()[..], [0.0, two, three] if (two - 0.725).abs() < 0.03 && three > two)
    );
    let compared = json("compare samples/help-desk.ron --with rate=50%");
    assert!(compared["scenarios"][1]["difference"]["mean_s"]["high"].as_f64().unwrap() < 0.0);
    assert!(
        json("experiment table-1")["answer"].as_str().unwrap().starts_with("In 4 of the 4 rows")
    );
    for row in json("experiment loop")["tables"][0]["rows"].as_array().unwrap() {
        let (formula, simulated) =
            (row["Formula"].as_f64().unwrap(), row["Loop"]["value"].as_f64().unwrap());
        assert!((simulated / formula - 1.0).abs() < 0.03, "{row}");
    }
}

/// The words of a line of a shell, where only double quotes group them.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split(" #").next().unwrap().split('"').enumerate();
    parts
        .flat_map(
            |(index, part)| {
                if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
            },
        )
        .collect()
}

#[test]
#[ignore = "takes a minute"]
fn the_commands_that_the_docs_show_give_answers() {
    let pages = repository("docs")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_file());
    let mut count = 0;
    for page in pages.chain([repository("README.md")]) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("samples")).unwrap();
        for sample in repository("samples").read_dir().unwrap().map(Result::unwrap) {
            std::fs::copy(sample.path(), folder.path().join("samples").join(sample.file_name()))
                .unwrap();
        }
        // Blocks marked `text` need a database, a sender, a display or files of the reader's own.
        let text = std::fs::read_to_string(&page).unwrap();
        for block in
            text.split("```").filter(|it| it.starts_with("sh\n") || it.starts_with("console\n"))
        {
            let mut printed = String::new();
            for line in block.lines().skip(1) {
                if let Some(line) = line.trim_start_matches("$ ").strip_prefix("slackline ") {
                    assert!(
                        !line.starts_with("monitor")
                            && (!line.starts_with("run") || line.contains("--dry-run")),
                        "{line}"
                    );
                    let (code, output, errors) =
                        finish(Command::new(PROGRAM).args(words(line)).current_dir(&folder));
                    assert!(matches!(code, 0 | 1), "{}: {line}: {errors}", page.display());
                    (printed, count) = (output, count + 1);
                } else if block.starts_with("console") {
                    assert!(
                        printed.contains(line.trim_end_matches('…')),
                        "{}: {line} is not in\n{printed}",
                        page.display()
                    );
                }
            }
        }
    }
    assert!(count > 20);
}

#[test]
fn completions_and_a_launcher_entry_are_written() {
    assert!(run("completions bash").1.contains("--fail-on-watch"));
    let folder = tempfile::tempdir().unwrap();
    json(&format!("desktop {}", folder.path().display()));
    assert!(folder.path().join("applications/slackline.desktop").is_file());
}

#[test]
fn monitor_tells_of_an_alert_while_it_runs() {
    use std::io::{BufRead, BufReader};

    use crate::support::http::{Connection, address_in};

    let mut monitor = Command::new(PROGRAM);
    monitor.args(["monitor", "--listen=127.0.0.1:0", "--for=1min", "--watch=node load above 1"]);
    let mut monitor = monitor.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut errors = BufReader::new(monitor.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = address_in(&errors.next().unwrap());
    let host = serde_json::json!({ "key": "host.name", "value": { "stringValue": "attic" } });
    let span = serde_json::json!({
        "traceId": "1".repeat(32), "spanId": "2".repeat(16), "name": "get", "kind": 2,
        "startTimeUnixNano": "1000000000", "endTimeUnixNano": "2000000000",
    });
    let batch = serde_json::json!({ "resource": { "attributes": [host] }, "scopeSpans": [{ "spans": [span] }] });
    let body = serde_json::json!({ "resourceSpans": [batch] }).to_string();
    assert_eq!(Connection::to(address).post("Content-Type: application/json", body).status, 200);
    let alert = errors.next().unwrap();
    assert_eq!(monitor.try_wait().unwrap(), None);
    monitor.kill().unwrap();
    monitor.wait().unwrap();
    assert!(alert.starts_with("alert: ") && alert.contains("attic"), "{alert}");
}

//! No answer is confidently wrong: outcomes, doubts and arrivals in open time.

mod arrivals;
mod doubts;
mod outcomes;
#[cfg(feature = "gui")]
mod window;

use std::path::Path;

use serde_json::Value;
use slackline_project::Project;

use crate::support::{program::run_on, read_project, repository_text, temporary_file};

fn fault_text(name: &str) -> String {
    repository_text(&format!("tests/fixtures/faults/workflows/{name}.ron"))
}

/// A project of one workflow with a deadline of 10 s, whose cases come a second apart on average.
/// It has the nodes `start` and `end` besides, and `flows` lists paths such as `start a end, a b`.
fn drawn(nodes: &str, flows: &str) -> Project {
    let flows = flows.split(',').flat_map(|path| {
        let path: Vec<&str> = path.split_whitespace().collect();
        let flow = |pair: &[&str]| {
            let from = pair[0].split(':').next().unwrap();
            let (to, more) = pair[1].split_once(':').unwrap_or((pair[1], ""));
            format!("(from: {from:?}, to: {to:?}, {}),", more.replace('=', ": "))
        };
        path.windows(2).map(flow).collect::<Vec<_>>()
    });
    read_project(&format!(
        r#"(format: 2, workflows: [(arrivals: (every: Exponential(mean: "1 s")), deadline: "10 s",
            nodes: [(id: "start", kind: Start), (id: "end", kind: End), {nodes}], flows: [{}])])"#,
        flows.collect::<String>()
    ))
}

/// The exit code and the JSON of a command on a file.
fn ask(command: &str, file: &Path, flags: &[&str]) -> (i32, Value) {
    let (code, printed, errors) = run_on(command, file, &[flags, &["--json"]].concat());
    (code, serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{printed}{errors}")))
}

/// The same for the text of a project.
fn ask_about(command: &str, text: &str, flags: &[&str]) -> (i32, Value) {
    ask(command, &temporary_file("model.ron", text), flags)
}

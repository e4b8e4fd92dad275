//! Runs the SimPy model of a workflow, with the Python that `SLACKLINE_PYTHON` names.

#![allow(dead_code, clippy::unwrap_used, reason = "each test program uses a part")]

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use slackline::{formats, project::Project};

/// Writes a project's BPMN and Prosimos files into a folder.
pub fn export(project: &Project, folder: &Path) -> [PathBuf; 2] {
    let paths = ["model.bpmn", "model.json"].map(|name| folder.join(name));
    for path in &paths {
        formats::export(path, project, &project.workflows[0], &Default::default()).unwrap();
    }
    paths
}

pub fn simpy(files: &[PathBuf; 2], [replications, cases, warmup]: [u64; 3]) -> Value {
    let output = Command::new(std::env::var_os("SLACKLINE_PYTHON").unwrap_or("python3".into()))
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/simpy_peer.py"))
        .args(files)
        .args([
            format!("--replications={replications}"),
            format!("--cases={cases}"),
            format!("--warmup={warmup}"),
        ])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

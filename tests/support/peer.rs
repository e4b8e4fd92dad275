//! Runs other products, with the Python that `SLACKLINE_PYTHON` names.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use slackline_project::Project;

use crate::support::{export_workflow, repository};

/// Writes a project's BPMN and Prosimos files into a folder.
pub fn export(project: &Project, folder: &Path) -> [PathBuf; 2] {
    let paths = ["model.bpmn", "model.json"].map(|name| folder.join(name));
    for path in &paths {
        export_workflow(path, project);
    }
    paths
}

/// The last line that a peer's script prints, as JSON.
pub fn python(
    script: &str,
    arguments: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>,
) -> Value {
    let mut python = Command::new(std::env::var_os("SLACKLINE_PYTHON").unwrap_or("python3".into()));
    let output =
        python.arg(repository("benches/peers").join(script)).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last().unwrap()).unwrap()
}

pub fn simpy(files: &[PathBuf; 2], [replications, cases, warmup]: [u64; 3]) -> Value {
    let sizes = [
        format!("--replications={replications}"),
        format!("--cases={cases}"),
        format!("--warmup={warmup}"),
    ];
    python("simpy_peer.py", files.iter().cloned().chain(sizes.map(PathBuf::from)))
}

pub fn prosimos(files: &[PathBuf; 2], replications: u64, cases: u64) -> Value {
    python(
        "prosimos_peer.py",
        files.iter().cloned().chain([replications, cases].map(|it| it.to_string().into())),
    )
}

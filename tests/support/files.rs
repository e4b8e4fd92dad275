//! Where the files of tests are, and how they are written and opened.

use std::{
    fs,
    ops::Deref,
    path::{Path, PathBuf},
};

use slackline::formats;
use slackline_base::progress::Progress;
use slackline_project::{
    Model, Project,
    file::{self, Opened},
};
use slackline_simulation::simulator::Trace;
use tempfile::TempDir;

use super::network;

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn repository_text(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

/// A path among the public data, in the folder that `SLACKLINE_CORPUS` names.
pub fn corpus(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("SLACKLINE_CORPUS").unwrap()).join(path)
}

/// A file in a folder of its own. Both are deleted when this is dropped.
pub struct TemporaryFile {
    path: PathBuf,
    _folder: TempDir,
}

impl Deref for TemporaryFile {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl AsRef<Path> for TemporaryFile {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

pub fn temporary_file(name: &str, content: impl AsRef<[u8]>) -> TemporaryFile {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, content).unwrap();
    TemporaryFile { path, _folder: folder }
}

/// A temporary folder with files of these names and texts.
pub fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Opens some content as a file of this name.
pub fn open_as(name: &str, content: impl AsRef<[u8]>) -> Result<Opened, String> {
    formats::open(&temporary_file(name, content), None).map_err(|error| error.to_string())
}

#[track_caller]
pub fn open_project(path: &Path) -> Project {
    formats::open(path, None).unwrap().project
}

#[track_caller]
pub fn open_with_parameters(model: &Path, parameters: &Path) -> Project {
    formats::open(model, Some(parameters)).unwrap().project
}

pub fn sample(name: &str) -> Project {
    open_project(&repository(&format!("samples/{name}.ron")))
}

/// One of the workflows that a careless answer would get wrong.
pub fn fault(name: &str) -> Project {
    open_project(&repository(&format!("tests/fixtures/faults/workflows/{name}.ron")))
}

#[track_caller]
pub fn read_project(text: &str) -> Project {
    file::read(text).unwrap()
}

pub fn project_text(project: &Project) -> String {
    file::write(project).unwrap()
}

/// A project after a trip through a project file.
#[track_caller]
pub fn reopened(project: &Project) -> Project {
    read_project(&project_text(project))
}

/// Exports a project's first workflow, and returns the notes.
pub fn export_workflow(path: &Path, project: &Project) -> Vec<String> {
    let model = Model::Workflow(&project.workflows[0]);
    formats::export(path, project, model, &Default::default()).unwrap()
}

pub fn write_simulated_log(path: &Path, project: &Project, cases: u32, seed: u64) {
    let network = network(project);
    let trace = Trace::record(&network, cases, seed, &Progress::default()).unwrap();
    formats::write_log(path, &network, &trace).unwrap();
}

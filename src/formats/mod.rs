//! Files in and out. Reading one never runs anything, and writing one is atomic.

mod airflow;
mod bpmn;
mod bpsim;
mod comments;
mod error;
pub mod exhibit;
pub(crate) mod image;
mod input;
mod json;
pub mod logs;
mod migrate;
mod output;
mod parameters;
pub mod pipelines;
mod pnml;
pub mod project;
mod prosimos;
mod qbp;
pub mod report;
pub mod script;
mod stream;
pub mod subscriptions;
mod svg;
pub mod table;
pub mod traces;
mod xml;

use std::path::Path;

pub use error::{Fault, FileError};
use input::Input;
pub use output::{Output, export, save, write};

use crate::project::Project;

/// What a file holds, by the names that `info` prints.
pub type Counts = Vec<(&'static str, serde_json::Value)>;

fn whole(counts: impl IntoIterator<Item = (&'static str, usize)>) -> Counts {
    counts.into_iter().map(|(name, count)| (name, count.into())).collect()
}

/// A project that was read from a file.
#[derive(Clone, Debug)]
pub struct Opened {
    /// The project. Every node has a position.
    pub project: Project,
    /// What the file held that the project does not.
    pub notes: Vec<String>,
    /// Whether the file is another product's, which saving must not overwrite.
    pub imported: bool,
}

/// Whether a file's name has one of some endings, in any letter case.
fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

fn open_model(input: &Input) -> Result<Opened, FileError> {
    if xml::recognises(&input.bytes) {
        let root = input.blame(xml::parse(&input.bytes))?;
        return input.blame(if pnml::recognises(&root) {
            pnml::read(&root, &input.name())
        } else {
            bpmn::open(&root, &input.bytes, &input.name())
        });
    }
    pipelines::read(input).unwrap_or_else(|| {
        let project = input.blame(input.text().and_then(|text| project::read(&text)))?;
        Ok(Opened { project, notes: Vec::new(), imported: false })
    })
}

/// Counts what a file of models or traces holds.
pub fn counts(path: &Path) -> Result<Counts, FileError> {
    traces::counts(path).unwrap_or_else(|| {
        let input = Input::read(path)?;
        let root = xml::recognises(&input.bytes)
            .then(|| input.blame(xml::parse(&input.bytes)))
            .transpose()?;
        match root {
            Some(root) if pnml::recognises(&root) => input.blame(pnml::counts(&root)),
            Some(root) => input.blame(bpmn::counts(&root)).map(whole),
            None => Ok(project::counts(&open_model(&input)?.project)),
        }
    })
}

/// Opens a project, or imports another product's file, with the Prosimos `parameters` if there are any.
pub fn open(path: &Path, parameters: Option<&Path>) -> Result<Opened, FileError> {
    let mut opened = traces::open(path).unwrap_or_else(|| open_model(&Input::read(path)?))?;
    if let Some(parameters) = parameters {
        opened.notes.extend(add_parameters(&mut opened.project, parameters)?);
        opened.imported = true;
    }
    Ok(opened)
}

/// Whether a file holds Prosimos parameters, which go with a model.
pub fn is_parameters(path: &Path) -> bool {
    let mentions = |input: Input| {
        input.text().is_ok_and(|text| text.contains("\"task_resource_distribution\""))
    };
    has_ending(path, &["json"]) && Input::read(path).is_ok_and(mentions)
}

/// Sets a project's times, pools and probabilities from a Prosimos file. Returns what it left out.
/// After an error the project is unchanged.
pub fn add_parameters(project: &mut Project, path: &Path) -> Result<Vec<String>, FileError> {
    let (input, mut changed) = (Input::read(path)?, project.clone());
    let notes = input.blame(input.text().and_then(|text| prosimos::read(&text, &mut changed)))?;
    *project = changed;
    Ok(notes)
}

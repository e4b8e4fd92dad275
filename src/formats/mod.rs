//! Files in and out. Reading one never runs anything, and writing one is atomic.

mod output;

use std::path::Path;

pub use output::{Output, export, save, write, write_exhibit, write_log, write_report};
pub use slackline_base::files::{Counts, Fault, FileError, table};
use slackline_base::{
    files::{has_ending, input::Input, whole, xml},
    progress::Progress,
};
use slackline_bpmn::prosimos;
use slackline_petri::pnml;
pub use slackline_pipeline::import as pipelines;
use slackline_project::Project;
pub use slackline_project::file::{self as project, Opened};
pub use slackline_subscriptions::tables as subscriptions;
pub use slackline_traces::import as traces;
pub use slackline_view::report;
pub use slackline_workflow::versions::script_table as script;

use self::{pipelines::Capacity, subscriptions::SubscriptionTable};

/// Event logs, as CSV, workbooks or XES.
pub mod logs {
    pub use slackline_mining::logs::{LogLayout as Layout, *};
}

fn open_model(input: &Input) -> Result<Opened, FileError> {
    if xml::recognises(&input.bytes) {
        let root = input.blame(xml::parse(&input.bytes))?;
        return input.blame(open_xml(&root, &input.bytes, &input.name()));
    }
    if let Some(read) = pipelines::read(input) {
        return read.map(|(pipeline, notes)| Opened::imported(pipeline, notes));
    }
    let project = input.blame(input.text().and_then(|text| project::read(&text)))?;
    Ok(Opened { project, notes: Vec::new(), imported: false })
}

fn open_xml(root: &xml::XmlElement, bytes: &[u8], name: &str) -> Result<Opened, Fault> {
    if pnml::recognises(root) {
        let (nets, notes) = pnml::read(root, name)?;
        return Ok(Opened::imported(Project { nets, ..Project::default() }, notes));
    }
    slackline_bpmn::open(root, bytes, name)
}

/// Opens a job table in which the columns with a capacity, and no others, are resources.
/// There is nothing to return for any other kind of file.
pub fn open_table(path: &Path, capacities: &[Capacity]) -> Option<Result<Opened, FileError>> {
    let read = pipelines::read_table(path, capacities)?;
    Some(read.map(|(pipeline, notes)| Opened::imported(pipeline, notes)))
}

/// Reads a table of subscriptions, or takes those of a project. Progress is counted in bytes.
pub fn open_subscriptions(
    path: &Path,
    progress: &Progress,
) -> Result<SubscriptionTable, FileError> {
    if has_ending(path, &["ron"]) {
        Ok(SubscriptionTable::of(&open(path, None)?.project.subscriptions.subscribers))
    } else {
        SubscriptionTable::open(path, progress)
    }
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
            Some(root) => input.blame(slackline_bpmn::counts(&root)).map(whole),
            None => Ok(project::counts(&open_model(&input)?.project)),
        }
    })
}

/// Opens a project, or imports another product's file, with the Prosimos `parameters` if there are any.
pub fn open(path: &Path, parameters: Option<&Path>) -> Result<Opened, FileError> {
    let mut opened = match traces::read_if_recognised(path).transpose()? {
        Some(read) => Opened::imported(read.deployment(&traces::name_of(path)), read.notes),
        None => open_model(&Input::read(path)?)?,
    };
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

//! Writes a project or one of its models as the kind of file that a name asks for.

mod replace;

use std::path::Path;

pub use replace::write;
use slackline_base::files::{
    Fault, FileError, has_ending,
    input::{Input, MAX_SIZE},
};
use slackline_bpmn::prosimos;
use slackline_mining::logs;
use slackline_petri::pnml;
use slackline_project::{Model, Project, file::comments};
use slackline_runner::airflow;
use slackline_simulation::{network::Network, simulator::Trace};
use slackline_view::{
    chart::Exhibit, diagram::Overlay, export::render, image, report::Report, svg,
};
use slackline_workflow::soundness::net_of;

/// A kind of file that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The whole project.
    Project,
    /// One workflow's elements and their positions.
    Bpmn,
    /// One workflow's times, pools and probabilities, to go with its BPMN file.
    Prosimos,
    /// The Petri net of one model.
    Pnml,
    /// One pipeline, as a DAG.
    Airflow,
    /// One model's picture, as vectors.
    Svg,
    /// One model's picture, as pixels.
    Png,
    /// One model's picture, as a page.
    Pdf,
}

impl Output {
    const ALL: [Self; 8] = [
        Self::Project,
        Self::Bpmn,
        Self::Prosimos,
        Self::Pnml,
        Self::Airflow,
        Self::Svg,
        Self::Png,
        Self::Pdf,
    ];

    /// The ending of its file names.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Project => "ron",
            Self::Bpmn => "bpmn",
            Self::Prosimos => "json",
            Self::Pnml => "pnml",
            Self::Airflow => "py",
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }

    /// The kind that a file name asks for.
    pub fn for_path(path: &Path) -> Result<Self, FileError> {
        let named = |kind: &Self| has_ending(path, &[kind.extension()]);
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            let known = Self::ALL.map(Self::extension).join(", .");
            Fault::new(format!("has no ending that says what to write. Use .{known}")).in_file(path)
        })
    }
}

/// Writes a model or its project, as the ending of `path` says. A picture shows `overlay`.
/// Returns what the file could not hold.
pub fn export(
    path: &Path,
    project: &Project,
    model: Model,
    overlay: &Overlay,
) -> Result<Vec<String>, FileError> {
    let picture = || svg::write(&model.diagram(), overlay, &model.label());
    let whole = |bytes| (bytes, Vec::new());
    let made = match (Output::for_path(path)?, model) {
        (Output::Project, _) => return save(path, project, Some(path)).map(|()| Vec::new()),
        (Output::Bpmn, Model::Workflow(workflow)) => slackline_bpmn::export(project, workflow),
        (Output::Prosimos, Model::Workflow(workflow)) => prosimos::write(project, workflow),
        (Output::Pnml, _) => pnml_of(model),
        (Output::Airflow, Model::Pipeline(pipeline)) => airflow::write(pipeline),
        (Output::Svg, _) => Ok(whole(picture().into_bytes())),
        (Output::Png, _) => image::png(&picture()).map(whole),
        (Output::Pdf, _) => image::pdf(&picture()).map(whole),
        _ => Err(Fault::new(format_args!(
            "cannot hold a {}. Use another ending, such as .ron",
            model.id().0.noun()
        ))),
    };
    let (bytes, notes) = made.map_err(|fault| fault.in_file(path))?;
    write(path, &bytes).map(|()| notes)
}

/// The net of a model as PNML, and what that could not hold.
fn pnml_of(model: Model) -> Result<(Vec<u8>, Vec<String>), Fault> {
    const UNTIMED: &str = "PNML holds the net only: no times, odds, pools, SQL or commands.";
    let net = match model {
        Model::Net(net) => return Ok(pnml::write(net.clone(), false)),
        Model::Pipeline(pipeline) => pipeline.to_net(),
        Model::Workflow(workflow) => net_of(workflow).map_err(|errors| {
            let first = errors.first().map_or("", |error| &error.message);
            Fault::new(format_args!("cannot hold a workflow that has an error. {first}"))
        })?,
        Model::Deployment(_) => {
            return Err(Fault::new("cannot hold a deployment. Use another ending, such as .ron"));
        }
    };
    let (bytes, mut notes) = pnml::write(net, matches!(model, Model::Workflow(_)));
    notes.insert(0, UNTIMED.to_owned());
    Ok((bytes, notes))
}

/// Writes a chart as a picture or a table as CSV, as the ending of `path` says.
pub fn write_exhibit(path: &Path, exhibit: &Exhibit) -> Result<(), FileError> {
    write(path, &render(path, exhibit).map_err(|fault| fault.in_file(path))?)
}

/// Writes a report as one HTML file.
pub fn write_report(path: &Path, report: &Report) -> Result<(), FileError> {
    write(path, report.html().as_bytes())
}

/// Writes a run as an event log: XES if the ending of `path` says so, and else CSV.
pub fn write_log(path: &Path, network: &Network, trace: &Trace) -> Result<(), FileError> {
    write(path, &logs::render(path, network, trace).map_err(|fault| fault.in_file(path))?)
}

/// Saves a project, with the comments of the file that it came from.
pub fn save(path: &Path, project: &Project, original: Option<&Path>) -> Result<(), FileError> {
    let text = slackline_project::file::write(project).map_err(|fault| fault.in_file(path))?;
    let original = original.filter(|original| *original == path || has_ending(original, &["ron"]));
    let original = original.and_then(|path| Input::read(path).ok());
    let original = original.as_ref().and_then(|input| input.text().ok());
    let text = comments::carry_over(&original.unwrap_or_default(), &text);
    if text.len() as u64 > MAX_SIZE.0 {
        let fault = "would be over the limit of 128 MB, and not open again. Nothing was changed. \
                     Remove a part of the project";
        return Err(Fault::new(fault).in_file(path));
    }
    write(path, text.as_bytes())
}

//! Writes a project or one of its models as the kind of file that a name asks for.

mod replace;

use std::path::Path;

pub use replace::write;

use super::{
    Fault, FileError, airflow, bpmn, comments, has_ending, image,
    input::{Input, MAX_SIZE},
    pnml, project, prosimos, svg,
};
use crate::{
    diagram::{self, Overlay},
    project::{Model, Project},
};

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
    let picture = || svg::write(&diagram::of(model), overlay, &model.label());
    let whole = |bytes| (bytes, Vec::new());
    let made = match (Output::for_path(path)?, model) {
        (Output::Project, _) => return save(path, project, Some(path)).map(|()| Vec::new()),
        (Output::Bpmn, Model::Workflow(workflow)) => bpmn::export(project, workflow),
        (Output::Prosimos, Model::Workflow(workflow)) => prosimos::write(project, workflow),
        (Output::Pnml, _) => pnml::write(model),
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

/// Saves a project, with the comments of the file that it came from.
pub fn save(path: &Path, project: &Project, original: Option<&Path>) -> Result<(), FileError> {
    let text = project::write(project).map_err(|fault| fault.in_file(path))?;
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

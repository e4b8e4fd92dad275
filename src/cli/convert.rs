//! `convert`: writes a project, or one of its models, as another kind of file.

use std::path::{Path, PathBuf};

use serde_json::json;
use slackline_base::progress::Progress;
use slackline_project::{Model, ModelKind, answer::findings_of};
use slackline_workflow::answer::{ChecksAndLoads, OverlayKind};

use super::{
    model::AnySource,
    printout::{Failure, Printout, tell},
};
use crate::formats::{self, Output};

#[derive(Debug, clap::Args)]
pub struct ConvertCommand {
    #[command(flatten)]
    source: AnySource,
    /// The file to write: .ron, .bpmn, .json (Prosimos), .pnml, .py (Airflow), .svg, .png or .pdf
    out: PathBuf,
    /// Draw the picture without the critical path and loads
    #[arg(long)]
    plain: bool,
}

impl ConvertCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let notes = match Output::for_path(&self.out)? {
            Output::Project => self.save_project(params)?,
            output => self.export_model(output, params)?,
        };
        let mut printout =
            Printout::new(json!({ "written": self.out.to_string_lossy(), "warnings": notes }));
        printout.line(format_args!("Wrote {}", self.out.display()));
        Ok(printout)
    }

    /// Returns what the import left out.
    fn save_project(&self, params: Option<&Path>) -> Result<Vec<String>, Failure> {
        let file = self.source.file();
        let (project, notes) = match self.source.open(params, &ModelKind::ALL) {
            Ok(chosen) => (chosen.project, chosen.notes),
            Err(failure) => match formats::open(file, params) {
                // There is no model to choose in a project of subscriptions alone.
                Ok(it) if it.project.models().next().is_none() => (it.project, it.notes),
                _ => return Err(failure),
            },
        };
        formats::save(&self.out, &project, Some(file))?;
        Ok(notes)
    }

    /// Returns what the import and the export left out.
    fn export_model(&self, output: Output, params: Option<&Path>) -> Result<Vec<String>, Failure> {
        let chosen = self.source.open(params, &ModelKind::ALL)?;
        let (project, model, mut notes) = (&chosen.project, chosen.model()?, chosen.notes.clone());
        let is_picture = matches!(output, Output::Svg | Output::Png | Output::Pdf);
        let overlay = match model {
            _ if self.plain || !is_picture => None,
            Model::Workflow(workflow) => {
                ChecksAndLoads::of(project.workspace(), workflow, &Progress::default())
                    .ok()
                    .filter(|answer| answer.placeholders() == 0)
                    .map(|answer| answer.overlay(workflow, OverlayKind::CriticalPath, None))
            }
            Model::Deployment(_) => {
                findings_of(project, model, &Progress::default()).ok().map(|it| it.overlay)
            }
            Model::Pipeline(_) | Model::Net(_) => None,
        };
        let losses = formats::export(&self.out, project, model, &overlay.unwrap_or_default())?;
        losses.iter().for_each(|note| tell("note", note));
        notes.extend(losses);
        Ok(notes)
    }
}

//! `info` and `convert`.

use std::path::{Path, PathBuf};

use serde_json::json;
use slackline_base::progress::Progress;
use slackline_mining::logs;
use slackline_pipeline::import::is_job_table;
use slackline_project::{Model, ModelKind, answer::findings_of};
use slackline_workflow::answer::{ChecksAndLoads, OverlayKind};

use super::{
    calibrate::LogColumns,
    model::AnySource,
    report::{Failure, Report, tell},
};
use crate::formats::{self, Output};

#[derive(Debug, clap::Args)]
pub struct Info {
    /// A project, an event log, or any file that the studio imports
    file: PathBuf,
    #[command(flatten)]
    columns: LogColumns,
}

impl Info {
    pub fn run(self) -> Result<Report, Failure> {
        let counts = if logs::is_log(&self.file) && !is_job_table(&self.file) {
            logs::counts(&self.columns.read(&self.file)?)
                .into_iter()
                .map(|(name, count)| (name, count.into()))
                .collect()
        } else {
            formats::counts(&self.file)?
        };
        let mut report = Report::new(counts.iter().cloned().collect());
        report
            .table(counts.iter().map(|(name, count)| [name.replace('_', " "), count.to_string()]));
        Ok(report)
    }
}

#[derive(Debug, clap::Args)]
pub struct Convert {
    #[command(flatten)]
    source: AnySource,
    /// The file to write: .ron, .bpmn, .json (Prosimos), .pnml, .py (Airflow), .svg, .png or .pdf
    out: PathBuf,
    /// Draw the picture without the critical path and loads
    #[arg(long)]
    plain: bool,
}

impl Convert {
    pub fn run(self, params: Option<&Path>) -> Result<Report, Failure> {
        let notes = match Output::for_path(&self.out)? {
            Output::Project => self.save_project(params)?,
            output => self.export_model(output, params)?,
        };
        let mut report =
            Report::new(json!({ "written": self.out.to_string_lossy(), "warnings": notes }));
        report.line(format_args!("Wrote {}", self.out.display()));
        Ok(report)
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

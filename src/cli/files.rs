//! `info` and `convert`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{
    calibrate::Columns,
    model::Source,
    report::{Failure, Report, tell},
};
use crate::{
    answer::{Answer, View},
    formats::{self, Input, Output, logs},
    progress::Progress,
};

#[derive(Debug, clap::Args)]
pub struct Info {
    /// A project, a BPMN file or an event log
    file: PathBuf,
    #[command(flatten)]
    columns: Columns,
}

impl Info {
    pub fn run(self) -> Result<Report, Failure> {
        let counts = if logs::is_log(&self.file) {
            logs::counts(&self.columns.read(&self.file)?)
        } else {
            Input::read(&self.file)?.counts()?
        };
        let mut report = Report::new(counts.iter().copied().collect());
        report
            .table(counts.iter().map(|(name, count)| [name.replace('_', " "), count.to_string()]));
        Ok(report)
    }
}

#[derive(Debug, clap::Args)]
pub struct Convert {
    #[command(flatten)]
    source: Source,
    /// The file to write: .ron, .bpmn, .json (Prosimos), .svg, .png or .pdf
    out: PathBuf,
    /// Draw the picture without the critical path and loads
    #[arg(long)]
    plain: bool,
}

impl Convert {
    pub fn run(self, params: Option<&Path>) -> Result<Report, Failure> {
        Output::for_path(&self.out)?;
        let (project, workflow, mut notes) = self.source.open(params)?;
        let answer = (!self.plain)
            .then(|| Answer::of(&project, &workflow, &Progress::default()).ok())
            .flatten()
            .filter(|it| it.placeholders() == 0);
        let overlay = answer.map(|answer| answer.overlay(&workflow, View::CriticalPath, None));
        let losses = formats::export(&self.out, &project, &workflow, &overlay.unwrap_or_default())?;
        losses.iter().for_each(|note| tell("note", note));
        notes.extend(losses);
        let mut report =
            Report::new(json!({ "written": self.out.to_string_lossy(), "warnings": notes }));
        report.line(format_args!("Wrote {}", self.out.display()));
        Ok(report)
    }
}

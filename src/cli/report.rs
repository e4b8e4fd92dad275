//! `report`: writes one HTML file about a model.

use std::path::{Path, PathBuf};

use serde_json::json;
use slackline_project::{ModelKind, report::report_on};

use super::{
    model::AnySource,
    printout::{Failure, Printout},
    waiting::with_progress,
};
use crate::formats;

#[derive(Debug, clap::Args)]
pub struct ReportCommand {
    #[command(flatten)]
    source: AnySource,
    /// The file to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
}

impl ReportCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let chosen = self.source.open(params, &ModelKind::ALL)?;
        let model = chosen.model()?;
        let page =
            with_progress("Reporting", |progress| report_on(&chosen.project, model, progress));
        let mut page = page.map_err(|_| Failure::interrupted())?;
        page.sections[0].1.assumptions.extend(chosen.notes.iter().cloned());
        formats::write_report(&self.output, &page)?;
        let answer = &page.sections[0].1.headline.text;
        let mut printout =
            Printout::new(json!({ "written": self.output.to_string_lossy(), "answer": answer }));
        printout.line(format_args!("{answer}\nWrote {}", self.output.display()));
        Ok(printout)
    }
}

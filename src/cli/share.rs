//! `report`, and the files that other commands write their findings to.

use std::path::{Path, PathBuf};

use serde_json::json;
use slackline_base::files::has_ending;
use slackline_project::{ModelKind, report::report_on};
use slackline_view::findings::Findings;

use super::{
    model::AnySource,
    report::{Failure, Report},
    waiting::with_progress,
};
use crate::formats;

#[derive(Debug, clap::Args)]
pub struct Share {
    #[command(flatten)]
    source: AnySource,
    /// The file to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
}

impl Share {
    pub fn run(self, params: Option<&Path>) -> Result<Report, Failure> {
        let chosen = self.source.open(params, &ModelKind::ALL)?;
        let model = chosen.model()?;
        let page =
            with_progress("Reporting", |progress| report_on(&chosen.project, model, progress));
        let mut page = page.map_err(|_| Failure::interrupted())?;
        page.sections[0].1.assumptions.extend(chosen.notes.iter().cloned());
        formats::write_report(&self.output, &page)?;
        let answer = &page.sections[0].1.headline.text;
        let mut report =
            Report::new(json!({ "written": self.output.to_string_lossy(), "answer": answer }));
        report.line(format_args!("{answer}\nWrote {}", self.output.display()));
        Ok(report)
    }
}

/// Writes all of them as HTML, or the first exhibit that the file's ending can hold.
pub fn write_findings(
    path: &Path,
    title: &str,
    heading: &'static str,
    findings: Findings,
) -> Result<(), Failure> {
    if has_ending(path, &["html", "htm"]) {
        return Ok(formats::write_report(
            path,
            &slackline_view::report::Report::of(title, heading, findings),
        )?);
    }
    match findings.exhibits.iter().find(|it| has_ending(path, slackline_view::export::endings(it)))
    {
        Some(it) => Ok(formats::write_exhibit(path, it)?),
        None => {
            let mut endings: Vec<&str> = findings
                .exhibits
                .iter()
                .flat_map(slackline_view::export::endings)
                .copied()
                .chain(["html"])
                .collect();
            endings.sort_unstable();
            endings.dedup();
            Err(Failure::input(format_args!(
                "{}: these findings can be written as .{}. Use one of those.",
                path.display(),
                endings.join(", .")
            )))
        }
    }
}

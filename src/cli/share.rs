//! `report`, and the files that other commands write their findings to.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{
    model::AnySource,
    outputs::has_ending,
    report::{Failure, Report},
    waiting::with_progress,
};
use crate::{
    answer::Findings,
    formats::{self, exhibit},
    project::ModelKind,
};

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
        let page = with_progress("Reporting", |progress| {
            formats::report::Report::on(&chosen.project, model, progress)
        });
        let mut page = page.map_err(|_| Failure::interrupted())?;
        page.sections[0].1.assumptions.extend(chosen.notes.iter().cloned());
        page.write(&self.output)?;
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
        return Ok(formats::report::Report::of(title, heading, findings).write(path)?);
    }
    match findings.exhibits.iter().find(|it| has_ending(path, exhibit::endings(it))) {
        Some(it) => Ok(exhibit::write(path, it)?),
        None => {
            let mut endings: Vec<&str> = findings
                .exhibits
                .iter()
                .flat_map(exhibit::endings)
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

//! `experiment`: one of the papers' experiments, run afresh.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::{
    report::{Failure, Report},
    share::write_findings,
    waiting::with_progress,
};
use crate::experiments;

#[derive(Debug, clap::Args)]
pub struct Experiment {
    /// Which one
    #[arg(value_parser = parser())]
    name: experiments::Experiment,
    /// Also write the findings: .html, the plot as .svg, .png or .pdf, or the table as .csv
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn parser() -> impl TypedValueParser<Value = experiments::Experiment> {
    let all = experiments::Experiment::ALL;
    PossibleValuesParser::new(all.iter().map(|it| PossibleValue::new(it.name).help(it.title)))
        .try_map(|name| {
            all.iter().copied().find(|it| it.name == name).ok_or("there is no such experiment")
        })
}

impl Experiment {
    pub fn run(self) -> Result<Report, Failure> {
        let findings =
            with_progress("Experimenting", self.name.run).map_err(|_| Failure::interrupted())?;
        if let Some(path) = &self.output {
            write_findings(path, self.name.title, "Findings", findings.clone())?;
        }
        Ok(Report::of(&findings))
    }
}

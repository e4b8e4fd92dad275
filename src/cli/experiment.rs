//! `experiment`: one of the papers' experiments, run afresh.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::{
    outputs::write_findings,
    printout::{Failure, Printout},
    waiting::with_progress,
};
use crate::experiments::Experiment;

#[derive(Debug, clap::Args)]
pub struct ExperimentCommand {
    /// Which one
    #[arg(value_parser = parser())]
    name: Experiment,
    /// Also write the findings: .html, the plot as .svg, .png or .pdf, or the table as .csv
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn parser() -> impl TypedValueParser<Value = Experiment> {
    let all = Experiment::ALL;
    PossibleValuesParser::new(all.iter().map(|it| PossibleValue::new(it.name).help(it.title)))
        .try_map(|name| {
            all.iter().copied().find(|it| it.name == name).ok_or("there is no such experiment")
        })
}

impl ExperimentCommand {
    pub fn run(self) -> Result<Printout, Failure> {
        let findings =
            with_progress("Experimenting", self.name.run).map_err(|_| Failure::interrupted())?;
        if let Some(path) = &self.output {
            write_findings(path, self.name.title, "Findings", findings.clone())?;
        }
        Ok(Printout::of(&findings))
    }
}

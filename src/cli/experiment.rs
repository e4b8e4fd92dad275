//! `experiment`: one of the papers' experiments, run afresh.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::{
    report::{Failure, Report},
    waiting::with_progress,
};
use crate::experiments;

#[derive(Debug, clap::Args)]
pub struct Experiment {
    /// Which one
    #[arg(value_parser = parser())]
    name: experiments::Experiment,
    /// Also write its plots, as an HTML report
    #[arg(short, long, value_name = "FILE.html")]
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
    pub fn run(self, _: Option<&Path>) -> Result<Report, Failure> {
        let findings =
            with_progress("Experimenting", self.name.run).map_err(|_| Failure::interrupted())?;
        Ok(Report::of(&findings))
    }
}

//! `match`.

use std::path::Path;

use super::report::{Failure, Report};

#[derive(Debug, clap::Args)]
pub struct Match {}

impl Match {
    pub fn run(self, _: Option<&Path>) -> Result<Report, Failure> {
        Err(Failure::input("This version does not have that command."))
    }
}

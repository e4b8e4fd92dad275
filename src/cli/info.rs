//! `info`: counts what a file holds.

use std::path::PathBuf;

use slackline_base::files::whole;
use slackline_mining::logs;
use slackline_pipeline::import::is_job_table;

use super::{
    calibrate::LogColumns,
    printout::{Failure, Printout},
};
use crate::formats;

#[derive(Debug, clap::Args)]
pub struct InfoCommand {
    /// A project, an event log, or any file that the studio imports
    file: PathBuf,
    #[command(flatten)]
    columns: LogColumns,
}

impl InfoCommand {
    pub fn run(self) -> Result<Printout, Failure> {
        let counts = if logs::is_log(&self.file) && !is_job_table(&self.file) {
            whole(logs::counts(&self.columns.read(&self.file)?))
        } else {
            formats::counts(&self.file)?
        };
        let mut printout = Printout::new(counts.iter().cloned().collect());
        printout
            .table(counts.iter().map(|(name, count)| [name.replace('_', " "), count.to_string()]));
        Ok(printout)
    }
}

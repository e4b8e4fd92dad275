//! Why a run does not begin, and why an attempt at a job does not succeed.

use std::{io, path::PathBuf};

use slackline_base::{problem::Problem, progress::Cancelled};
use slackline_pipeline::connection::AddressError;

/// Why a run did not begin. No job has been started.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunError {
    /// The pipeline does not pass its check.
    #[error(transparent)]
    Unsound(#[from] Problem),
    /// None of its jobs has anything to run.
    #[error("No job has SQL or a command, so there is nothing to run. Give the jobs one.")]
    NothingToRun,
    /// The settings of the connection are wrong.
    #[error(transparent)]
    Address(#[from] AddressError),
    /// The database cannot be reached, or refuses.
    #[error("{0}. Check its address, the PG variables and the password file.")]
    Database(String),
    /// Another run is under way, in this place.
    #[error("Another run of this pipeline is under way {0}. Wait for it to end, or stop it.")]
    Overlap(String),
    /// The run to resume began at this address, and the one given is another.
    #[error(
        "The last run began in another database, {0}, and can only go on there. Give that address, \
         or begin a new run."
    )]
    OtherDatabase(String),
    /// This address no longer leads to the database on which the run to resume began.
    #[error(
        "{0} is another database now than when the last run began, so that run cannot go on. \
         Begin a new run."
    )]
    Replaced(String),
    /// A killed run's command has not ended.
    #[error("The last run left job \"{0}\" running. Resume that run, which waits for it.")]
    LeftRunning(String),
    /// The journal cannot be read or written.
    #[error("The journal {} cannot be used: {cause}. Check its permissions.", .folder.display())]
    Journal {
        /// Where it is.
        folder: PathBuf,
        /// What the system says.
        cause: String,
    },
    /// A line of the journal is not one that a run writes.
    #[error("{}, line {line}: this record is damaged. Mend or delete the file.", .file.display())]
    Damaged {
        /// The run's file.
        file: PathBuf,
        /// From 1.
        line: usize,
    },
    /// It was cancelled before it began.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Why an attempt did not succeed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum JobError {
    /// It failed, and may be tried again.
    Failed(String),
    /// Nobody knows what it did, so only its user may have it run again.
    Unknown(String),
}

impl JobError {
    pub fn cause(self) -> String {
        let (Self::Failed(cause) | Self::Unknown(cause)) = self;
        cause
    }
}

impl From<io::Error> for JobError {
    fn from(error: io::Error) -> Self {
        Self::Failed(format!("The journal cannot be written: {error}"))
    }
}

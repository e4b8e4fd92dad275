//! Runs a pipeline's jobs for real: SQL on PostgreSQL and commands in the shell, as the admission
//! controller lets them start.
//!
//! This is the one engine that starts processes, opens sockets and writes files, and only
//! [`Run::execute`] does. Invariant: a job that may have had its effect never runs again unasked.

mod address;
pub mod airflow;
pub mod answer;
mod attempt;
mod clock;
mod dispatcher;
mod error;
mod journal;
mod last_run;
mod learn;
mod meter;
mod postgres;
mod preview;
mod recovery;
mod run;
mod script;
mod secrets;
mod settings;
mod shell;
mod status;

pub use address::{Address, Environment};
pub use error::RunError;
pub use journal::Journal;
pub use last_run::LastRun;
pub use learn::{ChangedFigure, Learned, learn};
pub use meter::JobUsage;
pub use preview::{JobPreview, RunPreview, StartingState};
pub use recovery::Ruling;
pub use run::{Run, Setup};
pub use script::{SqlScript, Statement, StatementGroup};
pub use status::{JobStatus, RunStatus};

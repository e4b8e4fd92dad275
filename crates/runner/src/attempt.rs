//! One try at a job: its time limit, its output and its record.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Write},
    path::Path,
    time::{Duration, Instant, SystemTime},
};

use slackline_base::{progress::Progress, units::Seconds};
use slackline_pipeline::{Job, Pipeline, Task};

use super::{
    Journal, Usage,
    journal::{Event, Writer, fingerprint},
    postgres::Database,
    secrets::Secrets,
    settings, shell,
};

/// How often anything that waits looks up to see whether it should stop.
pub(super) const TICK: Duration = Duration::from_millis(20);

/// Why an attempt did not succeed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Mishap {
    /// It failed, and may be tried again.
    Failed(String),
    /// Nobody knows what it did, so only its user may have it run again.
    Unknown(String),
}

impl Mishap {
    pub fn cause(self) -> String {
        let (Self::Failed(cause) | Self::Unknown(cause)) = self;
        cause
    }
}

impl From<io::Error> for Mishap {
    fn from(error: io::Error) -> Self {
        Self::Failed(format!("The journal cannot be written: {error}"))
    }
}

/// Seconds since 1970.
pub(super) fn wall_clock() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// Tells a job's SQL or command from what it may be changed to.
pub(super) fn text_of(job: &Job) -> u64 {
    match &job.task {
        Task::Nothing => 0,
        Task::Sql(text) | Task::Command(text) => fingerprint(text),
    }
}

/// What all the jobs of a run share.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    pub pipeline: &'a Pipeline,
    /// Where commands run.
    pub folder: &'a Path,
    pub journal: &'a Journal,
    pub writer: &'a Writer,
    pub secrets: &'a Secrets,
    pub database: Option<&'a Database>,
    pub progress: &'a Progress,
}

/// One try at a job.
pub(super) struct Attempt<'a> {
    pub stage: Stage<'a>,
    pub job: &'a Job,
    pub output: File,
    began: Instant,
}

impl Attempt<'_> {
    /// Why it must stop now, if it must.
    pub fn reason_to_stop(&self) -> Option<String> {
        reason_to_stop(self.job, self.began.elapsed().as_secs_f64(), self.stage.progress)
    }

    /// Adds a line to the job's output. Losing one is no reason to fail the job.
    pub fn say(&self, line: impl Display) {
        let _ = (&self.output).write_all(format!("{line}\n").as_bytes());
    }

    /// Records that what follows cannot be rolled back.
    pub fn expose(&self) -> io::Result<()> {
        self.stage.writer.pledge(&Event::Exposed { job: self.job.id.clone() })
    }
}

/// Why a job that has run for so many seconds must stop, if it must.
pub(super) fn reason_to_stop(job: &Job, seconds: f64, progress: &Progress) -> Option<String> {
    match job.timeout.filter(|limit| Seconds(seconds) >= *limit) {
        _ if progress.check().is_err() => Some("Cancelled".to_owned()),
        limit => limit.map(|limit| format!("Timed out after {limit}")),
    }
}

impl<'a> Stage<'a> {
    /// Takes the database's passwords out of what a job has printed.
    pub fn mask_output(self, job: &Job) -> io::Result<()> {
        self.secrets.mask_file(&self.journal.output(&job.id))
    }

    /// Makes a job's attempt of this number, and records how it went.
    pub fn attempt(self, job: &'a Job, number: u32) -> Result<Usage, Mishap> {
        let id = || job.id.clone();
        let output = self.journal.open_output(&job.id)?;
        self.writer.note(&Event::Started { job: id(), at: wall_clock(), text: text_of(job) })?;
        let attempt = Attempt { stage: self, job, output, began: Instant::now() };
        if number > 1 {
            attempt.say(format_args!("Attempt {number}"));
        }
        let outcome = match (&job.task, self.database) {
            (_, Some(database)) if database.is_displaced(self.progress) => Err(Mishap::Failed(
                "Another run of this pipeline began while the connection was lost".to_owned(),
            )),
            (Task::Command(command), _) => shell::run(&attempt, command),
            (Task::Sql(sql), Some(database)) => {
                database.run(&attempt, sql, &settings(self.pipeline, job))
            }
            (Task::Sql(_), None) => Err(Mishap::Failed("There is no database".to_owned())),
            (Task::Nothing, _) => Ok(Usage::default()),
        };
        if let Err(mishap) = outcome.clone() {
            attempt.say(mishap.cause());
        }
        if let Err(error) = self.mask_output(job) {
            attempt.say(format_args!("Passwords cannot be masked in this file: {error}"));
        }
        // If this line is lost, the lines before it still lead a resumed run to the truth.
        let _ = self.writer.close(&job.id, &outcome.clone().map(Some));
        outcome
    }
}

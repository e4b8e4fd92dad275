//! One try at a job: its time limit, its output and its record.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Write},
    path::Path,
    time::Instant,
};

use slackline_base::{progress::Progress, units::Seconds};
use slackline_pipeline::{Job, JobTask, Pipeline};

use super::{
    JobUsage, Journal,
    clock::wall_clock,
    error::JobError,
    journal::{JournalEvent, JournalWriter, text_of},
    postgres::Database,
    secrets::Secrets,
    settings::settings,
    shell,
};

/// What all the jobs of a run share.
#[derive(Clone, Copy)]
pub(super) struct RunContext<'a> {
    pub pipeline: &'a Pipeline,
    /// Where commands run.
    pub folder: &'a Path,
    pub journal: &'a Journal,
    pub writer: &'a JournalWriter,
    pub secrets: &'a Secrets,
    pub database: Option<&'a Database>,
    pub progress: &'a Progress,
}

/// One try at a job.
pub(super) struct Attempt<'a> {
    pub context: RunContext<'a>,
    pub job: &'a Job,
    pub output: File,
    began: Instant,
}

impl Attempt<'_> {
    /// Why it must stop now, if it must.
    pub fn reason_to_stop(&self) -> Option<String> {
        reason_to_stop(self.job, self.began.elapsed().as_secs_f64(), self.context.progress)
    }

    /// Adds a line to the job's output. Losing one is no reason to fail the job.
    pub fn say(&self, line: impl Display) {
        let _ = (&self.output).write_all(format!("{line}\n").as_bytes());
    }

    /// Records that what follows cannot be rolled back.
    pub fn expose(&self) -> io::Result<()> {
        self.context.writer.append_durably(&JournalEvent::Exposed { job: self.job.id.clone() })
    }
}

/// Why a job that has run for so many seconds must stop, if it must.
pub(super) fn reason_to_stop(job: &Job, seconds: f64, progress: &Progress) -> Option<String> {
    if progress.check().is_err() {
        return Some("Cancelled".to_owned());
    }
    let limit = job.timeout?;
    (Seconds(seconds) >= limit).then(|| format!("Timed out after {limit}"))
}

impl<'a> RunContext<'a> {
    /// Takes the database's passwords out of what a job has printed.
    pub fn mask_output(self, job: &Job) -> io::Result<()> {
        self.secrets.mask_file(&self.journal.output(&job.id))
    }

    /// Makes a job's attempt of this number, and records how it went.
    pub fn attempt(self, job: &'a Job, number: u32) -> Result<JobUsage, JobError> {
        let output = self.journal.open_output(&job.id)?;
        let (at, text) = (wall_clock(), text_of(job));
        self.writer.append(&JournalEvent::Started { job: job.id.clone(), at, text })?;
        let attempt = Attempt { context: self, job, output, began: Instant::now() };
        if number > 1 {
            attempt.say(format_args!("Attempt {number}"));
        }
        let outcome = match (&job.task, self.database) {
            (_, Some(database)) if database.is_displaced(self.progress) => Err(JobError::Failed(
                "Another run of this pipeline began while the connection was lost".to_owned(),
            )),
            (JobTask::Command(command), _) => shell::run(&attempt, command),
            (JobTask::Sql(sql), Some(database)) => {
                database.run(&attempt, sql, &settings(self.pipeline, job))
            }
            (JobTask::Sql(_), None) => Err(JobError::Failed("There is no database".to_owned())),
            (JobTask::Nothing, _) => Ok(JobUsage::default()),
        };
        if let Err(error) = outcome.clone() {
            attempt.say(error.cause());
        }
        if let Err(error) = self.mask_output(job) {
            attempt.say(format_args!("Passwords cannot be masked in this file: {error}"));
        }
        // If this line is lost, the lines before it still lead a resumed run to the truth.
        let _ = self.writer.close(&job.id, &outcome.clone().map(Some));
        outcome
    }
}

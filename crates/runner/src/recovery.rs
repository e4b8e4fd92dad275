//! What the last run did with each job, and what became of those that it was cut off from.

use std::{
    collections::{BTreeMap, HashMap},
    thread,
};

use slackline_base::{items::Id, progress::Progress, units::count};
use slackline_pipeline::{Job, JobState, Pipeline};

use super::{
    JobUsage, Journal, RunError, RunStatus,
    attempt::{RunContext, reason_to_stop},
    clock::{TICK, wall_clock},
    error::JobError,
    journal::JournalEvent,
    postgres::{Database, Identity, Trail},
    shell::{self, Receipt},
};

const CUT_OFF: &str = "The last run lost sight of it";

/// The user's decision about a job whose fate is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// Run it again.
    Rerun,
    /// It has done its work.
    Done,
}

/// How a job's last attempt stands in the journal.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum JobFate {
    Done(Option<JobUsage>),
    Failed,
    /// It began, and no end is recorded.
    Open(Trail),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct JobRecord {
    pub fate: JobFate,
    /// When it began.
    pub at: f64,
    /// When it ended, or began if no end is recorded.
    pub ended: f64,
    /// The fingerprint of what it ran.
    pub text: u64,
}

/// One run, as its journal has it.
#[derive(Clone, Debug, Default)]
pub(super) struct RecordedRun {
    pub jobs: HashMap<Id, JobRecord>,
    /// When it began.
    began: f64,
    /// When it began, or was last resumed.
    pub opened: f64,
    /// How many jobs it had to do.
    size: Option<usize>,
    /// The address of the database on which it began, and what it found there.
    database: Option<String>,
    identity: Option<Identity>,
}

impl RecordedRun {
    pub fn read(journal: &Journal, number: u64) -> Result<Self, RunError> {
        let mut past = Self::default();
        for event in journal.read(number)? {
            past.take_in(event);
        }
        Ok(past)
    }

    fn take_in(&mut self, event: JournalEvent) -> Option<()> {
        match event {
            JournalEvent::Opened { at, database, identity, jobs } => {
                if self.jobs.is_empty() {
                    self.began = at;
                }
                if self.jobs.is_empty() || self.database.is_none() {
                    (self.database, self.identity) = (database, identity);
                }
                (self.opened, self.size) = (at, jobs);
            }
            JournalEvent::Started { job, at, text } => {
                let fate = JobFate::Open(Trail::default());
                self.jobs.insert(job, JobRecord { fate, at, ended: at, text });
            }
            JournalEvent::Connected { job, backend } => self.trail(&job)?.backend = Some(backend),
            JournalEvent::Committing { job, transaction } => {
                self.trail(&job)?.transaction = Some(transaction);
            }
            JournalEvent::Exposed { job } => self.trail(&job)?.exposed = true,
            JournalEvent::Done { job, at, usage } => self.end(&job, at, JobFate::Done(usage))?,
            JournalEvent::Failed { job, at } => self.end(&job, at, JobFate::Failed)?,
        }
        Some(())
    }

    fn end(&mut self, job: &Id, at: f64, fate: JobFate) -> Option<()> {
        let record = self.jobs.get_mut(job)?;
        (record.fate, record.ended) = (fate, at);
        Some(())
    }

    fn done(&self) -> usize {
        self.jobs.values().filter(|record| matches!(record.fate, JobFate::Done(_))).count()
    }

    /// Whether it stopped short, with some of a pipeline's jobs left. Adding a job to the pipeline
    /// does not make a finished run unfinished.
    pub fn is_unfinished(&self, pipeline: &Pipeline) -> bool {
        let is_done = |job: &Job| {
            self.jobs.get(&job.id).is_some_and(|it| matches!(it.fate, JobFate::Done(_)))
        };
        !self.jobs.is_empty()
            && self.size.is_none_or(|size| self.done() < size.max(self.jobs.len()))
            && !pipeline.jobs.iter().all(is_done)
    }

    /// When and where it began, and how far it got.
    pub fn summary(&self) -> String {
        let began = jiff::Timestamp::from_second(self.began as i64).unwrap_or_default();
        let place = self.database.as_ref().map_or(String::new(), |it| format!(" in {it}"));
        let done = match self.size {
            Some(size) => format!("{} of {}", self.done(), count(size, "job")),
            None => count(self.done(), "job"),
        };
        format!("Began {}{place}, and did {done}", began.strftime("%Y-%m-%d %H:%M UTC"))
    }

    /// Refuses to go on in another database than the one that has what the run did so far.
    /// Without the `identity` of the database at `place`, the address alone decides.
    pub fn check_database(&self, place: &str, identity: Option<Identity>) -> Result<(), RunError> {
        let Some(began) = self.database.as_ref().filter(|_| !self.jobs.is_empty()) else {
            return Ok(());
        };
        match self.identity.zip(identity) {
            Some((then, now)) if then == now => Ok(()),
            _ if began != place => Err(RunError::OtherDatabase(began.clone())),
            Some((then, now)) if !then.is_like(now) => Err(RunError::Replaced(began.clone())),
            _ => Ok(()),
        }
    }

    fn trail(&mut self, job: &Id) -> Option<&mut Trail> {
        let JobFate::Open(trail) = &mut self.jobs.get_mut(job)?.fate else { return None };
        Some(trail)
    }

    /// Makes sure that nothing of it still runs, before another run begins.
    pub fn clear_away(
        &self,
        pipeline: &Pipeline,
        journal: &Journal,
        database: Option<&Database>,
        progress: &Progress,
    ) -> Result<(), RunError> {
        for job in pipeline.jobs.iter() {
            let Some(JobRecord { fate: JobFate::Open(trail), .. }) = self.jobs.get(&job.id) else {
                continue;
            };
            if let Receipt::Running(_) = Receipt::read(&journal.receipt(&job.id)) {
                return Err(RunError::LeftRunning(job.label()));
            }
            // Every job is about to run again, so how this one ended does not matter.
            if let Some(database) = database {
                let _ = database.settle(trail, CUT_OFF, progress);
            }
        }
        Ok(progress.check()?)
    }

    /// Marks the jobs that are done, and as failed those whose fate cannot be found out.
    pub fn recover(
        &self,
        context: RunContext,
        rulings: &BTreeMap<Id, Ruling>,
        status: &mut RunStatus,
        report: &mut impl FnMut(RunStatus),
    ) -> Result<(), RunError> {
        for (number, job) in context.pipeline.indexed_jobs() {
            let Some(record) = self.jobs.get(&job.id) else { continue };
            let outcome = match &record.fate {
                JobFate::Failed => continue,
                JobFate::Done(usage) => Ok(*usage),
                JobFate::Open(trail) => {
                    let mut tell = |note| {
                        status.notes.push(note);
                        report(status.clone());
                    };
                    let outcome = match find_out(context, job, record.at, trail, &mut tell) {
                        Err(JobError::Unknown(cause)) => match rulings.get(&job.id) {
                            Some(Ruling::Done) => Ok(None),
                            Some(Ruling::Rerun) => Err(JobError::Failed(cause)),
                            None => Err(JobError::Unknown(cause)),
                        },
                        known => known.map(|()| None),
                    };
                    // A power cut can lose the output and keep the record.
                    let _ = context.mask_output(job);
                    let closed = context.writer.close(&job.id, &outcome);
                    closed.map_err(|error| context.journal.blame(error))?;
                    outcome
                }
            };
            let status = &mut status.jobs[number];
            match outcome {
                Ok(usage) => (status.state, status.usage) = (JobState::Done, usage),
                Err(JobError::Failed(_)) => {}
                Err(JobError::Unknown(cause)) => {
                    (status.state, status.cause) = (JobState::Failed, Some(cause));
                    status.is_unknown = true;
                }
            }
        }
        Ok(())
    }
}

/// How an attempt ended that began at the time `at` and has no end in the journal.
fn find_out(
    context: RunContext,
    job: &Job,
    at: f64,
    trail: &Trail,
    tell: &mut impl FnMut(String),
) -> Result<(), JobError> {
    match (&trail.backend, context.database) {
        (Some(_), Some(database)) => database.settle(trail, CUT_OFF, context.progress),
        (None, _) if trail.exposed => await_command(context, job, at, tell),
        _ => trail.verdict(None, CUT_OFF),
    }
}

fn await_command(
    context: RunContext,
    job: &Job,
    at: f64,
    tell: &mut impl FnMut(String),
) -> Result<(), JobError> {
    let read = || Receipt::read(&context.journal.receipt(&job.id));
    if let Receipt::Running(_) = read() {
        tell(format!("Waiting for \"{}\", which the last run left running.", job.label()));
    }
    let mut stopped = None;
    while let Receipt::Running(shell) = read()
        && stopped.is_none()
    {
        stopped = reason_to_stop(job, wall_clock() - at, context.progress);
        if let (Some(shell), Some(_)) = (shell, &stopped) {
            shell::stop(shell);
        }
        thread::sleep(TICK);
    }
    match (read(), stopped) {
        (Receipt::Ended(0), _) => Ok(()),
        (Receipt::Ended(code), _) => Err(JobError::Failed(format!("Exit code {code}"))),
        (Receipt::Silent, Some(reason)) => Err(JobError::Failed(reason)),
        _ => Err(JobError::Unknown(format!("{CUT_OFF}, and it left no word of how it ended"))),
    }
}

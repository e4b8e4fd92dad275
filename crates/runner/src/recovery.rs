//! What the last run did with each job, and what became of those that it was cut off from.

use std::{
    collections::{BTreeMap, HashMap},
    thread,
};

use slackline_base::{items::Id, progress::Progress, units::count};
use slackline_pipeline::{Job, Pipeline, State};

use super::{
    Journal, Ruling, RunError, Status, Usage,
    attempt::{Mishap, Stage, TICK, reason_to_stop, wall_clock},
    journal::Event,
    postgres::{Database, Identity, Trail},
    shell::{self, Receipt},
};

const CUT_OFF: &str = "The last run lost sight of it";

/// How a job's last attempt stands in the journal.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fate {
    Done(Option<Usage>),
    Failed,
    /// It began, and no end is recorded.
    Open(Trail),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Record {
    pub fate: Fate,
    /// When it began.
    pub at: f64,
    /// When it ended, or began if no end is recorded.
    pub ended: f64,
    /// The fingerprint of what it ran.
    pub text: u64,
}

/// One run, as its journal has it.
#[derive(Clone, Debug, Default)]
pub(super) struct Past {
    pub jobs: HashMap<Id, Record>,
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

impl Past {
    pub fn read(journal: &Journal, number: u64) -> Result<Self, RunError> {
        let mut past = Self::default();
        for event in journal.read(number)? {
            past.take_in(event);
        }
        Ok(past)
    }

    fn take_in(&mut self, event: Event) -> Option<()> {
        match event {
            Event::Opened { at, database, identity, jobs } => {
                if self.jobs.is_empty() {
                    self.began = at;
                }
                if self.jobs.is_empty() || self.database.is_none() {
                    (self.database, self.identity) = (database, identity);
                }
                (self.opened, self.size) = (at, jobs);
            }
            Event::Started { job, at, text } => {
                let fate = Fate::Open(Trail::default());
                self.jobs.insert(job, Record { fate, at, ended: at, text });
            }
            Event::Connected { job, backend } => self.trail(&job)?.backend = Some(backend),
            Event::Committing { job, transaction } => {
                self.trail(&job)?.transaction = Some(transaction);
            }
            Event::Exposed { job } => self.trail(&job)?.exposed = true,
            Event::Done { job, at, usage } => self.end(&job, at, Fate::Done(usage))?,
            Event::Failed { job, at } => self.end(&job, at, Fate::Failed)?,
        }
        Some(())
    }

    fn end(&mut self, job: &Id, at: f64, fate: Fate) -> Option<()> {
        let record = self.jobs.get_mut(job)?;
        (record.fate, record.ended) = (fate, at);
        Some(())
    }

    fn done(&self) -> usize {
        self.jobs.values().filter(|record| matches!(record.fate, Fate::Done(_))).count()
    }

    /// Whether it stopped short, with some of a pipeline's jobs left. Adding a job to the pipeline
    /// does not make a finished run unfinished.
    pub fn is_unfinished(&self, pipeline: &Pipeline) -> bool {
        let is_done =
            |job: &Job| self.jobs.get(&job.id).is_some_and(|it| matches!(it.fate, Fate::Done(_)));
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
        if let Fate::Open(trail) = &mut self.jobs.get_mut(job)?.fate { Some(trail) } else { None }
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
            let Some(Record { fate: Fate::Open(trail), .. }) = self.jobs.get(&job.id) else {
                continue;
            };
            if let Receipt::Running(_) = Receipt::read(&journal.receipt(&job.id)) {
                return Err(RunError::LeftRunning(job.label()));
            }
            // Every job is about to run again, so how this one ended does not matter.
            let _ = database.map(|database| database.settle(trail, CUT_OFF, progress));
        }
        Ok(progress.check()?)
    }

    /// Marks the jobs that are done, and as failed those whose fate cannot be found out.
    pub fn recover(
        &self,
        stage: Stage,
        rulings: &BTreeMap<Id, Ruling>,
        status: &mut Status,
        report: &mut impl FnMut(Status),
    ) -> Result<(), RunError> {
        for (number, job) in stage.pipeline.jobs.iter().enumerate() {
            let Some(record) = self.jobs.get(&job.id) else { continue };
            let outcome = match &record.fate {
                Fate::Failed => continue,
                Fate::Done(usage) => Ok(*usage),
                Fate::Open(trail) => {
                    let mut tell = |note| {
                        status.notes.push(note);
                        report(status.clone());
                    };
                    let outcome = match find_out(stage, job, record.at, trail, &mut tell) {
                        Err(Mishap::Unknown(cause)) => match rulings.get(&job.id) {
                            Some(Ruling::Done) => Ok(None),
                            Some(Ruling::Rerun) => Err(Mishap::Failed(cause)),
                            None => Err(Mishap::Unknown(cause)),
                        },
                        known => known.map(|()| None),
                    };
                    // A power cut can lose the output and keep the record.
                    let _ = stage.mask_output(job);
                    stage.writer.close(&job.id, &outcome).map_err(|it| stage.journal.blame(it))?;
                    outcome
                }
            };
            let status = &mut status.jobs[number];
            match outcome {
                Ok(usage) => (status.state, status.usage) = (State::Done, usage),
                Err(Mishap::Failed(_)) => {}
                Err(Mishap::Unknown(cause)) => {
                    (status.state, status.cause) = (State::Failed, Some(cause));
                    status.is_unknown = true;
                }
            }
        }
        Ok(())
    }
}

/// How an attempt ended that began at the time `at` and has no end in the journal.
fn find_out(
    stage: Stage,
    job: &Job,
    at: f64,
    trail: &Trail,
    tell: &mut impl FnMut(String),
) -> Result<(), Mishap> {
    match (&trail.backend, stage.database) {
        (Some(_), Some(database)) => database.settle(trail, CUT_OFF, stage.progress),
        (None, _) if trail.exposed => await_command(stage, job, at, tell),
        _ => trail.verdict(None, CUT_OFF),
    }
}

fn await_command(
    stage: Stage,
    job: &Job,
    at: f64,
    tell: &mut impl FnMut(String),
) -> Result<(), Mishap> {
    let read = || Receipt::read(&stage.journal.receipt(&job.id));
    if let Receipt::Running(_) = read() {
        tell(format!("Waiting for \"{}\", which the last run left running.", job.label()));
    }
    let mut stopped = None;
    while let Receipt::Running(shell) = read()
        && stopped.is_none()
    {
        stopped = reason_to_stop(job, wall_clock() - at, stage.progress);
        shell.filter(|_| stopped.is_some()).into_iter().for_each(shell::stop);
        thread::sleep(TICK);
    }
    match (read(), stopped) {
        (Receipt::Ended(0), _) => Ok(()),
        (Receipt::Ended(code), _) => Err(Mishap::Failed(format!("Exit code {code}"))),
        (Receipt::Silent, Some(reason)) => Err(Mishap::Failed(reason)),
        _ => Err(Mishap::Unknown(format!("{CUT_OFF}, and it left no word of how it ended"))),
    }
}

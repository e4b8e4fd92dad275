//! What the last run did with each job, and what became of those that it was cut off from.

use std::{
    collections::{BTreeMap, HashMap},
    thread,
};

use super::{
    Journal, Ruling, RunError, Status, Usage,
    attempt::{Mishap, Stage, TICK, reason_to_stop, wall_clock},
    journal::Event,
    postgres::{Database, Trail},
    shell::{self, Receipt},
};
use crate::{
    items::Id,
    pipeline::{Job, Pipeline, State},
    progress::Progress,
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
    /// The fingerprint of what it ran.
    pub text: u64,
}

/// One run, as its journal has it.
#[derive(Clone, Debug, Default)]
pub(super) struct Past {
    pub jobs: HashMap<Id, Record>,
    /// Where its SQL last went.
    pub database: Option<String>,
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
            Event::Opened { database, .. } => self.database = database,
            Event::Started { job, at, text } => {
                self.jobs.insert(job, Record { fate: Fate::Open(Trail::default()), at, text });
            }
            Event::Connected { job, backend } => self.trail(&job)?.backend = Some(backend),
            Event::Committing { job, transaction } => {
                self.trail(&job)?.transaction = Some(transaction);
            }
            Event::Exposed { job } => self.trail(&job)?.exposed = true,
            Event::Done { job, usage, .. } => self.jobs.get_mut(&job)?.fate = Fate::Done(usage),
            Event::Failed { job, .. } => self.jobs.get_mut(&job)?.fate = Fate::Failed,
        }
        Some(())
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

//! Prepares a run, and carries it out.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::mpsc::channel,
    thread,
};

use slackline_base::{items::Id, problem::Problem, progress::Progress};
use slackline_pipeline::{
    Job, JobTask, JobTimetable, Pipeline, PipelinePlan, Resource, ResourceIndex,
};

use crate::{
    Address, Environment, Journal, Ruling, RunError, RunStatus,
    attempt::RunContext,
    clock::wall_clock,
    dispatcher::Dispatcher,
    journal::{JournalEvent, fingerprint, text_of},
    postgres::Database,
    recovery::RecordedRun,
    secrets::Secrets,
};

/// The most commands that run at once, whatever the resources allow.
const MAX_COMMANDS: u32 = 256;

/// Where and how to run.
#[derive(Clone)]
pub struct Setup {
    /// The connection, in place of the pipeline's own. It may hold a password.
    pub database: Option<String>,
    /// Where the run is recorded.
    pub journal: Journal,
    /// Where commands run.
    pub folder: PathBuf,
    /// Whether to go on with the last run, and not begin another.
    pub resume: bool,
    /// The user's decisions by job. One counts only if the job's fate cannot be found out.
    pub rulings: BTreeMap<Id, Ruling>,
}

impl Setup {
    /// A new run of a file's pipeline, in the folder of that file.
    pub fn beside(file: &Path, pipeline: &Pipeline) -> Self {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        Self {
            database: None,
            journal: Journal::beside(&file, &pipeline.id),
            folder: file.parent().unwrap_or(&file).to_owned(),
            resume: false,
            rulings: BTreeMap::new(),
        }
    }
}

/// A run that is ready to begin.
#[derive(Clone)]
pub struct Run {
    pub(super) pipeline: Pipeline,
    pub(super) plan: PipelinePlan,
    pub(super) timetable: JobTimetable,
    pub(super) setup: Setup,
    /// None if no job has SQL.
    pub(super) address: Option<Address>,
    secrets: Secrets,
}

impl Run {
    /// Checks the pipeline and the connection's settings. `schedule` gives the order of the jobs.
    pub fn prepare(
        pipeline: &Pipeline,
        setup: Setup,
        environment: Environment,
        schedule: impl FnOnce(&PipelinePlan) -> JobTimetable,
    ) -> Result<Self, RunError> {
        let plan = pipeline.plan()?;
        if pipeline.jobs.iter().all(|job| job.task == JobTask::Nothing) {
            return Err(RunError::NothingToRun);
        }
        let database = setup.database.as_ref().unwrap_or(&pipeline.database);
        let address = Address::resolve(database, environment);
        let secrets = Secrets::of(database, address.as_ref().ok(), environment);
        let address = pipeline.jobs.iter().any(Job::is_sql).then_some(address).transpose()?;
        let (pipeline, timetable) = (pipeline.clone(), schedule(&plan));
        Ok(Self { pipeline, plan, timetable, setup, address, secrets })
    }

    /// What it runs.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Where it is recorded.
    pub fn journal(&self) -> &Journal {
        &self.setup.journal
    }

    /// When its jobs are planned to run.
    pub fn timetable(&self) -> &JobTimetable {
        &self.timetable
    }

    /// The end of what a job has printed, without the database's password.
    pub fn output(&self, job: &Id) -> String {
        self.secrets.mask(self.setup.journal.tail(job))
    }

    /// Runs the jobs, and returns when none is running. `report` hears how they stand meanwhile.
    /// Cancelling `progress` stops those that run and skips the rest.
    pub fn execute(
        &self,
        progress: &Progress,
        mut report: impl FnMut(RunStatus) + Send,
    ) -> Result<RunStatus, RunError> {
        let Setup { journal, folder, resume, .. } = &self.setup;
        let lock = journal.lock()?;
        let last = journal.runs().last().copied();
        let past = match last.map(|number| RecordedRun::read(journal, number)).transpose() {
            Err(RunError::Damaged { .. }) if !resume => None,
            past => past?,
        };
        let open = |address| Database::open(address, self.lock_key(), progress);
        let database = self.address.as_ref().map(open).transpose()?;
        let past = past.unwrap_or_default();
        let identity = database.as_ref().map(|database| database.identity);
        if *resume && let Some(place) = self.place() {
            past.check_database(&place, identity)?;
        }
        let writer = match last.filter(|_| *resume) {
            Some(number) => journal.reopen(&lock, number),
            None => {
                past.clear_away(&self.pipeline, journal, database.as_ref(), progress)?;
                journal.begin(&lock)
            }
        };
        let writer = &writer.map_err(|error| journal.blame(error))?;
        let jobs = Some(self.pipeline.jobs.len());
        let opened =
            JournalEvent::Opened { at: wall_clock(), database: self.place(), identity, jobs };
        writer.append(&opened).map_err(|error| journal.blame(error))?;

        let (pipeline, secrets, database) = (&self.pipeline, &self.secrets, database.as_ref());
        let context = RunContext { pipeline, folder, journal, writer, secrets, database, progress };
        let mut status = RunStatus::new(pipeline, self.timetable.finish());
        status.notes = self.warnings(&past);
        let plan = self.within_limits(database, &mut status.notes)?;
        let mut status = thread::scope(|scope| {
            let (_running, end) = channel();
            if let Some(database) = database {
                // Without this thread, the lock is still checked before each job.
                let keep_lock = move || database.keep_lock(&end, progress);
                let _ = thread::Builder::new().spawn_scoped(scope, keep_lock);
            }
            if *resume {
                past.recover(context, &self.setup.rulings, &mut status, &mut report)?;
            }
            Ok::<_, RunError>(Dispatcher::new(context, &plan, &self.timetable, status).run(report))
        })?;
        if let Err(error) = writer.flush() {
            status.notes.push(journal.blame(error).to_string());
        }
        Ok(status)
    }

    pub(super) fn place(&self) -> Option<String> {
        self.address.as_ref().map(Address::place)
    }

    /// The same for the same jobs, whatever file they are in and in whatever order.
    fn lock_key(&self) -> u64 {
        let of = |job: &Job| fingerprint(&format!("{} {}", job.id, text_of(job)));
        self.pipeline.jobs.iter().map(of).fold(0, u64::wrapping_add)
    }

    /// The plan, with connections and processes as further resources where they could run out.
    fn within_limits(
        &self,
        database: Option<&Database>,
        notes: &mut Vec<String>,
    ) -> Result<PipelinePlan, Problem> {
        let (mut pipeline, mut limits) = (self.pipeline.clone(), Vec::new());
        let mut limit = |what: &'static str, capacity: u32, takes: fn(&Job) -> bool| {
            if pipeline.jobs.iter().filter(|job| takes(job)).count() > capacity as usize {
                limits.push((ResourceIndex::new(pipeline.resources.len()), capacity, what));
                let id = pipeline.resources.add(Resource { capacity, ..Resource::default() });
                pipeline.jobs.update(takes, |job| job.set_demand(&id, 1));
            }
        };
        limit("commands", MAX_COMMANDS, Job::is_command);
        if let Some(database) = database {
            limit("SQL jobs", database.connections, Job::is_sql);
        }
        let plan = pipeline.plan()?;
        for (resource, most, what) in limits {
            if self.timetable.peak(&plan, resource) > most {
                notes.push(format!("At most {most} {what} run at once."));
            }
        }
        Ok(plan)
    }
}

//! Runs a pipeline's jobs for real: SQL on PostgreSQL and commands in the shell, as the admission
//! controller lets them start.
//!
//! This is the one engine that starts processes, opens sockets and writes files, and only
//! [`Run::execute`] does. Invariant: a job that may have had its effect never runs again unasked.

mod address;
pub mod airflow;
pub mod answer;
mod attempt;
mod conductor;
mod journal;
mod last_run;
mod learn;
mod meter;
mod postgres;
mod preview;
mod recovery;
mod script;
mod secrets;
mod settings;
mod shell;
mod status;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::mpsc::channel,
    thread,
};

pub use address::{Address, Environment};
pub use journal::Journal;
pub use last_run::LastRun;
pub use learn::{Learned, Lesson, learn};
pub use meter::Usage;
pub use preview::{Outset, Preview, Step};
pub use script::{Part, Script, Statement};
pub use settings::settings;
use slackline_base::{
    items::Id,
    problem::Problem,
    progress::{Cancelled, Progress},
};
use slackline_pipeline::{
    Job, Pipeline, Plan, Resource, Task, Timetable, connection::AddressError,
};
pub use status::{JobStatus, Status};

use self::{
    attempt::{Stage, text_of, wall_clock},
    conductor::Conductor,
    journal::{Event, fingerprint},
    postgres::Database,
    recovery::Past,
    secrets::Secrets,
};

/// The most commands that run at once, whatever the resources allow.
const MAX_COMMANDS: u32 = 256;

/// Why a run did not begin. No job has been started.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunError {
    /// The pipeline does not pass its check.
    #[error(transparent)]
    Unsound(#[from] Problem),
    /// It is only a model.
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

/// A user's word on a job whose fate is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// Run it again.
    Rerun,
    /// It has done its work.
    Done,
}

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
    /// By job. They count only where its fate cannot be found out.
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
    pipeline: Pipeline,
    plan: Plan,
    timetable: Timetable,
    setup: Setup,
    /// None if no job has SQL.
    address: Option<Address>,
    secrets: Secrets,
}

fn is_sql(job: &Job) -> bool {
    matches!(job.task, Task::Sql(_))
}

fn is_command(job: &Job) -> bool {
    matches!(job.task, Task::Command(_))
}

impl Run {
    /// Checks the pipeline and the connection's settings. `schedule` gives the order of the jobs.
    pub fn prepare(
        pipeline: &Pipeline,
        setup: Setup,
        environment: Environment,
        schedule: impl FnOnce(&Plan) -> Timetable,
    ) -> Result<Self, RunError> {
        let plan = pipeline.plan()?;
        if pipeline.jobs.iter().all(|job| job.task == Task::Nothing) {
            return Err(RunError::NothingToRun);
        }
        let database = setup.database.as_ref().unwrap_or(&pipeline.database);
        let address = Address::resolve(database, environment);
        let secrets = Secrets::of(database, address.as_ref().ok(), environment);
        let address = pipeline.jobs.iter().any(is_sql).then_some(address).transpose()?;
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
    pub fn timetable(&self) -> &Timetable {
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
        mut report: impl FnMut(Status) + Send,
    ) -> Result<Status, RunError> {
        let Setup { journal, folder, resume, .. } = &self.setup;
        let lock = journal.lock()?;
        let last = journal.runs().last().copied();
        let past = match last.map(|number| Past::read(journal, number)).transpose() {
            Err(RunError::Damaged { .. }) if !resume => None,
            past => past?,
        };
        let open = |address| Database::open(address, self.lock_key(), progress);
        let database = self.address.as_ref().map(open).transpose()?;
        let past = past.unwrap_or_default();
        let identity = database.as_ref().map(|database| database.identity);
        if let Some(place) = self.place().filter(|_| *resume) {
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
        let opened = Event::Opened { at: wall_clock(), database: self.place(), identity, jobs };
        writer.note(&opened).map_err(|error| journal.blame(error))?;

        let (pipeline, secrets, database) = (&self.pipeline, &self.secrets, database.as_ref());
        let stage = Stage { pipeline, folder, journal, writer, secrets, database, progress };
        let mut status = Status::new(pipeline, self.timetable.finish());
        status.notes = self.warnings(&past);
        let plan = self.within_limits(database, &mut status.notes)?;
        let mut status = thread::scope(|scope| {
            let (_running, end) = channel();
            if let Some(database) = database {
                // Without this thread, the lock is still made sure of before each job.
                let keep_lock = move || database.keep_lock(&end, progress);
                let _ = thread::Builder::new().spawn_scoped(scope, keep_lock);
            }
            if *resume {
                past.recover(stage, &self.setup.rulings, &mut status, &mut report)?;
            }
            Ok::<_, RunError>(Conductor::new(stage, &plan, &self.timetable, status).conduct(report))
        })?;
        if let Err(error) = writer.flush() {
            status.notes.push(journal.blame(error).to_string());
        }
        Ok(status)
    }

    fn place(&self) -> Option<String> {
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
    ) -> Result<Plan, Problem> {
        let (mut pipeline, mut limits) = (self.pipeline.clone(), Vec::new());
        let mut limit = |what: &'static str, capacity: u32, takes: fn(&Job) -> bool| {
            if pipeline.jobs.iter().filter(|job| takes(job)).count() > capacity as usize {
                limits.push((pipeline.resources.len(), capacity, what));
                let id = pipeline.resources.add(Resource { capacity, ..Resource::default() });
                pipeline.jobs.update(takes, |job| job.needs.extend([(id.clone(), 1)]));
            }
        };
        limit("commands", MAX_COMMANDS, is_command);
        database.into_iter().for_each(|it| limit("SQL jobs", it.connections, is_sql));
        let plan = pipeline.plan()?;
        limits.retain(|&(resource, capacity, _)| self.timetable.peak(&plan, resource) > capacity);
        notes.extend(
            limits.iter().map(|(_, most, what)| format!("At most {most} {what} run at once.")),
        );
        Ok(plan)
    }
}

//! A pipeline as its author draws it: jobs, the tables they read and write, and their resources.

use std::collections::BTreeMap;

use emath::Pos2;
use serde::{Deserialize, Serialize};
use slackline_base::{
    items::{Id, Items, alike, is_default, item, labelled},
    random::Distribution,
    units::Seconds,
    verdict::Doubt,
};

/// An amount of a resource, in that resource's unit.
pub type Tokens = u32;

/// Jobs, their tables and their resources.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pipeline {
    /// Its stable name.
    #[serde(default)]
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// How long a whole run may take.
    #[serde(default, skip_serializing_if = "is_default")]
    pub window: Option<Seconds>,
    /// Where a real run sends SQL, as a PostgreSQL URL without a password.
    #[serde(default, skip_serializing_if = "is_default")]
    pub database: String,
    /// Whether demands are drawn as arcs, and not folded into badges.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resource_arcs: bool,
    /// What its jobs compete for.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub resources: Items<Resource>,
    /// What its jobs read and write.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub tables: Items<DataTable>,
    /// What runs, once each.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub jobs: Items<Job>,
    /// How long the run that it was imported from took, as a multiple of its best schedule then.
    /// A window that lies between the two lengths is too close to call.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recorded_ratio: Option<f64>,
    /// What its import or its fit left in doubt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubts: Vec<Doubt>,
}

/// Something that jobs compete for. A job holds some of its tokens while it runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    /// Its id among the resources.
    #[serde(default)]
    pub id: Id,
    /// What people call it, where that is not its id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// How many tokens there are.
    pub capacity: Tokens,
    /// What one token is, such as `MB`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: String,
    /// What it stands for in a real run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: ResourceRole,
    /// Its middle on the canvas.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Pos2>,
}

/// What a resource stands for in a real run. A schedule treats all alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "Role")]
pub enum ResourceRole {
    /// Only a count.
    #[default]
    Other,
    /// Processes that work on one job at once.
    Workers,
    /// Memory.
    Memory,
    /// Reading and writing.
    Io,
}

/// Data that jobs read and write. Reading does not use it up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Table", deny_unknown_fields)]
pub struct DataTable {
    /// Its id among the tables.
    #[serde(default)]
    pub id: Id,
    /// What people call it, where that is not its id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Whether it is there before any job runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: bool,
    /// Its middle on the canvas.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Pos2>,
}

/// A piece of work that runs once and takes time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// Its id among the jobs.
    #[serde(default)]
    pub id: Id,
    /// What people call it, where that is not its id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// How long it takes. Without one, [`Job::STAND_IN`] is assumed and the check says so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub duration: Option<Distribution>,
    /// The tokens it holds while it runs, by resource.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs: BTreeMap<Id, Tokens>,
    /// The tables it reads. It waits for every other job that writes one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reads: Vec<Id>,
    /// The tables it writes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub writes: Vec<Id>,
    /// Further jobs that it waits for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: Vec<Id>,
    /// Tests that must pass before it starts. It waits for them as for any job, but uses no data
    /// of theirs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gates: Vec<Id>,
    /// What a real run does for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub task: JobTask,
    /// How often a real run tries again after a failure.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retries: u32,
    /// How long a real run waits before it tries again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry_delay: Seconds,
    /// How long a real run lets one try take.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout: Option<Seconds>,
    /// What it took in past runs, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub measured: Vec<Seconds>,
    /// Its middle on the canvas.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Pos2>,
}

/// What a real run does for a job.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "Task")]
pub enum JobTask {
    /// The job is only modelled.
    #[default]
    Nothing,
    /// Statements for the database.
    Sql(String),
    /// A line for the platform's shell.
    Command(String),
}

/// Names a job, table or resource. The three kinds may share an id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// A job.
    Job(Id),
    /// A table.
    Table(Id),
    /// A resource.
    Resource(Id),
}

item!(Pipeline, "pipeline");
item!(Resource, "resource");
item!(DataTable, "table");
item!(Job, "job");
labelled!(Pipeline, Resource, DataTable, Job);

impl Pipeline {
    /// The most jobs that one may have, and the most tables.
    pub(crate) const MAX_JOBS: usize = 50_000;
    /// The most resources that one may have.
    pub(crate) const MAX_RESOURCES: usize = 64;

    /// The resource with this id or name, in any letter case.
    pub(crate) fn find_resource(&self, name: &str) -> Option<&Resource> {
        let named = |it: &&Resource| alike(&it.label(), name) || alike(it.id.as_str(), name);
        self.resources.get(&Id::from(name)).or_else(|| self.resources.iter().find(named))
    }

    /// What all jobs together need of a resource: a capacity that holds none of them up.
    pub(crate) fn total_demand(&self, resource: &Id) -> Tokens {
        let demands = self.jobs.iter().map(|job| job.demand(resource));
        demands.fold(0, Tokens::saturating_add).min(Resource::MAX_TOKENS)
    }

    /// The first job whose mean duration is over its own time-out, so that a run fails there.
    pub fn job_that_times_out(&self) -> Option<&Job> {
        self.jobs.iter().find(|job| {
            let is_too_long =
                |time: &Distribution| job.times_out_after(Seconds(time.moments().mean));
            job.timeout.is_some() && job.duration.as_ref().is_some_and(is_too_long)
        })
    }

    /// Where each job, table and resource is on the canvas, in that order.
    pub(crate) fn positions(&self) -> impl Iterator<Item = Option<Pos2>> {
        let (jobs, tables) = (self.jobs.iter().map(|it| it.at), self.tables.iter().map(|it| it.at));
        jobs.chain(tables).chain(self.resources.iter().map(|it| it.at))
    }

    /// The name of a part, if it is there.
    pub fn label_of(&self, part: &Part) -> Option<String> {
        match part {
            Part::Job(id) => self.jobs.get(id).map(Job::label),
            Part::Table(id) => self.tables.get(id).map(DataTable::label),
            Part::Resource(id) => self.resources.get(id).map(Resource::label),
        }
    }
}

impl Resource {
    /// The largest capacity or demand.
    pub(crate) const MAX_TOKENS: Tokens = 2_000_000_000;

    /// A resource whose role, and unit for memory, are what its name suggests.
    pub fn named(name: &str, capacity: Tokens) -> Self {
        let role = match name.to_lowercase().as_str() {
            "cpu" | "cpus" | "cores" | "workers" | "slots" | "parallel" => ResourceRole::Workers,
            "memory" | "mem" | "ram" | "memory_mb" => ResourceRole::Memory,
            "io" | "i/o" => ResourceRole::Io,
            _ => ResourceRole::Other,
        };
        let unit = if role == ResourceRole::Memory { "MB" } else { "" };
        Self { id: name.into(), capacity, role, unit: unit.into(), ..Self::default() }
    }

    /// Some of its tokens, with their unit: "400 MB".
    pub fn amount(&self, tokens: Tokens) -> String {
        format!("{tokens} {}", self.unit).trim_end().to_owned()
    }
}

impl Job {
    /// The time assumed for a job without a duration.
    pub const STAND_IN: Seconds = Seconds(1.0);

    /// A job that always takes this long.
    pub fn taking(id: impl Into<Id>, duration: Seconds) -> Self {
        Self { id: id.into(), duration: Some(Distribution::Fixed(duration)), ..Self::default() }
    }

    /// How many tokens of a resource it holds while it runs.
    pub fn demand(&self, resource: &Id) -> Tokens {
        self.needs.get(resource).copied().unwrap_or(0)
    }

    /// Sets how many tokens of a resource it holds. Zero removes the demand.
    pub fn set_demand(&mut self, resource: &Id, tokens: Tokens) {
        match tokens {
            0 => self.needs.remove(resource),
            _ => self.needs.insert(resource.clone(), tokens),
        };
    }

    /// Whether a real run sends SQL for it.
    pub fn is_sql(&self) -> bool {
        matches!(self.task, JobTask::Sql(_))
    }

    /// Whether a real run starts a command for it.
    pub fn is_command(&self) -> bool {
        matches!(self.task, JobTask::Command(_))
    }

    /// The jobs that it waits for by name, not through a table.
    pub fn awaited(&self) -> impl Iterator<Item = &Id> {
        self.after.iter().chain(&self.gates)
    }

    /// Whether a try that would take this long is stopped first.
    pub(super) fn times_out_after(&self, time: Seconds) -> bool {
        self.timeout.is_some_and(|timeout| !fits(time, timeout))
    }

    /// Its duration, or the stand-in.
    pub fn time(&self) -> Distribution {
        self.duration.clone().unwrap_or(Distribution::Fixed(Self::STAND_IN))
    }
}

/// Whether a finish is within a window, allowing for rounding errors.
pub fn fits(finish: Seconds, window: Seconds) -> bool {
    finish.0 <= window.0 * (1.0 + 1e-12) + 1e-7
}

impl Part {
    /// An id that includes the kind of part, so that it is unique on the canvas and in problems.
    pub fn key(&self) -> Id {
        Id::from(match self {
            Self::Job(id) => format!("job:{id}"),
            Self::Table(id) => format!("table:{id}"),
            Self::Resource(id) => format!("resource:{id}"),
        })
    }

    /// The part with this [`key`](Self::key).
    pub fn from_key(key: &Id) -> Option<Self> {
        match key.as_str().split_once(':')? {
            ("job", id) => Some(Self::Job(id.into())),
            ("table", id) => Some(Self::Table(id.into())),
            ("resource", id) => Some(Self::Resource(id.into())),
            _ => None,
        }
    }
}

//! The project: everything a user has made, the edits that change it, their history, and the text
//! of its file. Questions that vary a model, such as scenarios and sweeps, are answered here too.
//!
//! It holds the models of the other crates and calls their engines, but computes no figure itself.
//! It never opens a file or a window.

pub mod answer;
mod changes;
mod edit;
pub mod file;
mod fragment;
mod history;
mod ids;
mod model;
pub mod report;
pub mod scenarios;
pub mod versions;
pub mod what_if;

use std::collections::HashSet;

pub use edit::Edit;
pub use fragment::Fragment;
pub use history::History;
pub use ids::LastIds;
pub use model::{Model, ModelId, ModelKind};
use serde::{Deserialize, Serialize};
use slackline_base::{
    calendar::Calendar,
    items::{Id, Items, is_default},
    setting::Setting,
};
use slackline_petri::Net;
use slackline_pipeline::Pipeline;
use slackline_simulation::{Arrivals, Pool};
use slackline_subscriptions::Subscriptions;
use slackline_traces::load::Deployment;
use slackline_workflow::{Workflow, lower::Lowered, versions::Repository};

/// Models and all that goes with them. A clone is a cheap snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    /// The layout of the file. It comes first there.
    pub format: Format,
    /// When work is done, and when cases come.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub calendars: Items<Calendar>,
    /// Who does the work.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub pools: Items<Pool>,
    /// What work there is.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub workflows: Items<Workflow>,
    /// The committed versions of sub-workflows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repository: Repository,
    /// General Petri nets.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub nets: Items<Net>,
    /// Batch jobs and their resources.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub pipelines: Items<Pipeline>,
    /// Services on their hosts.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub deployments: Items<Deployment>,
    /// Variations of the models.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub scenarios: Items<scenarios::Scenario>,
    /// Who wants to hear of what.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subscriptions: Subscriptions,
    /// The ids that have been given out, so that none is given out again.
    #[serde(default, skip_serializing_if = "LastIds::is_empty")]
    pub last_ids: LastIds,
}

/// The number of a file layout that this version reads. The default is the one that it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub struct Format(u64);

impl Default for Format {
    fn default() -> Self {
        Self(2)
    }
}

impl From<Format> for u64 {
    fn from(Format(number): Format) -> Self {
        number
    }
}

impl TryFrom<u64> for Format {
    type Error = String;

    fn try_from(number: u64) -> Result<Self, String> {
        let Self(newest) = Self::default();
        match number {
            0 => Err(format!("there is no format 0. Write format: {newest}")),
            number if number <= newest => Ok(Self(number)),
            _ => Err(format!(
                "format {number} is newer than format {newest}, which this version reads. Update Slackline"
            )),
        }
    }
}

impl From<Pipeline> for Project {
    fn from(pipeline: Pipeline) -> Self {
        let mut project = Self::default();
        project.pipelines.add(pipeline);
        project
    }
}

impl From<Deployment> for Project {
    fn from(deployment: Deployment) -> Self {
        let mut project = Self::default();
        project.deployments.add(deployment);
        project
    }
}

impl Project {
    /// A project of one workflow.
    pub fn of(workflow: Workflow, pools: Items<Pool>) -> Self {
        let mut project = Self { pools, ..Self::default() };
        project.workflows.add(workflow);
        project
    }

    /// Refuses what a file can say but a project cannot hold. The message names the place and the remedy.
    pub fn check(&self) -> Result<(), String> {
        slackline_petri::edit::check(&self.nets)?;
        slackline_pipeline::edit::check(&self.pipelines)?;
        slackline_traces::edit::check(&self.deployments)?;
        slackline_subscriptions::edit::check(&self.subscriptions)?;
        versions::check(self)?;
        self.scenarios.iter().try_for_each(|scenario| scenario.check(self))
    }

    /// Returns the id of a calendar with these times, which is added if the project has none.
    /// A calendar that never closes is not needed, so it gets no id.
    pub fn keep_calendar(&mut self, calendar: Calendar) -> Option<Id> {
        if calendar.is_always_open() {
            return None;
        }
        Some(calendar.twin_in(&self.calendars).unwrap_or_else(|| self.calendars.add(calendar)))
    }

    /// The edits that take over the calendars, pools and workflows of `other`, which is this project
    /// after a fit or an import of parameters.
    pub fn edits_to(&self, other: &Self) -> Vec<Edit> {
        let gone = self.pools.iter().filter(|pool| !other.pools.contains(&pool.id));
        gone.map(|pool| Edit::RemovePool(pool.id.clone()))
            .chain(other.calendars.iter().cloned().map(Edit::PutCalendar))
            .chain(other.pools.iter().cloned().map(Edit::PutPool))
            .chain(other.workflows.iter().cloned().map(Edit::PutWorkflow))
            .collect()
    }

    /// Puts a workflow in place of the one with its id, and drops the pools that only the old one used
    /// and that no scenario names.
    pub fn restaff(&mut self, workflow: Workflow) {
        let old = self.workflows.get(&workflow.id);
        let mut idle: HashSet<Id> = old.into_iter().flat_map(Workflow::pools).cloned().collect();
        self.workflows.put(workflow);
        let all = self.workflows.iter().chain(self.repository.workflows());
        for pool in all.flat_map(Workflow::pools) {
            idle.remove(pool);
        }
        let changes = self.scenarios.iter().flat_map(|scenario| &scenario.changes);
        for setting in changes {
            if let Setting::Servers(pool, _) = setting {
                idle.remove(pool);
            }
        }
        self.pools.retain(|pool| !idle.contains(&pool.id));
    }

    /// The calendar that some arrivals keep, if any.
    pub fn calendar_of(&self, arrivals: &Arrivals) -> Option<&Calendar> {
        self.calendars.get(arrivals.calendar.as_ref()?)
    }

    /// Checks a workflow and makes it ready for the engines.
    pub fn lower(&self, workflow: &Workflow) -> Lowered {
        self.workspace().lower(workflow)
    }
}

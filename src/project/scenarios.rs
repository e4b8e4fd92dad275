//! Scenarios: named sets of changes to a model. Whatever one does not set follows the model.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    Edit, EditError, Model, ModelId, Project, WorkflowEdit,
    deployments::{Alteration, DeploymentEdit},
    pipelines::{Change, PipelineEdit},
};
use crate::{
    items::{Id, is_default, item, label},
    units::{ArrivalRate, PerSecond, Seconds, Share},
    workflow::{Kind, Pool},
};

/// Some changes to one model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// Its stable name.
    #[serde(default)]
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// The model.
    pub of: ModelId,
    /// At most one for each parameter.
    #[serde(default)]
    pub changes: Vec<Setting>,
}

item!(Scenario, "scenario");

/// One change. Ids are those of pools, activities, jobs or resources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Setting {
    /// How often cases arrive. The distribution of the gaps keeps its shape.
    Arrivals(ArrivalRate),
    /// A workflow's deadline, or a pipeline's window.
    Deadline(Seconds),
    /// The share of a workflow's cases that should meet its deadline.
    Target(Share),
    /// The servers of a pool.
    Servers(Id, u32),
    /// The mean time of an activity, a delay or a job. Its distribution keeps its shape.
    Time(Id, Seconds),
    /// The capacity of a pipeline's resource.
    Capacity(Id, u32),
    /// The nodes that an object of a deployment runs on: one to move it, several to replicate it.
    Hosts(Id, Vec<Id>),
}

impl Setting {
    /// Its number, in seconds or per second.
    pub fn value(&self) -> f64 {
        match *self {
            Self::Arrivals(ArrivalRate { rate: PerSecond(value), .. })
            | Self::Deadline(Seconds(value))
            | Self::Target(Share(value))
            | Self::Time(_, Seconds(value)) => value,
            Self::Servers(_, count) | Self::Capacity(_, count) => count.into(),
            Self::Hosts(_, ref nodes) => nodes.len() as f64,
        }
    }

    /// The same parameter with another number.
    pub fn with(&self, value: f64) -> Self {
        match self.clone() {
            Self::Arrivals(old) => Self::Arrivals(ArrivalRate { rate: PerSecond(value), ..old }),
            Self::Deadline(_) => Self::Deadline(Seconds(value)),
            Self::Target(_) => Self::Target(Share(value)),
            Self::Servers(pool, _) => Self::Servers(pool, value.round() as u32),
            Self::Time(id, _) => Self::Time(id, Seconds(value)),
            Self::Capacity(resource, _) => Self::Capacity(resource, value.round() as u32),
            hosts @ Self::Hosts(..) => hosts,
        }
    }

    /// Whether the two set the same parameter.
    pub fn is_about(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.id() == other.id()
    }

    /// The id of what it changes, unless that is the model itself.
    pub fn id(&self) -> Option<&Id> {
        match self {
            Self::Arrivals(_) | Self::Deadline(_) | Self::Target(_) => None,
            Self::Servers(id, _)
            | Self::Time(id, _)
            | Self::Capacity(id, _)
            | Self::Hosts(id, _) => Some(id),
        }
    }

    fn is_in_range(&self) -> bool {
        let seconds =
            if let Self::Arrivals(rate) = self { rate.rate.0.recip() } else { self.value() };
        Seconds(seconds).is_in_range() && self.value().is_finite()
    }

    /// The edit that makes it so, unless what it names is no longer there.
    pub fn edit(&self, project: &Project, model: Model) -> Option<Edit> {
        let id = model.id().1;
        Some(match (self, model) {
            (&Self::Arrivals(rate), Model::Workflow(workflow)) => {
                Edit::In(id, WorkflowEdit::SetArrivals(workflow.arrivals.at_rate(rate)))
            }
            (&Self::Deadline(time), Model::Workflow(_)) => {
                Edit::In(id, WorkflowEdit::SetDeadline(Some(time)))
            }
            (&Self::Target(share), Model::Workflow(_)) => {
                Edit::In(id, WorkflowEdit::SetTarget(share))
            }
            (Self::Servers(pool, servers), Model::Workflow(_)) => Edit::PutPool(Pool {
                servers: *servers,
                placeholder: false,
                ..project.pools.get(pool)?.clone()
            }),
            (Self::Time(node, mean), Model::Workflow(workflow)) => Edit::In(
                id,
                WorkflowEdit::SetKind(
                    node.clone(),
                    retimed(workflow.nodes.get(node)?.kind.clone(), *mean)?,
                ),
            ),
            (&Self::Deadline(time), Model::Pipeline(_)) => {
                Edit::Pipeline(PipelineEdit::In(id, Change::SetWindow(Some(time))))
            }
            (Self::Capacity(resource, tokens), Model::Pipeline(pipeline))
                if pipeline.resources.contains(resource) =>
            {
                Edit::Pipeline(PipelineEdit::In(id, Change::SetCapacity(resource.clone(), *tokens)))
            }
            (Self::Time(job, mean), Model::Pipeline(pipeline)) => {
                let mut job = pipeline.jobs.get(job)?.clone();
                job.duration = Some(job.duration?.with_mean(*mean));
                Edit::Pipeline(PipelineEdit::In(id, Change::PutJob(Box::new(job))))
            }
            (Self::Hosts(object, nodes), Model::Deployment(it))
                if it.objects.contains(object)
                    && nodes.iter().all(|node| it.nodes.contains(node)) =>
            {
                Edit::Deployment(DeploymentEdit::In(
                    id,
                    vec![Alteration::TryOn(object.clone(), nodes.clone())],
                ))
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arrivals(rate) => write!(f, "Arrival rate {rate}"),
            Self::Deadline(time) => write!(f, "Deadline {time}"),
            Self::Target(share) => write!(f, "Target {share}"),
            Self::Servers(id, count) => write!(f, "Servers of {id} {count}"),
            Self::Time(id, time) => write!(f, "Time of {id} {time}"),
            Self::Capacity(id, count) => write!(f, "Capacity of {id} {count}"),
            Self::Hosts(id, nodes) => write!(
                f,
                "{id} on {}",
                nodes.iter().map(Id::as_str).collect::<Vec<_>>().join(" and ")
            ),
        }
    }
}

/// An activity's other pools keep their speed relative to its first.
fn retimed(mut kind: Kind, mean: Seconds) -> Option<Kind> {
    match &mut kind {
        Kind::Delay(time) => *time = time.with_mean(mean),
        Kind::Activity(activity) => {
            let factor = Some(mean.0 / activity.time.stated_mean().0).filter(|it| it.is_finite());
            for other in &mut activity.or {
                let own =
                    factor.map_or(mean, |factor| Seconds(factor * other.time.stated_mean().0));
                other.time = other.time.with_mean(own);
            }
            activity.time = activity.time.with_mean(mean);
        }
        _ => return None,
    }
    Some(kind)
}

impl Scenario {
    /// Its name on one line.
    pub fn label(&self) -> String {
        label(&self.name, &self.id)
    }

    /// Adds a change, in place of any to the same parameter.
    pub fn set(&mut self, setting: Setting) {
        match self.changes.iter_mut().find(|it| it.is_about(&setting)) {
            Some(old) => *old = setting,
            None => self.changes.push(setting),
        }
    }

    /// The same scenario with some more changes.
    pub fn with(&self, changes: &[Setting]) -> Self {
        let mut scenario = self.clone();
        for setting in changes {
            scenario.set(setting.clone());
        }
        scenario
    }

    pub(super) fn check(&self, project: &Project) -> Result<(), String> {
        let fault = match project.model(&self.of) {
            None => format!(
                "is of the {} \"{}\", which is not there. Correct `of`",
                self.of.0.noun(),
                self.of.1
            ),
            Some(_) if self.changes.iter().all(Setting::is_in_range) => return Ok(()),
            Some(_) => "has a number that is too large, or below zero. Correct it".to_owned(),
        };
        Err(format!("Scenario \"{}\" {fault}", self.label()))
    }
}

impl Project {
    /// The scenarios of one model.
    pub fn scenarios_of(&self, model: &ModelId) -> impl Iterator<Item = &Scenario> + Clone {
        self.scenarios.iter().filter(move |scenario| scenario.of == *model)
    }

    /// A new scenario of a model, to be added with [`Edit::PutScenario`].
    pub fn new_scenario(&self, of: ModelId, name: &str, changes: Vec<Setting>) -> Scenario {
        let names =
            [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
        let name = names.into_iter().find(|name| self.scenarios.iter().all(|it| it.name != *name));
        Scenario { id: self.scenarios.unused_id(), name: name.unwrap_or_default(), of, changes }
    }

    /// The edits for some changes to a model. Those that name something that is gone have none.
    pub fn edits_for(&self, model: &ModelId, changes: &[Setting]) -> Vec<Edit> {
        changes.iter().filter_map(|setting| setting.edit(self, self.model(model)?)).collect()
    }

    /// The edits that put some changes into a scenario or, without one, into the model itself.
    pub fn edits_in(
        &self,
        model: &ModelId,
        scenario: Option<&Scenario>,
        changes: &[Setting],
    ) -> Vec<Edit> {
        match scenario {
            Some(scenario) => vec![Edit::PutScenario(scenario.with(changes))],
            None => self.edits_for(model, changes),
        }
    }

    /// The project with some changes made to a model.
    pub fn changed(&self, model: &ModelId, changes: &[Setting]) -> Result<Self, EditError> {
        let mut project = self.clone();
        self.edits_for(model, changes).into_iter().try_for_each(|edit| edit.apply(&mut project))?;
        Ok(project)
    }
}

//! Scenarios: named sets of changes to a model. Whatever one does not set follows the model.

use serde::{Deserialize, Serialize};
use slackline_base::{
    edit::EditError,
    items::{Id, is_default, item, label},
    setting::Setting,
    units::Seconds,
};
use slackline_pipeline::edit::{Change, PipelineEdit};
use slackline_simulation::Pool;
use slackline_traces::edit::{Alteration, DeploymentEdit};
use slackline_workflow::{Kind, edit::WorkflowEdit};

use super::{Edit, Model, ModelId, Project};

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

    /// The edit that makes a setting so, unless what it names is no longer there.
    pub fn edit_for(&self, model: Model, setting: &Setting) -> Option<Edit> {
        let id = model.id().1;
        Some(match (setting, model) {
            (&Setting::Arrivals(rate), Model::Workflow(workflow)) => {
                Edit::In(id, WorkflowEdit::SetArrivals(workflow.arrivals.at_rate(rate)))
            }
            (&Setting::Deadline(time), Model::Workflow(_)) => {
                Edit::In(id, WorkflowEdit::SetDeadline(Some(time)))
            }
            (&Setting::Target(share), Model::Workflow(_)) => {
                Edit::In(id, WorkflowEdit::SetTarget(share))
            }
            (Setting::Servers(pool, servers), Model::Workflow(_)) => Edit::PutPool(Pool {
                servers: *servers,
                placeholder: false,
                ..self.pools.get(pool)?.clone()
            }),
            (Setting::Time(node, mean), Model::Workflow(workflow)) => Edit::In(
                id,
                WorkflowEdit::SetKind(
                    node.clone(),
                    retimed(workflow.nodes.get(node)?.kind.clone(), *mean)?,
                ),
            ),
            (&Setting::Deadline(time), Model::Pipeline(_)) => {
                Edit::Pipeline(PipelineEdit::In(id, Change::SetWindow(Some(time))))
            }
            (Setting::Capacity(resource, tokens), Model::Pipeline(pipeline))
                if pipeline.resources.contains(resource) =>
            {
                Edit::Pipeline(PipelineEdit::In(id, Change::SetCapacity(resource.clone(), *tokens)))
            }
            (Setting::Time(job, mean), Model::Pipeline(pipeline)) => {
                let mut job = pipeline.jobs.get(job)?.clone();
                job.duration = Some(job.duration?.with_mean(*mean));
                Edit::Pipeline(PipelineEdit::In(id, Change::PutJob(Box::new(job))))
            }
            (Setting::Hosts(object, nodes), Model::Deployment(it))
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

    /// The edits for some changes to a model. Those that name something that is gone have none.
    pub fn edits_for(&self, model: &ModelId, changes: &[Setting]) -> Vec<Edit> {
        changes.iter().filter_map(|setting| self.edit_for(self.model(model)?, setting)).collect()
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

//! Turns the changes of a scenario, a slider or a sweep into edits.

use slackline_base::{edit::EditError, setting::Setting, units::Seconds};
use slackline_pipeline::{
    Pipeline,
    edit::{PipelineChange, PipelineEdit},
};
use slackline_simulation::Pool;
use slackline_traces::edit::{Alteration, DeploymentEdit};
use slackline_workflow::{Kind, Workflow, edit::WorkflowEdit};

use super::{Edit, Model, ModelId, Project, scenarios::Scenario};

impl Project {
    /// The edit that gives a model a setting, unless what the setting names is no longer there.
    pub fn edit_for(&self, model: Model, setting: &Setting) -> Option<Edit> {
        match (model, setting) {
            (Model::Workflow(_), Setting::Servers(pool, servers)) => {
                let pool = self.pools.get(pool)?.clone();
                Some(Edit::PutPool(Pool { servers: *servers, placeholder: false, ..pool }))
            }
            (Model::Workflow(it), _) => Some(Edit::In(it.id.clone(), workflow_edit(it, setting)?)),
            (Model::Pipeline(it), _) => {
                Some(Edit::Pipeline(PipelineEdit::In(it.id.clone(), pipeline_edit(it, setting)?)))
            }
            (Model::Deployment(it), Setting::Hosts(object, nodes))
                if it.objects.contains(object) && nodes.iter().all(|id| it.nodes.contains(id)) =>
            {
                let moved = Alteration::TryOn(object.clone(), nodes.clone());
                Some(Edit::Deployment(DeploymentEdit::In(it.id.clone(), vec![moved])))
            }
            _ => None,
        }
    }

    /// The edits for some changes to a model. A change to something that is gone is skipped.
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

fn workflow_edit(workflow: &Workflow, setting: &Setting) -> Option<WorkflowEdit> {
    Some(match setting {
        Setting::Arrivals(rate) => WorkflowEdit::SetArrivals(workflow.arrivals.at_rate(*rate)),
        Setting::Deadline(time) => WorkflowEdit::SetDeadline(Some(*time)),
        Setting::Target(share) => WorkflowEdit::SetTarget(*share),
        Setting::Time(node, mean) => {
            let kind = workflow.nodes.get(node)?.kind.clone();
            WorkflowEdit::SetKind(node.clone(), with_mean_time(kind, *mean)?)
        }
        _ => return None,
    })
}

fn pipeline_edit(pipeline: &Pipeline, setting: &Setting) -> Option<PipelineChange> {
    Some(match setting {
        Setting::Deadline(time) => PipelineChange::SetWindow(Some(*time)),
        Setting::Capacity(resource, tokens) if pipeline.resources.contains(resource) => {
            PipelineChange::SetCapacity(resource.clone(), *tokens)
        }
        Setting::Time(job, mean) => {
            let mut job = pipeline.jobs.get(job)?.clone();
            job.duration = Some(job.duration?.with_mean(*mean));
            PipelineChange::PutJob(Box::new(job))
        }
        _ => return None,
    })
}

/// An activity's other pools keep their speed relative to its first.
fn with_mean_time(mut kind: Kind, mean: Seconds) -> Option<Kind> {
    match &mut kind {
        Kind::Delay(time) => *time = time.with_mean(mean),
        Kind::Activity(activity) => {
            let factor = mean.0 / activity.time.stated_mean().0;
            for other in &mut activity.or {
                let scaled = Seconds(factor * other.time.stated_mean().0);
                other.time = other.time.with_mean(if factor.is_finite() { scaled } else { mean });
            }
            activity.time = activity.time.with_mean(mean);
        }
        _ => return None,
    }
    Some(kind)
}

//! Every way in which a project can change.

use slackline_base::{
    calendar::Calendar,
    edit::{EditError, find, require},
    items::Id,
    verdict::Doubt,
};
use slackline_petri::edit::NetEdit;
use slackline_pipeline::edit::PipelineEdit;
use slackline_simulation::Pool;
use slackline_subscriptions::edit::SubscriptionEdit;
use slackline_traces::edit::DeploymentEdit;
use slackline_workflow::{Workflow, edit::WorkflowEdit};

use super::{ModelId, Project, scenarios::Scenario, versions::VersionEdit};

/// One change to a project.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Adds a pool, or replaces the one with its id.
    PutPool(Pool),
    /// Removes a pool. Its activities are left without one.
    RemovePool(Id),
    /// Adds a calendar, or replaces the one with its id.
    PutCalendar(Calendar),
    /// Removes a calendar. What followed it is then always open.
    RemoveCalendar(Id),
    /// Adds a workflow, or replaces the one with its id.
    PutWorkflow(Workflow),
    /// Removes a model of any kind.
    RemoveModel(ModelId),
    /// Marks doubts about a model as checked, so that they no longer count.
    CheckDoubts(ModelId, Vec<Doubt>),
    /// Makes the checked doubts of a model count again.
    ReopenDoubts(ModelId),
    /// Changes the workflow with this id.
    In(Id, WorkflowEdit),
    /// Adds a scenario, or replaces the one with its id.
    PutScenario(Scenario),
    /// Removes a scenario.
    RemoveScenario(Id),
    /// Changes the nets.
    Net(NetEdit),
    /// Changes the pipelines.
    Pipeline(PipelineEdit),
    /// Changes the deployments.
    Deployment(DeploymentEdit),
    /// Changes the subscriptions or watches.
    Subscription(SubscriptionEdit),
    /// Changes the repository.
    Version(VersionEdit),
}

impl Edit {
    /// False for edits that only change how the model is drawn.
    pub(crate) fn may_change_answer(&self) -> bool {
        use WorkflowEdit::{Label, Place, Resize, Route};
        match self {
            Self::In(_, Place(_) | Route(_) | Resize(..) | Label(..)) => false,
            Self::PutScenario(_) | Self::RemoveScenario(_) => false,
            Self::Net(edit) => edit.may_change_answer(),
            Self::Pipeline(edit) => edit.may_change_answer(),
            Self::Deployment(edit) => edit.may_change_answer(),
            Self::Subscription(edit) => edit.may_change_answer(),
            Self::Version(edit) => edit.may_change_answer(),
            _ => true,
        }
    }

    /// Makes the change. After an error the project may be half changed, so apply it to a clone.
    pub fn apply(self, project: &mut Project) -> Result<(), EditError> {
        match self {
            Self::PutPool(pool) => {
                require(pool.is_in_range())?;
                project.pools.put(pool);
            }
            Self::RemovePool(id) => {
                project.pools.retain(|pool| pool.id != id);
                let uses = |workflow: &Workflow| workflow.pools().any(|pool| *pool == id);
                project.workflows.update(uses, |workflow| workflow.forget_pool(&id));
            }
            Self::PutCalendar(calendar) => project.calendars.put(calendar),
            Self::RemoveCalendar(id) => {
                project.calendars.retain(|calendar| calendar.id != id);
                let id = Some(id);
                project.pools.update(|pool| pool.calendar == id, |pool| pool.calendar = None);
                let follows = |workflow: &Workflow| workflow.arrivals.calendar == id;
                project.workflows.update(follows, |workflow| workflow.arrivals.calendar = None);
            }
            Self::PutWorkflow(workflow) => project.workflows.put(workflow),
            Self::RemoveModel(id) => project.remove_model(&id),
            Self::CheckDoubts(model, doubts) => {
                Doubt::mark_checked(doubts, project.saved_doubts_mut(&model)?)
            }
            Self::ReopenDoubts(model) => Doubt::reopen(project.saved_doubts_mut(&model)?),
            Self::PutScenario(scenario) => {
                scenario.check(project).map_err(EditError::Invalid)?;
                project.scenarios.put(scenario);
            }
            Self::RemoveScenario(id) => project.scenarios.retain(|scenario| scenario.id != id),
            Self::Net(edit) => edit.apply(&mut project.nets)?,
            Self::Pipeline(edit) => edit.apply(&mut project.pipelines)?,
            Self::Deployment(edit) => edit.apply(&mut project.deployments)?,
            Self::Subscription(edit) => edit.apply(&mut project.subscriptions)?,
            Self::Version(edit) => edit.apply(project)?,
            Self::In(id, edit) => edit.apply(find(&mut project.workflows, &id)?)?,
        }
        Ok(())
    }
}

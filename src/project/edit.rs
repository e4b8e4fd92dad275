//! Every way in which a project can change.

use emath::{Pos2, Vec2};

use super::{
    ModelId, Project, deployments::DeploymentEdit, nets::NetEdit, pipelines::PipelineEdit, rewire,
    scenarios::Scenario, subscriptions::SubscriptionEdit, versions::VersionEdit,
};
use crate::{
    calendar::Calendar,
    items::Id,
    units::{Seconds, Share},
    verdict::Doubt,
    workflow::{Arrivals, CaseOutcome, Flow, Kind, Node, Pool, Workflow},
};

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

/// One change to a workflow. Ids are those of the nodes or flows to change.
#[derive(Clone, Debug, PartialEq)]
pub enum WorkflowEdit {
    /// Renames the workflow.
    SetName(String),
    /// Changes when cases arrive.
    SetArrivals(Arrivals),
    /// Sets or clears the deadline.
    SetDeadline(Option<Seconds>),
    /// Sets the share that should meet it.
    SetTarget(Share),
    /// Adds a node, whose id must be new.
    AddNode(Node),
    /// Adds a flow. It gets an id if it has none.
    AddFlow(Flow),
    /// Renames a node.
    Rename(Id, String),
    /// Labels a flow.
    Label(Id, String),
    /// Changes what a node does. Flows that it can no longer have are removed.
    SetKind(Id, Kind),
    /// States how the cases that reach an end have ended, or leaves that to their way.
    SetOutcome(Id, Option<CaseOutcome>),
    /// Makes a flow the one default flow of its gateway, or an ordinary one.
    SetDefault(Id, bool),
    /// Makes a node part of a sub-process or process, or of none.
    SetWithin(Id, Option<Id>),
    /// Changes a node's width and height.
    Resize(Id, Vec2),
    /// Moves nodes. A flow keeps its route if both its ends move alike.
    Place(Vec<(Id, Pos2)>),
    /// Sets the routes of flows. An empty one is found automatically.
    Route(Vec<(Id, Vec<Pos2>)>),
    /// Moves a flow's ends to these nodes.
    Reconnect(Id, [Id; 2]),
    /// Sets a flow's probability, and scales the others of its choice to keep the sum at 1.
    SetProbability(Id, Share),
    /// Cuts a flow in two, to enter the first of these nodes and leave the second.
    Splice(Id, [Id; 2]),
    /// Removes flows.
    RemoveFlows(Vec<Id>),
    /// Removes nodes, their contents and their flows. Where one flow led in and one out, they become one.
    RemoveNodes(Vec<Id>),
}

/// Why an edit was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// It names something that is not there.
    #[error("\"{0}\" is no longer in the project")]
    Missing(Id),
    /// It breaks a rule.
    #[error("{0}")]
    Refused(&'static str),
    /// It breaks a rule, which the message says by name.
    #[error("{0}")]
    Invalid(String),
}

const OUT_OF_RANGE: EditError = EditError::Refused("That number is too large, or below zero");

/// Refuses what a file could not hold, so that whatever is saved opens again.
pub(super) fn require(in_range: bool) -> Result<(), EditError> {
    in_range.then_some(()).ok_or(OUT_OF_RANGE)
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
                project
                    .workflows
                    .update(|it| it.arrivals.calendar == id, |it| it.arrivals.calendar = None);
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
            Self::Net(edit) => edit.apply(project)?,
            Self::Pipeline(edit) => edit.apply(project)?,
            Self::Deployment(edit) => edit.apply(project)?,
            Self::Subscription(edit) => edit.apply(project)?,
            Self::Version(edit) => edit.apply(project)?,

            Self::In(id, edit) => {
                edit.apply(project.workflows.get_mut(&id).ok_or(EditError::Missing(id))?)?
            }
        }
        Ok(())
    }
}

pub(super) fn node<'a>(workflow: &'a mut Workflow, id: &Id) -> Result<&'a mut Node, EditError> {
    workflow.nodes.get_mut(id).ok_or_else(|| EditError::Missing(id.clone()))
}

pub(super) fn flow<'a>(workflow: &'a mut Workflow, id: &Id) -> Result<&'a mut Flow, EditError> {
    workflow.flows.get_mut(id).ok_or_else(|| EditError::Missing(id.clone()))
}

impl WorkflowEdit {
    /// Makes the change. After an error the workflow may be half changed.
    pub fn apply(self, workflow: &mut Workflow) -> Result<(), EditError> {
        match self {
            Self::SetName(name) => workflow.name = name,
            Self::SetArrivals(arrivals) => {
                require(
                    arrivals.every.is_in_range()
                        && arrivals.by_hour.iter().all(|it| it.is_finite()),
                )?;
                workflow.arrivals = arrivals;
            }
            Self::SetDeadline(deadline) => {
                require(deadline.is_none_or(Seconds::is_in_range))?;
                workflow.deadline = deadline;
            }
            Self::SetTarget(target) => workflow.target = Share(target.0.clamp(0.0, 1.0)),
            Self::AddNode(node) => {
                require(node.is_in_range())?;
                if workflow.nodes.len() >= Workflow::MAX_NODES {
                    return Err(EditError::Refused("A workflow has at most 100,000 nodes"));
                } else if workflow.nodes.contains(&node.id) {
                    return Err(EditError::Refused("Another node has that id"));
                }
                workflow.nodes.add(node);
            }
            Self::AddFlow(flow) => {
                require(flow.route.iter().copied().all(Node::is_on_canvas))?;
                rewire::add_flow(workflow, flow)?;
            }
            Self::Rename(id, name) => node(workflow, &id)?.name = name,
            Self::Label(id, name) => flow(workflow, &id)?.name = name,
            Self::SetKind(id, kind) => {
                rewire::set_kind(workflow, &id, kind)?;
                require(node(workflow, &id)?.is_in_range())?;
            }
            Self::SetOutcome(id, outcome) => node(workflow, &id)?.outcome = outcome,
            Self::SetDefault(id, is_default) => {
                let from = flow(workflow, &id)?.from.clone();
                workflow
                    .flows
                    .update(|it| it.from == from, |it| it.default = is_default && it.id == id);
            }
            Self::SetWithin(id, scope) => rewire::set_within(workflow, &id, scope)?,
            Self::Resize(id, size) => {
                node(workflow, &id)?.size = Some(size);
                require(node(workflow, &id)?.is_in_range())?;
                workflow.flows.update(|flow| flow.touches(&id), |flow| flow.route.clear());
            }
            Self::Place(places) => {
                require(places.iter().all(|(_, at)| Node::is_on_canvas(*at)))?;
                rewire::place(workflow, places)?;
            }
            Self::Route(routes) => {
                for (id, route) in routes {
                    require(route.iter().copied().all(Node::is_on_canvas))?;
                    flow(workflow, &id)?.route = route;
                }
            }
            Self::Reconnect(id, ends) => rewire::reconnect(workflow, &id, ends)?,
            Self::SetProbability(id, share) => rewire::set_probability(workflow, &id, share)?,
            Self::Splice(id, ends) => rewire::splice(workflow, &id, ends)?,
            Self::RemoveFlows(ids) => rewire::remove_flows(workflow, &ids.iter().collect()),
            Self::RemoveNodes(ids) => {
                let (before, ids): (Workflow, std::collections::HashSet<Id>) =
                    (workflow.clone(), ids.into_iter().collect());
                rewire::remove_nodes(workflow, &before.with_contents(|id| ids.contains(id)));
            }
        }
        Ok(())
    }
}

//! Every way in which a workflow can change.

mod rewire;

use std::collections::HashSet;

use emath::{Pos2, Vec2};
use slackline_base::{
    edit::{EditError, find, is_on_canvas, require},
    items::Id,
    units::{Seconds, Share},
};
use slackline_simulation::{Arrivals, network::CaseOutcome};

use crate::model::{Flow, Kind, Node, Workflow};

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
    /// Sets or clears the stated outcome of an end.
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

/// The node that an edit names, to change.
pub fn node<'a>(workflow: &'a mut Workflow, id: &Id) -> Result<&'a mut Node, EditError> {
    find(&mut workflow.nodes, id)
}

/// The flow that an edit names, to change.
pub fn flow<'a>(workflow: &'a mut Workflow, id: &Id) -> Result<&'a mut Flow, EditError> {
    find(&mut workflow.flows, id)
}

impl WorkflowEdit {
    /// Makes the change. After an error the workflow may be half changed.
    pub fn apply(self, workflow: &mut Workflow) -> Result<(), EditError> {
        match self {
            Self::SetName(name) => workflow.name = name,
            Self::SetArrivals(arrivals) => {
                require(arrivals.every.is_in_range())?;
                require(arrivals.by_hour.iter().all(|it| it.is_finite()))?;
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
                require(flow.route.iter().copied().all(is_on_canvas))?;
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
                let flows = &mut workflow.flows;
                flows.update(|it| it.from == from, |it| it.default = is_default && it.id == id);
            }
            Self::SetWithin(id, scope) => rewire::set_within(workflow, &id, scope)?,
            Self::Resize(id, size) => {
                node(workflow, &id)?.size = Some(size);
                require(node(workflow, &id)?.is_in_range())?;
                workflow.flows.update(|flow| flow.touches(&id), |flow| flow.route.clear());
            }
            Self::Place(places) => {
                require(places.iter().all(|(_, at)| is_on_canvas(*at)))?;
                rewire::place(workflow, places)?;
            }
            Self::Route(routes) => {
                for (id, route) in routes {
                    require(route.iter().copied().all(is_on_canvas))?;
                    flow(workflow, &id)?.route = route;
                }
            }
            Self::Reconnect(id, ends) => rewire::reconnect(workflow, &id, ends)?,
            Self::SetProbability(id, share) => rewire::set_probability(workflow, &id, share)?,
            Self::Splice(id, ends) => rewire::splice(workflow, &id, ends)?,
            Self::RemoveFlows(ids) => rewire::remove_flows(workflow, &ids.iter().collect()),
            Self::RemoveNodes(ids) => {
                let (before, ids) = (workflow.clone(), HashSet::<Id>::from_iter(ids));
                rewire::remove_nodes(workflow, &before.with_contents(|id| ids.contains(id)));
            }
        }
        Ok(())
    }
}

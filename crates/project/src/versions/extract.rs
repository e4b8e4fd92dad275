//! Moves a part of a workflow into a definition of its own, and calls it from where it was.
//!
//! Invariant: cases take the same ways before and after.

use std::collections::HashSet;

use emath::{Pos2, Rect};
use slackline_base::{edit::EditError, items::Id};

use slackline_workflow::{Flow, Kind, Node, Workflow};

use crate::{Edit, Project};

/// How far the new start and end lie from the part.
const MARGIN: f32 = 130.0;

/// The edits that extract the nodes that `pick` accepts, and the id of the call that replaces them.
pub fn extract(
    project: &Project,
    workflow: &Workflow,
    pick: impl Fn(&Id) -> bool,
) -> Result<(Vec<Edit>, Id), EditError> {
    let part = workflow.with_contents(pick);
    let crossing = |is_entering: bool| -> Vec<&Flow> {
        let crosses = |it: &&Flow| {
            [&it.to, &it.from].map(|end| part.contains(end)) == [is_entering, !is_entering]
        };
        workflow.sequence_flows().filter(crosses).collect()
    };
    let (entries, exits) = (crossing(true), crossing(false));
    let first = sole_target(workflow, &entries)
        .ok_or(EditError::Refused("Select a part with one way in"))?;
    sole_target(workflow, &exits).ok_or(EditError::Refused("Select a part with one way out"))?;
    check_stands_alone(workflow, &part, first)?;

    let mut names = (1..).map(|it| {
        Id::from(if it == 1 { "Sub-workflow".to_owned() } else { format!("Sub-workflow {it}") })
    });
    let name = names.find(|name| !project.has_had_definition(name)).unwrap_or_default();
    let places = workflow.nodes.iter().filter(|it| part.contains(&it.id)).filter_map(|it| it.at);
    let bounds = Rect::from_points(&places.collect::<Vec<Pos2>>());
    let bounds = bounds.is_finite().then_some(bounds);

    let mut inner = project.new_variant(&name);
    for node in workflow.nodes.iter().filter(|it| part.contains(&it.id)) {
        let within = node.within.clone().filter(|scope| part.contains(scope));
        inner.nodes.put(Node { within, ..node.clone() });
    }
    let is_inner = |flow: &&Flow| part.contains(&flow.from) && part.contains(&flow.to);
    inner.flows = workflow.flows.iter().filter(is_inner).cloned().collect();
    let level = |x: f32| first.at.map(|at| Pos2::new(x, at.y));
    let [start, end] = [
        (Kind::Start, bounds.and_then(|it| level(it.min.x - MARGIN))),
        (Kind::End, bounds.and_then(|it| level(it.max.x + MARGIN))),
    ]
    .map(|(kind, at)| inner.nodes.add(Node { at, ..Node::new(kind, "") }));
    inner.connect(&start, &first.id);
    for exit in &exits {
        let (to, route) = (end.clone(), Vec::new());
        inner.flows.add(Flow { to, route, endless: None, ..(*exit).clone() });
    }

    let mut outer = workflow.clone();
    let (at, within) = (bounds.and_then(|it| level(it.center().x)), first.within.clone());
    let call =
        outer.nodes.add(Node { at, within, ..Node::new(Kind::Call(name.clone()), name.as_str()) });
    outer.nodes.retain(|node| !part.contains(&node.id));
    for entry in entries {
        outer.flows.put(Flow { to: call.clone(), route: Vec::new(), ..entry.clone() });
    }
    let Flow { id, to, endless, .. } = exits[0].clone();
    outer.flows.put(Flow { id, from: call.clone(), to, endless, ..Flow::default() });
    outer.flows.retain(|flow| !part.contains(&flow.from) && !part.contains(&flow.to));
    Ok((vec![Edit::PutWorkflow(outer), Edit::PutWorkflow(inner)], call))
}

/// The node that some flows all enter, if they are alternatives there.
fn sole_target<'a>(workflow: &'a Workflow, flows: &[&Flow]) -> Option<&'a Node> {
    let target = workflow.nodes.get(&flows.first()?.to)?;
    let waits = flows.len() > 1 && matches!(target.kind, Kind::Parallel | Kind::Inclusive);
    (!waits && flows.iter().all(|flow| flow.to == target.id)).then_some(target)
}

fn check_stands_alone(
    workflow: &Workflow,
    part: &HashSet<&Id>,
    first: &Node,
) -> Result<(), EditError> {
    let fault = |node: &Node| {
        let is_inside = part.contains(&node.id);
        let is_top = is_inside && node.within.as_ref().is_none_or(|scope| !part.contains(scope));
        let named = node.kind.reference().filter(|_| workflow.definition_called(node).is_none());
        let fault = match node.kind {
            _ if named.is_some_and(|it| part.contains(it) != is_inside) => {
                "is tied to a node across the edge of the selection"
            }
            Kind::Start | Kind::End | Kind::Terminate | Kind::Process | Kind::Lane if is_top => {
                "cannot move into a sub-workflow"
            }
            _ if is_top && node.within != first.within => "lies in another process or sub-process",
            _ => return None,
        };
        Some(format!("{} {fault}. Select another part", node.title()))
    };
    let is_endless =
        |it: &Flow| it.endless.is_some() && part.contains(&it.from) && part.contains(&it.to);
    if let Some(fault) = workflow.nodes.iter().find_map(fault) {
        return Err(EditError::Invalid(fault));
    }
    if workflow.flows.iter().any(is_endless) {
        return Err(EditError::Invalid("An endless loop would never return from a call".into()));
    }
    Ok(())
}

//! What a node becomes part of by where it is put: a scope, a lane, or the edge of an activity.

use std::collections::HashSet;

use egui::{Pos2, Vec2};
use slackline_base::items::Id;
use slackline_project::Project;
use slackline_simulation::network::Boundary;
use slackline_workflow::{Kind, Node, Workflow, diagram::rect, edit::WorkflowEdit};

use crate::studio::canvas::Selection;

/// The smallest node around a point that `pick` accepts.
pub fn around(
    workflow: &Workflow,
    point: Pos2,
    reach: f32,
    pick: impl Fn(&Node) -> bool,
) -> Option<&Node> {
    let around =
        workflow.nodes.iter().filter(|node| pick(node) && rect(node).expand(reach).contains(point));
    around.min_by(|a, b| rect(a).area().total_cmp(&rect(b).area()))
}

/// The pool that has the name of the lane at a point.
pub fn lane_pool(project: &Project, workflow: &Workflow, point: Pos2) -> Option<Id> {
    let lane = around(workflow, point, 0.0, |node| node.kind == Kind::Lane)?.label();
    project.pools.iter().find(|pool| pool.label() == lane).map(|pool| pool.id.clone())
}

/// The edits that move the selection with its contents. Unless a flow ties it to the rest, it becomes
/// part of the scope that it lands on.
pub fn shift(workflow: &Workflow, selection: &Selection, by: Vec2) -> Vec<WorkflowEdit> {
    let moving = workflow.with_contents(|id| selection.figures.contains(id));
    let moved = || {
        let nodes = workflow.nodes.iter().filter(|node| moving.contains(&node.id));
        nodes.map(|node| (node, rect(node).center() + by))
    };
    let mut edits =
        vec![WorkflowEdit::Place(moved().map(|(node, at)| (node.id.clone(), at)).collect())];
    let stays = |node: &Node| !moving.contains(&node.id);
    if let Some((node, at)) = moved().find(|(node, _)| selection.only_figure() == Some(&node.id))
        && let Some(boundary) = node.boundary()
    {
        let host = around(workflow, at, 20.0, |it| it.kind.is_host() && it.within == node.within);
        if let Some(host) = host
            && host.id != boundary.on
        {
            let kind = Kind::Boundary(Boundary { on: host.id.clone(), ..boundary.clone() });
            edits.push(WorkflowEdit::SetKind(node.id.clone(), kind));
        }
        return edits;
    }
    if workflow.sequence_flows().any(|it| moving.contains(&it.from) != moving.contains(&it.to)) {
        return edits;
    }
    let is_outermost = |node: &Node| {
        node.kind != Kind::Process && node.within.as_ref().is_none_or(|it| !moving.contains(it))
    };
    let outermost: Vec<(&Node, Pos2)> = moved().filter(|(node, _)| is_outermost(node)).collect();
    // They change scope together or not at all, so that no flow between them is cut.
    let scope_at = |at| Some(&around(workflow, at, 0.0, |it| it.kind.is_scope() && stays(it))?.id);
    let scopes: HashSet<_> = outermost.iter().take(200).map(|&(_, at)| scope_at(at)).collect();
    if let [scope] = Vec::from_iter(scopes)[..] {
        for (node, _) in outermost.iter().filter(|(node, _)| node.within.as_ref() != scope) {
            edits.push(WorkflowEdit::SetWithin(node.id.clone(), scope.cloned()));
        }
    }
    edits
}

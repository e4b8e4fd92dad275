//! Adds stencils and pasted fragments: finds them a place, makes room, and connects them.

use egui::{Pos2, Rect, pos2, vec2};
use slackline_base::items::Id;
use slackline_project::{Edit, Fragment, Project};
use slackline_view::diagram::Diagram;
use slackline_workflow::{
    Flow, Kind, Node, Workflow,
    diagram::{rect, shape},
    edit::WorkflowEdit,
};

use super::{
    Stencil,
    nesting::{around, lane_pool},
};
use crate::studio::{
    arrange::{clear_below, paste_offset},
    canvas::{GRID, Selection},
    frame::Change,
};

/// The space between a node and the next.
const GAP: f32 = 50.0;

fn on_grid(point: Pos2) -> Pos2 {
    (point / GRID).round() * GRID
}

fn extent(fragment: &Fragment) -> Rect {
    fragment.nodes.iter().map(rect).fold(Rect::NOTHING, Rect::union)
}

/// How a stencil is tied in.
enum Tie<'a> {
    Loose,
    After(&'a Id),
    Into(&'a Id),
}

fn add(
    project: &Project,
    workflow: &Workflow,
    stencil: Stencil,
    at: Pos2,
    room: Vec<WorkflowEdit>,
    tie: Tie,
) -> Change {
    let mut fragment = stencil.fragment(workflow);
    let host = around(workflow, at, 20.0, |node| node.kind.is_host())
        .filter(|_| stencil == Stencil::Boundary);
    let neighbour = match tie {
        Tie::Loose => host,
        Tie::After(node) => workflow.nodes.get(node),
        Tie::Into(flow) => workflow.flows.get(flow).and_then(|flow| workflow.nodes.get(&flow.from)),
    };
    let scope = || {
        around(workflow, at, 0.0, |node| node.kind.is_scope() && stencil != Stencil::Process)
            .map(|node| &node.id)
    };
    let (pasted, ids) = {
        let pool = lane_pool(project, workflow, at);
        fragment.pools = pool.iter().filter_map(|id| project.pools.get(id)).cloned().collect();
        fragment.nodes.update(
            |_| true,
            |node| match &mut node.kind {
                Kind::Activity(activity) => activity.pool.clone_from(&pool),
                Kind::Boundary(boundary) => {
                    boundary.on = host.map(|host| host.id.clone()).unwrap_or_default()
                }
                _ => {}
            },
        );
        fragment.paste(
            project,
            workflow,
            at.to_vec2(),
            neighbour.map_or_else(scope, |node| node.within.as_ref()),
        )
    };
    let last = fragment.nodes.iter().rposition(|node| node.within.is_none()).unwrap_or(0);
    let [entry, exit] = [0, last].map(|index| ids[&fragment.nodes[index].id].clone());
    let tie = match tie {
        Tie::Loose => None,
        Tie::After(from) => Some(WorkflowEdit::AddFlow(Flow {
            from: from.clone(),
            to: entry.clone(),
            ..Flow::default()
        })),
        Tie::Into(flow) => Some(WorkflowEdit::Splice(flow.clone(), [entry.clone(), exit])),
    };
    let within = |edit| Edit::In(workflow.id.clone(), edit);
    let named =
        fragment.nodes.iter().find(|node| node.activity().is_some() || !node.kind.is_step());
    Change {
        select: Some([named.map_or(entry, |node| ids[&node.id].clone())].into_iter().collect()),
        reveal: true,
        rename: named.is_some(),
        ..Change::new(
            "Add",
            room.into_iter().map(within).chain(pasted).chain(tie.map(within)).collect(),
        )
    }
}

/// Moves all that lies right of `after` further right, if any of it would be within `needed`.
/// Containers that span the gap grow by as much.
fn make_room(workflow: &Workflow, after: f32, needed: Rect) -> Vec<WorkflowEdit> {
    let spans = |node: &Node| shape(node).is_container() && rect(node).x_range().contains(after);
    let host = |node: &Node| {
        node.boundary()
            .and_then(|boundary| workflow.nodes.get(&boundary.on))
            .map(rect)
            .unwrap_or(rect(node))
    };
    let right =
        || workflow.nodes.iter().filter(|node| host(node).center().x > after && !spans(node));
    let needed = needed.expand2(vec2(GAP - GRID, GRID));
    let Some(first) = right()
        .map(rect)
        .filter(|rect| rect.intersects(needed))
        .map(|rect| rect.left())
        .reduce(f32::min)
    else {
        return Vec::new();
    };
    let by = vec2(((needed.right() + GRID - first) / GRID).ceil() * GRID, 0.0);
    let growing =
        || workflow.nodes.iter().filter(|node| spans(node) && rect(node).right() > needed.left());
    let places = right().map(|node| (node, by)).chain(growing().map(|node| (node, by / 2.0)));
    let places = WorkflowEdit::Place(
        places.map(|(node, by)| (node.id.clone(), rect(node).center() + by)).collect(),
    );
    growing()
        .map(|node| WorkflowEdit::Resize(node.id.clone(), rect(node).size() + by))
        .chain([places])
        .collect()
}

/// Puts a stencil down at a point, perhaps into a flow.
pub fn place(
    project: &Project,
    workflow: &Workflow,
    stencil: Stencil,
    at: Pos2,
    into: Option<&Id>,
) -> Change {
    let Some(flow) = into.and_then(|id| workflow.flows.get(id)) else {
        return add(project, workflow, stencil, at, Vec::new(), Tie::Loose);
    };
    let extent = extent(&stencil.fragment(workflow));
    let source = workflow.nodes.get(&flow.from).map_or(Rect::NOTHING, rect);
    // Dropped on a short flow, it moves clear of the node before it.
    let crowded = source.expand(GAP - GRID).intersects(extent.translate(at.to_vec2()))
        && at.x > source.center().x;
    let placed = if crowded {
        pos2(on_grid(source.right_center() + vec2(GAP - extent.left(), 0.0)).x, at.y)
    } else {
        at
    };
    add(
        project,
        workflow,
        stencil,
        placed,
        make_room(workflow, at.x, extent.translate(placed.to_vec2())),
        Tie::Into(&flow.id),
    )
}

/// Adds a stencil after the selected node, or into the selected flow.
///
/// After a node that leads on to one other, it goes between them. After a split it starts a branch.
pub fn append(
    project: &Project,
    workflow: &Workflow,
    diagram: &Diagram,
    selection: &Selection,
    stencil: Stencil,
) -> Option<Change> {
    if let Some(flow) = selection.only_connector() {
        let points = &diagram.connectors[diagram.connector(flow)?].points;
        let longest = points
            .windows(2)
            .max_by(|a, b| (a[0].x - a[1].x).abs().total_cmp(&(b[0].x - b[1].x).abs()))?;
        return Some(place(
            project,
            workflow,
            stencil,
            longest[0].lerp(longest[1], 0.5).round(),
            Some(flow),
        ));
    }
    let node = workflow.nodes.get(selection.only_figure()?)?;
    let (from, extent) = (rect(node), extent(&stencil.fragment(workflow)));
    if stencil == Stencil::Boundary {
        let others = workflow
            .nodes
            .iter()
            .filter(|it| it.boundary().is_some_and(|boundary| boundary.on == node.id))
            .count();
        let at = from.right_bottom() - vec2((40.0 * others as f32).min(from.width()), 0.0);
        return Some(add(project, workflow, stencil, at, Vec::new(), Tie::Loose));
    }
    let at = pos2(on_grid(from.right_center() + vec2(GAP - extent.left(), 0.0)).x, from.center().y);
    if let Some(flow) = way_on(workflow, node).filter(|_| stencil.splices()) {
        let room = make_room(workflow, from.right() + 1.0, extent.translate(at.to_vec2()));
        return Some(add(project, workflow, stencil, at, room, Tie::Into(&flow.id)));
    }
    Some(add(
        project,
        workflow,
        stencil,
        clear_below(diagram, extent, at),
        Vec::new(),
        Tie::After(&node.id),
    ))
}

/// The one flow by which cases go on from a node that is no split.
fn way_on<'a>(workflow: &'a Workflow, node: &'a Node) -> Option<&'a Flow> {
    let is_gateway = node.kind.is_gateway();
    let leads_back = |flow: &Flow| {
        workflow.nodes.get(&flow.to).is_some_and(|to| rect(to).center().x < rect(node).center().x)
    };
    let outgoing: Vec<&Flow> = workflow.outgoing(&node.id).collect();
    match outgoing[..] {
        [only] if !is_gateway || workflow.incoming(&node.id).count() > 1 => Some(only),
        // The tail of a loop has a way back and a way on.
        [first, second] if is_gateway && leads_back(first) != leads_back(second) => {
            Some(if leads_back(first) { second } else { first })
        }
        _ => None,
    }
}

/// Pastes around a point, or else just below where the fragment was, clear of what is there.
pub fn paste(
    project: &Project,
    workflow: &Workflow,
    diagram: &Diagram,
    fragment: &Fragment,
    at: Option<Pos2>,
) -> Change {
    let offset = paste_offset(diagram, extent(fragment), at);
    let (edits, ids) = fragment.paste(project, workflow, offset, None);
    let select = Some(fragment.nodes.iter().map(|node| ids[&node.id].clone()).collect());
    Change { select, reveal: true, ..Change::new("Paste", edits) }
}

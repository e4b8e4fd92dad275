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
    WorkflowStencil,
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

/// How a new stencil is connected: not at all, after a node, or into a flow.
enum Attachment<'a> {
    Loose,
    After(&'a Id),
    Into(&'a Id),
}

/// Adds a stencil at a point, after the edits that make `room` for it.
fn add(
    project: &Project,
    workflow: &Workflow,
    stencil: WorkflowStencil,
    at: Pos2,
    room: Vec<WorkflowEdit>,
    attachment: Attachment,
) -> Change {
    let mut fragment = stencil.fragment(workflow);
    let host = around(workflow, at, 20.0, |node| node.kind.is_host())
        .filter(|_| stencil == WorkflowStencil::Boundary);
    let neighbour = match attachment {
        Attachment::Loose => host,
        Attachment::After(node) => workflow.nodes.get(node),
        Attachment::Into(flow) => {
            workflow.flows.get(flow).and_then(|flow| workflow.nodes.get(&flow.from))
        }
    };
    let scope = match neighbour {
        Some(node) => node.within.as_ref(),
        None if stencil == WorkflowStencil::Process => None,
        None => around(workflow, at, 0.0, |node| node.kind.is_scope()).map(|node| &node.id),
    };
    let pool = lane_pool(project, workflow, at);
    fragment.pools = pool.iter().filter_map(|id| project.pools.get(id)).cloned().collect();
    for node in fragment.nodes.iter_mut() {
        match &mut node.kind {
            Kind::Activity(activity) => activity.pool.clone_from(&pool),
            Kind::Boundary(event) => event.on = host.map(|it| it.id.clone()).unwrap_or_default(),
            _ => {}
        }
    }
    let (pasted, ids) = fragment.paste(project, workflow, at.to_vec2(), scope);
    let last = fragment.nodes.iter().rposition(|node| node.within.is_none()).unwrap_or(0);
    let [entry, exit] = [0, last].map(|index| ids[&fragment.nodes[index].id].clone());
    let attachment = match attachment {
        Attachment::Loose => None,
        Attachment::After(from) => Some(WorkflowEdit::AddFlow(Flow {
            from: from.clone(),
            to: entry.clone(),
            ..Flow::default()
        })),
        Attachment::Into(flow) => Some(WorkflowEdit::Splice(flow.clone(), [entry.clone(), exit])),
    };
    let within = |edit| Edit::In(workflow.id.clone(), edit);
    let named =
        fragment.nodes.iter().find(|node| node.activity().is_some() || !node.kind.is_step());
    let select = Some([named.map_or(entry, |node| ids[&node.id].clone())].into_iter().collect());
    let edits = room.into_iter().map(within).chain(pasted).chain(attachment.map(within)).collect();
    Change { select, reveal: true, rename: named.is_some(), ..Change::new("Add", edits) }
}

/// Moves all that lies right of `after` further right, if any of it would be within `needed`.
/// Containers that span the gap grow by as much.
fn make_room(workflow: &Workflow, after: f32, needed: Rect) -> Vec<WorkflowEdit> {
    let spans = |node: &Node| shape(node).is_container() && rect(node).x_range().contains(after);
    let host = |node: &Node| {
        rect(node.boundary().and_then(|it| workflow.nodes.get(&it.on)).unwrap_or(node))
    };
    let right =
        || workflow.nodes.iter().filter(|node| host(node).center().x > after && !spans(node));
    let needed = needed.expand2(vec2(GAP - GRID, GRID));
    let in_the_way = right().map(rect).filter(|rect| rect.intersects(needed));
    let Some(first) = in_the_way.map(|it| it.left()).reduce(f32::min) else { return Vec::new() };
    let by = vec2(((needed.right() + GRID - first) / GRID).ceil() * GRID, 0.0);
    let growing =
        || workflow.nodes.iter().filter(|node| spans(node) && rect(node).right() > needed.left());
    let places = right().map(|node| (node, by)).chain(growing().map(|node| (node, by / 2.0)));
    let places = places.map(|(node, by)| (node.id.clone(), rect(node).center() + by));
    let resized = growing().map(|it| WorkflowEdit::Resize(it.id.clone(), rect(it).size() + by));
    resized.chain([WorkflowEdit::Place(places.collect())]).collect()
}

/// Puts a stencil down at a point, perhaps into a flow.
pub fn place(
    project: &Project,
    workflow: &Workflow,
    stencil: WorkflowStencil,
    at: Pos2,
    into: Option<&Id>,
) -> Change {
    let Some(flow) = into.and_then(|id| workflow.flows.get(id)) else {
        return add(project, workflow, stencil, at, Vec::new(), Attachment::Loose);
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
    let room = make_room(workflow, at.x, extent.translate(placed.to_vec2()));
    add(project, workflow, stencil, placed, room, Attachment::Into(&flow.id))
}

/// Adds a stencil after the selected node, or into the selected flow.
///
/// After a node that leads on to one other, it goes between them. After a split it starts a branch.
pub fn append(
    project: &Project,
    workflow: &Workflow,
    diagram: &Diagram,
    selection: &Selection,
    stencil: WorkflowStencil,
) -> Option<Change> {
    if let Some(flow) = selection.only_connector() {
        let points = &diagram.connectors[diagram.connector(flow)?].points;
        let longest = points
            .windows(2)
            .max_by(|a, b| (a[0].x - a[1].x).abs().total_cmp(&(b[0].x - b[1].x).abs()))?;
        let middle = longest[0].lerp(longest[1], 0.5).round();
        return Some(place(project, workflow, stencil, middle, Some(flow)));
    }
    let node = workflow.nodes.get(selection.only_figure()?)?;
    let (from, extent) = (rect(node), extent(&stencil.fragment(workflow)));
    if stencil == WorkflowStencil::Boundary {
        let events = workflow.nodes.iter().filter_map(Node::boundary);
        let others = events.filter(|boundary| boundary.on == node.id).count();
        let at = from.right_bottom() - vec2((40.0 * others as f32).min(from.width()), 0.0);
        return Some(add(project, workflow, stencil, at, Vec::new(), Attachment::Loose));
    }
    let at = pos2(on_grid(from.right_center() + vec2(GAP - extent.left(), 0.0)).x, from.center().y);
    if stencil.splices()
        && let Some(flow) = way_on(workflow, node)
    {
        let room = make_room(workflow, from.right() + 1.0, extent.translate(at.to_vec2()));
        return Some(add(project, workflow, stencil, at, room, Attachment::Into(&flow.id)));
    }
    let at = clear_below(diagram, extent, at);
    Some(add(project, workflow, stencil, at, Vec::new(), Attachment::After(&node.id)))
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

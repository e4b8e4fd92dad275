//! Lays out a workflow: each scope by itself, innermost first, and then as one node of its own scope.

use std::collections::HashMap;

use emath::{Pos2, Rect, Vec2, pos2, vec2};
use slackline_base::items::Id;
use slackline_view::diagram::lay_out;

use super::rect;
use crate::{
    edit::WorkflowEdit,
    model::{Kind, Node, Workflow},
};

/// The space between the edge of a scope and what is in it. The left has room for names.
const INSET: Vec2 = vec2(60.0, 30.0);
const LANE_INDENT: f32 = 30.0;
const ROW: f32 = 40.0;

/// A rectangle for each node and a route for each flow. Until every scope has been arranged, they
/// are relative to the corner of their own scope.
struct NestedLayout<'a> {
    workflow: &'a Workflow,
    rects: Vec<Rect>,
    routes: Vec<Vec<Pos2>>,
}

/// The edits that lay a whole workflow out afresh.
pub fn tidy(workflow: &Workflow) -> Vec<WorkflowEdit> {
    let NestedLayout { rects, routes, .. } = NestedLayout::new(workflow);
    let nodes = || workflow.nodes.iter().zip(&rects);
    let resized = nodes().filter(|(node, new)| (rect(node).size() - new.size()).length() > 0.5);
    let mut edits: Vec<_> =
        resized.map(|(node, new)| WorkflowEdit::Resize(node.id.clone(), new.size())).collect();
    let places = nodes().map(|(node, rect)| (node.id.clone(), rect.center())).collect();
    let routes = workflow.flows.iter().map(|flow| flow.id.clone()).zip(routes).collect();
    edits.extend([WorkflowEdit::Place(places), WorkflowEdit::Route(routes)]);
    edits
}

impl<'a> NestedLayout<'a> {
    fn new(workflow: &'a Workflow) -> Self {
        // A scope is known by the index of its node. The index after the last stands for the top level.
        let (nodes, top) = (&workflow.nodes, workflow.nodes.len());
        let scope_of =
            |node: &Node| node.within.as_ref().and_then(|id| nodes.position(id)).unwrap_or(top);
        let (mut members, mut flows) = (vec![Vec::new(); top + 1], vec![Vec::new(); top + 1]);
        for (index, node) in nodes.iter().enumerate() {
            members[scope_of(node)].push(index);
        }
        for (index, flow) in workflow.flows.iter().enumerate().filter(|(_, it)| it.is_sequence()) {
            if let Some(from) = nodes.get(&flow.from) {
                flows[scope_of(from)].push(index);
            }
        }
        let (mut scopes, mut next) = (vec![top], 0);
        while let Some(&scope) = scopes.get(next) {
            scopes.extend(members[scope].iter().filter(|&&node| !members[node].is_empty()));
            next += 1;
        }

        let mut layout = Self {
            workflow,
            rects: nodes.iter().map(rect).collect(),
            routes: vec![Vec::new(); workflow.flows.len()],
        };
        for &scope in scopes.iter().rev() {
            let size = layout.arrange(&members[scope], &flows[scope]);
            if scope != top {
                layout.rects[scope] = Rect::from_min_size(Pos2::ZERO, size);
            }
        }
        for &scope in &scopes[1..] {
            let corner = layout.rects[scope].min.to_vec2();
            for &node in &members[scope] {
                layout.rects[node] = layout.rects[node].translate(corner);
            }
            for &flow in &flows[scope] {
                layout.routes[flow].iter_mut().for_each(|point| *point += corner);
            }
        }
        layout
    }

    /// Places the members of one scope, and returns the size that holds them.
    fn arrange(&mut self, members: &[usize], flows: &[usize]) -> Vec2 {
        let (nodes, workflow) = (&self.workflow.nodes, self.workflow);
        let host = |node: usize| {
            let host = nodes.position(&nodes[node].boundary()?.on)?;
            (nodes[host].kind.is_host() && nodes[host].within == nodes[node].within).then_some(host)
        };
        let (lanes, others): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|&&node| nodes[node].kind == Kind::Lane);
        let (attached, free): (Vec<usize>, Vec<usize>) =
            others.into_iter().partition(|&node| host(node).is_some());
        let local: HashMap<usize, usize, foldhash::fast::RandomState> =
            free.iter().copied().zip(0..).collect();
        let end = |id: &Id| {
            nodes.position(id).and_then(|node| local.get(&host(node).unwrap_or(node)).copied())
        };
        let edge = |&flow: &usize| {
            Some((flow, [end(&workflow.flows[flow].from)?, end(&workflow.flows[flow].to)?]))
        };
        let (flows, edges): (Vec<usize>, Vec<[usize; 2]>) = flows.iter().filter_map(edge).unzip();

        let layout =
            lay_out(&free.iter().map(|&node| self.rects[node].size()).collect::<Vec<_>>(), &edges);
        let mut all = Rect::from_pos(Pos2::ZERO);
        for (&node, centre) in free.iter().zip(layout.centres) {
            self.rects[node].set_center(centre + INSET - vec2(30.0, 30.0));
            all = all.union(self.rects[node]);
        }
        for (flow, route) in flows.into_iter().zip(layout.routes) {
            // Lanes move the nodes again, and the flow of a boundary event was routed from its host.
            let from = nodes.get(&workflow.flows[flow].from);
            if lanes.is_empty() && from.is_some_and(|from| from.boundary().is_none()) {
                self.routes[flow] =
                    route.into_iter().map(|point| point + INSET - vec2(30.0, 30.0)).collect();
                all = all.union(Rect::from_points(&self.routes[flow]));
            }
        }
        let mut size = all.max.to_vec2() + Vec2::splat(ROW);
        if !lanes.is_empty() {
            size.y = self.stack_lanes(lanes, &free, size.x);
        }
        let mut counts: HashMap<usize, f32> = HashMap::new();
        for (node, host) in attached.into_iter().filter_map(|node| Some((node, host(node)?))) {
            let count = counts.entry(host).and_modify(|count| *count += 1.0).or_default();
            let at = self.rects[host].right_bottom() - vec2(40.0 * *count, 0.0);
            self.rects[node].set_center(at);
        }
        size
    }

    /// Keeps each node in its lane: a lane gets the rows that its nodes use. Returns the whole height.
    fn stack_lanes(&mut self, mut lanes: Vec<usize>, members: &[usize], width: f32) -> f32 {
        let before = |node: usize| rect(&self.workflow.nodes[node]);
        lanes.sort_by(|&a, &b| before(a).top().total_cmp(&before(b).top()));
        let lane_of = |node: usize| {
            let centre = before(node).center();
            lanes.iter().rposition(|&lane| before(lane).contains(centre)).unwrap_or(0)
        };
        let mut order: Vec<(usize, f32, usize)> =
            members.iter().map(|&it| (lane_of(it), self.rects[it].center().y, it)).collect();
        order.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let (mut rows, mut bottom) =
            (order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).peekable(), 0.0);
        for (number, &lane) in lanes.iter().enumerate() {
            let top = bottom;
            while let Some(row) = rows.next_if(|row| row[0].0 == number) {
                let height =
                    row.iter().map(|it| self.rects[it.2].height()).fold(0.0, f32::max) + 1.5 * ROW;
                for &(_, _, node) in row {
                    let x = self.rects[node].center().x;
                    self.rects[node].set_center(pos2(x, bottom + height / 2.0));
                }
                bottom += height;
            }
            bottom = bottom.max(top + 2.0 * ROW);
            self.rects[lane] = Rect::from_min_max(pos2(LANE_INDENT, top), pos2(width, bottom));
        }
        bottom
    }
}

/// Gives a position to every node that has none. Those that have one keep it.
pub fn place_missing(workflow: &mut Workflow) {
    if workflow.nodes.iter().all(|node| node.at.is_some()) {
        return;
    }
    // A scope without a position is put around those of its contents that have one.
    let mut contents: HashMap<Id, Rect> = HashMap::new();
    for node in workflow.nodes.iter().filter(|node| node.at.is_some()) {
        if let Some(scope) = &node.within {
            let all = contents.entry(scope.clone()).or_insert(rect(node));
            *all = all.union(rect(node));
        }
    }
    for (id, all) in contents {
        if let Some(scope) = workflow.nodes.get_mut(&id)
            && scope.at.is_none()
        {
            (scope.at, scope.size) = (Some(all.center()), Some(all.size() + 2.0 * INSET));
        }
    }

    let placed =
        workflow.nodes.iter().filter(|node| node.at.is_some()).map(rect).reduce(Rect::union);
    let offset = placed.map_or(Vec2::ZERO, |placed| vec2(placed.left(), placed.bottom() + 20.0));
    let mut missing = workflow.clone();
    missing.nodes.retain(|node| node.at.is_none());
    let NestedLayout { rects, routes, .. } = NestedLayout::new(&missing);
    for (node, new) in missing.nodes.iter().zip(rects) {
        let is_container = node.kind.is_scope() || node.kind == Kind::Lane;
        let size = if is_container { Some(new.size()) } else { node.size };
        workflow.nodes.put(Node { at: Some(new.center() + offset), size, ..node.clone() });
    }
    for (flow, route) in workflow.flows.iter_mut().zip(routes) {
        if missing.nodes.contains(&flow.from) || missing.nodes.contains(&flow.to) {
            flow.route = route.into_iter().map(|point| point + offset).collect();
        }
    }
}

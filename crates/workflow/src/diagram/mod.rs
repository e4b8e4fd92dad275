//! The picture of a workflow.
//!
//! Invariant: figure `i` is node `i`, and connector `i` is flow `i`.

mod tidy;

use emath::{Rect, Vec2, vec2};
use slackline_base::units::Share;
use slackline_view::diagram::{Connector, Diagram, Figure, Glyph, Line, Router, Shape, text};
pub use tidy::{place_missing, tidy};

use crate::model::{Flow, FlowKind, Kind, Node, Workflow, odds};

/// How a node is drawn.
pub fn shape(node: &Node) -> Shape {
    match &node.kind {
        Kind::Start => Shape::Circle,
        Kind::End | Kind::Terminate | Kind::Raise(_) => Shape::BoldCircle,
        Kind::Activity(_) => Shape::Box,
        Kind::Delay(_) | Kind::Milestone | Kind::Jump(_) => Shape::Ring,
        Kind::Boundary(boundary) => Shape::Tag { solid: boundary.interrupts },
        Kind::Exclusive | Kind::Parallel | Kind::Inclusive | Kind::EventBased => Shape::Diamond,
        // A small one is collapsed, and its contents are drawn elsewhere.
        Kind::SubProcess if node.size.is_none_or(|size| size.x > 200.0 || size.y > 130.0) => {
            Shape::Frame
        }
        Kind::Call(_) if node.size.is_some_and(|size| size.x > 200.0 && size.y > 100.0) => {
            Shape::Frame
        }
        Kind::SubProcess | Kind::Call(_) => Shape::Box,
        Kind::Process | Kind::Lane => Shape::Band,
        Kind::Note => Shape::Sheet,
    }
}

fn glyph(node: &Node) -> Option<Glyph> {
    Some(match (&node.kind, &*node.style) {
        (Kind::Exclusive, _) => Glyph::Cross,
        (Kind::Parallel, _) => Glyph::Plus,
        (Kind::Inclusive, _) => Glyph::Hoop,
        (Kind::EventBased, _) => Glyph::Pentagon,
        (Kind::Terminate, _) => Glyph::Disc,
        (Kind::SubProcess | Kind::Call(_), _) | (_, "subProcess" | "callActivity") => Glyph::Plus,
        (Kind::Jump(_), _) | (_, "link") => Glyph::Arrow,
        (Kind::Activity(_) | Kind::Process, _) => return None,
        (_, "message") => Glyph::Envelope,
        (Kind::Raise(_), _) | (_, "error") => Glyph::Bolt,
        (_, "signal" | "escalation") => Glyph::Triangle,
        (_, "timer") | (Kind::Delay(_), "") => Glyph::Clock,
        (Kind::Boundary(boundary), "") if boundary.after.is_some() => Glyph::Clock,
        (Kind::Boundary(_), "") => Glyph::Bolt,
        _ => return None,
    })
}

/// Where a node is drawn.
pub fn rect(node: &Node) -> Rect {
    let size = node.size.unwrap_or_else(|| shape(node).size());
    Rect::from_center_size(node.at.unwrap_or_default(), size)
}

/// Draws a workflow, routing the flows that have no route of their own.
pub fn diagram(workflow: &Workflow) -> Diagram {
    let nodes = &workflow.nodes;
    let owner =
        |node: &Node| nodes.position(node.boundary().map(|it| &it.on).or(node.within.as_ref())?);
    let figure = |node: &Node| Figure {
        id: node.id.clone(),
        rect: rect(node),
        shape: shape(node),
        glyph: glyph(node),
        noun: node.kind.noun(),
        label: if node.name.is_empty() && node.activity().is_some() {
            node.label()
        } else {
            node.name.clone()
        },
        label_at: node.label_at.or_else(|| beside_boundary(workflow, node)),
        owner: owner(node),
    };
    let mut diagram = Diagram::of(nodes.iter().map(figure).collect());
    let router = Router::new(&diagram.obstacles);
    let mut branches = vec![Vec::new(); nodes.len()];
    for (index, flow) in workflow.flows.iter().enumerate() {
        let ends = [&flow.from, &flow.to].map(|node| nodes.position(node).unwrap_or(0));
        let routed = flow.route.len() > 1;
        let [from, to] = ends.map(|end| diagram.figures[end].terminal());
        let points = if routed { flow.route.clone() } else { router.route(from, to) };
        let line = match flow.kind {
            FlowKind::Sequence => Line::Solid,
            FlowKind::Message => Line::Dashed,
            FlowKind::Association => Line::Dotted,
        };
        if line == Line::Solid && nodes[ends[0]].kind.has_odds() {
            branches[ends[0]].push(index);
        }
        let label =
            if flow.endless.is_some() { format!("∞ {}", flow.name) } else { flow.name.clone() };
        let (id, label_at) = (flow.id.clone(), flow.label_at.filter(|_| routed));
        let bounds = Rect::from_points(&points);
        diagram.connectors.push(Connector { id, ends, bounds, points, line, label, label_at });
    }
    for (node, branches) in nodes.iter().zip(branches).filter(|(_, branches)| branches.len() > 1) {
        let flows: Vec<&Flow> = branches.iter().map(|&flow| &workflow.flows[flow]).collect();
        for (branch, odds) in branches.into_iter().zip(odds(&node.kind, &flows)) {
            let label = &mut diagram.connectors[branch].label;
            *label += &format!("{}{}", if label.is_empty() { "" } else { " " }, Share(odds));
        }
    }
    debug_assert_eq!(diagram.figures.len(), nodes.len());
    diagram
}

/// Where the name of a boundary event goes. Flows leave the event downwards, so the name goes to its
/// right. It is level with an event at the corner of the host, and below the host otherwise.
fn beside_boundary(workflow: &Workflow, node: &Node) -> Option<Vec2> {
    let host = rect(workflow.nodes.get(&node.boundary()?.on)?);
    let half = text::width(&node.name, 11.0).min(100.0) / 2.0;
    let is_at_corner = rect(node).right() > host.right();
    Some(if is_at_corner { vec2(24.0 + half, 0.0) } else { vec2(10.0 + half, 30.0) })
}

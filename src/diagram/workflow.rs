//! The picture of a workflow.
//!
//! Invariant: figure `i` is node `i`, and connector `i` is flow `i`.

use emath::{Pos2, Rect, Vec2, vec2};

use super::{Connector, Diagram, Figure, Obstacles, Router, Shape, lay_out};
use crate::{
    items::Id,
    project::WorkflowEdit,
    units::Share,
    workflow::{Flow, Kind, Node, Workflow, probabilities},
};

/// How a node of this kind is drawn.
pub fn shape(kind: &Kind) -> Shape {
    match kind {
        Kind::Start => Shape::Circle,
        Kind::End => Shape::BoldCircle,
        Kind::Activity(_) => Shape::Box,
        Kind::Exclusive => Shape::CrossDiamond,
        Kind::Parallel => Shape::PlusDiamond,
        Kind::Note => Shape::Sheet,
    }
}

/// Where a node is drawn.
pub fn rect(node: &Node) -> Rect {
    Rect::from_center_size(
        node.at.unwrap_or_default(),
        node.size.unwrap_or(shape(&node.kind).size()),
    )
}

fn ends(workflow: &Workflow, flow: &Flow) -> [usize; 2] {
    [&flow.from, &flow.to].map(|node| workflow.nodes.position(node).unwrap_or(0))
}

/// Draws a workflow, routing the flows that have no route of their own.
pub fn diagram(workflow: &Workflow) -> Diagram {
    let figure = |node: &Node| Figure {
        id: node.id.clone(),
        rect: rect(node),
        shape: shape(&node.kind),
        noun: node.kind.noun(),
        label: if node.name.is_empty() && node.activity().is_some() {
            node.label()
        } else {
            node.name.clone()
        },
    };
    let figures: Vec<Figure> = workflow.nodes.iter().map(figure).collect();
    let obstacles: Obstacles = figures.iter().map(|figure| figure.rect).collect();
    let router = Router::new(&obstacles);
    let connector = |flow: &Flow| {
        let ends = ends(workflow, flow);
        let points = match flow.route.len() {
            0 | 1 => router.route(figures[ends[0]].terminal(), figures[ends[1]].terminal()),
            _ => flow.route.clone(),
        };
        Connector {
            id: flow.id.clone(),
            ends,
            bounds: Rect::from_points(&points),
            points,
            label: flow.name.clone(),
        }
    };
    let mut connectors: Vec<Connector> = workflow.flows.iter().map(connector).collect();

    let outgoing = workflow.flows_by_source();
    for (_, flows) in
        workflow.nodes.iter().zip(outgoing).filter(|(node, it)| node.kind.chooses() && it.len() > 1)
    {
        for (flow, probability) in flows.iter().zip(probabilities(&flows)) {
            if let Some(index) = workflow.flows.position(&flow.id) {
                connectors[index].label =
                    format!("{} {}", flow.name, Share(probability)).trim().to_owned();
            }
        }
    }
    Diagram { figures, connectors, obstacles }
}

/// The edits that lay a whole workflow out afresh, with its notes below it.
pub fn tidy(workflow: &Workflow) -> [WorkflowEdit; 2] {
    let sizes: Vec<Vec2> = workflow.nodes.iter().map(|node| rect(node).size()).collect();
    let edges: Vec<[usize; 2]> = workflow.flows.iter().map(|flow| ends(workflow, flow)).collect();
    let layout = lay_out(&sizes, &edges);
    [
        WorkflowEdit::Place(
            workflow.nodes.iter().map(|node| node.id.clone()).zip(layout.centres).collect(),
        ),
        WorkflowEdit::Route(
            workflow.flows.iter().map(|flow| flow.id.clone()).zip(layout.routes).collect(),
        ),
    ]
}

/// Gives a position to every node that has none. Those that have one keep it.
pub fn place_missing(workflow: &mut Workflow) {
    let placed =
        workflow.nodes.iter().filter(|node| node.at.is_some()).map(rect).reduce(Rect::union);
    if workflow.nodes.iter().all(|node| node.at.is_some()) {
        return;
    }
    let mut missing = workflow.clone();
    missing.nodes.retain(|node| node.at.is_none());
    let nodes = missing.nodes.clone();
    missing.flows.retain(|flow| nodes.contains(&flow.from) && nodes.contains(&flow.to));
    let offset = placed.map_or(Vec2::ZERO, |placed| vec2(placed.left(), placed.bottom() + 20.0));
    let [WorkflowEdit::Place(places), WorkflowEdit::Route(routes)] = tidy(&missing) else { return };
    for (id, at) in places {
        workflow.nodes.get_mut(&id).into_iter().for_each(|node| node.at = Some(at + offset));
    }
    let moved = |route: Vec<Pos2>| route.into_iter().map(|point| point + offset).collect();
    let mut routes: std::collections::HashMap<Id, Vec<Pos2>> = routes.into_iter().collect();
    workflow.flows.update(
        |flow| nodes.contains(&flow.from) || nodes.contains(&flow.to),
        |flow| flow.route = routes.remove(&flow.id).map(moved).unwrap_or_default(),
    );
}

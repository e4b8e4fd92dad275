//! Refuses the graphs that cannot even be drawn.

use slackline_base::{edit::is_on_canvas, files::Fault, items::Items};

use crate::model::{Flow, Node, Workflow};

/// Refuses what cannot even be drawn. All other problems show on the canvas.
pub fn check_graph(nodes: &Items<Node>, flows: &Items<Flow>) -> Result<(), Fault> {
    const OFF_CANVAS: &str = "a position or size is out of range. Correct it, or leave it out";
    if nodes.len().max(flows.len() / 4) > Workflow::MAX_NODES {
        let fault = "a workflow is over the limit of 100,000 nodes or 400,000 flows. Split it";
        return Err(Fault::new(fault));
    }
    if let Some(node) = nodes.iter().find(|node| !node.is_in_range()) {
        return Err(Fault::at(format_args!("node \"{}\"", node.id), OFF_CANVAS));
    }
    if let Some(node) = nodes.iter().find(|node| !is_well_nested(nodes, node)) {
        let fault = "`within` must name a sub-process or a process, at most 100 deep and never itself. Correct it";
        return Err(Fault::at(format_args!("node \"{}\"", node.id), fault));
    }
    for flow in flows.iter() {
        let place = format_args!("flow from \"{}\" to \"{}\"", flow.from, flow.to);
        if let Some(end) = [&flow.from, &flow.to].into_iter().find(|end| !nodes.contains(end)) {
            let fault = format!("no node has the id \"{end}\". Correct the id, or add the node");
            return Err(Fault::at(place, fault));
        }
        let label = flow.label_at.map(|it| it.to_pos2());
        if !flow.route.iter().copied().chain(label).all(is_on_canvas) {
            return Err(Fault::at(place, OFF_CANVAS));
        }
    }
    Ok(())
}

/// Whether everything that a node is within exists and can hold nodes, and is not nested too deep.
fn is_well_nested<'a>(nodes: &'a Items<Node>, mut node: &'a Node) -> bool {
    for _ in 0..=Workflow::MAX_DEPTH {
        let Some(id) = &node.within else { return true };
        match nodes.get(id) {
            Some(scope) if scope.kind.is_scope() => node = scope,
            _ => return false,
        }
    }
    false
}

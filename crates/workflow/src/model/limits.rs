//! Refuses the graphs that cannot even be drawn.

use slackline_base::{edit::is_on_canvas, files::Fault, items::Items};

use crate::model::{Flow, Node, Workflow};

/// Refuses what cannot even be drawn. All other problems show on the canvas.
pub fn check_graph(nodes: &Items<Node>, flows: &Items<Flow>) -> Result<(), Fault> {
    const OFF_CANVAS: &str = "a position or size is out of range. Correct it, or leave it out";
    if nodes.len().max(flows.len() / 4) > Workflow::MAX_NODES {
        return Err(Fault::new(
            "a workflow is over the limit of 100,000 nodes or 400,000 flows. Split it",
        ));
    }
    if let Some(node) = nodes.iter().find(|node| !node.is_in_range()) {
        return Err(Fault::at(format_args!("node \"{}\"", node.id), OFF_CANVAS));
    }
    for node in nodes.iter() {
        let around = std::iter::successors(Some(Some(node)), |node| {
            Some(nodes.get((*node)?.within.as_ref()?))
        });
        let sound = |(depth, scope): (usize, Option<&Node>)| {
            depth <= Workflow::MAX_DEPTH && scope.is_some_and(|it| it.kind.is_scope())
        };
        if !around.enumerate().skip(1).all(sound) {
            let fault = "`within` must name a sub-process or a process, at most 100 deep and never itself. Correct it";
            return Err(Fault::at(format_args!("node \"{}\"", node.id), fault));
        }
    }
    for flow in flows.iter() {
        let place = format_args!("flow from \"{}\" to \"{}\"", flow.from, flow.to);
        if let Some(end) = [&flow.from, &flow.to].into_iter().find(|end| !nodes.contains(end)) {
            return Err(Fault::at(
                place,
                format_args!("no node has the id \"{end}\". Correct the id, or add the node"),
            ));
        } else if !flow
            .route
            .iter()
            .copied()
            .chain(flow.label_at.map(|it| it.to_pos2()))
            .all(is_on_canvas)
        {
            return Err(Fault::at(place, OFF_CANVAS));
        }
    }
    Ok(())
}

//! Ids that XML allows. One that is legal and free is kept as it is.

use slackline_base::{files::xml::Taken, items::Id};
use slackline_workflow::{Flow, Node, Workflow};

/// The ids of a workflow's nodes and flows in a BPMN file, in their order.
pub struct Ids {
    pub nodes: Vec<String>,
    pub flows: Vec<String>,
    pub(super) taken: Taken,
}

impl Ids {
    /// For a file whose ids are `taken`. The nodes and flows that it has already keep theirs.
    pub(super) fn among(
        workflow: &Workflow,
        mut taken: Taken,
        has_node: impl Fn(&Node) -> bool,
        has_flow: impl Fn(&Flow) -> bool,
    ) -> Self {
        let mut id = |id: &Id, kept| if kept { id.to_string() } else { taken.claim(id.as_str()) };
        let nodes = workflow.nodes.iter().map(|node| id(&node.id, has_node(node))).collect();
        let flows = workflow.flows.iter().map(|flow| id(&flow.id, has_flow(flow))).collect();
        Self { nodes, flows, taken }
    }
}

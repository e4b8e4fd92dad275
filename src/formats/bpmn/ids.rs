//! Ids that XML allows. One that is legal and free is kept as it is.

use crate::{formats::xml::Taken, workflow::Workflow};

/// The ids of a workflow's nodes and flows in a BPMN file, in their order.
pub struct Ids {
    pub nodes: Vec<String>,
    pub flows: Vec<String>,
    pub(super) taken: Taken,
}

impl Ids {
    pub fn of(workflow: &Workflow) -> Self {
        let mut taken = Taken::default();
        let nodes = workflow.nodes.iter().map(|node| taken.claim(node.id.as_str())).collect();
        let flows = workflow.flows.iter().map(|flow| taken.claim(flow.id.as_str())).collect();
        Self { nodes, flows, taken }
    }
}

//! Ids that XML allows. One that is legal and free is kept as it is.

use std::collections::HashSet;

use crate::workflow::Workflow;

/// The ids of a workflow's nodes and flows in a BPMN file, in their order.
pub struct Ids {
    pub nodes: Vec<String>,
    pub flows: Vec<String>,
    pub(super) taken: Taken,
}

#[derive(Default)]
pub(super) struct Taken(HashSet<String>);

impl Ids {
    pub fn of(workflow: &Workflow) -> Self {
        let mut taken = Taken::default();
        let nodes = workflow.nodes.iter().map(|node| taken.claim(node.id.as_str())).collect();
        let flows = workflow.flows.iter().map(|flow| taken.claim(flow.id.as_str())).collect();
        Self { nodes, flows, taken }
    }
}

impl Taken {
    /// A legal id like `wanted` that has not been given out before.
    pub fn claim(&mut self, wanted: &str) -> String {
        let legal =
            |it: char| if it.is_ascii_alphanumeric() || "_-.".contains(it) { it } else { '_' };
        let mut stem: String = wanted.chars().map(legal).collect();
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            stem.insert(0, '_');
        }
        let mut id = stem.clone();
        let mut number = self.0.len();
        while !self.0.insert(id.clone()) {
            number += 1;
            id = format!("{stem}_{number}");
        }
        id
    }
}

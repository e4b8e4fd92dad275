//! A part of a workflow, copied so that it can be pasted into any project.

use std::collections::HashMap;

use emath::{Rect, Vec2};
use serde::{Deserialize, Serialize};

use super::{Edit, Project, WorkflowEdit};
use crate::{
    items::{Id, Items},
    workflow::{Flow, Node, Pool, Workflow},
};

/// Some nodes, the flows between them, and the pools they use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fragment {
    /// The pools that its activities use.
    pub pools: Items<Pool>,
    /// Its nodes.
    pub nodes: Items<Node>,
    /// The flows that have both ends in it.
    pub flows: Items<Flow>,
}

impl Fragment {
    /// Copies the nodes that `pick` accepts.
    pub fn copy(project: &Project, workflow: &Workflow, pick: impl Fn(&Id) -> bool) -> Self {
        let nodes: Items<Node> =
            workflow.nodes.iter().filter(|node| pick(&node.id)).cloned().collect();
        let inner = workflow.flows.iter().filter(|flow| pick(&flow.from) && pick(&flow.to));
        let pools = nodes.iter().filter_map(Node::activity).flat_map(|activity| activity.pools());
        let pools = pools.filter_map(|pool| project.pools.get(pool)).cloned().collect();
        Self { pools, flows: inner.cloned().collect(), nodes }
    }

    /// The box around the centres of its nodes.
    pub fn extent(&self) -> Rect {
        Rect::from_points(&self.nodes.iter().filter_map(|node| node.at).collect::<Vec<_>>())
    }

    /// The edits that add a copy, moved by `offset`, and the copies' ids by their originals'.
    ///
    /// A pool is taken to be the project's own if that has one of the same name.
    pub fn paste(
        &self,
        project: &Project,
        workflow: &Workflow,
        offset: Vec2,
    ) -> (Vec<Edit>, HashMap<Id, Id>) {
        let mut edits = Vec::new();
        let mut pools = project.pools.clone();
        let by_name: HashMap<String, &Id> =
            project.pools.iter().map(|it| (it.label(), &it.id)).collect();
        let mut pool_ids = HashMap::new();
        for pool in self.pools.iter() {
            let same = project.pools.get(&pool.id).filter(|own| own.label() == pool.label());
            let known = same.map(|own| &own.id).or(by_name.get(&pool.label()).copied());
            let id = known.cloned().unwrap_or_else(|| {
                let id = pools.add(pool.clone());
                edits.push(Edit::PutPool(Pool {
                    id: id.clone(),
                    name: pool.label(),
                    ..pool.clone()
                }));
                id
            });
            pool_ids.insert(&pool.id, id);
        }

        let mut add = |edit| edits.push(Edit::In(workflow.id.clone(), edit));
        let mut nodes = workflow.nodes.clone();
        let mut ids = HashMap::new();
        for original in self.nodes.iter() {
            let mut node =
                Node { at: Some(original.at.unwrap_or_default() + offset), ..original.clone() };
            if let Some(activity) = node.activity_mut() {
                activity.map_pools(|pool| pool_ids.get(pool).cloned());
            }
            node.id = nodes.add(Node { id: Id::default(), ..node.clone() });
            ids.insert(original.id.clone(), node.id.clone());
            add(WorkflowEdit::AddNode(node));
        }
        for flow in self.flows.iter() {
            if let (Some(from), Some(to)) =
                (ids.get(&flow.from).cloned(), ids.get(&flow.to).cloned())
            {
                let route = flow.route.iter().map(|&point| point + offset).collect();
                add(WorkflowEdit::AddFlow(Flow {
                    id: Id::default(),
                    from,
                    to,
                    route,
                    ..flow.clone()
                }));
            }
        }
        (edits, ids)
    }
}

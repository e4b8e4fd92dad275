//! A part of a workflow, copied so that it can be pasted into any project.

use std::collections::{HashMap, HashSet};

use emath::Vec2;
use serde::{Deserialize, Serialize};
use slackline_base::{
    calendar::Calendar,
    items::{Id, Items},
};
use slackline_simulation::Pool;
use slackline_workflow::{Flow, Kind, Node, Workflow, edit::WorkflowEdit};

use super::{Edit, Project};

/// Some nodes, the flows between them, and the pools they use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fragment {
    /// The calendars that those pools keep.
    pub calendars: Items<Calendar>,
    /// The pools that its activities use.
    pub pools: Items<Pool>,
    /// Its nodes.
    pub nodes: Items<Node>,
    /// The flows that have both ends in it.
    pub flows: Items<Flow>,
}

impl Fragment {
    /// Copies the nodes that `pick` accepts, with their contents.
    pub fn copy(project: &Project, workflow: &Workflow, pick: impl Fn(&Id) -> bool) -> Self {
        let picked = workflow.with_contents(pick);
        let pick = |id: &Id| picked.contains(id);
        let mut nodes: Items<Node> =
            workflow.nodes.iter().filter(|node| pick(&node.id)).cloned().collect();
        nodes.update(
            |node| node.within.as_ref().is_some_and(|scope| !pick(scope)),
            |node| node.within = None,
        );
        let inner = workflow.flows.iter().filter(|flow| pick(&flow.from) && pick(&flow.to));
        let pools = nodes.iter().filter_map(Node::activity).flat_map(|activity| activity.pools());
        let pools: Items<Pool> =
            pools.filter_map(|pool| project.pools.get(pool)).cloned().collect();
        let calendars = pools
            .iter()
            .filter_map(|pool| project.calendars.get(pool.calendar.as_ref()?))
            .cloned()
            .collect();
        // A choice that is copied without some of its branches starts again from even odds.
        let cut: HashSet<&Id> = workflow
            .sequence_flows()
            .filter(|flow| !pick(&flow.to))
            .map(|flow| &flow.from)
            .collect();
        let flows = inner.map(|flow| Flow {
            probability: flow.probability.filter(|_| !cut.contains(&flow.from)),
            ..flow.clone()
        });
        Self { calendars, pools, flows: flows.collect(), nodes }
    }

    /// The edits that add a copy, moved by `offset` and `within` a scope, and the copies' ids by their originals'.
    ///
    /// A pool is taken to be the project's own if that has one of the same name.
    pub fn paste(
        &self,
        project: &Project,
        workflow: &Workflow,
        offset: Vec2,
        within: Option<&Id>,
    ) -> (Vec<Edit>, HashMap<Id, Id>) {
        let mut edits = Vec::new();
        let (mut pools, mut calendars) = (project.pools.clone(), project.calendars.clone());
        let by_name: HashMap<String, &Id> =
            project.pools.iter().map(|it| (it.label(), &it.id)).collect();
        let mut pool_ids = HashMap::new();
        for pool in self.pools.iter() {
            let same = project.pools.get(&pool.id).filter(|own| own.label() == pool.label());
            let known = same.map(|own| &own.id).or(by_name.get(&pool.label()).copied());
            let id = known.cloned().unwrap_or_else(|| {
                let id = pools.add_copy(pool.clone());
                let calendar =
                    pool.calendar.as_ref().and_then(|id| self.calendars.get(id)).map(|own| {
                        own.twin_in(&calendars).unwrap_or_else(|| {
                            let id = calendars.add_copy(own.clone());
                            edits.push(Edit::PutCalendar(Calendar {
                                id: id.clone(),
                                ..own.clone()
                            }));
                            id
                        })
                    });
                edits.push(Edit::PutPool(Pool {
                    id: id.clone(),
                    name: pool.label(),
                    calendar,
                    ..pool.clone()
                }));
                id
            });
            pool_ids.insert(&pool.id, id);
        }

        let mut add = |edit| edits.push(Edit::In(workflow.id.clone(), edit));
        let mut nodes = workflow.nodes.clone();
        let fresh =
            |node: &Node| (node.id.clone(), nodes.add(Node { id: Id::default(), ..node.clone() }));
        let ids: HashMap<Id, Id> = self.nodes.iter().map(fresh).collect();
        for original in self.nodes.iter() {
            let mut node =
                Node { at: Some(original.at.unwrap_or_default() + offset), ..original.clone() };
            if let Some(activity) = node.activity_mut() {
                activity.map_pools(|pool| pool_ids.get(pool).cloned());
            }
            node.id = ids[&original.id].clone();
            node.within = node.within.and_then(|scope| ids.get(&scope)).or(within).cloned();
            // A call of a definition keeps its name, even where a node has that as its id.
            let is_process = |id| self.nodes.get(id).is_some_and(|it| it.kind == Kind::Process);
            let stays = matches!(&original.kind, Kind::Call(id) if !is_process(id));
            if let Some(named) = node.kind.reference_mut().filter(|_| !stays) {
                *named = ids.get(named).unwrap_or(named).clone();
            }
            node.also_sets_off
                .extend(original.also_sets_off.iter().filter_map(|id| ids.get(id)).cloned());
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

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
        let picked_nodes = workflow.nodes.iter().filter(|node| pick(&node.id));
        let copy = |node: &Node| Node { within: node.within.clone().filter(pick), ..node.clone() };
        let nodes: Items<Node> = picked_nodes.map(copy).collect();
        let inner = workflow.flows.iter().filter(|flow| pick(&flow.from) && pick(&flow.to));
        let pools = nodes.iter().filter_map(Node::activity).flat_map(|activity| activity.pools());
        let pools: Items<Pool> =
            pools.filter_map(|pool| project.pools.get(pool)).cloned().collect();
        let calendars = pools.iter().filter_map(|it| project.calendars.get(it.calendar.as_ref()?));
        let calendars = calendars.cloned().collect();
        // A choice that is copied without some of its branches starts again from even odds.
        let leaving = workflow.sequence_flows().filter(|flow| !pick(&flow.to));
        let cut: HashSet<&Id> = leaving.map(|flow| &flow.from).collect();
        let flows = inner.map(|flow| Flow {
            probability: flow.probability.filter(|_| !cut.contains(&flow.from)),
            ..flow.clone()
        });
        Self { calendars, pools, flows: flows.collect(), nodes }
    }

    /// The edits that add a copy, moved by `offset` and put `within` a scope. With them comes a map
    /// from the id of each node to the id of its copy.
    pub fn paste(
        &self,
        project: &Project,
        workflow: &Workflow,
        offset: Vec2,
        within: Option<&Id>,
    ) -> (Vec<Edit>, HashMap<Id, Id>) {
        let mut edits = Vec::new();
        let pool_ids = self.paste_pools(project, &mut edits);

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
            if !stays && let Some(named) = node.kind.reference_mut() {
                *named = ids.get(named).unwrap_or(named).clone();
            }
            node.also_sets_off
                .extend(original.also_sets_off.iter().filter_map(|id| ids.get(id)).cloned());
            add(WorkflowEdit::AddNode(node));
        }
        for flow in self.flows.iter() {
            if let [Some(from), Some(to)] = [&flow.from, &flow.to].map(|it| ids.get(it).cloned()) {
                let route = flow.route.iter().map(|&point| point + offset).collect();
                let copy = Flow { id: Id::default(), from, to, route, ..flow.clone() };
                add(WorkflowEdit::AddFlow(copy));
            }
        }
        (edits, ids)
    }

    /// Adds the edits for the pools and calendars that the project lacks, and maps each pool's id to
    /// its id in the project. A pool counts as the project's own if that has one of the same name.
    fn paste_pools(&self, project: &Project, edits: &mut Vec<Edit>) -> HashMap<&Id, Id> {
        let (mut pools, mut calendars) = (project.pools.clone(), project.calendars.clone());
        let by_name: HashMap<String, &Id> =
            project.pools.iter().map(|it| (it.label(), &it.id)).collect();
        let mut ids = HashMap::new();
        for pool in self.pools.iter() {
            let same = project.pools.get(&pool.id).filter(|own| own.label() == pool.label());
            if let Some(id) = same.map(|own| &own.id).or(by_name.get(&pool.label()).copied()) {
                ids.insert(&pool.id, id.clone());
                continue;
            }
            let hours = pool.calendar.as_ref().and_then(|id| self.calendars.get(id));
            let mut calendar = hours.and_then(|hours| hours.twin_in(&calendars));
            if let (Some(hours), None) = (hours, &calendar) {
                let id = calendars.add_copy(hours.clone());
                calendar = Some(id.clone());
                edits.push(Edit::PutCalendar(Calendar { id, ..hours.clone() }));
            }
            let id = pools.add_copy(pool.clone());
            ids.insert(&pool.id, id.clone());
            edits.push(Edit::PutPool(Pool { id, name: pool.label(), calendar, ..pool.clone() }));
        }
        ids
    }
}

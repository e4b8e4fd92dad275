//! Where nodes stand to each other: lining them up, and stepping from one to the next.

use egui::{Rect, Vec2};

use crate::{
    diagram::workflow::rect,
    items::Id,
    project::WorkflowEdit,
    studio::canvas::{Selection, Target},
    workflow::Workflow,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Left,
    Centre,
    Right,
    Top,
    Middle,
    Bottom,
    Across,
    Down,
}

impl Arrangement {
    pub const ALL: [Self; 8] = [
        Self::Left,
        Self::Centre,
        Self::Right,
        Self::Top,
        Self::Middle,
        Self::Bottom,
        Self::Across,
        Self::Down,
    ];

    /// Its label, its axis, and the part of the way across each node that is lined up, if any.
    fn describe(self) -> (&'static str, usize, Option<f32>) {
        match self {
            Self::Left => ("Align left", 0, Some(0.0)),
            Self::Centre => ("Align centres", 0, Some(0.5)),
            Self::Right => ("Align right", 0, Some(1.0)),
            Self::Top => ("Align top", 1, Some(0.0)),
            Self::Middle => ("Align middles", 1, Some(0.5)),
            Self::Bottom => ("Align bottom", 1, Some(1.0)),
            Self::Across => ("Distribute horizontally", 0, None),
            Self::Down => ("Distribute vertically", 1, None),
        }
    }

    pub fn label(self) -> &'static str {
        self.describe().0
    }

    pub fn least_nodes(self) -> usize {
        if self.describe().2.is_some() { 2 } else { 3 }
    }

    pub fn edit(self, workflow: &Workflow, selection: &Selection) -> WorkflowEdit {
        let (_, axis, part) = self.describe();
        let mut nodes: Vec<(&Id, Rect)> = selection
            .figures
            .iter()
            .filter_map(|id| Some((id, rect(workflow.nodes.get(id)?))))
            .collect();
        nodes.sort_by(|a, b| a.1.center()[axis].total_cmp(&b.1.center()[axis]));
        let all = nodes.iter().fold(Rect::NOTHING, |all, (_, rect)| all.union(*rect));
        let filled: f32 = nodes.iter().map(|(_, rect)| rect.size()[axis]).sum();
        let gap = (all.size()[axis] - filled) / (nodes.len().max(2) - 1) as f32;
        let mut next = all.min[axis];
        let place = |(id, rect): (&Id, Rect)| {
            let (size, mut centre) = (rect.size()[axis], rect.center());
            centre[axis] = size / 2.0
                + part.map_or(next, |part| all.min[axis] + part * (all.size()[axis] - size));
            next += size + gap;
            (id.clone(), centre)
        };
        WorkflowEdit::Place(nodes.into_iter().map(place).collect())
    }
}

/// The nearest node in a direction from the selection, or the first node if nothing is selected.
pub fn nearest_node(workflow: &Workflow, selection: &Selection, direction: Vec2) -> Option<Id> {
    let by_flow =
        || selection.connectors.last().and_then(|id| workflow.flows.get(id)).map(|flow| &flow.from);
    let Some(from) =
        selection.figures.last().or_else(by_flow).and_then(|id| workflow.nodes.get(id))
    else {
        return workflow.nodes.iter().next().map(|node| node.id.clone());
    };
    let neighbours: Vec<&Id> = workflow
        .flows
        .iter()
        .filter(|it| it.touches(&from.id))
        .flat_map(|it| [&it.from, &it.to])
        .collect();
    let distances = workflow.nodes.iter().filter_map(|node| {
        let offset = rect(node).center() - rect(from).center();
        let (ahead, aside) = (offset.dot(direction), offset.dot(direction.rot90()).abs());
        // Straying costs more than going far, and a node that a flow leads to is nearer.
        let discount = if neighbours.contains(&&node.id) { 0.4 } else { 1.0 };
        (ahead > 1.0).then_some((&node.id, (ahead + 2.5 * aside) * discount))
    });
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id.clone())
}

/// The first flow out of the selected node, or the one after the selected flow out of the same node.
pub fn next_flow(workflow: &Workflow, selection: &Selection) -> Option<Target> {
    let current = selection.only_connector().and_then(|id| workflow.flows.get(id));
    let flows: Vec<&Id> = workflow
        .outgoing(current.map(|flow| &flow.from).or(selection.only_figure())?)
        .map(|flow| &flow.id)
        .collect();
    let next = flows
        .iter()
        .position(|&id| current.is_some_and(|flow| flow.id == *id))
        .map_or(0, |index| index + 1);
    flows.get(next).or(flows.first()).map(|&id| Target::Connector(id.clone()))
}

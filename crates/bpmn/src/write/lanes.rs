//! Keeps each lane's list of its steps in line with where they are drawn.

use std::collections::HashSet;

use slackline_base::{files::xml::Tag, items::Id};
use slackline_workflow::{Kind, Node};

use super::{BpmnWriter, DrawnWorkflow};

impl<'a> DrawnWorkflow<'a> {
    /// The steps that are drawn on a lane, in their order.
    fn members(&self, lane: &Node) -> Vec<&'a Id> {
        let (nodes, figures) = (&self.workflow.nodes, &self.diagram.figures);
        let Some(band) = nodes.position(&lane.id).map(|lane| figures[lane].rect) else {
            return Vec::new();
        };
        let members = nodes.iter().zip(figures).filter(|(node, figure)| {
            node.kind.is_step() && node.within == lane.within && band.contains(figure.rect.center())
        });
        members.map(|(node, _)| &node.id).collect()
    }
}

impl BpmnWriter<'_> {
    pub(super) fn write_lane_members(&mut self) {
        let (old, new) = (self.old, self.new);
        let nodes = new.workflow.nodes.iter().zip(self.nodes.clone());
        for (lane, tag) in nodes.filter(|(node, _)| node.kind == Kind::Lane) {
            let before: HashSet<&Id> =
                old.twin(lane).into_iter().flat_map(|it| old.members(it)).collect();
            let members = new.members(lane);
            let now: HashSet<&Id> = members.iter().copied().collect();
            let entries = self.document.children(tag);
            let entries: Vec<Tag> =
                entries.filter(|&it| self.document.name(it) == "flowNodeRef").collect();
            let mut listed = HashSet::new();
            for entry in entries {
                let id = Id::from(self.document.text(entry));
                if before.contains(&id) && !now.contains(&id) {
                    self.document.remove(entry);
                }
                listed.insert(id);
            }
            for member in
                members.into_iter().filter(|id| !before.contains(id) && !listed.contains(id))
            {
                let entry = self.add(tag, "flowNodeRef");
                self.document.set_text(entry, &self.id(member));
            }
        }
    }
}

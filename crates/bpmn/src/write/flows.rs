//! Adds, removes and reconnects the elements of flows.

use std::collections::HashMap;

use slackline_base::items::Id;
use slackline_workflow::{Flow, FlowKind, Workflow};

use super::{BpmnWriter, schema};

impl BpmnWriter<'_> {
    pub(super) fn write_flows(&mut self) {
        let (old, new) = (self.old, self.new);
        for flow in old.workflow.flows.iter().filter(|flow| new.twin_flow(flow).is_none()) {
            if let Some(tag) = self.original(flow.id.as_str()) {
                self.document.remove(tag);
            }
        }
        let scope =
            |workflow: &'_ Workflow, flow: &Flow| workflow.nodes.get(&flow.from)?.within.clone();
        for (position, flow) in new.workflow.flows.iter().enumerate() {
            let Flow {
                id,
                from,
                to,
                name,
                kind,
                // Other parts of the writer handle these.
                default: _,
                probability: _,
                route: _,
                label_at: _,
                // BPMN has no place for this.
                endless: _,
            } = flow;
            let (twin, tag) = old.twin_flow(flow).zip(self.original(id.as_str())).unzip();
            let tag = tag.unwrap_or_else(|| {
                let name = match kind {
                    FlowKind::Sequence => "sequenceFlow",
                    FlowKind::Message => "messageFlow",
                    FlowKind::Association => "association",
                };
                let tag = self.document.create(schema::BPMN, name);
                self.document.set(tag, "id", &self.ids.flows[position]);
                tag
            });
            if twin.is_none_or(|twin| scope(old.workflow, twin) != scope(new.workflow, flow)) {
                let within = new.workflow.nodes.get(from).and_then(|it| it.within.as_ref());
                let parent = match kind {
                    FlowKind::Sequence => self.scope(within),
                    FlowKind::Message => self.collaboration(),
                    FlowKind::Association => self.scope_of_artifacts(within),
                };
                self.document.remove(tag);
                schema::insert(&mut self.document, parent, tag);
            }
            if *kind != FlowKind::Association && twin.is_none_or(|twin| twin.name != *name) {
                self.set(tag, "name", name);
            }
            if twin.is_none_or(|twin| twin.from != *from) {
                self.set(tag, "sourceRef", &self.id(from));
            }
            if twin.is_none_or(|twin| twin.to != *to) {
                self.set(tag, "targetRef", &self.id(to));
            }
        }
        self.list_flows("incoming", |flow| &flow.to);
        self.list_flows("outgoing", |flow| &flow.from);
        self.write_defaults();
    }

    /// Updates each step's `incoming` or `outgoing` elements. `end` gives the step that lists a flow.
    fn list_flows(&mut self, name: &str, end: fn(&Flow) -> &Id) {
        let [old, new] = [self.old, self.new].map(|version| {
            let mut lists: HashMap<&Id, Vec<&Id>> = HashMap::new();
            for flow in version.workflow.sequence_flows() {
                lists.entry(end(flow)).or_default().push(&flow.id);
            }
            lists
        });
        let Workflow { nodes, flows, .. } = self.new.workflow;
        for (node, tag) in nodes.iter().zip(self.nodes.clone()) {
            if node.kind.is_step() && old.get(&node.id) != new.get(&node.id) {
                self.document.remove_children(tag, |own| own == name);
                for flow in
                    new.get(&node.id).into_iter().flatten().filter_map(|id| flows.position(id))
                {
                    let entry = self.add(tag, name);
                    self.document.set_text(entry, &self.ids.flows[flow]);
                }
            }
        }
    }

    fn write_defaults(&mut self) {
        let [old, new] = [self.old, self.new].map(|version| {
            let defaults = version.workflow.sequence_flows().filter(|flow| flow.default);
            defaults.map(|flow| (&flow.from, &flow.id)).collect::<HashMap<&Id, &Id>>()
        });
        let Workflow { nodes, flows, .. } = self.new.workflow;
        for (node, tag) in nodes.iter().zip(self.nodes.clone()) {
            let named = Id::from(self.get(tag, "default"));
            let has_left = flows.get(&named).is_some_and(|flow| flow.from != node.id)
                && self.old.workflow.flows.get(&named).is_some_and(|flow| flow.from == node.id);
            let default = new.get(&node.id).filter(|_| node.kind.has_odds());
            if default.is_some() || old.contains_key(&node.id) || has_left {
                let position = default.and_then(|id| flows.position(id));
                let id = position.map(|flow| self.ids.flows[flow].clone());
                self.set(tag, "default", &id.unwrap_or_default());
            }
        }
    }
}

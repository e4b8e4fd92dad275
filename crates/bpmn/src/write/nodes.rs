//! Adds, removes, moves and renames the elements of nodes.

use slackline_base::{
    files::xml::{Document, Tag},
    items::Id,
};
use slackline_simulation::network::CaseOutcome;
use slackline_workflow::{Kind, Node, Workflow};

use super::{BpmnWriter, DrawnWorkflow, schema};
use crate::{OWN, elements};

impl DrawnWorkflow<'_> {
    /// The name of a node's element, and the kind of its event if it has one.
    pub(super) fn form(&self, node: &Node) -> (&'static str, Option<&'static str>) {
        elements::write(node, self.link_targets.contains(&node.id))
    }

    /// What is written on a node. An activity without a name shows its id.
    fn label(&self, node: &Node) -> Option<&str> {
        Some(&self.diagram.figures[self.workflow.nodes.position(&node.id)?].label)
    }
}

impl<'a> BpmnWriter<'a> {
    pub(super) fn write_nodes(&mut self) {
        let (old, new) = (self.old, self.new);
        let Workflow {
            name,
            nodes,
            // Other parts of the writer handle these.
            id: _,
            flows: _,
            arrivals: _,
            bpmn: _,
            // BPMN has no place for these.
            variant: _,
            attributes: _,
            deadline: _,
            target: _,
            observed: _,
            doubts: _,
        } = new.workflow;
        self.find_processes();
        // Every element that moves is taken out first, so that no scope is ever inside itself.
        let mut to_insert = Vec::new();
        for (position, node) in nodes.iter().enumerate() {
            let kept = old.twin(node).zip(self.original(node.id.as_str()));
            let tag = match kept {
                Some((_, tag)) => tag,
                None => {
                    let tag = self.document.create(schema::BPMN, new.form(node).0);
                    self.document.set(tag, "id", &self.ids.nodes[position]);
                    tag
                }
            };
            self.nodes.push(tag);
            if !kept.is_some_and(|(twin, tag)| self.stays(twin, node, tag)) {
                self.document.remove(tag);
                to_insert.push((node, tag));
            }
        }
        for node in old.workflow.nodes.iter().filter(|node| new.twin(node).is_none()) {
            self.delete(node);
        }
        for (node, tag) in to_insert {
            let parent = match node.kind {
                Kind::Process => self.collaboration(),
                Kind::Lane => self.lane_set(node.within.as_ref()),
                Kind::Note => self.scope_of_artifacts(node.within.as_ref()),
                _ => self.scope(node.within.as_ref()),
            };
            schema::insert(&mut self.document, parent, tag);
        }
        for (position, node) in nodes.iter().enumerate() {
            self.describe(node, self.nodes[position]);
        }
        // A BPMN file needs a process, even if the workflow is empty.
        if nodes.is_empty() {
            self.scope(None);
        }
        if old.workflow.name != *name
            && let Some(main) = self.original(old.workflow.id.as_str())
        {
            self.set(main, "name", name);
        }
    }

    fn find_processes(&mut self) {
        let old = self.old.workflow;
        for pool in old.nodes.iter().filter(|node| node.kind == Kind::Process) {
            let id = if pool.style.is_empty() { pool.id.as_str() } else { &pool.style };
            if let Some(tag) = self.original(id).filter(|&it| self.document.name(it) == "process") {
                self.processes.insert(Some(&pool.id), tag);
            }
        }
        let first = old.nodes.iter().find(|node| node.kind.is_step() && node.within.is_none());
        let mut around =
            std::iter::successors(first.and_then(|node| self.original(node.id.as_str())), |&tag| {
                self.document.parent(tag)
            });
        if let Some(top) = around.find(|&tag| self.document.name(tag) == "process") {
            self.processes.insert(None, top);
        }
    }

    /// Whether an element can stay where it lies. A lane may lie in another lane, and a boundary
    /// event in the sub-process that it is on.
    fn stays(&self, twin: &Node, node: &Node, tag: Tag) -> bool {
        let host = |node: &Node| node.boundary().map(|boundary| boundary.on.clone());
        let around = std::iter::successors(Some(tag), |&tag| self.document.parent(tag));
        let mut lanes = around.filter(|&tag| self.document.name(tag) == "lane");
        let is_deleted = |lane: Tag| {
            let id = Id::from(self.get(lane, "id"));
            self.old.workflow.nodes.get(&id).is_some_and(|lane| self.new.twin(lane).is_none())
        };
        let is_in_host =
            host(twin).and_then(|id| self.original(id.as_str())) == self.document.parent(tag);
        twin.within == node.within
            && (!is_in_host || host(twin) == host(node))
            && !lanes.any(is_deleted)
    }

    fn delete(&mut self, node: &'a Node) {
        let process = self.processes.remove(&Some(&node.id));
        let unshared = process.filter(|own| !self.processes.values().any(|other| other == own));
        for tag in self.original(node.id.as_str()).into_iter().chain(unshared) {
            self.document.remove(tag);
        }
    }

    pub(super) fn collaboration(&mut self) -> Tag {
        let found = self.document.child(Document::ROOT, "collaboration");
        found.unwrap_or_else(|| self.add_with_id(Document::ROOT, "collaboration", "collaboration"))
    }

    /// The element that holds what is `within` a node, or at the top of the workflow.
    pub(super) fn scope(&mut self, within: Option<&'a Id>) -> Tag {
        let workflow = self.new.workflow;
        let owner = within.and_then(|id| workflow.nodes.get(id).zip(self.element(id)));
        if let Some((node, tag)) = owner
            && node.kind != Kind::Process
        {
            return tag;
        }
        if let Some(&process) = self.processes.get(&within) {
            return process;
        }
        let (wanted, name) = match owner {
            Some((pool, _)) if pool.style.is_empty() => {
                (format!("{}_process", pool.id), &pool.name)
            }
            Some((pool, _)) => (pool.style.clone(), &pool.name),
            None => (workflow.id.to_string(), &workflow.name),
        };
        let process = self.add_with_id(Document::ROOT, "process", &wanted);
        self.set(process, "name", name);
        self.set(process, "isExecutable", "false");
        if let Some((_, participant)) = owner {
            self.set(participant, "processRef", &self.get(process, "id"));
        }
        self.processes.insert(within, process);
        process
    }

    /// The element that holds notes and associations. Beside pools, that is the collaboration.
    pub(super) fn scope_of_artifacts(&mut self, within: Option<&'a Id>) -> Tag {
        match self.document.child(Document::ROOT, "collaboration") {
            Some(collaboration) if within.is_none() => collaboration,
            _ => self.scope(within),
        }
    }

    fn lane_set(&mut self, within: Option<&'a Id>) -> Tag {
        let scope = self.scope(within);
        let found = self.document.child(scope, "laneSet");
        found.unwrap_or_else(|| self.add_with_id(scope, "laneSet", "lanes"))
    }

    /// Writes a node's type, name and attributes, where they differ from what the file has.
    fn describe(&mut self, node: &'a Node, tag: Tag) {
        let (old, new) = (self.old, self.new);
        let Node {
            kind,
            outcome,
            // `form` and `label` read these.
            name: _,
            style: _,
            // Other parts of the writer handle these.
            id: _,
            within: _,
            at: _,
            size: _,
            label_at: _,
            placeholder: _,
            // An import finds the catchers by the end's code.
            also_sets_off: _,
            // BPMN has no place for these.
            concept: _,
            sets: _,
        } = node;
        let (twin, (name, _)) = (old.twin(node), new.form(node));
        if let Some(twin) = twin.filter(|twin| old.form(twin).0 != name) {
            self.retype(tag, name, twin.kind.is_host() && node.kind.is_host());
        }
        let label = new.label(node).unwrap_or_default();
        if twin.and_then(|twin| old.label(twin)) != Some(label) {
            if node.kind == Kind::Note {
                let text = self.child(tag, "text");
                self.document.set_text(text, label);
            } else {
                self.set(tag, "name", label);
            }
        }
        if twin.and_then(|twin| twin.outcome) != *outcome {
            self.set_outcome(tag, *outcome);
        }
        let twin = twin.filter(|twin| old.form(twin).0 == name);
        let names_another = twin.is_none_or(|twin| twin.kind.reference() != node.kind.reference());
        match kind {
            Kind::Boundary(boundary) => {
                if names_another {
                    self.set(tag, "attachedToRef", &self.id(&boundary.on));
                }
                let interrupted = twin.and_then(Node::boundary).map(|it| it.interrupts);
                if interrupted != Some(boundary.interrupts) {
                    self.set(tag, "cancelActivity", &boundary.interrupts.to_string());
                }
            }
            Kind::Call(called) if names_another => {
                let id = if new.workflow.definition_called(node).is_some() {
                    self.id(called)
                } else if new.workflow.nodes.contains(called) {
                    let process = self.scope(Some(called));
                    self.get(process, "id")
                } else {
                    String::new()
                };
                self.set(tag, "calledElement", &id);
            }
            Kind::Process if twin.is_none() => drop(self.scope(Some(&node.id))),
            _ => {}
        }
        let starts_on_event = |node: &Node| node.style == "eventSubProcess";
        if name == "subProcess" && twin.is_some_and(starts_on_event) != starts_on_event(node) {
            self.set(tag, "triggeredByEvent", if starts_on_event(node) { "true" } else { "" });
        }
    }

    fn set_outcome(&mut self, end: Tag, outcome: Option<CaseOutcome>) {
        let extensions = self.child(end, "extensionElements");
        let stated =
            self.document.children(extensions).find(|&it| self.document.namespace(it) == OWN);
        if let Some(stated) = stated {
            self.document.remove(stated);
        }
        if let Some(outcome) = outcome {
            let stated = schema::add(&mut self.document, extensions, ("slackline", OWN), "outcome");
            self.document.set_text(stated, outcome.name());
        }
    }

    /// Makes an element one of another type, and removes what that type may not have.
    fn retype(&mut self, tag: Tag, name: &str, stays_activity: bool) {
        self.document.rename(tag, name);
        self.document.unset(tag, |name| {
            let of_activities = matches!(
                name,
                "default" | "isForCompensation" | "startQuantity" | "completionQuantity"
            );
            !(matches!(name, "id" | "name" | "xmlns")
                || name.contains(':')
                || stays_activity && of_activities)
        });
        let children: Vec<Tag> = self.document.children(tag).collect();
        for child in children {
            let (name, id) = (self.document.name(child), Id::from(self.get(child, "id")));
            let of_activities = name.ends_with("LoopCharacteristics")
                || matches!(name, "ioSpecification" | "property")
                || matches!(name, "dataInputAssociation" | "dataOutputAssociation");
            let stays =
                matches!(name, "documentation" | "extensionElements" | "incoming" | "outgoing")
                    || stays_activity && of_activities
                    || self.new.workflow.nodes.contains(&id)
                    || self.new.workflow.flows.contains(&id)
                    || name == "laneSet" && self.document.child(child, "lane").is_some();
            if !stays {
                self.document.remove(child);
            }
        }
    }
}

//! Writes what events wait for or throw, where that differs from what the file has.

use slackline_base::{
    files::xml::{Document, Tag},
    random::Distribution,
    units::Seconds,
};
use slackline_workflow::{Kind, Node};

use super::{BpmnWriter, DrawnWorkflow};
use crate::{errors::THROWN, events::duration};

impl DrawnWorkflow<'_> {
    /// The kind of a node's event. An end throws the kind that its boundary event catches.
    fn trigger(&self, node: &Node) -> Option<&'static str> {
        if let Kind::Raise(catcher) = &node.kind
            && let Some(catcher) = self.workflow.nodes.get(catcher)
            && let (_, Some(caught)) = self.form(catcher)
            && THROWN.contains(&caught)
        {
            return Some(caught);
        }
        self.form(node).1
    }
}

/// The time of a node, if a timer can say it.
fn fixed_time(node: &Node) -> Option<Seconds> {
    match node.kind.times()[..] {
        [Distribution::Fixed(time)] if !node.placeholder => Some(*time),
        _ => None,
    }
}

impl<'a> BpmnWriter<'a> {
    pub(super) fn write_events(&mut self) {
        let (old, new) = (self.old, self.new);
        for (node, tag) in new.workflow.nodes.iter().zip(self.nodes.clone()) {
            let (trigger, twin) = (new.trigger(node), self.unchanged_event(node));
            if twin.is_none() {
                self.remove_definitions(tag);
            }
            let Some(trigger) = trigger else { continue };
            if twin.is_none() {
                self.add_definition(tag, trigger);
            }
            if let Some(time) = fixed_time(node)
                && trigger == "timer"
                && twin.and_then(fixed_time) != Some(time)
            {
                self.set_timer(tag, time);
            }
        }
        // With every definition in place, each throw can be tied to what catches it.
        for (node, tag) in new.workflow.nodes.iter().zip(self.nodes.clone()) {
            let (Kind::Jump(id) | Kind::Raise(id)) = &node.kind else { continue };
            let Some(catcher) = new.workflow.nodes.get(id).zip(self.element(id)) else { continue };
            let is_as_read =
                |node: &Node| self.unchanged_event(node).is_some_and(|it| it.name == node.name);
            // The file may have paired the two by name alone, so a renamed pair is tied again.
            if is_as_read(node)
                && is_as_read(catcher.0)
                && old.twin(node).is_some_and(|twin| twin.kind == node.kind)
            {
                continue;
            }
            match new.trigger(node).filter(|&trigger| new.trigger(catcher.0) == Some(trigger)) {
                Some("link") => self.pair_links(tag, catcher.1),
                Some(trigger @ ("error" | "escalation")) => self.pair_codes(tag, catcher, trigger),
                _ => {}
            }
        }
    }

    /// What a node was in the file, if it was the same element with the same kind of event.
    fn unchanged_event(&self, node: &Node) -> Option<&'a Node> {
        let form = |version: &DrawnWorkflow, node| (version.form(node).0, version.trigger(node));
        self.old.twin(node).filter(|twin| form(self.old, twin) == form(self.new, node))
    }

    fn remove_definitions(&mut self, event: Tag) {
        self.document.remove_children(event, |name| {
            name.ends_with("EventDefinition") || name == "eventDefinitionRef"
        });
    }

    /// Adds a definition with the parts that the schema asks of it.
    fn add_definition(&mut self, event: Tag, trigger: &str) -> Tag {
        let definition = self.add(event, &format!("{trigger}EventDefinition"));
        match trigger {
            "conditional" => drop(self.add(definition, "condition")),
            "link" => self.set(definition, "name", &self.get(event, "id")),
            _ => {}
        }
        definition
    }

    /// The definition of an event, its own or one that it refers to.
    fn definition(&self, event: Tag, trigger: &str) -> Option<Tag> {
        let own = self.document.child(event, &format!("{trigger}EventDefinition"));
        own.or_else(|| {
            self.original(&self.document.text(self.document.child(event, "eventDefinitionRef")?))
        })
    }

    /// The definition of an event, ready to be changed. A shared one is replaced by one of its own.
    fn own_definition(&mut self, event: Tag, trigger: &str) -> Tag {
        self.document.child(event, &format!("{trigger}EventDefinition")).unwrap_or_else(|| {
            self.remove_definitions(event);
            self.add_definition(event, trigger)
        })
    }

    /// Sets the duration of a timer. A date, a cycle or a formula stays, since an engine may run it.
    fn set_timer(&mut self, event: Tag, time: Seconds) {
        let document = &self.document;
        let is_plain = |part: Tag| {
            let text = document.text(part);
            let text = text.trim_start_matches("<![CDATA[").trim_end_matches("]]>");
            match document.name(part) {
                "timeDuration" => text.is_empty() || duration(text).is_some(),
                "timeDate" | "timeCycle" => text.is_empty(),
                _ => true,
            }
        };
        let timer = self.definition(event, "timer");
        if timer.is_none_or(|timer| document.children(timer).all(is_plain)) {
            let timer = self.own_definition(event, "timer");
            self.document.remove_children(timer, |name| matches!(name, "timeDate" | "timeCycle"));
            let text = self.child(timer, "timeDuration");
            self.document.set_text(text, &format!("PT{}S", (time.0 * 1e6).round() / 1e6));
        }
    }

    fn pair_links(&mut self, throw: Tag, catch: Tag) {
        let mut name =
            self.definition(catch, "link").map_or_else(String::new, |it| self.get(it, "name"));
        if name.trim().is_empty() {
            name = self.get(catch, "id");
            let link = self.own_definition(catch, "link");
            self.set(link, "name", &name);
        }
        let link = self.own_definition(throw, "link");
        self.document.remove_children(link, |name| name == "target");
        self.set(link, "name", &name);
    }

    /// Makes an end throw the code that a boundary event catches. A new catcher gets a code of its
    /// own. A catcher that caught every code in the file goes on doing so.
    fn pair_codes(&mut self, throw: Tag, (catcher, catch): (&Node, Tag), trigger: &str) {
        let attribute = format!("{trigger}Ref");
        let caught = self.definition(catch, trigger);
        let mut id = caught.map_or_else(String::new, |it| self.get(it, &attribute));
        if id.is_empty() && self.unchanged_event(catcher).is_none() {
            let declared =
                self.add_with_id(Document::ROOT, trigger, &format!("{}_{trigger}", catcher.id));
            id = self.get(declared, "id");
            self.set(declared, &format!("{trigger}Code"), &id);
            let definition = self.own_definition(catch, trigger);
            self.set(definition, &attribute, &id);
        }
        let end = self.new.workflow.nodes.get(&self.get(throw, "id").into());
        let is_rewired =
            end.is_none_or(|end| self.old.twin(end).is_none_or(|it| it.kind != end.kind));
        let thrown = self.definition(throw, trigger).map(|it| self.get(it, &attribute));
        if is_rewired || thrown.is_none_or(|thrown| thrown.is_empty()) {
            let definition = self.own_definition(throw, trigger);
            self.set(definition, &attribute, &id);
        }
    }
}

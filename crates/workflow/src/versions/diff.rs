//! What was added, removed and changed between two versions. Layout does not count.

use std::collections::{HashMap, VecDeque};

use slackline_base::{items::Id, problem::Element};

use crate::model::{Flow, Node, Workflow};

/// What became of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Only the new version has it.
    Added,
    /// Only the old version has it.
    Removed,
    /// Both have it, but not alike.
    Changed,
}

/// One element that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The element in [`Diff::both`].
    pub element: Element,
    /// What became of it.
    pub fate: Fate,
    /// What to call it.
    pub title: String,
    /// What about it has changed.
    pub detail: String,
}

/// Two versions laid over each other. Nodes are matched by id, and flows by their ends.
#[derive(Clone, Debug)]
pub struct Diff {
    /// The new version, with the elements that were removed put back.
    pub both: Workflow,
    /// The workflow itself first, then nodes, then flows.
    pub differences: Vec<Difference>,
}

impl Fate {
    /// What to call it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Added => "Added",
            Self::Removed => "Removed",
            Self::Changed => "Changed",
        }
    }
}

impl Diff {
    /// Compares two versions.
    pub fn between(old: &Workflow, new: &Workflow) -> Self {
        let mut diff = Self { both: new.clone(), differences: Vec::new() };
        let condition = |it: &Workflow| it.variant.as_ref().map(|it| it.when.clone());
        let own = [
            (old.name != new.name, "name"),
            (old.definition() != new.definition(), "definition"),
            (condition(old) != condition(new), "condition"),
        ];
        diff.note(Element::Workflow, || new.label(), Some(listed(own)));
        for node in new.nodes.iter() {
            let detail = old.nodes.get(&node.id).map(|old| node_changes(old, node));
            diff.note(Element::Node(node.id.clone()), || node.title(), detail);
        }
        for node in old.nodes.iter().filter(|node| !new.nodes.contains(&node.id)) {
            diff.both.nodes.put(node.clone());
            diff.removed(Element::Node(node.id.clone()), node.title());
        }
        diff.compare_flows(old, new);
        diff
    }

    /// Whether two versions differ in more than layout.
    pub fn exists(old: &Workflow, new: &Workflow) -> bool {
        old != new && !Self::between(old, new).differences.is_empty()
    }

    fn compare_flows<'a>(&mut self, old: &'a Workflow, new: &'a Workflow) {
        let mut unmatched: HashMap<[&Id; 2], VecDeque<&Flow>> = HashMap::new();
        old.flows
            .iter()
            .for_each(|it| unmatched.entry([&it.from, &it.to]).or_default().push_back(it));
        let mut take = |flow: &'a Flow| unmatched.get_mut(&[&flow.from, &flow.to])?.pop_front();
        for flow in new.flows.iter() {
            let detail = take(flow).map(|old| {
                listed([
                    (old.name != flow.name, "label"),
                    (
                        (old.probability, old.default) != (flow.probability, flow.default),
                        "probability",
                    ),
                    ((old.kind, old.endless) != (flow.kind, flow.endless), "kind"),
                ])
            });
            self.note(Element::Flow(flow.id.clone()), || flow_title(new, flow), detail);
        }
        for flow in old.flows.iter().filter_map(take) {
            let ghost = Flow { probability: None, route: Vec::new(), ..flow.clone() };
            let id = self.both.flows.add(ghost);
            self.removed(Element::Flow(id), flow_title(old, flow));
        }
    }

    /// Notes an element of the new version, with what has changed if the old one has it too.
    fn note(&mut self, element: Element, title: impl Fn() -> String, detail: Option<String>) {
        if detail.as_ref().is_none_or(|detail| !detail.is_empty()) {
            let fate = if detail.is_some() { Fate::Changed } else { Fate::Added };
            let (title, detail) = (title(), detail.unwrap_or_default());
            self.differences.push(Difference { element, fate, title, detail });
        }
    }

    fn removed(&mut self, element: Element, title: String) {
        let (fate, detail) = (Fate::Removed, String::new());
        self.differences.push(Difference { element, fate, title, detail });
    }
}

fn listed<T: AsRef<str>>(aspects: impl IntoIterator<Item = (bool, T)>) -> String {
    let changed = aspects.into_iter().filter(|(differs, _)| *differs);
    changed.map(|(_, name)| name.as_ref().to_owned()).collect::<Vec<_>>().join(", ")
}

fn node_changes(old: &Node, new: &Node) -> String {
    let what = match (old.activity(), new.activity()) {
        (Some(old), Some(new)) => listed([
            (old.time != new.time, format!("time from {} to {}", old.time, new.time)),
            ((&old.pool, &old.or) != (&new.pool, &new.or), "pool".to_owned()),
            (old.priority != new.priority, "priority".to_owned()),
            ((old.within, old.share) != (new.within, new.share), "time limit".to_owned()),
        ]),
        _ => listed([(
            (&old.kind, &old.also_sets_off) != (&new.kind, &new.also_sets_off),
            "what it does",
        )]),
    };
    listed([
        (old.name != new.name, "name"),
        (!what.is_empty(), &what),
        (old.outcome != new.outcome, "outcome"),
        (old.concept != new.concept, "concept"),
        (old.sets != new.sets, "attributes"),
        (old.within != new.within, "scope"),
        (old.style != new.style, "type"),
    ])
}

fn flow_title(workflow: &Workflow, flow: &Flow) -> String {
    let [from, to] =
        [&flow.from, &flow.to].map(|id| workflow.nodes.get(id).map_or(id.to_string(), Node::label));
    format!("Flow from \"{from}\" to \"{to}\"")
}

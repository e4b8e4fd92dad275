//! What was added, removed and changed between two versions. Layout does not count.

use std::collections::{HashMap, VecDeque};

use slackline_base::{items::Id, problem::Element};

use crate::model::{Activity, Flow, Node, Workflow};

/// What became of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    /// Only the new version has it.
    Added,
    /// Only the old version has it.
    Removed,
    /// Both have it, and it differs.
    Changed,
}

/// One element that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The element in [`Diff::both`].
    pub element: Element,
    /// What became of it.
    pub kind: DifferenceKind,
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

impl DifferenceKind {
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
        let Workflow {
            name,
            variant,
            nodes,
            // `compare_flows` handles these.
            flows: _,
            // A change of these alone makes no new version.
            id: _,
            arrivals: _,
            attributes: _,
            deadline: _,
            target: _,
            observed: _,
            doubts: _,
            bpmn: _,
        } = new;
        let [old_condition, condition] =
            [&old.variant, variant].map(|it| it.as_ref().map(|it| &it.when));
        let own = [
            (old.name != *name, "name"),
            (old.definition() != new.definition(), "definition"),
            (old_condition != condition, "condition"),
        ];
        diff.note(Element::Workflow, || new.label(), Some(listed(own)));
        for node in nodes.iter() {
            let detail = old.nodes.get(&node.id).map(|old| node_changes(old, node));
            diff.note(Element::Node(node.id.clone()), || node.title(), detail);
        }
        for node in old.nodes.iter().filter(|node| !nodes.contains(&node.id)) {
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
        for flow in old.flows.iter() {
            unmatched.entry([&flow.from, &flow.to]).or_default().push_back(flow);
        }
        let mut take = |flow: &'a Flow| unmatched.get_mut(&[&flow.from, &flow.to])?.pop_front();
        for flow in new.flows.iter() {
            let detail = take(flow).map(|old| flow_changes(old, flow));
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
            let kind =
                if detail.is_some() { DifferenceKind::Changed } else { DifferenceKind::Added };
            let (title, detail) = (title(), detail.unwrap_or_default());
            self.differences.push(Difference { element, kind, title, detail });
        }
    }

    fn removed(&mut self, element: Element, title: String) {
        let (kind, detail) = (DifferenceKind::Removed, String::new());
        self.differences.push(Difference { element, kind, title, detail });
    }
}

/// Joins the names of the aspects that differ.
fn listed<const N: usize>(aspects: [(bool, &str); N]) -> String {
    let changed = aspects.into_iter().filter(|(differs, _)| *differs);
    changed.map(|(_, name)| name).collect::<Vec<_>>().join(", ")
}

fn node_changes(old: &Node, new: &Node) -> String {
    let Node {
        name,
        kind,
        outcome,
        also_sets_off,
        concept,
        sets,
        within,
        style,
        // A change of these alone makes no new version.
        id: _,
        at: _,
        size: _,
        label_at: _,
        placeholder: _,
    } = new;
    let what = match (old.activity(), new.activity()) {
        (Some(old), Some(Activity { pool, time, or, priority, within, share })) => listed([
            (old.time != *time, format!("time from {} to {time}", old.time).as_str()),
            ((&old.pool, &old.or) != (pool, or), "pool"),
            (old.priority != *priority, "priority"),
            ((old.within, old.share) != (*within, *share), "time limit"),
        ]),
        _ => listed([((&old.kind, &old.also_sets_off) != (kind, also_sets_off), "what it does")]),
    };
    listed([
        (old.name != *name, "name"),
        (!what.is_empty(), &what),
        (old.outcome != *outcome, "outcome"),
        (old.concept != *concept, "concept"),
        (old.sets != *sets, "attributes"),
        (old.within != *within, "scope"),
        (old.style != *style, "type"),
    ])
}

/// The two flows have the same ends. Their ids and their layout do not count.
fn flow_changes(old: &Flow, new: &Flow) -> String {
    let Flow {
        name,
        probability,
        default,
        kind,
        endless,
        id: _,
        from: _,
        to: _,
        route: _,
        label_at: _,
    } = new;
    listed([
        (old.name != *name, "label"),
        ((old.probability, old.default) != (*probability, *default), "probability"),
        ((old.kind, old.endless) != (*kind, *endless), "kind"),
    ])
}

fn flow_title(workflow: &Workflow, flow: &Flow) -> String {
    let [from, to] =
        [&flow.from, &flow.to].map(|id| workflow.nodes.get(id).map_or(id.to_string(), Node::label));
    format!("Flow from \"{from}\" to \"{to}\"")
}

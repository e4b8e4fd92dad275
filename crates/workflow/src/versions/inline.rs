//! Replaces each call of a definition by a choice among copies of all that it may bind.
//!
//! The result is an ordinary workflow, so every engine can read it, and a call costs a simulation
//! no more than a gateway does. Invariant: the calls are known to be neither dangling nor recursive.

use std::collections::{HashMap, HashSet, VecDeque};

use slackline_base::{
    conditions::Attributes,
    items::Id,
    problem::{Element, Problem},
    units::Share,
    verdict::Doubt,
};
use slackline_simulation::network::{Action, Junction, Network, SUBJECT};

use super::{
    catalog::{BodyIndex, Catalog},
    outline::VariantOutline,
};
use crate::{
    lower::Lowered,
    model::{Draw, Flow, Kind, Node, Workflow},
};

/// A workflow without calls of definitions.
pub struct FlatWorkflow {
    pub workflow: Workflow,
    /// The nodes at which a guide has something to do.
    pub hooks: Vec<Hook>,
    /// For the nodes and flows that have one, their place in the workflow in focus.
    origins: HashMap<Element, Element>,
    /// For the nodes that were made for a call, its title.
    titles: HashMap<Id, String>,
}

#[derive(Clone, Debug)]
pub struct Hook {
    pub node: Id,
    /// Its place in the workflow in focus.
    pub element: Element,
    pub name: String,
    pub action: HookAction,
}

#[derive(Clone, Debug)]
pub enum HookAction {
    /// To choose among the bodies of the definition with this number.
    Bind(usize),
    Set(Attributes<Draw>),
}

/// One copy of a workflow.
struct WorkflowCopy<'a> {
    workflow: &'a Workflow,
    /// What its ids begin with, and what follows its names.
    prefix: String,
    suffix: String,
    depth: usize,
    within: Option<Id>,
    /// The node that its ends lead to, if it has no scope of its own.
    exit: Option<Id>,
    /// The call of the workflow in focus that it lies behind.
    behind: Element,
}

struct Inliner<'a> {
    catalog: &'a Catalog,
    focus: &'a Id,
    /// For each body that has been looked at, whether its copies need no scope of their own.
    is_single_file: HashMap<BodyIndex, bool>,
    open: VecDeque<WorkflowCopy<'a>>,
    /// The nodes with boundary events, of the workflow that is being copied.
    watched: HashSet<&'a Id>,
    flat: FlatWorkflow,
}

/// The id of a part made for the element `id`. Nobody types the separator, so the id is free.
fn part(id: &Id, name: &str) -> Id {
    format!("{id}\u{1f}{name}").into()
}

/// Whether a variant can decide how a case ends, so that its ends must stay ends.
fn bears_on_outcome(variant: &Workflow) -> bool {
    let interrupts = |node: &Node| node.boundary().is_some_and(|boundary| boundary.interrupts);
    variant.nodes.iter().any(|node| node.given_outcome().is_some() || interrupts(node))
}

impl FlatWorkflow {
    /// Flattens `root`. Steps and problems will name the elements of the workflow with the id `focus`.
    pub fn of(root: &Workflow, catalog: &Catalog, focus: &Id) -> Result<Self, Problem> {
        let (nodes, flows, hooks, origins, titles) = Default::default();
        let flat =
            Self { workflow: Workflow { nodes, flows, ..root.clone() }, hooks, origins, titles };
        let (prefix, suffix, depth, within, exit) = Default::default();
        let behind = Element::Workflow;
        let open =
            [WorkflowCopy { workflow: root, prefix, suffix, depth, within, exit, behind }].into();
        let (is_single_file, watched) = Default::default();
        let mut inliner = Inliner { catalog, focus, is_single_file, open, watched, flat };
        while let Some(instance) = inliner.open.pop_front() {
            inliner.copy(&instance)?;
        }
        Ok(inliner.flat)
    }

    /// Sets the probabilities of a hook's ways, in proportion to weights above zero.
    pub fn weigh(&mut self, hook: usize, weights: &[f64]) {
        let total: f64 = weights.iter().sum();
        for (way, weight) in weights.iter().enumerate() {
            let id = part(&self.hooks[hook].node, &way.to_string());
            if let Some(flow) = self.workflow.flows.get_mut(&id) {
                flow.probability = Some(Share(weight / total));
            }
        }
    }

    /// Hands the hooks of its network over to a guide, which knows them by position.
    pub fn mark(&self, network: &mut Network) {
        let hooks: HashMap<&Id, usize> = self.hooks.iter().map(|it| &it.node).zip(0..).collect();
        for step in network.steps.iter_mut().filter(|step| step.source == SUBJECT) {
            if let Some(&hook) = hooks.get(&step.node) {
                (step.action, step.junction) = (Action::Choose, Some(Junction::Guided(hook)));
            }
        }
    }

    /// Makes the steps, doubts and problems of its lowered form name elements of the workflow in focus.
    pub fn relocate(&self, Lowered { network, problems, doubts }: &mut Lowered) {
        if let Some(Network { steps, links, .. }) = network {
            let place = |element| match self.origins.get(&element) {
                Some(Element::Node(id) | Element::Flow(id)) => Some(id.clone()),
                _ => None,
            };
            for link in links.iter_mut().filter(|link| steps[link.from].source == SUBJECT) {
                link.flow = link.flow.take().and_then(|flow| place(Element::Flow(flow)));
            }
            for step in steps.iter_mut().filter(|step| step.source == SUBJECT) {
                step.node = place(Element::Node(step.node.clone())).unwrap_or_default();
            }
        }
        for doubt in doubts {
            let Some(id) = doubt.element.clone().filter(|id| self.workflow.nodes.contains(id))
            else {
                continue;
            };
            doubt.element = match self.origins.get(&Element::Node(id)) {
                Some(Element::Node(origin)) => Some(origin.clone()),
                _ => None,
            };
        }
        let mut seen = HashSet::new();
        problems.retain_mut(|problem| {
            let (Element::Node(id) | Element::Flow(id)) = &problem.element else { return true };
            if let Some((node, title)) = self.workflow.nodes.get(id).zip(self.titles.get(id)) {
                problem.message = problem.message.replacen(&node.title(), title, 1);
            }
            problem.element =
                self.origins.get(&problem.element).cloned().unwrap_or(Element::Workflow);
            // Keep one problem of each severity, or all those behind a call would pile up on it.
            seen.insert((problem.element.clone(), problem.severity as u8))
        });
    }
}

impl<'a> Inliner<'a> {
    fn copy(&mut self, instance: &WorkflowCopy<'a>) -> Result<(), Problem> {
        let WorkflowCopy { workflow, prefix, depth, behind, .. } = instance;
        let refuse = |fault| {
            Err(Problem::error(behind.clone(), format!("\"{}\" {fault}.", workflow.label())))
        };
        if self.flat.workflow.nodes.len() > Workflow::MAX_NODES || *depth > Workflow::MAX_DEPTH {
            return refuse(
                "takes the calls past the limit of 100,000 nodes or 100 levels. Use fewer",
            );
        } else if *depth > 0 && !workflow.nodes.iter().any(|node| node.kind == Kind::Start) {
            return refuse("has no start. Add one and connect it to the first activity");
        } else if *depth > 0 && workflow.flows.iter().any(|flow| flow.endless.is_some()) {
            return refuse(
                "has an endless loop, so it would never return. Move that to the caller",
            );
        }
        let own = |id: &Id| Id::from(format!("{prefix}{id}"));
        if *depth > 0 {
            let copy =
                |doubt: &Doubt| Doubt { element: doubt.element.as_ref().map(own), ..doubt.clone() };
            self.flat.workflow.doubts.extend(workflow.doubts.iter().map(copy));
        }
        self.watched = workflow.nodes.iter().filter_map(Node::boundary).map(|it| &it.on).collect();
        let exits: HashMap<&Id, Id> =
            workflow.nodes.iter().map(|node| (&node.id, self.copy_node(instance, node))).collect();
        for flow in workflow.sequence_flows() {
            let from = exits.get(&flow.from).cloned().unwrap_or_default();
            let id = own(&flow.id);
            if workflow.id == *self.focus {
                self.flat.origins.insert(Element::Flow(id.clone()), Element::Flow(flow.id.clone()));
            }
            self.flat.workflow.flows.put(Flow { id, from, to: own(&flow.to), ..flow.clone() });
        }
        Ok(())
    }

    /// Copies a node, and returns the node from which its outgoing flows should start.
    fn copy_node(&mut self, instance: &WorkflowCopy<'a>, original: &Node) -> Id {
        let WorkflowCopy { workflow, prefix, suffix, exit, .. } = instance;
        let own = |id: &Id| Id::from(format!("{prefix}{id}"));
        let mut node = Node { id: own(&original.id), ..original.clone() };
        node.name = original.label() + suffix;
        node.within = original.within.as_ref().map(own).or(instance.within.clone());
        for id in node.kind.reference_mut().into_iter().chain(&mut node.also_sets_off) {
            *id = own(id);
        }
        let is_called =
            || workflow.nodes.iter().any(|it| it.kind.reference() == Some(&original.id));
        match (&original.kind, exit) {
            (Kind::Start, Some(_)) => node.kind = Kind::Milestone,
            (Kind::End, Some(exit)) => {
                node.kind = Kind::Milestone;
                self.connect(part(&node.id, "on"), &node.id, exit);
            }
            // A process that no node calls would run for every case, called or not.
            (Kind::Process, _) if instance.depth > 0 && !is_called() => {
                node.kind = Kind::SubProcess
            }
            _ => {}
        }
        let is_in_focus = workflow.id == *self.focus;
        let element =
            if is_in_focus { Element::Node(original.id.clone()) } else { instance.behind.clone() };
        self.add(node.clone(), &element);
        let called = workflow.definition_called(original).and_then(|it| self.catalog.number(it));
        let last = match called {
            Some(definition) => self.expand(instance, original, &node, definition, &element),
            None => node.id.clone(),
        };
        if original.sets.is_empty() || !original.kind.is_host() {
            return last;
        }
        let [hook, after] =
            ["sets", "after"].map(|it| self.helper(&node, it, Kind::Milestone, &element));
        self.chain(&[&last, &hook, &after]);
        let action = HookAction::Set(original.sets.clone());
        self.flat.hooks.push(Hook { node: hook, element, name: node.name, action });
        after
    }

    /// Makes a call lead to a choice of bodies. Returns the node at which they meet again.
    fn expand(
        &mut self,
        instance: &WorkflowCopy<'a>,
        original: &Node,
        call: &Node,
        definition: usize,
        element: &Element,
    ) -> Id {
        let is_watched = self.watched.contains(&original.id);
        let (kind, within) = match is_watched {
            true => (Kind::SubProcess, Some(call.id.clone())),
            false => (Kind::Exclusive, call.within.clone()),
        };
        self.flat.titles.insert(call.id.clone(), call.title());
        self.flat.workflow.nodes.put(Node { kind, ..call.clone() });
        let inner = Node { within, ..call.clone() };
        let choice = self.helper(&inner, "bind", Kind::Exclusive, element);
        let exit_kind = if is_watched { Kind::End } else { Kind::Milestone };
        let exit = self.helper(&inner, "exit", exit_kind, element);
        let entry = match is_watched {
            true => self.helper(&inner, "start", Kind::Start, element),
            false => call.id.clone(),
        };
        self.chain(&[&entry, &choice]);
        for (way, (index, body)) in self.catalog.bodies_of(definition).enumerate() {
            let (workflow, version) = (&body.workflow, body.rivals_before);
            let name = format!("{} {version}", workflow.id);
            let mut copy = WorkflowCopy {
                workflow,
                prefix: part(&part(&call.id, &name), "").to_string(),
                suffix: format!(" ({}: {}){}", original.label(), body.name(), instance.suffix),
                depth: instance.depth + 1,
                within: inner.within.clone(),
                exit: Some(exit.clone()),
                behind: element.clone(),
            };
            let is_single_file = *(self.is_single_file.entry(index)).or_insert_with(|| {
                !bears_on_outcome(workflow)
                    && VariantOutline::of(workflow, str::to_owned).is_single_file()
            });
            let start = workflow.nodes.iter().find(|node| node.kind == Kind::Start);
            let first = match start.filter(|_| is_single_file) {
                Some(start) => format!("{}{}", copy.prefix, start.id).into(),
                None => {
                    let scope = self.helper(&inner, &name, Kind::SubProcess, element);
                    self.connect(part(&scope, "on"), &scope, &exit);
                    (copy.within, copy.exit) = (Some(scope.clone()), None);
                    scope
                }
            };
            self.connect(part(&choice, &way.to_string()), &choice, &first);
            self.open.push_back(copy);
        }
        let (element, name, action) =
            (element.clone(), call.name.clone(), HookAction::Bind(definition));
        self.flat.hooks.push(Hook { node: choice, element, name, action });
        if is_watched { call.id.clone() } else { exit }
    }

    fn add(&mut self, node: Node, element: &Element) {
        self.flat.origins.insert(Element::Node(node.id.clone()), element.clone());
        self.flat.workflow.nodes.put(node);
    }

    /// Adds a node beside `owner` that does a part of its job.
    fn helper(&mut self, owner: &Node, job: &str, kind: Kind, element: &Element) -> Id {
        let (id, within) = (part(&owner.id, job), owner.within.clone());
        self.flat.titles.insert(id.clone(), owner.title());
        self.add(Node { id: id.clone(), within, ..Node::new(kind, &owner.name) }, element);
        id
    }

    fn chain(&mut self, nodes: &[&Id]) {
        nodes.windows(2).for_each(|pair| self.connect(part(pair[1], "in"), pair[0], pair[1]));
    }

    fn connect(&mut self, id: Id, from: &Id, to: &Id) {
        let flow = Flow { id, from: from.clone(), to: to.clone(), ..Flow::default() };
        self.flat.workflow.flows.put(flow);
    }
}

//! Where the cases of a drawing can go: along flows, and by the ways that no arrow shows.

use std::collections::HashSet;

use slackline_base::items::Id;

use crate::model::{Flow, FlowKind, Kind, Node, Workflow, odds};

/// Where the cases of one drawing can go. Every number in it is the position of a node or a flow.
pub(crate) struct Reach {
    /// For each node, the ways on from it.
    pub ways: Vec<Vec<Successor>>,
    /// For each node, the boundary events on it.
    pub boundaries: Vec<Vec<usize>>,
    /// For each node, how a case enters what is within it, and last for the workflow itself.
    pub entries: Vec<ScopeEntry>,
    /// The processes that every case runs.
    pub processes: Vec<usize>,
    /// For each node, whether any case gets there.
    pub reached: Vec<bool>,
    /// For each node, whether it is a timer or an error that cuts off work.
    pub cuts_off: Vec<bool>,
    /// For each node, whether it is there only to undo work, which is not simulated.
    pub compensates: Vec<bool>,
}

pub(crate) struct Successor {
    pub flow: Option<usize>,
    pub to: usize,
    pub probability: f64,
}

/// How a case enters a scope: by one of its starts or, if it has none, by all the nodes that nothing
/// leads to.
#[derive(Clone, Default)]
pub(crate) struct ScopeEntry {
    pub nodes: Vec<usize>,
    pub all_at_once: bool,
}

impl Reach {
    pub fn of(workflow: &Workflow, outgoing: &[Vec<&Flow>]) -> Self {
        let nodes = &workflow.nodes;
        let ways: Vec<Vec<Successor>> =
            nodes.iter().zip(outgoing).map(|(node, flows)| ways(workflow, node, flows)).collect();
        let mut boundaries = vec![Vec::new(); nodes.len()];
        let compensates = compensates(workflow);
        for (index, node) in nodes.iter().enumerate().filter(|&(index, _)| !compensates[index]) {
            if let Some(host) = node.boundary().and_then(|boundary| nodes.position(&boundary.on)) {
                boundaries[host].push(index);
            }
        }
        let mut entries = entries(workflow);
        for entry in &mut entries {
            entry.nodes.retain(|&node| !compensates[node]);
        }
        let called: HashSet<&Id> = nodes
            .iter()
            .filter(|it| matches!(it.kind, Kind::Call(_)))
            .filter_map(|it| it.kind.reference())
            .collect();
        let runs = |&index: &usize| {
            nodes[index].kind == Kind::Process
                && !called.contains(&nodes[index].id)
                && !entries[index].nodes.is_empty()
        };
        let processes: Vec<usize> = (0..nodes.len()).filter(runs).collect();

        let cuts_off = cuts_off(workflow);
        let mut reach = Self {
            ways,
            boundaries,
            entries,
            processes,
            reached: Vec::new(),
            cuts_off,
            compensates,
        };
        reach.reached = reach.spread(workflow, reach.beginnings(), |_| true);
        reach
    }

    /// The nodes at which cases begin.
    pub fn beginnings(&self) -> Vec<usize> {
        [&self.processes[..], &self.top().nodes].concat()
    }

    /// For each node, whether cases get there from some `open` ones, by nodes that they `may_pass`.
    pub fn spread(
        &self,
        workflow: &Workflow,
        mut open: Vec<usize>,
        may_pass: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut reached = vec![false; workflow.nodes.len()];
        while let Some(node) = open.pop() {
            if may_pass(node) && !std::mem::replace(&mut reached[node], true) {
                open.extend(self.ways[node].iter().map(|way| way.to));
                open.extend(self.boundaries[node].iter().chain(&self.entries[node].nodes));
                open.extend(called_by(workflow, &workflow.nodes[node]));
            }
        }
        reached
    }

    /// Whether a node lies in no sub-process or called process, so that a path which ends there is over.
    pub fn is_outermost(&self, workflow: &Workflow, node: &Node) -> bool {
        let scope = node.within.as_ref().and_then(|id| workflow.nodes.position(id));
        scope.is_none_or(|scope| self.processes.binary_search(&scope).is_ok())
    }

    pub fn top(&self) -> &ScopeEntry {
        &self.entries[self.entries.len() - 1]
    }
}

/// The process that a node calls, if it is a call.
pub(crate) fn called_by(workflow: &Workflow, node: &Node) -> Option<usize> {
    if let Kind::Call(process) = &node.kind { workflow.nodes.position(process) } else { None }
}

/// A boundary event without a type counts as a timer if it has a time, and else as an error. A timer
/// on a mere wait cuts off no work.
fn cuts_off(workflow: &Workflow) -> Vec<bool> {
    let nodes = &workflow.nodes;
    let does_work = |node: &Node| match node.kind {
        Kind::Activity(_) => node.style != "receiveTask",
        Kind::Call(_) => true,
        _ => false,
    };
    let mut working: HashSet<&Id> = HashSet::new();
    for node in nodes.iter().filter(|node| does_work(node)) {
        let mut around = Some(node);
        while let Some(node) = around.filter(|node| working.insert(&node.id)) {
            around = node.within.as_ref().and_then(|id| nodes.get(id));
        }
    }
    let cuts_off = |node: &Node| {
        node.boundary().is_some_and(|boundary| match node.style.as_str() {
            _ if !boundary.interrupts => false,
            "" | "timer" if boundary.after.is_some() => working.contains(&boundary.on),
            "" | "timer" | "error" => true,
            _ => false,
        })
    };
    nodes.iter().map(cuts_off).collect()
}

/// The compensation events that never happen, and the activities that are tied to them.
fn compensates(workflow: &Workflow) -> Vec<bool> {
    let nodes = &workflow.nodes;
    let is_event = |node: &Node| {
        node.style == "compensate" && node.boundary().is_some_and(|it| it.probability.0 == 0.0)
    };
    let mut compensates: Vec<bool> = nodes.iter().map(is_event).collect();
    for flow in workflow.flows.iter().filter(|flow| flow.kind == FlowKind::Association) {
        if nodes.get(&flow.from).is_some_and(is_event)
            && let Some(handler) = nodes.position(&flow.to)
        {
            compensates[handler] = nodes[handler].kind != Kind::Start;
        }
    }
    compensates
}

fn ways(workflow: &Workflow, node: &Node, flows: &[&Flow]) -> Vec<Successor> {
    if let Kind::Jump(target) = &node.kind {
        let jump = |to| Successor { flow: None, to, probability: 1.0 };
        return Vec::from_iter(workflow.nodes.position(target).map(jump));
    }
    let odds = odds(&node.kind, flows);
    let total = if node.kind.chooses() { odds.iter().sum() } else { 1.0 };
    let way = |(flow, odds): (&&Flow, f64)| {
        let to = workflow.nodes.position(&flow.to).filter(|_| odds > 0.0)?;
        Some(Successor { flow: workflow.flows.position(&flow.id), to, probability: odds / total })
    };
    flows.iter().zip(odds).filter_map(way).collect()
}

fn entries(workflow: &Workflow) -> Vec<ScopeEntry> {
    let nodes = &workflow.nodes;
    let scope =
        |node: &Node| node.within.as_ref().map_or(Some(nodes.len()), |scope| nodes.position(scope));
    let mut entries = vec![ScopeEntry::default(); nodes.len() + 1];
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.kind == Kind::Start) {
        if let Some(scope) = scope(node) {
            entries[scope].nodes.push(index);
        }
    }
    entries[..nodes.len()].iter_mut().for_each(|entry| entry.all_at_once = entry.nodes.is_empty());
    let led_to: HashSet<&Id> = workflow.sequence_flows().map(|flow| &flow.to).collect();
    // A sub-process that waits for an event is marked by its style, and nothing starts it.
    let begins = |node: &Node| {
        (node.kind.is_host() || node.kind.is_gateway())
            && node.style != "eventSubProcess"
            && !led_to.contains(&node.id)
    };
    for (index, node) in
        nodes.iter().enumerate().filter(|(_, node)| node.within.is_some() && begins(node))
    {
        if let Some(scope) = scope(node)
            && entries[scope].all_at_once
        {
            entries[scope].nodes.push(index);
        }
    }
    entries
}

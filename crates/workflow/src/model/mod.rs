//! A workflow as its author draws it: nodes, flows, and the pools of servers that do the work.
//!
//! Any drawing is a valid value, however unfinished. [`crate::lower`] decides whether it can be
//! answered.

mod draw;
mod limits;
mod node;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

pub use draw::{AttributeLaw, Draw, DrawError};
use emath::{Pos2, Vec2};
pub use limits::check_graph;
pub use node::{Activity, Alternative, Kind, Node};
use serde::{Deserialize, Serialize};
use slackline_base::{
    conditions::{Attributes, Filter},
    items::{Id, Items, is_default, item, label},
    random::Distribution,
    units::{Seconds, Share},
    verdict::Doubt,
};
use slackline_simulation::Arrivals;

/// How far from 100% shares may add up, to allow for 33.3% three times.
pub const ROUNDING: f64 = 0.0015;

/// A process that cases pass through, and the deadline they should meet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workflow {
    /// Its id within the project.
    #[serde(default)]
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// The definition that it is a variant of, if it is there to be called.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variant: Option<Variant>,
    /// When cases arrive. A variant needs none of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub arrivals: Arrivals,
    /// What each case brings along, for the conditions of variants to ask about.
    #[serde(default, skip_serializing_if = "Attributes::is_empty")]
    pub attributes: Attributes<Draw>,
    /// How long a case may take.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadline: Option<Seconds>,
    /// The share of cases that should meet the deadline.
    #[serde(default = "default_target")]
    pub target: Share,
    /// Its events, activities, gateways and notes.
    #[serde(default)]
    pub nodes: Items<Node>,
    /// The arrows between its nodes.
    #[serde(default)]
    pub flows: Items<Flow>,
    /// Evenly spaced quantiles of the case times in the log that it was calibrated to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed: Vec<Seconds>,
    /// The doubts that its import or its fit to a log raised.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubts: Vec<Doubt>,
    /// The text of the BPMN file that it came from. An export changes in it only what was edited.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bpmn: Option<Arc<str>>,
}

fn default_target() -> Share {
    Share(0.9)
}

/// One of the ways to carry out a definition, which is a sub-workflow that calls ask for by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    /// The name of the definition.
    pub of: Id,
    /// The cases that it is for, by their attributes and the variants chosen for them so far.
    #[serde(default, skip_serializing_if = "Filter::is_empty")]
    pub when: Filter,
}

/// An arrow along which cases move.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flow {
    /// Its id within the workflow.
    #[serde(default)]
    pub id: Id,
    /// The node it leaves.
    pub from: Id,
    /// The node it enters.
    pub to: Id,
    /// Its label.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Out of a choice, how often it is taken. Flows without one share what is left equally.
    #[serde(default, skip_serializing_if = "is_default")]
    pub probability: Option<Share>,
    /// Out of an inclusive gateway, whether it is taken exactly when no other flow is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: bool,
    /// The points it passes, from end to end. Without any, it is routed automatically.
    #[serde(default, skip_serializing_if = "is_default")]
    pub route: Vec<Pos2>,
    /// The middle of its label, relative to the start of its route, if the label has been moved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label_at: Option<Vec2>,
    /// Whether cases move along it, or it is only drawn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: FlowKind,
    /// Set on the way back of a loop that cases are not meant to leave.
    #[serde(default, skip_serializing_if = "is_default")]
    pub endless: Option<Endless>,
}

/// How to run a loop that never ends. Each round is timed, and the deadline is that of a round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Endless {
    /// How many cases arrive in all.
    pub cases: u32,
    /// The time after which no case begins another round.
    pub horizon: Seconds,
}

/// What an arrow stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FlowKind {
    /// The way that cases move.
    #[default]
    Sequence,
    /// A message between processes. It carries no case.
    Message,
    /// A tie between a note and what it is about.
    Association,
}

item!(Workflow, "workflow");
item!(Flow, "flow");

impl Workflow {
    /// The most nodes that a workflow may have.
    pub(crate) const MAX_NODES: usize = 100_000;

    /// How deep sub-processes may lie within each other.
    pub(crate) const MAX_DEPTH: usize = 100;

    /// An empty workflow, with a case a minute.
    pub fn new(name: &str) -> Self {
        Self {
            id: Id::default(),
            name: name.to_owned(),
            variant: None,
            arrivals: Arrivals::new(Distribution::exponential(Seconds(60.0))),
            attributes: Attributes::default(),
            deadline: None,
            target: default_target(),
            nodes: Items::default(),
            flows: Items::default(),
            observed: Vec::new(),
            doubts: Vec::new(),
            bpmn: None,
        }
    }

    /// What to call it in a report.
    pub fn label(&self) -> String {
        match self.definition() {
            Some(definition) => format!("{definition}: {}", self.own_name()),
            None => self.own_name(),
        }
    }

    /// Its name without that of its definition. Conditions know a variant by this.
    pub fn own_name(&self) -> String {
        label(&self.name, &self.id)
    }

    /// A time that suits its scale: the mean gap between arrivals, or else the mean time of an activity.
    pub fn usual_time(&self) -> Seconds {
        let times = self.activities().map(|(_, activity)| &activity.time);
        let mut means =
            [&self.arrivals.every].into_iter().chain(times).map(Distribution::stated_mean);
        means.find(|mean| mean.0 > 0.0).unwrap_or(Seconds(60.0))
    }

    /// Adds a flow between two nodes and returns its id.
    pub fn connect(&mut self, from: &Id, to: &Id) -> Id {
        self.flows.add(Flow { from: from.clone(), to: to.clone(), ..Flow::default() })
    }

    /// The flows that cases move along. Methods that speak of entering or leaving a node mean only these.
    pub fn sequence_flows(&self) -> impl Iterator<Item = &Flow> + Clone {
        self.flows.iter().filter(|flow| flow.is_sequence())
    }

    /// The nodes that `pick` accepts, with all that is within them or attached to them.
    pub fn with_contents(&self, pick: impl Fn(&Id) -> bool) -> HashSet<&Id> {
        let mut contents: HashMap<&Id, Vec<&Id>> = HashMap::new();
        for node in self.nodes.iter() {
            for owner in node.within.iter().chain(node.boundary().map(|boundary| &boundary.on)) {
                contents.entry(owner).or_default().push(&node.id);
            }
        }
        let mut open: Vec<&Id> =
            self.nodes.iter().map(|node| &node.id).filter(|id| pick(id)).collect();
        let mut all = HashSet::new();
        while let Some(id) = open.pop() {
            all.insert(id);
            open.extend(contents.remove(id).into_iter().flatten());
        }
        all
    }

    /// The flows that leave a node.
    pub fn outgoing(&self, node: &Id) -> impl Iterator<Item = &Flow> + Clone {
        self.sequence_flows().filter(move |flow| flow.from == *node)
    }

    /// The flows that enter a node.
    pub fn incoming(&self, node: &Id) -> impl Iterator<Item = &Flow> + Clone {
        self.sequence_flows().filter(move |flow| flow.to == *node)
    }

    /// For each node in order, the flows that leave it.
    pub fn flows_by_source(&self) -> Vec<Vec<&Flow>> {
        let mut flows = vec![Vec::new(); self.nodes.len()];
        for flow in self.sequence_flows() {
            if let Some(source) = self.nodes.position(&flow.from) {
                flows[source].push(flow);
            }
        }
        flows
    }

    /// Its activities, each with its node.
    pub fn activities(&self) -> impl Iterator<Item = (&Node, &Activity)> {
        self.nodes.iter().filter_map(|node| Some((node, node.activity()?)))
    }

    /// The definition that a node calls, unless it is no call or calls a process of this workflow.
    pub fn definition_called<'a>(&self, node: &'a Node) -> Option<&'a Id> {
        let Kind::Call(id) = &node.kind else { return None };
        let is_process = self.nodes.get(id).is_some_and(|it| it.kind == Kind::Process);
        (!is_process && !id.as_str().is_empty()).then_some(id)
    }

    /// Its calls of definitions, each with the definition's name.
    pub fn calls(&self) -> impl Iterator<Item = (&Node, &Id)> {
        self.nodes.iter().filter_map(|node| Some((node, self.definition_called(node)?)))
    }

    /// The definition that it is a variant of.
    pub fn definition(&self) -> Option<&Id> {
        self.variant.as_ref().map(|variant| &variant.of)
    }

    /// The pools that its activities use, with repeats.
    pub fn pools(&self) -> impl Iterator<Item = &Id> {
        self.activities().flat_map(|(_, activity)| activity.pools())
    }

    /// Takes a pool away from every activity that uses it.
    pub fn forget_pool(&mut self, id: &Id) {
        let uses =
            |node: &Node| node.activity().is_some_and(|it| it.pools().any(|pool| pool == id));
        self.nodes.update(uses, |node| {
            if let Some(activity) = node.activity_mut() {
                activity.map_pools(|pool| (pool != id).then(|| pool.clone()));
            }
        });
    }
}

impl Flow {
    /// Whether cases move along it.
    pub fn is_sequence(&self) -> bool {
        self.kind == FlowKind::Sequence
    }

    /// Whether either of its ends is at this node.
    pub fn touches(&self, node: &Id) -> bool {
        self.from == *node || self.to == *node
    }
}

/// The probability of each flow out of one choice, with the unstated ones filled in.
pub fn probabilities(flows: &[&Flow]) -> Vec<f64> {
    let stated: f64 = flows.iter().filter_map(|flow| flow.probability).map(|share| share.0).sum();
    let unstated = flows.iter().filter(|flow| flow.probability.is_none()).count();
    let rest = Share((1.0 - stated).max(0.0) / unstated.max(1) as f64);
    flows.iter().map(|flow| flow.probability.unwrap_or(rest).0).collect()
}

/// The probability of each flow out of a node of any kind. An inclusive gateway's are 50% if
/// unstated, and its default flow has the chance that no other is taken.
pub fn odds(kind: &Kind, flows: &[&Flow]) -> Vec<f64> {
    match kind {
        Kind::Exclusive if flows.len() > 1 => probabilities(flows),
        Kind::Inclusive if flows.len() > 1 => {
            let own = |flow: &&Flow| flow.probability.map_or(0.5, |it| it.0);
            let mut odds: Vec<f64> = flows.iter().map(own).collect();
            if let Some(default) = flows.iter().position(|flow| flow.default) {
                odds[default] = 0.0;
                odds[default] = odds.iter().map(|taken| 1.0 - taken).product();
            }
            odds
        }
        _ => vec![1.0; flows.len()],
    }
}

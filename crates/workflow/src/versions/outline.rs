//! A variant stripped to the order in which things can happen: no times, pools, odds or layout.

use slackline_base::{items::Items, problem::Problem, random::Distribution, units::Seconds};
use slackline_simulation::network::{Action, Network, SUBJECT};

use crate::{
    lower::{Lowered, lower},
    model::{Activity, Flow, Kind, Node, Workflow},
};

pub struct VariantOutline {
    /// Each call of a definition is an activity, and each activity is named for its concept.
    pub workflow: Workflow,
    lowered: Lowered,
}

impl VariantOutline {
    /// `spell` gives the name to use for a concept.
    pub fn of(variant: &Workflow, mut spell: impl FnMut(&str) -> String) -> Self {
        let time = Distribution::exponential(Seconds(1.0));
        let strip = |node: &Node| {
            let called = variant.definition_called(node);
            let (kind, name) = if called.is_some() || node.activity().is_some() {
                let usual = called.map_or_else(|| node.label(), ToString::to_string);
                let concept = if node.concept.trim().is_empty() { &usual } else { &node.concept };
                (Kind::Activity(Activity::new(time.clone())), spell(concept))
            } else if let Kind::Delay(_) = node.kind {
                (Kind::Delay(time.clone()), node.name.clone())
            } else {
                (node.kind.clone(), node.name.clone())
            };
            let (id, within, style) = (node.id.clone(), node.within.clone(), node.style.clone());
            Node { id, within, style, ..Node::new(kind, &name) }
        };
        let bare = |Flow { id, from, to, default, .. }: &Flow| Flow {
            id: id.clone(),
            from: from.clone(),
            to: to.clone(),
            default: *default,
            ..Flow::default()
        };
        let workflow = Workflow {
            nodes: variant.nodes.iter().map(strip).collect(),
            flows: variant.sequence_flows().map(bare).collect(),
            ..Workflow::new("")
        };
        let lowered = lower(&workflow, &Items::default(), &Items::default(), &Items::default());
        Self { workflow, lowered }
    }

    pub fn network(&self) -> Option<&Network> {
        self.lowered.network.as_ref()
    }

    /// Why it has no network.
    pub fn error(&self) -> Option<&Problem> {
        self.lowered.problems.iter().find(|problem| problem.is_error())
    }

    /// Whether a case goes in at one start and comes out as one token at an end, so that the variant
    /// needs no scope of its own.
    pub fn is_single_file(&self) -> bool {
        let Some(network) = self.network() else { return false };
        let count = |kind| self.workflow.nodes.iter().filter(|node| node.kind == kind).count();
        let forks = network.steps.iter().any(|step| step.action == Action::Fork);
        let rejoins = network.sources[SUBJECT].blocks.as_ref().is_some_and(|it| !it.ends_apart);
        let is_finished = self.lowered.problems.is_empty() && !network.has_intricate_flow();
        is_finished && [Kind::Start, Kind::Process].map(count) == [1, 0] && (rejoins || !forks)
    }
}

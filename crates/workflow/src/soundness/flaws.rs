//! What went wrong in a workflow's net, in the workflow's own terms.

use indexmap::IndexSet;
use slackline_base::{
    items::Id,
    problem::{Element, Problem},
};
use slackline_simulation::network::{Action, Link, LinkIndex, LinkRole, Network, StepIndex};

use super::WorkflowNet;

/// The most choices that a message names.
const MAX_CHOICES: usize = 3;

/// A way in which a case can go wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// What happens, and at which node.
    pub problem: Problem,
    /// The flows that such a case takes, in order, from the start of that node's scope.
    pub path: Vec<Id>,
}

/// What goes wrong, and at which step. `empty` is the link into a join by which no token comes.
#[derive(Clone, Copy, Debug)]
pub(super) enum FlawKind {
    Stuck { join: StepIndex, empty: Option<LinkIndex> },
    Doubled(StepIndex),
    Endless(StepIndex),
}

impl FlawKind {
    pub fn step(self) -> StepIndex {
        let (Self::Stuck { join: step, .. } | Self::Doubled(step) | Self::Endless(step)) = self;
        step
    }

    /// Puts it in the workflow's terms. `run` holds the transitions that lead to it.
    pub fn describe(self, run: &[usize], net: &WorkflowNet, network: &Network) -> Flaw {
        let places = run.iter().flat_map(|&it| &net.moves[it].gives);
        let links: Vec<&Link> =
            places.filter_map(|&it| Some(&network.links[net.places[it].link?])).collect();
        let step = &network.steps[self.step()];
        let (title, element) = (&step.title, Element::Node(step.node.clone()));
        let when = choices(&links, network);
        let problem = match self {
            Self::Stuck { empty: Some(link), .. } => {
                let awaited = name(network, network.links[link].from);
                let remedy = "Make it an exclusive or inclusive gateway, or split in parallel";
                Problem::error(
                    element,
                    format!("{title} waits for ever for {awaited}{when}. {remedy}."),
                )
            }
            Self::Stuck { .. } => Problem::error(
                element,
                format!(
                    "{title} waits for ever{when}, for a path that itself waits for it. \
                     Join the paths in the order that they split."
                ),
            ),
            Self::Doubled(_) => Problem::warning(
                element,
                format!(
                    "{title} lets two paths of one case through{when}, so what follows runs twice. \
                     Join them with a parallel or inclusive gateway."
                ),
            ),
            Self::Endless(_) => Problem::error(
                element,
                format!("{title} is in a loop that a case never leaves{when}. Add a way out."),
            ),
        };
        let path: IndexSet<&Id> = links.iter().filter_map(|link| link.flow.as_ref()).collect();
        Flaw { problem, path: path.into_iter().cloned().collect() }
    }
}

/// A step's name in quotes.
fn name(network: &Network, step: StepIndex) -> &str {
    let title = &network.steps[step].title;
    &title[title.find('"').unwrap_or(0)..]
}

/// The last choices along some links, as a clause.
fn choices(links: &[&Link], network: &Network) -> String {
    let clause = |link: &&Link| {
        let (from, to) = (name(network, link.from), name(network, link.to));
        match network.steps[link.from].action {
            _ if link.role != LinkRole::Onward => Some(format!("{to} happens")),
            Action::Choose | Action::Pick | Action::Race if link.flow.is_none() => {
                Some(format!("a case begins at {to}"))
            }
            Action::Choose | Action::Pick | Action::Race => Some(format!("{from} leads to {to}")),
            _ => None,
        }
    };
    let mut clauses: Vec<String> =
        links.iter().rev().filter_map(clause).take(MAX_CHOICES).collect();
    clauses.reverse();
    if clauses.is_empty() { String::new() } else { format!(" when {}", clauses.join(" and ")) }
}

//! The Petri net of a workflow.
//!
//! A place stands for a link of the workflow's network, or for a token in the middle of a step.
//! Every arc has weight 1, and every transition takes at least one token.

mod flaws;
mod gateways;
mod scopes;
mod search;
mod translate;

pub use flaws::Flaw;
pub use search::Soundness;
use slackline_base::{items::Id, problem::Problem};
use slackline_petri::{Arc, ArcKind, Net, Place, Transition};
use slackline_simulation::network::{LinkIndex, Network, StepIndex};

use crate::{
    lower::skeleton,
    model::{Kind, Workflow},
};

/// The places that hold tokens, in order, each as often as it has one.
pub type MarkedPlaces = Vec<usize>;

/// A workflow as a net, with places and transitions by number.
#[derive(Clone, Debug, Default)]
pub struct WorkflowNet {
    places: Vec<Site>,
    moves: Vec<NetTransition>,
    /// By place, the transitions that take from it.
    takers: Vec<Vec<usize>>,
    /// The place of a case's first token, and then that of each scope that stands apart.
    doors: Vec<usize>,
}

/// The place that has a token for each path that has ended.
const END: usize = 0;

/// Where in the workflow a place is.
#[derive(Clone, Copy, Debug)]
struct Site {
    /// The step that its tokens wait for, or are within.
    step: StepIndex,
    link: Option<LinkIndex>,
    scope: usize,
}

/// A transition, with the places of its arcs.
#[derive(Clone, Debug, Default)]
struct NetTransition {
    step: StepIndex,
    /// Whether it is work, a call or an event, and not mere routing.
    is_visible: bool,
    takes: Vec<usize>,
    gives: Vec<usize>,
    reads: Vec<usize>,
    unless: Vec<usize>,
}

impl NetTransition {
    fn is_enabled(&self, has_token: impl Fn(&usize) -> bool) -> bool {
        self.takes.iter().chain(&self.reads).all(&has_token) && !self.unless.iter().any(has_token)
    }
}

/// A workflow's steps, with every branch possible.
fn network_of(workflow: &Workflow) -> Result<Network, Vec<Problem>> {
    let mut workflow = workflow.clone();
    workflow.flows.update(|flow| flow.probability.is_some(), |flow| flow.probability = None);
    skeleton(&workflow)
}

/// The net with the same runs as a workflow, and with no positions. Fails with its errors.
pub fn net_of(workflow: &Workflow) -> Result<Net, Vec<Problem>> {
    let network = network_of(workflow)?;
    Ok(WorkflowNet::of(workflow, &network).to_net(workflow, &network))
}

impl WorkflowNet {
    /// The net of a workflow whose network this is. Sub-processes are unfolded, and a call is one
    /// transition.
    pub fn of(workflow: &Workflow, network: &Network) -> Self {
        let node = |step: StepIndex| workflow.nodes.get(&network.steps[step].node);
        translate::translate(network, &|host, door| match node(host).map(|it| &it.kind) {
            Some(Kind::Call(process)) => {
                node(door).is_none_or(|first| first.within.as_ref() != Some(process))
            }
            _ => true,
        })
    }

    /// The marking of a new case.
    pub fn start(&self) -> MarkedPlaces {
        self.doors[..1].to_vec()
    }

    /// Whether every path of the case has ended.
    pub(crate) fn is_done(&self, tokens: &MarkedPlaces) -> bool {
        tokens.iter().all(|&place| place == END)
    }

    /// Each way on from a marking: the step that it performs, unless it only routes, and the next
    /// marking. Activities, delays, calls and boundary events are performed.
    pub fn successors(&self, tokens: &MarkedPlaces) -> Vec<(Option<StepIndex>, MarkedPlaces)> {
        let mut near: Vec<usize> =
            tokens.iter().flat_map(|&it| &self.takers[it]).copied().collect();
        near.sort_unstable();
        near.dedup();
        let fire = |it: &NetTransition| {
            let mut next = [&tokens[..], &it.gives].concat();
            next.sort_unstable();
            for place in &it.takes {
                next.remove(next.partition_point(|other| other < place));
            }
            (it.is_visible.then_some(it.step), next)
        };
        let has_token = |place: &usize| tokens.binary_search(place).is_ok();
        let moves = near.into_iter().map(|it| &self.moves[it]);
        moves.filter(|it| it.is_enabled(has_token)).map(fire).collect()
    }

    /// A transition that only routes has no name.
    fn to_net(&self, workflow: &Workflow, network: &Network) -> Net {
        let ids: Vec<Id> = (0..self.places.len()).map(|it| format!("p{it}").into()).collect();
        let place = |(index, id): (usize, &Id)| match index {
            END => Place { goal: 1, ..Place::new(id.clone(), "end", 0) },
            _ if index == self.doors[0] => Place::new(id.clone(), "start", 1),
            _ => Place::new(id.clone(), "", 0),
        };
        let (id, name) = (workflow.id.clone(), workflow.name.clone());
        let places = ids.iter().enumerate().map(place).collect();
        let mut net = Net { id, name, places, ..Net::default() };
        for (index, it) in self.moves.iter().enumerate() {
            let node = workflow.nodes.get(&network.steps[it.step].node).filter(|_| it.is_visible);
            let name = node.map(|node| node.label()).unwrap_or_default();
            let id = net.transitions.add(Transition::new(format!("t{index}"), &name));
            let inputs = [
                (&it.takes, ArcKind::Normal),
                (&it.reads, ArcKind::Read),
                (&it.unless, ArcKind::Inhibitor),
            ];
            for (places, kind) in inputs {
                for &place in places {
                    net.arcs.add(Arc::new(&ids[place], &id, kind, 1));
                }
            }
            for &place in &it.gives {
                net.arcs.add(Arc::new(&id, &ids[place], ArcKind::Normal, 1));
            }
        }
        net
    }
}

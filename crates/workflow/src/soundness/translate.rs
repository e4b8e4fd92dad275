//! Turns each step of a network into places and transitions.

use slackline_base::index::{IndexVec, index_vec};
use slackline_simulation::network::{Action, LinkIndex, LinkRole, Network, SUBJECT, StepIndex};

use super::{END, NetTransition, Site, WorkflowNet, scopes::Scope};

pub(super) struct Translator<'a> {
    pub network: &'a Network,
    pub net: WorkflowNet,
    /// The first is the outside, which holds a case's first and last place.
    pub scopes: Vec<Scope>,
    /// The scope of the step in hand.
    pub scope: usize,
    /// By link, its place once it has one.
    places: IndexVec<LinkIndex, Option<usize>>,
    /// The places of links whose steps may be new.
    open: Vec<usize>,
    /// The transitions by which inclusive joins go on.
    pub gathers: Vec<usize>,
}

/// Whether the scope that a step enters, and that begins at a second step, is to be unfolded.
type Unfolds<'a> = &'a dyn Fn(StepIndex, StepIndex) -> bool;

/// The net of a network's subject. A scope that is not unfolded is left out.
pub(super) fn translate(network: &Network, unfolds: Unfolds) -> WorkflowNet {
    let mut translator = Translator::new(network);
    let arrival = network.sources[SUBJECT].step;
    let start = translator.place_within(arrival);
    translator.net.doors.push(start);
    translator.unfold(arrival, start, network.steps[arrival].outputs[0], END);
    translator.run(unfolds);
    translator.finish()
}

/// A net in which every scope stands apart, with a door of its own, and is one transition to the
/// scope around it. Its ends and terminate ends only take their tokens away.
pub(super) fn translate_apart(network: &Network) -> WorkflowNet {
    let mut translator = Translator::new(network);
    let first = network.steps[network.sources[SUBJECT].step].outputs[0];
    let mut doors: Vec<LinkIndex> =
        network.links.indices().filter(|&it| network.links[it].role == LinkRole::Inward).collect();
    doors.sort_by_key(|&link| network.links[link].to);
    doors.dedup_by_key(|link| network.links[*link].to);
    translator.net.doors =
        [first].into_iter().chain(doors).map(|it| translator.place(it)).collect();
    translator.run(&|_, _| false);
    translator.finish()
}

impl<'a> Translator<'a> {
    fn new(network: &'a Network) -> Self {
        let end = Site { step: network.sources[SUBJECT].step, link: None, scope: 0 };
        Self {
            network,
            net: WorkflowNet { places: vec![end], ..WorkflowNet::default() },
            scopes: vec![Scope::default()],
            scope: 0,
            places: index_vec![None; network.links.len()],
            open: Vec::new(),
            gathers: Vec::new(),
        }
    }

    fn run(&mut self, unfolds: Unfolds) {
        let mut done = index_vec![false; self.network.steps.len()];
        while let Some(place) = self.open.pop() {
            let Site { step, scope, .. } = self.net.places[place];
            if !std::mem::replace(&mut done[step], true) {
                self.scope = scope;
                self.step(step, place, unfolds);
            }
        }
    }

    fn finish(mut self) -> WorkflowNet {
        self.close_scopes();
        self.hold_gathers();
        let mut net = self.net;
        net.takers = vec![Vec::new(); net.places.len()];
        for (index, it) in net.moves.iter().enumerate() {
            it.takes.iter().for_each(|&place| net.takers[place].push(index));
        }
        net
    }

    /// `input` is the place of the step's one input, or of any if it has several.
    fn step(&mut self, index: StepIndex, input: usize, unfolds: Unfolds) {
        let step = &self.network.steps[index];
        match step.action {
            Action::Merge | Action::Choose | Action::Race => {
                let outputs = self.places(&step.outputs);
                for input in self.inputs(index, input) {
                    for &output in &outputs {
                        self.add(index, &[input], &[output]);
                    }
                }
            }
            Action::Arrive | Action::Fork | Action::Join => {
                let (inputs, outputs) = (self.places(&step.inputs), self.places(&step.outputs));
                self.add(index, &inputs, &outputs);
            }
            Action::Pick => self.pick(index, input),
            Action::Gather => self.gather(index),
            Action::Work(_) | Action::Enter => {
                let links = &self.network.links;
                let inward =
                    step.outputs.iter().find(|&&link| links[link].role == LinkRole::Inward);
                match inward.filter(|&&link| unfolds(index, links[link].to)) {
                    Some(&door) => {
                        let exit = self.place(step.outputs[0]);
                        self.unfold(index, input, door, exit);
                    }
                    None => self.perform(index, input),
                }
            }
            Action::End => self.end(index, input),
            Action::Terminate => self.terminate(index, input),
            Action::Raise { is_error } => self.raise(index, input, is_error),
        }
    }

    /// Of the many links into the door of a called process, only the one in use counts.
    fn inputs(&mut self, step: StepIndex, in_use: usize) -> Vec<usize> {
        let network = self.network;
        let links = &network.steps[step].inputs;
        if network.links[links[0]].role == LinkRole::Inward {
            vec![in_use]
        } else {
            self.places(links)
        }
    }

    /// Work as one transition. Before it, each boundary event may happen once.
    fn perform(&mut self, step: StepIndex, mut before: usize) {
        let mut endings = vec![(step, self.network.steps[step].outputs[0])];
        for link in self.boundaries(step) {
            let event = self.network.links[link].to;
            if self.network.links[link].interrupts() {
                endings.push((event, link));
            } else {
                let (after, aside) = (self.place_within(step), self.place(link));
                self.add(step, &[before], &[after]);
                self.add(event, &[before], &[after, aside]).is_visible = true;
                before = after;
            }
        }
        for (performed, link) in endings {
            let after = self.place(link);
            self.add(performed, &[before], &[after]).is_visible = true;
        }
    }

    /// The links to the boundary events of a step.
    pub fn boundaries(&self, step: StepIndex) -> impl Iterator<Item = LinkIndex> + use<'a> {
        let network = self.network;
        let outputs = network.steps[step].outputs.iter().copied();
        outputs.filter(|&link| matches!(network.links[link].role, LinkRole::Boundary(_)))
    }

    /// The place of a link. A new one belongs to the scope in hand.
    pub fn place(&mut self, link: LinkIndex) -> usize {
        *self.places[link].get_or_insert_with(|| {
            let (step, scope) = (self.network.links[link].to, self.scope);
            self.open.push(self.net.places.len());
            self.net.places.push(Site { step, link: Some(link), scope });
            self.net.places.len() - 1
        })
    }

    pub fn places(&mut self, links: &[LinkIndex]) -> Vec<usize> {
        links.iter().map(|&link| self.place(link)).collect()
    }

    /// A new place for a token in the middle of a step.
    pub fn place_within(&mut self, step: StepIndex) -> usize {
        self.net.places.push(Site { step, link: None, scope: self.scope });
        self.net.places.len() - 1
    }

    /// A new transition that only routes.
    pub fn add(&mut self, step: StepIndex, takes: &[usize], gives: &[usize]) -> &mut NetTransition {
        let (takes, gives) = (takes.to_vec(), gives.to_vec());
        self.net.moves.push_mut(NetTransition { step, takes, gives, ..NetTransition::default() })
    }
}

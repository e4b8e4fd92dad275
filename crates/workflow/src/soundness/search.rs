//! Whether every case of a workflow can finish, without passing one flow twice at once.
//!
//! Each scope is checked by itself, so its net is free-choice but for inclusive joins, and the order
//! of independent moves does not matter. The search therefore tries one order only: always the token
//! that is furthest upstream. That finishes one branch of a parallel block before it begins the
//! next, and brings two tokens that will share a flow there together.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use petgraph::{algo::kosaraju_scc, graph::DiGraph, visit::DfsPostOrder};
use slackline_base::progress::{Cancelled, Progress};
use slackline_simulation::network::{Action, LinkIndex, Network, StepIndex};

use super::{
    Site, WorkflowNet,
    flaws::{Flaw, FlawKind},
    network_of,
    translate::translate_apart,
};
use crate::model::Workflow;

/// The most tokens that the search of one scope stores or moves.
const MAX_EFFORT: usize = 20_000_000;
/// The effort that is spent on finding more flaws in a scope that has one.
const FURTHER_EFFORT: usize = 100_000;

/// What the check of a workflow found.
#[derive(Clone, Debug, Default)]
pub struct Soundness {
    /// What can go wrong, at most one for each node.
    pub flaws: Vec<Flaw>,
    /// Whether the search stopped at its limit, so that there may be more.
    pub is_partial: bool,
}

impl Soundness {
    /// Checks a workflow, whatever its times and odds. An error in its drawing is a flaw with no path.
    pub fn of(workflow: &Workflow, progress: &Progress) -> Result<Self, Cancelled> {
        let network = &match network_of(workflow) {
            Ok(network) => network,
            Err(errors) => {
                let flaws = errors.into_iter().map(|problem| Flaw { problem, path: Vec::new() });
                return Ok(Self { flaws: flaws.collect(), is_partial: true });
            }
        };
        let net = translate_apart(network);
        let (ranks, mut all) = (ranks(&net, network), Self::default());
        for &door in &net.doors {
            let search = ScopeSearch { net: &net, network, ranks: &ranks, door };
            let (mishaps, is_whole) = search.run(progress)?;
            all.is_partial |= !is_whole;
            all.flaws.extend(mishaps.iter().map(|(it, run)| it.describe(run, &net, network)));
        }
        Ok(all)
    }

    /// The verdict, unless the search stopped before there was one.
    pub fn is_sound(&self) -> Option<bool> {
        if self.flaws.is_empty() { (!self.is_partial).then_some(true) } else { Some(false) }
    }
}

/// A place with its turn to move. Turns are ordered by the loop that the place is in, and then within it.
type RankedPlace = ((usize, usize), usize);

/// By place, its turn. Places downstream come later, and each branch of a split is a run of turns.
fn ranks(net: &WorkflowNet, network: &Network) -> Vec<(usize, usize)> {
    let (places, root) = (net.places.len(), net.places.len() + net.moves.len());
    let arcs = net.moves.iter().zip(places..).flat_map(|(it, node)| {
        let inputs = it.takes.iter().map(move |&place| (place, node));
        inputs.chain(it.gives.iter().map(move |&place| (node, place)))
    });
    let doors = net.doors.iter().map(|&door| (root, door));
    let graph = DiGraph::<(), (), usize>::from_edges(arcs.chain(doors));
    let (mut walk, mut order) = (DfsPostOrder::new(&graph, root.into()), vec![0; root + 1]);
    for (node, turn) in std::iter::from_fn(|| walk.next(&graph)).zip((0..=root).rev()) {
        order[node.index()] = turn;
    }
    let mut turns = vec![(0, 0); root + 1];
    for group in kosaraju_scc(&graph) {
        let first = group.iter().map(|node| order[node.index()]).min().unwrap_or(0);
        group.iter().for_each(|node| turns[node.index()] = (first, order[node.index()]));
    }
    // A token has the turn of what takes it, so those that wait at a join are not asked again and again.
    let turn = |(site, takers): (&Site, &Vec<usize>)| {
        let first = takers.iter().map(|&taker| turns[places + taker]).min();
        first.filter(|_| !ends_scope(network, site.step)).unwrap_or((usize::MAX, 0))
    };
    net.places.iter().zip(&net.takers).map(turn).collect()
}

/// Whether a step cancels every other token of its scope.
fn ends_scope(network: &Network, step: StepIndex) -> bool {
    match network.steps[step].action {
        Action::Raise { is_error } => match network.steps[step].catchers.first() {
            Some(&event) => network.links[network.steps[event].inputs[0]].interrupts(),
            None => is_error,
        },
        action => action == Action::Terminate,
    }
}

/// The search of one scope.
struct ScopeSearch<'a> {
    net: &'a WorkflowNet,
    network: &'a Network,
    ranks: &'a [(usize, usize)],
    door: usize,
}

/// Where a stretch of moves without a choice leads.
enum StretchEnd {
    Finished,
    Failed(FlawKind),
    /// To a choice, or round a loop.
    Paused(BTreeSet<RankedPlace>),
}

/// A mishap, and the moves that lead to it.
type Found = (FlawKind, Vec<usize>);

impl ScopeSearch<'_> {
    /// Returns the mishaps, and whether they are all.
    fn run(&self, progress: &Progress) -> Result<(Vec<Found>, bool), Cancelled> {
        let mut states = IndexSet::<_, foldhash::fast::RandomState>::default();
        states.insert(BTreeSet::from([self.token(self.door)]));
        // By state: the state and the moves by which it was first reached, and all that lead to it.
        let (mut trail, mut sources) = (vec![(0, Vec::new())], vec![Vec::new()]);
        let (mut open, mut settled) = (vec![0], Vec::new());
        let (mut found, mut effort, mut limit) = (Vec::<Found>::new(), 0, MAX_EFFORT);
        while let Some(state) = open.pop() {
            progress.check()?;
            for choice in self.next_moves(&states[state]).map_or(Vec::new(), |it| it.1) {
                let (outcome, moves) = self.follow(states[state].clone(), choice);
                effort += states[state].len() + moves.len() + 8;
                match outcome {
                    StretchEnd::Finished => settled.push(state),
                    StretchEnd::Failed(mishap) => {
                        settled.push(state);
                        limit = limit.min(effort + FURTHER_EFFORT);
                        if found.iter().all(|(other, _)| other.step() != mishap.step()) {
                            found.push((mishap, [run_to(state, &trail), moves].concat()));
                        }
                    }
                    StretchEnd::Paused(tokens) => {
                        let (next, is_new) = states.insert_full(tokens);
                        if is_new {
                            open.push(next);
                            trail.push((state, moves));
                            sources.push(Vec::new());
                        }
                        sources[next].push(state);
                    }
                }
            }
            if effort > limit {
                return Ok((found, false));
            }
        }
        let mut can_end = vec![false; states.len()];
        while let Some(state) = settled.pop() {
            can_end[state] = true;
            settled.append(&mut sources[state]);
        }
        let endless = can_end.iter().rposition(|can| !can).and_then(|state| {
            let ((_, place), _) = self.next_moves(&states[state])?;
            Some((FlawKind::Endless(self.net.places[place].step), run_to(state, &trail)))
        });
        found.extend(endless);
        Ok((found, true))
    }

    fn token(&self, place: usize) -> RankedPlace {
        (self.ranks[place], place)
    }

    /// The first token that can move, and its moves.
    fn next_moves(&self, tokens: &BTreeSet<RankedPlace>) -> Option<(RankedPlace, Vec<usize>)> {
        let has_token = |&place: &usize| tokens.contains(&self.token(place));
        let moves = |&token: &RankedPlace| {
            let takers = self.net.takers[token.1].iter().copied();
            (token, takers.filter(|&it| self.net.moves[it].is_enabled(has_token)).collect())
        };
        tokens.iter().map(moves).find(|(_, moves): &(_, Vec<usize>)| !moves.is_empty())
    }

    /// Makes a move, and those after it while there is no choice. Returns them all.
    fn follow(&self, mut tokens: BTreeSet<RankedPlace>, first: usize) -> (StretchEnd, Vec<usize>) {
        let mut moves = vec![first];
        let outcome = loop {
            let last = &self.net.moves[moves[moves.len() - 1]];
            for &place in &last.takes {
                tokens.remove(&self.token(place));
            }
            let mut doubled = last.gives.iter().filter(|&&place| !tokens.insert(self.token(place)));
            if let Some(step) = doubled.find_map(|&place| self.culprit(place)) {
                break StretchEnd::Failed(FlawKind::Doubled(step));
            } else if tokens.is_empty() || ends_scope(self.network, last.step) {
                break StretchEnd::Finished;
            }
            match self.next_moves(&tokens) {
                None => break StretchEnd::Failed(self.stuck(&tokens)),
                Some(((turn, _), next)) if next.len() == 1 && turn > self.ranks[last.takes[0]] => {
                    moves.extend(next)
                }
                Some(_) => break StretchEnd::Paused(tokens),
            }
        };
        (outcome, moves)
    }

    /// The step that has put a second token in a place, unless paths may well end there together.
    fn culprit(&self, place: usize) -> Option<StepIndex> {
        let Site { step, link, .. } = self.net.places[place];
        let Some(link) = link.map(|link| &self.network.links[link]) else { return Some(step) };
        let is_within_end = link.flow.is_none() && self.network.steps[step].outputs.is_empty();
        (!is_within_end && !ends_scope(self.network, step)).then_some(link.from)
    }

    /// Blames the join that is furthest upstream, since the others may only be waiting for it.
    fn stuck(&self, tokens: &BTreeSet<RankedPlace>) -> FlawKind {
        let sites = || tokens.iter().map(|&(_, place)| self.net.places[place]);
        let join = sites().next().map(|site| site.step).unwrap_or_default();
        let full: BTreeSet<LinkIndex> = sites().filter_map(|site| site.link).collect();
        let step = &self.network.steps[join];
        let empty = step.inputs.iter().copied().find(|link| !full.contains(link));
        FlawKind::Stuck { join, empty: empty.filter(|_| step.action == Action::Join) }
    }
}

fn run_to(state: usize, trail: &[(usize, Vec<usize>)]) -> Vec<usize> {
    let states = std::iter::successors(Some(state), |&it| (it > 0).then(|| trail[it].0));
    let mut run: Vec<usize> = states.flat_map(|it| trail[it].1.iter().rev().copied()).collect();
    run.reverse();
    run
}

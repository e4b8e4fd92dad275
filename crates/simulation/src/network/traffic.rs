//! Solves the traffic equations: how often the average case passes each step.
//!
//! Outside loops the visits simply flow downstream. Within a loop, steps are eliminated one at a
//! time, least connected first, which takes linear time on nested loops.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
};

use slackline_base::index::{IndexSlice, IndexVec, index_vec};

use super::{Action, Network, StepIndex};

/// The most steps that the average case may pass.
const MAX_VISITS: f64 = 1e6;
/// The most substitutions spent on one group of loops.
const MAX_EFFORT: usize = 20_000_000;

/// A step and what is wrong there, in words that follow the step's title in a sentence.
pub(super) type StepFault = (StepIndex, &'static str);

pub(super) const UNEVEN_JOIN: &str = "waits for every incoming flow, but some cases come by only \
    some of them and would wait for ever. Make it an exclusive gateway, or split in parallel.";
const NO_EXIT: &str =
    "is in a loop that cases never finish. Add an exclusive gateway with a way out.";
const TOO_LONG: &str = "is in a loop that takes the average case past the limit of 1,000,000 steps. \
    Make the way out more likely.";
const TOO_TANGLED: &str = "is among too many overlapping loops to solve. Split the workflow.";

/// The visits to each step.
pub fn solve(network: &Network) -> Result<IndexVec<StepIndex, f64>, StepFault> {
    let mut visits: IndexVec<StepIndex, f64> = index_vec![0.0; network.steps.len()];
    let mut totals = index_vec![0.0; network.sources.len()];
    for group in network.components(std::iter::empty()) {
        // The group's own visits are still zero, so this is what enters it from outside.
        let mut solved: Vec<f64> = group.iter().map(|&it| inflow(network, &visits, it)).collect();
        if network.is_cycle(&group) {
            solved = solve_loop(network, &group, solved)?;
        }
        for (&step, solved) in group.iter().zip(solved) {
            visits[step] = solved;
            let total = &mut totals[network.steps[step].source];
            *total += solved;
            if *total > MAX_VISITS {
                return Err((step, TOO_LONG));
            }
        }
    }
    let uneven = |&step: &StepIndex| {
        network.steps[step].inputs.iter().map(|&link| &network.links[link]).any(|link| {
            (visits[link.from] * link.probability - visits[step]).abs() > 1e-6 * visits[step]
        })
    };
    let mut joins =
        network.steps.indices().filter(|&step| network.steps[step].action == Action::Join);
    match joins.find(uneven) {
        // In an intricate flow the odds are only estimates, so only simulation can tell.
        Some(join) if !network.has_intricate_flow() => Err((join, UNEVEN_JOIN)),
        _ => Ok(visits),
    }
}

/// The steps that feed `step`, each with the visits it adds for one visit of its own.
fn feeders(network: &Network, step: StepIndex) -> impl Iterator<Item = (StepIndex, f64)> {
    let step = &network.steps[step];
    let is_join = matches!(step.action, Action::Join | Action::Gather);
    let tokens_per_visit = if is_join { step.inputs.len() as f64 } else { 1.0 };
    let links = step.inputs.iter().map(|&link| &network.links[link]);
    links.map(move |link| (link.from, link.probability / tokens_per_visit))
}

fn inflow(network: &Network, visits: &IndexSlice<StepIndex, [f64]>, step: StepIndex) -> f64 {
    let arrivals = f64::from(network.steps[step].action == Action::Arrive);
    feeders(network, step).fold(arrivals, |sum, (from, weight)| sum + visits[from] * weight)
}

/// One unknown of the system `x = constant + Σ weight · other`.
#[derive(Default)]
struct Equation {
    constant: f64,
    terms: BTreeMap<usize, f64>,
    /// The unsolved equations in which this unknown is a term.
    users: BTreeSet<usize>,
    eliminated: bool,
}

impl Equation {
    fn effort(&self) -> usize {
        self.terms.len() * self.users.len()
    }
}

fn solve_loop(
    network: &Network,
    group: &[StepIndex],
    entering: Vec<f64>,
) -> Result<Vec<f64>, StepFault> {
    let local: BTreeMap<StepIndex, usize> = group.iter().copied().zip(0..).collect();
    let mut system: Vec<Equation> =
        entering.into_iter().map(|constant| Equation { constant, ..Equation::default() }).collect();
    for (unknown, &step) in group.iter().enumerate() {
        for (from, weight) in feeders(network, step) {
            if let Some(&other) = local.get(&from) {
                *system[unknown].terms.entry(other).or_default() += weight;
                system[other].users.insert(unknown);
            }
        }
    }

    let mut queue: BinaryHeap<_> = system.iter().map(|it| Reverse(it.effort())).zip(0..).collect();
    let (mut order, mut spent) = (Vec::new(), 0);
    while let Some((Reverse(effort), unknown)) = queue.pop() {
        if system[unknown].eliminated || effort != system[unknown].effort() {
            continue;
        }
        spent += effort;
        if spent > MAX_EFFORT {
            return Err((group[unknown], TOO_TANGLED));
        }
        let touched = eliminate(&mut system, unknown).ok_or((group[unknown], NO_EXIT))?;
        queue.extend(touched.into_iter().map(|other| (Reverse(system[other].effort()), other)));
        order.push(unknown);
    }

    let mut solved = vec![0.0; group.len()];
    for &unknown in order.iter().rev() {
        let Equation { constant, terms, .. } = &system[unknown];
        solved[unknown] = terms.iter().fold(*constant, |sum, (&other, w)| sum + w * solved[other]);
    }
    Ok(solved)
}

/// Substitutes `unknown` away and returns the equations that changed. Fails if it feeds itself fully.
fn eliminate(system: &mut [Equation], unknown: usize) -> Option<Vec<usize>> {
    let mut pivot = std::mem::take(&mut system[unknown]);
    let escape = 1.0 - pivot.terms.remove(&unknown).unwrap_or(0.0);
    if escape <= 1e-12 || escape.is_nan() {
        return None;
    }
    pivot.users.remove(&unknown);
    pivot.constant /= escape;
    for (&other, weight) in &mut pivot.terms {
        *weight /= escape;
        system[other].users.remove(&unknown);
        system[other].users.extend(&pivot.users);
    }
    for &user in &pivot.users {
        let factor = system[user].terms.remove(&unknown).unwrap_or(0.0);
        system[user].constant += factor * pivot.constant;
        for (&other, weight) in &pivot.terms {
            *system[user].terms.entry(other).or_default() += factor * weight;
        }
    }
    let touched = pivot.users.iter().chain(pivot.terms.keys()).copied().collect();
    system[unknown] = Equation { eliminated: true, ..pivot };
    Some(touched)
}

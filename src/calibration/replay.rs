//! Branch probabilities from a log, by replaying each case on the model and counting its choices.
//!
//! Between two logged activities, tokens pass gateways unseen. The replay takes the way with the
//! fewest steps. Cases repeat each other, so each search is done once.

use std::collections::{HashMap, HashSet, VecDeque};

use super::Log;
use crate::{
    items::Id,
    network::{Action, Network, Role, SUBJECT},
    project::Project,
    units::{Share, count},
    workflow::Workflow,
};

/// The markings that one search, and all of them, may look at.
const SEARCH: usize = 2000;
const BUDGET: usize = 1_000_000;

/// The links that hold tokens, sorted.
type Marking = Vec<usize>;
/// Where a search ended, and the links that choices took on the way.
type Way = (Marking, Vec<usize>);

struct Replayer<'a> {
    network: &'a Network,
    /// By step, the activity of the log that it is.
    logged: Vec<Option<usize>>,
    budget: usize,
}

impl Replayer<'_> {
    /// The ways on from a token, if its step can go: the marking after each, and the link if it is a choice.
    fn fire(&self, marking: &Marking, link: usize) -> Vec<(Marking, Option<usize>)> {
        let step = &self.network.steps[self.network.links[link].to];
        let taken = if step.action == Action::Join { &step.inputs[..] } else { &[link] };
        let mut rest = marking.clone();
        for input in taken {
            let Some(position) = rest.iter().position(|held| held == input) else {
                return Vec::new();
            };
            rest.remove(position);
        }
        let with = |links: &[usize]| {
            let mut marking = [&rest, links].concat();
            marking.sort_unstable();
            marking
        };
        let usual = step
            .outputs
            .iter()
            .copied()
            .filter(|&it| !matches!(self.network.links[it].role, Role::Boundary(_)));
        match step.action {
            Action::Choose | Action::Race | Action::Pick => {
                usual.map(|link| (with(&[link]), Some(link))).collect()
            }
            _ => vec![(with(&usual.collect::<Vec<_>>()), None)],
        }
    }

    /// The shortest way to do a logged activity or, for none, to end every path.
    fn search(&mut self, from: &Marking, goal: Option<usize>) -> Option<Way> {
        let (mut open, mut seen) =
            (VecDeque::from([(from.clone(), Vec::new())]), HashSet::from([from.clone()]));
        while let Some((marking, choices)) = open.pop_front().filter(|_| seen.len() < SEARCH) {
            self.budget = self.budget.checked_sub(1)?;
            let logged = |link: &usize| self.logged[self.network.links[*link].to];
            if let Some(&link) = marking.iter().find(|link| goal.is_some() && logged(link) == goal)
            {
                return self.fire(&marking, link).pop().map(|(marking, _)| (marking, choices));
            } else if goal.is_none() && marking.is_empty() {
                return Some((marking, choices));
            }
            let silent = marking
                .iter()
                .filter(|link| logged(link).is_none())
                .map(|&link| self.fire(&marking, link));
            let moves: Vec<_> = silent.filter(|moves| !moves.is_empty()).collect();
            // A step with one way on can as well go now, which spares trying it in every order.
            let forced = moves.iter().position(|moves| moves.len() == 1);
            for (next, choice) in moves
                .into_iter()
                .enumerate()
                .filter(|(index, _)| forced.is_none_or(|it| it == *index))
                .flat_map(|it| it.1)
            {
                if seen.insert(next.clone()) {
                    open.push_back((next, choices.iter().copied().chain(choice).collect()));
                }
            }
        }
        None
    }
}

/// Sets the probabilities of the exclusive gateways that cases passed. Returns what did not fit.
pub fn set_probabilities(
    project: &Project,
    workflow: &mut Workflow,
    log: &Log,
    matched: &[(Id, usize)],
) -> Vec<String> {
    // With even odds every branch is part of the network, whatever the model said before.
    let mut even = workflow.clone();
    even.flows.update(|flow| flow.probability.is_some(), |flow| flow.probability = None);
    let network = match project.lower(&even).into_result() {
        Ok(network) => network,
        Err(problems) => {
            return problems
                .iter()
                .take(1)
                .map(|it| format!("Probabilities were not measured. {it}"))
                .collect();
        }
    };
    let activities: HashMap<&Id, usize> =
        matched.iter().map(|(id, activity)| (id, *activity)).collect();
    let logged = network.steps.iter().map(|it| {
        activities
            .get(&it.node)
            .copied()
            .filter(|_| it.source == SUBJECT && matches!(it.action, Action::Work(_)))
    });
    let mut replayer = Replayer { network: &network, logged: logged.collect(), budget: BUDGET };
    let known: HashSet<usize> = activities.into_values().collect();

    let mut markings =
        indexmap::IndexSet::from([network.steps[network.sources[SUBJECT].step].outputs.clone()]);
    // By marking and goal, the marking after it and the choices on the way.
    let mut searched = foldhash::HashMap::default();
    let (mut taken, mut misfits) = (vec![0u64; network.links.len()], 0usize);
    for case in log.by_case() {
        let (mut marking, mut fits) = (0, true);
        for goal in case
            .iter()
            .map(|it| it.activity as usize)
            .filter(|it| known.contains(it))
            .map(Some)
            .chain([None])
        {
            let way = searched.entry((marking, goal)).or_insert_with(|| {
                replayer
                    .search(&markings[marking], goal)
                    .map(|(after, choices)| (markings.insert_full(after).0, choices))
            });
            fits &= way.is_some();
            if let Some((after, choices)) = way {
                choices.iter().for_each(|&link| taken[link] += 1);
                marking = *after;
            }
        }
        misfits += usize::from(!fits);
    }

    let before = workflow.clone();
    for step in
        network.steps.iter().filter(|step| step.source == SUBJECT && step.action == Action::Choose)
    {
        let total: u64 = step.outputs.iter().map(|&link| taken[link]).sum();
        let Some(gateway) =
            workflow.nodes.get_mut(&step.node).filter(|node| total > 0 && node.kind.chooses())
        else {
            continue;
        };
        gateway.placeholder = false;
        for &link in &step.outputs {
            let flow = network.links[link].flow.as_ref().and_then(|id| workflow.flows.get_mut(id));
            flow.into_iter().for_each(|flow| {
                flow.probability =
                    Some(Share((taken[link] as f64 / total as f64 * 1e6).round() / 1e6))
            });
        }
    }
    let mut notes = Vec::from_iter((misfits > 0).then(|| {
        format!(
            "{} did not follow the model. The steps that did not fit were not counted.",
            count(misfits, "case")
        )
    }));
    if let Some(problem) =
        project.lower(workflow).into_result().err().and_then(|problems| problems.into_iter().next())
    {
        notes.push(format!(
            "The measured probabilities were not kept, because with them: {problem}"
        ));
        *workflow = before;
    }
    notes
}

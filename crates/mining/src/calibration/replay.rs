//! Branch probabilities from a log, by replaying each case on the model and counting its choices.
//!
//! Between two logged activities, tokens pass gateways unseen. The replay takes the way with the
//! fewest steps, and passes over an activity that a case lacks only where there is no other way.
//! Cases repeat each other, so each search is done once.

use std::collections::{HashMap, HashSet, VecDeque};

use slackline_base::{
    index::{IndexVec, index_vec},
    items::Id,
    units::{Share, count},
    verdict::{Cause, Doubt},
};
use slackline_project::Project;
use slackline_simulation::network::{Action, LinkIndex, LinkRole, Network, SUBJECT, StepIndex};
use slackline_workflow::Workflow;

use super::Log;

/// The markings that one search, and all of them, may look at.
const SEARCH: usize = 2000;
const BUDGET: usize = 1_000_000;
/// The share of cases that may stray from the model before the fit is in doubt.
const STRAYS: f64 = 0.1;

/// The links that hold tokens, sorted.
type Marking = Vec<LinkIndex>;

/// What a search looks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    /// To do this activity of the log.
    Activity(usize),
    /// To end every path.
    End,
    /// To end every path or bring it to a join.
    Join,
}

/// Where a search has got to.
#[derive(Clone, Default)]
struct Way {
    marking: Marking,
    /// The links that choices took.
    choices: Vec<LinkIndex>,
    /// Whether it passed an activity that the case did not do.
    strays: bool,
}

impl Way {
    fn then(&self, (marking, choice): (Marking, Option<LinkIndex>)) -> Self {
        let choices = self.choices.iter().copied().chain(choice).collect();
        Self { marking, choices, strays: self.strays }
    }
}

struct Replayer<'a> {
    network: &'a Network,
    /// By step, the activity of the log that it is.
    logged: IndexVec<StepIndex, Option<usize>>,
    /// The links that may get a token beside the usual ones: those to boundary events, and those
    /// out of inclusive gateways.
    side_links: Vec<LinkIndex>,
    budget: usize,
}

/// What a replay found besides the probabilities.
#[derive(Default)]
pub struct Findings {
    pub notes: Vec<String>,
    pub doubt: Option<Doubt>,
}

impl Replayer<'_> {
    /// The ways on from a token, if its step can go: the marking after each, and the link if it is a choice.
    fn fire(&self, marking: &Marking, link: LinkIndex) -> Vec<(Marking, Option<LinkIndex>)> {
        let step = &self.network.steps[self.network.links[link].to];
        let taken = if step.action == Action::Join { &step.inputs[..] } else { &[link] };
        let mut rest = marking.clone();
        for input in taken {
            let Some(position) = rest.iter().position(|held| held == input) else {
                return Vec::new();
            };
            rest.remove(position);
        }
        if step.action == Action::Gather {
            rest.retain(|held| !step.inputs.contains(held));
        }
        let with = |links: &[LinkIndex]| {
            let mut marking = [&rest, links].concat();
            marking.sort_unstable();
            marking
        };
        let usual = step
            .outputs
            .iter()
            .copied()
            .filter(|&it| !matches!(self.network.links[it].role, LinkRole::Boundary(_)));
        match step.action {
            Action::Choose | Action::Race | Action::Pick => {
                usual.map(|link| (with(&[link]), Some(link))).collect()
            }
            _ => vec![(with(&usual.collect::<Vec<_>>()), None)],
        }
    }

    /// The marking after a token takes a side link, unless that interrupts a step that has none.
    fn branch_off(&self, marking: &Marking, side_link: LinkIndex) -> Option<Marking> {
        let (link, mut marking) = (&self.network.links[side_link], marking.clone());
        if link.interrupts() {
            let host = &self.network.steps[link.from];
            let at_host =
                |held: &LinkIndex| host.inputs.contains(held) || host.outputs.contains(held);
            marking.remove(marking.iter().position(at_host)?);
        }
        marking.push(side_link);
        marking.sort_unstable();
        Some(marking)
    }

    fn activity_after(&self, link: LinkIndex) -> Option<usize> {
        self.logged[self.network.links[link].to]
    }

    /// The way that reaches a goal with no further step but the goal's own activity.
    fn arrive(&self, way: &Way, goal: Goal) -> Option<Way> {
        let action = |link: &LinkIndex| self.network.steps[self.network.links[*link].to].action;
        let is_over = match goal {
            Goal::Activity(activity) => {
                let link =
                    way.marking.iter().find(|&&it| self.activity_after(it) == Some(activity))?;
                return self.fire(&way.marking, *link).pop().map(|step| way.then(step));
            }
            Goal::End => {
                way.marking.is_empty()
                    || way.marking.iter().any(|it| action(it) == Action::Terminate)
            }
            Goal::Join => way.marking.iter().all(|it| action(it) == Action::Join),
        };
        is_over.then(|| way.clone())
    }

    /// The shortest way to a goal, of those with the fewest detours.
    fn search(&mut self, from: &Marking, goal: Goal) -> Option<Way> {
        let mut open = VecDeque::from([Way { marking: from.clone(), ..Way::default() }]);
        let (mut detours, mut seen) = (VecDeque::new(), HashSet::new());
        while let Some(way) = open.pop_front().or_else(|| detours.pop_front()) {
            if !seen.insert(way.marking.clone()) {
                continue;
            } else if seen.len() > SEARCH {
                return None;
            }
            self.budget = self.budget.checked_sub(1)?;
            if let Some(found) = self.arrive(&way, goal) {
                return Some(found);
            }
            let (logged, silent): (Vec<LinkIndex>, Vec<LinkIndex>) =
                way.marking.iter().partition(|&&link| self.activity_after(link).is_some());
            let moves: Vec<_> = silent.iter().map(|&link| self.fire(&way.marking, link)).collect();
            // A step with one way on can as well go now, which spares trying it in every order.
            let steps = match moves.iter().find(|moves| moves.len() == 1) {
                Some(forced) => forced.clone(),
                None => moves.concat(),
            };
            open.extend(steps.into_iter().map(|step| way.then(step)));

            let is_activity = matches!(goal, Goal::Activity(_));
            for &link in &self.side_links {
                // Only an interruption can help a case to end.
                if (is_activity || goal == Goal::End && self.network.links[link].interrupts())
                    && detours.len() < SEARCH
                    && let Some(marking) = self.branch_off(&way.marking, link)
                {
                    detours.push_back(way.then((marking, None)));
                }
            }
            if is_activity {
                let skips = logged.iter().flat_map(|&link| self.fire(&way.marking, link));
                detours.extend(skips.map(|step| Way { strays: true, ..way.then(step) }));
            }
        }
        None
    }

    /// The way that a case took to a goal. If it cannot end, each of its paths that can is followed
    /// alone: to count only the choices that lead to more work would favour them.
    fn follow(&mut self, from: &Marking, goal: Goal) -> Way {
        self.search(from, goal).unwrap_or_else(|| {
            let mut way = Way { marking: from.clone(), choices: Vec::new(), strays: true };
            for &link in from.iter().filter(|_| goal == Goal::End) {
                if let Some(path) = self.search(&vec![link], Goal::Join) {
                    way.choices.extend(path.choices);
                }
            }
            way
        })
    }
}

/// Sets the probabilities of the exclusive gateways that cases passed.
pub fn set_probabilities(
    project: &Project,
    workflow: &mut Workflow,
    log: &Log,
    matched: &[(Id, usize)],
) -> Findings {
    // With even odds every branch is part of the network, whatever the model said before.
    let mut even = workflow.clone();
    even.flows.update(|flow| flow.probability.is_some(), |flow| flow.probability = None);
    let network = match project.lower(&even).into_result() {
        Ok(network) => network,
        Err(problems) => {
            let notes = problems.iter().take(1);
            let notes = notes.map(|it| format!("Probabilities were not measured. {it}")).collect();
            return Findings { notes, doubt: None };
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
    let side_links = network.links.indices().filter(|&link| {
        let (link, step) = (&network.links[link], &network.steps[network.links[link].from]);
        step.source == SUBJECT
            && (step.action == Action::Pick || matches!(link.role, LinkRole::Boundary(_)))
    });
    let (logged, side_links) = (logged.collect(), side_links.collect());
    let mut replayer = Replayer { network: &network, logged, side_links, budget: BUDGET };
    let known: HashSet<usize> = activities.into_values().collect();

    let mut markings =
        indexmap::IndexSet::from([network.steps[network.sources[SUBJECT].step].outputs.clone()]);
    // By marking and goal, the way there and the index of the marking after it.
    let mut searched = foldhash::HashMap::default();
    let (mut taken, mut cases, mut misfits) =
        (index_vec![0u64; network.links.len()], 0usize, 0usize);
    for case in log.by_case() {
        let (mut marking, mut strays) = (0, false);
        let done = case.iter().map(|it| it.activity as usize).filter(|it| known.contains(it));
        for goal in done.map(Goal::Activity).chain([Goal::End]) {
            let (after, way) = searched.entry((marking, goal)).or_insert_with(|| {
                let way = replayer.follow(&markings[marking], goal);
                (markings.insert_full(way.marking.clone()).0, way)
            });
            way.choices.iter().for_each(|&link| taken[link] += 1);
            (marking, strays) = (*after, strays || way.strays);
        }
        cases += 1;
        misfits += usize::from(strays);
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
    let mut findings = Findings::default();
    let strayed =
        format!("{misfits} of the log's {} did not follow the model.", count(cases, "case"));
    if misfits as f64 > STRAYS * cases as f64 {
        let remedy = "Draw the paths that they took, or leave unfinished cases out of the log, and calibrate again.";
        findings.doubt = Some(Doubt::new(Cause::PoorFit, strayed, remedy));
    } else if misfits > 0 {
        findings.notes.push(format!("{strayed} The steps that did not fit were not counted."));
    }
    if let Some(problem) =
        project.lower(workflow).into_result().err().and_then(|problems| problems.into_iter().next())
    {
        findings.notes.push(format!(
            "The measured probabilities were not kept, because with them: {problem}"
        ));
        *workflow = before;
    }
    findings
}

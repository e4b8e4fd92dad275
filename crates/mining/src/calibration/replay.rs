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

use super::{ActivityIndex, Log};

/// The most markings that one search may look at, and the most for all searches together.
const MAX_PER_SEARCH: usize = 2000;
const MAX_IN_ALL: usize = 1_000_000;
/// The share of cases that may stray from the model before the fit is in doubt.
const STRAYS: f64 = 0.1;

/// The links that hold tokens, sorted.
type TokenLinks = Vec<LinkIndex>;

/// What a search looks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ReplayGoal {
    /// To do this activity of the log.
    Activity(ActivityIndex),
    /// To end every path.
    End,
    /// To end every path or bring it to a join.
    Join,
}

/// Where a search has got to.
#[derive(Clone, Default)]
struct ReplayedWay {
    marking: TokenLinks,
    /// The links that choices took.
    choices: Vec<LinkIndex>,
    /// Whether it passed an activity that the case did not do.
    strays: bool,
}

impl ReplayedWay {
    fn then(&self, (marking, choice): (TokenLinks, Option<LinkIndex>)) -> Self {
        let choices = self.choices.iter().copied().chain(choice).collect();
        Self { marking, choices, strays: self.strays }
    }
}

struct Replayer<'a> {
    network: &'a Network,
    /// By step, the activity of the log that it is.
    logged: IndexVec<StepIndex, Option<ActivityIndex>>,
    /// The links that may get a token beside the usual ones: those to boundary events, and those
    /// out of inclusive gateways.
    side_links: Vec<LinkIndex>,
    budget: usize,
}

/// What a replay found besides the probabilities.
#[derive(Default)]
pub struct ReplayFindings {
    pub notes: Vec<String>,
    pub doubt: Option<Doubt>,
}

impl Replayer<'_> {
    /// Each marking that can follow when a token's step fires, with the link taken if that was a choice.
    fn fire(&self, marking: &TokenLinks, link: LinkIndex) -> Vec<(TokenLinks, Option<LinkIndex>)> {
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
        let is_boundary =
            |it: LinkIndex| matches!(self.network.links[it].role, LinkRole::Boundary(_));
        let usual = step.outputs.iter().copied().filter(|&link| !is_boundary(link));
        match step.action {
            Action::Choose | Action::Race | Action::Pick => {
                usual.map(|link| (with(&[link]), Some(link))).collect()
            }
            _ => vec![(with(&usual.collect::<Vec<_>>()), None)],
        }
    }

    /// The marking after a token takes a side link. `None` if it would interrupt a step without a token.
    fn branch_off(&self, marking: &TokenLinks, side_link: LinkIndex) -> Option<TokenLinks> {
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

    fn activity_after(&self, link: LinkIndex) -> Option<ActivityIndex> {
        self.logged[self.network.links[link].to]
    }

    /// The way that reaches a goal with no further step but the goal's own activity.
    fn arrive(&self, way: &ReplayedWay, goal: ReplayGoal) -> Option<ReplayedWay> {
        let action = |link: &LinkIndex| self.network.steps[self.network.links[*link].to].action;
        let is_over = match goal {
            ReplayGoal::Activity(activity) => {
                let link =
                    way.marking.iter().find(|&&it| self.activity_after(it) == Some(activity))?;
                return self.fire(&way.marking, *link).pop().map(|step| way.then(step));
            }
            ReplayGoal::End => {
                way.marking.is_empty()
                    || way.marking.iter().any(|it| action(it) == Action::Terminate)
            }
            ReplayGoal::Join => way.marking.iter().all(|it| action(it) == Action::Join),
        };
        is_over.then(|| way.clone())
    }

    /// The shortest way to a goal, of those with the fewest detours.
    fn search(&mut self, from: &TokenLinks, goal: ReplayGoal) -> Option<ReplayedWay> {
        let mut open =
            VecDeque::from([ReplayedWay { marking: from.clone(), ..ReplayedWay::default() }]);
        let (mut detours, mut seen) = (VecDeque::new(), HashSet::new());
        while let Some(way) = open.pop_front().or_else(|| detours.pop_front()) {
            if !seen.insert(way.marking.clone()) {
                continue;
            } else if seen.len() > MAX_PER_SEARCH {
                return None;
            }
            self.budget = self.budget.checked_sub(1)?;
            if let Some(found) = self.arrive(&way, goal) {
                return Some(found);
            }
            let (logged, silent): (Vec<LinkIndex>, Vec<LinkIndex>) =
                way.marking.iter().partition(|&&link| self.activity_after(link).is_some());
            let moves: Vec<_> = silent.iter().map(|&link| self.fire(&way.marking, link)).collect();
            // A step without a choice fires at once, so that it is not tried in every order.
            let steps = match moves.iter().find(|moves| moves.len() == 1) {
                Some(forced) => forced.clone(),
                None => moves.concat(),
            };
            open.extend(steps.into_iter().map(|step| way.then(step)));

            let is_activity = matches!(goal, ReplayGoal::Activity(_));
            for &link in &self.side_links {
                // Only an interruption can help a case to end.
                if (is_activity || goal == ReplayGoal::End && self.network.links[link].interrupts())
                    && detours.len() < MAX_PER_SEARCH
                    && let Some(marking) = self.branch_off(&way.marking, link)
                {
                    detours.push_back(way.then((marking, None)));
                }
            }
            if is_activity {
                let skips = logged.iter().flat_map(|&link| self.fire(&way.marking, link));
                detours.extend(skips.map(|step| ReplayedWay { strays: true, ..way.then(step) }));
            }
        }
        None
    }

    /// The way that a case took to a goal. If the case cannot end, each token is followed alone.
    /// Otherwise only the choices that lead to more work would be counted, which would favour them.
    fn follow(&mut self, from: &TokenLinks, goal: ReplayGoal) -> ReplayedWay {
        self.search(from, goal).unwrap_or_else(|| {
            let mut way = ReplayedWay { marking: from.clone(), choices: Vec::new(), strays: true };
            for &link in from.iter().filter(|_| goal == ReplayGoal::End) {
                if let Some(path) = self.search(&vec![link], ReplayGoal::Join) {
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
    matched: &[(Id, ActivityIndex)],
) -> ReplayFindings {
    // With even odds every branch is part of the network, whatever the model said before.
    let mut even = workflow.clone();
    even.flows.update(|flow| flow.probability.is_some(), |flow| flow.probability = None);
    let network = match project.lower(&even).into_result() {
        Ok(network) => network,
        Err(problems) => {
            let notes = problems.iter().take(1);
            let notes = notes.map(|it| format!("Probabilities were not measured. {it}")).collect();
            return ReplayFindings { notes, doubt: None };
        }
    };
    let activities: HashMap<&Id, ActivityIndex> =
        matched.iter().map(|(id, activity)| (id, *activity)).collect();
    let logged = network.steps.iter().map(|it| {
        let is_own_work = it.source == SUBJECT && matches!(it.action, Action::Work(_));
        if is_own_work { activities.get(&it.node).copied() } else { None }
    });
    let side_links = network.links.indices().filter(|&link| {
        let (link, step) = (&network.links[link], &network.steps[network.links[link].from]);
        step.source == SUBJECT
            && (step.action == Action::Pick || matches!(link.role, LinkRole::Boundary(_)))
    });
    let (logged, side_links) = (logged.collect(), side_links.collect());
    let mut replayer = Replayer { network: &network, logged, side_links, budget: MAX_IN_ALL };
    let known: HashSet<ActivityIndex> = activities.into_values().collect();

    let mut markings =
        indexmap::IndexSet::from([network.steps[network.sources[SUBJECT].step].outputs.clone()]);
    // By marking and goal, the way there and the index of the marking after it.
    let mut searched = foldhash::HashMap::default();
    let (mut taken, mut cases, mut misfits) =
        (index_vec![0u64; network.links.len()], 0usize, 0usize);
    for case in log.by_case() {
        let (mut marking, mut strays) = (0, false);
        let done = case.iter().map(|it| it.activity).filter(|it| known.contains(it));
        for goal in done.map(ReplayGoal::Activity).chain([ReplayGoal::End]) {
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
            if let Some(flow) = flow {
                let share = taken[link] as f64 / total as f64;
                flow.probability = Some(Share((share * 1e6).round() / 1e6));
            }
        }
    }
    let mut findings = ReplayFindings::default();
    let strayed =
        format!("{misfits} of the log's {} did not follow the model.", count(cases, "case"));
    if misfits as f64 > STRAYS * cases as f64 {
        let remedy = "Draw the paths that they took, or leave unfinished cases out of the log, and calibrate again.";
        findings.doubt = Some(Doubt::new(Cause::PoorFit, strayed, remedy));
    } else if misfits > 0 {
        findings.notes.push(format!("{strayed} The steps that did not fit were not counted."));
    }
    if let Err(problems) = project.lower(workflow).into_result()
        && let Some(problem) = problems.first()
    {
        findings.notes.push(format!(
            "The measured probabilities were not kept, because with them: {problem}"
        ));
        *workflow = before;
    }
    findings
}

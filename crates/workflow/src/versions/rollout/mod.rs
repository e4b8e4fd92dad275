//! Simulates commits that happen while cases are running.
//!
//! A run begins empty, with every commit before the first scheduled one in force. Each call asks the
//! [protocol](super::protocol) for its version. Invariant: all policies see the same cases.

mod follow;
mod tally;

use std::{collections::HashMap, sync::Arc};

pub use follow::{FollowedCall, Reason};
use rayon::prelude::*;
use slackline_base::{
    items::Id,
    problem::{Element, Problem},
    progress::Progress,
    units::Seconds,
};
use slackline_simulation::{
    network::{Network, SUBJECT},
    simulator::{Extent, Guided, Halt},
};
pub use tally::{PolicyOutcome, RolloutPeriod};

use self::{follow::CaseFollower, tally::PolicyTally};
use super::{
    Repository, Workspace,
    binder::{Binder, Observer},
    calls::Calls,
    catalog::Catalog,
    protocol::Policy,
    rules::BindingRules,
    workspace::{BoundWorkflow, check_calls},
};
use crate::model::Workflow;

/// Replications are pooled into at most this many groups, whose spread gives the intervals.
const GROUPS: u64 = 32;
/// The steps that a policy gets when the number of replications is left open.
const BUDGET: f64 = 1e7;
/// The most steps of one replication.
const MAX_STEPS: f64 = 1e9;

/// A workflow with the commits that are to happen while it runs.
#[derive(Debug)]
pub struct Rollout {
    /// The workflow, with a copy of every version.
    pub network: Network,
    /// For how long cases arrive, or go round.
    pub length: Seconds,
    /// The commits that happen, in order.
    pub commits: Vec<Scheduled>,
    /// What to know before trusting the figures.
    pub warnings: Vec<Problem>,
    rules: Arc<BindingRules>,
}

/// A commit with its time.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheduled {
    /// Its number in the repository, from 1.
    pub number: usize,
    /// When it happens.
    pub at: Seconds,
    /// What it is for.
    pub message: String,
}

/// A version that a call may bind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offered {
    /// The definition that it belongs to.
    pub definition: Id,
    /// Its variant and number, like `video v2`.
    pub name: String,
    /// Whether it comes with a commit of the rollout.
    pub is_scheduled: bool,
}

fn refusal(message: impl Into<String>) -> Vec<Problem> {
    vec![Problem::error(Element::Workflow, message)]
}

/// The commits from the first that has a time.
fn schedule(repository: &Repository) -> Result<Vec<Scheduled>, Vec<Problem>> {
    let mut scheduled: Vec<Scheduled> = Vec::new();
    for (commit, number) in repository.commits.iter().zip(1..).skip_while(|it| it.0.at.is_none()) {
        let earliest = scheduled.last().map_or(Seconds(0.0), |last| last.at);
        let at = commit.at.unwrap_or(earliest);
        if at < earliest {
            return Err(refusal(format!(
                "Commit {number} is scheduled at {at}, before commit {}. Commits keep their order, \
                 so give it {earliest} or more.",
                number - 1
            )));
        }
        scheduled.push(Scheduled { number, at, message: commit.message.clone() });
    }
    if scheduled.is_empty() {
        return Err(refusal("No commit is scheduled. Give one the time at which it is to happen."));
    }
    Ok(scheduled)
}

impl Rollout {
    /// Checks and compiles the rollout that a repository schedules, for the cases of a workflow.
    pub fn new(
        workspace: Workspace,
        repository: &Repository,
        workflow: &Workflow,
    ) -> Result<Self, Vec<Problem>> {
        let (root, commits) = (workspace.root_of(workflow), schedule(repository)?);
        let (before, later) = repository.commits.split_at(repository.commits.len() - commits.len());
        let first = repository.current_after(before.len());
        let versions = later.iter().flat_map(|commit| &commit.versions).map(|it| &it.workflow);
        let calls = Calls::among(first.values().copied().chain(versions));
        if let Some((_, name)) = root.calls().find(|(_, name)| !calls.defines(name)) {
            return Err(refusal(format!("\"{name}\" has no committed version. Commit one first.")));
        } else if root.calls().next().is_none() {
            return Err(refusal(format!(
                "\"{}\" calls no definition, so no commit can reach it.",
                root.label()
            )));
        }
        check_calls(&calls, root, &workflow.id).map_err(|problem| vec![problem])?;

        let mut numbers: HashMap<&Id, usize> = HashMap::new();
        for version in before.iter().flat_map(|commit| &commit.versions) {
            *numbers.entry(&version.workflow.id).or_default() += 1;
        }
        // The catalog numbers the current versions too, so they are not counted yet.
        for &id in first.keys() {
            *numbers.entry(id).or_insert(1) -= 1;
        }
        let next_number = |id| Some(*numbers.entry(id).and_modify(|it| *it += 1).or_insert(1));
        let timed: Vec<_> =
            commits.iter().zip(later).map(|(it, commit)| (it.at.0, &**commit)).collect();
        let catalog = Catalog::new(calls.reached_from(root), first, &timed, next_number);
        let bound = BoundWorkflow::new(root, catalog, &workflow.id, repository.protected)
            .map_err(|it| vec![it])?;
        let lowered = workspace.lower_bound(&bound, true);
        let mut warnings = lowered.problems.clone();
        let network = lowered.into_result()?;

        let last = commits.last().map_or(0.0, |it| it.at.0);
        let usual =
            Seconds(if last > 0.0 { 2.0 * last } else { 1000.0 / network.sources[SUBJECT].rate });
        let length =
            network.rounds().map(|it| it.horizon).or(repository.rollout_length).unwrap_or(usual);
        let remarks = [
            (
                repository.rollout_length.is_some_and(|it| it != length),
                "An endless loop runs to its own horizon, whatever the length of the rollout.",
            ),
            (
                last >= length.0,
                "A commit is scheduled after the last case starts. Make the rollout longer.",
            ),
            (
                !repository.pending(workspace.workflows).is_empty(),
                "Drafts that are not committed are no part of a rollout.",
            ),
        ];
        warnings.extend(
            remarks.iter().filter(|it| it.0).map(|it| Problem::warning(Element::Workflow, it.1)),
        );
        let rollout = Self { network, length, commits, warnings, rules: bound.rules };
        if rollout.steps() > MAX_STEPS || length.0 == 0.0 {
            let fault = "A rollout needs a length above 0, and of at most 1,000,000,000 steps.";
            return Err(refusal(fault));
        }
        Ok(rollout)
    }

    /// Each version that a call may bind, in the order of [`RolloutPeriod::mix`].
    pub fn versions(&self) -> impl Iterator<Item = Offered> {
        self.rules.catalog.bodies.iter().map(|body| Offered {
            definition: body.workflow.definition().cloned().unwrap_or_default(),
            name: body.name(),
            is_scheduled: body.is_scheduled,
        })
    }

    /// About how many cases a replication has.
    pub fn cases(&self) -> f64 {
        let arriving = self.length.0 * self.network.sources[SUBJECT].rate;
        self.network.rounds().map_or(arriving, |rounds| rounds.cases.into())
    }

    fn steps(&self) -> f64 {
        self.network.rounds().map_or(self.cases() * self.network.steps_per_case(), |it| it.steps)
    }

    /// As many replications as take under a second for the three policies.
    pub(crate) fn usual_replications(&self) -> u64 {
        ((BUDGET / self.steps()) as u64).clamp(4, 2048)
    }

    /// Runs it under one policy, on the current rayon thread pool. Progress counts cases.
    pub fn run(
        &self,
        policy: Policy,
        replications: u64,
        seed: u64,
        progress: &Progress,
    ) -> Result<PolicyOutcome, Halt> {
        let guided = Guided::new(&self.network);
        let group = |first: u64| {
            let mut numbers = (first..replications).step_by(GROUPS as usize);
            numbers.try_fold(PolicyTally::new(&self.rules, self.length), |tally, number| {
                let (mut tally, executions) =
                    self.observe(&guided, policy, [seed, number], tally, progress)?;
                tally.close_replication(executions);
                Ok(tally)
            })
        };
        // Collected whole, so that the first failure in order is the one reported.
        let groups: Vec<Result<PolicyTally, Halt>> =
            (0..replications.clamp(1, GROUPS)).into_par_iter().map(group).collect();
        let groups = groups.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(PolicyOutcome::of(policy, &groups, self))
    }

    /// The calls of one case of the first replication, numbered from 0, and why each bound what it did.
    pub fn follow(
        &self,
        policy: Policy,
        case: u32,
        seed: u64,
        progress: &Progress,
    ) -> Result<Vec<FollowedCall>, Halt> {
        let follower = CaseFollower::new(case, self.commits[0].number);
        let guided = Guided::new(&self.network);
        Ok(self.observe(&guided, policy, [seed, 0], follower, progress)?.0.calls)
    }

    fn observe<O: Observer>(
        &self,
        guided: &Guided,
        policy: Policy,
        run: [u64; 2],
        observer: O,
        progress: &Progress,
    ) -> Result<(O, u64), Halt> {
        let binder = |key| Binder::new(Arc::clone(&self.rules), policy, key, observer);
        let (binder, executions) =
            guided.run(Extent::Within(self.length), run, binder, progress)?;
        Ok((binder.observer, executions))
    }
}

//! Short trials that all see the same cases, and the full simulation that confirms a staffing.

use std::collections::BTreeMap;

use rayon::prelude::*;
use slackline_base::{
    index::{IndexVec, index_vec},
    progress::Progress,
    verdict::{Cause, Doubt, Verdict},
};

use super::{
    Goal, Refusal, Staffing,
    goal::Standard,
    space::SearchSpace,
    staffed,
    trial::{Rating, ShortTrial},
};
use crate::{
    network::{Network, SUBJECT, SourceIndex},
    queueing::Analysis,
    simulator::{Halt, Outcome, Settings, simulate, survey},
};

/// The steps that it may take to try one server more and one fewer in every pool.
const ROUND: f64 = 4e7;
/// The least and the most steps of one trial.
const TRIAL: [f64; 2] = [1.2e6, 4e6];
/// The steps of a check of the highest arrival rate, where a full simulation would take minutes.
const CHECK: f64 = 4e7;
/// Trials cannot tell shares apart that are this close.
const CLOSE: f64 = 0.015;
/// How much longer a step takes in the interpreter.
const INTERPRETED: f64 = 4.0;
/// A pool that is this busy in a trial may be overloaded.
const NEARLY_FULL: f64 = 0.98;

/// The network as one of its workflows sees it, and how its trials are run.
struct SourceView {
    network: Network,
    unhindered: Analysis,
    settings: Settings,
}

/// Simulates staffings of one network, and remembers what each showed.
pub struct Evaluator<'a> {
    pub network: &'a Network,
    pub space: SearchSpace,
    pub progress: &'a Progress,
    seed: u64,
    views: IndexVec<SourceIndex, SourceView>,
    pub tried: BTreeMap<Vec<u32>, ShortTrial>,
    /// The staffings that were simulated in full, each with the outcome of the workflow in question.
    confirmed: BTreeMap<Vec<u32>, (Staffing, Option<Outcome>)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(network: &'a Network, seed: u64, progress: &'a Progress) -> Result<Self, Refusal> {
        network.deadline.ok_or(Refusal::NoDeadline)?;
        let space = SearchSpace::of(network, progress)?;
        let steps =
            (ROUND / (2 * network.pools.len()) as f64).clamp(TRIAL[0], TRIAL[1]) / pace(network);
        let view = |source| {
            let network = network.seen_from(source)?;
            let unhindered = match source {
                SUBJECT => space.unhindered.clone(),
                _ => survey(&staffed(&network, &space.each(|bounds| bounds.ample)), progress)?,
            };
            let settings = Settings::shared([(&network, &unhindered)], steps, 4, !seed);
            Ok(SourceView { network, unhindered, settings })
        };
        let views = network.sources.indices().map(view).collect::<Result<_, Refusal>>()?;
        let (tried, confirmed) = (BTreeMap::new(), BTreeMap::new());
        Ok(Self { network, space, progress, seed, views, tried, confirmed })
    }

    /// The share of a workflow's cases that should meet its deadline.
    pub fn target(&self, source: SourceIndex) -> f64 {
        self.views[source].network.target.0
    }

    /// A short run of a variation of the network, unless its queues grow too long to simulate.
    pub fn run(&self, network: &Network, replications: u64) -> Result<Option<Outcome>, Refusal> {
        self.run_as(&self.views[SUBJECT], network, replications)
    }

    fn run_as(
        &self,
        SourceView { unhindered, settings, .. }: &SourceView,
        network: &Network,
        replications: u64,
    ) -> Result<Option<Outcome>, Refusal> {
        let settings = Settings { replications: Some(replications), ..settings.clone() };
        let progress = self.progress.unwatched();
        unless_overloaded(simulate(network, unhindered, &settings, &progress, drop))
    }

    /// Tries a staffing for each workflow that has a deadline, without making it a candidate.
    pub fn trial_of(&self, servers: &[u32]) -> Result<ShortTrial, Refusal> {
        let overloaded = ShortTrial::overloaded(self.views.len());
        if !self.space.may_keep_up(self.network, servers) {
            return Ok(overloaded);
        }
        let mut ratings = index_vec![Rating::default(); self.views.len()];
        let mut may_hide_overload = false;
        for (view, rating) in self.views.iter().zip(&mut ratings) {
            if view.network.deadline.is_none() {
                continue;
            }
            let network = staffed(&view.network, servers);
            let Some(outcome) = self.run_as(view, &network, 4)? else { return Ok(overloaded) };
            *rating = Rating::of(&network, &outcome);
            // A short run can meet a distant deadline while a queue grows.
            may_hide_overload |= rating.share > network.target.0 / 2.0
                && outcome.pools.iter().zip(&self.space.demand.pools).any(|(pool, demand)| {
                    demand.has_more && pool.utilization.is_some_and(|it| it.value > NEARLY_FULL)
                });
        }
        if may_hide_overload && self.analyse(&staffed(self.network, servers))?.is_none() {
            return Ok(overloaded);
        }
        Ok(ShortTrial { keeps_up: true, ratings })
    }

    /// Tries those that have not been tried, on all cores.
    pub fn try_all(&mut self, mut staffings: Vec<Vec<u32>>) -> Result<(), Refusal> {
        staffings.retain(|servers| !self.tried.contains_key(servers));
        let trial = |servers: &Vec<u32>| self.trial_of(servers);
        let trials: Vec<ShortTrial> =
            staffings.par_iter().with_max_len(1).map(trial).collect::<Result<_, _>>()?;
        self.tried.extend(staffings.into_iter().zip(trials));
        Ok(())
    }

    pub fn trial(&mut self, servers: &[u32]) -> Result<ShortTrial, Refusal> {
        self.try_all(vec![servers.to_vec()])?;
        Ok(self.tried[servers].clone())
    }

    /// Tries some of `count` ever better staffings, to find the first that is up to a standard.
    pub fn bisect(
        &mut self,
        count: usize,
        at: impl Fn(usize) -> Vec<u32>,
        standard: &Standard,
    ) -> Result<(), Refusal> {
        let mut open = 0..count;
        while !open.is_empty() {
            let middle = open.start.midpoint(open.end - 1);
            open = if standard.admits(&self.trial(&at(middle))?) {
                open.start..middle
            } else {
                middle + 1..open.end
            };
        }
        Ok(())
    }

    /// Finds the first staffing on the path from the fewest servers to the best that is up to a standard.
    pub fn bisect_path(&mut self, standard: &Standard) -> Result<(), Refusal> {
        let path = self.space.path();
        self.bisect(path.len(), |index| path.at(index), standard)
    }

    /// The cheapest that has been tried and that `accept` takes, and of those the best.
    pub fn cheapest(&self, accept: impl Fn(&[u32], &ShortTrial) -> bool) -> Option<Vec<u32>> {
        let accepted = self.tried.iter().filter(|(servers, trial)| accept(servers, trial));
        let keyed =
            accepted.map(|(servers, trial)| (self.space.price(servers), -trial.score(), servers));
        keyed.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|it| it.2.clone())
    }

    /// The cheapest that has been tried and is up to a standard.
    pub fn leader(&self, standard: &Standard) -> Option<Vec<u32>> {
        self.cheapest(|_, trial| standard.admits(trial))
    }

    /// The best, by longer trials, of the few that cost as much as `leader` and did about as well.
    /// With several workflows none is best for all, so the leader stands.
    pub fn run_off(&self, leader: &[u32]) -> Result<Vec<u32>, Refusal> {
        let (price, share) = (self.space.price(leader), self.tried[leader].share());
        let is_rival = |(servers, trial): &(&Vec<u32>, &ShortTrial)| {
            trial.keeps_up && self.space.price(servers) == price && trial.share() > share - CLOSE
        };
        let mut rivals: Vec<_> = self.tried.iter().filter(is_rival).collect();
        rivals.sort_by(|a, b| b.1.score().total_cmp(&a.1.score()));
        if rivals.len() == 1 || self.views.len() > 1 {
            return Ok(leader.to_vec());
        }
        let longer = |&(servers, _): &(&Vec<u32>, _)| {
            let on_time = self.run(&staffed(self.network, servers), 16)?.and_then(|it| it.on_time);
            Ok((on_time.map_or(0.0, |it| it.value), servers.clone()))
        };
        let results: Vec<_> =
            rivals[..rivals.len().min(4)].iter().map(longer).collect::<Result<_, Refusal>>()?;
        let best = results.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(best.map_or(leader.to_vec(), |it| it.1))
    }

    /// The loads of any network, unless a pool is overloaded.
    pub fn analyse(&self, network: &Network) -> Result<Option<Analysis>, Refusal> {
        if network.has_unstaffed_task() {
            return Ok(None);
        }
        let analysis = unless_overloaded(survey(network, &self.progress.unwatched()))?;
        Ok(analysis.filter(Analysis::is_stable))
    }

    /// A simulation of any network on the seed of the full ones, unless a pool is overloaded.
    pub fn simulate(&self, network: &Network, in_full: bool) -> Result<Option<Outcome>, Refusal> {
        let Some(analysis) = self.analyse(network)? else { return Ok(None) };
        let settings = if in_full {
            Settings { seed: self.seed, until_verdict: true, ..Settings::default() }
        } else {
            Settings::shared([(network, &analysis)], CHECK / pace(network), 8, self.seed)
        };
        unless_overloaded(simulate(network, &analysis, &settings, &self.progress.unwatched(), drop))
    }

    /// The full simulation of the workflow in question.
    pub fn outcome(&mut self, servers: &[u32]) -> Result<Option<Outcome>, Refusal> {
        self.confirm(servers)?;
        Ok(self.confirmed[servers].1.clone())
    }

    /// Simulates a staffing in full, once for each workflow that has a deadline.
    pub fn confirm(&mut self, servers: &[u32]) -> Result<Staffing, Refusal> {
        if let Some((staffing, _)) = self.confirmed.get(servers) {
            return Ok(staffing.clone());
        }
        let mut outcomes: IndexVec<SourceIndex, Option<Outcome>> =
            index_vec![None; self.views.len()];
        for (source, view) in self.views.iter_enumerated() {
            let network = staffed(&view.network, servers);
            let keeps_up = if network.deadline.is_some() {
                outcomes[source] = self.simulate(&network, true)?;
                outcomes[source].is_some()
            } else {
                self.analyse(&network)?.is_some()
            };
            if !keeps_up {
                outcomes.raw.fill(None);
                break;
            }
        }
        let goal = |(SourceView { network, .. }, outcome): (&SourceView, &Option<Outcome>)| Goal {
            name: network.origin.name(SUBJECT),
            deadline: network.deadline,
            target: network.target,
            share: outcome.as_ref().and_then(|it| it.on_time),
            verdict: match outcome {
                Some(outcome) => outcome.verdict_by_figures(),
                None => network.deadline.map(|_| Verdict::Missed),
            },
        };
        let goals: IndexVec<SourceIndex, Goal> =
            self.views.iter().zip(&outcomes).map(goal).collect();
        let mut doubts =
            outcomes[SUBJECT].as_ref().map_or(&self.network.doubts, |it| &it.doubts).to_vec();
        // The network has those doubts of other workflows that change its queues. These are the rest.
        for (goal, outcome) in goals.iter().zip(&outcomes).skip(1) {
            let own = outcome.iter().flat_map(|outcome| outcome.doubts.iter());
            let own =
                own.filter(|it| matches!(it.cause, Cause::UnstatedOutcome | Cause::Unsettled));
            doubts.extend(own.map(|doubt| {
                let reason = format!("In \"{}\", which shares a pool: {}", goal.name, doubt.reason);
                Doubt { element: None, reason, ..doubt.clone() }
            }));
        }
        let staffing = Staffing {
            servers: servers.to_vec(),
            cost_per_hour: staffed(self.network, servers).cost_per_hour(),
            on_time: goals[SUBJECT].share,
            goals,
            doubts,
        };
        self.confirmed.insert(servers.to_vec(), (staffing.clone(), outcomes.swap_remove(SUBJECT)));
        Ok(staffing)
    }
}

/// How much longer a step of this network takes than one of a sweep.
fn pace(network: &Network) -> f64 {
    if network.is_first_come_first_served() { 1.0 } else { INTERPRETED }
}

fn unless_overloaded<T>(run: Result<T, Halt>) -> Result<Option<T>, Refusal> {
    match run {
        Err(Halt::Overloaded | Halt::Crowded) => Ok(None),
        run => Ok(Some(run?)),
    }
}

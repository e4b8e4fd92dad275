//! Decides how long to warm up, how long to run, and when to stop.

use slackline_base::{
    calendar::WEEK,
    estimate::{Estimate, GROUPS},
    problem::{Element, Problem},
    units::Seconds,
    verdict::Verdict,
};

use super::{Halt, Outcome};
use crate::{
    network::{Network, SUBJECT},
    queueing::Analysis,
};

/// An automatic run aims for a margin of the mean that is this part of the mean.
pub(super) const MEAN_PRECISION: f64 = 0.01;
/// It also aims for this margin of the share within the deadline.
const SHARE_PRECISION: f64 = 0.005;
/// While the target lies within the share's interval, it aims for this margin instead.
const CLOSE_CALL_PRECISION: f64 = 0.001;
/// It stops in any case after this many steps, which is some seconds of work.
const BUDGET: f64 = 2e9;
/// The fewest replications that a short automatic run stops at.
const LEAST_REPLICATIONS: u64 = GROUPS as u64;
/// The steps and the replications after which a run may stop early, if it is more precise than needed.
/// Near full load, fewer replications give intervals that are too narrow by luck.
const LONG_RUN: (f64, u64) = (1e8, 8);
/// A run may stop early once its margins are this part of those that it aims for.
const TO_SPARE: f64 = 0.8;

/// A run counts as settled if no more than this share of its counted cases come before it has.
const UNSETTLED_SHARE: f64 = 0.05;

/// What the user asks of a simulation. Whatever is left out is chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The cases that each replication counts.
    pub cases: Option<u64>,
    /// The cases that each replication runs first, uncounted.
    pub warmup: Option<u64>,
    /// How many independent runs to make.
    pub replications: Option<u64>,
    /// Whether a long automatic run may stop as soon as it is clear if the target is met.
    pub until_verdict: bool,
    /// Fixes every random draw.
    pub seed: u64,
    /// How to run the steps. The result is the same, so each engine is a check on the others.
    pub engine: Engine,
}

/// A way to run a network. One that is not first come, first served always gets the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Sweeps, and event loops where they are needed. This is the fastest.
    Staged,
    /// One event loop for all the steps.
    EventLoop,
    /// Real queues, and a tree of frames for each case.
    Interpreter,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cases: None,
            warmup: None,
            replications: None,
            until_verdict: false,
            seed: 1,
            engine: Engine::Staged,
        }
    }
}

impl Settings {
    /// Settings for comparing similar networks: each sees the same cases, in about `steps` steps.
    pub fn shared<'a>(
        networks: impl IntoIterator<Item = (&'a Network, &'a Analysis)>,
        steps: f64,
        replications: u64,
        seed: u64,
    ) -> Self {
        let (mut length, mut warmup) = (f64::INFINITY, 0.0f64);
        for (network, analysis) in networks {
            let rate = network.sources[SUBJECT].rate;
            let affordable = steps / replications as f64 / network.steps_per_case();
            // With working hours, a run of less than some weeks says nothing.
            let weeks = (3.0 * WEEK * rate).min(16.0 * affordable);
            let least = if network.follows_clock() { weeks } else { 0.0 };
            length = length.min(affordable.max(least).max(20.0));
            if analysis.is_stable() {
                warmup = warmup.max(settling_time(network, analysis) * rate);
            }
        }
        let warmup = warmup.clamp(length / 8.0, length / 2.0);
        let [cases, warmup] = [length - warmup, warmup].map(|it| Some(it as u64));
        Self { cases, warmup, replications: Some(replications), seed, ..Self::default() }
    }
}

/// How each replication is run.
#[derive(Clone, Debug, PartialEq)]
pub struct RunPlan {
    /// The cases that are not counted.
    pub warmup: u64,
    /// The cases that are counted.
    pub cases: u64,
    /// The seed from which every replication draws.
    pub seed: u64,
    /// Whether the network has a steady state. If not, the figures are those of a finite run.
    pub stable: bool,
    /// False if the warm-up is short of what the network needs.
    pub settles: bool,
    /// The time that an endless loop runs to. Every figure of a case is then that of a round.
    pub horizon: Option<Seconds>,
    /// How many sections a replication is tallied in. A lone replication needs several for an interval.
    pub(super) sections: u64,
    replications: Replications,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Replications {
    Exactly(u64),
    UntilPrecise {
        /// From this many on, it is a long run.
        long: u64,
        until_verdict: bool,
        most: u64,
    },
}

impl RunPlan {
    /// The most cases in one replication, warm-up included.
    pub(crate) const MAX_CASES: u64 = 4_000_000_000;
    /// The most replications.
    pub const MAX_REPLICATIONS: u64 = 1_000_000;

    pub(super) fn single_run(cases: u32, seed: u64) -> Self {
        let (cases, replications) = (cases.into(), Replications::Exactly(1));
        Self {
            warmup: 0,
            cases,
            seed,
            stable: false,
            settles: true,
            horizon: None,
            sections: 1,
            replications,
        }
    }

    /// A run that is measured over the time of its arrivals, whether or not it keeps up with them.
    pub(super) fn pilot(cases: u32) -> Self {
        Self { stable: true, ..Self::single_run(cases, 0) }
    }

    pub(super) fn choose(
        network: &Network,
        analysis: &Analysis,
        settings: &Settings,
    ) -> Result<Self, Halt> {
        let stable = analysis.is_stable();
        if !stable && settings.cases.is_none() {
            return Err(Halt::Overloaded);
        }
        // The cases of an endless loop are those that it declares, each of them many rounds long.
        let (rate, rounds) = (network.sources[SUBJECT].rate, network.rounds());
        let steps_per_case =
            rounds.map_or(network.steps_per_case(), |it| it.steps / f64::from(it.cases));
        let affordable = (BUDGET / LEAST_REPLICATIONS as f64 / steps_per_case).max(4.0);
        let settling = if stable { settling_time(network, analysis) * rate } else { 0.0 };
        let needed = if stable { settling.max(100.0) } else { 0.0 };
        let warmup = settings.warmup.unwrap_or_else(|| match settings.cases {
            Some(_) => needed.min(16.0 * affordable) as u64,
            None => needed.min(affordable / 2.0) as u64,
        });
        let wanted =
            (8.0 * needed).max(2e5 / steps_per_case).min(affordable - needed.min(affordable / 2.0));
        // Whole weeks, so that no day of the week counts more than another.
        let weeks = (wanted / (rate * WEEK)).floor();
        let is_weekly = weeks >= 1.0 && network.follows_clock();
        let wanted = if is_weekly { (weeks * rate * WEEK).round() } else { wanted };
        let cases = settings.cases.unwrap_or(wanted as u64);
        let (warmup, cases) = rounds.map_or((warmup, cases), |it| (0, it.cases.into()));
        let length = cases.saturating_add(warmup);
        let replications =
            match (settings.replications, settings.cases.filter(|_| rounds.is_none())) {
                (Some(count), _) => Replications::Exactly(count),
                (None, Some(_)) => Replications::Exactly((10_000_000 / length.max(1)).clamp(1, 16)),
                (None, None) => {
                    let most = (BUDGET / steps_per_case / length as f64) as u64;
                    Replications::UntilPrecise {
                        long: ((LONG_RUN.0 / steps_per_case / length as f64) as u64)
                            .max(LONG_RUN.1),
                        until_verdict: settings.until_verdict,
                        most: most.max(LEAST_REPLICATIONS),
                    }
                }
            };

        let refuse = |message| Err(Problem::error(Element::Workflow, message).into());
        let fastest = network.sources.iter().map(|source| source.rate).fold(0.0, f64::max);
        if cases == 0 || length as f64 * fastest / rate > Self::MAX_CASES as f64 {
            return refuse(
                "A replication has 1 to 4,000,000,000 cases, warm-up and other workflows included.",
            );
        }
        if settings.replications.is_some_and(|count| !(1..=Self::MAX_REPLICATIONS).contains(&count))
        {
            return refuse("A simulation has 1 to 1,000,000 replications.");
        }
        let work: f64 = analysis.tasks.iter().map(|task| task.work.mean).sum();
        if work > 0.0 && length as f64 / rate * f64::EPSILON > 1e-3 * work {
            return refuse(
                "The work is too short to time in so long a run. Use fewer cases, or check the units.",
            );
        }
        let is_lone = replications == Replications::Exactly(1) && rounds.is_none();
        Ok(Self {
            warmup,
            cases,
            seed: settings.seed,
            stable,
            settles: rounds.is_some()
                || settling - warmup as f64 <= (UNSETTLED_SHARE * cases as f64).max(1.0),
            horizon: rounds.map(|it| it.horizon),
            sections: if is_lone { cases.min(16) } else { 1 },
            replications,
        })
    }

    /// How many replications to aim for at first.
    pub(super) fn first_goal(&self) -> u64 {
        match self.replications {
            Replications::Exactly(count) => count,
            Replications::UntilPrecise { .. } => LEAST_REPLICATIONS,
        }
    }

    /// How many to run before the next estimate. An automatic run starts small, to answer early.
    pub(super) fn round(&self, done: u64, goal: u64) -> u64 {
        let most = match self.replications {
            Replications::Exactly(_) => 128,
            Replications::UntilPrecise { .. } => done.clamp(2, 128),
        };
        most.min(goal - done)
    }

    /// Whether a long run can stop short of its goal: it is more precise than it need be, or it
    /// only needs a verdict and the target lies two margins from the share.
    pub(super) fn is_decided(&self, outcome: &Outcome) -> bool {
        let Replications::UntilPrecise { long, until_verdict, .. } = self.replications else {
            return false;
        };
        let is_clear =
            |share: Estimate| (share.value - outcome.target.0).abs() > 2.0 * share.margin();
        outcome.replications >= long
            && (too_wide(outcome) <= TO_SPARE
                || until_verdict && outcome.on_time.is_some_and(is_clear))
    }

    /// How many to aim for, given what those so far have shown.
    pub(super) fn next_goal(&self, outcome: &Outcome) -> u64 {
        let done = outcome.replications;
        let Replications::UntilPrecise { most, .. } = self.replications else { return done };
        let too_wide = too_wide(outcome);
        if too_wide <= 1.0 {
            return done;
        }
        // A margin falls with the square root of the work. Aiming past the goal makes few looks at
        // it, and each look is a chance to stop on an interval that is narrow by luck.
        let factor = (1.25 * too_wide * too_wide).min(8.0);
        ((done as f64 * factor) as u64).next_multiple_of(LEAST_REPLICATIONS).min(most)
    }
}

/// How many times as wide as wanted the worse of the two margins is.
fn too_wide(outcome: &Outcome) -> f64 {
    let is_open = outcome.verdict_by_figures() == Some(Verdict::Open);
    let share_precision = if is_open { CLOSE_CALL_PRECISION } else { SHARE_PRECISION };
    (outcome.mean.margin() / (MEAN_PRECISION * outcome.mean.value))
        .max(outcome.on_time.map_or(0.0, |share| share.margin() / share_precision))
}

/// The time after which a run has forgotten that it began empty, in seconds.
///
/// That is four relaxation times of the slowest pool, and the time for cases to spread through the
/// whole workflow.
fn settling_time(network: &Network, analysis: &Analysis) -> f64 {
    let busy = analysis.pools.iter_enumerated().filter(|(_, load)| load.utilization > 0.0);
    let relaxation = busy.map(|(pool, load)| {
        // A pool may be nearly full and yet settle fast, if its work can go elsewhere or be called off.
        let is_relieved = load.relaxation.is_some();
        let utilization = if is_relieved { load.utilization.min(0.9) } else { load.utilization };
        let gap = (1.0 - utilization.sqrt()).powi(2) * f64::from(network.pools[pool].servers);
        let on_duty = load.work.mean * (load.correction().max(0.5) / gap + load.work.variability());
        let by_load = on_duty / network.openness(pool);
        by_load.max(load.relaxation.map_or(0.0, |time| time.0))
    });
    let passage = analysis.critical_path.as_ref().map_or(0.0, |path| path.length.0);
    4.0 * relaxation.fold(0.0, f64::max)
        + 2.0 * passage
        + if network.follows_clock() { WEEK } else { 0.0 }
}

//! Counts who gained a change, who saw half of one, and what was in use when.

use slackline_base::{estimate::Estimate, units::Seconds};
use slackline_simulation::network::Lap;

use super::Rollout;
use crate::versions::{
    binder::{Binding, Observer},
    catalog::BodyIndex,
    protocol::{CommitStamp, Policy},
    rules::BindingRules,
};

/// How many periods the length of a rollout is cut into.
const PERIODS: usize = 48;

/// What one policy did. Counts are for one replication, on average.
#[derive(Clone, Debug, PartialEq)]
pub struct PolicyOutcome {
    /// The policy.
    pub policy: Policy,
    /// How many replications there were.
    pub replications: u64,
    /// How many activities and delays were done in all of them.
    pub executions: u64,
    /// The cases.
    pub cases: Estimate,
    /// Those that were under way at a commit.
    pub running: Estimate,
    /// Those that ran a version that was committed after they started.
    pub gained: Estimate,
    /// Those whose versions were at no one point all equivalent to the current ones.
    pub inconsistent: Estimate,
    /// The mean time of a case or round, if there was any.
    pub mean: Option<Estimate>,
    /// The share of cases or rounds that met the deadline, if there is one.
    pub on_time: Option<Estimate>,
    /// The figures of each stretch of the rollout.
    pub periods: Vec<RolloutPeriod>,
    /// The case of the first replication that shows most: inconsistent, or else one that gained.
    pub telling_case: Option<u32>,
}

/// A stretch of a rollout.
#[derive(Clone, Debug, PartialEq)]
pub struct RolloutPeriod {
    /// When it begins and ends.
    pub span: [Seconds; 2],
    /// Of the cases or rounds that began in it, the share that met the deadline.
    pub on_time: Option<Estimate>,
    /// Their mean time.
    pub mean: Option<Estimate>,
    /// Each version's share of the calls of its definition, unless there were no such calls.
    pub mix: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Default)]
struct Laps {
    count: f64,
    on_time: f64,
    time: f64,
}

/// The sums of some replications.
#[derive(Default)]
pub struct PolicyTally {
    periods_per_second: f64,
    /// One for each period, and a last one for all the time after them.
    laps: Vec<Laps>,
    /// How often each body was called in each period, grouped by body.
    calls: Vec<u64>,
    replications: u64,
    executions: u64,
    cases: u64,
    running: u64,
    gained: u64,
    inconsistent: u64,
    /// The best example so far: its rank, and the number of the case.
    telling: Option<(u8, u32)>,
}

/// What the versions that a case has used have in common.
#[derive(Default)]
pub struct Notes {
    started: CommitStamp,
    /// All were equivalent to the current ones from the first stamp until just before the second.
    common: [CommitStamp; 2],
    has_gained: bool,
}

impl PolicyTally {
    pub fn new(rules: &BindingRules, length: Seconds) -> Self {
        Self {
            periods_per_second: PERIODS as f64 / length.0,
            laps: vec![Laps::default(); PERIODS + 1],
            calls: vec![0; (PERIODS + 1) * rules.catalog.bodies.len()],
            ..Self::default()
        }
    }

    pub fn close_replication(&mut self, executions: u64) {
        self.replications += 1;
        self.executions += executions;
    }

    #[inline]
    fn period(&self, time: f64) -> usize {
        PERIODS.min((time * self.periods_per_second) as u32 as usize)
    }
}

impl Observer for PolicyTally {
    type Notes = Notes;

    fn arrived(&mut self, started: CommitStamp) -> Notes {
        Notes { started, common: [0, CommitStamp::MAX], has_gained: false }
    }

    #[inline]
    fn bound(
        &mut self,
        _: &BindingRules,
        notes: &mut Notes,
        &Binding { time, offer, .. }: &Binding,
    ) {
        notes.common = [notes.common[0].max(offer.span[0]), notes.common[1].min(offer.span[1])];
        notes.has_gained |= offer.body.1.stamp > notes.started;
        let place = offer.body_index().index() * (PERIODS + 1) + self.period(time);
        self.calls[place] += 1;
    }

    fn finished(&mut self, rules: &BindingRules, notes: &Notes, case: u32, lap: Lap) {
        let period = self.period(lap.began);
        let laps = &mut self.laps[period];
        if lap.is_counted {
            laps.count += 1.0;
            laps.on_time += f64::from(lap.on_time);
            laps.time += lap.ended - lap.began;
        }
        if !lap.is_last {
            return;
        }
        self.cases += 1;
        if rules.stamp(lap.ended) > notes.started {
            let is_inconsistent = notes.common[0] >= notes.common[1];
            self.running += 1;
            self.gained += u64::from(notes.has_gained);
            self.inconsistent += u64::from(is_inconsistent);
            let rank = 2 * u8::from(is_inconsistent) + u8::from(notes.has_gained);
            if self.replications == 0 && self.telling.is_none_or(|(best, _)| rank > best) {
                self.telling = Some((rank, case));
            }
        }
    }
}

impl PolicyOutcome {
    pub(super) fn of(policy: Policy, groups: &[PolicyTally], rollout: &Rollout) -> Self {
        let count = |count: fn(&PolicyTally) -> u64| {
            let each = groups.iter().map(|it| (count(it) as f64, it.replications as f64));
            Estimate::ratio(each)
                .unwrap_or(Estimate { value: 0.0, low: 0.0, high: 0.0 })
                .at_most(f64::MAX)
        };
        let figures = |periods: std::ops::Range<usize>| {
            let per_lap = |figure: fn(&Laps) -> f64| {
                Estimate::ratio(groups.iter().map(|group| {
                    let laps = group.laps[periods.clone()].iter();
                    laps.fold((0.0, 0.0), |sum, it| (sum.0 + figure(it), sum.1 + it.count))
                }))
            };
            let on_time = rollout.network.deadline.and(per_lap(|it| it.on_time));
            (
                on_time.map(|it| it.at_most(1.0)),
                per_lap(|it| it.time).map(|it| it.at_most(f64::MAX)),
            )
        };
        let period = |index: usize| {
            let (on_time, mean) = figures(index..index + 1);
            let span =
                [index, index + 1].map(|it| Seconds(rollout.length.0 * it as f64 / PERIODS as f64));
            RolloutPeriod { span, on_time, mean, mix: mix(groups, &rollout.rules, index) }
        };
        let (on_time, mean) = figures(0..PERIODS + 1);
        Self {
            policy,
            replications: groups.iter().map(|it| it.replications).sum(),
            executions: groups.iter().map(|it| it.executions).sum(),
            cases: count(|it| it.cases),
            running: count(|it| it.running),
            gained: count(|it| it.gained),
            inconsistent: count(|it| it.inconsistent),
            mean,
            on_time,
            periods: (0..PERIODS).map(period).collect(),
            telling_case: groups.first().and_then(|it| it.telling).map(|(_, case)| case),
        }
    }
}

fn mix(
    groups: &[PolicyTally],
    BindingRules { catalog, .. }: &BindingRules,
    period: usize,
) -> Vec<Option<f64>> {
    let bodies = catalog.bodies.len();
    let calls = |body: BodyIndex| {
        groups.iter().map(|it| it.calls[body.index() * (PERIODS + 1) + period]).sum::<u64>() as f64
    };
    let mut mix = vec![None; bodies];
    for definition in 0..catalog.definitions().count() {
        let total: f64 = catalog.bodies_of(definition).map(|(body, _)| calls(body)).sum();
        for (body, _) in catalog.bodies_of(definition).filter(|_| total > 0.0) {
            mix[body.index()] = Some(calls(body) / total);
        }
    }
    mix
}

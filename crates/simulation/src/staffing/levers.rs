//! What else would move the answer: one more server, faster work, or more arrivals.

use rayon::prelude::*;
use slackline_base::{
    estimate::Estimate,
    random::Distribution,
    units::{PerSecond, Seconds},
};

use super::{Refusal, Search};
use crate::{
    Pool,
    network::{Network, PoolIndex, SUBJECT, TaskIndex},
    queueing::NetworkDemand,
    simulator::Outcome,
};

/// The part of its time that faster work takes.
const FASTER: f64 = 0.9;
/// The most changes that are tried, by the formulas' ranking.
const MOST: usize = 200;
const REPLICATIONS: u64 = 8;
/// The least and the most multiples of today's arrivals that are tried.
const FACTORS: [f64; 2] = [1.0 / 256.0, 4096.0];

/// A small change to a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeverChange {
    /// One more server in the pool with this index.
    Hire(PoolIndex),
    /// A tenth less time for the task with this index.
    SpeedUp(TaskIndex),
}

/// What a small change buys.
#[derive(Clone, Debug, PartialEq)]
pub struct Lever {
    /// The change.
    pub change: LeverChange,
    /// How much the share within the deadline grows.
    pub on_time: Estimate,
    /// How much the mean time grows, in seconds.
    pub mean: Estimate,
}

/// The highest arrival rate at which a staffing meets the target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Peak {
    /// The rate.
    pub rate: PerSecond,
    /// The rate as a multiple of today's.
    pub factor: f64,
    /// The share within the deadline at that rate.
    pub on_time: Estimate,
}

impl LeverChange {
    /// What it is, in a few words.
    pub fn describe(self, network: &Network) -> String {
        match self {
            Self::Hire(pool) => format!("+1 {}", network.pools[pool].label()),
            Self::SpeedUp(task) => format!("{} 10% faster", network.tasks[task].name),
        }
    }

    fn applied_to(self, network: &Network) -> Network {
        let mut network = network.clone();
        match self {
            Self::Hire(pool) => network.pools[pool].servers += 1,
            Self::SpeedUp(task) => {
                let task = &mut network.tasks[task];
                let others = task.others.iter_mut().map(|(_, time)| time);
                others.chain([&mut task.time]).for_each(|time| stretch(time, FASTER));
            }
        }
        network
    }
}

fn stretch(time: &mut Distribution, factor: f64) {
    *time = time.with_mean(Seconds(time.stated_mean().0 * factor));
}

/// The same network with its cases coming `factor` times as often.
fn busier(network: &Network, factor: f64) -> Network {
    let mut network = network.clone();
    stretch(&mut network.sources[SUBJECT].every, factor.recip());
    network.sources[SUBJECT].rate *= factor;
    network
}

impl Search<'_> {
    /// What one more server, or faster work, buys at each place, the best first. Locks and limits
    /// hold. An overloaded network has no figures to improve on, and gets none.
    pub fn levers(&self) -> Result<Vec<Lever>, Refusal> {
        let (evaluator, network) = (&self.evaluator, self.evaluator.network);
        if evaluator.analyse(network)?.is_none() {
            return Ok(Vec::new());
        }
        let Some(base) = evaluator.run(network, REPLICATIONS)? else { return Ok(Vec::new()) };
        let can_grow = |pool: &Pool| {
            !pool.locked && pool.servers < pool.at_most.unwrap_or(u32::MAX).min(Pool::MAX_SERVERS)
        };
        let pools = evaluator.space.pools.iter_enumerated().zip(&network.pools);
        let hires = pools.filter(|(_, pool)| can_grow(pool)).map(|((index, bounds), pool)| {
            (bounds.delay(pool.servers) - bounds.delay(pool.servers + 1), LeverChange::Hire(index))
        });
        let speed_ups = network.own_tasks().iter_enumerated().map(|(index, task)| {
            let parts = [base.tasks[index].work, base.tasks[index].wait];
            let visit: f64 = parts.into_iter().flatten().map(|it| it.value).sum();
            let saved = (1.0 - FASTER) * network.steps[task.step].visits * visit;
            (saved, LeverChange::SpeedUp(index))
        });
        let mut changes: Vec<(f64, LeverChange)> =
            hires.chain(speed_ups).filter(|it| it.0 > 1e-100).collect();
        changes.sort_by(|a, b| b.0.total_cmp(&a.0));
        changes.truncate(MOST);
        let share = |outcome: &Outcome| outcome.on_time.map_or(0.0, |it| it.value);
        let lever = |&(_, change): &(f64, LeverChange)| {
            Ok(evaluator.run(&change.applied_to(network), REPLICATIONS)?.map(|it| Lever {
                change,
                on_time: Estimate::difference(
                    (share(&it), &it.groups.on_time),
                    (share(&base), &base.groups.on_time),
                ),
                mean: Estimate::difference(
                    (it.mean.value, &it.groups.mean),
                    (base.mean.value, &base.groups.mean),
                ),
            }))
        };
        let levers: Vec<Option<Lever>> =
            changes.par_iter().with_max_len(1).map(lever).collect::<Result<_, Refusal>>()?;
        let mut levers: Vec<Lever> = levers.into_iter().flatten().collect();
        levers.sort_by(|a, b| {
            b.on_time.value.total_cmp(&a.on_time.value).then(a.mean.value.total_cmp(&b.mean.value))
        });
        Ok(levers)
    }

    /// The highest arrival rate that today's staffing holds, to about 1%. There is none if even a
    /// trickle of cases misses the target, or if nothing ever queues.
    pub fn peak(&self) -> Result<Option<Peak>, Refusal> {
        let (evaluator, network) = (&self.evaluator, self.evaluator.network);
        let passes = |factor: f64| {
            let network = busier(network, factor);
            // A short run can meet a distant deadline while a queue grows.
            if NetworkDemand::of(&network).overloads(&network.servers()).iter().any(Option::is_some)
            {
                return Ok::<_, Refusal>(false);
            }
            let on_time = evaluator.run(&network, 4)?.and_then(|outcome| outcome.on_time);
            Ok(on_time.is_some_and(|share| share.value >= network.target.0))
        };
        // Outwards from today's rate, since a trickle among other workflows' cases is slow to simulate.
        let holds_today = passes(1.0)?;
        let step: f64 = if holds_today { 4.0 } else { 0.25 };
        let mut near: f64 = 1.0;
        while passes(near * step)? == holds_today {
            near *= step;
            if near <= FACTORS[0] || near >= FACTORS[1] {
                return Ok(None);
            }
        }
        let [mut low, mut high] = [near.min(near * step), near.max(near * step)];
        while high / low > 1.004 {
            let middle = (low * high).sqrt();
            *if passes(middle)? { &mut low } else { &mut high } = middle;
        }
        for factor in (0..7).map(|attempt| low * (1.0 - 0.008 * f64::from(1 << attempt))) {
            let outcome = evaluator.simulate(&busier(network, factor), false)?;
            if let Some(on_time) = outcome.and_then(|it| it.on_time)
                && on_time.low >= network.target.0
            {
                let rate = PerSecond(factor * network.sources[SUBJECT].rate);
                return Ok(Some(Peak { rate, factor, on_time }));
            }
        }
        Ok(None)
    }
}

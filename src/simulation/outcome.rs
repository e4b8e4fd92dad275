//! What a simulation found.

use super::{
    Estimate, Histogram, Plan,
    tally::{Tally, TaskTally},
};
use crate::{
    network::Network,
    units::{Share, count},
};

/// The estimates from some replications. Times are in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// How the replications were run.
    pub plan: Plan,
    /// How many there were.
    pub replications: u64,
    /// How many times an activity was done, warm-up included.
    pub executions: u64,
    /// The mean time of a case.
    pub mean: Estimate,
    /// The median time of a case.
    pub p50: Estimate,
    /// The time that 90% of cases stay within.
    pub p90: Estimate,
    /// The time that 99% of cases stay within.
    pub p99: Estimate,
    /// The share of cases that meet the deadline, if there is one.
    pub on_time: Option<Estimate>,
    /// The share that should.
    pub target: Share,
    /// The times of all counted cases.
    pub histogram: Histogram,
    /// By task.
    pub tasks: Vec<StationOutcome>,
    /// By pool.
    pub pools: Vec<StationOutcome>,
}

/// The figures of a task or a pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StationOutcome {
    /// The mean wait of one piece of work, if there was any.
    pub wait: Option<Estimate>,
    /// The mean length of one piece of work, if there was any.
    pub work: Option<Estimate>,
    /// How many pieces wait, on average over time.
    pub queue: Option<Estimate>,
    /// The share of the pool's time that the work takes. A task without a pool has none.
    pub utilization: Option<Estimate>,
}

/// Whether enough cases meet the deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The whole interval is at or above the target.
    Met,
    /// The whole interval is below it.
    Missed,
    /// The target is inside the interval.
    Open,
}

impl Verdict {
    /// The verdict, to follow "Target 90%: ".
    pub fn words(self) -> &'static str {
        match self {
            Self::Met => "met",
            Self::Missed => "not met",
            Self::Open => "too close to call",
        }
    }
}

impl Outcome {
    pub(super) fn estimate(
        network: &Network,
        plan: &Plan,
        replications: u64,
        groups: &[Tally],
    ) -> Self {
        const NONE: Estimate = Estimate { value: f64::NAN, low: f64::NAN, high: f64::NAN };
        let mut histogram = Histogram::default();
        groups.iter().for_each(|group| histogram.add(&group.histogram));
        let per_case = |sum: fn(&Tally) -> f64| {
            Estimate::ratio(groups.iter().map(|group| (sum(group), group.cases as f64)))
                .unwrap_or(NONE)
        };
        // The value comes from all cases together, because a short run's own quantile is biased.
        let [p50, p90, p99] = [0.5, 0.9, 0.99].map(|share| {
            let own = groups.iter().filter_map(|group| {
                let weight = group.cases as f64;
                Some((group.histogram.quantile(share)?.0 * weight, weight))
            });
            histogram
                .quantile(share)
                .map_or(NONE, |all| Estimate::around(all.0, own).at_most(f64::MAX))
        });
        let servers = |pool: usize| network.pools[pool].servers;
        let tasks = network.tasks.iter().enumerate();
        let pools = network.tasks_by_pool().into_iter().enumerate();
        Self {
            plan: plan.clone(),
            replications,
            executions: groups
                .iter()
                .flat_map(|group| &group.tasks)
                .map(|task| task.executions)
                .sum(),
            mean: per_case(|group| group.time).at_most(f64::MAX),
            p50,
            p90,
            p99,
            on_time: network.deadline.map(|_| per_case(|group| group.on_time as f64).at_most(1.0)),
            target: network.target,
            histogram,
            tasks: tasks
                .map(|(index, task)| station(groups, &[index], task.pool.map(servers)))
                .collect(),
            pools: pools
                .map(|(pool, tasks)| station(groups, &tasks, Some(servers(pool))))
                .collect(),
        }
    }

    /// Whether the mean is known to 1%, after a warm-up that was long enough.
    pub fn is_precise(&self) -> bool {
        self.plan.settles && self.mean.margin() <= super::plan::MEAN_PRECISION * self.mean.value
    }

    /// Whether the target is met, if there is a deadline.
    pub fn verdict(&self) -> Option<Verdict> {
        self.on_time.map(|share| match self.target.0 {
            target if share.low >= target => Verdict::Met,
            target if share.high < target => Verdict::Missed,
            _ => Verdict::Open,
        })
    }

    /// The mean and percentiles of a case's time, by name.
    pub fn case_times(&self) -> [(&'static str, Estimate); 4] {
        [
            ("Mean", self.mean),
            ("Median", self.p50),
            ("90th percentile", self.p90),
            ("99th percentile", self.p99),
        ]
    }

    /// How it was run, in a sentence.
    pub fn method(&self) -> String {
        let Plan { cases, warmup, seed, .. } = self.plan;
        let (runs, cases) = (count(self.replications, "replication"), count(cases, "case"));
        format!(
            "{runs} of {cases}, after {warmup} to warm up, from seed {seed}. Intervals are 95%."
        )
    }

    /// Why its figures are less than a settled answer, if they are.
    pub fn caveat(&self) -> Option<&'static str> {
        if !self.plan.stable {
            Some(
                "There is no steady state. These figures are for this finite run, and grow with its length.",
            )
        } else if !self.plan.settles {
            Some(
                "The model settles too slowly for a full warm-up, so these figures may be too low.",
            )
        } else {
            (!self.is_precise())
                .then_some("The mean is not known to 1%. More cases would narrow the intervals.")
        }
    }

    /// The answer in a sentence, if there is a deadline.
    pub fn answer(&self, network: &Network) -> Option<String> {
        let (share, verdict) = (self.on_time?.as_share(), self.verdict()?.words());
        Some(format!(
            "{share} finish within {}. Target {}: {verdict}.",
            network.deadline?, self.target
        ))
    }
}

fn station(groups: &[Tally], tasks: &[usize], servers: Option<u32>) -> StationOutcome {
    let sum = |group: &Tally| {
        let mut sum = TaskTally::default();
        tasks.iter().for_each(|&task| sum.add(&group.tasks[task]));
        (sum, group.span)
    };
    let sums: Vec<(TaskTally, f64)> = groups.iter().map(sum).collect();
    let ratio = |of: &dyn Fn(&(TaskTally, f64)) -> (f64, f64), most: f64| {
        Estimate::ratio(sums.iter().map(of)).map(|estimate| estimate.at_most(most))
    };
    StationOutcome {
        wait: ratio(&|(sum, _)| (sum.wait, sum.count as f64), f64::MAX),
        work: ratio(&|(sum, _)| (sum.work, sum.count as f64), f64::MAX),
        // Little's law: the time spent waiting, per unit of time, is the length of the queue.
        queue: ratio(&|(sum, span)| (sum.wait, *span), f64::MAX),
        utilization: servers
            .and_then(|it| ratio(&|(sum, span)| (sum.work, span * f64::from(it)), 1.0)),
    }
}

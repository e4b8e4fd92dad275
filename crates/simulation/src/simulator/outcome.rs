//! What a simulation found.

use std::sync::Arc;

use slackline_base::{
    calendar::HOUR,
    estimate::Estimate,
    index::IndexVec,
    units::{Share, count},
    verdict::{Cause, Doubt, Verdict},
};

use super::{
    Histogram, RunPlan,
    tally::{RunTally, TaskTally},
};
use crate::network::{
    Assignment, AssignmentIndex, CaseOutcome, EndIndex, Network, PoolIndex, Task, TaskIndex,
};

/// The estimates from some replications. Times are in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// How the replications were run.
    pub plan: RunPlan,
    /// How many there were.
    pub replications: u64,
    /// How many times an activity was done, warm-up included.
    pub executions: u64,
    /// How many cases were counted in all, or rounds of an endless loop.
    pub laps: u64,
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
    /// The share of cases that should meet the deadline.
    pub target: Share,
    /// The share of cases that fail. None of them is on time.
    pub failed: Estimate,
    /// How many cases were left out of these figures, because their outcome is to be ignored.
    pub ignored: u64,
    /// By end of the network, how often cases got there.
    pub ends: IndexVec<EndIndex, EndCounts>,
    /// What the figures rest on that is known not to be so: the network's doubts, and the run's.
    pub doubts: Arc<[Doubt]>,
    /// The times of all counted cases.
    pub histogram: Histogram,
    /// What a case's time is spent on.
    pub split: Split,
    /// What the work of one case costs, at its pools' rates.
    pub cost_per_case: Estimate,
    /// By task.
    pub tasks: IndexVec<TaskIndex, StationOutcome>,
    /// By pool.
    pub pools: IndexVec<PoolIndex, StationOutcome>,
    /// Each group's own figures, to [pair](Estimate::difference) with those of a run of the same settings.
    pub groups: GroupFigures,
}

/// How often cases got to one end, by the outcome that it gave them. An end within a sub-process
/// counts only if it states an outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct EndCounts {
    /// How many it counted as done.
    pub done: u64,
    /// How many it counted as failed.
    pub failed: u64,
    /// How many it left out of the figures.
    pub ignored: u64,
}

impl EndCounts {
    /// How many got there with any outcome.
    pub fn total(self) -> u64 {
        self.done + self.failed + self.ignored
    }
}

/// Figures by group of replications.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupFigures {
    /// The share within the deadline.
    pub on_time: Vec<f64>,
    /// The mean time.
    pub mean: Vec<f64>,
    /// The 90th percentile.
    pub p90: Vec<f64>,
}

/// The mean time of a case in parts. Time on parallel paths is scaled so that they add up to it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Split {
    /// Being worked on.
    pub working: Estimate,
    /// Waiting for a server during working hours.
    pub queueing: Estimate,
    /// Waiting or paused outside working hours.
    pub off_hours: Estimate,
    /// In delays.
    pub delays: Estimate,
}

impl Split {
    /// The parts that are not zero, by name.
    pub fn parts(self) -> impl Iterator<Item = (&'static str, Estimate)> {
        let parts = [
            ("Working", self.working),
            ("Queueing", self.queueing),
            ("Off hours", self.off_hours),
            ("Delays", self.delays),
        ];
        parts.into_iter().filter(|(_, part)| part.value > 1e-6)
    }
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
    /// The share of the pool's time on duty that the work takes. A task has one if it has one pool.
    pub utilization: Option<Estimate>,
}

impl Outcome {
    pub(super) fn estimate(
        network: &Network,
        plan: &RunPlan,
        replications: u64,
        groups: &[RunTally],
    ) -> Self {
        const NONE: Estimate = Estimate { value: f64::NAN, low: f64::NAN, high: f64::NAN };
        let mut histogram = Histogram::default();
        groups.iter().for_each(|group| histogram.add(&group.histogram));
        let per_case = |sum: &dyn Fn(&RunTally) -> f64| {
            Estimate::ratio(groups.iter().map(|group| (sum(group), group.cases as f64)))
                .unwrap_or(NONE)
        };
        // The value comes from all cases together, because a short run's own quantile is biased.
        let [p50, p90, p99] = [0.5, 0.9, 0.99].map(|share| {
            let own = groups.iter().filter_map(|group| {
                let weight = group.cases as f64;
                Some((group.histogram.quantile(share)?.0 * weight, weight))
            });
            let Some(all) = histogram.quantile(share) else { return NONE };
            Estimate::around(all.0, own).at_most(f64::MAX)
        });
        let [working, queueing, off_hours, delays] = [0, 1, 2, 3]
            .map(|part| per_case(&|group| time_parts(network, group)[part]).at_most(f64::MAX));
        let own = |assignment: &Assignment| assignment.task < network.own_tasks().len();
        let cost = |group: &RunTally| {
            let paid = network
                .assignments()
                .zip(&group.assignments)
                .filter(|(assignment, _)| own(assignment));
            paid.fold(0.0, |cost, (assignment, sum)| {
                cost + assignment.pool.map_or(0.0, |it| network.pools[it].cost_per_hour) * sum.work
                    / HOUR
            })
        };
        let executions = |group: &RunTally| -> u64 {
            let sums = network.assignments().zip(&group.assignments);
            let work = sums.filter(|(it, _)| !network.tasks[it.task].is_delay);
            work.map(|(_, sum)| sum.executions).sum()
        };
        let total = |sum: &dyn Fn(&RunTally) -> u64| groups.iter().map(sum).sum::<u64>();
        let share = |hits: &dyn Fn(&RunTally) -> u64, is_certain: bool| {
            let share = per_case(&|group| hits(group) as f64).at_most(1.0);
            if is_certain {
                share
            } else {
                share.allowing_for_rarity(total(hits), total(&|it| it.cases))
            }
        };
        let end_counts = |end: EndIndex| {
            let [done, failed, ignored] =
                CaseOutcome::ALL.map(|outcome| total(&|group| group.ends[end][outcome as usize]));
            EndCounts { done, failed, ignored }
        };
        let is_deterministic = network.is_deterministic();
        let sole_pool = |task: &Task| task.pool.filter(|_| task.others.is_empty());
        let by_task = network.assignments_by_task().into_iter().zip(&network.tasks);
        let tasks = by_task.map(|(own, task)| station(network, groups, &own, sole_pool(task)));
        let by_pool = network.assignments_by_pool().into_iter_enumerated();
        let pools = by_pool.map(|(pool, own)| station(network, groups, &own, Some(pool)));
        let own_p90 = |it: &RunTally| it.histogram.quantile(0.9).map_or(f64::NAN, |time| time.0);
        Self {
            groups: GroupFigures {
                on_time: groups.iter().map(|it| it.on_time as f64 / it.cases as f64).collect(),
                mean: groups.iter().map(|it| it.time / it.cases as f64).collect(),
                p90: groups.iter().map(own_p90).collect(),
            },
            plan: plan.clone(),
            replications,
            executions: groups.iter().map(executions).sum(),
            laps: groups.iter().map(|group| group.cases).sum(),
            mean: per_case(&|group| group.time).at_most(f64::MAX),
            p50,
            p90,
            p99,
            on_time: network.deadline.map(|_| share(&|group| group.on_time, is_deterministic)),
            target: network.target,
            failed: share(&|group| group.failed, is_deterministic || !network.can_fail()),
            ignored: total(&|group| group.ignored),
            ends: network.ends.indices().map(end_counts).collect(),
            doubts: doubts(network, plan),
            histogram,
            split: Split { working, queueing, off_hours, delays },
            cost_per_case: per_case(&cost).at_most(f64::MAX),
            tasks: tasks.collect(),
            pools: pools.collect(),
        }
    }

    /// Whether the mean is known to 1%, after a warm-up that was long enough.
    pub fn is_precise(&self) -> bool {
        self.plan.settles && self.mean.margin() <= super::plan::MEAN_PRECISION * self.mean.value
    }

    /// Whether the target is met, if there is a deadline. It is unknown while there are doubts.
    pub fn verdict(&self) -> Option<Verdict> {
        Verdict::judge(self.verdict_by_figures(), &self.doubts)
    }

    /// What the verdict would be without doubts. An overloaded workflow never meets its target,
    /// whatever a finite run of it shows.
    pub fn verdict_by_figures(&self) -> Option<Verdict> {
        let Estimate { low, high, .. } = self.on_time?;
        let by_interval = Verdict::of_interval(low, high, self.target.0);
        Some(if self.plan.stable { by_interval } else { Verdict::Missed })
    }

    /// The share that fails and the share that is ignored, in a sentence, unless all cases are done.
    pub fn failures(&self) -> Option<String> {
        let ignored = Share(self.ignored as f64 / (self.ignored + self.laps) as f64);
        let parts = [
            (self.failed.value > 0.0).then(|| format!("{} of cases fail.", self.failed.as_share())),
            (self.ignored > 0).then(|| format!("{ignored} of arrivals are ignored.")),
        ];
        parts.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
    }

    /// The time of a case and what it is spent on, by name.
    pub fn times(&self) -> impl Iterator<Item = (&'static str, Estimate)> {
        let times = [
            ("Mean", self.mean),
            ("Median", self.p50),
            ("90th percentile", self.p90),
            ("99th percentile", self.p99),
        ];
        times.into_iter().chain(self.split.parts())
    }

    /// The [`times`](Self::times) in words, and the cost of a case.
    pub fn summary(&self) -> Vec<(&'static str, String)> {
        let mut rows: Vec<_> = self.times().map(|(name, time)| (name, time.as_time())).collect();
        if self.cost_per_case.value > 0.0 {
            let name = if self.plan.horizon.is_some() { "Cost per round" } else { "Cost per case" };
            rows.push((name, self.cost_per_case.as_number()));
        }
        rows
    }

    /// How it was run, in a sentence.
    pub fn method(&self) -> String {
        let RunPlan { cases, warmup, seed, .. } = self.plan;
        let (runs, cases) = (count(self.replications, "replication"), count(cases, "case"));
        if let Some(horizon) = self.plan.horizon {
            let rounds = count(self.laps / self.replications.max(1), "round");
            return format!(
                "{runs} of {cases} that go round for {horizon}, {rounds} in each, from seed {seed}. \
                 Times are those of a round. Intervals are 95%."
            );
        }
        format!(
            "{runs} of {cases}, after {warmup} to warm up, from seed {seed}. Intervals are 95%."
        )
    }

    /// Why its figures should be read with care, if they should.
    pub fn caveat(&self) -> Option<&'static str> {
        if !self.plan.stable {
            Some(
                "There is no steady state. These figures are for this finite run, and grow with its length.",
            )
        } else {
            (self.plan.settles && !self.is_precise())
                .then_some("The mean is not known to 1%. More cases would narrow the intervals.")
        }
    }

    /// The answer in a sentence, if there is a deadline.
    pub fn answer(&self, network: &Network) -> Option<String> {
        let (share, verdict) = (self.on_time?.as_share(), self.verdict()?.words());
        let rounds = if self.plan.horizon.is_some() { " of rounds" } else { "" };
        Some(format!(
            "{share}{rounds} finish within {}. Target {}: {verdict}.",
            network.deadline?, self.target
        ))
    }
}

/// The network's doubts, and one more if the run counted cases before it had settled.
fn doubts(network: &Network, plan: &RunPlan) -> Arc<[Doubt]> {
    if plan.settles || network.accepts_unsettled_runs {
        return Arc::clone(&network.doubts);
    }
    let unsettled = Doubt::new(
        Cause::Unsettled,
        "The warm-up was too short for the queues to settle, so the times may be too low.",
        "Simulate with a longer --warmup, or relieve the fullest pool.",
    );
    network.doubts.iter().cloned().chain([unsettled]).collect()
}

/// A group's total case time, split in the order of [`Split`].
fn time_parts(network: &Network, group: &RunTally) -> [f64; 4] {
    let (mut parts, own) = ([0.0; 4], network.own_tasks());
    for (assignment, sum) in network.assignments().zip(&group.assignments) {
        let Some(task) = own.get(assignment.task) else { continue };
        parts[if task.is_delay { 3 } else { 0 }] += sum.work;
        parts[1] += sum.wait - sum.closed;
        parts[2] += sum.closed + sum.paused;
    }
    let total = parts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    parts.map(|part| part / total * group.time)
}

fn station(
    network: &Network,
    groups: &[RunTally],
    assignments: &[AssignmentIndex],
    pool: Option<PoolIndex>,
) -> StationOutcome {
    let sums: Vec<TaskTally> = groups.iter().map(|group| group.sum(assignments)).collect();
    let each = || sums.iter().zip(groups);
    let capacity = |group: &RunTally, pool: PoolIndex| {
        group.duty(network, pool) * f64::from(network.pools[pool].servers)
    };
    let [wait, work, queue] = [
        Estimate::ratio(sums.iter().map(|sum| (sum.wait, sum.count as f64))),
        Estimate::ratio(sums.iter().map(|sum| (sum.work, sum.count as f64))),
        // Little's law: the time spent waiting, per unit of time, is the length of the queue.
        Estimate::ratio(each().map(|(sum, group)| (sum.wait, group.span))),
    ]
    .map(|estimate| estimate.map(|it| it.at_most(f64::MAX)));
    let utilization = pool.and_then(|pool| {
        Estimate::ratio(each().map(|(sum, group)| (sum.work, capacity(group, pool))))
    });
    StationOutcome { wait, work, queue, utilization: utilization.map(|it| it.at_most(1.0)) }
}

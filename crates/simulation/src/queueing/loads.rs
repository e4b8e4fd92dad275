//! The load and the mean wait at every pool.
//!
//! Each pool is an M/M/c queue whose wait is scaled by the variability of its arrivals and its work
//! (the Allen–Cunneen correction). Variability travels along the links as in Whitt's queueing
//! network analyzer. With exponential times throughout, the scale is exactly 1.

use slackline_base::{
    index::{IndexSlice, IndexVec, index_vec},
    random::Moments,
    units::{PerSecond, Seconds},
};

use super::{Queue, erlang::servers_to_keep_up};
use crate::network::{Action, Network, PoolIndex, SourceIndex, StepIndex, TaskIndex};

/// How many passes over the network it takes for variability to settle in loops and shared pools.
const PASSES: usize = 12;

/// How busy a pool is.
#[derive(Clone, Debug, Default)]
pub struct PoolLoad {
    /// How often work arrives, over all its tasks.
    pub arrivals: PerSecond,
    /// The length of one piece of work, over all its tasks.
    pub work: Moments,
    /// The variability of the time between arrivals: 1 if they are random.
    pub arrival_variability: f64,
    /// Work offered over capacity. It is 1 or more when the pool is overloaded.
    pub utilization: f64,
    /// The fewest servers that keep up.
    pub servers_needed: u64,
    /// The chance of having to wait.
    pub wait_probability: f64,
    /// The mean wait, unless the pool is overloaded.
    pub wait: Option<Seconds>,
    /// If its work can be called off or go elsewhere, how long its queue takes to forget its past.
    /// The load alone does not tell that.
    pub relaxation: Option<Seconds>,
}

impl PoolLoad {
    /// Whether its queue grows without end.
    pub fn is_overloaded(&self) -> bool {
        self.wait.is_none()
    }

    /// How its waits compare with those of an M/M/c queue.
    pub(crate) fn correction(&self) -> f64 {
        self.arrival_variability.midpoint(self.work.variability())
    }
}

/// How busy a task is.
#[derive(Clone, Debug)]
pub struct TaskLoad {
    /// How often work arrives.
    pub arrivals: PerSecond,
    /// The length of the work.
    pub work: Moments,
    /// The mean wait, unless its pool is overloaded.
    pub wait: Option<Seconds>,
}

impl TaskLoad {
    /// The mean time of one visit: waiting and working.
    pub fn time(&self) -> Option<Seconds> {
        Some(Seconds(self.wait?.0 + self.work.mean))
    }
}

pub(super) fn solve(
    network: &Network,
) -> (IndexVec<PoolIndex, PoolLoad>, IndexVec<TaskIndex, TaskLoad>) {
    let mut tasks: IndexVec<TaskIndex, TaskLoad> = (network.tasks.iter())
        .map(|task| TaskLoad {
            arrivals: PerSecond(network.rate(task.step)),
            work: task.time.moments(),
            wait: Some(Seconds(0.0)),
        })
        .collect();
    let members = network.tasks_by_pool();
    let mut pools: IndexVec<PoolIndex, PoolLoad> = (network.pools.iter().zip(&members))
        .map(|(pool, members)| offered(members.iter().map(|&task| &tasks[task]), pool.servers))
        .collect();
    spread_variability(network, &members, &mut pools);

    for ((pool, load), members) in network.pools.iter().zip(&mut pools).zip(&members) {
        if load.utilization == 0.0 {
            load.wait = Some(Seconds(0.0));
        } else if let Ok(queue) =
            Queue::new(load.arrivals, PerSecond(1.0 / load.work.mean), pool.servers)
        {
            load.wait_probability = queue.wait_probability();
            load.wait = Some(Seconds(queue.mean_wait().0 * load.correction()));
        }
        members.iter().for_each(|&task| tasks[task].wait = load.wait);
    }
    (pools, tasks)
}

fn offered<'a>(tasks: impl Iterator<Item = &'a TaskLoad> + Clone, servers: u32) -> PoolLoad {
    let total = |of: fn(Moments) -> f64| tasks.clone().map(|it| it.arrivals.0 * of(it.work)).sum();
    let (arrivals, work, square): (f64, f64, f64) =
        (total(|_| 1.0), total(|work| work.mean), total(|work| work.square));
    if arrivals == 0.0 {
        return PoolLoad::default();
    }
    PoolLoad {
        arrivals: PerSecond(arrivals),
        work: Moments { mean: work / arrivals, square: square / arrivals },
        arrival_variability: 1.0,
        utilization: work / f64::from(servers),
        servers_needed: servers_to_keep_up(work),
        ..PoolLoad::default()
    }
}

/// The variability of the part `share` of a stream, picked at random.
fn thinned(variability: f64, share: f64) -> f64 {
    1.0 + share * (variability - 1.0)
}

fn spread_variability(
    network: &Network,
    members: &IndexSlice<PoolIndex, [Vec<TaskIndex>]>,
    pools: &mut IndexSlice<PoolIndex, [PoolLoad]>,
) {
    let (_, order) = network.depth_first();
    let arriving = network.sources.iter().map(|source| source.every.moments().variability());
    let arriving: IndexVec<SourceIndex, f64> = arriving.collect();
    let mut leaving: IndexVec<StepIndex, f64> = index_vec![1.0; network.steps.len()];
    let mut entering = leaving.clone();
    for _ in 0..PASSES {
        for &index in &order {
            let step = &network.steps[index];
            let (weight, sum) = step.inputs.iter().fold((0.0, 0.0), |(weight, sum), &input| {
                let (link, visits) = (&network.links[input], network.link_visits(input));
                (weight + visits, sum + visits * thinned(leaving[link.from], link.probability))
            });
            let before = entering[index];
            entering[index] = if weight > 0.0 { sum / weight } else { arriving[step.source] };
            leaving[index] = entering[index];
            let Action::Work(task) = step.action else { continue };
            let Some(pool) = network.tasks[task].pool else { continue };
            let load = &mut pools[pool];
            let share =
                if members[pool].len() > 1 { network.rate(index) / load.arrivals.0 } else { 1.0 };
            load.arrival_variability =
                (load.arrival_variability + share * (entering[index] - before)).max(0.0);
            let busy = load.utilization.min(1.0).powi(2);
            let from_work =
                (load.work.variability() - 1.0) / f64::from(network.pools[pool].servers).sqrt();
            let departing =
                1.0 + (1.0 - busy) * (load.arrival_variability - 1.0) + busy * from_work;
            leaving[index] = thinned(departing, share);
        }
    }
}

//! Answers by formula: the load on each pool, the wait at each activity, and the critical path.

mod case_time;
mod critical_path;
mod demand;
mod erlang;
mod loads;
mod masses;
mod spread;

pub use critical_path::CriticalPath;
pub(crate) use demand::NetworkDemand;
pub use erlang::{Queue, Sizing, SizingError};
pub use loads::{PoolLoad, TaskLoad};
use slackline_base::{
    index::IndexVec,
    problem::{Element, Problem},
    progress::{Cancelled, Progress},
    units::{Seconds, Share, count},
};
pub use spread::Spread;

use crate::network::{Action, Network, PoolIndex, SUBJECT, TaskIndex};

/// What the formulas say about a network in its steady state.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// By pool.
    pub pools: IndexVec<PoolIndex, PoolLoad>,
    /// By task.
    pub tasks: IndexVec<TaskIndex, TaskLoad>,
    /// The heaviest way through the workflow, unless a pool is overloaded.
    pub critical_path: Option<CriticalPath>,
    /// The mean time of a case, where it is a plain sum: without overload or parallel paths.
    mean: Option<Seconds>,
    /// Where the model breaks an assumption of the formulas.
    pub caveats: Vec<String>,
}

impl Analysis {
    /// Analyses a network that is not [beyond formulas](Network::beyond_formulas).
    pub fn of(network: &Network) -> Self {
        let (pools, tasks) = loads::solve(network);
        Self::from_loads(network, pools, tasks)
    }

    /// Builds on loads that were solved for or measured.
    pub(crate) fn from_loads(
        network: &Network,
        pools: IndexVec<PoolIndex, PoolLoad>,
        tasks: IndexVec<TaskIndex, TaskLoad>,
    ) -> Self {
        let own = network.own_tasks();
        let times: Option<IndexVec<TaskIndex, f64>> =
            tasks.iter().take(own.len()).map(|it| Some(it.time()?.0)).collect();
        let times = times.filter(|_| pools.iter().all(|pool| !pool.is_overloaded()));
        let forks =
            network.steps.iter().any(|it| it.source == SUBJECT && it.action == Action::Fork);
        let is_plain_sum = !forks && network.beyond_formulas().is_none();
        let mean = times.as_ref().filter(|_| is_plain_sum).map(|times| {
            let visits = own.iter().map(|task| network.steps[task.step].visits);
            Seconds(visits.zip(times).fold(0.0, |sum, (visits, time)| sum + visits * time))
        });
        let critical_path = times.map(|times| CriticalPath::find(network, &times));
        Self { caveats: caveats(network), pools, tasks, critical_path, mean }
    }

    /// The distribution of a case's time, if the workflow nests into blocks and is stable.
    pub fn case_time(
        &self,
        network: &Network,
        progress: &Progress,
    ) -> Result<Option<Spread>, Cancelled> {
        let Some(blocks) = &network.sources[SUBJECT].blocks else { return Ok(None) };
        if !self.is_stable() || network.beyond_formulas().is_some() {
            return Ok(None);
        }
        Spread::of(|limit| case_time::fold(network, blocks, &self.pools, limit, progress)).map(Some)
    }

    /// The mean time of a case. With parallel paths it comes from the [distribution](Self::case_time).
    pub fn mean(&self, case_time: Option<&Spread>) -> Option<Seconds> {
        self.mean.or(case_time.map(Spread::mean))
    }

    /// Whether every pool keeps up with its work.
    pub fn is_stable(&self) -> bool {
        !self.pools.iter().any(PoolLoad::is_overloaded)
    }

    /// One problem for each overloaded pool, with the servers it needs.
    pub fn overloads(&self, network: &Network) -> Vec<Problem> {
        let overloaded = network.pools.iter().zip(&self.pools).filter(|(_, it)| it.is_overloaded());
        overloaded
            .map(|(pool, load)| {
                let message = format!(
                    "Pool \"{}\" is overloaded at {}. It has {} and needs at least {}.",
                    pool.label(),
                    Share(load.utilization),
                    count(pool.servers, "server"),
                    load.servers_needed,
                );
                Problem::error(Element::Pool(pool.id.clone()), message)
            })
            .collect()
    }
}

fn caveats(network: &Network) -> Vec<String> {
    if let Some(cause) = network.beyond_formulas() {
        return vec![format!(
            "Formulas mislead with {cause}, so loads, waits and the critical path are simulated."
        )];
    }
    const CORRECTED: &str = "so waits by formula are approximate, corrected for variability.";
    let mut caveats = Vec::new();
    if network.sources.iter().any(|source| !source.every.is_memoryless()) {
        caveats.push(format!("The time between arrivals is not exponential, {CORRECTED}"));
    }
    let mut uneven =
        network.tasks.iter().filter(|it| it.pool.is_some() && !it.time.is_memoryless());
    if let Some(first) = uneven.next() {
        let others = match uneven.count() {
            0 => String::new(),
            others => format!(" and {}", count(others, "other activity")),
        };
        caveats
            .push(format!("Times are not exponential at \"{}\"{others}, {CORRECTED}", first.name));
    }
    let mixed = |tasks: &Vec<TaskIndex>| {
        tasks.windows(2).any(|pair| network.tasks[pair[0]].time != network.tasks[pair[1]].time)
    };
    if let Some(pool) = network.tasks_by_pool().position(mixed) {
        let pool = network.pools[pool].label();
        caveats.push(format!("Pool \"{pool}\" mixes work of different lengths, {CORRECTED}"));
    }
    if network.sources[SUBJECT].blocks.is_none() {
        let caveat = "The workflow does not nest into blocks, so its critical path is the heaviest \
                      way through it, with loops weighed by their repeats.";
        caveats.push(caveat.to_owned());
    }
    caveats
}

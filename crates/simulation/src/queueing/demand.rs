//! The work that is sure to reach the pools, whatever their queues do.
//!
//! The traffic equations are exact for a task unless timers or races decide how often cases get
//! there, or its work can be called off. Pools that cannot do even that work are overloaded.

use std::collections::{BTreeMap, BTreeSet};

use slackline_base::index::{IndexSlice, IndexVec, index_vec};

use super::erlang::FULL;
use crate::network::{Action, Link, LinkRole, Network, PoolIndex, SourceIndex, Step, StepIndex};

/// The rate of a task whose work is sure to come, and the mean time of each of its pools.
type SureTask = (f64, BTreeMap<PoolIndex, f64>);

/// What the pools of a network must get through. It does not depend on their servers.
#[derive(Clone, Debug)]
pub struct NetworkDemand {
    pub pools: IndexVec<PoolIndex, PoolDemand>,
    teams: Vec<PoolGroup>,
}

/// What is known of the work of one pool.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoolDemand {
    /// How many of its servers are kept busy, while on duty, by work that is sure to come and that no
    /// other pool can do.
    pub sure: f64,
    /// Whether it has other work besides.
    pub has_more: bool,
    /// Whether some of its work can be called off.
    pub can_lose_work: bool,
    /// Whether other pools can do some of its work.
    pub can_be_helped: bool,
}

impl PoolDemand {
    /// Whether it may keep up though it is nearly always busy.
    pub fn is_relieved(self) -> bool {
        self.can_lose_work || self.can_be_helped
    }
}

/// The pools that can do some task, and the sure work that no pool outside them can do.
#[derive(Clone, Debug)]
struct PoolGroup {
    /// By pool, what one of its servers gets through in a second on the clock.
    speeds: BTreeMap<PoolIndex, f64>,
    /// What arrives in that second, if each task goes to the pool that it suits best.
    work: f64,
}

impl NetworkDemand {
    /// The work that reaches the pools of a network.
    pub fn of(network: &Network) -> Self {
        let called_off = may_be_called_off(network);
        let unsure = reached_by_timing(network, &called_off);

        let mut pools: IndexVec<PoolIndex, _> =
            index_vec![PoolDemand::default(); network.pools.len()];
        // Each task is listed under its first pool.
        let mut sure: IndexVec<PoolIndex, Vec<SureTask>> = index_vec![Vec::new(); pools.len()];
        for task in &network.tasks {
            let Some(first) = task.pool else { continue };
            let times: BTreeMap<PoolIndex, f64> =
                task.options().map(|(pool, time)| (pool, time.moments().mean)).collect();
            let (rate, has_choice) = (network.rate(task.step), !task.others.is_empty());
            for (&pool, time) in &times {
                let demand = &mut pools[pool];
                demand.can_lose_work |= called_off[task.step];
                demand.can_be_helped |= has_choice;
                if unsure[task.step] || has_choice {
                    demand.has_more = true;
                } else {
                    demand.sure += rate * time / network.openness(pool);
                }
            }
            if !unsure[task.step] {
                sure[first].push((rate, times));
            }
        }

        let mut seen = BTreeSet::new();
        let mut teams = Vec::new();
        for (_, times) in sure.iter().flatten() {
            if !seen.insert(Vec::from_iter(times.keys())) {
                continue;
            }
            // Any weights give a true bound. These make it exact where the team has one task.
            let quickest = times.values().copied().fold(f64::INFINITY, f64::min);
            let weight = |pool: &PoolIndex| {
                times.get(pool).map(|&time| if time > 0.0 { quickest / time } else { 1.0 })
            };
            let least_work = |(rate, times): &SureTask| {
                let least = times.iter().try_fold(f64::INFINITY, |least, (pool, time)| {
                    Some(least.min(weight(pool)? * time))
                });
                Some(rate * least?)
            };
            let work = times.keys().flat_map(|&pool| &sure[pool]).filter_map(least_work).sum();
            let speed = |&pool: &PoolIndex| Some((pool, weight(&pool)? * network.openness(pool)));
            teams.push(PoolGroup { speeds: times.keys().filter_map(speed).collect(), work });
        }
        Self { pools, teams }
    }

    /// By pool, the least load on it with these servers, if that is too much to keep up with.
    pub fn overloads(&self, servers: &[u32]) -> IndexVec<PoolIndex, Option<f64>> {
        let mut loads: IndexVec<PoolIndex, Option<f64>> = index_vec![None; servers.len()];
        for PoolGroup { speeds, work } in &self.teams {
            let capacity: f64 =
                speeds.iter().map(|(&pool, speed)| speed * f64::from(servers[pool.index()])).sum();
            let load = work / capacity;
            if load >= FULL {
                for &pool in speeds.keys() {
                    loads[pool] = Some(load.max(loads[pool].unwrap_or(0.0)));
                }
            }
        }
        loads
    }
}

/// By step, whether a token there may be taken away before it is done.
fn may_be_called_off(network: &Network) -> IndexVec<StepIndex, bool> {
    let mut ends_others = index_vec![false; network.sources.len()];
    for step in &network.steps {
        ends_others[step.source] |= matches!(step.action, Action::Terminate | Action::Raise { .. });
    }
    // A boundary event without a time happens when its host is done, or is raised from within.
    let is_timeout = |link: &Link| matches!(&link.role, LinkRole::Boundary(it) if it.interrupts && it.after.is_some());
    let runs_beside = |link: &Link| matches!(&link.role, LinkRole::Boundary(it) if !it.interrupts);
    let has = |step: &Step, test: &dyn Fn(&Link) -> bool| {
        step.outputs.iter().any(|&link| test(&network.links[link]))
    };
    let splits =
        |step: &Step| matches!(step.action, Action::Fork | Action::Pick) || has(step, &runs_beside);
    let beside_an_ending = network
        .steps
        .indices()
        .filter(|&step| ends_others[network.steps[step].source] && splits(&network.steps[step]));
    let inward = network.links.iter().filter(|link| link.role == LinkRole::Inward);
    let under_a_timeout =
        inward.filter(|link| has(&network.steps[link.from], &is_timeout)).map(|link| link.to);
    let mut called_off = network.onward_from(beside_an_ending.chain(under_a_timeout));
    for link in network.links.iter().filter(|link| is_timeout(link)) {
        called_off[link.from] = true;
    }
    called_off
}

/// By step, whether the work that is done there may differ from what the traffic equations give.
fn reached_by_timing(
    network: &Network,
    called_off: &IndexSlice<StepIndex, [bool]>,
) -> IndexVec<StepIndex, bool> {
    // An error that nothing catches keeps its case from leaving the scopes around it.
    let raises = network.steps.iter().filter(|step| matches!(step.action, Action::Raise { .. }));
    let raising: BTreeSet<SourceIndex> = raises.map(|step| step.source).collect();
    let is_estimated = |link: &&Link| {
        let from = &network.steps[link.from];
        matches!(link.role, LinkRole::Boundary(_))
            || matches!(from.action, Action::Race | Action::Pick | Action::Gather)
            || from.action == Action::Enter
                && link.role == LinkRole::Onward
                && raising.contains(&from.source)
            || from.junction.is_some()
            || network.sources[from.source].rounds.is_some()
    };
    let beside_an_interruption = network.links.iter().filter(|link| link.interrupts());
    let beside_an_interruption =
        beside_an_interruption.map(|link| &network.links[network.steps[link.from].outputs[0]]);
    let estimated = network.links.iter().filter(is_estimated).chain(beside_an_interruption);
    let cut_short = called_off.indices().filter(|&step| called_off[step]);
    network.onward_from(estimated.map(|link| link.to).chain(cut_short))
}

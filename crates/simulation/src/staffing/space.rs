//! What each pool may have, what that costs, and what the formulas expect of it.

use std::{cmp::Reverse, collections::BinaryHeap};

use slackline_base::{
    calendar::DAY,
    index::{IndexVec, index_vec},
    progress::Progress,
    random::Distribution,
    units::PerSecond,
};

use super::{Refusal, staffed};
use crate::{
    Pool,
    network::{Network, PoolIndex, SUBJECT},
    queueing::{Analysis, NetworkDemand, Queue},
    simulator::survey,
};

/// The price given to a free pool, as a part of the lowest real price. It keeps such a pool small.
const TOKEN_PRICE: f64 = 1e-4;

/// The staffings that the search may choose from.
pub struct SearchSpace {
    pub pools: IndexVec<PoolIndex, PoolBounds>,
    /// The loads with so many servers that nothing waits for one.
    pub unhindered: Analysis,
    pub demand: NetworkDemand,
}

/// The choices for one pool.
pub struct PoolBounds {
    pub least: u32,
    pub most: u32,
    /// What it has in the staffing that does best: the most, unless its servers do harm.
    pub best: u32,
    /// More servers than this are of no use, whatever its limits are.
    pub ample: u32,
    /// The price of one server for an hour on the clock. Where nothing has a cost, each counts as 1.
    pub price: f64,
    /// The pools that can do some of its work for less, the best value first.
    pub better_value: Vec<PoolIndex>,
    /// Whether another pool does some of its work in less time.
    pub is_slower_than_another: bool,
    /// The fewest that keep up with its share of the work.
    steady: u32,
    /// How long a case waits for it with `steady` servers, with one more, and so on while any case waits.
    waits: Vec<f64>,
    /// How long a case would wait with one server for work that piled up off duty or came in a burst.
    backlog: f64,
}

impl PoolBounds {
    /// The time that a case is expected to wait for the pool. It falls with each server.
    pub fn delay(&self, servers: u32) -> f64 {
        let queueing = match servers.checked_sub(self.steady) {
            Some(spare) => self.waits.get(spare as usize).copied().unwrap_or(0.0),
            None => self.waits.first().unwrap_or(&0.0) * 4.0 * f64::from(self.steady - servers),
        };
        queueing + self.backlog / f64::from(servers).max(0.5)
    }

    pub fn allows(&self, servers: u32) -> bool {
        (self.least..=self.most).contains(&servers)
    }
}

/// What the workflows ask of one pool.
#[derive(Clone, Copy, Default)]
struct Duties {
    has_task: bool,
    /// Whether it has a task that no other pool can do.
    has_sole_task: bool,
    /// Whether the workflow in question uses it.
    serves_subject: bool,
    /// How often a case waits for it. A workflow with a nearer deadline counts for more.
    weight: f64,
}

impl Duties {
    fn by_pool(network: &Network) -> IndexVec<PoolIndex, Self> {
        let mut pools: IndexVec<PoolIndex, _> = index_vec![Self::default(); network.pools.len()];
        for task in &network.tasks {
            let step = &network.steps[task.step];
            let urgency = match (network.deadline, network.origin.deadline(step.source)) {
                _ if step.source == SUBJECT => 1.0,
                (Some(own), Some(other)) => own.0.max(1e-9) / other.0.max(1e-9),
                _ => 0.0,
            };
            for (pool, _) in task.options() {
                let duties = &mut pools[pool];
                duties.has_task = true;
                duties.has_sole_task |= task.others.is_empty();
                duties.serves_subject |= step.source == SUBJECT;
                duties.weight += urgency * step.visits / (1 + task.others.len()) as f64;
            }
        }
        pools
    }
}

impl SearchSpace {
    pub fn of(network: &Network, progress: &Progress) -> Result<Self, Refusal> {
        let demand = NetworkDemand::of(network);
        let ample = ample(network, &demand);
        let unhindered = survey(&staffed(network, &ample.raw), progress)?;
        let cheapest =
            network.pools.iter().map(|it| it.cost_per_hour).filter(|&it| it > 0.0).reduce(f64::min);
        let (duties, follows_clock) = (Duties::by_pool(network), network.follows_clock());
        let bounds = |(index, pool): (PoolIndex, &Pool)| {
            let (load, openness) = (&unhindered.pools[index], network.openness(index));
            let busy = load.utilization * f64::from(ample[index]);
            let (arrivals, service) =
                (PerSecond(busy / load.work.mean), PerSecond(1.0 / load.work.mean));
            let steady = ((busy * (1.0 + 1e-9)) as u32).saturating_add(1).min(Pool::MAX_SERVERS);
            let first = Queue::new(arrivals, service, steady).ok().filter(|_| busy > 0.0);
            let queues = std::iter::successors(first, |queue| Some(queue.with_one_more()));
            let (duties, known) = (&duties[index], demand.pools[index]);
            let scale = duties.weight * load.correction().max(0.1) / openness;
            let waits = queues
                .take_while(|it| it.wait_probability() > 1e-5)
                .map(|it| scale * it.mean_wait().0);
            // Work that depends on timers or on other pools may shrink, so only the rest is a bound.
            let mut fewest = if known.has_more { known.sure as u32 } else { steady };
            fewest = fewest.max(u32::from(duties.has_sole_task));
            if !duties.serves_subject {
                fewest = fewest.max(pool.servers);
            }
            let limits = [pool.at_least.unwrap_or(0), pool.at_most.unwrap_or(Pool::MAX_SERVERS)];
            let [least, most] = match limits {
                _ if pool.locked || !duties.has_task => [pool.servers; 2],
                [least, most] if least > most => return Err(Refusal::Limits(pool.label())),
                [least, most] => [fewest, ample[index].max(fewest)].map(|it| it.clamp(least, most)),
            };
            let pile = if follows_clock { busy * DAY / 8.0 } else { 0.0 };
            Ok(PoolBounds {
                least,
                most,
                best: most,
                ample: ample[index],
                price: cheapest.map_or(1.0, |cheapest| {
                    pool.cost_per_hour.max(TOKEN_PRICE * cheapest) * openness
                }),
                better_value: Vec::new(),
                is_slower_than_another: false,
                steady,
                waits: waits.collect(),
                backlog: (duties.weight * (pile + 1e-4 * load.work.mean)).max(1e-200),
            })
        };
        let pools = network.pools.iter_enumerated().map(bounds).collect::<Result<_, _>>()?;
        let mut space = Self { pools, unhindered, demand };
        space.compare_pools(network);
        Ok(space)
    }

    /// Notes which pools are quicker, or better value, than others that can do the same task.
    fn compare_pools(&mut self, network: &Network) {
        for task in network.tasks.iter().filter(|task| !task.others.is_empty()) {
            let option = |(pool, time): (PoolIndex, &Distribution)| {
                let openness = network.openness(pool);
                let time = time.moments().mean;
                (pool, time, time * self.pools[pool].price / openness)
            };
            let mut options: Vec<_> = task.options().map(option).collect();
            options.sort_by(|a, b| a.2.total_cmp(&b.2));
            for &(pool, time, cost) in &options {
                let bounds = &mut self.pools[pool];
                bounds.is_slower_than_another |= options.iter().any(|other| other.1 < time);
                for &(other, ..) in options.iter().take_while(|other| other.2 < cost) {
                    if other != pool && !bounds.better_value.contains(&other) {
                        bounds.better_value.push(other);
                    }
                }
            }
        }
    }

    pub fn price(&self, servers: &[u32]) -> f64 {
        let price: f64 =
            self.pools.iter().zip(servers).map(|(bounds, &it)| bounds.price * f64::from(it)).sum();
        // Rounded, so that sums of the same prices in another order are equal.
        price as f32 as f64
    }

    pub fn each(&self, servers: impl Fn(&PoolBounds) -> u32) -> Vec<u32> {
        self.pools.iter().map(servers).collect()
    }

    /// The staffing that does best, whatever it costs.
    pub fn best(&self) -> Vec<u32> {
        self.each(|bounds| bounds.best)
    }

    /// False if it is plain without a trial that these servers cannot do the work.
    pub fn may_keep_up(&self, network: &Network, servers: &[u32]) -> bool {
        !staffed(network, servers).has_unstaffed_task()
            && self.demand.overloads(servers).iter().all(Option::is_none)
    }

    /// From the least of every pool to the best, always adding where that saves most waiting for its price.
    pub fn path(&self) -> Path {
        let step = |pool: PoolIndex, from: u32| {
            let bounds = &self.pools[pool];
            let to = (from + 1 + (from - bounds.least) / 16).min(bounds.best);
            let worth =
                (bounds.delay(from) - bounds.delay(to)) / (bounds.price * f64::from(to - from));
            (to > from).then(|| (worth.max(0.0).to_bits(), Reverse(pool), to))
        };
        let start = self.each(|bounds| bounds.least);
        let mut open: BinaryHeap<_> =
            self.pools.iter_enumerated().filter_map(|(pool, it)| step(pool, it.least)).collect();
        let mut steps = Vec::new();
        while let Some((_, Reverse(pool), servers)) = open.pop() {
            steps.push((pool, servers));
            open.extend(step(pool, servers));
        }
        Path { start, steps }
    }
}

/// The same staffing with another number of servers in one pool.
pub fn with(servers: &[u32], pool: PoolIndex, count: u32) -> Vec<u32> {
    let mut servers = servers.to_vec();
    servers[pool.index()] = count;
    servers
}

/// The same staffing, with no pool below what it has in `floor`.
pub fn at_least(servers: &[u32], floor: &[u32]) -> Vec<u32> {
    servers.iter().zip(floor).map(|(&count, &least)| count.max(least)).collect()
}

/// Ever larger staffings, each one pool apart from the last.
pub struct Path {
    start: Vec<u32>,
    steps: Vec<(PoolIndex, u32)>,
}

impl Path {
    pub fn len(&self) -> usize {
        self.steps.len() + 1
    }

    pub fn at(&self, index: usize) -> Vec<u32> {
        let mut servers = self.start.clone();
        self.steps[..index].iter().for_each(|&(pool, count)| servers[pool.index()] = count);
        servers
    }
}

/// By pool, so many servers that one is all but always free, even after a weekend.
fn ample(network: &Network, demand: &NetworkDemand) -> IndexVec<PoolIndex, u32> {
    let (follows_clock, is_intricate) = (network.follows_clock(), network.has_intricate_flow());
    let mut at_once: IndexVec<PoolIndex, f64> = index_vec![0.0; network.pools.len()];
    for assignment in network.assignments() {
        let Some(pool) = assignment.pool else { continue };
        let openness = network.openness(pool);
        let span =
            assignment.time.moments().mean / openness + if follows_clock { 3.0 * DAY } else { 0.0 };
        let step = network.tasks[assignment.task].step;
        let mut rate = network.rate(step);
        if demand.pools[pool].has_more && is_intricate {
            // A timer that never fires while servers are free may send every case this way.
            rate = rate.max(network.sources[network.steps[step].source].rate);
        }
        at_once[pool] += 1.0 + rate * span;
    }
    let servers = |(pool, busy): (&Pool, f64)| {
        ((busy + 6.0 * busy.sqrt() + 2.0) as u32)
            .clamp(pool.servers.min(Pool::MAX_SERVERS), Pool::MAX_SERVERS)
    };
    network.pools.iter().zip(at_once).map(servers).collect()
}

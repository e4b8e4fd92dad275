//! What each pool may have, what that costs, and what the formulas expect of it.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Refusal, staffed};
use crate::{
    calendar::{DAY, Timetable},
    network::{Network, SUBJECT},
    progress::Progress,
    queueing::{Analysis, Queue},
    simulation::survey,
    units::PerSecond,
    workflow::Pool,
};

/// What a pool that is free counts for beside the cheapest that is not, so that it stays small.
const TOKEN_PRICE: f64 = 1e-4;

pub struct Market {
    pub offers: Vec<Offer>,
    /// The loads with so many servers that nothing waits for one.
    pub unhindered: Analysis,
}

/// The choices for one pool.
pub struct Offer {
    pub least: u32,
    pub most: u32,
    /// More than this are of no use, whatever its limits are.
    pub ample: u32,
    /// Of one server for an hour on the clock. Where nothing has a cost, each counts as 1.
    pub price: f64,
    /// The fewest that keep up with its share of the work.
    steady: u32,
    /// From that many on, the time that a case waits for it, while that is worth counting.
    waits: Vec<f64>,
    /// What a case waits, times the servers, for work that piled up off duty or came in a burst.
    backlog: f64,
}

impl Offer {
    /// The time that a case is expected to wait for the pool. It falls with each server.
    pub fn delay(&self, servers: u32) -> f64 {
        let queueing = match servers.checked_sub(self.steady) {
            Some(spare) => self.waits.get(spare as usize).copied().unwrap_or(0.0),
            None => self.waits.first().unwrap_or(&0.0) * 4.0 * f64::from(self.steady - servers),
        };
        queueing + self.backlog / f64::from(servers)
    }

    pub fn allows(&self, servers: u32) -> bool {
        (self.least..=self.most).contains(&servers)
    }
}

impl Market {
    pub fn of(network: &Network, progress: &Progress) -> Result<Self, Refusal> {
        let ample = ample(network);
        let unhindered = survey(&staffed(network, &ample), progress)?;
        let cheapest =
            network.pools.iter().map(|it| it.cost_per_hour).filter(|&it| it > 0.0).reduce(f64::min);
        let (mut visits, mut relieved) =
            (vec![0.0; ample.len()], vec![network.cancels(); ample.len()]);
        for (post, pool) in network.posts().filter_map(|post| Some((post, post.pool?))) {
            let task = &network.tasks[post.task];
            let step = &network.steps[task.step];
            visits[pool] +=
                f64::from(step.source == SUBJECT) * step.visits / (1 + task.others.len()) as f64;
            relieved[pool] |= !task.others.is_empty();
        }
        let offer = |(index, pool): (usize, &Pool)| {
            let (load, openness) = (
                &unhindered.pools[index],
                network.timetable(index).map_or(1.0, Timetable::openness),
            );
            let busy = load.utilization * f64::from(ample[index]);
            let (arrivals, service) =
                (PerSecond(busy / load.work.mean), PerSecond(1.0 / load.work.mean));
            let steady = ((busy * (1.0 + 1e-9)) as u32).saturating_add(1).min(Pool::MAX_SERVERS);
            let first = Queue::new(arrivals, service, steady).ok().filter(|_| busy > 0.0);
            let queues = std::iter::successors(first, |queue| Some(queue.with_one_more()));
            let scale = visits[index] * load.correction().max(0.1) / openness;
            let waits = queues
                .take_while(|it| it.wait_probability() > 1e-5)
                .map(|it| scale * it.mean_wait().0);
            let [least, most] = match (
                pool.at_least.unwrap_or(1).max(1),
                pool.at_most.unwrap_or(Pool::MAX_SERVERS),
            ) {
                // A pool that only other workflows use has deadlines that this search cannot see.
                _ if pool.locked || visits[index] == 0.0 => [pool.servers; 2],
                (least, most) if least > most => return Err(Refusal::Limits(pool.label())),
                (least, most) if relieved[index] => [least, ample[index].clamp(least, most)],
                (least, most) => [steady, ample[index]].map(|it| it.clamp(least, most)),
            };
            let pile = if network.follows_clock() { busy * DAY / 8.0 } else { 0.0 };
            Ok(Offer {
                least,
                most: most.max(least),
                ample: ample[index],
                price: cheapest.map_or(1.0, |cheapest| {
                    pool.cost_per_hour.max(TOKEN_PRICE * cheapest) * openness
                }),
                steady,
                waits: waits.collect(),
                backlog: (visits[index] * (pile + 1e-4 * load.work.mean)).max(1e-200),
            })
        };
        let offers = network.pools.iter().enumerate().map(offer).collect::<Result<_, _>>()?;
        Ok(Self { offers, unhindered })
    }

    pub fn price(&self, servers: &[u32]) -> f64 {
        let price: f64 =
            self.offers.iter().zip(servers).map(|(offer, &it)| offer.price * f64::from(it)).sum();
        // Rounded, so that sums of the same prices in another order are equal.
        price as f32 as f64
    }

    pub fn each(&self, servers: impl Fn(&Offer) -> u32) -> Vec<u32> {
        self.offers.iter().map(servers).collect()
    }

    /// From the least of every pool to the most, always adding where that saves most waiting for its price.
    pub fn path(&self) -> Path {
        let step = |pool: usize, from: u32| {
            let offer = &self.offers[pool];
            let to = (from + 1 + (from - offer.least) / 16).min(offer.most);
            let worth =
                (offer.delay(from) - offer.delay(to)) / (offer.price * f64::from(to - from));
            (to > from).then(|| (worth.max(0.0).to_bits(), Reverse(pool), to))
        };
        let start = self.each(|offer| offer.least);
        let mut open: BinaryHeap<_> =
            start.iter().enumerate().filter_map(|(pool, &it)| step(pool, it)).collect();
        let mut steps = Vec::new();
        while let Some((_, Reverse(pool), servers)) = open.pop() {
            steps.push((pool, servers));
            open.extend(step(pool, servers));
        }
        Path { start, steps }
    }
}

/// Ever larger staffings, each one pool apart from the last.
pub struct Path {
    start: Vec<u32>,
    steps: Vec<(usize, u32)>,
}

impl Path {
    pub fn len(&self) -> usize {
        self.steps.len() + 1
    }

    pub fn at(&self, index: usize) -> Vec<u32> {
        let mut servers = self.start.clone();
        self.steps[..index].iter().for_each(|&(pool, count)| servers[pool] = count);
        servers
    }
}

/// By pool, so many servers that one is all but always free, even after a weekend.
fn ample(network: &Network) -> Vec<u32> {
    let mut at_once = vec![0.0; network.pools.len()];
    for (post, pool) in network.posts().filter_map(|post| Some((post, post.pool?))) {
        let openness = network.timetable(pool).map_or(1.0, Timetable::openness);
        let span = post.time.moments().mean / openness
            + if network.follows_clock() { 3.0 * DAY } else { 0.0 };
        at_once[pool] += 1.0 + network.rate(network.tasks[post.task].step) * span;
    }
    let servers = |(pool, busy): (&Pool, f64)| {
        ((busy + 6.0 * busy.sqrt() + 2.0) as u32)
            .clamp(pool.servers.min(Pool::MAX_SERVERS), Pool::MAX_SERVERS)
    };
    network.pools.iter().zip(at_once).map(servers).collect()
}

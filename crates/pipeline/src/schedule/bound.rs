//! Lower bounds: on a schedule's length, and on the time before and after each job.
//!
//! Each comes from a [`LoadMeasure`]. Seen as one machine that may interrupt its work, a measure has a
//! shortest schedule that is quick to find and never longer than the real one. Besides the
//! resources themselves there are their rounded forms, in which large demands count for the room
//! that they waste, and sets of jobs of which no two can overlap.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::instance::{LoadMeasure, TickInstance, Ticks, TimeOrder};

/// Up to this many jobs, pairs of them are looked at.
const FEW: usize = u128::BITS as usize;
/// How many measures are kept, the tightest first.
const KEPT: usize = 10;

pub struct Bounds {
    /// No schedule is shorter.
    pub length: Ticks,
    pub measures: Vec<LoadMeasure>,
    /// For each side, the least time that passes before each job starts.
    heads: [Vec<Ticks>; 2],
}

impl Bounds {
    pub fn new(instance: &TickInstance) -> Self {
        let directions = [TimeOrder::Forward, TimeOrder::Backward];
        let mut bounds = Self {
            length: 0,
            measures: Vec::new(),
            heads: directions.map(|direction| heads(instance, direction, &[])),
        };
        let rounded = instance.resources.iter().flat_map(roundings);
        let mut ranked: Vec<(Ticks, LoadMeasure)> = Vec::new();
        for measure in rounded.chain(cliques(instance)) {
            if ranked.iter().all(|(_, kept)| *kept != measure) {
                ranked.push((bounds.interruptible(instance, &measure), measure));
                ranked.sort_by_key(|(length, _)| Reverse(*length));
                ranked.truncate(KEPT);
            }
        }
        bounds.length = ranked.first().map_or(0, |(length, _)| *length);
        bounds.measures = ranked.into_iter().map(|(_, measure)| measure).collect();
        if instance.len() <= FEW {
            let all = [&bounds.measures[..], &instance.resources].concat();
            bounds.heads = directions.map(|direction| heads(instance, direction, &all));
            let tightest = all.iter().map(|measure| bounds.interruptible(instance, measure)).max();
            bounds.length = tightest.unwrap_or(0);
        }
        let [heads, tails] = &bounds.heads;
        let through =
            (0..instance.len()).map(|job| heads[job] + instance.durations[job] + tails[job]);
        bounds.length = through.fold(bounds.length, Ticks::max);
        bounds
    }

    /// The least time that passes after each job ends, when time runs this way.
    pub fn tails(&self, direction: TimeOrder) -> &[Ticks] {
        &self.heads[direction.opposite() as usize]
    }

    /// The jobs by the latest time at which they can start.
    pub fn most_urgent_first(&self, instance: &TickInstance) -> Vec<u32> {
        let (mut list, tails) =
            (instance.order(TimeOrder::Forward), self.tails(TimeOrder::Forward));
        list.sort_by_key(|&job| Reverse(instance.durations[job as usize] + tails[job as usize]));
        list
    }

    /// The length of Jackson's schedule, which always works on the job with the longest tail.
    /// Times are multiplied by the capacity, so that they stay whole.
    fn interruptible(&self, instance: &TickInstance, measure: &LoadMeasure) -> Ticks {
        let [heads, tails] = &self.heads;
        let scaled = |time: Ticks| time as u128 * u128::from(measure.capacity);
        let mut coming: Vec<usize> =
            (0..instance.len()).filter(|&it| measure.weights[it] > 0).collect();
        coming.sort_by_key(|&job| Reverse(heads[job]));
        let (mut now, mut length, mut waiting) = (0, 0u128, BinaryHeap::new());
        loop {
            while let Some(job) = coming.pop_if(|job| scaled(heads[*job]) <= now) {
                waiting.push((scaled(tails[job]), measure.work(instance, job)));
            }
            let next = coming.last().map(|&job| scaled(heads[job]));
            match (waiting.pop(), next) {
                (None, None) => return length.div_ceil(measure.capacity.into()) as Ticks,
                (None, Some(next)) => now = next,
                (Some((tail, work)), Some(next)) if now + work > next => {
                    waiting.push((tail, now + work - next));
                    now = next;
                }
                (Some((tail, work)), _) => {
                    now += work;
                    length = length.max(now + tail);
                }
            }
        }
    }
}

impl LoadMeasure {
    /// A job's weight times its duration.
    pub fn work(&self, instance: &TickInstance, job: usize) -> u128 {
        instance.durations[job] as u128 * u128::from(self.weights[job])
    }
}

/// For a few jobs, the set of those that each waits for by any route.
fn ancestors(instance: &TickInstance, direction: TimeOrder) -> Vec<u128> {
    let mut sets = vec![0; instance.len()];
    for job in instance.order(direction) {
        for &other in instance.awaited(direction).of(job as usize) {
            sets[job as usize] |= sets[other as usize] | 1 << other;
        }
    }
    sets
}

/// The least time before each job starts: that of the longest path to it, and for a few jobs also
/// the time in which each of `measures` can get through its ancestors.
fn heads(instance: &TickInstance, direction: TimeOrder, measures: &[LoadMeasure]) -> Vec<Ticks> {
    let mut heads = vec![0; instance.len()];
    let ancestors = if measures.is_empty() { Vec::new() } else { ancestors(instance, direction) };
    for job in instance.order(direction).into_iter().map(|job| job as usize) {
        let ends = instance.awaited(direction).of(job).iter().map(|&it| it as usize);
        let mut head = ends.map(|it| heads[it] + instance.durations[it]).max().unwrap_or(0);
        if let Some(set) = ancestors.get(job) {
            let mut earlier: Vec<usize> =
                (0..instance.len()).filter(|it| set >> it & 1 == 1).collect();
            earlier.sort_by_key(|&other| Reverse(heads[other]));
            for measure in measures {
                let mut work = 0u128;
                for &other in &earlier {
                    work += measure.work(instance, other);
                    head = head.max(heads[other] + work.div_ceil(measure.capacity.into()) as Ticks);
                }
            }
        }
        heads[job] = head;
    }
    heads
}

/// A resource itself, and its images under Fekete and Schepers' dual feasible functions.
fn roundings(resource: &LoadMeasure) -> impl Iterator<Item = LoadMeasure> {
    let capacity = u64::from(resource.capacity);
    let image = move |round: &dyn Fn(u64) -> u64| LoadMeasure {
        weights: resource.weights.iter().map(|&tokens| round(tokens.into()) as u32).collect(),
        capacity: round(capacity) as u32,
    };
    // A demand counts as the number of whole (k + 1)ths of the capacity that it exceeds.
    let in_parts = (1..=4).map(move |k: u64| {
        image(&|tokens| match ((k + 1) * tokens / capacity, (k + 1) * tokens % capacity) {
            (parts, 0) => parts * k,
            (parts, _) => parts * (k + 1),
        })
    });
    // Demands below a threshold vanish, and those that leave less than it take everything.
    let mut gaps: Vec<u64> =
        resource.weights.iter().map(|&it| capacity + 1 - u64::from(it)).collect();
    gaps.retain(|&gap| gap > 1 && 2 * gap <= capacity);
    gaps.sort_unstable();
    gaps.dedup();
    let stride = gaps.len().div_ceil(8).max(1);
    let polarised = gaps.into_iter().step_by(stride).map(move |least| {
        image(&|tokens| match tokens {
            _ if tokens < least => 0,
            _ if tokens > capacity - least => capacity,
            _ => tokens,
        })
    });
    [resource.clone()].into_iter().chain(in_parts).chain(polarised)
}

/// For a few jobs, a set around each in which no two can overlap, grown by the longest first.
fn cliques(instance: &TickInstance) -> Vec<LoadMeasure> {
    if instance.len() > FEW {
        return Vec::new();
    }
    let ancestors = ancestors(instance, TimeOrder::Forward);
    let clash = |a: usize, b: usize| {
        (ancestors[a] >> b | ancestors[b] >> a) & 1 == 1
            || instance.resources.iter().any(|it| it.weights[a] > it.capacity - it.weights[b])
    };
    let mut jobs: Vec<usize> =
        (0..instance.len()).filter(|&it| instance.durations[it] > 0).collect();
    jobs.sort_by_key(|&job| Reverse(instance.durations[job]));
    let around = |&seed: &usize| {
        let mut members = vec![seed];
        for &job in jobs.iter().filter(|&&job| job != seed) {
            if members.iter().all(|&member| clash(job, member)) {
                members.push(job);
            }
        }
        let weights = (0..instance.len()).map(|job| members.contains(&job).into()).collect();
        LoadMeasure { weights, capacity: 1 }
    };
    jobs.iter().map(around).collect()
}

//! A plan in whole ticks, with each job's demands packed into machine words.
//!
//! A tick is the greatest common divisor of the durations, to the nanosecond. Whole numbers keep
//! every comparison exact, and let a bound be rounded up to the next time at which a job can end.

use crate::{JobIndex, PipelinePlan, ResourceIndex, plan::gcd};

pub type Ticks = i64;

/// The direction in which time runs. Backwards, a job waits for those that wait for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeOrder {
    Forward,
    Backward,
}

impl TimeOrder {
    pub fn opposite(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }
}

/// A list of jobs for each job, in one array.
pub struct JobLists {
    offsets: Vec<u32>,
    jobs: Vec<u32>,
}

impl JobLists {
    fn new<'a>(lists: impl Iterator<Item = &'a [JobIndex]>) -> Self {
        let mut links = Self { offsets: vec![0], jobs: Vec::new() };
        for list in lists {
            links.jobs.extend(list.iter().map(|&job| job.index() as u32));
            links.offsets.push(links.jobs.len() as u32);
        }
        links
    }

    #[inline]
    pub fn of(&self, job: usize) -> &[u32] {
        &self.jobs[self.offsets[job] as usize..self.offsets[job + 1] as usize]
    }
}

/// A weight for each job, such that the jobs that run at one time never weigh over the capacity.
#[derive(Clone, PartialEq)]
pub struct LoadMeasure {
    pub weights: Vec<u32>,
    pub capacity: u32,
}

/// The resources side by side in words, each under a guard bit. Subtracting demands from free
/// tokens clears the guard of every resource that falls short, so one test covers them all.
pub struct PackedDemands {
    /// How many words a job's demands take: one of [`PackedDemands::WIDTHS`].
    pub width: usize,
    pub guards: Vec<u64>,
    /// The capacities, with the guards set.
    pub full: Vec<u64>,
    pub demands: Vec<u64>,
}

impl PackedDemands {
    pub const WIDTHS: [usize; 4] = [1, 2, 6, 32];

    fn new(resources: &[LoadMeasure], jobs: usize) -> Self {
        let (mut word, mut used) = (0, 0);
        let mut lanes = Vec::new();
        for resource in resources {
            let bits = u32::BITS - resource.capacity.leading_zeros();
            if used + bits >= u64::BITS {
                (word, used) = (word + 1, 0);
            }
            lanes.push((word, used, bits));
            used += bits + 1;
        }
        let width = Self::WIDTHS.into_iter().find(|&width| width > word).unwrap_or(word + 1);
        let (mut guards, mut full) = (vec![0; width], vec![0; width]);
        let mut demands = vec![0; width * jobs];
        for (resource, (word, shift, bits)) in resources.iter().zip(lanes) {
            guards[word] |= 1 << (shift + bits);
            full[word] |= (1 << bits | u64::from(resource.capacity)) << shift;
            for (job, &tokens) in resource.weights.iter().enumerate() {
                demands[job * width + word] |= u64::from(tokens) << shift;
            }
        }
        Self { width, guards, full, demands }
    }
}

pub struct TickInstance {
    pub durations: Vec<Ticks>,
    /// Only the resources that can run out. A job that takes no time holds none.
    pub resources: Vec<LoadMeasure>,
    pub packing: PackedDemands,
    before: JobLists,
    after: JobLists,
    order: Vec<u32>,
    /// A tick is `divisor / per_second` seconds.
    divisor: Ticks,
    per_second: f64,
}

impl TickInstance {
    pub fn new(plan: &PipelinePlan) -> Self {
        // All the work together stays a whole number that an f64 holds exactly.
        let fits = |per_second: &f64| plan.total_work().0 * per_second < 4e15;
        let per_second = (-9..=9).rev().map(|it| 10f64.powi(it)).find(fits).unwrap_or(1e-9);
        let fine = plan.durations().iter().map(|time| (time * per_second).round() as Ticks);
        let divisor = fine.clone().fold(0, gcd).max(1);
        let durations: Vec<Ticks> = fine.map(|time| time / divisor).collect();

        let jobs = plan.jobs();
        let resource = |(resource, &capacity): (ResourceIndex, &u32)| {
            let held = |job: JobIndex| {
                if durations[job.index()] > 0 { plan.demand(job, resource) } else { 0 }
            };
            let weights: Vec<u32> = jobs.clone().map(held).collect();
            let total: u64 = weights.iter().copied().map(u64::from).sum();
            let step = plan.demand_step(resource);
            (total > capacity.into()).then(|| LoadMeasure {
                weights: weights.iter().map(|tokens| tokens / step).collect(),
                capacity: capacity / step,
            })
        };
        let resources: Vec<_> = plan.capacities().iter_enumerated().filter_map(resource).collect();
        Self {
            packing: PackedDemands::new(&resources, plan.len()),
            before: JobLists::new(jobs.clone().map(|job| plan.before(job))),
            after: JobLists::new(jobs.map(|job| plan.after(job))),
            order: plan.order().iter().map(|&job| job.index() as u32).collect(),
            durations,
            resources,
            divisor,
            per_second,
        }
    }

    pub fn len(&self) -> usize {
        self.durations.len()
    }

    /// What each job waits for when time runs this way.
    pub fn awaited(&self, direction: TimeOrder) -> &JobLists {
        if direction == TimeOrder::Forward { &self.before } else { &self.after }
    }

    /// Every job, each after all that it waits for when time runs this way.
    pub fn order(&self, direction: TimeOrder) -> Vec<u32> {
        let mut order = self.order.clone();
        if direction == TimeOrder::Backward {
            order.reverse();
        }
        order
    }

    pub fn seconds(&self, ticks: Ticks) -> f64 {
        (ticks * self.divisor) as f64 / self.per_second
    }

    /// The most ticks that are no longer than a time.
    pub fn ticks_within(&self, seconds: f64) -> Ticks {
        (seconds * self.per_second).round() as Ticks / self.divisor
    }
}

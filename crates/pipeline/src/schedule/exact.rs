//! Branch and bound over the orders in which a few jobs can start.
//!
//! Starts never go back along a branch, so all that matters of the past is which jobs have started
//! and when the running ones end. A branch is cut where a bound reaches the best length, or where
//! the same jobs have already been tried with no later ends. Time is searched in both directions,
//! because one is often far quicker than the other. The recursion is at most 64 deep.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{
    bound::Bounds,
    budget::Allowance,
    instance::{TickInstance, Ticks, TimeOrder},
    placer,
};

/// What a node costs, counted in placements.
const NODE_COST: usize = 8;
/// How many nodes pass between looks at the clock.
const BATCH: usize = 256;
/// How many ends of running jobs each direction remembers at most.
const MEMORY: usize = 4 << 20;

/// How much effort a proof deserves, next to a round of breeding. None is tried for many jobs.
pub fn share_of_effort(instance: &TickInstance) -> Option<f64> {
    match instance.len() {
        _ if instance.packing.width > 1 => None,
        ..=44 => Some(0.6),
        45..=64 => Some(0.1),
        _ => None,
    }
}

/// Looks for schedules shorter than `length`. Returns the lists of the best found, to be placed
/// forwards, and whether the search was complete.
pub fn run(
    instance: &TickInstance,
    bounds: &Bounds,
    length: Ticks,
    allowance: &Allowance,
) -> (Vec<Vec<u32>>, bool) {
    let complete = AtomicBool::new(false);
    use TimeOrder::{Backward, Forward};
    let search = |direction, allowance: &Allowance| {
        let mut tree = Tree::new(instance, bounds, direction, length, allowance, &complete);
        tree.visit(0, 0, &[]);
        complete.fetch_or(!tree.stopped, Relaxed);
        tree.best.map(|list| match direction {
            Forward => list,
            Backward => placer::new(instance).place(direction, &list).mirror,
        })
    };
    let (forward, backward) = if allowance.is_counted() {
        (search(Forward, &allowance.halved()), search(Backward, allowance))
    } else {
        rayon::join(|| search(Forward, allowance), || search(Backward, allowance))
    };
    (forward.into_iter().chain(backward).collect(), complete.into_inner())
}

/// When a job ends, and the job.
type JobEnd = (Ticks, u32);

/// A state from which nothing better was found.
struct Tried {
    now: Ticks,
    running: Box<[JobEnd]>,
}

struct Tree<'a> {
    instance: &'a TickInstance,
    bounds: &'a Bounds,
    allowance: &'a Allowance<'a>,
    complete: &'a AtomicBool,
    /// For each job, the set that it waits for, and the least time from its start to the finish.
    awaited: Vec<u64>,
    spans: Vec<Ticks>,
    /// The branch: its jobs in order, their ends, and each measure's work that has not started.
    list: Vec<u32>,
    ends: Vec<Ticks>,
    work: Vec<u128>,
    tried: HashMap<u64, SmallVec<[Tried; 1]>>,
    remembered: usize,
    length: Ticks,
    best: Option<Vec<u32>>,
    nodes: usize,
    stopped: bool,
}

impl<'a> Tree<'a> {
    fn new(
        instance: &'a TickInstance,
        bounds: &'a Bounds,
        direction: TimeOrder,
        length: Ticks,
        allowance: &'a Allowance,
        complete: &'a AtomicBool,
    ) -> Self {
        let jobs = || 0..instance.len();
        let set = |job| instance.awaited(direction).of(job).iter().fold(0, |set, it| set | 1 << it);
        let (measures, tails) = (bounds.measures.iter(), bounds.tails(direction));
        Self {
            instance,
            bounds,
            allowance,
            complete,
            awaited: jobs().map(set).collect(),
            spans: jobs().map(|job| instance.durations[job] + tails[job]).collect(),
            list: Vec::new(),
            ends: vec![0; instance.len()],
            work: measures.map(|it| jobs().map(|job| it.work(instance, job)).sum()).collect(),
            tried: HashMap::default(),
            remembered: 0,
            length,
            best: None,
            nodes: 0,
            stopped: false,
        }
    }

    /// `started` is a set of jobs, the last of which started `now`. `running` is ordered by end.
    fn visit(&mut self, started: u64, now: Ticks, running: &[JobEnd]) {
        self.nodes += 1;
        if self.nodes.is_multiple_of(BATCH) {
            self.stopped =
                self.allowance.spend(BATCH * NODE_COST) >= 1.0 || self.complete.load(Relaxed);
        }
        if self.list.len() == self.instance.len() {
            let length = running.last().map_or(now, |&(end, _)| end);
            if length < self.length {
                (self.length, self.best) = (length, Some(self.list.clone()));
            }
        } else if !self.has_too_much_work(now, running) && !self.was_tried(started, now, running) {
            let choices = self.choices(started, now, running);
            for &(start, job) in &choices {
                if self.stopped || self.is_too_late(&choices, start) {
                    break;
                }
                self.branch(started, start, job, running);
            }
            self.remember(started, now, running);
        }
    }

    fn branch(&mut self, started: u64, start: Ticks, number: u32, running: &[JobEnd]) {
        let (instance, job) = (self.instance, number as usize);
        let end = start + instance.durations[job];
        let mut running: SmallVec<[JobEnd; 16]> =
            running.iter().copied().filter(|&(end, _)| end > start).collect();
        running.insert(running.partition_point(|&(other, _)| other < end), (end, number));
        let shares = || self.bounds.measures.iter().map(|measure| measure.work(instance, job));
        let shares: SmallVec<[u128; 16]> = shares().collect();

        self.ends[job] = end;
        self.list.push(number);
        self.work.iter_mut().zip(&shares).for_each(|(work, share)| *work -= share);
        self.visit(started | 1 << job, start, &running);
        self.work.iter_mut().zip(&shares).for_each(|(work, share)| *work += share);
        self.list.pop();
    }

    /// The jobs that may start next, the earliest first. One that would start only after another
    /// could have ended is left out, because the other loses nothing by going first.
    fn choices(&self, started: u64, now: Ticks, running: &[JobEnd]) -> SmallVec<[JobEnd; 16]> {
        let packing = &self.instance.packing;
        let demand = |job: u32| packing.demands[job as usize];
        let free_now = running.iter().fold(packing.full[0], |free, &(_, job)| free - demand(job));
        let mut choices = SmallVec::<[JobEnd; 16]>::new();
        for (job, &awaited) in (0..).zip(&self.awaited) {
            if started >> job & 1 == 1 || awaited & !started != 0 {
                continue;
            }
            let (mut start, mut free) = (now, free_now);
            for &(end, other) in running {
                if !(free - demand(job)) & packing.guards[0] != 0 || awaited >> other & 1 == 1 {
                    start = end;
                }
                free += demand(other);
            }
            if start + self.spans[job as usize] >= self.length {
                return SmallVec::new();
            }
            choices.push((start, job));
        }
        let ends = choices
            .iter()
            .map(|&(start, job)| (start + self.instance.durations[job as usize], job));
        let (first_end, first) = ends.min().unwrap_or_default();
        choices.retain(|&mut (start, job)| start < first_end || job == first);
        choices.sort_unstable_by_key(|&(start, job)| (start, -self.spans[job as usize]));
        choices
    }

    /// Whether a start this late leaves one of the choices too little time.
    fn is_too_late(&self, choices: &[JobEnd], start: Ticks) -> bool {
        choices.iter().any(|&(_, job)| start + self.spans[job as usize] >= self.length)
    }

    fn has_too_much_work(&self, now: Ticks, running: &[JobEnd]) -> bool {
        let left = (self.length - 1 - now).max(0) as u128;
        self.bounds.measures.iter().zip(&self.work).any(|(measure, &waiting)| {
            let rest = |&(end, job): &JobEnd| {
                (end - now) as u128 * u128::from(measure.weights[job as usize])
            };
            waiting + running.iter().map(rest).sum::<u128>() > left * u128::from(measure.capacity)
        })
    }

    fn was_tried(&self, started: u64, now: Ticks, running: &[JobEnd]) -> bool {
        let is_no_worse = |tried: &Tried| {
            tried.now <= now
                && tried.running.iter().all(|&(end, job)| end <= now.max(self.ends[job as usize]))
        };
        let is_hopeless = running.last().is_some_and(|&(end, _)| end >= self.length);
        is_hopeless || self.tried.get(&started).is_some_and(|states| states.iter().any(is_no_worse))
    }

    fn remember(&mut self, started: u64, now: Ticks, running: &[JobEnd]) {
        if self.remembered < MEMORY {
            self.remembered += running.len() + 4;
            self.tried.entry(started).or_default().push(Tried { now, running: running.into() });
        }
    }
}

//! Turns a list of jobs into a schedule: each in turn goes where it first fits.
//!
//! Free tokens over time are a linked list of steps. A job can only start where another ends, so
//! its search begins at the step that the last of its predecessors made, and it adds one step at
//! most. The cost of a placement thus depends on neither the length nor the unit of time.

use super::instance::{PackedDemands, TickInstance, Ticks, TimeOrder};

/// In a list longer than this, a job starts no earlier than the one [`LOOK_BACK`] places ahead.
/// That keeps the work linear, and never hurts a list that is in the order of its starts.
const LONG: usize = 2048;
const LOOK_BACK: usize = 512;
const NONE: u32 = u32::MAX;

/// A schedule, with time running in the direction in which it was placed.
#[derive(Clone, Debug, Default)]
pub struct Solution {
    pub length: Ticks,
    /// By job.
    pub ends: Vec<Ticks>,
    /// The jobs from the last end to the first. Placing this list in the opposite direction pushes
    /// every job against the other end of the schedule, which never makes it longer.
    pub mirror: Vec<u32>,
}

pub trait Placer: Send {
    /// `list` holds every job, each after all that it waits for in this direction.
    fn place(&mut self, direction: TimeOrder, list: &[u32]) -> Solution;
}

pub fn new(instance: &TickInstance) -> Box<dyn Placer + '_> {
    const WIDTHS: [usize; 4] = PackedDemands::WIDTHS;
    match WIDTHS.iter().position(|&width| width == instance.packing.width) {
        Some(0) => Box::new(TokenProfile::<{ WIDTHS[0] }>::new(instance)),
        Some(1) => Box::new(TokenProfile::<{ WIDTHS[1] }>::new(instance)),
        Some(2) => Box::new(TokenProfile::<{ WIDTHS[2] }>::new(instance)),
        _ => Box::new(TokenProfile::<{ WIDTHS[3] }>::new(instance)),
    }
}

/// From its time to that of the next, these tokens are free.
#[derive(Clone, Copy)]
struct ProfileStep<const WIDTH: usize> {
    time: Ticks,
    free: [u64; WIDTH],
    next: u32,
    /// The job placed last among those that end here.
    ending: u32,
}

/// What is kept of a job once it is placed.
#[derive(Clone, Copy, Default)]
struct Placed {
    first_step: u32,
    end_step: u32,
    /// The job placed before it that ends at the same step.
    also_ending: u32,
}

struct TokenProfile<'a, const WIDTH: usize> {
    instance: &'a TickInstance,
    steps: Vec<ProfileStep<WIDTH>>,
    placed: Vec<Placed>,
}

impl<'a, const WIDTH: usize> TokenProfile<'a, WIDTH> {
    fn new(instance: &'a TickInstance) -> Self {
        let (steps, placed) = (Vec::new(), vec![Placed::default(); instance.len()]);
        Self { instance, steps, placed }
    }

    /// The first step from `first` on at which a job fits for its whole duration.
    #[inline]
    fn first_fit(&self, mut first: u32, duration: Ticks, demand: &[u64; WIDTH]) -> u32 {
        let guards = &self.instance.packing.guards[..WIDTH];
        let mut step = &self.steps[first as usize];
        let mut end = step.time + duration;
        while step.time < end {
            let short = (0..WIDTH).fold(0, |all, i| all | !(step.free[i] - demand[i]) & guards[i]);
            let next = step.next;
            step = &self.steps[next as usize];
            // Whether a step has room is as good as random, so a branch would cost more.
            let later = (next, step.time.wrapping_add(duration));
            (first, end) = std::hint::select_unpredictable(short != 0, later, (first, end));
        }
        first
    }

    /// Takes a job's tokens from step `first` until `end`, and returns the step that begins there.
    #[inline]
    fn take(&mut self, first: u32, end: Ticks, demand: &[u64; WIDTH]) -> u32 {
        let (mut at, mut last) = (first, first);
        while self.steps[at as usize].time < end {
            let step = &mut self.steps[at as usize];
            (0..WIDTH).for_each(|i| step.free[i] -= demand[i]);
            (last, at) = (at, step.next);
        }
        if self.steps[at as usize].time == end {
            return at;
        }
        let added = self.steps.len() as u32;
        let cut = &mut self.steps[last as usize];
        cut.next = added;
        let free = std::array::from_fn(|i| cut.free[i] + demand[i]);
        self.steps.push(ProfileStep { time: end, free, next: at, ending: NONE });
        added
    }

    /// The jobs from the last end to the first, and on a tie from the last placed to the first.
    fn mirror(&self) -> Vec<u32> {
        let mut mirror = Vec::with_capacity(self.placed.len());
        let mut step = &self.steps[0];
        while step.next != NONE {
            let (group, mut job) = (mirror.len(), step.ending);
            while job != NONE {
                mirror.push(job);
                job = self.placed[job as usize].also_ending;
            }
            mirror[group..].reverse();
            step = &self.steps[step.next as usize];
        }
        mirror.reverse();
        mirror
    }
}

impl<const WIDTH: usize> Placer for TokenProfile<'_, WIDTH> {
    fn place(&mut self, direction: TimeOrder, list: &[u32]) -> Solution {
        let TickInstance { durations, packing, .. } = self.instance;
        let (awaited, demands) = (self.instance.awaited(direction), packing.demands.as_chunks().0);
        let free = std::array::from_fn(|i| packing.full[i]);
        let origin = ProfileStep { time: 0, free, next: 1, ending: NONE };
        self.steps.clear();
        self.steps.extend([origin, ProfileStep { time: Ticks::MAX, next: NONE, ..origin }]);

        let mut ends = vec![0; list.len()];
        for (position, &number) in list.iter().enumerate() {
            let job = number as usize;
            let (mut first, mut ready) = (0, 0);
            if list.len() > LONG && position >= LOOK_BACK {
                first = self.placed[list[position - LOOK_BACK] as usize].first_step;
                ready = self.steps[first as usize].time;
            }
            for &other in awaited.of(job) {
                let later = (self.placed[other as usize].end_step, ends[other as usize]);
                (first, ready) =
                    std::hint::select_unpredictable(later.1 > ready, later, (first, ready));
            }
            let first_step = self.first_fit(first, durations[job], &demands[job]);
            ends[job] = self.steps[first_step as usize].time + durations[job];
            let end_step = self.take(first_step, ends[job], &demands[job]);
            let also_ending = std::mem::replace(&mut self.steps[end_step as usize].ending, number);
            self.placed[job] = Placed { first_step, end_step, also_ending };
        }
        Solution { length: ends.iter().copied().max().unwrap_or(0), mirror: self.mirror(), ends }
    }
}

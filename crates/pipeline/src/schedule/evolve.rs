//! Breeds schedules from one another.
//!
//! A child has the order of one parent within a stretch of the list, and of the other around it.
//! It is placed against one end of time and then back against the other, which closes gaps.
//! Survivors must differ by a distance that shrinks to nothing as the allowance is spent, so a round
//! of any length first explores and then narrows.
//!
//! Invariant: a child depends on the key, its generation and its number, never on its thread.

use std::{cmp::Reverse, ops::Range};

use rand::RngExt;
use rayon::prelude::*;
use slackline_base::random::{Draws, Key};

use super::{
    ScheduleSearch,
    bound::Bounds,
    budget::Allowance,
    instance::{TickInstance, Ticks, TimeOrder},
    placer::{self, Placer, Solution},
};

/// The population, as a part of the square root of all the children that there is time for.
const POPULATION: f64 = 0.3;
/// How far apart survivors must be at first, as a part of the distance between founders.
const APART: f64 = 0.5;
/// The part of the allowance after which they need only differ.
const EXPLORING: f64 = 0.9;
/// After this many generations, all members are pushed against the other end of time.
const TURN: u64 = 4;
/// The part of the jobs that a stretch holds, and how many stretches compete.
const STRETCH: Range<f64> = 0.25..0.75;
const STRETCHES: usize = 3;
/// How many jobs of a child are moved at most.
const MOVES: usize = 2;

/// A solution, and its ends in 16,384ths of the first length, which are quick to compare.
struct Individual {
    solution: Solution,
    sketch: Vec<i16>,
}

impl Individual {
    fn distance(&self, other: &Self) -> u32 {
        self.sketch.iter().zip(&other.sketch).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    }
}

/// Makes the members of one round's population.
struct Breeder<'a> {
    instance: &'a TickInstance,
    bounds: &'a Bounds,
    allowance: &'a Allowance<'a>,
    /// The part of the resources that each job takes, times its duration.
    work: Vec<f32>,
    sketch_scale: f64,
}

/// Spends an allowance, and offers each better solution to the search.
pub fn run(search: &mut ScheduleSearch, bounds: &Bounds, allowance: &Allowance, key: Key) {
    let instance = search.instance;
    let breeder = Breeder::new(instance, bounds, allowance, search.best.length);
    let children = allowance.placements() / (2 * instance.len()) as f64;
    let size = ((POPULATION * children.sqrt()) as usize).clamp(4, 400);

    let (mut direction, best) = (TimeOrder::Forward, &search.best);
    let mut members = breeder.brood(size, |placer, number| match number {
        0 => there_and_back(placer, direction, &best.mirror),
        _ => {
            let list = breeder.founder(direction.opposite(), key.draws(number as u64));
            there_and_back(placer, direction, &list)
        }
    });
    let distances = members.array_windows().map(|[a, b]| f64::from(a.distance(b)));
    let apart = APART * distances.sum::<f64>() / size as f64;
    for generation in 1.. {
        let spent = allowance.spend(2 * size * instance.len());
        members = survivors(members, size, (apart * (1.0 - spent / EXPLORING)) as u32);
        let Some(Individual { solution, .. }) = members.first() else { return };
        if direction == TimeOrder::Forward {
            search.offer(solution);
        } else if solution.length < search.best.length {
            search.offer(&placer::new(instance).place(TimeOrder::Forward, &solution.mirror));
        }
        if spent >= 1.0 || search.is_settled() {
            return;
        }
        if generation % TURN == 0 {
            direction = direction.opposite();
            members = breeder.brood(members.len(), |placer, it| {
                placer.place(direction, &members[it].solution.mirror)
            });
            members.sort_by_key(|member| member.solution.length);
        }
        let mut next = breeder.brood(size.min(members.len()), |placer, number| {
            let draws = key.part(generation).draws(number as u64);
            there_and_back(placer, direction, &breeder.child(&members, direction.opposite(), draws))
        });
        next.append(&mut members);
        members = next;
    }
}

/// Places a list against the far end of time, and the result against the near one.
fn there_and_back(placer: &mut dyn Placer, direction: TimeOrder, list: &[u32]) -> Solution {
    let there = placer.place(direction.opposite(), list);
    placer.place(direction, &there.mirror)
}

/// The shortest members that are more than `apart` from each other, and on a tie the earlier.
/// If those are too few, the ones furthest from them make up the number.
fn survivors(mut members: Vec<Individual>, size: usize, apart: u32) -> Vec<Individual> {
    members.sort_by_key(|member| member.solution.length);
    let (mut kept, mut crowded) = (Vec::<Individual>::new(), Vec::new());
    for member in members {
        if kept.len() == size {
            break;
        }
        match kept.iter().map(|other| other.distance(&member)).find(|&it| it <= apart) {
            Some(distance) => crowded.push((distance, member)),
            None => kept.push(member),
        }
    }
    crowded.sort_by_key(|(distance, _)| Reverse(*distance));
    let room = size - kept.len();
    kept.extend(crowded.into_iter().take(room).map(|(_, member)| member));
    kept
}

impl<'a> Breeder<'a> {
    fn new(
        instance: &'a TickInstance,
        bounds: &'a Bounds,
        allowance: &'a Allowance,
        length: Ticks,
    ) -> Self {
        let work = |job| {
            let shares = instance.resources.iter();
            shares.map(|it| it.work(instance, job) as f32 / it.capacity as f32).sum()
        };
        let work = (0..instance.len()).map(work).collect();
        Self { instance, bounds, allowance, work, sketch_scale: 16_384.0 / length as f64 }
    }

    /// Makes members in parallel. They are fewer than `count` if the allowance runs out.
    fn brood(
        &self,
        count: usize,
        make: impl Fn(&mut dyn Placer, usize) -> Solution + Sync,
    ) -> Vec<Individual> {
        let numbers = (0..count).into_par_iter().with_min_len(1 + 400 / self.instance.len());
        let members = numbers.map_init(
            || placer::new(self.instance),
            |placer, number| {
                (self.allowance.spend(0) < 1.0).then(|| self.member(make(&mut **placer, number)))
            },
        );
        members.flatten_iter().collect()
    }

    fn member(&self, solution: Solution) -> Individual {
        let sketch = solution.ends.iter().map(|&end| (end as f64 * self.sketch_scale) as i16);
        Individual { sketch: sketch.collect(), solution }
    }

    /// A list by urgency, with noise that grows along each path so that no job passes one it awaits.
    fn founder(&self, direction: TimeOrder, mut draws: Draws) -> Vec<u32> {
        let (instance, tails) = (self.instance, self.bounds.tails(direction));
        let noise = self.bounds.length as f64 * draws.random_range(0.0..0.5);
        let mut urgency = vec![0.0; instance.len()];
        let mut list = instance.order(direction);
        for job in list.iter().map(|&job| job as usize) {
            let own = tails[job] as f64
                + instance.durations[job] as f64 / 2.0
                + noise * draws.random::<f64>();
            let awaited = instance.awaited(direction).of(job).iter();
            urgency[job] = awaited.map(|&other| urgency[other as usize]).fold(own, f64::min);
        }
        list.sort_by(|&a, &b| urgency[b as usize].total_cmp(&urgency[a as usize]));
        list
    }

    /// A list for this direction. Each parent is the better of two of the members, which are in order.
    fn child(&self, members: &[Individual], direction: TimeOrder, mut draws: Draws) -> Vec<u32> {
        let mut any = || draws.random_range(0..members.len());
        let [father, mother] = [(); 2].map(|()| &members[any().min(any())].solution);
        let mut list = self.cross(father, mother, &mut draws);
        self.mutate(&mut list, direction, &mut draws);
        list
    }

    /// Cuts the father's list around a busy stretch. Either that stretch or the rest takes the
    /// mother's order.
    fn cross(&self, father: &Solution, mother: &Solution, draws: &mut Draws) -> Vec<u32> {
        let jobs = father.mirror.len();
        let width = ((jobs as f64 * draws.random_range(STRETCH)) as usize).max(1);
        let density = |&from: &usize| {
            let stretch = &father.mirror[from..from + width];
            let end = |job: u32| father.ends[job as usize];
            let work: f32 = stretch.iter().map(|&job| self.work[job as usize]).sum();
            work / (1 + end(stretch[0]) - end(stretch[width - 1])) as f32
        };
        let starts = (0..STRETCHES).map(|_| draws.random_range(0..=jobs - width));
        let densest = starts.map(|it| (density(&it), it)).max_by(|a, b| a.0.total_cmp(&b.0));
        let from = densest.map_or(0, |it| it.1);
        let mut parts = vec![1u8; jobs];
        father.mirror[..from].iter().for_each(|&job| parts[job as usize] = 0);
        father.mirror[from + width..].iter().for_each(|&job| parts[job as usize] = 2);
        let (outer, inner) = if draws.random() { (father, mother) } else { (mother, father) };
        let (mut list, mut next) = (vec![0; jobs], [0, from, from + width]);
        for &job in &outer.mirror {
            let place = &mut next[usize::from(parts[job as usize])];
            list[*place] = job;
            *place += 1;
        }
        let stretch = inner.mirror.iter().filter(|&&job| parts[job as usize] == 1);
        list[from..].iter_mut().zip(stretch).for_each(|(place, &job)| *place = job);
        list
    }

    /// Moves a few jobs to random places between those that they wait for and that wait for them.
    fn mutate(&self, list: &mut [u32], direction: TimeOrder, draws: &mut Draws) {
        for _ in 0..draws.random_range(0..=MOVES) {
            let from = draws.random_range(0..list.len());
            let job = list[from] as usize;
            let among = |direction| {
                move |other: &u32| self.instance.awaited(direction).of(job).contains(other)
            };
            let first = list[..from].iter().rposition(among(direction)).map_or(0, |it| it + 1);
            let next_waiting = list[from..].iter().position(among(direction.opposite()));
            let end = next_waiting.map_or(list.len(), |it| from + it);
            match draws.random_range(first..end) {
                to if to < from => list[to..=from].rotate_right(1),
                to => list[from..=to].rotate_left(1),
            }
        }
    }
}

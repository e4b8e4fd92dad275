//! Who is idle, who is on duty, and what waits for whom.
//!
//! Invariant: no job waits while a server that can do it is idle and on duty. Where it waits and
//! such a server is off duty, its calendar's next opening has been asked for.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap, VecDeque},
};

use super::frames::{FrameId, Frames};
use crate::network::Network;

#[derive(Clone, Copy, Debug)]
pub struct Server {
    pub pool: usize,
    pub number: u32,
}

#[derive(Clone, Default)]
struct Team {
    /// The servers that have worked and are idle, longest first, each with since when.
    idle: VecDeque<(f64, u32)>,
    /// How many have worked. The rest have been idle from the start.
    hired: u32,
    /// The tasks it can do, each with the post that this makes.
    tasks: Vec<(usize, usize)>,
}

#[derive(Clone, Default)]
struct Shift {
    /// The open span that was current or next when last looked at.
    span: [f64; 2],
    /// The opening that has been asked for.
    awaited: f64,
    /// The tasks that its pools can do.
    tasks: BTreeSet<usize>,
}

/// Pools with their posts, that keep the same hours.
struct Candidates {
    calendar: Option<usize>,
    posts: Vec<(usize, usize)>,
}

pub struct Roster<'a> {
    network: &'a Network,
    /// By pool. `idle_since` is that of its longest idle server, or infinity.
    teams: Vec<Team>,
    idle_since: Vec<f64>,
    /// By calendar.
    shifts: Vec<Shift>,
    /// By task. A waiting job has its place among all jobs.
    candidates: Vec<Vec<Candidates>>,
    queues: Vec<VecDeque<(u64, FrameId)>>,
    queued: u64,
    /// Openings that must become events: when, and of which calendar.
    pub wanted_openings: Vec<(f64, usize)>,
}

impl<'a> Roster<'a> {
    pub fn new(network: &'a Network) -> Self {
        let mut teams = vec![Team::default(); network.pools.len()];
        let mut candidates: Vec<Vec<Candidates>> =
            network.tasks.iter().map(|_| Vec::new()).collect();
        for (index, task, pool) in network
            .posts()
            .enumerate()
            .filter_map(|(index, post)| Some((index, post.task, post.pool?)))
        {
            teams[pool].tasks.push((task, index));
            let calendar = network.pool_calendars[pool];
            match candidates[task].iter_mut().find(|group| group.calendar == calendar) {
                Some(group) => group.posts.push((pool, index)),
                None => candidates[task].push(Candidates { calendar, posts: vec![(pool, index)] }),
            }
        }
        let mut shifts = vec![Shift::default(); network.calendars.len()];
        for (pool, calendar) in network.pool_calendars.iter().enumerate() {
            calendar.iter().for_each(|&calendar| {
                shifts[calendar].tasks.extend(teams[pool].tasks.iter().map(|&(task, _)| task))
            });
        }
        let (idle_since, queues) =
            (vec![0.0; teams.len()], vec![VecDeque::new(); network.tasks.len()]);
        Self {
            network,
            teams,
            idle_since,
            shifts,
            candidates,
            queues,
            queued: 0,
            wanted_openings: Vec::new(),
        }
    }

    fn on_duty(&mut self, calendar: Option<usize>, now: f64) -> bool {
        let Some(calendar) = calendar else { return true };
        let shift = &mut self.shifts[calendar];
        if now >= shift.span[1] {
            shift.span = self.network.calendars[calendar].span_at(now);
        }
        now >= shift.span[0]
    }

    /// Asks for the next opening of a calendar that has just been looked at, if it is closed.
    fn await_opening(&mut self, calendar: Option<usize>, now: f64) {
        let Some(calendar) = calendar else { return };
        let Shift { span: [opens, _], awaited, .. } = &mut self.shifts[calendar];
        if now < *opens && std::mem::replace(awaited, *opens) != *opens {
            self.wanted_openings.push((*opens, calendar));
        }
    }

    /// The post and the longest idle server on duty for a job, if it can start now.
    pub fn hire(&mut self, task: usize, now: f64) -> Option<(usize, Option<Server>)> {
        let groups = 0..self.candidates[task].len();
        if groups.is_empty() {
            return Some((task, None));
        }
        // As bits, times compare without a branch, which counts where hundreds can do a task.
        let mut best = (f64::INFINITY.to_bits(), None);
        for group in groups.clone() {
            if self.on_duty(self.candidates[task][group].calendar, now) {
                let posts = &self.candidates[task][group].posts;
                let longest = posts
                    .iter()
                    .fold(best.0, |it, &(pool, _)| it.min(self.idle_since[pool].to_bits()));
                best = if longest < best.0 { (longest, Some(group)) } else { best };
            }
        }
        let mut posts = best.1.into_iter().flat_map(|group| &self.candidates[task][group].posts);
        let Some(&(pool, post)) =
            posts.find(|&&(pool, _)| self.idle_since[pool].to_bits() == best.0)
        else {
            groups.for_each(|group| self.await_opening(self.candidates[task][group].calendar, now));
            return None;
        };
        Some((post, Some(self.take_idle(pool))))
    }

    fn take_idle(&mut self, pool: usize) -> Server {
        let team = &mut self.teams[pool];
        let number = if team.hired < self.network.pools[pool].servers {
            team.hired += 1;
            team.hired - 1
        } else {
            team.idle.pop_front().map_or(0, |(_, number)| number)
        };
        self.note_idle(pool);
        Server { pool, number }
    }

    fn note_idle(&mut self, pool: usize) {
        let team = &self.teams[pool];
        let longest = team.idle.front().map_or(f64::INFINITY, |&(since, _)| since);
        self.idle_since[pool] =
            if team.hired < self.network.pools[pool].servers { 0.0 } else { longest };
    }

    pub fn enqueue(&mut self, task: usize, job: FrameId) {
        self.queued += 1;
        self.queues[task].push_back((self.queued, job));
    }

    /// How urgent the first job of a task is: by priority, then by how long it has waited.
    fn urgency(&mut self, task: usize, frames: &Frames) -> Option<(i32, Reverse<u64>)> {
        // Jobs that were cancelled in the queue are dropped when they come to its front.
        while self.queues[task].pop_front_if(|(_, job)| !frames.is_live(*job)).is_some() {}
        self.queues[task]
            .front()
            .map(|&(place, _)| (self.network.tasks[task].priority, Reverse(place)))
    }

    /// The post and the most urgent job for a server that has become free. Without one it idles.
    pub fn assign(
        &mut self,
        Server { pool, number }: Server,
        now: f64,
        frames: &Frames,
    ) -> Option<(usize, FrameId)> {
        let calendar = self.network.pool_calendars[pool];
        let skills = if self.on_duty(calendar, now) { self.teams[pool].tasks.len() } else { 0 };
        let heads = (0..skills).filter_map(|skill| {
            let (task, post) = self.teams[pool].tasks[skill];
            Some((self.urgency(task, frames)?, task, post))
        });
        if let Some((_, task, post)) = heads.max() {
            return self.queues[task].pop_front().map(|(_, job)| (post, job));
        }
        self.await_opening(calendar, now);
        self.teams[pool].idle.push_back((now, number));
        self.note_idle(pool);
        None
    }

    /// The waiting jobs that can start now that a calendar has opened, each with its post and server.
    pub fn open(
        &mut self,
        calendar: usize,
        now: f64,
        frames: &Frames,
    ) -> Vec<(FrameId, usize, Option<Server>)> {
        let tasks: Vec<usize> = self.shifts[calendar].tasks.iter().copied().collect();
        let mut waiting: BinaryHeap<_> = tasks
            .into_iter()
            .filter_map(|task| Some((self.urgency(task, frames)?, task)))
            .collect();
        let mut starting = Vec::new();
        while let Some((_, task)) = waiting.pop() {
            if let Some((post, server)) = self.hire(task, now) {
                starting.extend(self.queues[task].pop_front().map(|(_, job)| (job, post, server)));
                waiting.extend(self.urgency(task, frames).map(|urgency| (urgency, task)));
            }
        }
        starting
    }

    /// When work that a server starts now is done.
    pub fn finish(&self, server: Option<Server>, now: f64, work: f64) -> f64 {
        let calendar = server.and_then(|server| self.network.pool_calendars[server.pool]);
        let pauses = calendar.filter(|&calendar| now + work > self.shifts[calendar].span[1]);
        pauses.map_or(now + work, |calendar| self.network.calendars[calendar].finish(now, work))
    }

    /// A pool's time on duty between two times.
    pub fn duty(&self, pool: Option<usize>, from: f64, until: f64) -> f64 {
        let calendar = pool.and_then(|pool| self.network.pool_calendars[pool]);
        let closes = |&calendar: &usize| {
            let [opens, closes] = self.shifts[calendar].span;
            until > from && (from < opens || until > closes)
        };
        let timetable = calendar.filter(closes).map(|calendar| &self.network.calendars[calendar]);
        timetable.map_or(until - from, |timetable| timetable.duty(until) - timetable.duty(from))
    }
}

//! Who is idle, who is on duty, and what waits for whom.
//!
//! Invariant: no job waits while a server that can do it is idle and on duty. Where one is idle and
//! off duty, its calendar's next opening has been asked for.

use std::{cmp::Reverse, collections::VecDeque};

use super::frames::{FrameId, Frames};
use crate::network::Network;

#[derive(Clone, Copy, Debug)]
pub struct Server {
    pub pool: usize,
    pub number: u32,
    /// When its last job ended.
    pub idle_since: f64,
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
    pools: Vec<usize>,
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
            calendar.iter().for_each(|&calendar| shifts[calendar].pools.push(pool));
        }
        let (idle_since, queues) =
            (vec![-1.0; teams.len()], vec![VecDeque::new(); network.tasks.len()]);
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

    /// Whether a calendar is open. If not, its next opening is asked for.
    fn on_duty(&mut self, calendar: Option<usize>, now: f64) -> bool {
        let Some(calendar) = calendar else { return true };
        let shift = &mut self.shifts[calendar];
        if now >= shift.span[1] {
            shift.span = self.network.calendars[calendar].span_at(now);
        }
        if now < shift.span[0]
            && std::mem::replace(&mut shift.awaited, shift.span[0]) != shift.span[0]
        {
            self.wanted_openings.push((shift.span[0], calendar));
        }
        now >= shift.span[0]
    }

    /// The post and the longest idle server on duty for a new job, if it can start now.
    pub fn hire(&mut self, task: usize, now: f64) -> Option<(usize, Option<Server>)> {
        if self.candidates[task].is_empty() {
            return Some((task, None));
        }
        let mut best = (f64::INFINITY, 0, 0);
        for group in 0..self.candidates[task].len() {
            if self.on_duty(self.candidates[task][group].calendar, now) {
                for &(pool, post) in &self.candidates[task][group].posts {
                    if self.idle_since[pool] < best.0 {
                        best = (self.idle_since[pool], pool, post);
                    }
                }
            }
        }
        best.0.is_finite().then(|| (best.2, Some(self.take_idle(best.1))))
    }

    fn take_idle(&mut self, pool: usize) -> Server {
        let (team, idle_since) = (&mut self.teams[pool], self.idle_since[pool]);
        let number = if team.hired < self.network.pools[pool].servers {
            team.hired += 1;
            team.hired - 1
        } else {
            team.idle.pop_front().map_or(0, |(_, number)| number)
        };
        self.note_idle(pool);
        Server { pool, number, idle_since }
    }

    fn note_idle(&mut self, pool: usize) {
        let team = &self.teams[pool];
        let longest = team.idle.front().map_or(f64::INFINITY, |&(since, _)| since);
        self.idle_since[pool] =
            if team.hired < self.network.pools[pool].servers { -1.0 } else { longest };
    }

    pub fn enqueue(&mut self, task: usize, job: FrameId) {
        self.queued += 1;
        self.queues[task].push_back((self.queued, job));
    }

    /// The post and job for a free server: highest priority first, then longest waiting.
    pub fn assign(
        &mut self,
        Server { pool, number, idle_since }: Server,
        now: f64,
        frames: &Frames,
    ) -> Option<(usize, FrameId)> {
        let on_duty = self.on_duty(self.network.pool_calendars[pool], now);
        let Self { teams, queues, network, .. } = self;
        let heads = teams[pool].tasks.iter().filter(|_| on_duty).filter_map(|&(task, post)| {
            // Jobs that were cancelled in the queue are dropped when they come to its front.
            while queues[task].pop_front_if(|(_, job)| !frames.is_live(*job)).is_some() {}
            Some((Reverse(network.tasks[task].priority), queues[task].front()?.0, task, post))
        });
        if let Some((_, _, task, post)) = heads.min() {
            return self.queues[task].pop_front().map(|(_, job)| (post, job));
        }
        // One that was woken for nothing keeps its place.
        let idle = &mut self.teams[pool].idle;
        idle.insert(idle.partition_point(|&(since, _)| since <= idle_since), (idle_since, number));
        self.note_idle(pool);
        None
    }

    /// The idle servers of a calendar that has just opened and that may find work, longest idle first.
    pub fn open(&mut self, calendar: usize) -> Vec<Server> {
        let mut servers = Vec::new();
        for pool in self.shifts[calendar].pools.clone() {
            let waiting: usize =
                self.teams[pool].tasks.iter().map(|&(task, _)| self.queues[task].len()).sum();
            for _ in 0..waiting {
                if self.idle_since[pool].is_infinite() {
                    break;
                }
                servers.push(self.take_idle(pool));
            }
        }
        servers.sort_by(|a, b| a.idle_since.total_cmp(&b.idle_since));
        servers
    }

    /// When work that a server starts now is done.
    pub fn finish(&self, server: Option<Server>, now: f64, work: f64) -> f64 {
        let calendar = server.and_then(|server| self.network.pool_calendars[server.pool]);
        let pauses = calendar.filter(|&calendar| now + work > self.shifts[calendar].span[1]);
        pauses.map_or(now + work, |calendar| self.network.calendars[calendar].finish(now, work))
    }

    /// A pool's time on duty between two times.
    pub fn duty(&self, pool: Option<usize>, from: f64, until: f64) -> f64 {
        let timetable = pool.and_then(|pool| self.network.timetable(pool)).filter(|_| until > from);
        timetable.map_or(until - from, |timetable| timetable.duty(until) - timetable.duty(from))
    }
}

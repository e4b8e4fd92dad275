//! Who is idle, and what waits for whom.
//!
//! Invariant: no job waits while a server that can do it is idle and on duty. Where it waits and
//! such servers are off duty, the first of their next openings has been asked for.

use std::{collections::VecDeque, hint::select_unpredictable};

use slackline_base::index::{IndexVec, index_vec};

use super::{
    frames::{FrameId, Frames, PoolServer},
    shifts::Shifts,
    skills::{INDEX_BITS, IdleLine, NEVER, SkillTable},
};
use crate::network::{AssignmentIndex, CalendarIndex, Network, PoolIndex, TaskIndex};

struct IdleServers {
    /// The servers that have worked and are idle, longest first, each with its turn.
    idle: VecDeque<(u64, u32)>,
    /// How many have not worked yet. They come first.
    fresh: u32,
}

pub struct Roster<'a> {
    network: &'a Network,
    skills: &'a SkillTable,
    pub shifts: Shifts<'a>,

    idle_servers: IndexVec<PoolIndex, IdleServers>,
    /// The turn of each pool's longest idle server. The lower, the longer it has been idle.
    turns: IndexVec<PoolIndex, u64>,
    lines: Vec<IdleLine>,
    /// The jobs that wait for each task, each with its urgency.
    queues: IndexVec<TaskIndex, VecDeque<(u64, FrameId)>>,
    /// The urgency of each task's first job. The lower, the sooner it is served.
    urgencies: IndexVec<TaskIndex, u64>,
    /// The counter from which turns and urgencies are made. It leaves the low [`INDEX_BITS`] at zero.
    ticket: u64,
}

impl<'a> Roster<'a> {
    pub fn new(network: &'a Network, skills: &'a SkillTable) -> Self {
        let pools = network.pools.iter();
        let all_fresh = |fresh| IdleServers { fresh, idle: VecDeque::new() };
        Self {
            network,
            skills,
            shifts: Shifts::new(&network.calendars),
            idle_servers: pools.clone().map(|pool| all_fresh(pool.servers)).collect(),
            turns: pools.map(|pool| if pool.servers > 0 { 0 } else { NEVER }).collect(),
            lines: skills.lines.iter().map(IdleLine::of).collect(),
            queues: index_vec![VecDeque::new(); network.tasks.len()],
            urgencies: index_vec![NEVER; network.tasks.len()],
            ticket: 0,
        }
    }

    fn next_ticket(&mut self) -> u64 {
        self.ticket += 1 << INDEX_BITS;
        self.ticket
    }

    /// The assignment and the longest idle server on duty for a job, if it can start now.
    #[inline]
    pub fn hire(
        &mut self,
        task: TaskIndex,
        now: f64,
    ) -> Option<(AssignmentIndex, Option<PoolServer>)> {
        let groups = &self.skills.candidates[task];
        let Some(mut best) = groups.first().map(|group| (NEVER, group)) else {
            return Some((task.first_assignment(), None));
        };
        let mut soonest = (f64::INFINITY, None);
        for group in groups {
            let opens = self.shifts.opening(group.calendar, now);
            if opens <= now {
                let first = match group.line {
                    Some(line) => self.lines[line].first(&group.pools, &self.turns),
                    None => group.pools.least(&self.turns),
                };
                best = select_unpredictable(first < best.0, (first, group), best);
            } else {
                soonest = select_unpredictable(opens < soonest.0, (opens, group.calendar), soonest);
            }
        }
        let Some((pool, assignment)) = best.1.pools.of(best.0) else {
            self.shifts.await_opening(soonest.1, now);
            return None;
        };
        let servers = &mut self.idle_servers[pool];
        let number = match servers.fresh {
            0 => servers.idle.pop_front().map_or(0, |(_, number)| number),
            fresh => self.network.pools[pool].servers - fresh,
        };
        servers.fresh = servers.fresh.saturating_sub(1);
        self.turns[pool] =
            if servers.fresh > 0 { 0 } else { servers.idle.front().map_or(NEVER, |it| it.0) };
        Some((assignment, Some(PoolServer { pool: pool.index() as u32, number })))
    }

    #[inline]
    pub fn enqueue(&mut self, task: TaskIndex, job: FrameId) {
        let urgency = self.skills.ranks[task] | self.next_ticket();
        self.queues[task].push_back((urgency, job));
        self.urgencies[task] = self.urgencies[task].min(urgency);
    }

    #[inline]
    fn dequeue(&mut self, task: TaskIndex) -> Option<FrameId> {
        let first = self.queues[task].pop_front();
        self.urgencies[task] = self.queues[task].front().map_or(NEVER, |it| it.0);
        first.map(|(_, job)| job)
    }

    /// The assignment and the most urgent job for a server that has become free. Without one it idles.
    #[inline]
    pub fn assign(
        &mut self,
        server: PoolServer,
        now: f64,
        frames: &Frames,
    ) -> Option<(AssignmentIndex, FrameId)> {
        let pool = server.pool();
        let (calendar, tasks) = (self.network.pool_calendars[pool], &self.skills.tasks[pool]);
        while let Some((task, assignment)) = tasks.of(tasks.least(&self.urgencies)) {
            if self.shifts.opening(calendar, now) > now {
                self.shifts.await_opening(calendar, now);
                break;
            }
            // Jobs that were cancelled in the queue are dropped when their turn comes.
            if let Some(job) = self.dequeue(task).filter(|&job| frames.is_live(job)) {
                return Some((assignment, job));
            }
        }
        let turn = self.next_ticket();
        self.idle_servers[pool].idle.push_back((turn, server.number));
        self.turns[pool] = self.turns[pool].min(turn);
        for &(line, place) in &self.skills.lines_of[pool] {
            self.lines[line].join(turn | place, &self.skills.lines[line], &self.turns);
        }
        None
    }

    /// The waiting jobs that can start now that a calendar has opened, each with its assignment and server.
    pub fn open(
        &mut self,
        calendar: CalendarIndex,
        now: f64,
        frames: &Frames,
    ) -> Vec<(FrameId, AssignmentIndex, Option<PoolServer>)> {
        let tasks = &self.skills.on_shift[calendar];
        let (mut starting, mut passed_over) = (Vec::new(), Vec::new());
        while let Some((task, _)) = tasks.of(tasks.least(&self.urgencies)) {
            if self.queues[task].front().is_some_and(|&(_, job)| !frames.is_live(job)) {
                self.dequeue(task);
            } else if let Some((assignment, server)) = self.hire(task, now) {
                starting.extend(self.dequeue(task).map(|job| (job, assignment, server)));
            } else {
                passed_over.push((task, std::mem::replace(&mut self.urgencies[task], NEVER)));
            }
        }
        passed_over.into_iter().for_each(|(task, urgency)| self.urgencies[task] = urgency);
        starting
    }
}

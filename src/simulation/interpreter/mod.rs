//! The stage that can run anything: working hours, priorities, a choice of pools, and tokens that
//! are cancelled or waited for.
//!
//! Here a job's start is not known when it arrives, so queues are real and each end of work is an
//! event. A case is a tree of frames: itself, the sub-processes it is in, and its jobs. Moving
//! tokens take no time, so between events every token is a frame or is parked at a join.

mod frames;
mod gather;
mod roster;
mod routing;

use std::{cmp::Reverse, collections::BinaryHeap};

use self::{
    frames::{FrameId, Frames},
    gather::Upstream,
    roster::{Roster, Server},
};
use super::{
    Execution,
    cases::Cases,
    stage::{Program, Stage, Streams},
    steps::{Chooser, Token},
};
use crate::{
    network::{Action, Network, Role},
    random::{Key, Sampler},
};

/// Events of one instant happen in this order, so work that ends just as its timer does is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Happening {
    Done(FrameId),
    /// A boundary event, by its link.
    Timer(FrameId, usize),
    /// A shift of this calendar begins.
    Opening(usize),
}

impl Happening {
    fn rank(self) -> u64 {
        match self {
            Self::Done(_) => 0,
            Self::Timer(..) => 1 << 62,
            Self::Opening(_) => 2 << 62,
        }
    }
}

/// A token on a link, within a scope.
struct Move {
    link: usize,
    scope: FrameId,
    token: Token,
}

pub struct Interpreter<'a> {
    program: &'a Program<'a>,
    network: &'a Network,
    /// By step.
    keys: Vec<Key>,
    choosers: Vec<Option<Chooser>>,
    frames: Frames,
    roster: Roster<'a>,
    /// By the bits of their time, then by rank and by when they were made.
    events: BinaryHeap<Reverse<(u64, u64, Happening)>>,
    events_made: u64,
    moves: Vec<Move>,
    /// Scopes that have lost a token, and may now be done or have a join that can go on.
    unsettled: Vec<FrameId>,
    now: f64,
    stuck_at: Option<usize>,
}

/// What all replications share.
#[derive(Default)]
pub struct Tables {
    /// By post.
    work: Vec<Sampler>,
    /// By link, for boundary events with a time.
    timers: Vec<Option<Sampler>>,
    upstream: Upstream,
}

impl Tables {
    pub fn new(network: &Network) -> Self {
        let timer = |role: &Role| {
            if let Role::Boundary(boundary) = role {
                boundary.after.as_ref().map(Sampler::new)
            } else {
                None
            }
        };
        Self {
            work: network.posts().map(|post| Sampler::new(post.time)).collect(),
            timers: network.links.iter().map(|link| timer(&link.role)).collect(),
            upstream: Upstream::new(network),
        }
    }
}

impl<'a> Interpreter<'a> {
    pub fn new(program: &'a Program<'a>, run: Key) -> Self {
        let network = program.network;
        let chooser = |step| {
            matches!(step, &crate::network::Step { action: Action::Choose, .. })
                .then(|| Chooser::new(network, step, run))
        };
        Self {
            program,
            network,
            keys: network.steps.iter().map(|step| step.key.within(run)).collect(),
            choosers: network.steps.iter().map(chooser).collect(),
            frames: Frames::default(),
            roster: Roster::new(network),
            events: BinaryHeap::new(),
            events_made: 0,
            moves: Vec::new(),
            unsettled: Vec::new(),
            now: 0.0,
            stuck_at: None,
        }
    }

    fn schedule(&mut self, time: f64, happening: Happening) {
        self.events_made += 1;
        self.events.push(Reverse((time.to_bits(), happening.rank() | self.events_made, happening)));
    }

    fn happen(&mut self, happening: Happening, cases: &mut Cases) {
        match happening {
            Happening::Done(job) if self.frames.is_live(job) => self.complete(job, cases),
            Happening::Timer(host, link) if self.frames.is_live(host) => {
                self.set_off(host, link, cases)
            }
            Happening::Opening(calendar) => {
                for (job, post, server) in self.roster.open(calendar, self.now, &self.frames) {
                    self.start(job, post, server);
                }
                self.schedule_openings();
            }
            _ => {}
        }
        self.run_moves(cases);
    }

    /// How long a token's work at a post takes. The draw is the same at every post of a task.
    fn work(&self, post: usize, step: usize, token: Token) -> f64 {
        self.program.tables.work[post].sample(self.keys[step].draws(token.draw_index()))
    }

    /// Starts a new job, or queues it.
    fn submit(&mut self, job: FrameId, task: usize) {
        match self.roster.hire(task, self.now) {
            Some((post, server)) => self.start(job, post, server),
            None => self.roster.enqueue(task, job),
        }
        self.schedule_openings();
    }

    /// Gives a free server the most urgent job that it can do, or lets it idle.
    fn offer(&mut self, server: Server) {
        if let Some((post, job)) = self.roster.assign(server, self.now, &self.frames) {
            self.start(job, post, Some(server));
        }
        self.schedule_openings();
    }

    fn schedule_openings(&mut self) {
        while let Some((time, calendar)) = self.roster.wanted_openings.pop() {
            self.schedule(time, Happening::Opening(calendar));
        }
    }

    fn start(&mut self, job: FrameId, post: usize, server: Option<Server>) {
        let work = self.work(post, self.frames[job].step, self.frames[job].token);
        self.frames[job].started = Some(frames::Started { time: self.now, post, server, work });
        self.schedule(self.roster.finish(server, self.now, work), Happening::Done(job));
    }

    /// Measures a job that ends now, whether or not it is `done`, and frees its server.
    fn close_job(&mut self, job: FrameId, done: bool, cases: &mut Cases) {
        let frames::Frame { step, token, started, .. } = self.frames[job];
        let Action::Work(task) = self.network.steps[step].action else { return };
        let (start, post, server) =
            started.map_or((self.now, task, None), |it| (it.time, it.post, it.server));
        let pool = server.map(|server| server.pool).or(self.network.tasks[task].pool);
        let work = started
            .filter(|_| done)
            .map_or_else(|| self.roster.duty(pool, start, self.now), |it| it.work);
        let tally = &mut cases.tally.tasks[post];
        tally.executions += u64::from(started.is_some());
        if cases.counted[self.network.steps[step].source].contains(&token.case) {
            tally.count += 1;
            tally.wait += start - token.time;
            tally.work += work;
            tally.closed += start - token.time - self.roster.duty(pool, token.time, start);
            tally.paused += (self.now - start - work).max(0.0);
        }
        if let Some(trace) = &mut cases.trace {
            let server = server.map(|server| (server.pool, server.number));
            trace.executions.push(Execution {
                task,
                case: token.case,
                ready: token.time,
                start,
                end: self.now,
                server,
                begun: started.is_some(),
            });
        }
        self.frames.freed_servers.extend(server);
    }
}

impl Stage for Interpreter<'_> {
    fn advance(&mut self, horizon: f64, streams: &mut Streams, cases: &mut Cases) {
        let mut arrivals: Vec<(usize, Token)> = Vec::new();
        for source in &self.network.sources {
            let batch = streams.take(self.network.steps[source.step].outputs[0]);
            arrivals.extend(batch.iter().map(|&token| (source.step, token)));
            streams.recycle(batch);
        }
        arrivals.sort_by_key(|(_, token)| token.time.to_bits());
        for arrival in arrivals.into_iter().map(Some).chain([None]) {
            // What ends at the instant of an arrival ends first.
            let until = arrival.map_or(horizon.to_bits(), |(_, token)| token.time.to_bits() + 1);
            while let Some(&Reverse((time, _, happening))) =
                self.events.peek().filter(|event| event.0.0 < until)
            {
                self.events.pop();
                self.now = f64::from_bits(time);
                self.happen(happening, cases);
            }
            if let Some((step, token)) = arrival {
                self.now = token.time;
                let scope = self.frames.open(None, step, token);
                self.moves.push(Move { link: self.network.steps[step].outputs[0], scope, token });
                self.run_moves(cases);
            }
        }
    }

    fn footprint(&self) -> usize {
        // At half weight, because a frame is far larger than the tokens of other stages.
        (self.frames.footprint() + self.events.len() * size_of::<(u64, u64, Happening)>()) / 2
    }

    fn holding(&mut self, _: u32) -> Option<usize> {
        self.stuck_at
    }
}

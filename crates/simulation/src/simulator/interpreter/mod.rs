//! The stage that can run anything: working hours, priorities, a choice of pools, and tokens that
//! are cancelled or waited for.
//!
//! Here a job's start is not known when it arrives, so queues are real and each end of work is an
//! event. A case is a tree of frames: itself, the sub-processes it is in, and its jobs. Moving
//! tokens take no time, so between events every token is a frame or is parked at a join.

mod events;
mod frames;
mod gather;
mod roster;
mod routing;
mod shifts;
mod skills;

use slackline_base::{
    index::IndexVec,
    random::{Key, Sampler},
};

use self::{
    events::{EventQueue, Happening},
    frames::{CaseFrame, FrameId, Frames, PoolServer, Started},
    gather::Upstream,
    roster::Roster,
    skills::SkillTable,
};
use super::{
    Execution,
    cases::Cases,
    stage::{Program, Stage, Streams},
    steps::Chooser,
    token::{Token, later},
};
use crate::network::{
    Action, AssignmentIndex, CalendarIndex, LinkIndex, LinkRole, Network, PoolIndex, Step,
    StepIndex, TaskIndex,
};

/// A token on a link, within a scope.
struct TokenMove {
    link: LinkIndex,
    scope: FrameId,
    token: Token,
    /// Whether it has done no work since a timer or an error cut some off.
    was_cut_off: bool,
}

pub struct Interpreter<'a> {
    program: &'a Program<'a>,
    network: &'a Network,
    keys: IndexVec<StepIndex, Key>,
    choosers: IndexVec<StepIndex, Option<Chooser>>,
    frames: Frames,
    roster: Roster<'a>,
    events: EventQueue,
    moves: Vec<TokenMove>,
    /// Scopes that have lost a token, and may now be done or have a join that can go on.
    unsettled: Vec<FrameId>,
    now: f64,
    stuck_at: Option<StepIndex>,
}

/// What all replications share.
#[derive(Default)]
pub struct InterpreterTables {
    work: IndexVec<AssignmentIndex, Sampler>,
    /// By link, for boundary events with a time.
    timers: IndexVec<LinkIndex, Option<Sampler>>,
    /// By link, the link and the step that it comes to once it is past any merges.
    shortcuts: IndexVec<LinkIndex, (LinkIndex, StepIndex)>,
    upstream: Upstream,
    skills: SkillTable,
}

impl InterpreterTables {
    pub fn new(network: &Network) -> Self {
        let timer = |role: &LinkRole| {
            if let LinkRole::Boundary(boundary) = role {
                boundary.after.as_ref().map(Sampler::new)
            } else {
                None
            }
        };
        let past_merges = |link: LinkIndex| {
            let onward = |&link: &LinkIndex| {
                let step = &network.steps[network.links[link].to];
                matches!(step.action, Action::Merge | Action::Arrive).then(|| step.outputs[0])
            };
            let last = std::iter::successors(Some(link), onward).last().unwrap_or(link);
            (last, network.links[last].to)
        };
        Self {
            shortcuts: network.links.indices().map(past_merges).collect(),
            work: network.assignments().map(|assignment| Sampler::new(assignment.time)).collect(),
            timers: network.links.iter().map(|link| timer(&link.role)).collect(),
            upstream: Upstream::new(network),
            skills: SkillTable::new(network),
        }
    }
}

impl<'a> Interpreter<'a> {
    pub fn new(program: &'a Program<'a>, run: Key) -> Self {
        let network = program.network;
        let chooser = |step| {
            matches!(step, &Step { action: Action::Choose, junction: None, .. })
                .then(|| Chooser::new(network, step, run))
        };
        Self {
            program,
            network,
            keys: network.steps.iter().map(|step| step.key.within(run)).collect(),
            choosers: network.steps.iter().map(chooser).collect(),
            frames: Frames::default(),
            roster: Roster::new(network, &program.tables.skills),
            events: EventQueue::default(),
            moves: Vec::new(),
            unsettled: Vec::new(),
            now: 0.0,
            stuck_at: None,
        }
    }

    fn happen(&mut self, happening: Happening, cases: &mut Cases) {
        match happening {
            Happening::Done(job) if self.frames.is_live(job) => self.complete(job, cases),
            Happening::Timer(host, link) if self.frames.is_live(host) => {
                self.set_off(host, LinkIndex::new(link as usize), cases)
            }
            Happening::Opening(calendar) => {
                for (job, assignment, server) in self.roster.open(calendar, self.now, &self.frames)
                {
                    self.start(job, assignment, server);
                }
                self.schedule_openings();
            }
            _ => {}
        }
        self.run_moves(cases);
    }

    /// How long a token's work at an assignment takes. The draw is the same at every assignment of a task.
    #[inline]
    fn work(&self, assignment: AssignmentIndex, step: StepIndex, token: Token) -> f64 {
        self.program.tables.work[assignment].sample(self.keys[step].draws(token.draw_index()))
    }

    /// Starts a new job, or queues it.
    #[inline]
    fn submit(&mut self, job: FrameId, task: TaskIndex) {
        match self.roster.hire(task, self.now) {
            Some((assignment, server)) => self.start(job, assignment, server),
            None => self.roster.enqueue(task, job),
        }
        self.schedule_openings();
    }

    /// Gives a free server the most urgent job that it can do, or lets it idle.
    #[inline]
    fn offer(&mut self, server: PoolServer) {
        if let Some((assignment, job)) = self.roster.assign(server, self.now, &self.frames) {
            self.start(job, assignment, Some(server));
        }
        self.schedule_openings();
    }

    #[inline]
    fn schedule_openings(&mut self) {
        while let Some((time, calendar)) = self.roster.shifts.wanted.pop() {
            self.events.push(time, Happening::Opening(calendar));
        }
    }

    fn calendar(&self, pool: Option<PoolIndex>) -> Option<CalendarIndex> {
        self.network.pool_calendars[pool?]
    }

    #[inline]
    fn start(&mut self, job: FrameId, assignment: AssignmentIndex, server: Option<PoolServer>) {
        let CaseFrame { step, token, .. } = self.frames[job];
        let (work, calendar) =
            (self.work(assignment, step, token), self.calendar(server.map(PoolServer::pool)));
        let queued = self.roster.shifts.duty_since(calendar, token.time, self.now);
        self.frames[job].started =
            Some(Started { time: self.now, assignment, server, work, queued });
        self.events.push(self.roster.shifts.finish(calendar, self.now, work), Happening::Done(job));
    }

    /// Measures a job that ends now, whether or not it is `done`, and frees its server.
    #[inline]
    fn close_job(&mut self, job: FrameId, done: bool, cases: &mut Cases) {
        let CaseFrame { step, token, started, .. } = self.frames[job];
        let Action::Work(task) = self.network.steps[step].action else { return };
        let Started { time: start, assignment, server, work, queued } = match started {
            Some(started) if done => started,
            Some(started) => {
                let calendar = self.calendar(started.server.map(PoolServer::pool));
                let work = self.roster.shifts.duty_since(calendar, started.time, self.now);
                Started { work, ..started }
            }
            None => {
                let calendar = self.calendar(self.network.tasks[task].pool);
                let queued = self.roster.shifts.duty_since(calendar, token.time, self.now);
                Started {
                    time: self.now,
                    assignment: task.first_assignment(),
                    server: None,
                    work: 0.0,
                    queued,
                }
            }
        };
        cases.given_up += u64::from(!done && start > token.time);
        let tally = &mut cases.tally.assignments[assignment];
        tally.executions += u64::from(started.is_some());
        if cases.counted[self.network.steps[step].source].contains(&token.case) {
            tally.count += 1;
            tally.wait += start - token.time;
            tally.work += work;
            tally.closed += start - token.time - queued;
            tally.paused += later(self.now - start - work, 0.0);
        }
        if let Some(trace) = &mut cases.trace {
            let server = server.map(|server| (server.pool(), server.number));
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
        let mut arrivals: Vec<(StepIndex, Token)> = Vec::new();
        for source in &self.network.sources {
            let batch = streams.take(self.network.steps[source.step].outputs[0]);
            arrivals.extend(batch.iter().map(|&token| (source.step, token)));
            streams.recycle(batch);
        }
        arrivals.sort_by_key(|(_, token)| token.time.to_bits());
        for arrival in arrivals.into_iter().map(Some).chain([None]) {
            // What ends at the instant of an arrival ends first.
            let until = arrival.map_or(horizon.to_bits(), |(_, token)| token.time.to_bits() + 1);
            while let Some((time, happening)) = self.events.pop_before(until) {
                self.now = time;
                self.happen(happening, cases);
            }
            if let Some((step, token)) = arrival {
                self.now = token.time;
                let scope = self.frames.open(None, step, token);
                let link = self.network.steps[step].outputs[0];
                self.moves.push(TokenMove { link, scope, token, was_cut_off: false });
                self.run_moves(cases);
            }
        }
    }

    fn footprint(&self) -> usize {
        // At half weight, because a frame is far larger than the tokens of other stages.
        (self.frames.footprint() + self.events.footprint()) / 2
    }

    fn holding(&mut self, _: u32) -> Option<StepIndex> {
        self.stuck_at
    }
}

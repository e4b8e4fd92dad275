//! One run: makes arrivals and moves the stages from horizon to horizon until its cases are done.

use std::sync::Arc;

use rand::RngExt;
use slackline_base::{
    calendar::{Timetable, WEEK},
    index::IndexVec,
    problem::{Element, Problem},
    progress::Progress,
    random::{Key, Sampler},
};

use super::{
    Halt, RunPlan, Trace,
    cases::Cases,
    stage::{Program, Stage, Streams},
    tally::RunTally,
    token::Token,
};
use crate::network::{Guide, LinkIndex, SUBJECT, Source, SourceIndex};

/// The memory in which one replication may hold its cases, in bytes.
const MAX_FOOTPRINT: usize = 60 << 20;
/// Tokens in a batch: enough to hide the cost of a stage, few enough to stay in cache.
const BATCH: f64 = 768.0;
/// How many gaps between arrivals are drawn together.
const GAPS: u32 = 64;

/// The arrivals of one workflow.
struct ArrivalStream<'a> {
    source: &'a Source,
    key: Key,
    gap: Sampler,
    /// Drawn [`GAPS`] at a time.
    gaps: Vec<f64>,
    link: LinkIndex,
    /// The next to arrive.
    next: Token,
}

impl<'a> ArrivalStream<'a> {
    fn new(program: &Program, source: &'a Source, run: Key, start: f64) -> Self {
        let step = &program.network.steps[source.step];
        let (key, gap) = (step.key.within(run), Sampler::new(&source.every));
        let next =
            Token { time: source.next_arrival(start, gap.sample(key.draws(0))), case: 0, visit: 0 };
        Self { source, key, gap, gaps: Vec::new(), link: step.outputs[0], next }
    }

    /// Adds those before the horizon to `batch`, stopping at case number `limit`.
    fn issue(&mut self, horizon: f64, limit: u32, batch: &mut Vec<Token>) {
        let source = self.source;
        if source.follows_clock() {
            self.issue_by(horizon, limit, batch, |time, gap| source.next_arrival(time, gap));
        } else {
            self.issue_by(horizon, limit, batch, |time, gap| time + gap);
        }
    }

    #[inline(never)]
    fn issue_by(
        &mut self,
        horizon: f64,
        limit: u32,
        batch: &mut Vec<Token>,
        after: impl Fn(f64, f64) -> f64,
    ) {
        while self.next.time < horizon && self.next.case < limit {
            let Token { mut time, case, .. } = self.next;
            let (key, done) = (self.key, case % GAPS);
            if done == 0 {
                let draws = (0..GAPS).map(|ahead| key.draws(u64::from(case + ahead) + 1));
                self.gap.sample_all(draws, &mut self.gaps);
            }
            let (gaps, before) = (&self.gaps[done as usize..], batch.len());
            batch.extend(gaps.iter().zip(case..limit).map(|(&gap, case)| {
                let token = Token { time, case, visit: 0 };
                time = after(time, gap);
                token
            }));
            let due = batch[before..].partition_point(|token| token.time < horizon);
            self.next = Token { time, case: case + due as u32, visit: 0 };
            self.next = batch.drain(before + due..).next().unwrap_or(self.next);
        }
    }
}

pub struct Replication<'a> {
    program: &'a Program<'a>,
    plan: &'a RunPlan,
    arrivals: IndexVec<SourceIndex, ArrivalStream<'a>>,
    stages: Vec<Box<dyn Stage + 'a>>,
    streams: Streams,
    cases: Cases,
    horizon: f64,
    /// The time from one horizon to the next.
    stride: f64,
    start: f64,
    /// When the cases of other workflows stop arriving.
    last_call: f64,
    /// How many steps a case takes in all workflows, by the traffic equations.
    steps_per_case: f64,
}

impl<'a> Replication<'a> {
    pub fn new(program: &'a Program<'a>, plan: &'a RunPlan, number: u64) -> Self {
        let (network, run) = (program.network, Key::new(plan.seed).part(number));
        // With holidays no week is typical, so each run of a steady state begins in one of its own.
        let openings = network.sources.iter().filter_map(|it| it.opening.as_ref());
        let timetables = network.calendars.iter().chain(openings);
        let weeks = timetables.map(Timetable::cycle).fold(WEEK, f64::max) / WEEK;
        let start =
            if plan.stable { (run.draws(0).random::<f64>() * weeks).floor() * WEEK } else { 0.0 };
        // Where a case passes few of the stages, batches grow so that each stage still has work.
        let passes = network.steps_per_case() * network.sources[SUBJECT].rate;
        let busiest = network.steps.indices().map(|step| network.rate(step)).fold(0.0, f64::max);
        let stride = (BATCH / busiest).max(BATCH / 3.0 * program.stage_count() as f64 / passes);
        let mut cases = Cases::new(network, program.one_token_ends_a_case);
        cases.guide = network.steering.as_ref().map(|steering| Arc::clone(steering).guide(run));
        cases.horizon = start + network.rounds().map_or(0.0, |rounds| rounds.horizon.0);
        let arrivals = network.sources.iter().map(|it| ArrivalStream::new(program, it, run, start));
        Self {
            program,
            plan,
            arrivals: arrivals.collect(),
            stages: program.stages(run),
            streams: Streams::new(network.links.len()),
            cases,
            horizon: start,
            stride,
            start,
            last_call: f64::INFINITY,
            steps_per_case: network.steps_per_case(),
        }
    }

    /// Returns one tally for each section of the run.
    pub fn run(mut self, progress: &Progress) -> Result<Vec<RunTally>, Halt> {
        self.run_sections(progress)
    }

    /// Runs with every execution written down. An endless loop runs to this `part` of its horizon.
    pub fn trace(mut self, part: f64, progress: &Progress) -> Result<Trace, Halt> {
        self.cases.horizon *= part;
        self.cases.trace = Some(Trace::default());
        self.run_sections(progress)?;
        Ok(self.cases.trace.unwrap_or_default())
    }

    /// Lets in the cases of the plan that arrive before a time, and takes a guide along with them.
    /// Returns it, and how many pieces of work were done.
    pub fn guide(
        mut self,
        guide: Box<dyn Guide>,
        until: f64,
        progress: &Progress,
    ) -> Result<(Option<Box<dyn Guide>>, u64), Halt> {
        self.cases.guide = Some(guide);
        self.admit(self.plan.cases, until, progress)?;
        self.drain(progress)?;
        Ok((self.cases.guide, self.cases.tally.assignments.iter().map(|it| it.executions).sum()))
    }

    fn run_sections(&mut self, progress: &Progress) -> Result<Vec<RunTally>, Halt> {
        let RunPlan { warmup, cases, sections, .. } = *self.plan;
        let mut from = self.admit(warmup, f64::INFINITY, progress)?;
        for (counted, arrivals) in self.cases.counted.iter_mut().zip(&self.arrivals) {
            // The cases of an endless loop last through the whole run, so they count from now until the drain.
            counted.start = if arrivals.source.rounds.is_some() { 0 } else { arrivals.next.case };
        }
        let (network, mut tallies) = (self.program.network, Vec::new());
        for section in 1..=sections {
            let mut until =
                self.admit(warmup + cases * section / sections, f64::INFINITY, progress)?;
            if section == sections {
                self.drain(progress)?;
                if !self.plan.stable || network.rounds().is_some() {
                    // The work of an overloaded or endless run goes on long after its arrivals.
                    until = until.max(self.cases.last_end);
                }
            }
            let on_duty = network.calendars.iter().map(|it| it.duty(until) - it.duty(from));
            let tally = std::mem::replace(&mut self.cases.tally, RunTally::new(network));
            tallies.push(RunTally { span: until - from, on_duty: on_duty.collect(), ..tally });
            from = until;
        }
        Ok(tallies)
    }

    /// Runs up to the arrival of case number `limit`, or the first from `until`, and returns that time.
    fn admit(&mut self, limit: u64, until: f64, progress: &Progress) -> Result<f64, Halt> {
        let limit = limit as u32;
        while self.arrivals[SUBJECT].next.case < limit && self.horizon < until {
            let arrivals = &mut self.arrivals[SUBJECT];
            let mut horizon = until.min(self.horizon + self.stride);
            let mut batch = self.streams.fresh();
            arrivals.issue(horizon, limit, &mut batch);
            if arrivals.next.case == limit {
                horizon = horizon.min(arrivals.next.time);
            }
            progress.advance(batch.len() as u64);
            self.cases.arrive(&batch);
            self.streams.put(arrivals.link, batch);
            self.advance(horizon, progress)?;
        }
        Ok(self.arrivals[SUBJECT].next.time)
    }

    /// Lets the cases under way finish. Other workflows go on arriving, uncounted.
    fn drain(&mut self, progress: &Progress) -> Result<(), Halt> {
        // An endless loop does nearly all its work from here on, so all that competes with it counts.
        if self.program.network.rounds().is_none() {
            for (counted, arrivals) in self.cases.counted.iter_mut().zip(&self.arrivals) {
                counted.end = if arrivals.source.rounds.is_some() { 0 } else { arrivals.next.case };
            }
        }
        let network = self.program.network;
        if network.rounds().is_none() && network.tasks.iter().any(|task| task.priority != 0) {
            // Urgent work of other workflows could keep these cases waiting for ever. So its arrivals
            // stop, though only long after these cases should have ended.
            let passage: f64 = network.own_tasks().iter().map(|it| it.time.moments().mean).sum();
            let closed = if network.follows_clock() { WEEK } else { 0.0 };
            self.last_call = self.horizon + 4.0 * (self.horizon - self.start + passage + closed);
        }
        while self.cases.live > 0 {
            self.streams.put(self.arrivals[SUBJECT].link, Vec::new());
            self.advance(self.horizon + self.stride, progress)?;
            if self.arrivals.len() == 1 {
                self.stride *= 1.25;
            }
        }
        Ok(())
    }

    fn advance(&mut self, horizon: f64, progress: &Progress) -> Result<(), Halt> {
        progress.check()?;
        self.horizon = horizon;
        for arrivals in self.arrivals.iter_mut().skip(1) {
            let mut batch = self.streams.fresh();
            let limit = arrivals.source.rounds.map_or(u32::MAX, |it| it.cases);
            arrivals.issue(horizon.min(self.last_call), limit, &mut batch);
            self.streams.put(arrivals.link, batch);
        }
        let mut footprint = self.cases.footprint();
        for stage in &mut self.stages {
            stage.advance(horizon, &mut self.streams, &mut self.cases);
            footprint += stage.footprint();
        }
        if footprint > MAX_FOOTPRINT + (self.stages.len() << 16) || self.is_thrashing() {
            return Err(Halt::Crowded);
        }
        if let Some(problem) = self.cases.lost.take() {
            return Err(problem.into());
        }
        if self.cases.endless {
            let message = "A case goes round for ever while no time passes. Give its loop or its calls a way out.";
            return Err(Problem::error(Element::Workflow, message).into());
        }
        self.cases.stuck.map_or(Ok(()), |case| Err(self.deadlock(case).into()))
    }

    /// Whether cases give up on a queue and come back to it so often that the run might never end.
    fn is_thrashing(&self) -> bool {
        const TIMES_THE_USUAL: f64 = 20.0;
        let Self { arrivals, cases, .. } = self;
        let own = f64::from(arrivals[SUBJECT].next.case) * self.steps_per_case;
        let others: f64 = arrivals[SUBJECT + 1..].iter().map(|it| f64::from(it.next.case)).sum();
        cases.given_up as f64 > 1e5 + TIMES_THE_USUAL * (own + others)
            && arrivals.iter().all(|it| it.source.rounds.is_none())
    }

    fn deadlock(&mut self, case: u32) -> Problem {
        let network = self.program.network;
        let join = self.stages.iter_mut().find_map(|stage| stage.holding(case));
        let step = &network.steps[join.unwrap_or(network.sources[SUBJECT].step)];
        let message = format!(
            "{} keeps some cases for ever: they come by only some of its incoming flows. \
             Make it an exclusive gateway, or split in parallel.",
            step.title
        );
        Problem::error(Element::Node(step.node.clone()), message)
    }
}

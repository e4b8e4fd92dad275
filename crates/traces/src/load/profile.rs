//! Lays the traces of one operation over each other, as one tree of calls with measured times.
//!
//! Calls that a reply makes to the same operation one after another are one visit, and their times
//! add up. Those that it makes at once are visits in separate lanes.

use std::{collections::BTreeMap, ops::Range};

use super::{
    Kind, Nanos, Owner, Span, Spans, Traced,
    measure::peer_name,
    trace::{Reply, Resolved, Wait},
};

/// Only the latest traces are used, which is plenty for a distribution.
const MAX_TRACES: usize = 20_000;
/// Calls beyond this depth, or beyond this many stops, are plain waits.
const MAX_DEPTH: usize = 12;
const MAX_STOPS: usize = 200;
const MAX_LANES: usize = 8;

/// What is called. Without a service it recorded no spans, and is only waited for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub service: Option<String>,
    pub name: String,
}

/// A place in the tree of calls.
#[derive(Debug)]
pub struct Stop {
    pub target: Target,
    /// By visit, the seconds of its own work, or of the wait for it if it has no service.
    pub work: Vec<f64>,
    /// By visit, the seconds that its callers waited beyond its replies.
    pub transit: Vec<f64>,
    /// The calls of all visits.
    pub calls: usize,
    /// When each visit began and ended, by the number of the caller's visit, from the start of that.
    pub visits: BTreeMap<usize, Range<Nanos>>,
    /// The stops that it calls, by target and lane.
    pub callees: BTreeMap<(Target, usize), usize>,
}

/// By instance of one service, the stretches in which it worked on a reply.
pub type Crew<'a> = BTreeMap<&'a Owner, Vec<Range<Nanos>>>;

/// The calls behind one operation. The first stop is the operation itself.
#[derive(Debug)]
pub struct Profile<'a> {
    pub stops: Vec<Stop>,
    /// Its replies, earliest first.
    pub cases: Vec<Range<Nanos>>,
    pub crews: BTreeMap<String, Crew<'a>>,
    /// Messages that were sent without waiting.
    pub messages: usize,
    /// Calls that had no room in the tree.
    pub folded: usize,
}

/// One resolved trace.
struct Trace<'a, 'b> {
    tables: &'a Spans,
    spans: &'a [Span],
    resolved: &'b Resolved,
    /// By the span of a wait, the replies that it waited for.
    answers: BTreeMap<usize, Vec<&'b Reply>>,
}

impl<'a, 'b> Trace<'a, 'b> {
    fn new(tables: &'a Spans, spans: &'a [Span], resolved: &'b Resolved) -> Self {
        let mut answers: BTreeMap<usize, Vec<&Reply>> = BTreeMap::new();
        for reply in resolved.replies.iter().filter(|it| !it.untimed) {
            // A client may hand its call down through others, and the outermost is the one waited for.
            let callers = std::iter::successors(reply.parent, |&it| resolved.families[it].parent);
            let clients = callers.take(MAX_DEPTH).take_while(|&it| spans[it].kind == Kind::Client);
            answers.entry(clients.last().unwrap_or(reply.entry)).or_default().push(reply);
        }
        Self { tables, spans, resolved, answers }
    }

    fn owner(&self, reply: &Reply) -> &'a Owner {
        self.tables.owner_of(self.spans[reply.entry].owner)
    }

    fn target(&self, wait: &Wait) -> Target {
        match self.answers.get(&wait.span).and_then(|replies| replies.first()) {
            Some(reply) => Target {
                service: Some(self.owner(reply).service(false)),
                name: self.tables.text(self.spans[reply.entry].name).to_owned(),
            },
            None => {
                let Span { peer, name, .. } = self.spans[wait.span];
                let name = self.tables.text(if peer == 0 { name } else { peer });
                Target { service: None, name: peer_name(name).to_owned() }
            }
        }
    }
}

fn seconds(time: &Range<Nanos>) -> f64 {
    (time.end - time.start) as f64 / 1e9
}

impl Stop {
    fn new(target: Target) -> Self {
        let (work, transit, visits, callees) = Default::default();
        Self { target, work, transit, calls: 0, visits, callees }
    }
}

impl<'a> Profile<'a> {
    pub fn of(Traced { recording, range }: &'a Traced, service: &str, operation: &str) -> Self {
        let root = Target { service: Some(service.to_owned()), name: operation.to_owned() };
        let (cases, crews) = Default::default();
        let mut profile =
            Self { stops: vec![Stop::new(root)], cases, crews, messages: 0, folded: 0 };
        let is_root = |tables: &Spans, span: &Span| {
            !span.kind.sends()
                && tables.text(span.name) == operation
                && tables.owner_of(span.owner).service(false) == service
        };
        let mut traces = Vec::new();
        for segment in &recording.segments {
            let start = |trace: &[Span]| {
                trace.iter().find(|it| is_root(&segment.spans, it)).map(|it| it.start)
            };
            traces.extend(segment.traces().filter_map(|it| Some((start(it)?, &segment.spans, it))));
        }
        traces.retain(|(start, ..)| range.as_ref().is_none_or(|it| it.contains(start)));
        traces.sort_by_key(|(start, ..)| *start);
        let mut resolved = Resolved::default();
        for &(_, tables, spans) in &traces[traces.len().saturating_sub(MAX_TRACES)..] {
            resolved.resolve(spans);
            let trace = Trace::new(tables, spans, &resolved);
            profile.messages += spans.iter().filter(|it| it.kind == Kind::Producer).count();
            for reply in resolved
                .replies
                .iter()
                .filter(|it| !it.untimed && is_root(tables, &spans[it.entry]))
            {
                profile.cases.push(reply.time.clone());
                profile.stops[0].calls += 1;
                profile.visit(&trace, 0, &[reply], 0);
            }
        }
        profile.cases.sort_by_key(|case| case.start);
        profile
    }

    /// Adds one visit to a stop, made of some replies in a row. It recurses to `MAX_DEPTH` at most.
    fn visit(&mut self, trace: &Trace<'a, '_>, stop: usize, replies: &[&Reply], depth: usize) {
        let (number, mut work) = (self.stops[stop].work.len(), 0.0);
        let mut lanes: BTreeMap<Target, Vec<Vec<&Wait>>> = BTreeMap::new();
        for reply in replies {
            let owner = trace.owner(reply);
            let crew = self.crews.entry(owner.service(false)).or_default();
            crew.entry(owner).or_default().extend(trace.resolved.work(reply));
            work += trace.resolved.self_time(reply) as f64 / 1e9;
            for wait in trace.resolved.waits(reply) {
                let mut target = trace.target(wait);
                let known = self.stops[stop].callees.contains_key(&(target.clone(), 0));
                if depth >= MAX_DEPTH || !known && self.stops.len() >= MAX_STOPS {
                    target = Target { service: None, name: "Other calls".to_owned() };
                    self.folded += 1;
                }
                join_lane(lanes.entry(target).or_default(), wait);
            }
        }
        self.stops[stop].work.push(work);
        let began = replies.iter().map(|reply| reply.time.start).min().unwrap_or(0);
        for (target, lanes) in lanes {
            for (lane, waits) in lanes.iter().enumerate() {
                let callee = self.callee(stop, &target, lane);
                let [first, last] = [waits[0].time.start, waits[waits.len() - 1].time.end];
                let time = first.saturating_sub(began)..last.saturating_sub(began);
                self.stops[callee].visits.insert(number, time);
                self.call(trace, callee, waits, depth + 1);
            }
        }
    }

    fn callee(&mut self, stop: usize, target: &Target, lane: usize) -> usize {
        let next = self.stops.len();
        let callee = *self.stops[stop].callees.entry((target.clone(), lane)).or_insert(next);
        if callee == next {
            self.stops.push(Stop::new(target.clone()));
        }
        callee
    }

    fn call(&mut self, trace: &Trace<'a, '_>, stop: usize, waits: &[&Wait], depth: usize) {
        let waited: f64 = waits.iter().map(|wait| seconds(&wait.time)).sum();
        self.stops[stop].calls += waits.len();
        if self.stops[stop].target.service.is_none() {
            return self.stops[stop].work.push(waited);
        }
        let answers = waits.iter().filter_map(|wait| trace.answers.get(&wait.span));
        let replies: Vec<&Reply> = answers.flatten().copied().collect();
        let answered: f64 = replies.iter().map(|reply| seconds(&reply.time)).sum();
        self.stops[stop].transit.push((waited - answered).max(0.0));
        self.visit(trace, stop, &replies, depth);
    }
}

/// Puts a wait in the first lane that is free by then, or else in the one that is free soonest.
fn join_lane<'a>(lanes: &mut Vec<Vec<&'a Wait>>, wait: &'a Wait) {
    let free_at =
        |lane: &Vec<&Wait>| lane.last().map_or(0, |last| last.time.end).max(wait.time.start);
    let full = lanes.len() >= MAX_LANES;
    match lanes.iter_mut().min_by_key(|lane| free_at(lane)) {
        Some(lane) if full || free_at(lane) == wait.time.start => lane.push(wait),
        _ => lanes.push(vec![wait]),
    }
}

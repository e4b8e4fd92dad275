//! Lays the traces of one operation over each other, as one tree of calls with measured times.
//!
//! Calls that a reply makes to the same operation one after another are one visit, and their times
//! add up. Those that it makes at once are visits in separate lanes.

use std::{collections::BTreeMap, ops::Range};

use slackline_base::{index, index::IndexVec};

use super::{
    Nanos, Owner, SpanKind, Spans, TraceSpan, Traced,
    measure::peer_name,
    trace::{Reply, Resolved, Wait},
};

/// Only the latest traces are used, which is plenty for a distribution.
const MAX_TRACES: usize = 20_000;
/// Calls beyond this depth, or beyond this many sites, are plain waits.
const MAX_DEPTH: usize = 12;
const MAX_SITES: usize = 200;
const MAX_LANES: usize = 8;

index! {
    /// The position of a site in its tree.
    pub SiteIndex
}

/// The site of the operation itself.
pub const ROOT: SiteIndex = SiteIndex::from_raw_unchecked(0);

/// What is called. It has no service if it recorded no spans, and then only the wait for it is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallTarget {
    pub service: Option<String>,
    pub name: String,
}

/// A place in the tree of calls.
#[derive(Debug, Default)]
pub struct CallSite {
    pub target: CallTarget,
    /// For each visit, the seconds of its own work, or of the wait for it if it has no service.
    pub work: Vec<f64>,
    /// For each visit, how many seconds longer its caller waited than its replies took.
    pub transit: Vec<f64>,
    /// The calls of all visits.
    pub calls: usize,
    /// For each visit of the caller that came here, when this began and ended, relative to that visit.
    pub visits: BTreeMap<usize, Range<Nanos>>,
    /// The sites that it calls, by target and lane.
    pub callees: BTreeMap<(CallTarget, usize), SiteIndex>,
}

/// For each instance of one service, the stretches in which it worked on a reply.
pub type WorkByInstance<'a> = BTreeMap<&'a Owner, Vec<Range<Nanos>>>;

/// The calls behind one operation.
#[derive(Debug, Default)]
pub struct CallTree<'a> {
    pub sites: IndexVec<SiteIndex, CallSite>,
    /// Its replies, earliest first.
    pub cases: Vec<Range<Nanos>>,
    pub services: BTreeMap<String, WorkByInstance<'a>>,
    /// Messages that were sent without waiting.
    pub messages: usize,
    /// Calls that had no room in the tree.
    pub folded: usize,
}

/// One resolved trace.
struct ResolvedTrace<'a, 'b> {
    tables: &'a Spans,
    spans: &'a [TraceSpan],
    resolved: &'b Resolved,
    /// By the span of a wait, the replies that it waited for.
    answers: BTreeMap<usize, Vec<&'b Reply>>,
}

impl<'a, 'b> ResolvedTrace<'a, 'b> {
    fn new(tables: &'a Spans, spans: &'a [TraceSpan], resolved: &'b Resolved) -> Self {
        let mut answers: BTreeMap<usize, Vec<&Reply>> = BTreeMap::new();
        for reply in resolved.replies.iter().filter(|it| !it.untimed) {
            // A client may hand its call down through others, and the outermost is the one waited for.
            let callers = std::iter::successors(reply.parent, |&it| resolved.relations[it].parent);
            let clients =
                callers.take(MAX_DEPTH).take_while(|&it| spans[it].kind == SpanKind::Client);
            answers.entry(clients.last().unwrap_or(reply.entry)).or_default().push(reply);
        }
        Self { tables, spans, resolved, answers }
    }

    fn owner(&self, reply: &Reply) -> &'a Owner {
        self.tables.owner_of(self.spans[reply.entry].owner)
    }

    fn target(&self, wait: &Wait) -> CallTarget {
        match self.answers.get(&wait.span).and_then(|replies| replies.first()) {
            Some(reply) => CallTarget {
                service: Some(self.owner(reply).service(false)),
                name: self.tables.text(self.spans[reply.entry].name).to_owned(),
            },
            None => {
                let TraceSpan { peer, name, .. } = self.spans[wait.span];
                let name = self.tables.text(if peer == 0 { name } else { peer });
                CallTarget { service: None, name: peer_name(name).to_owned() }
            }
        }
    }
}

fn seconds(time: &Range<Nanos>) -> f64 {
    (time.end - time.start) as f64 / 1e9
}

impl<'a> CallTree<'a> {
    pub fn of(Traced { recording, range }: &'a Traced, service: &str, operation: &str) -> Self {
        let target = CallTarget { service: Some(service.to_owned()), name: operation.to_owned() };
        let mut tree = Self::default();
        tree.sites.push(CallSite { target, ..CallSite::default() });
        let is_root = |tables: &Spans, span: &TraceSpan| {
            !span.kind.sends()
                && tables.text(span.name) == operation
                && tables.owner_of(span.owner).service(false) == service
        };
        let mut traces = Vec::new();
        for segment in &recording.segments {
            let start = |trace: &[TraceSpan]| {
                trace.iter().find(|it| is_root(&segment.spans, it)).map(|it| it.start)
            };
            traces.extend(segment.traces().filter_map(|it| Some((start(it)?, &segment.spans, it))));
        }
        traces.retain(|(start, ..)| range.as_ref().is_none_or(|it| it.contains(start)));
        traces.sort_by_key(|(start, ..)| *start);
        let mut resolved = Resolved::default();
        for &(_, tables, spans) in &traces[traces.len().saturating_sub(MAX_TRACES)..] {
            resolved.resolve(spans);
            let trace = ResolvedTrace::new(tables, spans, &resolved);
            tree.messages += spans.iter().filter(|it| it.kind == SpanKind::Producer).count();
            let timed = resolved.replies.iter().filter(|it| !it.untimed);
            for reply in timed.filter(|it| is_root(tables, &spans[it.entry])) {
                tree.cases.push(reply.time.clone());
                tree.sites[ROOT].calls += 1;
                tree.visit(&trace, ROOT, &[reply], 0);
            }
        }
        tree.cases.sort_by_key(|case| case.start);
        tree
    }

    /// Adds one visit to a site, made of some replies in a row. It recurses to `MAX_DEPTH` at most.
    fn visit(
        &mut self,
        trace: &ResolvedTrace<'a, '_>,
        site: SiteIndex,
        replies: &[&Reply],
        depth: usize,
    ) {
        let (number, mut work) = (self.sites[site].work.len(), 0.0);
        let mut lanes: BTreeMap<CallTarget, Vec<Vec<&Wait>>> = BTreeMap::new();
        for reply in replies {
            let owner = trace.owner(reply);
            let instances = self.services.entry(owner.service(false)).or_default();
            instances.entry(owner).or_default().extend(trace.resolved.work(reply));
            work += trace.resolved.self_time(reply) as f64 / 1e9;
            for wait in trace.resolved.waits(reply) {
                let mut target = trace.target(wait);
                let known = self.sites[site].callees.contains_key(&(target.clone(), 0));
                if depth >= MAX_DEPTH || !known && self.sites.len() >= MAX_SITES {
                    target = CallTarget { service: None, name: "Other calls".to_owned() };
                    self.folded += 1;
                }
                join_lane(lanes.entry(target).or_default(), wait);
            }
        }
        self.sites[site].work.push(work);
        let began = replies.iter().map(|reply| reply.time.start).min().unwrap_or(0);
        for (target, lanes) in lanes {
            for (lane, waits) in lanes.iter().enumerate() {
                let callee = self.callee(site, &target, lane);
                let [first, last] = [waits[0].time.start, waits[waits.len() - 1].time.end];
                let time = first.saturating_sub(began)..last.saturating_sub(began);
                self.sites[callee].visits.insert(number, time);
                self.call(trace, callee, waits, depth + 1);
            }
        }
    }

    fn callee(&mut self, site: SiteIndex, target: &CallTarget, lane: usize) -> SiteIndex {
        let next = self.sites.next_idx();
        let callee = *self.sites[site].callees.entry((target.clone(), lane)).or_insert(next);
        if callee == next {
            self.sites.push(CallSite { target: target.clone(), ..CallSite::default() });
        }
        callee
    }

    fn call(
        &mut self,
        trace: &ResolvedTrace<'a, '_>,
        site: SiteIndex,
        waits: &[&Wait],
        depth: usize,
    ) {
        let waited: f64 = waits.iter().map(|wait| seconds(&wait.time)).sum();
        self.sites[site].calls += waits.len();
        if self.sites[site].target.service.is_none() {
            return self.sites[site].work.push(waited);
        }
        let answers = waits.iter().filter_map(|wait| trace.answers.get(&wait.span));
        let replies: Vec<&Reply> = answers.flatten().copied().collect();
        let answered: f64 = replies.iter().map(|reply| seconds(&reply.time)).sum();
        self.sites[site].transit.push((waited - answered).max(0.0));
        self.visit(trace, site, &replies, depth);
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

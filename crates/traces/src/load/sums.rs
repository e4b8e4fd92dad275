//! The sums of some traces: the paper's definitions 2 to 11, by object and operation.
//!
//! Invariant: every sum is a whole number, so the order of adding them changes nothing.

use std::{hash::Hash, ops::AddAssign};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use slackline_base::{
    items::is_default,
    units::{Seconds, count},
};

use super::{
    Nanos, SpanKind, Symbol, TraceSpan,
    trace::{Reply, Resolved},
};

/// Declares a struct of whole numbers that adds field by field.
macro_rules! sums {
    ($(#[$outer:meta])* pub struct $name:ident { $($(#[$inner:meta])* pub $field:ident: $type:ty,)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        $(#[$outer])*
        pub struct $name { $($(#[$inner])* pub $field: $type,)* }

        impl AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)*
            }
        }
    };
}

sums! {
    /// How much some traces held, and what was odd about them.
    #[derive(Serialize, Deserialize)]
    #[serde(rename = "Census", default, deny_unknown_fields)]
    pub struct SpanCensus {
        /// Span records, with duplicates and invalid ones.
        pub spans: u64,
        /// Distinct traces.
        pub traces: u64,
        /// Spans that came more than once.
        #[serde(skip_serializing_if = "is_default")]
        pub duplicates: u64,
        /// Spans with bad ids or times.
        #[serde(skip_serializing_if = "is_default")]
        pub rejected: u64,
        /// Spans whose parent never came.
        #[serde(skip_serializing_if = "is_default")]
        pub missing_parents: u64,
        /// Replies that lie partly outside their client's span.
        #[serde(skip_serializing_if = "is_default")]
        pub skewed: u64,
        /// Replies that took longer than their client waited.
        #[serde(skip_serializing_if = "is_default")]
        pub negative_propagation: u64,
        /// Spans without a length.
        #[serde(skip_serializing_if = "is_default")]
        pub untimed: u64,
        /// Server spans that record the same call as another.
        #[serde(skip_serializing_if = "is_default")]
        pub merged: u64,
        /// Objects whose host is not named.
        #[serde(skip_serializing_if = "is_default")]
        pub unknown_hosts: u64,
    }
}

impl SpanCensus {
    /// Each kind of oddity that was found, and what became of it.
    pub fn notes(&self) -> Vec<String> {
        let skewed = "outside the caller's span, as with skewed clocks: only lengths are used";
        let too_long = "longer than the caller's wait: propagation taken as 0";
        let merged = "overlapping another of the same call: merged into one reply";
        let no_host = "with no host name: each is on a node of its own, marked as assumed";
        [
            (self.rejected, "span", "with invalid ids or times: left out"),
            (self.duplicates, "duplicate span", "after the first: left out"),
            (self.missing_parents, "span", "with a missing parent: counted, but on no link"),
            (self.skewed, "reply", skewed),
            (self.negative_propagation, "reply", too_long),
            (self.untimed, "span", "without a length: counted, but not timed"),
            (self.merged, "server span", merged),
            (self.unknown_hosts, "object", no_host),
        ]
        .into_iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, noun, fate)| format!("{} {fate}.", count(number, noun)))
        .collect()
    }
}

sums! {
    /// How many lengths of time there are, and their sum in nanoseconds.
    pub struct Times {
        pub count: u64,
        pub total: u128,
    }
}

impl Times {
    fn of(length: Nanos) -> Self {
        Self { count: 1, total: length.into() }
    }

    pub fn mean(self) -> Option<Seconds> {
        (self.count > 0).then(|| Seconds(self.total as f64 / self.count as f64 / 1e9))
    }
}

sums! {
    /// The replies of one operation.
    pub struct Served {
        pub processing: Times,
        pub self_time: Times,
        pub arrivals: u64,
        pub failed: u64,
    }
}

sums! {
    /// The calls from one object to another.
    pub struct Called {
        pub count: u64,
        pub wait: Times,
        pub propagation: Times,
    }
}

/// Whom a call went to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Callee<O, N> {
    Object(O),
    /// Something that recorded no span, by the name that its caller gave it.
    External(N),
}

/// When the first and the last of some traces began, and when all of them had ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TraceExtent {
    pub first: Nanos,
    pub last: Nanos,
    pub end: Nanos,
}

impl TraceExtent {
    pub fn union(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(|a, b| Self {
            first: a.first.min(b.first),
            last: a.last.max(b.last),
            end: a.end.max(b.end),
        })
    }
}

/// The counts and times of some traces. Objects are keyed by `O`, and names by `N`.
#[derive(Clone, Debug)]
pub struct TraceSums<O = Symbol, N = Symbol> {
    pub served: HashMap<(O, N), Served>,
    pub requests: HashMap<O, u64>,
    pub calls: HashMap<(O, Callee<O, N>), Called>,
    pub census: SpanCensus,
    pub extent: Option<TraceExtent>,
}

impl<O, N> Default for TraceSums<O, N> {
    fn default() -> Self {
        let (served, requests, calls) = Default::default();
        Self { served, requests, calls, census: SpanCensus::default(), extent: None }
    }
}

impl<O: Eq + Hash, N: Eq + Hash> TraceSums<O, N> {
    /// Adds other sums, whose symbols `object` and `name` translate.
    pub fn add(
        &mut self,
        other: &TraceSums,
        object: impl Fn(Symbol) -> O,
        name: impl Fn(Symbol) -> N,
    ) {
        for (&(owner, operation), &served) in &other.served {
            *self.served.entry((object(owner), name(operation))).or_default() += served;
        }
        for (&owner, &requests) in &other.requests {
            *self.requests.entry(object(owner)).or_default() += requests;
        }
        for (&(from, to), &called) in &other.calls {
            let to = match to {
                Callee::Object(owner) => Callee::Object(object(owner)),
                Callee::External(peer) => Callee::External(name(peer)),
            };
            *self.calls.entry((object(from), to)).or_default() += called;
        }
        self.census += other.census;
        self.extent = TraceExtent::union(self.extent, other.extent);
    }
}

impl TraceSums {
    /// How many sums it keeps.
    pub fn size(&self) -> usize {
        self.served.len() + self.requests.len() + self.calls.len()
    }

    /// Counts a trace that began at `start`.
    pub fn count(&mut self, spans: &[TraceSpan], resolved: &Resolved, start: Option<Nanos>) {
        let end = spans.iter().map(|span| span.end).max().unwrap_or(0);
        self.extent = TraceExtent::union(
            self.extent,
            start.map(|it| TraceExtent { first: it, last: it, end }),
        );
        self.census.traces += 1;
        self.census.spans += spans.len() as u64;
        for (span, relation) in spans.iter().zip(&resolved.relations) {
            self.census.untimed += u64::from(span.untimed);
            self.census.merged += u64::from(relation.entry);
            self.census.missing_parents += u64::from(span.parent != 0 && relation.parent.is_none());
            if span.kind.sends() && !relation.delegates {
                *self.requests.entry(span.owner).or_default() += 1;
                if !relation.answered {
                    *self.calls.entry((span.owner, Callee::External(span.peer))).or_default() +=
                        Called { count: 1, wait: wait_of(span), ..Called::default() };
                }
            }
        }
        self.census.merged -= resolved.replies.len() as u64;
        resolved.replies.iter().for_each(|reply| self.count_reply(spans, resolved, reply));
    }

    fn count_reply(&mut self, spans: &[TraceSpan], resolved: &Resolved, reply: &Reply) {
        let entry = &spans[reply.entry];
        *self.served.entry((entry.owner, entry.name)).or_default() += Served {
            processing: Times::of(reply.length()),
            self_time: Times::of(resolved.self_time(reply)),
            arrivals: reply.parent.is_none().into(),
            failed: reply.failed.into(),
        };
        let Some(caller) = reply.parent.map(|parent| &spans[parent]) else { return };
        if !caller.kind.sends() {
            *self.requests.entry(caller.owner).or_default() += 1;
        }
        let mut called = Called { count: 1, wait: wait_of(caller), ..Called::default() };
        if called.wait.count > 0 && !reply.untimed {
            let outside = reply.time.start < caller.start || reply.time.end > caller.end;
            self.census.skewed += u64::from(outside);
            self.census.negative_propagation += u64::from(reply.length() > caller.length());
            called.propagation = Times::of(caller.length().saturating_sub(reply.length()) / 2);
        }
        *self.calls.entry((caller.owner, Callee::Object(entry.owner))).or_default() += called;
    }
}

fn wait_of(caller: &TraceSpan) -> Times {
    let waits = caller.kind == SpanKind::Client && !caller.untimed;
    if waits { Times::of(caller.length()) } else { Times::default() }
}

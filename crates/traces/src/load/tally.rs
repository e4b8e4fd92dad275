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
    Kind, Nanos, Span, Symbol,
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
    #[serde(default, deny_unknown_fields)]
    pub struct Census {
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

impl Census {
    /// Each kind of oddity that was found, and what became of it.
    pub fn notes(&self) -> Vec<String> {
        [
            (self.rejected, "span", "with invalid ids or times: left out"),
            (self.duplicates, "duplicate span", "after the first: left out"),
            (self.missing_parents, "span", "with a missing parent: counted, but on no link"),
            (
                self.skewed,
                "reply",
                "outside the caller's span, as with skewed clocks: only lengths are used",
            ),
            (
                self.negative_propagation,
                "reply",
                "longer than the caller's wait: propagation taken as 0",
            ),
            (self.untimed, "span", "without a length: counted, but not timed"),
            (
                self.merged,
                "server span",
                "overlapping another of the same call: merged into one reply",
            ),
            (
                self.unknown_hosts,
                "object",
                "with no host name: each is on a node of its own, marked as assumed",
            ),
        ]
        .into_iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, noun, fate)| format!("{} {fate}.", count(number, noun)))
        .collect()
    }
}

sums! {
    /// Some lengths of time.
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

/// From the first start of some traces to the last, and to their last end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub first: Nanos,
    pub last: Nanos,
    pub end: Nanos,
}

impl Extent {
    pub fn union(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(|a, b| Self {
            first: a.first.min(b.first),
            last: a.last.max(b.last),
            end: a.end.max(b.end),
        })
    }
}

/// Sums with objects as `O` and names as `N`.
#[derive(Clone, Debug)]
pub struct Tally<O = Symbol, N = Symbol> {
    pub served: HashMap<(O, N), Served>,
    pub requests: HashMap<O, u64>,
    pub calls: HashMap<(O, Callee<O, N>), Called>,
    pub census: Census,
    pub extent: Option<Extent>,
}

impl<O, N> Default for Tally<O, N> {
    fn default() -> Self {
        let (served, requests, calls) = Default::default();
        Self { served, requests, calls, census: Census::default(), extent: None }
    }
}

impl<O: Eq + Hash, N: Eq + Hash> Tally<O, N> {
    /// Adds another tally, whose symbols `object` and `name` translate.
    pub fn add(&mut self, other: &Tally, object: impl Fn(Symbol) -> O, name: impl Fn(Symbol) -> N) {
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
        self.extent = Extent::union(self.extent, other.extent);
    }
}

impl Tally {
    /// How many sums it keeps.
    pub fn size(&self) -> usize {
        self.served.len() + self.requests.len() + self.calls.len()
    }

    /// Counts a trace that began at `start`.
    pub fn count(&mut self, spans: &[Span], resolved: &Resolved, start: Option<Nanos>) {
        let end = spans.iter().map(|span| span.end).max().unwrap_or(0);
        self.extent =
            Extent::union(self.extent, start.map(|it| Extent { first: it, last: it, end }));
        self.census.traces += 1;
        self.census.spans += spans.len() as u64;
        for (span, family) in spans.iter().zip(&resolved.families) {
            self.census.untimed += u64::from(span.untimed);
            self.census.merged += u64::from(family.entry);
            self.census.missing_parents += u64::from(span.parent != 0 && family.parent.is_none());
            if span.kind.sends() && !family.delegates {
                *self.requests.entry(span.owner).or_default() += 1;
                if !family.answered {
                    *self.calls.entry((span.owner, Callee::External(span.peer))).or_default() +=
                        Called { count: 1, wait: wait_of(span), ..Called::default() };
                }
            }
        }
        self.census.merged -= resolved.replies.len() as u64;
        resolved.replies.iter().for_each(|reply| self.count_reply(spans, resolved, reply));
    }

    fn count_reply(&mut self, spans: &[Span], resolved: &Resolved, reply: &Reply) {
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

fn wait_of(caller: &Span) -> Times {
    let waits = caller.kind == Kind::Client && !caller.untimed;
    if waits { Times::of(caller.length()) } else { Times::default() }
}

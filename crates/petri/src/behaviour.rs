//! What a net can do, found by two searches that race.
//!
//! One lists markings one at a time. It finds unboundedness, and suits nets with little
//! concurrency. The other keeps whole sets of them in a decision diagram, and suits the rest.
//! Both are exact and choose the same witness, so the answer does not depend on the winner.

use std::{
    fmt,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use slackline_base::progress::{Cancelled, Progress};

use super::{Count, Rules, listing, symbolic};

/// The stack of the decision diagram's thread. Its operations recurse once for each place.
const STACK: usize = 64 << 20;

/// What to find out, and at what cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The most bytes that the searches may hold.
    pub memory: usize,
    /// Whether to find the transitions that are live.
    pub liveness: bool,
    /// Which searches to run.
    pub method: Method,
}

impl Default for Settings {
    fn default() -> Self {
        Self { memory: 512 << 20, liveness: false, method: Method::Both }
    }
}

/// A way to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Both at once, until either has the whole answer.
    Both,
    /// One marking at a time.
    Listing,
    /// Sets of markings. It never finds a net unbounded.
    Symbolic,
}

/// What is known about a net. Whatever is `None` is unknown or does not apply: nothing is a guess.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Behaviour {
    /// How large its reachability graph is, if that is finite.
    pub size: Option<Size>,
    /// How its tokens grow, if it is unbounded.
    pub pump: Option<Pump>,
    /// Whether some reachable marking enables no transition.
    pub deadlock: Option<bool>,
    /// A shortest run to such a marking. Of several, the one whose transitions come first.
    pub witness: Option<Vec<usize>>,
    /// By place, the most tokens that it ever has.
    pub bounds: Option<Vec<Bound>>,
    /// By transition, whether it can ever fire.
    pub can_fire: Option<Vec<bool>>,
    /// By transition, whether it can always fire again.
    pub is_live: Option<Vec<bool>>,
    /// How many markings were listed one at a time.
    pub listed: usize,
}

/// The size of a reachability graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    /// The reachable markings.
    pub states: Count,
    /// The pairs of such a marking and a transition that it enables.
    pub edges: Count,
    /// The markings that enable none.
    pub deadlocks: Count,
}

/// The proof that a net is unbounded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pump {
    /// A run from the start.
    pub lead: Vec<usize>,
    /// A run that can then be repeated for ever.
    pub round: Vec<usize>,
    /// The places that each round adds to.
    pub growing: Vec<usize>,
}

/// The most tokens that a place ever has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bound {
    /// It has this many in some marking, and never more.
    Finite(u32),
    /// There is no limit.
    Infinite,
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite(tokens) => tokens.fmt(f),
            Self::Infinite => f.pad("unbounded"),
        }
    }
}

impl Behaviour {
    /// Searches the reachable markings of a net.
    pub fn of(rules: &Rules, settings: Settings, progress: &Progress) -> Result<Self, Cancelled> {
        let Settings { memory, liveness, method } = settings;
        let is_settled = AtomicBool::new(false);
        let run = |search: Search, bytes: usize| {
            let mut found = Self::default();
            let budget = Budget { bytes, progress, is_settled: &is_settled };
            if bytes > 0 && search(rules, liveness, budget, &mut found).is_ok() {
                is_settled.store(true, Relaxed);
            }
            found
        };
        let for_sets = match method {
            Method::Both => memory / 4,
            Method::Listing => 0,
            Method::Symbolic => memory,
        };
        let (listed, sets) = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK);
            let sets = thread.spawn_scoped(scope, || run(symbolic::search, for_sets));
            let listed = run(listing::search, memory - for_sets);
            let finish = |sets: std::thread::ScopedJoinHandle<Self>| {
                sets.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            (listed, sets.map(finish).unwrap_or_default())
        });
        progress.check()?;
        Ok(listed.or(sets))
    }

    /// Whether it has finitely many markings.
    pub fn is_bounded(&self) -> Option<bool> {
        self.size.map(|_| true).or(self.pump.as_ref().map(|_| false))
    }

    /// Whether every transition can always fire again.
    pub fn is_all_live(&self) -> Option<bool> {
        let has_dead = self.can_fire.as_ref().is_some_and(|can| can.contains(&false));
        self.is_live.as_ref().map(|live| !live.contains(&false)).or(has_dead.then_some(false))
    }

    fn or(self, other: Self) -> Self {
        Self {
            size: self.size.or(other.size),
            deadlock: self.deadlock.or(other.deadlock),
            witness: self.witness.or(other.witness),
            bounds: self.bounds.or(other.bounds),
            can_fire: self.can_fire.or(other.can_fire),
            is_live: self.is_live.or(other.is_live),
            ..self
        }
    }

    /// Notes that a deadlock is reachable, after which nothing fires again.
    pub(super) fn note_deadlock(&mut self, rules: &Rules) {
        self.deadlock = Some(true);
        self.is_live = Some(vec![false; rules.transitions().len()]);
    }
}

/// Writes down what it finds as it goes, and is `Ok` once no search could find more.
type Search = fn(&Rules, bool, Budget, &mut Behaviour) -> Result<(), Stopped>;

/// What one search may use.
#[derive(Clone, Copy)]
pub(super) struct Budget<'a> {
    pub bytes: usize,
    pub progress: &'a Progress,
    is_settled: &'a AtomicBool,
}

/// A search ran out of room, was cancelled, or lost the race.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stopped;

impl Budget<'_> {
    /// What is left beside so many bytes.
    pub fn less(self, bytes: usize) -> Self {
        Self { bytes: self.bytes.saturating_sub(bytes), ..self }
    }

    /// Fails unless a search that needs so many bytes is to go on.
    pub fn check(&self, bytes: usize) -> Result<(), Stopped> {
        let is_wanted = self.progress.check().is_ok() && !self.is_settled.load(Relaxed);
        (is_wanted && bytes <= self.bytes).then_some(()).ok_or(Stopped)
    }
}

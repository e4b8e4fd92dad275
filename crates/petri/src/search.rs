//! Finds out what a net can do, by running two searches at once until either has the answer.
//!
//! One lists markings one at a time. It finds unboundedness, and suits nets with little
//! concurrency. The other keeps whole sets of them in a decision diagram, and suits the rest.
//! Both are exact and choose the same witness, so the answer does not depend on the winner.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use slackline_base::progress::{Cancelled, Progress};

use crate::{
    Behaviour, FiringRules,
    budget::{SearchBudget, Stopped},
    listing, symbolic,
};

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
    pub method: SearchMethod,
}

impl Default for Settings {
    fn default() -> Self {
        Self { memory: 512 << 20, liveness: false, method: SearchMethod::Both }
    }
}

/// A way to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchMethod {
    /// Both at once, until either has the whole answer.
    Both,
    /// One marking at a time.
    Listing,
    /// Sets of markings. It never finds a net unbounded.
    Symbolic,
}

impl Behaviour {
    /// Searches the reachable markings of a net.
    pub fn of(
        rules: &FiringRules,
        settings: Settings,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let Settings { memory, liveness, method } = settings;
        let is_settled = AtomicBool::new(false);
        let run = |search: SearchFunction, bytes: usize| {
            let mut found = Self::default();
            let budget = SearchBudget { bytes, progress, is_settled: &is_settled };
            if bytes > 0 && search(rules, liveness, budget, &mut found).is_ok() {
                is_settled.store(true, Relaxed);
            }
            found
        };
        let for_sets = match method {
            SearchMethod::Both => memory / 4,
            SearchMethod::Listing => 0,
            SearchMethod::Symbolic => memory,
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

    /// Fills in what this search left unknown from what another found.
    fn or(self, other: Self) -> Self {
        Self {
            size: self.size.or(other.size),
            pump: self.pump.or(other.pump),
            deadlock: self.deadlock.or(other.deadlock),
            witness: self.witness.or(other.witness),
            bounds: self.bounds.or(other.bounds),
            can_fire: self.can_fire.or(other.can_fire),
            is_live: self.is_live.or(other.is_live),
            listed: self.listed,
        }
    }
}

/// A search records its findings as it goes. It returns `Ok` if no search could find more.
type SearchFunction = fn(&FiringRules, bool, SearchBudget, &mut Behaviour) -> Result<(), Stopped>;

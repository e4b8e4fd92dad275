//! What is known about the behaviour of a net: its size, deadlocks, bounds and liveness.

use std::fmt;

use slackline_base::index::{IndexVec, index_vec};

use crate::{Count, FiringRules, PlaceIndex, TransitionIndex};

/// What is known about a net. Whatever is `None` is unknown or does not apply: nothing is a guess.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Behaviour {
    /// How large its reachability graph is, if that is finite.
    pub size: Option<StateSpaceSize>,
    /// How its tokens grow, if it is unbounded.
    pub pump: Option<Pump>,
    /// Whether some reachable marking enables no transition.
    pub deadlock: Option<bool>,
    /// A shortest run to such a marking. A tie goes to the transitions that come first in the net.
    pub witness: Option<Vec<TransitionIndex>>,
    /// By place, the most tokens that it ever has.
    pub bounds: Option<IndexVec<PlaceIndex, TokenBound>>,
    /// By transition, whether it can ever fire.
    pub can_fire: Option<IndexVec<TransitionIndex, bool>>,
    /// By transition, whether it can always fire again.
    pub is_live: Option<IndexVec<TransitionIndex, bool>>,
    /// How many markings were listed one at a time.
    pub listed: usize,
}

/// The size of a reachability graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StateSpaceSize {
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
    pub lead: Vec<TransitionIndex>,
    /// A run that can then be repeated for ever.
    pub round: Vec<TransitionIndex>,
    /// The places that each round adds to.
    pub growing: Vec<PlaceIndex>,
}

/// The most tokens that a place ever has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TokenBound {
    /// It has this many in some marking, and never more.
    Finite(u32),
    /// There is no limit.
    Infinite,
}

impl fmt::Display for TokenBound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite(tokens) => tokens.fmt(f),
            Self::Infinite => f.pad("unbounded"),
        }
    }
}

impl Behaviour {
    /// Whether it has finitely many markings.
    pub fn is_bounded(&self) -> Option<bool> {
        self.size.map(|_| true).or(self.pump.as_ref().map(|_| false))
    }

    /// Whether every transition can always fire again.
    pub fn is_all_live(&self) -> Option<bool> {
        let has_dead = self.can_fire.as_ref().is_some_and(|can| can.contains(&false));
        self.is_live.as_ref().map(|live| !live.contains(&false)).or(has_dead.then_some(false))
    }

    /// Notes that a deadlock is reachable, after which nothing fires again.
    pub(super) fn note_deadlock(&mut self, rules: &FiringRules) {
        self.deadlock = Some(true);
        self.is_live = Some(index_vec![false; rules.transitions().len()]);
    }
}

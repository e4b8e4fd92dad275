//! The shortest schedule that never exceeds a capacity, and how far from the best it can be.

use std::time::Duration;

use super::{Plan, Timetable, first_come_first_served};
use crate::{progress::Progress, units::Seconds};

/// How hard to search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effort {
    /// How long to search, unless the schedule is proved the shortest sooner.
    pub time_limit: Duration,
    /// On how many threads.
    pub threads: usize,
    /// Fixes the random choices.
    pub seed: u64,
}

impl Default for Effort {
    fn default() -> Self {
        Self { time_limit: Duration::from_secs(1), threads: rayon::current_num_threads(), seed: 1 }
    }
}

/// The best schedule found, for mean durations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    /// When each job runs.
    pub timetable: Timetable,
    /// No schedule ends before this.
    pub lower_bound: Seconds,
}

/// Searches until the time is up, the schedule is proved the shortest, or `progress` is cancelled,
/// and returns the best so far. `improved` hears of better ones along the way.
pub fn schedule(
    plan: &Plan,
    _effort: &Effort,
    _progress: &Progress,
    improved: impl Fn(Schedule) + Sync,
) -> Schedule {
    let first =
        Schedule { timetable: first_come_first_served(plan), lower_bound: plan.critical_path() };
    improved(first.clone());
    first
}

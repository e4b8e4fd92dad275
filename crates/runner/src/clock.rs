//! The time of day, and how often to poll.

use std::time::{Duration, SystemTime};

/// How often a waiting thread checks whether it should stop.
pub(super) const TICK: Duration = Duration::from_millis(20);

/// Seconds since 1970.
pub(super) fn wall_clock() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

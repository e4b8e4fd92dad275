//! How far some long work has come, and whether it should stop.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

/// Shared by an engine, which reports to it, and a shell, which reads it and may cancel.
#[derive(Debug, Default)]
pub struct Progress {
    cancelled: Arc<AtomicBool>,
    done: AtomicU64,
    total: AtomicU64,
}

/// The work stopped because it was asked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Cancelled")]
pub struct Cancelled;

impl Progress {
    /// Asks the work to stop soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// A `Progress` for a part of the work. It is cancelled with this one, but counts on its own.
    pub fn unwatched(&self) -> Self {
        Self { cancelled: Arc::clone(&self.cancelled), ..Self::default() }
    }

    /// Fails once [`cancel`](Self::cancel) has been called.
    #[inline]
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Sets how many units of work there are in all, as far as is known now.
    pub fn set_total(&self, units: u64) {
        self.total.store(units, Relaxed);
    }

    /// Starts counting anew, for a stage of so many units.
    pub fn begin(&self, units: u64) {
        self.done.store(0, Relaxed);
        self.set_total(units);
    }

    /// Counts finished units of work.
    #[inline]
    pub fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    /// The part that is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        (self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32).min(1.0)
    }
}

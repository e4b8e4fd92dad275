//! The limits at which a search stops.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use slackline_base::progress::Progress;

/// What one search may use.
#[derive(Clone, Copy)]
pub struct SearchBudget<'a> {
    pub bytes: usize,
    pub progress: &'a Progress,
    /// Whether the other search has already found the whole answer.
    pub is_settled: &'a AtomicBool,
}

/// A search ran out of room, was cancelled, or lost the race.
#[derive(Clone, Copy, Debug)]
pub struct Stopped;

impl SearchBudget<'_> {
    /// The budget that remains while `bytes` are in use elsewhere.
    pub fn less(self, bytes: usize) -> Self {
        Self { bytes: self.bytes.saturating_sub(bytes), ..self }
    }

    /// Fails if `bytes` are more than the budget, or if the answer is no longer wanted.
    pub fn check(&self, bytes: usize) -> Result<(), Stopped> {
        let is_wanted = self.progress.check().is_ok() && !self.is_settled.load(Relaxed);
        if is_wanted && bytes <= self.bytes { Ok(()) } else { Err(Stopped) }
    }
}

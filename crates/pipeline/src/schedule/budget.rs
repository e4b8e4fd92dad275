//! How much of a search's effort is spent, in time or in placements, whichever runs out first.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Instant,
};

use slackline_base::progress::Progress;

use super::ScheduleEffort;

/// The units in which progress is counted.
const STEPS: f64 = 1000.0;
/// Roughly how many jobs a core places in a second. It only sets the length of rounds.
const PLACEMENTS_A_SECOND: f64 = 2e7;

/// A whole search's effort.
pub struct ScheduleBudget<'a> {
    effort: ScheduleEffort,
    progress: &'a Progress,
    began: Instant,
    placed: AtomicU64,
    /// The steps that `progress` has been told of, if it is told.
    reported: Option<AtomicU64>,
}

/// The stretch of a budget that one round may spend, as parts of the whole.
pub struct Allowance<'a> {
    budget: &'a ScheduleBudget<'a>,
    from: f64,
    to: f64,
}

impl<'a> ScheduleBudget<'a> {
    pub fn new(effort: &ScheduleEffort, progress: &'a Progress) -> Self {
        let (began, placed) = (Instant::now(), AtomicU64::new(0));
        Self { effort: *effort, progress, began, placed, reported: None }
    }

    /// Makes `progress` count how much is spent.
    pub fn reporting(self) -> Self {
        self.progress.begin(STEPS as u64);
        Self { reported: Some(AtomicU64::new(0)), ..self }
    }

    pub fn seed(&self) -> u64 {
        self.effort.seed
    }

    pub fn is_spent(&self) -> bool {
        self.spent() >= 1.0
    }

    /// The part that is spent, from 0 to 1. With a limit on placements, time is only a cut-off.
    fn spent(&self) -> f64 {
        let elapsed = self.began.elapsed();
        if elapsed >= self.effort.time_limit || self.progress.check().is_err() {
            return 1.0;
        }
        let spent = match self.effort.placements {
            Some(limit) => (self.placed.load(Relaxed) as f64 / limit as f64).min(1.0),
            None => elapsed.div_duration_f64(self.effort.time_limit),
        };
        if let Some(reported) = &self.reported {
            let steps = (spent * STEPS) as u64;
            self.progress.advance(steps.saturating_sub(reported.fetch_max(steps, Relaxed)));
        }
        spent
    }

    /// The part of the whole that a round takes: 30 ms, then 1 s, then four times the last.
    fn share(&self, round: u32) -> f64 {
        let limit = self.effort.time_limit.as_secs_f64();
        let whole = self.effort.placements.map_or(limit, |it| it as f64 / PLACEMENTS_A_SECOND);
        match round {
            0 => (0.03 / whole).min(0.1),
            _ => (4f64.powf(f64::from(round - 1)) / whole).min(1.0),
        }
    }

    /// What a round of breeding may spend. It takes all the rest if little would be left.
    pub fn round(&self, round: u32) -> Allowance<'_> {
        let (from, share) = (self.spent(), self.share(round));
        let to = if from + 3.0 * share > 1.0 { 1.0 } else { from + share };
        Allowance { budget: self, from, to }
    }

    /// What may be spent after a round, as a part of what the next one takes.
    pub fn after(&self, round: u32, part: f64) -> Allowance<'_> {
        let from = self.spent();
        Allowance { budget: self, from, to: (from + part * self.share(round + 1)).min(1.0) }
    }
}

impl Allowance<'_> {
    /// Counts placements, and returns the part of the allowance that is spent, from 0 to 1.
    pub fn spend(&self, placements: usize) -> f64 {
        self.budget.placed.fetch_add(placements as u64, Relaxed);
        let spent = self.budget.spent();
        if spent >= self.to { 1.0 } else { (spent - self.from) / (self.to - self.from) }
    }

    /// How many placements it has room for, about.
    pub fn placements(&self) -> f64 {
        let ScheduleEffort { time_limit, placements, .. } = self.budget.effort;
        let rate = PLACEMENTS_A_SECOND * rayon::current_num_threads() as f64;
        (self.to - self.from) * placements.map_or(time_limit.as_secs_f64() * rate, |it| it as f64)
    }

    /// Its first half.
    pub fn halved(&self) -> Self {
        Self { to: self.from.midpoint(self.to), ..*self }
    }

    /// Whether it is counted in placements, so that threads must not race for it.
    pub fn is_counted(&self) -> bool {
        self.budget.effort.placements.is_some()
    }
}

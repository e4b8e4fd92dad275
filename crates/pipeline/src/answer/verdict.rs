//! Whether a pipeline fits its window.
//!
//! Invariant: the window, the command line, reports and watches all take it from [`PipelineAnswer::verdict`].

use slackline_base::{estimate::Estimate, units::Seconds, verdict::Verdict};

use super::{PipelineAnswer, SAFE};
use crate::fits;

impl PipelineAnswer {
    /// Whether it ends within its window, where it has one.
    pub fn verdict(&self) -> Option<Verdict> {
        Verdict::judge(self.pipeline.window.map(|it| self.verdict_by_figures(it)), &self.doubts)
    }

    fn verdict_by_figures(&self, window: Seconds) -> Verdict {
        let [earliest, latest] = self.finish_range();
        if self.pipeline.job_that_times_out().is_some() || !fits(earliest, window) {
            return Verdict::Missed;
        }
        let is_safe = match self.chance() {
            // Jobs side by side can fit at their mean durations and still be late in most runs.
            Some(chance) if chance.high < 0.5 => return Verdict::Missed,
            Some(chance) => chance.value >= SAFE,
            None => !self.pipeline.is_random(),
        };
        if is_safe && fits(latest, window) { Verdict::Met } else { Verdict::Open }
    }

    /// The schedule's finish, and that finish scaled to the recorded run. The earlier comes first.
    pub(super) fn finish_range(&self) -> [Seconds; 2] {
        let finish = self.schedule.finish().0;
        let as_recorded = finish * self.pipeline.recorded_ratio.unwrap_or(1.0);
        [finish.min(as_recorded), finish.max(as_recorded)].map(Seconds)
    }

    /// How long a schedule may be for a real run to fit the window, where there is one.
    pub(super) fn longest_that_fits(&self) -> Option<Seconds> {
        let ratio = self.pipeline.recorded_ratio.unwrap_or(1.0).max(1.0);
        Some(Seconds(self.pipeline.window?.0 / ratio))
    }

    /// Whether it ends too late even at mean durations.
    pub(super) fn is_late(&self) -> bool {
        self.longest_that_fits().is_some_and(|longest| !fits(self.schedule.finish(), longest))
    }

    /// The chance of fitting the window, where there is one and durations are random.
    pub fn chance(&self) -> Option<Estimate> {
        Some(self.risk.as_ref()?.chance_within(self.longest_that_fits()?))
    }

    /// Whether it fits the window. None if there is no window, or the verdict is unknown.
    /// Where the verdict is too close to call, mean durations decide.
    pub fn fits(&self) -> Option<bool> {
        match self.verdict()? {
            Verdict::Met => Some(true),
            Verdict::Open => Some(!self.is_late()),
            Verdict::Missed => Some(false),
            Verdict::Unknown => None,
        }
    }

    /// Whether its figures miss the window, or do so in too many runs.
    pub(super) fn is_at_risk(&self) -> bool {
        self.is_late() || self.chance().is_some_and(|it| it.value < SAFE)
    }
}

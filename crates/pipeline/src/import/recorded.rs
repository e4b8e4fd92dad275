//! Compares an imported pipeline with the run that its durations come from.

use slackline_base::{
    progress::Progress,
    units::{Seconds, significant},
    verdict::{Cause, Doubt},
};

use crate::{Pipeline, ScheduleEffort, schedule};

/// The part of a recorded run's length by which a schedule may differ and still reproduce it.
const TOLERANCE: f64 = 0.15;
/// The effort of the search, which is small so that files open quickly.
const PLACEMENTS: u64 = 100_000;

/// Compares the best schedule with a run that took `recorded`. If they are close, the pipeline
/// keeps their ratio. If not, it gets a doubt, in which `remedy` says what may be missing.
pub fn compare(pipeline: &mut Pipeline, recorded: Seconds, remedy: &str) {
    // A pipeline with an error or a missing duration has no verdict to protect.
    let Ok(plan) = pipeline.plan() else { return };
    if recorded.0 <= 0.0 || pipeline.jobs.iter().any(|job| job.duration.is_none()) {
        return;
    }
    let best = schedule(&plan, &ScheduleEffort::placing(PLACEMENTS), &Progress::default(), drop);
    let finish = best.finish();
    if (finish.0 - recorded.0).abs() <= TOLERANCE * recorded.0 {
        // A longer search may find a shorter schedule, but none below the bound.
        let ratio = recorded.0 / best.lower_bound.0;
        pipeline.recorded_ratio = significant(ratio, 6).parse().ok();
    } else {
        let reason = format!(
            "The recorded run took {recorded}, but the best schedule of its jobs takes {finish}."
        );
        pipeline.doubts.push(Doubt::new(Cause::PoorFit, reason, remedy));
    }
}

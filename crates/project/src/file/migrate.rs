//! Brings a project of an earlier format up to today's.

use slackline_base::{
    calendar::DAY,
    random::Distribution,
    verdict::{Cause, Doubt},
};
use slackline_workflow::Workflow;

use crate::{Format, Project};

/// Does nothing to a project that is of today's format.
pub fn migrate(project: &mut Project) {
    if u64::from(project.format) == 1 {
        project.workflows.update(|_| true, from_format_1);
        project.repository.workflows_mut().for_each(keep_gaps_on_the_clock);
    }
    project.format = Format::default();
}

fn from_format_1(workflow: &mut Workflow) {
    keep_gaps_on_the_clock(workflow);
    if !workflow.observed.is_empty() {
        workflow.doubts.push(Doubt::new(
            Cause::PoorFit,
            "The workflow was fitted to a log by a version that did not check whether it reproduces that log.",
            "Calibrate it again, or compare it with the observed times in the plot.",
        ));
    }
}

/// In format 1 every gap between arrivals was on the clock. That stays so where the numbers were
/// made for it: by calibration, by Prosimos, or as a fixed rhythm of days.
fn keep_gaps_on_the_clock(workflow: &mut Workflow) {
    let arrivals = &mut workflow.arrivals;
    let Some(calendar) = &arrivals.calendar else { return };
    let is_rhythm = matches!(arrivals.every, Distribution::Fixed(gap) if gap.0 >= DAY);
    arrivals.on_the_clock |=
        !workflow.observed.is_empty() || calendar.as_str() == "arrivals" || is_rhythm;
}

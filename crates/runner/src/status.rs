//! How a run stands, for whoever watches it.

use slackline_base::{
    items::Id,
    units::{Seconds, count},
};
use slackline_pipeline::{Pipeline, Span, State};

use super::Usage;

/// One moment of a run. Times count from its beginning, or from when it was resumed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// How long it has been going.
    pub now: Seconds,
    /// When its schedule has it end.
    pub planned_finish: Seconds,
    /// When it ends if the jobs that are left take their mean durations.
    pub expected_finish: Seconds,
    /// In the pipeline's order.
    pub jobs: Vec<JobStatus>,
    /// What its user should know. Later moments only add to these.
    pub notes: Vec<String>,
    /// Whether it was told to stop.
    pub is_cancelled: bool,
}

/// How one job stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JobStatus {
    /// Which job it is.
    pub id: Id,
    /// One whose fate is unknown counts as failed.
    pub state: State,
    /// Its last attempt, up to now if that still runs. None if this run has not started it.
    pub span: Option<Span>,
    /// How often this run has started it.
    pub attempts: u32,
    /// What it took, if it was seen to succeed.
    pub usage: Option<Usage>,
    /// Why its last attempt failed, or why it is skipped.
    pub cause: Option<String>,
    /// Whether it may or may not have had its effect.
    pub is_unknown: bool,
}

impl JobStatus {
    /// Its state in a word or two.
    pub fn word(&self) -> &'static str {
        match self.state {
            State::Waiting if self.attempts > 0 => "to retry",
            State::Waiting => "waiting",
            State::Running => "running",
            State::Done if self.attempts == 0 => "done before",
            State::Done => "done",
            State::Failed if self.is_unknown => "unknown",
            State::Failed => "failed",
            State::Skipped => "skipped",
        }
    }
}

impl Status {
    pub(super) fn new(pipeline: &Pipeline, planned_finish: Seconds) -> Self {
        let waiting = |id: &Id| JobStatus { id: id.clone(), ..JobStatus::default() };
        let jobs = pipeline.jobs.iter().map(|job| waiting(&job.id)).collect();
        Self { planned_finish, expected_finish: planned_finish, jobs, ..Self::default() }
    }

    /// How many jobs are in a state.
    pub fn count(&self, state: State) -> usize {
        self.jobs.iter().filter(|job| job.state == state).count()
    }

    /// Whether every job is done.
    pub fn is_success(&self) -> bool {
        self.count(State::Done) == self.jobs.len()
    }

    /// Whether no job runs or waits.
    pub fn is_over(&self) -> bool {
        self.count(State::Waiting) + self.count(State::Running) == 0
    }

    /// How it stands, in two sentences.
    pub fn summary(&self) -> String {
        let Self { now, planned_finish, expected_finish, .. } = self;
        let mut text =
            format!("{} of {} done", self.count(State::Done), count(self.jobs.len(), "job"));
        let others =
            [(State::Running, "running"), (State::Failed, "failed"), (State::Skipped, "skipped")];
        for (state, word) in others.into_iter().filter(|(state, _)| self.count(*state) > 0) {
            text += &format!(", {} {word}", self.count(state));
        }
        match self.is_over() {
            true if self.is_cancelled => format!("{text}. Cancelled after {now}."),
            true => format!("{text}. It took {now}, against {planned_finish} planned."),
            false => format!(
                "{text}. Expected to take {expected_finish}, against {planned_finish} planned."
            ),
        }
    }
}

//! How a run stands, for whoever watches it.

use slackline_base::{
    items::Id,
    units::{Seconds, count},
};
use slackline_pipeline::{ByJob, JobSpan, JobState, Pipeline};

use super::JobUsage;

/// One moment of a run. Times count from its beginning, or from when it was resumed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunStatus {
    /// How long it has been going.
    pub now: Seconds,
    /// When its schedule has it end.
    pub planned_finish: Seconds,
    /// When it ends if the jobs that are left take their mean durations.
    pub expected_finish: Seconds,
    /// How each job stands.
    pub jobs: ByJob<JobStatus>,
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
    pub state: JobState,
    /// Its last attempt, up to now if that still runs. None if this run has not started it.
    pub span: Option<JobSpan>,
    /// How often this run has started it.
    pub attempts: u32,
    /// What it took, if it was seen to succeed.
    pub usage: Option<JobUsage>,
    /// Why its last attempt failed, or why it is skipped.
    pub cause: Option<String>,
    /// Whether it may or may not have had its effect.
    pub is_unknown: bool,
}

impl JobStatus {
    /// Its state in a word or two.
    pub fn word(&self) -> &'static str {
        match self.state {
            JobState::Waiting if self.attempts > 0 => "to retry",
            JobState::Waiting => "waiting",
            JobState::Running => "running",
            JobState::Done if self.attempts == 0 => "done before",
            JobState::Done => "done",
            JobState::Failed if self.is_unknown => "unknown",
            JobState::Failed => "failed",
            JobState::Skipped => "skipped",
        }
    }
}

impl RunStatus {
    pub(super) fn new(pipeline: &Pipeline, planned_finish: Seconds) -> Self {
        let waiting = |id: &Id| JobStatus { id: id.clone(), ..JobStatus::default() };
        let jobs = pipeline.jobs.iter().map(|job| waiting(&job.id)).collect();
        Self { planned_finish, expected_finish: planned_finish, jobs, ..Self::default() }
    }

    /// How many jobs are in a state.
    pub fn count(&self, state: JobState) -> usize {
        self.jobs.iter().filter(|job| job.state == state).count()
    }

    /// Whether every job is done.
    pub fn is_success(&self) -> bool {
        self.count(JobState::Done) == self.jobs.len()
    }

    /// Whether no job runs or waits.
    pub fn is_over(&self) -> bool {
        self.count(JobState::Waiting) + self.count(JobState::Running) == 0
    }

    /// How it stands, in two sentences.
    pub fn summary(&self) -> String {
        let Self { now, planned_finish, expected_finish, .. } = self;
        let mut text =
            format!("{} of {} done", self.count(JobState::Done), count(self.jobs.len(), "job"));
        use JobState::{Failed, Running, Skipped};
        let others = [(Running, "running"), (Failed, "failed"), (Skipped, "skipped")];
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

//! The last run, as its journal tells of it afterwards.

use slackline_base::units::Seconds;
use slackline_pipeline::{JobSpan, JobState, Pipeline};

use super::{
    Journal, Run, RunStatus,
    recovery::{JobFate, RecordedRun},
};

/// The last run of a pipeline.
#[derive(Clone, Debug)]
pub struct LastRun {
    past: RecordedRun,
    /// Whether it has left jobs undone.
    pub is_unfinished: bool,
    /// Whether another program is still at it.
    pub is_under_way: bool,
}

impl LastRun {
    /// None if no run is recorded, or its record cannot be read.
    pub fn read(journal: &Journal, pipeline: &Pipeline) -> Option<Self> {
        let past = RecordedRun::read(journal, *journal.runs().last()?).ok()?;
        let is_unfinished = past.is_unfinished(pipeline);
        Some(Self { is_unfinished, is_under_way: is_unfinished && journal.is_locked(), past })
    }

    /// When and where it began, and how far it got.
    pub fn summary(&self) -> String {
        self.past.summary()
    }

    /// How it left the jobs of a run that is prepared now. Times count from its last resumption.
    pub fn status(&self, run: &Run) -> RunStatus {
        let mut status = RunStatus::new(&run.pipeline, run.timetable.finish());
        for job in &mut status.jobs {
            let Some(record) = self.past.jobs.get(&job.id) else { continue };
            if record.at >= self.past.opened {
                let [start, end] = [record.at, record.ended].map(|at| at - self.past.opened);
                (job.attempts, job.span) = (1, Some(JobSpan { start, end: end.max(start) }));
                status.now = Seconds(status.now.0.max(start).max(end));
            }
            match record.fate {
                JobFate::Done(usage) => (job.state, job.usage) = (JobState::Done, usage),
                JobFate::Open(_) if self.is_under_way => job.state = JobState::Running,
                JobFate::Open(_) => {
                    (job.state, job.is_unknown) = (JobState::Failed, true);
                    job.cause = Some("The run was cut off. Resume it to find out more".to_owned());
                }
                JobFate::Failed => {
                    job.state = JobState::Failed;
                    job.cause = Some("It failed, or was stopped".to_owned());
                }
            }
        }
        status
    }
}

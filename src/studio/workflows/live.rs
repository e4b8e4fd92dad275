//! Keeps the answer up to date with the project. Each edit cancels the work under way.

use std::sync::Arc;

use slackline_base::progress::Cancelled;
use slackline_project::Project;
use slackline_simulation::simulator::Outcome;
use slackline_workflow::{
    Workflow,
    answer::{ChecksAndLoads, Prediction, SimulationResults},
};

use crate::studio::job::{BackgroundJob, Reporter};

#[derive(Default)]
pub struct LivePrediction {
    /// The semantic revision of the project that the job is about.
    revision: Option<u64>,
    job: Option<BackgroundJob<Result<Prediction, Cancelled>>>,
    /// The latest checks and formulas. For a moment after an edit they are those from before it.
    pub checks: Arc<ChecksAndLoads>,
    /// What is known of the project as it is now, once it has been checked.
    pub current: Option<Prediction>,
    /// The latest prediction that had estimates, even if it is from before an edit.
    simulated: Option<Prediction>,
    /// Changes whenever any of the above does.
    pub version: u64,
}

impl LivePrediction {
    /// Starts anew if the project has changed, and takes in what has arrived. Returns a job's failure.
    pub fn follow(
        &mut self,
        context: &egui::Context,
        semantic_revision: u64,
        project: &Project,
        workflow: &Workflow,
    ) -> Option<String> {
        if self.revision != Some(semantic_revision) {
            let (project, workflow) = (project.clone(), workflow.clone());
            self.job = Some(BackgroundJob::streaming(context, move |reporter: &Reporter<_>| {
                let grown = |prediction: &Prediction| reporter.send(Ok(prediction.clone()));
                let (workspace, progress) = (project.workspace(), &reporter.progress);
                reporter.send(Prediction::of(workspace, &workflow, progress, grown));
            }));
            (self.revision, self.current) = (Some(semantic_revision), None);
        }
        while let Some(news) = self.job.as_mut()?.poll() {
            self.version += 1;
            match news {
                Ok(Ok(prediction)) => self.take(prediction),
                Ok(Err(cancelled)) => {
                    self.current.get_or_insert_default().halt = Some(cancelled.into())
                }
                Err(failure) => return Some(failure),
            }
        }
        None
    }

    fn take(&mut self, prediction: Prediction) {
        self.checks = Arc::clone(&prediction.checks);
        if prediction.outcome.is_some() {
            self.simulated = Some(prediction.clone());
        }
        self.current = Some(prediction);
    }

    /// What is known of the project as it is now, or else the checks from before the last edit.
    pub fn prediction(&self) -> Prediction {
        let earlier = || Prediction { checks: Arc::clone(&self.checks), ..Prediction::default() };
        self.current.clone().unwrap_or_else(earlier)
    }

    /// The checks and formulas, once they are for the project as it is now.
    pub fn checked(&self) -> Option<&ChecksAndLoads> {
        Some(&self.current.as_ref()?.checks)
    }

    /// The estimates for the project as it is now.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.current.as_ref()?.outcome.as_deref()
    }

    /// The latest estimates, even if they are stale, with their network.
    pub fn latest(&self) -> Option<SimulationResults<'_>> {
        self.simulated.as_ref()?.results()
    }

    /// How far the work is, while there is any.
    pub fn progress(&self) -> Option<f32> {
        self.job.as_ref().filter(|job| job.is_running()).map(|job| job.progress().fraction())
    }

    pub fn cancel(&self) {
        if let Some(job) = &self.job {
            job.progress().cancel();
        }
    }

    /// Makes the next [`follow`](Self::follow) start again.
    pub fn restart(&mut self) {
        self.revision = None;
    }
}

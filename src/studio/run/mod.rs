//! A real run of a pipeline, in its desk: the question before it, and the jobs while it goes on.
//!
//! Invariant: only the question's Run button starts anything, and what starts is what it showed.

mod question;
mod tab;

use std::sync::Arc;

use egui::Context;

use self::question::{Answer, Question, setup};
use super::{
    desk::{Persistence, Work},
    job::Job,
    scene::{Request, Scene},
};
use crate::{
    answer::{Headline, Outlook},
    pipeline::{Pipeline, Timetable},
    project::{Edit, pipelines::PipelineEdit},
    runner::{Run, RunError, Status, learn},
    units::count,
};

/// The runs of one pipeline.
#[derive(Default)]
pub struct Runs {
    question: Option<Question>,
    latest: Option<Latest>,
    /// Changes whenever [`status`](Self::status) does.
    pub version: u64,
}

/// The run that goes on, or else the last.
struct Latest {
    run: Arc<Run>,
    job: Job<Result<Status, RunError>>,
    status: Option<Status>,
    tab: tab::Memory,
}

impl Runs {
    /// Shows what would run and where, and asks. `timetable` is the best for the pipeline as it is.
    pub fn ask(&mut self, scene: &Scene, pipeline: &Pipeline, timetable: Option<&Timetable>) {
        if self.is_running() {
            return scene.refuse("The pipeline is running");
        }
        match Question::new(scene, pipeline, timetable) {
            Ok(question) => self.question = Some(question),
            Err(error) => scene.ask(Request::Fail(error.to_string())),
        }
    }

    pub fn is_asking(&self) -> bool {
        self.question.is_some()
    }

    /// Shows the question if it is open. True if a run has just begun.
    pub fn float(&mut self, context: &Context, scene: &Scene) -> bool {
        let Some(answer) = self.question.as_mut().and_then(|it| it.show(context, scene)) else {
            return false;
        };
        self.question = None;
        context.memory_mut(|memory| memory.stop_text_input());
        let Answer::Run(run) = answer else { return false };
        let own = Arc::clone(&run);
        let job = Job::streaming(context, move |reporter| {
            reporter.send(own.execute(&reporter.progress, |status| reporter.send(Ok(status))));
        });
        self.latest = Some(Latest { run, job, status: None, tab: tab::Memory::default() });
        self.version += 1;
        true
    }

    /// Takes in the news of the run, before each frame.
    pub fn follow(&mut self, scene: &Scene) {
        let Some(latest) = &mut self.latest else { return };
        while let Some(news) = latest.job.poll() {
            self.version += 1;
            match news {
                Ok(Ok(status)) => latest.status = Some(status),
                Ok(Err(RunError::Cancelled(_))) => {}
                Ok(Err(error)) => scene.ask(Request::Fail(error.to_string())),
                Err(failure) => scene.ask(Request::Fail(failure)),
            }
        }
        self.latest.take_if(|latest| latest.status.is_none() && !latest.job.is_running());
    }

    pub fn is_running(&self) -> bool {
        self.latest.as_ref().is_some_and(|latest| latest.job.is_running())
    }

    /// How the latest run stands. Its jobs are those of [`run`](Self::run), which edits do not reach.
    pub fn status(&self) -> Option<&Status> {
        self.latest.as_ref()?.status.as_ref()
    }

    pub fn run(&self) -> Option<&Run> {
        self.latest.as_ref().map(|latest| &*latest.run)
    }

    pub fn work(&self) -> Option<Work> {
        let progress = self.latest.as_ref().filter(|_| self.is_running())?.job.progress();
        let label = if progress.check().is_ok() { "Running" } else { "Stopping" };
        Some(Work { label, done: progress.fraction() })
    }

    pub fn cancel(&self) {
        self.latest.iter().for_each(|latest| latest.job.progress().cancel());
    }

    /// Forgets a run that is over, so that the desk shows the plan alone again.
    pub fn dismiss(&mut self) {
        self.version += u64::from(self.latest.take_if(|it| !it.job.is_running()).is_some());
    }

    pub fn persistence(&self) -> Persistence {
        match &self.latest {
            _ if self.is_running() => Persistence::Vital("A pipeline is running. Stop it first"),
            Some(_) => Persistence::Kept,
            None => Persistence::Dropped,
        }
    }

    /// The latest run in a sentence.
    pub fn headline(&self) -> Option<Headline> {
        let (status, window) = (self.status()?, self.run()?.pipeline().window);
        let fits = window.map(|window| status.expected_finish <= window);
        let outlook = match fits {
            _ if status.jobs.iter().any(|job| job.cause.is_some()) => Outlook::Bad,
            Some(false) => Outlook::Bad,
            _ if status.is_success() => Outlook::Good,
            _ => Outlook::Plain,
        };
        let window = window.map(|window| format!("The window is {window}."));
        let detail: Vec<String> = window.into_iter().chain(status.notes.last().cloned()).collect();
        Some(Headline::new(outlook, status.summary(), detail.join(" ")))
    }

    /// Makes the durations and demands what the recorded runs measured, as one undoable step.
    pub fn write_back(&mut self, scene: &Scene, pipeline: &Pipeline) {
        let journal =
            self.run().map_or_else(|| setup(scene, pipeline).journal, |it| it.journal().clone());
        match learn(pipeline, &journal) {
            Err(error) => scene.ask(Request::Fail(error.to_string())),
            Ok(learned) if learned.lessons.is_empty() => {
                scene.refuse("No run has measured anything that the pipeline does not have");
            }
            Ok(learned) => {
                let edit = Edit::Pipeline(PipelineEdit::Put(learned.pipeline));
                scene.change("Write back measurements", vec![edit]);
                let figures = count(learned.lessons.len(), "measured figure");
                scene.ask(Request::Confirm(format!("Wrote back {figures}")));
                self.latest.iter_mut().for_each(|it| it.tab.lessons.clone_from(&learned.lessons));
            }
        }
    }
}

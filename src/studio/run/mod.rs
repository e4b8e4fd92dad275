//! A real run of a pipeline, in its editor: the dialog before it, and the jobs while it goes on.
//!
//! Invariant: only the dialog's Run button starts anything, and what starts is what it showed.

mod dialog;
mod tab;

use std::sync::Arc;

use egui::Context;
use slackline_base::units::count;
use slackline_pipeline::{JobTimetable, Pipeline, edit::PipelineEdit};
use slackline_project::Edit;
use slackline_runner::{LastRun, Run, RunError, RunStatus, Setup, learn};
use slackline_view::findings::{Headline, Outlook};

use self::{
    dialog::{RunDecision, RunDialog, quick_timetable, setup},
    tab::TabCache,
};
use super::{
    editor::{Persistence, Work},
    frame::{FrameContext, Request},
    job::BackgroundJob,
};

/// The runs of one pipeline.
#[derive(Default)]
pub struct Runs {
    dialog: Option<RunDialog>,
    latest: Option<LatestRun>,
    /// Whether the journal has been looked at, and whether anything is known to have run.
    has_looked: bool,
    has_run: bool,
    /// Changes whenever [`status`](Self::status) does.
    pub version: u64,
}

/// The run that goes on, or else the last.
struct LatestRun {
    run: Arc<Run>,
    source: StatusSource,
    status: Option<RunStatus>,
    tab: TabCache,
}

/// Where the news of a run comes from.
enum StatusSource {
    Here(BackgroundJob<Result<RunStatus, RunError>>),
    /// An unfinished run from before the pipeline was opened.
    Journal(LastRun),
}

impl LatestRun {
    /// The work behind it, while that goes on in this window.
    fn job(&self) -> Option<&BackgroundJob<Result<RunStatus, RunError>>> {
        match &self.source {
            StatusSource::Here(job) if job.is_running() => Some(job),
            _ => None,
        }
    }
}

impl Runs {
    /// Shows what would run and where, and asks. `timetable` is the best for the pipeline as it is.
    pub fn ask(
        &mut self,
        frame: &FrameContext,
        pipeline: &Pipeline,
        timetable: Option<&JobTimetable>,
    ) {
        if self.is_running() {
            return frame.refuse("The pipeline is running");
        }
        match RunDialog::new(frame, pipeline, timetable) {
            Ok(dialog) => self.dialog = Some(dialog),
            Err(error) => frame.ask(Request::Fail(error.to_string())),
        }
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    /// Shows the dialog if it is open. True if a run has just begun.
    pub fn float(&mut self, context: &Context, frame: &FrameContext) -> bool {
        let Some(answer) = self.dialog.as_mut().and_then(|it| it.show(context, frame)) else {
            return false;
        };
        self.dialog = None;
        context.memory_mut(|memory| memory.stop_text_input());
        let RunDecision::Run(run) = answer else { return false };
        let own = Arc::clone(&run);
        let job = BackgroundJob::streaming(context, move |reporter| {
            reporter.send(own.execute(&reporter.progress, |status| reporter.send(Ok(status))));
        });
        self.has_run = true;
        let source = StatusSource::Here(job);
        self.latest = Some(LatestRun { run, source, status: None, tab: TabCache::default() });
        self.version += 1;
        true
    }

    /// Puts the last run on show, if it did not finish.
    fn recall(&mut self, frame: &FrameContext, pipeline: &Pipeline) {
        let setup = setup(frame, pipeline);
        let Some(last) = LastRun::read(&setup.journal, pipeline) else { return };
        self.has_run = true;
        if !last.is_unfinished {
            return;
        }
        // The variables name passwords to mask. Nothing connects, so it can do without them.
        let environment = |name: &str| std::env::var(name).ok();
        let run =
            Run::prepare(pipeline, setup.clone(), &environment, quick_timetable).or_else(|_| {
                let setup = Setup { database: Some(String::new()), ..setup };
                Run::prepare(pipeline, setup, &|_| None, quick_timetable)
            });
        let Ok(run) = run else { return };
        let (status, tab) = (Some(last.status(&run)), TabCache::default());
        self.latest =
            Some(LatestRun { run: run.into(), source: StatusSource::Journal(last), status, tab });
        self.version += 1;
    }

    /// Takes in the news of the run, before each frame.
    pub fn follow(&mut self, frame: &FrameContext, pipeline: &Pipeline) {
        if !std::mem::replace(&mut self.has_looked, true) {
            self.recall(frame, pipeline);
        }
        let Some(LatestRun { source: StatusSource::Here(job), status, .. }) = &mut self.latest
        else {
            return;
        };
        while let Some(news) = job.poll() {
            self.version += 1;
            match news {
                Ok(Ok(news)) => *status = Some(news),
                Ok(Err(RunError::Cancelled(_))) => {}
                Ok(Err(error)) => frame.ask(Request::Fail(error.to_string())),
                Err(failure) => frame.ask(Request::Fail(failure)),
            }
        }
        if self.latest.take_if(|it| it.status.is_none() && it.job().is_none()).is_some() {
            // It never began, so the run before it is still the last.
            (self.has_looked, self.has_run) = (false, false);
        }
    }

    pub fn is_running(&self) -> bool {
        self.latest.as_ref().is_some_and(|latest| latest.job().is_some())
    }

    /// How the latest run stands. Its jobs are those of [`run`](Self::run), which edits do not reach.
    pub fn status(&self) -> Option<&RunStatus> {
        self.latest.as_ref()?.status.as_ref()
    }

    pub fn run(&self) -> Option<&Run> {
        self.latest.as_ref().map(|latest| &*latest.run)
    }

    pub fn work(&self) -> Option<Work> {
        let progress = self.latest.as_ref()?.job()?.progress();
        let label = if progress.check().is_ok() { "Running" } else { "Stopping" };
        Some(Work { label, done: progress.fraction() })
    }

    pub fn cancel(&self) {
        if let Some(job) = self.latest.as_ref().and_then(LatestRun::job) {
            job.progress().cancel();
        }
    }

    /// Forgets a run that is over, so that the editor shows the plan alone again.
    pub fn dismiss(&mut self) {
        self.version += u64::from(self.latest.take_if(|it| it.job().is_none()).is_some());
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
        if let StatusSource::Journal(last) = &self.latest.as_ref()?.source {
            let detail = |remedy: &str| format!("{}. {remedy}", last.summary());
            return Some(if last.is_under_way {
                let detail = detail("This is how it stood on opening.");
                Headline::new(Outlook::Plain, "Another program is running it.", detail)
            } else {
                let detail = detail("In the Run tab, resume it or go back to the plan.");
                Headline::new(Outlook::Bad, "The last run did not finish.", detail)
            });
        }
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
    pub fn write_back(&mut self, frame: &FrameContext, pipeline: &Pipeline) {
        let journal =
            self.run().map_or_else(|| setup(frame, pipeline).journal, |it| it.journal().clone());
        match learn(pipeline, &journal) {
            Err(error) => frame.ask(Request::Fail(error.to_string())),
            Ok(learned) if learned.lessons.is_empty() => {
                frame.refuse("No run has measured anything that the pipeline does not have");
            }
            Ok(learned) => {
                let edit = Edit::Pipeline(PipelineEdit::Put(learned.pipeline));
                frame.change("Write back measurements", vec![edit]);
                let figures = count(learned.lessons.len(), "measured figure");
                frame.ask(Request::Confirm(format!("Wrote back {figures}")));
                if let Some(latest) = &mut self.latest {
                    latest.tab.lessons = learned.lessons;
                }
            }
        }
    }
}

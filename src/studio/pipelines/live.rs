//! The check and the answer, kept up with every edit.

use std::time::Duration;

use egui::Context;
use slackline_base::{problem::Problem, verdict::Doubt};
use slackline_pipeline::{
    JobTimetable, Pipeline, ScheduleEffort,
    answer::{AnswerSettings, PipelineAnswer, obstacle},
};

use crate::studio::{
    editor::{Seen, Work},
    frame::FrameContext,
    job::{Answering, Reporter},
};

/// How long a search takes that the user asks for.
const LONGER: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct LiveAnswer {
    pub problems: Vec<Problem>,
    pub doubts: Vec<Doubt>,
    /// Whether nothing stands in the way of a schedule.
    can_schedule: bool,
    checked: Seen<u64>,
    /// Counts the checks, and the longer searches since the last.
    checks: u64,
    searches: u64,
    /// The check that `answering` is about.
    asked: u64,
    answering: Answering<[u64; 2], PipelineAnswer>,
}

impl LiveAnswer {
    /// Checks the pipeline if its meaning has changed. The answer is then no longer fresh.
    pub fn check(&mut self, frame: &FrameContext, pipeline: &Pipeline) {
        if self.checked.changed(frame.history.semantic_revision()) {
            let problems = pipeline.check().problems;
            self.can_schedule = obstacle(pipeline, &problems).is_none();
            self.doubts = pipeline.doubts();
            (self.problems, self.checks, self.searches) = (problems, self.checks + 1, 0);
        }
    }

    /// Takes in news, and starts on the answer to the last check.
    pub fn follow(&mut self, context: &Context, frame: &FrameContext, pipeline: &Pipeline) {
        let searches = self.searches;
        let known = self.fresh().filter(|_| searches > 0).cloned();
        self.asked = self.checks;
        self.answering.follow(context, frame, [self.checks, searches], || {
            let pipeline = pipeline.clone();
            let effort = (searches > 0)
                .then(|| ScheduleEffort { seed: 1 + searches, ..ScheduleEffort::lasting(LONGER) });
            let settings = AnswerSettings { effort, known, ..AnswerSettings::default() };
            move |reporter: &Reporter<PipelineAnswer>| {
                // Each step is sent as it is done, and `check` has the problems already.
                let mut send = |answer| reporter.send(answer);
                let _ =
                    PipelineAnswer::of(&pipeline, &settings, &reporter.progress, Some(&mut send));
            }
        });
    }

    /// Changes whenever the problems or the answer do.
    pub fn version(&self) -> u64 {
        self.checks + self.answering.version
    }

    /// Changes whenever the pipeline's meaning does.
    pub fn checks(&self) -> u64 {
        self.checks
    }

    /// The answer so far for the pipeline as it is.
    pub fn fresh(&self) -> Option<&PipelineAnswer> {
        self.answering.fresh().filter(|_| self.asked == self.checks)
    }

    /// The same, or else the last one before an edit, unless no new one can follow.
    pub fn latest(&self) -> Option<&PipelineAnswer> {
        if self.can_schedule { self.answering.latest() } else { None }
    }

    /// The answer once its search has ended.
    pub fn settled(&self) -> Option<&PipelineAnswer> {
        self.fresh().filter(|answer| answer.unplanned.is_some())
    }

    pub fn timetable(&self) -> Option<&JobTimetable> {
        self.fresh().map(|answer| &answer.best.timetable)
    }

    pub fn work(&self) -> Option<Work> {
        let is_searching = self.settled().is_none() || self.searches > 0;
        self.answering.work(if is_searching { "Scheduling" } else { "Trying changes" })
    }

    /// Whether the work on the last edit has ended.
    pub fn is_at_rest(&self) -> bool {
        self.asked == self.checks && self.work().is_none()
    }

    pub fn search_longer(&mut self) {
        self.searches += 1;
    }

    pub fn cancel(&self) {
        self.answering.cancel();
    }
}

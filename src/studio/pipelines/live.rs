//! The check and the answer, kept up with every edit.

use std::time::Duration;

use egui::Context;
use slackline_base::{problem::Problem, progress::Cancelled, verdict::Doubt};
use slackline_pipeline::{
    Checked, Effort, Pipeline, Plan, Timetable,
    answer::{Answer, obstacle},
};

use crate::studio::{
    editor::{Seen, Work},
    frame::FrameContext,
    job::{Answering, Reporter},
};

/// How long a search takes that the user asks for.
const LONGER: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Live {
    pub problems: Vec<Problem>,
    pub doubts: Vec<Doubt>,
    /// There is none while something stands in the way of a schedule.
    plan: Option<Plan>,
    checked: Seen<u64>,
    /// Counts the checks, and the longer searches since the last.
    checks: u64,
    searches: u64,
    /// The check that `answering` is about.
    asked: u64,
    answering: Answering<[u64; 2], Answer>,
}

impl Live {
    /// Checks the pipeline if its meaning has changed. The answer is then no longer fresh.
    pub fn check(&mut self, frame: &FrameContext, pipeline: &Pipeline) {
        if self.checked.changed(frame.history.semantic_revision()) {
            let Checked { plan, problems } = pipeline.check();
            self.plan = plan.filter(|_| obstacle(pipeline, &problems).is_none());
            self.doubts = pipeline.doubts();
            (self.problems, self.checks, self.searches) = (problems, self.checks + 1, 0);
        }
    }

    /// Takes in news, and starts on the answer to the last check.
    pub fn follow(&mut self, context: &Context, frame: &FrameContext, pipeline: &Pipeline) {
        let (plan, searches) = (self.plan.clone(), self.searches);
        let known = self.fresh().filter(|_| searches > 0).cloned();
        self.asked = self.checks;
        self.answering.follow(context, frame, [self.checks, searches], || {
            let pipeline = pipeline.clone();
            move |reporter: &Reporter<Answer>| {
                let Some(plan) = plan else { return };
                let effort = match searches {
                    0 => Effort::steady(&plan),
                    _ => Effort { seed: 1 + searches, ..Effort::lasting(LONGER) },
                };
                // Whoever cancels keeps what has been sent so far.
                let _ = work_out((&pipeline, &plan), &effort, known, reporter);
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
    pub fn fresh(&self) -> Option<&Answer> {
        self.answering.fresh().filter(|_| self.asked == self.checks)
    }

    /// The same, or else the last one before an edit, unless no new one can follow.
    pub fn latest(&self) -> Option<&Answer> {
        self.plan.as_ref().and(self.answering.latest())
    }

    /// The answer once its search has ended.
    pub fn settled(&self) -> Option<&Answer> {
        self.fresh().filter(|answer| answer.unplanned.is_some())
    }

    pub fn timetable(&self) -> Option<&Timetable> {
        self.fresh().map(|answer| &answer.best.timetable)
    }

    pub fn work(&self) -> Option<Work> {
        let is_searching = self.settled().is_none() || self.searches > 0;
        self.answering.work(if is_searching { "Scheduling" } else { "Trying changes" })
    }

    /// Whether no more is to come of the last edit.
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

/// Reports each better schedule, then the risk, then the what-ifs. None is worse than `known`.
fn work_out(
    subject: (&Pipeline, &Plan),
    effort: &Effort,
    known: Option<Answer>,
    reporter: &Reporter<Answer>,
) -> Result<(), Cancelled> {
    let progress = &*reporter.progress;
    let to_beat = known.as_ref().map(|it| it.schedule.finish());
    let is_better = |answer: &Answer| to_beat.is_none_or(|it| answer.schedule.finish() < it);
    known.iter().for_each(|known| reporter.send(known.clone()));
    let mut improved =
        |better| Some(better).filter(is_better).into_iter().for_each(|it| reporter.send(it));
    let found = Answer::search(subject, effort, progress, Some(&mut improved));
    let mut answer =
        known.filter(|it| it.schedule.finish() < found.schedule.finish()).unwrap_or(found);
    reporter.send(answer.clone());
    let seed = Effort::default().seed;
    answer.add_risk(None, seed, progress)?;
    reporter.send(answer.clone());
    answer.add_what_if(seed, progress)?;
    reporter.send(answer);
    Ok(())
}

//! What is known about a pipeline: its best schedule, what sets the finish, and what would help.

mod exhibits;
mod gantt;
mod marks;
mod verdict;
mod words;

use std::sync::Arc;

pub use gantt::{Gantt, GanttRows};
pub use marks::{ActualJob, ActualRun, marks};
use slackline_base::{
    problem::Problem,
    progress::{Cancelled, Progress},
    reading::{Measure, Reading},
    units::Seconds,
    verdict::Doubt,
};
use slackline_view::{chart::Exhibit, findings::Findings};
pub use words::{lack_in_words, obstacle};

use crate::{
    ByJob, ChainLink, JobIndex, JobTimetable, Part, Pipeline, PipelineCheck, PipelinePlan,
    ResourceIndex, Risk, Schedule, ScheduleEffort, WhatIfStudy, schedule::schedule_and_compare,
};

/// The chance of fitting the window that counts as safe.
const SAFE: f64 = 0.9;

/// A timetable with its reasons.
#[derive(Clone, Debug)]
pub struct ExplainedTimetable {
    /// When each job runs.
    pub timetable: JobTimetable,
    /// The jobs that set the finish.
    pub chain: Vec<ChainLink>,
    /// How far each job can slip.
    pub slack: ByJob<Seconds>,
}

impl ExplainedTimetable {
    fn new(plan: &PipelinePlan, timetable: JobTimetable) -> Arc<Self> {
        Arc::new(Self { chain: timetable.chain(plan), slack: timetable.slack(plan), timetable })
    }

    /// For each job, whether it is on the chain.
    pub fn on_chain(&self) -> ByJob<bool> {
        let mut on_chain = ByJob::from_vec(vec![false; self.slack.len()]);
        self.chain.iter().for_each(|link| on_chain[link.job] = true);
        on_chain
    }

    /// How long the jobs of the chain are ready but wait for a resource, in all.
    pub fn wait_for(&self, resource: ResourceIndex) -> Seconds {
        let waits = self.chain.iter().filter_map(|link| link.wait).filter(|it| it.0 == resource);
        Seconds(waits.fold(0.0, |sum, (_, time)| sum + time.0))
    }
}

/// A pipeline's answer, as far as it has been worked out. A clone is cheap.
#[derive(Clone, Debug)]
pub struct PipelineAnswer {
    /// What it is about.
    pub pipeline: Pipeline,
    /// The same, as the engines read it.
    pub plan: PipelinePlan,
    /// What the check found. None of it is an error.
    pub problems: Arc<[Problem]>,
    /// What keeps the figures from being trusted.
    pub doubts: Arc<[Doubt]>,
    /// The shortest schedule found.
    pub schedule: Arc<Schedule>,
    /// The reasons for it.
    pub best: Arc<ExplainedTimetable>,
    /// First come, first served. It is there once the search has ended.
    pub unplanned: Option<Arc<ExplainedTimetable>>,
    /// What random durations do, where there are any.
    pub risk: Option<Arc<Risk>>,
    /// What would help.
    pub what_if: Option<Arc<WhatIfStudy>>,
}

/// When an answer goes on to try other capacities and faster jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TryChanges {
    /// The answer ends with the risk.
    Never,
    /// Only if the window is missed, or often is.
    IfAtRisk,
    /// Whatever the verdict is.
    Always,
}

/// How much work goes into an answer.
#[derive(Clone, Debug)]
pub struct AnswerSettings {
    /// How hard to search for the schedule. The default is [`ScheduleEffort::steady`].
    pub effort: Option<ScheduleEffort>,
    /// How many runs to play where durations are random. The default is [`Risk::usual_runs`].
    pub runs: Option<usize>,
    /// Fixes the random durations.
    pub seed: u64,
    /// When to try other capacities and faster jobs.
    pub try_changes: TryChanges,
    /// Whether to schedule a pipeline even if none of its jobs has a duration.
    pub allows_untimed: bool,
    /// An earlier answer for the same pipeline, which is kept if its schedule stays the shortest.
    pub known: Option<PipelineAnswer>,
}

impl Default for AnswerSettings {
    fn default() -> Self {
        let try_changes = TryChanges::Always;
        Self { effort: None, runs: None, seed: 1, try_changes, allows_untimed: false, known: None }
    }
}

impl PipelineAnswer {
    /// Checks a pipeline, searches for its schedule, plays random runs, and tries changes.
    /// `grown` hears of each step. If the work is cancelled, the answer is what was found so far.
    /// If there can be no schedule, the error holds the problems, which [`obstacle`] explains.
    pub fn of(
        pipeline: &Pipeline,
        settings: &AnswerSettings,
        progress: &Progress,
        mut grown: Option<&mut dyn FnMut(Self)>,
    ) -> Result<Self, Vec<Problem>> {
        let PipelineCheck { plan, problems } = pipeline.check();
        let is_allowed = settings.allows_untimed || obstacle(pipeline, &problems).is_none();
        let (Some(plan), true) = (plan, is_allowed) else { return Err(problems) };
        let problems: Arc<[Problem]> = problems.into();
        let doubts: Arc<[Doubt]> = pipeline.doubts().into();
        let answer_with = |schedule: Schedule| Self {
            pipeline: pipeline.clone(),
            plan: plan.clone(),
            problems: problems.clone(),
            doubts: doubts.clone(),
            best: ExplainedTimetable::new(&plan, schedule.timetable.clone()),
            schedule: Arc::new(schedule),
            unplanned: None,
            risk: None,
            what_if: None,
        };
        // Explaining a schedule takes time, so it is done only if somebody is listening.
        let is_watched = grown.is_some();
        let mut tell = |answer: &Self| {
            if let Some(grown) = &mut grown {
                grown(answer.clone());
            }
        };

        let known = settings.known.as_ref();
        if let Some(known) = known {
            tell(known);
        }
        let effort = settings.effort.unwrap_or_else(|| ScheduleEffort::steady(&plan));
        let (best, unplanned) = schedule_and_compare(&plan, &effort, progress, |better| {
            if is_watched && known.is_none_or(|it| better.finish() < it.schedule.finish()) {
                tell(&answer_with(better));
            }
        });
        let mut answer = match known {
            Some(known) if known.schedule.finish() < best.finish() => known.clone(),
            _ => Self {
                unplanned: Some(ExplainedTimetable::new(&plan, unplanned)),
                ..answer_with(best)
            },
        };
        tell(&answer);
        // Cancelling keeps the parts that are done, and the caller sees it in `progress`.
        let _ = answer.add_risk_and_what_if(settings, progress, tell);
        Ok(answer)
    }

    fn add_risk_and_what_if(
        &mut self,
        settings: &AnswerSettings,
        progress: &Progress,
        mut tell: impl FnMut(&Self),
    ) -> Result<(), Cancelled> {
        progress.check()?;
        let (subject, seed) = ((&self.pipeline, &self.plan), settings.seed);
        if self.pipeline.is_random() {
            let runs = settings.runs.unwrap_or(Risk::usual_runs(self.plan.len()));
            let risk = Risk::simulate(subject, &self.order(), runs, seed, progress)?;
            self.risk = Some(Arc::new(risk));
            tell(self);
        }
        let when = settings.try_changes;
        if when == TryChanges::Always || when == TryChanges::IfAtRisk && self.is_at_risk() {
            let mut what_if =
                WhatIfStudy::study(&self.plan, &self.schedule, self.longest_that_fits(), progress)?;
            what_if.add_chances(subject, seed, progress)?;
            self.what_if = Some(Arc::new(what_if));
            tell(self);
        }
        Ok(())
    }

    /// The jobs in the order in which they should queue.
    pub fn order(&self) -> Vec<JobIndex> {
        self.best.timetable.order(&self.plan)
    }

    /// Its figures, for watches. A run in which a job times out never finishes.
    pub fn readings(&self) -> Vec<Reading> {
        let (pipeline, timetable) = (&self.pipeline, &self.best.timetable);
        let [_, latest] = self.finish_range();
        let finish = if pipeline.job_that_times_out().is_some() { f64::INFINITY } else { latest.0 };
        let mut readings =
            vec![Reading::new(Measure::Finish, pipeline.id.clone(), pipeline.label(), finish)];
        for (job, span) in pipeline.jobs.iter().zip(&timetable.spans) {
            let key = Part::Job(job.id.clone()).key();
            readings.push(Reading::new(Measure::JobEnd, key, job.label(), span.end));
        }
        for (number, it) in pipeline.indexed_resources() {
            let (key, load) =
                (Part::Resource(it.id.clone()).key(), timetable.utilization(&self.plan, number));
            readings.push(Reading::new(Measure::Utilization, key, it.label(), load));
        }
        if let Some(chance) = self.chance() {
            let (id, label) = (pipeline.id.clone(), pipeline.label());
            readings.push(Reading::new(Measure::ShareWithinDeadline, id, label, chance.value));
        }
        readings
    }
}

/// A pipeline's whole answer, as a report shows it.
pub fn findings(pipeline: &Pipeline, progress: &Progress) -> Result<Findings, Cancelled> {
    let answer = match PipelineAnswer::of(pipeline, &AnswerSettings::default(), progress, None) {
        Ok(answer) => answer,
        Err(problems) => {
            return Ok(Findings {
                headline: obstacle(pipeline, &problems).unwrap_or_default(),
                overlay: marks(pipeline, &problems, None, None),
                assumptions: problems.iter().map(ToString::to_string).collect(),
                ..Findings::default()
            });
        }
    };
    progress.check()?;
    let mut exhibits = vec![Exhibit::Chart(Gantt::whole(&answer).chart(&answer).0)];
    exhibits.extend(answer.what_if_exhibits().into_iter().chain(answer.risk_exhibits()));
    exhibits.extend(
        [answer.resource_table(), answer.chain_table(), answer.job_table()].map(Exhibit::Table),
    );

    Ok(Findings {
        headline: answer.headline(),
        overlay: marks(pipeline, &answer.problems, Some(&answer), None),
        exhibits,
        assumptions: answer.assumptions(),
        readings: answer.readings(),
    })
}

//! What is known about a pipeline: its best schedule, what sets the finish, and what would help.

mod exhibits;
mod gantt;
mod marks;
mod verdict;
mod words;

use std::sync::Arc;

pub use gantt::{Gantt, Rows};
pub use marks::{Actual, JobActual, marks};
use slackline_base::{
    progress::{Cancelled, Progress},
    reading::{Measure, Reading},
    units::Seconds,
    verdict::Doubt,
};
use slackline_view::{chart::Exhibit, findings::Findings};
pub use words::{lack_in_words, obstacle};

use crate::{
    Checked, Effort, Link, Part, Pipeline, Plan, Risk, Schedule, Timetable, WhatIf,
    schedule_and_compare,
};

/// The chance of fitting the window that counts as safe.
const SAFE: f64 = 0.9;

/// A timetable with its reasons.
#[derive(Clone, Debug)]
pub struct Explained {
    /// When each job runs.
    pub timetable: Timetable,
    /// The jobs that set the finish.
    pub chain: Vec<Link>,
    /// How far each job can slip.
    pub slack: Vec<Seconds>,
}

impl Explained {
    fn new(plan: &Plan, timetable: Timetable) -> Arc<Self> {
        Arc::new(Self { chain: timetable.chain(plan), slack: timetable.slack(plan), timetable })
    }

    /// For each job, whether it is on the chain.
    pub fn on_chain(&self) -> Vec<bool> {
        let mut on_chain = vec![false; self.slack.len()];
        self.chain.iter().for_each(|link| on_chain[link.job] = true);
        on_chain
    }

    /// How long the jobs of the chain are ready but wait for a resource, in all.
    pub fn wait_for(&self, resource: usize) -> Seconds {
        let waits = self.chain.iter().filter_map(|link| link.wait).filter(|it| it.0 == resource);
        Seconds(waits.fold(0.0, |sum, (_, time)| sum + time.0))
    }
}

/// A pipeline's answer, as far as it has been worked out. A clone is cheap.
#[derive(Clone, Debug)]
pub struct Answer {
    /// What it is about.
    pub pipeline: Pipeline,
    /// The same, by number.
    pub plan: Plan,
    /// What keeps the figures from being trusted.
    pub doubts: Arc<[Doubt]>,
    /// The shortest schedule found.
    pub schedule: Arc<Schedule>,
    /// The reasons for it.
    pub best: Arc<Explained>,
    /// First come, first served. It is there once the search has ended.
    pub unplanned: Option<Arc<Explained>>,
    /// What random durations do, where there are any.
    pub risk: Option<Arc<Risk>>,
    /// What would help.
    pub what_if: Option<Arc<WhatIf>>,
}

impl Answer {
    /// Searches for the schedule of `pipeline`, whose plan is `plan`. `improved` hears of answers
    /// on the way. If the search is cancelled, the answer is the best so far.
    pub fn search(
        (pipeline, plan): (&Pipeline, &Plan),
        effort: &Effort,
        progress: &Progress,
        mut improved: Option<&mut dyn FnMut(Self)>,
    ) -> Self {
        let doubts: Arc<[Doubt]> = pipeline.doubts().into();
        let answer = |schedule: Schedule| Self {
            doubts: doubts.clone(),
            pipeline: pipeline.clone(),
            plan: plan.clone(),
            best: Explained::new(plan, schedule.timetable.clone()),
            schedule: Arc::new(schedule),
            unplanned: None,
            risk: None,
            what_if: None,
        };
        let report =
            |better| improved.iter_mut().zip([better]).for_each(|(hear, it)| hear(answer(it)));
        let (best, unplanned) = schedule_and_compare(plan, effort, progress, report);
        Self { unplanned: Some(Explained::new(plan, unplanned)), ..answer(best) }
    }

    /// Plays runs with random durations, if the pipeline has any.
    pub fn add_risk(
        &mut self,
        runs: Option<usize>,
        seed: u64,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        if self.pipeline.is_random() {
            let runs = runs.unwrap_or_else(|| Risk::usual_runs(&self.plan));
            let risk =
                Risk::simulate((&self.pipeline, &self.plan), &self.order(), runs, seed, progress)?;
            self.risk = Some(Arc::new(risk));
        }
        Ok(())
    }

    /// Tries other capacities and faster jobs.
    pub fn add_what_if(&mut self, seed: u64, progress: &Progress) -> Result<(), Cancelled> {
        let mut what_if =
            WhatIf::study(&self.plan, &self.schedule, self.longest_that_fits(), progress)?;
        what_if.add_chances((&self.pipeline, &self.plan), seed, progress)?;
        self.what_if = Some(Arc::new(what_if));
        Ok(())
    }

    /// The jobs in the order in which they should queue.
    pub fn order(&self) -> Vec<usize> {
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
        for (number, it) in pipeline.resources.iter().enumerate() {
            let (key, load) =
                (Part::Resource(it.id.clone()).key(), timetable.utilization(&self.plan, number));
            readings.push(Reading::new(Measure::Utilization, key, it.label(), load));
        }
        let chance = self.chance().map(|it| it.value);
        let reading = |it| {
            Reading::new(Measure::ShareWithinDeadline, pipeline.id.clone(), pipeline.label(), it)
        };
        readings.extend(chance.map(reading));
        readings
    }
}

/// All there is to say about it.
pub fn findings(pipeline: &Pipeline, progress: &Progress) -> Result<Findings, Cancelled> {
    let Checked { plan, problems } = pipeline.check();
    let mut assumptions: Vec<String> = problems.iter().map(ToString::to_string).collect();
    let (None, Some(plan)) = (obstacle(pipeline, &problems), plan) else {
        return Ok(Findings {
            headline: obstacle(pipeline, &problems).unwrap_or_default(),
            overlay: marks(pipeline, &problems, None, None),
            assumptions,
            ..Findings::default()
        });
    };
    let effort = Effort::steady(&plan);
    let mut answer = Answer::search((pipeline, &plan), &effort, progress, None);
    answer.add_risk(None, effort.seed, progress)?;
    answer.add_what_if(effort.seed, progress)?;
    let mut exhibits = vec![Exhibit::Chart(Gantt::whole(&answer).chart(&answer).0)];
    exhibits.extend(answer.what_if_exhibits().into_iter().chain(answer.risk_exhibits()));
    exhibits.extend(
        [answer.resource_table(), answer.chain_table(), answer.job_table()].map(Exhibit::Table),
    );
    assumptions.extend(answer.assumptions());
    let overlay = marks(pipeline, &problems, Some(&answer), None);
    Ok(Findings {
        headline: answer.headline(),
        overlay,
        exhibits,
        assumptions,
        readings: answer.readings(),
    })
}

//! What more tokens or faster jobs would do to the finish, for mean durations.
//!
//! Each trial is a short search that starts from a schedule which still holds, so more capacity or
//! a faster job never comes out worse. Its effort is counted in placements, so answers repeat.

use rayon::prelude::*;
use slackline_base::{
    progress::{Cancelled, Progress},
    units::Seconds,
};

use super::{
    ByJob, ByResource, JobIndex, Pipeline, PipelinePlan, Resource, ResourceIndex, Risk, Schedule,
    ScheduleEffort, TokenDemand, Tokens, fits, schedule::reschedule,
};

/// The steps of a curve, on each side of the present capacity.
const STEPS_BELOW: u32 = 3;
const STEPS_ABOVE: u32 = 6;
/// How many jobs are tried at a higher speed.
const TRIED_JOBS: usize = 12;

/// What other capacities and faster jobs would do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WhatIfStudy {
    /// By resource, each changed alone.
    pub resources: ByResource<CapacityStudy>,
    /// Capacities that fit the window together, where no resource alone does.
    pub together: Option<ByResource<Tokens>>,
    /// The jobs most worth speeding up, the best first. None that gains nothing is listed.
    pub speed_ups: Vec<SpeedUp>,
}

/// What one resource's capacity does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CapacityStudy {
    /// The finish at each of several capacities, the smallest first.
    pub curve: Vec<CapacityTrial>,
    /// The least capacity found to fit the window, if any was.
    pub least: Option<FittingCapacity>,
}

/// A capacity that was tried.
#[derive(Clone, Debug, PartialEq)]
pub struct CapacityTrial {
    /// The tokens.
    pub capacity: Tokens,
    /// When the jobs then end.
    pub finish: Seconds,
    /// The order in which they then start.
    pub order: Vec<JobIndex>,
    /// The share of runs that then fit the window, where random runs were played.
    pub chance: Option<f64>,
}

/// A capacity with which the jobs fit the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FittingCapacity {
    /// The tokens.
    pub capacity: Tokens,
    /// When the jobs then end.
    pub finish: Seconds,
    /// Whether it is proved that fewer tokens do not fit.
    pub is_least: bool,
}

/// What halving one job's duration does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpeedUp {
    /// Which job it is.
    pub job: JobIndex,
    /// How much sooner the pipeline then ends.
    pub gain: Seconds,
}

impl WhatIfStudy {
    /// Tries other capacities and faster jobs for a plan whose best known schedule is `base`.
    pub fn study(
        plan: &PipelinePlan,
        base: &Schedule,
        window: Option<Seconds>,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        // A placement costs more among many jobs, and order matters less there.
        let jobs = plan.len().max(1) as u64;
        let effort = ScheduleEffort::placing((12_000 * jobs).min(100_000_000 / jobs));
        let trials = Trials { plan, base, effort, progress };
        let (resources, jobs) = (0..plan.capacities().len(), trials.promising_jobs());
        let steps = u64::from(STEPS_BELOW + STEPS_ABOVE);
        progress.begin(steps * resources.len() as u64 + jobs.len() as u64);
        let resources: Vec<CapacityStudy> = resources
            .into_par_iter()
            .map(|it| trials.capacity(ResourceIndex::new(it), window))
            .collect::<Result<_, _>>()?;
        let mut speed_ups: Vec<SpeedUp> =
            jobs.into_par_iter().map(|job| trials.speed_up(job)).collect::<Result<_, _>>()?;
        speed_ups.retain(|it| it.gain.0 > 0.0);
        speed_ups.sort_by(|a, b| b.gain.0.total_cmp(&a.gain.0));
        let together = match window {
            Some(window) if resources.iter().all(|it| it.least.is_none()) => {
                trials.together(window)?
            }
            _ => None,
        };
        Ok(Self { resources: resources.into(), together, speed_ups })
    }

    /// Plays the same random runs at each capacity that fits the pipeline's window on average.
    pub(crate) fn add_chances(
        &mut self,
        (pipeline, plan): (&Pipeline, &PipelinePlan),
        seed: u64,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let Some(window) = pipeline.window.filter(|_| pipeline.is_random()) else { return Ok(()) };
        let runs = Risk::usual_runs(plan.len()) / 5;
        for (resource, study) in self.resources.iter_mut_enumerated() {
            for trial in study.curve.iter_mut().filter(|trial| fits(trial.finish, window)) {
                let plan = plan.with_capacity(resource, trial.capacity);
                let risk = Risk::simulate((pipeline, &plan), &trial.order, runs, seed, progress)?;
                trial.chance = Some(risk.chance_within(window).value);
            }
        }
        Ok(())
    }
}

impl CapacityStudy {
    /// The least capacity tried at which at least this share of runs fits the window.
    pub(crate) fn least_for(&self, share: f64) -> Option<Tokens> {
        self.curve.iter().find(|trial| trial.chance >= Some(share)).map(|trial| trial.capacity)
    }
}

struct Trials<'a> {
    plan: &'a PipelinePlan,
    base: &'a Schedule,
    effort: ScheduleEffort,
    progress: &'a Progress,
}

impl Trials<'_> {
    fn run(
        &self,
        plan: &PipelinePlan,
        from: &Schedule,
        goal: Option<Seconds>,
    ) -> Result<Schedule, Cancelled> {
        self.progress.check()?;
        Ok(reschedule(plan, from.timetable.order(plan), goal, &self.effort, self.progress))
    }

    fn capacity(
        &self,
        resource: ResourceIndex,
        window: Option<Seconds>,
    ) -> Result<CapacityStudy, Cancelled> {
        let Self { plan, base, .. } = *self;
        let (present, step) = (plan.capacities()[resource], plan.demand_step(resource));
        let unlimited =
            self.run(&plan.with_capacity(resource, Resource::MAX_TOKENS), base, None)?;
        let most = unlimited.timetable.peak(plan, resource);
        let least = plan.largest_demand(resource).max(present / 2);
        // The curve shows the neighbourhood of the present capacity, and not a long flat tail.
        let far = most.clamp(present, present.saturating_mul(3));
        let between = |from: Tokens, to: Tokens, steps: u32| {
            let at = move |it| {
                from + (u64::from(to - from) * u64::from(it) / u64::from(steps)) as Tokens
            };
            (0..=steps).map(move |it| (at(it) / step * step).max(from))
        };
        let mut capacities: Vec<Tokens> = between(least, present, STEPS_BELOW)
            .chain(between(present, far, STEPS_ABOVE))
            .collect();
        capacities.dedup();

        let mut tried: Vec<(Tokens, Schedule)> = Vec::new();
        for capacity in capacities {
            let smaller = tried.last().map(|it| &it.1);
            let from = smaller.filter(|it| capacity < present || it.finish() < base.finish());
            let schedule = match from.unwrap_or(base) {
                from if capacity == present => from.clone(),
                from => self.run(&plan.with_capacity(resource, capacity), from, None)?,
            };
            tried.push((capacity, schedule));
            self.progress.advance(1);
        }
        let trial = |(capacity, it): &(Tokens, Schedule)| CapacityTrial {
            capacity: *capacity,
            finish: it.finish(),
            order: it.timetable.order(plan),
            chance: None,
        };
        let curve = tried.iter().map(trial).collect();
        let mut schedules = tried.into_iter().map(|it| it.1).chain([unlimited]);
        let mut least = None;
        if let Some(window) = window
            && let Some(fitting) = schedules.find(|it| fits(it.finish(), window))
        {
            least = Some(self.shrink(plan, resource, 0, fitting, window)?.0);
        }
        Ok(CapacityStudy { curve, least })
    }

    /// Bisects between `floor` and what a schedule that fits the window uses.
    fn shrink(
        &self,
        plan: &PipelinePlan,
        resource: ResourceIndex,
        floor: Tokens,
        mut fitting: Schedule,
        window: Seconds,
    ) -> Result<(FittingCapacity, Schedule), Cancelled> {
        let (step, floor) = (plan.demand_step(resource), floor.max(plan.largest_demand(resource)));
        let used = |schedule: &Schedule| schedule.timetable.peak(plan, resource).max(floor);
        let (mut low, mut is_least) = (floor / step, true);
        while low < used(&fitting) / step {
            let middle = low.midpoint(used(&fitting) / step);
            let trial =
                self.run(&plan.with_capacity(resource, middle * step), &fitting, Some(window))?;
            if fits(trial.finish(), window) {
                fitting = trial;
            } else {
                (low, is_least) = (middle + 1, !fits(trial.lower_bound, window));
            }
        }
        let fit = FittingCapacity { capacity: used(&fitting), finish: fitting.finish(), is_least };
        Ok((fit, fitting))
    }

    /// Lifts every limit, and then lowers each as far as it goes, but not below what it is now.
    fn together(&self, window: Seconds) -> Result<Option<ByResource<Tokens>>, Cancelled> {
        let present = self.plan.capacities();
        let lift =
            |plan: PipelinePlan, resource| plan.with_capacity(resource, Resource::MAX_TOKENS);
        let mut plan = present.indices().fold(self.plan.clone(), lift);
        let mut fitting = self.run(&plan, self.base, Some(window))?;
        if present.is_empty() || !fits(fitting.finish(), window) {
            return Ok(None);
        }
        for (resource, &floor) in present.iter_enumerated() {
            let fit;
            (fit, fitting) = self.shrink(&plan, resource, floor, fitting, window)?;
            plan = plan.with_capacity(resource, fit.capacity);
        }
        Ok(Some(plan.capacities().clone()))
    }

    /// The jobs that could gain the most: by their time on the chain, or their part of a resource.
    fn promising_jobs(&self) -> Vec<JobIndex> {
        let plan = self.plan;
        let share =
            |it: &TokenDemand| f64::from(it.tokens) / f64::from(plan.capacities()[it.resource]);
        let part = |job| plan.demands(job).iter().map(share).fold(0.0, f64::max);
        let mut promise: ByJob<f64> = plan.jobs().map(part).collect();
        self.base.timetable.chain(plan).iter().for_each(|link| promise[link.job] = 1.0);
        promise.iter_mut().zip(plan.durations()).for_each(|(part, time)| *part *= time);
        let mut jobs: Vec<JobIndex> = plan.jobs().filter(|&job| promise[job] > 0.0).collect();
        jobs.sort_by(|&a, &b| promise[b].total_cmp(&promise[a]));
        jobs.truncate(TRIED_JOBS);
        jobs
    }

    fn speed_up(&self, job: JobIndex) -> Result<SpeedUp, Cancelled> {
        let halved = self.plan.with_duration(job, Seconds(self.plan.durations()[job] / 2.0));
        let finish = self.run(&halved, self.base, None)?.finish();
        self.progress.advance(1);
        let gain =
            if fits(self.base.finish(), finish) { 0.0 } else { self.base.finish().0 - finish.0 };
        Ok(SpeedUp { job, gain: Seconds(gain) })
    }
}

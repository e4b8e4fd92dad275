//! The few figures by which variations of a model are compared.

use rayon::prelude::*;
use slackline_base::{
    estimate::Estimate,
    progress::{Cancelled, Progress},
    reading::Reading,
    setting::Setting,
    verdict::{Doubt, Verdict, summarize},
};
use slackline_pipeline::{
    Pipeline, Risk, ScheduleEffort,
    answer::{AnswerSettings, PipelineAnswer, TryChanges},
};
use slackline_simulation::simulator::Settings;
use slackline_traces::load::Deployment;
use slackline_view::chart::{Cell, Scale};
use slackline_workflow::{
    Workflow,
    answer::{ChecksAndLoads, Prediction},
};

use crate::{Model, ModelId, Project};

/// The most times that a run is made four times as long, for a model that settles slowly.
const LENGTHENINGS: usize = 3;

/// How much work each variation gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thoroughness {
    /// The simulated steps of a workflow.
    steps: f64,
    /// The jobs placed in the search for a pipeline's schedule.
    placements: u64,
    /// Fixes every random draw.
    pub seed: u64,
}

impl Thoroughness {
    /// For an answer that follows a slider, and for each point of a sweep.
    pub const QUICK: Self = Self { steps: 6e6, placements: 500_000, seed: 1 };
    /// For a decision.
    pub const THOROUGH: Self = Self { steps: 1e8, placements: 6_000_000, seed: 1 };

    /// The same with another seed.
    pub fn seeded(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// One figure of one variation.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyFigure {
    /// What it is.
    pub name: &'static str,
    /// What it measures.
    pub scale: Scale,
    /// Its value.
    pub estimate: Estimate,
    /// The value that it should reach or stay within, if there is one.
    pub goal: Option<f64>,
    /// Its value in each group of runs, if it has such. They give a difference its narrow interval.
    groups: Vec<f64>,
}

impl KeyFigure {
    fn new(name: &'static str, scale: Scale, estimate: Estimate) -> Self {
        Self { name, scale, estimate, goal: None, groups: Vec::new() }
    }

    /// The word for its goal: a share has a target, and the finish of a pipeline has a window.
    pub(super) fn goal_name(&self) -> &'static str {
        if self.scale == Scale::Share { "target" } else { "window" }
    }

    /// How much more it is than the same figure of another variation.
    pub fn over(&self, base: &Self) -> Estimate {
        let (own, other) = (self.estimate, base.estimate);
        if self.groups.is_empty() || base.groups.is_empty() {
            let (low, high) = (own.low - other.high, own.high - other.low);
            return Estimate { value: own.value - other.value, low, high };
        }
        Estimate::difference((own.value, &self.groups), (other.value, &base.groups))
    }
}

/// What came of one variation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measured {
    /// The most telling first.
    pub figures: Vec<KeyFigure>,
    /// Why figures are missing or in doubt, if any are.
    pub remark: String,
    /// Whether it meets its goal, if it has one.
    pub verdict: Option<Verdict>,
    /// The reasons not to trust its figures.
    pub doubts: Vec<Doubt>,
    /// Its results, for the watches.
    pub readings: Vec<Reading>,
}

impl Measured {
    fn failed(cause: impl ToString) -> Self {
        Self { remark: cause.to_string(), ..Self::default() }
    }

    /// Its figure of some name.
    pub fn figure(&self, name: &str) -> Option<&KeyFigure> {
        self.figures.iter().find(|figure| figure.name == name)
    }

    /// Its figure of the same kind as another, for a table.
    pub(super) fn cell(&self, kind: &KeyFigure) -> Cell {
        Cell::estimate(self.figure(kind.name).map(|it| it.estimate), kind.scale)
    }
}

/// The figures of the variation that has the most, or of the last such. They head a table's columns.
pub(super) fn most_figures<'a>(all: impl Iterator<Item = &'a Measured>) -> &'a [KeyFigure] {
    all.map(|it| &it.figures[..]).max_by_key(|figures| figures.len()).unwrap_or_default()
}

/// Measures a model under each of some sets of changes, all with the same runs.
pub(super) fn measure(
    project: &Project,
    model: &ModelId,
    variations: &[&[Setting]],
    effort: Thoroughness,
    progress: &Progress,
) -> Result<Vec<Measured>, Cancelled> {
    let prepare = |changes: &&[Setting]| {
        let changed = project.changed(model, changes);
        let checks = match changed.as_ref().map(|it| (it, it.model(model))) {
            Ok((project, Some(Model::Workflow(workflow)))) => {
                ChecksAndLoads::of(project.workspace(), workflow, &progress.unwatched())?
            }
            _ => ChecksAndLoads::default(),
        };
        Ok((changed, checks))
    };
    let prepared: Vec<_> = variations.par_iter().map(prepare).collect::<Result<_, Cancelled>>()?;
    let solved = prepared.iter().filter_map(|(_, checks)| checks.solved.as_ref());
    let stable = solved.filter(|(_, it)| it.is_stable()).map(|(network, it)| (network, it));
    let mut longer = (0..=LENGTHENINGS).map(|times| {
        Settings::shared(stable.clone(), effort.steps * 4f64.powi(times as i32), 16, effort.seed)
    });
    // The warm-up is cut off at half of a run, so a shorter one means that the run is long enough.
    let settles = |settings: &Settings| settings.warmup < settings.cases;
    let settings = longer.clone().find(settles).or(longer.next_back()).unwrap_or_default();
    let run = |(changed, checks): (Result<Project, _>, ChecksAndLoads)| {
        let unwatched = progress.unwatched();
        let measured = match changed.as_ref().map(|project| project.model(model)) {
            Ok(Some(Model::Workflow(it))) => of_workflow(it, checks, &settings, &unwatched)?,
            Ok(Some(Model::Pipeline(it))) => of_pipeline(it, effort, &unwatched)?,
            Ok(Some(Model::Deployment(it))) => of_deployment(it),
            Ok(_) => Measured::failed("It has no figures to compare."),
            Err(error) => Measured::failed(error),
        };
        progress.advance(1);
        Ok(measured)
    };
    prepared.into_par_iter().with_max_len(1).map(run).collect()
}

fn of_deployment(deployment: &Deployment) -> Measured {
    let results = slackline_traces::answer::LoadAnswer::without_plan(deployment.clone());
    let (peak, doubts) = (Estimate::exact(results.assessment.loads.peak()), deployment.doubts());
    Measured {
        figures: vec![KeyFigure::new("Peak load", Scale::Number, peak)],
        remark: summarize(&doubts).unwrap_or_default(),
        verdict: None,
        doubts,
        readings: results.readings(),
    }
}

fn of_workflow(
    workflow: &Workflow,
    checks: ChecksAndLoads,
    settings: &Settings,
    progress: &Progress,
) -> Result<Measured, Cancelled> {
    let mut prediction = Prediction::from(checks);
    if !prediction.checks.is_overloaded() {
        prediction.simulate(settings, progress, |_| {})?;
    }
    let (Some((network, _)), None) = (&prediction.checks.solved, &prediction.halt) else {
        return Ok(Measured::failed(prediction.headline().detail));
    };
    let outcome = prediction.outcome.as_deref();
    let mut figures = Vec::new();
    let on_time = match outcome {
        Some(it) => it.on_time.map(|share| (share, it.groups.on_time.to_vec())),
        // In the long run no case of an overloaded workflow is on time.
        None => network.deadline.map(|_| (Estimate::exact(0.0), Vec::new())),
    };
    if let Some((share, groups)) = on_time {
        let figure = KeyFigure::new("Within deadline", Scale::Share, share);
        figures.push(KeyFigure { goal: Some(network.target.0), groups, ..figure });
    }
    if let Some(it) = outcome {
        let (mean, p90) = ((it.mean, &it.groups.mean), (it.p90, &it.groups.p90));
        for (name, (time, groups)) in [("Mean time", mean), ("90th percentile", p90)] {
            figures.push(KeyFigure {
                groups: groups.to_vec(),
                ..KeyFigure::new(name, Scale::Time, time)
            });
        }
        if network.can_fail() {
            figures.push(KeyFigure::new("Share failed", Scale::Share, it.failed));
        }
    }
    let cost = network.cost_per_hour();
    if cost > 0.0 {
        figures.push(KeyFigure::new("Cost an hour", Scale::Number, Estimate::exact(cost)));
    }
    let obstacle = prediction.checks.obstacle().map(|it| it.detail);
    let remark = obstacle.or_else(|| summarize(prediction.doubts())).unwrap_or_default();
    Ok(Measured {
        figures,
        remark,
        verdict: prediction.verdict(),
        doubts: prediction.doubts().to_vec(),
        readings: prediction.readings(workflow),
    })
}

fn of_pipeline(
    pipeline: &Pipeline,
    effort: Thoroughness,
    progress: &Progress,
) -> Result<Measured, Cancelled> {
    let (jobs, seed) = (pipeline.jobs.len(), effort.seed);
    let affordable = effort.placements as usize / 10 / jobs.max(1);
    let settings = AnswerSettings {
        effort: Some(ScheduleEffort { seed, ..ScheduleEffort::placing(effort.placements) }),
        runs: Some(Risk::usual_runs(jobs).min(affordable).max(20)),
        seed,
        try_changes: TryChanges::Never,
        allows_untimed: true,
        known: None,
    };
    let answer = match PipelineAnswer::of(pipeline, &settings, progress, None) {
        Ok(answer) => answer,
        Err(problems) => return Ok(Measured::failed(&problems[0])),
    };
    progress.check()?;

    let finish = KeyFigure::new("Finish", Scale::Time, Estimate::exact(answer.schedule.finish().0));
    let mut figures = vec![KeyFigure { goal: pipeline.window.map(|it| it.0), ..finish }];
    figures.extend(answer.chance().map(|it| KeyFigure::new("Within window", Scale::Share, it)));
    figures
        .extend(answer.risk.iter().map(|it| KeyFigure::new("Mean finish", Scale::Time, it.mean())));
    let failure = pipeline.job_that_times_out().map(|_| answer.headline().text);
    Ok(Measured {
        figures,
        remark: summarize(&answer.doubts).or(failure).unwrap_or_default(),
        verdict: answer.verdict(),
        doubts: answer.doubts.to_vec(),
        readings: answer.readings(),
    })
}

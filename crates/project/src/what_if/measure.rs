//! The few figures by which variations of a model are compared.

use rayon::prelude::*;
use slackline_base::{
    estimate::Estimate,
    progress::{Cancelled, Progress},
    reading::Reading,
    setting::Setting,
    verdict::{Doubt, Verdict, summarize},
};
use slackline_pipeline::{Pipeline, Risk};
use slackline_simulation::simulator::Settings;
use slackline_view::chart::Scale;
use slackline_workflow::{
    Workflow,
    answer::{Answer, Prediction},
};

use crate::{Model, ModelId, Project};

/// The most times that a run is made four times as long, for a model that settles slowly.
const LENGTHENINGS: usize = 3;

/// How much work each variation gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effort {
    /// The simulated steps of a workflow.
    steps: f64,
    /// The jobs placed in the search for a pipeline's schedule.
    placements: u64,
    /// Fixes every random draw.
    pub seed: u64,
}

impl Effort {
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
pub struct Figure {
    /// What it is.
    pub name: &'static str,
    /// What it measures.
    pub scale: Scale,
    /// Its value.
    pub estimate: Estimate,
    /// The value that it should reach or stay within, if there is one.
    pub goal: Option<f64>,
    /// Its value in each group of runs, unless it is exact.
    groups: Vec<f64>,
}

impl Figure {
    fn exact(name: &'static str, scale: Scale, value: f64) -> Self {
        Self { name, scale, estimate: Estimate::exact(value), goal: None, groups: Vec::new() }
    }

    /// What the rest of the product calls its goal.
    pub(super) fn goal_name(&self) -> &'static str {
        if self.scale == Scale::Share { "target" } else { "window" }
    }

    /// How much more it is than the same figure of another variation.
    pub fn over(&self, base: &Self) -> Estimate {
        let (own, other) = (self.estimate, base.estimate);
        match (self.groups.is_empty(), base.groups.is_empty()) {
            (false, false) => {
                Estimate::difference((own.value, &self.groups), (other.value, &base.groups))
            }
            _ => Estimate {
                value: own.value - other.value,
                low: own.low - other.high,
                high: own.high - other.low,
            },
        }
    }
}

/// What came of one variation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measured {
    /// The most telling first.
    pub figures: Vec<Figure>,
    /// Why figures are missing or in doubt, if any are.
    pub remark: String,
    /// Whether it meets its goal, if it has one.
    pub verdict: Option<Verdict>,
    /// What its figures rest on that is known not to be so.
    pub doubts: Vec<Doubt>,
    /// Its results, for the watches.
    pub readings: Vec<Reading>,
}

impl Measured {
    fn failed(cause: impl ToString) -> Self {
        Self { remark: cause.to_string(), ..Self::default() }
    }

    /// Its figure of some name.
    pub fn figure(&self, name: &str) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.name == name)
    }
}

/// Measures a model under each of some sets of changes, all with the same runs.
pub(super) fn measure(
    project: &Project,
    model: &ModelId,
    variations: &[&[Setting]],
    effort: Effort,
    progress: &Progress,
) -> Result<Vec<Measured>, Cancelled> {
    let prepare = |changes: &&[Setting]| {
        let changed = project.changed(model, changes);
        let answer = match changed.as_ref().map(|it| (it, it.model(model))) {
            Ok((project, Some(Model::Workflow(workflow)))) => {
                Answer::of(project.workspace(), workflow, &progress.unwatched())?
            }
            _ => Answer::default(),
        };
        Ok((changed, answer))
    };
    let prepared: Vec<_> = variations.par_iter().map(prepare).collect::<Result<_, Cancelled>>()?;
    let solved = prepared.iter().filter_map(|(_, answer)| answer.solved.as_ref());
    let stable = solved
        .filter(|(_, analysis)| analysis.is_stable())
        .map(|(network, analysis)| (network, analysis));
    let mut longer = (0..=LENGTHENINGS).map(|times| {
        Settings::shared(stable.clone(), effort.steps * 4f64.powi(times as i32), 16, effort.seed)
    });
    let settings = longer.clone().find(settles).or(longer.next_back()).unwrap_or_default();
    let run = |(changed, answer): (Result<Project, _>, Answer)| {
        let measured = match changed.as_ref().map(|project| project.model(model)) {
            Ok(Some(Model::Workflow(it))) => {
                workflow(it, answer, &settings, &progress.unwatched())?
            }
            Ok(Some(Model::Pipeline(it))) => schedule(it, effort, &progress.unwatched())?,
            Ok(Some(Model::Deployment(it))) => {
                let results = slackline_traces::answer::Results::of(it.clone());
                let figures = vec![Figure::exact(
                    "Peak load",
                    Scale::Number,
                    results.assessment.loads.peak(),
                )];
                let doubts = it.doubts();
                Measured {
                    figures,
                    remark: summarize(&doubts).unwrap_or_default(),
                    verdict: None,
                    doubts,
                    readings: results.readings(),
                }
            }
            Ok(_) => Measured::failed("It has no figures to compare."),
            Err(error) => Measured::failed(error),
        };
        progress.advance(1);
        Ok(measured)
    };
    prepared.into_par_iter().with_max_len(1).map(run).collect()
}

/// The warm-up is held to half of a run, so one of less was long enough.
fn settles(settings: &Settings) -> bool {
    settings.warmup < settings.cases
}

fn workflow(
    workflow: &Workflow,
    answer: Answer,
    settings: &Settings,
    progress: &Progress,
) -> Result<Measured, Cancelled> {
    let mut prediction = Prediction::from(answer);
    if !prediction.answer.is_overloaded() {
        prediction.simulate(settings, progress, |_| {})?;
    }
    let (Some((network, _)), None) = (&prediction.answer.solved, &prediction.halt) else {
        return Ok(Measured::failed(prediction.headline().detail));
    };
    let outcome = prediction.outcome.as_deref();
    let sampled =
        |figure, estimate, groups: &[f64]| Figure { estimate, groups: groups.to_vec(), ..figure };
    // In the long run no case of an overloaded workflow is on time.
    let share = Figure {
        goal: Some(network.target.0),
        ..Figure::exact("Within deadline", Scale::Share, 0.0)
    };
    let share = match &outcome {
        Some(it) => it.on_time.map(|on_time| sampled(share, on_time, &it.groups.on_time)),
        None => network.deadline.map(|_| share),
    };
    let times = outcome.iter().flat_map(|it| {
        [("Mean time", it.mean, &it.groups.mean), ("90th percentile", it.p90, &it.groups.p90)].map(
            |(name, time, groups)| sampled(Figure::exact(name, Scale::Time, 0.0), time, groups),
        )
    });
    let cost = Some(network.cost_per_hour()).filter(|&cost| cost > 0.0);
    let failed = outcome.filter(|_| network.can_fail()).map(|it| Figure {
        estimate: it.failed,
        ..Figure::exact("Share failed", Scale::Share, 0.0)
    });
    let obstacle = prediction.answer.obstacle().map(|it| it.detail);
    let remark = obstacle.or_else(|| summarize(prediction.doubts())).unwrap_or_default();
    Ok(Measured {
        figures: share
            .into_iter()
            .chain(times)
            .chain(failed)
            .chain(cost.map(|it| Figure::exact("Cost an hour", Scale::Number, it)))
            .collect(),
        remark,
        verdict: prediction.verdict(),
        doubts: prediction.doubts().to_vec(),
        readings: prediction.readings(workflow),
    })
}

fn schedule(
    pipeline: &Pipeline,
    effort: Effort,
    progress: &Progress,
) -> Result<Measured, Cancelled> {
    let plan = match pipeline.plan() {
        Ok(plan) => plan,
        Err(problem) => return Ok(Measured::failed(problem)),
    };
    let search = slackline_pipeline::Effort {
        seed: effort.seed,
        ..slackline_pipeline::Effort::placing(effort.placements)
    };
    let mut answer =
        slackline_pipeline::answer::Answer::search((pipeline, &plan), &search, progress, None);
    progress.check()?;
    let affordable = effort.placements as usize / 10 / plan.len().max(1);
    answer.add_risk(
        Some(Risk::usual_runs(&plan).min(affordable).max(20)),
        effort.seed,
        progress,
    )?;

    let mut figures = vec![Figure {
        goal: pipeline.window.map(|it| it.0),
        ..Figure::exact("Finish", Scale::Time, answer.schedule.finish().0)
    }];
    let drawn = |name, scale, estimate| Figure { estimate, ..Figure::exact(name, scale, 0.0) };
    figures.extend(answer.chance().map(|chance| drawn("Within window", Scale::Share, chance)));
    figures.extend(answer.risk.as_ref().map(|risk| drawn("Mean finish", Scale::Time, risk.mean())));
    let failure = pipeline.job_that_times_out().map(|_| answer.headline().text);
    Ok(Measured {
        figures,
        remark: summarize(&answer.doubts).or(failure).unwrap_or_default(),
        verdict: answer.verdict(),
        doubts: answer.doubts.to_vec(),
        readings: answer.readings(),
    })
}

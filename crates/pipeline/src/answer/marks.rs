//! Demands, problems, a schedule and a run under way, as marks on a pipeline's diagram.

use std::collections::HashSet;

use slackline_base::{
    problem::{Element, Problem},
    units::{Seconds, Share},
};
use slackline_view::diagram::{Badge, ConnectorMarks, FigureMarks, Gauge, Overlay, Tone};

use super::PipelineAnswer;
use crate::{
    ByJob, Job, JobState, Part, Pipeline, ResourceIndex, Tokens,
    diagram::{figure_of, flows},
};

/// A run, played or real, as far as it has come. Times are seconds from its start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ActualRun {
    /// The time on its clock.
    pub now: f64,
    /// When it is expected to end, while it is under way.
    pub expected_finish: Option<f64>,
    /// How each job stands.
    pub jobs: ByJob<ActualJob>,
}

/// One job of such a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ActualJob {
    /// Where it stands.
    pub state: JobState,
    /// When it started, if it has.
    pub start: Option<f64>,
    /// When it ended, if it has.
    pub end: Option<f64>,
    /// Whether it waits although it could start.
    pub is_enabled: bool,
    /// What it waits for, in a few words.
    pub lacks: String,
}

impl ActualRun {
    /// The tokens of a resource that running jobs hold.
    pub fn in_use(&self, pipeline: &Pipeline, resource: ResourceIndex) -> Tokens {
        let running =
            pipeline.jobs.iter().zip(&self.jobs).filter(|it| it.1.state == JobState::Running);
        let held = running.map(|(job, _)| job.demand(&pipeline.resources[resource].id));
        held.fold(0, Tokens::saturating_add)
    }
}

/// The marks for a pipeline. `answer` and `actual` must be about these very jobs and resources.
/// A run takes the place of the schedule.
pub fn marks(
    pipeline: &Pipeline,
    problems: &[Problem],
    answer: Option<&PipelineAnswer>,
    actual: Option<&ActualRun>,
) -> Overlay {
    let mut figures: Vec<FigureMarks> =
        pipeline.jobs.iter().map(|job| job_marks(pipeline, job)).collect();
    let places = pipeline.tables.len() + pipeline.resources.len();
    figures.resize(figures.len() + places, FigureMarks::default());
    let mut overlay = Overlay { figures, connectors: Vec::new() };
    match (actual, answer) {
        (Some(actual), _) => mark_run(&mut overlay.figures, pipeline, actual),
        (None, Some(answer)) => mark_schedule(&mut overlay, pipeline, answer),
        (None, None) => {}
    }
    // The worst problem comes first, and so is marked last.
    for problem in problems.iter().rev() {
        if let Element::Node(key) = &problem.element
            && let Some(figure) = Part::from_key(key).and_then(|part| figure_of(pipeline, &part))
        {
            overlay.figures[figure].problem = Some(problem.severity);
        }
    }
    overlay
}

fn job_marks(pipeline: &Pipeline, job: &Job) -> FigureMarks {
    let folded = pipeline.resources.iter().filter(|_| !pipeline.resource_arcs);
    let badges = folded.filter_map(|resource| {
        let tokens = *job.needs.get(&resource.id).filter(|&&tokens| tokens > 0)?;
        let unit = if resource.unit.is_empty() { resource.label() } else { resource.unit.clone() };
        Some(Badge { text: format!("{tokens} {unit}"), tone: None })
    });
    let caption = job.duration.as_ref().map_or("no duration".to_owned(), |time| {
        format!("{}{}", if time.is_constant() { "" } else { "about " }, time.stated_mean())
    });
    FigureMarks { badges: badges.collect(), caption, ..FigureMarks::default() }
}

fn mark_schedule(overlay: &mut Overlay, pipeline: &Pipeline, answer: &PipelineAnswer) {
    let Overlay { figures, connectors } = overlay;
    let resources = &mut figures[pipeline.jobs.len() + pipeline.tables.len()..];
    for ((resource, _), marks) in pipeline.indexed_resources().zip(resources) {
        marks.caption =
            format!("{} used", Share(answer.best.timetable.utilization(&answer.plan, resource)));
        marks.critical = answer.best.wait_for(resource).0 > 0.0;
    }
    for link in &answer.best.chain {
        figures[link.job.index()].critical = true;
        if let Some((resource, _)) = link.wait {
            let (time, name) =
                (answer.plan.durations()[link.job], pipeline.resources[resource].label());
            figures[link.job.index()].caption = format!("{}, waits for {name}", Seconds(time));
        }
    }
    let mut arcs = HashSet::new();
    for [first, next] in answer.best.chain.array_windows().filter(|[_, next]| next.wait.is_none()) {
        let (first, next) = (first.job.index(), next.job.index());
        let (written, read) = (&pipeline.jobs[first].writes, &pipeline.jobs[next].reads);
        let shared = written.iter().find(|id| read.contains(id));
        match shared.and_then(|id| figure_of(pipeline, &Part::Table(id.clone()))) {
            Some(table) => arcs.extend([[first, table], [table, next]]),
            None => arcs.extend([[first, next]]),
        }
    }
    let mark =
        |(ends, _)| ConnectorMarks { critical: arcs.contains(&ends), ..ConnectorMarks::default() };
    *connectors = flows(pipeline).into_iter().map(mark).collect();
}

fn mark_run(figures: &mut [FigureMarks], pipeline: &Pipeline, actual: &ActualRun) {
    let resources = &mut figures[pipeline.jobs.len() + pipeline.tables.len()..];
    for ((index, resource), marks) in pipeline.indexed_resources().zip(resources) {
        let used = actual.in_use(pipeline, index);
        marks.tokens = Some(resource.capacity.saturating_sub(used));
        marks.caption = format!("{} in use", resource.amount(used));
    }
    let mut unwritten = vec![false; pipeline.tables.len()];
    for ((job, it), marks) in pipeline.jobs.iter().zip(&actual.jobs).zip(&mut *figures) {
        let taken = Seconds(it.start.map_or(0.0, |start| it.end.unwrap_or(actual.now) - start));
        (marks.tone, marks.caption) = match it.state {
            JobState::Waiting if it.is_enabled => (Some(Tone::Good), "can start".into()),
            JobState::Waiting if it.lacks.is_empty() => (None, std::mem::take(&mut marks.caption)),
            JobState::Waiting => (Some(Tone::Warning), format!("needs {}", it.lacks)),
            JobState::Running => (Some(Tone::Accent), format!("running, {taken}")),
            JobState::Done if it.start.is_none() => (Some(Tone::Muted), "done earlier".into()),
            JobState::Done => (Some(Tone::Muted), format!("done in {taken}")),
            JobState::Failed => (Some(Tone::Bad), "failed".into()),
            JobState::Skipped => (Some(Tone::Muted), "skipped".into()),
        };
        if it.state == JobState::Running {
            marks.gauge = Some(Gauge(((taken.0 / job.time().stated_mean().0) as f32).min(1.0)));
            marks.badges.iter_mut().for_each(|badge| badge.tone = Some(Tone::Accent));
        }
        let tables = job.writes.iter().filter_map(|id| pipeline.tables.position(id));
        tables.for_each(|table| unwritten[table] |= it.state != JobState::Done);
    }
    for (marks, unwritten) in figures[pipeline.jobs.len()..].iter_mut().zip(unwritten) {
        marks.tokens = Some((!unwritten).into());
    }
}

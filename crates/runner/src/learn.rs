//! Turns what jobs took in the recorded runs into their durations and demands.

use slackline_base::{
    random::Distribution,
    units::{Seconds, significant},
};
use slackline_pipeline::{Job, JobTask, Pipeline, Resource, ResourceRole, Tokens};

use super::{
    JobUsage, Journal, RunError,
    journal::text_of,
    recovery::{JobFate, RecordedRun},
    settings::{resource_for, token_size},
};

/// A job gets this multiple of the memory that it was seen to take. With no more than that, the
/// sort that just fitted would spill to disk.
const HEADROOM: f64 = 1.25;
/// A shorter job, in seconds, is sampled too seldom for its demands to be known.
const SAMPLED: f64 = 0.1;

/// A pipeline with its measured figures, and how they differ from the old ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Learned {
    /// The pipeline to use from now on.
    pub pipeline: Pipeline,
    /// Empty if there is nothing new.
    pub lessons: Vec<ChangedFigure>,
}

/// One figure that changed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct ChangedFigure {
    /// The job's name.
    pub job: String,
    /// "duration", or a resource's name.
    pub figure: String,
    /// What it was.
    pub before: String,
    /// What it is.
    pub after: String,
}

/// Reads every recorded success of each job as it is now written. One gives a fixed duration, and
/// several an empirical one. A demand is the most that was seen, up to the capacity.
pub fn learn(pipeline: &Pipeline, journal: &Journal) -> Result<Learned, RunError> {
    let runs = journal.runs().into_iter().map(|number| RecordedRun::read(journal, number));
    let runs: Vec<RecordedRun> = runs.collect::<Result<_, _>>()?;
    let mut learned = Learned { pipeline: pipeline.clone(), lessons: Vec::new() };
    for job in pipeline.jobs.iter().filter(|job| job.task != JobTask::Nothing) {
        let text = text_of(job);
        let records =
            runs.iter().filter_map(|run| run.jobs.get(&job.id).filter(|it| it.text == text));
        let usages =
            records.filter_map(|it| if let JobFate::Done(usage) = it.fate { usage } else { None });
        learned.revise(pipeline, job.clone(), &usages.collect::<Vec<_>>());
    }
    Ok(learned)
}

impl Learned {
    fn revise(&mut self, pipeline: &Pipeline, mut job: Job, usages: &[JobUsage]) {
        let rounded = |usage: &JobUsage| significant(usage.seconds, 3).parse().unwrap_or_default();
        let duration = match usages {
            [] => return,
            [only] => Distribution::Fixed(rounded(only)),
            _ => Distribution::Empirical(usages.iter().map(rounded).collect::<Vec<Seconds>>()),
        };
        let name = job.label();
        let mut note = |figure: String, before: String, after: String| {
            self.lessons.push(ChangedFigure { job: name.clone(), figure, before, after });
        };
        if job.duration.as_ref() != Some(&duration) {
            let before = job.duration.as_ref().map_or("none".to_owned(), ToString::to_string);
            note("duration".to_owned(), before, duration.to_string());
            job.duration = Some(duration);
        }
        let roles = [ResourceRole::Workers, ResourceRole::Memory, ResourceRole::Io];
        for resource in roles.into_iter().filter_map(|role| resource_for(pipeline, role)) {
            let sampled = usages.iter().filter(|usage| usage.seconds >= SAMPLED);
            let Some(seen) = sampled.filter_map(|it| tokens(it, resource)).max() else { continue };
            let before = job.demand(&resource.id);
            let after = seen.min(resource.capacity);
            job.set_demand(&resource.id, after);
            if before != after {
                let cut = if seen > after { format!(", cut from {seen}") } else { String::new() };
                note(resource.label(), resource.amount(before), resource.amount(after) + &cut);
            }
        }
        self.pipeline.jobs.put(job);
    }
}

fn tokens(usage: &JobUsage, resource: &Resource) -> Option<Tokens> {
    let amount = match resource.role {
        ResourceRole::Workers => return usage.workers,
        ResourceRole::Memory => usage.memory_bytes? as f64 * HEADROOM,
        ResourceRole::Io => usage.io_bytes? as f64 / usage.seconds,
        ResourceRole::Other => return None,
    };
    Some((amount / token_size(resource)?).ceil() as Tokens)
}

//! Fits a workflow's numbers to an event log: what really happened, to whom, and when.

mod answer;
mod arrivals;
mod comparison;
mod coverage;
mod hours;
mod log;
mod replay;
mod roles;
mod staff;

use std::collections::HashMap;

pub use comparison::LogComparison;
pub use log::{ActivityIndex, ActivityInstance, Log, ResourceIndex};
use rayon::prelude::*;
use slackline_base::{
    index::index_vec,
    items::{Id, folded},
    random::{Distribution, bin_means},
    units::first_names,
    verdict::Cause,
};
use slackline_project::Project;
use slackline_workflow::{Activity, Kind, Workflow};

use self::{comparison::compare, coverage::MAX_NAMES, staff::Staff};

/// How many quantiles of the log's case times are kept.
const QUANTILES: usize = 100;

/// A project with numbers from a log.
#[derive(Clone, Debug)]
pub struct Calibration {
    /// The project. Its workflow holds the doubts that the fit raised.
    pub project: Project,
    /// How many cases the log has.
    pub cases: usize,
    /// Their mean time in seconds.
    pub log_mean: f64,
    /// The activities that were found in the log.
    pub activities: Vec<FittedActivity>,
    /// What could not be matched or measured.
    pub notes: Vec<String>,
    /// How well the fitted model reproduces the log.
    pub comparison: LogComparison,
}

/// The time of one activity, over all who do it.
#[derive(Clone, Debug)]
pub struct FittedActivity {
    /// Its name.
    pub name: String,
    /// How often the log has it.
    pub instances: usize,
    /// Its time on duty.
    pub time: Distribution,
}

/// Why a log says nothing about a workflow.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    /// No activity of the log is in the model. It holds some of their names.
    #[error(
        "none of the log's activities ({0}) is in the model. Use the model that the log is of, or rename its activities"
    )]
    NoActivity(String),
    /// There is no time between arrivals to measure.
    #[error(
        "the log needs at least two cases that start at different times. Export a longer period"
    )]
    TooShort,
}

/// Sets the arrivals, times, probabilities, pools and calendars of a workflow from a log, and keeps
/// all that a log cannot tell. The doubts of this fit take the place of those of an earlier one.
pub fn calibrate(
    project: &Project,
    workflow: &Workflow,
    log: &Log,
) -> Result<Calibration, Mismatch> {
    let (mut project, mut workflow) = (project.clone(), workflow.clone());
    let matched = matching_activities(&workflow, log);
    if matched.is_empty() {
        return Err(Mismatch::NoActivity(first_names(&log.activities, MAX_NAMES)));
    }
    let stated = workflow.arrivals.clone();
    let with_stated_hours = arrivals::with_stated_hours(log, &stated, &project);
    let keeps_hours = with_stated_hours.is_some();
    workflow.arrivals = match with_stated_hours {
        Some(arrivals) => arrivals,
        None => arrivals::fit(log, &stated, &mut project)?,
    };
    let activities = fit_activities(log, &matched, &mut workflow, &mut project);
    let replay = replay::set_probabilities(&project, &mut workflow, log, &matched);
    let case_times = log.case_times();
    workflow.observed = bin_means(&case_times, QUANTILES);

    // A log does not show when cases arrived, so the model keeps its hours unless the log's fit better.
    let mut comparison = compare(&project, &workflow, log, &case_times);
    if keeps_hours && !comparison.doubts.is_empty() {
        let (mut other_project, mut other) = (project.clone(), workflow.clone());
        other.arrivals = arrivals::fit(log, &stated, &mut other_project)?;
        let second = compare(&other_project, &other, log, &case_times);
        if second.doubts.is_empty() {
            (project, workflow, comparison) = (other_project, other, second);
        }
    }

    let mut notes = coverage::notes(log, &workflow, &matched);
    notes.extend(replay.notes);
    if workflow.arrivals.by_hour != stated.by_hour {
        notes.push("The arrival rates by hour did not fit the log, and were removed.".to_owned());
    }
    let incomplete = coverage::doubts(log, &workflow, &project);
    workflow.doubts.retain(|it| !matches!(it.cause, Cause::PoorFit | Cause::PartialEvidence));
    workflow.doubts.extend(comparison.doubts.iter().cloned().chain(replay.doubt).chain(incomplete));
    project.restaff(workflow);
    let (cases, log_mean) = (case_times.len(), comparison::mean(&case_times));
    Ok(Calibration { project, cases, log_mean, activities, notes, comparison })
}

/// The nodes that the log has work of, each with the index of its activity there.
fn matching_activities(workflow: &Workflow, log: &Log) -> Vec<(Id, ActivityIndex)> {
    let mut is_done = index_vec![false; log.activities.len()];
    log.instances.iter().for_each(|it| is_done[it.activity] = true);
    let done = log.activities.iter_enumerated().filter(|&(index, _)| is_done[index]);
    let by_name: HashMap<_, _> = done.map(|(index, name)| (folded(name), index)).collect();
    workflow
        .activities()
        .filter_map(|(node, _)| Some((node.id.clone(), *by_name.get(&folded(&node.label()))?)))
        .collect()
}

/// Sets who does each matched activity, and how long they take.
fn fit_activities(
    log: &Log,
    matched: &[(Id, ActivityIndex)],
    workflow: &mut Workflow,
    project: &mut Project,
) -> Vec<FittedActivity> {
    let staff = Staff::find(log, matched, workflow, project);
    let fits: Vec<(&Id, (FittedActivity, Activity))> = matched
        .par_iter()
        .filter_map(|(id, activity)| {
            Some((id, staff.fit(log, *activity, workflow.nodes.get(id)?.activity()?, project)))
        })
        .collect();
    let mut activities = Vec::new();
    for (id, (fitted, activity)) in fits {
        if let Some(node) = workflow.nodes.get_mut(id) {
            (node.kind, node.placeholder) = (Kind::Activity(activity), false);
        }
        activities.push(fitted);
    }
    activities
}

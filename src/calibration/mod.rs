//! Fits a workflow's numbers to an event log: what really happened, to whom, and when.

mod hours;
mod log;
mod replay;
mod staff;

use std::collections::HashMap;

pub use log::{Instance, Log};
use rayon::prelude::*;

use self::staff::Staff;
use crate::{
    calendar::Timetable,
    items::{Id, folded},
    network::Source,
    project::Project,
    random::{Distribution, best_fit, bin_means},
    simulation::Histogram,
    units::{Seconds, count},
    workflow::{Activity, Arrivals, Kind, Workflow},
};

/// How many quantiles of the log's case times are kept.
const QUANTILES: usize = 100;

/// A project with numbers from a log.
#[derive(Clone, Debug)]
pub struct Calibration {
    /// The project.
    pub project: Project,
    /// The activities that were found in the log.
    pub activities: Vec<Fitted>,
    /// What could not be matched or measured.
    pub notes: Vec<String>,
}

/// The time of one activity, over all who do it.
#[derive(Clone, Debug)]
pub struct Fitted {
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
    /// With some of the log's names.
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

fn some_of<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let names: Vec<String> = names.map(|name| format!("\"{name}\"")).collect();
    let rest = names
        .len()
        .checked_sub(6)
        .map(|more| format!(" and {} more", more + 1))
        .unwrap_or_default();
    names[..names.len().min(5)].join(", ") + &rest
}

/// Sets the arrivals, times, probabilities, pools and calendars of a workflow from a log.
pub fn calibrate(
    project: &Project,
    workflow: &Workflow,
    log: &Log,
) -> Result<Calibration, Mismatch> {
    let (mut project, mut workflow) = (project.clone(), workflow.clone());
    let by_name: HashMap<String, usize> =
        log.activities.iter().map(|name| folded(name)).zip(0..).collect();
    let matched: Vec<(Id, usize)> = workflow
        .activities()
        .filter_map(|(node, _)| Some((node.id.clone(), *by_name.get(&folded(&node.label()))?)))
        .collect();
    let mut in_model = vec![false; log.activities.len()];
    matched.iter().for_each(|&(_, activity)| in_model[activity] = true);
    if matched.is_empty() {
        return Err(Mismatch::NoActivity(some_of(log.activities.iter())));
    }

    workflow.arrivals = arrivals(log, &mut project)?;
    let staff = Staff::find(log, &in_model, &mut project);
    let fits: Vec<(Fitted, Activity)> =
        matched.par_iter().map(|&(_, activity)| staff.fit(log, activity)).collect();
    for ((id, _), (_, fitted)) in matched.iter().zip(&fits) {
        if let Some(node) = workflow.nodes.get_mut(id) {
            let priority = node.activity().map_or(0, |activity| activity.priority);
            (node.kind, node.placeholder) =
                (Kind::Activity(Activity { priority, ..fitted.clone() }), false);
        }
    }
    let mut notes = replay::set_probabilities(&project, &mut workflow, log, &matched);
    workflow.observed = bin_means(&log.case_times(), QUANTILES);

    let unmatched =
        log.activities.iter().zip(&in_model).filter(|(_, known)| !**known).map(|(name, _)| name);
    let unlogged: Vec<String> = workflow
        .activities()
        .map(|(node, _)| node.label())
        .filter(|it| !by_name.contains_key(&folded(it)))
        .collect();
    let remarks = [
        (some_of(unmatched), "are in the log but not in the model, so their work is not counted."),
        (
            some_of(unlogged.iter()),
            "are in the model but not in the log, and keep the numbers they had.",
        ),
    ];
    notes.extend(
        remarks
            .into_iter()
            .filter(|(names, _)| !names.is_empty())
            .map(|(names, remark)| format!("{names} {remark}")),
    );
    if log.resources.is_empty() {
        notes.push(
            "The log names no resources, so activities have no pools and nothing queues."
                .to_owned(),
        );
    }
    if log.unpaired > 0 {
        notes.push(format!(
            "{} had no start or no end. Without a start, work counts as taking no time.",
            count(log.unpaired, "event")
        ));
    }
    if log.passed_over > 0 {
        notes.push(format!(
            "Left out {} with a transition other than start or complete. Work that was suspended counts in full.",
            count(log.passed_over, "event")
        ));
    }
    project.restaff(workflow);
    Ok(Calibration {
        project,
        activities: fits.into_iter().map(|(fitted, _)| fitted).collect(),
        notes,
    })
}

/// A case arrives when its first activity starts.
fn arrivals(log: &Log, project: &mut Project) -> Result<Arrivals, Mismatch> {
    let mut times: Vec<f64> = log.by_case().map(|case| case[0].local()[0]).collect();
    times.sort_by(f64::total_cmp);
    let calendar = hours::observed("Arrivals", times.iter().copied());
    let timetable = Timetable::of(&calendar).ok_or(Mismatch::TooShort)?;
    let gaps: Vec<f64> =
        times.windows(2).map(|pair| timetable.duty(pair[1]) - timetable.duty(pair[0])).collect();
    let open = gaps.iter().sum::<f64>();
    if open <= 0.0 {
        return Err(Mismatch::TooShort);
    }
    let rate = gaps.len() as f64 / open * timetable.openness();
    let mut arrivals = Arrivals::new(best_fit(gaps));
    // A gap that runs past closing time is cut short, so gaps must be a little longer to give the log's rate.
    for _ in 0..if calendar.is_always_open() { 0 } else { 4 } {
        let stretch = Source::new(&arrivals, Some(&calendar), 0).rate / rate;
        arrivals.every =
            arrivals.every.with_mean(Seconds(arrivals.every.stated_mean().0 * stretch));
    }
    Ok(Arrivals { calendar: project.keep_calendar(calendar), ..arrivals })
}

/// The earth mover's distance from a log's case times to simulated ones: how far, on average, each
/// would have to move for the two distributions to be the same.
pub fn distance(observed: &[Seconds], simulated: &Histogram) -> Option<Seconds> {
    let middle = |slice: usize| (slice as f64 + 0.5) / observed.len() as f64;
    let gaps = observed
        .iter()
        .enumerate()
        .map(|(slice, time)| Some((simulated.quantile(middle(slice))?.0 - time.0).abs()));
    gaps.sum::<Option<f64>>()
        .filter(|_| !observed.is_empty())
        .map(|sum| Seconds(sum / observed.len() as f64))
}

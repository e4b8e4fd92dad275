//! What a log does not show of a model, and what a model does not have of a log.

use std::collections::HashSet;

use slackline_base::{
    calendar::{DAY, DAYS},
    items::Id,
    units::{count, first_names},
    verdict::{Cause, Doubt},
};
use slackline_project::Project;
use slackline_workflow::Workflow;

use super::{ActivityIndex, Log};

/// The most events that may lack their start or end, for each activity instance.
const UNPAIRED: f64 = 0.1;
/// The most activities that one sentence names.
pub const MAX_NAMES: usize = 5;

/// What was not matched or not measured. The comparison shows whether it matters.
pub fn notes(log: &Log, workflow: &Workflow, matched: &[(Id, ActivityIndex)]) -> Vec<String> {
    let (nodes, activities): (HashSet<&Id>, HashSet<ActivityIndex>) =
        matched.iter().map(|(node, activity)| (node, *activity)).unzip();
    let unmatched = log.activities.iter_enumerated().filter(|it| !activities.contains(&it.0));
    let unlogged = workflow.activities().filter(|(node, _)| !nodes.contains(&node.id));
    let unmatched = first_names(unmatched.map(|it| it.1), MAX_NAMES);
    let unlogged = first_names(unlogged.map(|(node, _)| node.label()), MAX_NAMES);

    let mut notes = Vec::new();
    if !unmatched.is_empty() {
        notes.push(format!(
            "{unmatched} are in the log but not in the model, so their work is not counted."
        ));
    }
    if !unlogged.is_empty() {
        notes.push(format!(
            "{unlogged} are in the model but not in the log, and keep the numbers they had."
        ));
    }
    if log.resources.is_empty() {
        notes.push("The log names no resources, so no pool was fitted.".to_owned());
    }
    if log.unpaired > 0 {
        notes.push(unpaired(log));
    }
    if !log.aborted.is_empty() {
        let attempts = count(log.aborted.len(), "aborted attempt");
        notes.push(format!("The times of activities leave out {attempts}."));
    }
    if log.passed_over > 0 {
        let events = count(log.passed_over, "event");
        notes.push(format!(
            "Left out {events} that did not start, suspend, resume or end any work."
        ));
    }
    notes
}

fn unpaired(log: &Log) -> String {
    format!(
        "{} of the log had no start or no end. Without a start, work counts as taking no time.",
        count(log.unpaired, "event")
    )
}

/// Doubts about gaps in the log itself, which comparing the model with the log cannot reveal.
pub fn doubts(log: &Log, workflow: &Workflow, project: &Project) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let days = unseen_working_days(log, workflow, project);
    if !days.is_empty() {
        let reason = format!(
            "The log covers less than a week, so the model's calendar for {} is a guess.",
            days.join(", ")
        );
        let remedy = "Calibrate to a log of a week or more, or correct the calendars and mark this as checked.";
        doubts.push(Doubt::new(Cause::PartialEvidence, reason, remedy));
    }
    if log.unpaired as f64 > UNPAIRED * log.instances.len() as f64 {
        let remedy =
            "Calibrate to a log that has both, or mark this as checked if they take no time.";
        doubts.push(Doubt::new(Cause::PartialEvidence, unpaired(log), remedy));
    }
    doubts
}

/// The days of the week that the log does not reach, and on which a calendar of the workflow opens.
fn unseen_working_days(log: &Log, workflow: &Workflow, project: &Project) -> Vec<&'static str> {
    let days =
        || log.instances.iter().flat_map(|it| it.local()).map(|it| (it / DAY).floor() as i64);
    let (Some(first), Some(last)) = (days().min(), days().max()) else { return Vec::new() };
    let pools = workflow.pools().filter_map(|id| project.pools.get(id)?.calendar.as_ref());
    let calendars =
        pools.chain(&workflow.arrivals.calendar).filter_map(|id| project.calendars.get(id));
    let mut working = [false; 7];
    for period in calendars.flat_map(|calendar| &calendar.hours) {
        period.shifts().for_each(|(day, _)| working[day] = true);
    }
    let unseen = (last + 1..first + 7).map(|day| day.rem_euclid(7) as usize);
    unseen.filter(|&day| working[day]).map(|day| DAYS[day]).collect()
}

//! Reads Prosimos parameters, in any of their three layouts, into a project that holds their model.

use std::collections::HashMap;

use serde_json::Value;
use slackline_base::{
    calendar::Period,
    files::{
        Fault,
        json::{self, Json},
    },
    items::Id,
    random::Distribution,
    units::Seconds,
};
use slackline_project::Project;
use slackline_simulation::{Arrivals, Pool};
use slackline_workflow::Alternative;

use super::distribution;
use crate::parameters::Setter;

/// Sections that change how Prosimos simulates and have no counterpart here.
const UNSUPPORTED: [&str; 7] = [
    "batch_processing",
    "prioritisation_rules",
    "case_attributes",
    "event_attributes",
    "global_attributes",
    "branch_rules",
    "multitask",
];

/// Prosimos stops a case that has passed one gateway so often, unless the file gives another limit.
const USUAL_GATEWAY_LIMIT: f64 = 1000.0;

/// Every doubt raised here begins with these words, so that the next import can find and remove it.
const DOUBT: &str = "The Prosimos parameters'";

/// Applies the parameters to the workflow that has their tasks, and returns what was left out.
pub fn read(text: &str, project: &mut Project) -> Result<Vec<String>, Fault> {
    let document = json::parse(text)?;
    let root = Json::root(&document);
    let profiles = root.optional("resource_profiles");
    let profiles = profiles.ok_or_else(|| {
        root.fault("has no \"resource_profiles\". Choose a Prosimos parameter file")
    })?;
    if let Some(kind) = root.optional("model_type").filter(|kind| kind.value == "FUZZY") {
        return Err(
            kind.fault("fuzzy calendars are not supported. Discover the model with crisp ones")
        );
    }
    let tasks = root.get("task_resource_distribution")?.entries("task_id")?;
    let mut setter = Setter::new(project, tasks.first().map(|(id, _)| Id::from(id)).as_ref())?;

    let before = setter.workflow.arrivals.clone();
    let hours = periods(&root.get("arrival_time_calendar")?)?;
    // Rates by hour keep their shape, and the file gives their level.
    let level = before.by_hour.iter().sum::<f64>() / before.by_hour.len() as f64;
    setter.workflow.arrivals = Arrivals {
        calendar: setter.calendar("arrivals", "Arrivals", hours, before.calendar.as_ref()),
        on_the_clock: true,
        by_hour: before.by_hour.iter().map(|it| it / level.max(f64::MIN_POSITIVE)).collect(),
        ..Arrivals::new(distribution::read(&root.get("arrival_time_distribution")?)?)
    };
    read_pools(&profiles, &root.get("resource_calendars")?, &mut setter)?;
    for (id, task) in tasks {
        let option = |(pool, time): &(String, Json)| {
            Ok(Alternative { pool: setter.pool_of(pool), time: distribution::read(time)? })
        };
        let resources =
            task.optional("resources").unwrap_or(task.clone()).entries("resource_id")?;
        // With nobody to do it the task has no time either, and keeps the numbers that it had.
        if resources.is_empty() {
            continue;
        }
        let pools = resources.iter().map(option).collect::<Result<_, Fault>>()?;
        setter
            .time(&id, Distribution::Fixed(Seconds(0.0)), Some(pools))
            .map_err(|fault| task.fault(fault))?;
    }
    if let Some(events) = root.optional("event_distribution") {
        for (id, event) in events.entries("event_id")? {
            let time = distribution::read(&event)?;
            setter.time(&id, time, None).map_err(|fault| event.fault(fault))?;
        }
    }
    for (_, gateway) in root.get("gateway_branching_probabilities")?.entries("gateway_id")? {
        for (id, path) in gateway.optional("probabilities").unwrap_or(gateway).entries("path_id")? {
            let value = path.optional("value").unwrap_or(path);
            setter.probability(&id, value.number()?).map_err(|fault| value.fault(fault))?;
        }
    }
    leave_out_the_rest(&root, &mut setter);
    Ok(setter.finish())
}

fn leave_out_the_rest(root: &Json, setter: &mut Setter) {
    setter.workflow.doubts.retain(|doubt| !doubt.reason.starts_with(DOUBT));
    let is_used = |key: &&str| match root.optional(key).map(|it| it.value) {
        Some(Value::Array(list)) => !list.is_empty(),
        Some(Value::Object(members)) => !members.is_empty(),
        other => other.is_some(),
    };
    let is_low = |key: &&str| {
        root.optional(key).is_some_and(|it| it.number().is_ok_and(|it| it < USUAL_GATEWAY_LIMIT))
    };
    let limit = ["gateway_execution_limit"].into_iter().filter(is_low);
    for key in UNSUPPORTED.into_iter().filter(is_used).chain(limit) {
        let reason = format!(
            "{DOUBT} \"{key}\" is not supported, so the answer is as if it were not there."
        );
        let remedy =
            "Give the model the same effect by hand, or mark this as checked if it has none.";
        setter.leave_out(None, &reason, remedy);
    }
}

fn name(owner: &Json) -> Result<String, Fault> {
    owner.optional("name").map_or(Ok(String::new()), |name| name.text())
}

fn read_pools(profiles: &Json, calendars: &Json, setter: &mut Setter) -> Result<(), Fault> {
    let written: HashMap<String, Json> = calendars.entries("id")?.into_iter().collect();
    // Maps a calendar of the file and the calendar that it replaces to its id in the project.
    let mut known: HashMap<(String, Option<Id>), Option<Id>> = HashMap::new();
    for (_, profile) in profiles.entries("id")? {
        for (id, resource) in profile.get("resource_list")?.entries("id")? {
            let before = setter.pool_before(&id, &name(&resource)?);
            // In the keyed layout a calendar has the id of its resource.
            let key = resource.optional("calendar").map_or(Ok(id.clone()), |key| key.text())?;
            let pair = (key.clone(), before.calendar.clone());
            if !known.contains_key(&pair) {
                let calendar = written.get(&key).ok_or_else(|| {
                    resource.fault(format_args!("no calendar has the id \"{key}\". Add it"))
                })?;
                let hours =
                    periods(&calendar.optional("time_periods").unwrap_or(calendar.clone()))?;
                let own = setter.calendar(&key, &name(calendar)?, hours, before.calendar.as_ref());
                known.insert(pair.clone(), own);
            }
            let cost = resource.optional("cost_per_hour");
            let cost_per_hour = cost.map_or(Ok(before.cost_per_hour), |cost| cost.number())?;
            let pool = Pool { cost_per_hour, calendar: known[&pair].clone(), ..before };
            setter
                .pool(&id, pool, resource.get("amount")?.number()?)
                .map_err(|fault| resource.fault(fault))?;
        }
    }
    Ok(())
}

fn periods(list: &Json) -> Result<Vec<Period>, Fault> {
    let period = |period: &Json| {
        let [from, to, begin, end] =
            ["from", "to", "beginTime", "endTime"].map(|key| period.get(key)?.text());
        Period::spelled([&from?, &to?], [&begin?, &end?]).map_err(|fault| period.fault(fault))
    };
    list.list()?.iter().map(period).collect()
}

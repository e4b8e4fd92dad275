//! Reads Prosimos parameters, in any of their three layouts, into a project that holds their model.

use std::collections::HashMap;

use super::distribution;
use crate::{
    calendar::Period,
    formats::{
        Fault,
        json::{self, Json},
        parameters::Setter,
    },
    items::Id,
    project::Project,
    random::Distribution,
    units::Seconds,
    workflow::{Alternative, Arrivals, Pool},
};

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

    let calendar =
        setter.calendar("arrivals", "Arrivals", periods(&root.get("arrival_time_calendar")?)?);
    setter.workflow.arrivals = Arrivals {
        calendar,
        ..Arrivals::new(distribution::read(&root.get("arrival_time_distribution")?)?)
    };
    read_pools(&profiles, &root.get("resource_calendars")?, &mut setter)?;
    for (id, task) in tasks {
        let option = |(pool, time): &(String, Json)| {
            Ok(Alternative { pool: pool.into(), time: distribution::read(time)? })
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
    for (id, event) in root
        .optional("event_distribution")
        .map_or(Ok(Vec::new()), |events| events.entries("event_id"))?
    {
        setter.time(&id, distribution::read(&event)?, None).map_err(|fault| event.fault(fault))?;
    }
    for (_, gateway) in root.get("gateway_branching_probabilities")?.entries("gateway_id")? {
        for (id, path) in gateway.optional("probabilities").unwrap_or(gateway).entries("path_id")? {
            let value = path.optional("value").unwrap_or(path);
            setter.probability(&id, value.number()?).map_err(|fault| value.fault(fault))?;
        }
    }
    setter.finish();

    let in_use = |key: &&str| {
        root.optional(key).is_some_and(|it| it.value.as_array().is_none_or(|list| !list.is_empty()))
    };
    let note = |key| {
        format!("The parameters' \"{key}\" is not supported, so the answer is as if it were empty.")
    };
    Ok(UNSUPPORTED.into_iter().filter(in_use).map(note).collect())
}

fn name(owner: &Json) -> Result<String, Fault> {
    owner.optional("name").map_or(Ok(String::new()), |name| name.text())
}

fn read_pools(profiles: &Json, calendars: &Json, setter: &mut Setter) -> Result<(), Fault> {
    let (written, mut known): (HashMap<String, Json>, HashMap<String, Option<Id>>) =
        (calendars.entries("id")?.into_iter().collect(), HashMap::new());
    for (_, profile) in profiles.entries("id")? {
        for (id, resource) in profile.get("resource_list")?.entries("id")? {
            // In the keyed layout a calendar has the id of its resource.
            let key = resource.optional("calendar").map_or(Ok(id.clone()), |key| key.text())?;
            if !known.contains_key(&key) {
                let calendar = written.get(&key).ok_or_else(|| {
                    resource.fault(format_args!("no calendar has the id \"{key}\". Add it"))
                })?;
                let hours =
                    periods(&calendar.optional("time_periods").unwrap_or(calendar.clone()))?;
                known.insert(key.clone(), setter.calendar(&key, &name(calendar)?, hours));
            }
            let cost_per_hour =
                resource.optional("cost_per_hour").map_or(Ok(0.0), |cost| cost.number())?;
            let pool = Pool {
                id: id.into(),
                cost_per_hour,
                calendar: known[&key].clone(),
                ..Pool::new(&name(&resource)?, 0)
            };
            setter
                .pool(pool, resource.get("amount")?.number()?)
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

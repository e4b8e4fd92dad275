//! WfCommons' WfFormat, versions 1.4 to 1.6: the tasks of a scientific workflow as they once ran.

use std::collections::{HashMap, HashSet};

use slackline_base::{
    files::{Fault, json::Json},
    items::Id,
    random::Distribution,
    units::Seconds,
};

use super::{Imported, duration, listed, recorded};
use crate::{Job, Pipeline, Resource, Tokens};

const BYTES_IN_A_TOKEN: f64 = 1e6;

pub fn recognises(root: &Json) -> bool {
    root.optional("schemaVersion").is_some() && root.optional("workflow").is_some()
}

pub fn read(root: &Json) -> Result<Imported, Fault> {
    let (version, workflow) = (root.get("schemaVersion")?, root.get("workflow")?);
    // From version 1.5, what was planned is apart from what happened, and tasks go by their ids.
    let (specification, execution, key) = match version.text()?.as_str() {
        "1.4" => (workflow.clone(), Some(workflow), "name"),
        "1.5" | "1.6" => (workflow.get("specification")?, workflow.optional("execution"), "id"),
        other => {
            return Err(version.fault(format_args!(
                "WfFormat {other} is not read. Convert the file to version 1.4, 1.5 or 1.6"
            )));
        }
    };
    let mut records = HashMap::new();
    if let Some(tasks) = execution.as_ref().and_then(|it| it.optional("tasks")) {
        records.extend(tasks.entries(key)?);
    }
    let name = root.optional("name").map(|it| it.text()).transpose()?.unwrap_or_default();
    let mut pipeline = Pipeline { name, ..Pipeline::default() };
    let tasks = specification.get("tasks")?.entries(key)?;
    for (id, task) in &tasks {
        if pipeline.jobs.contains(&Id::from(id)) {
            return Err(task.fault(format_args!("\"{id}\" is here twice. Give each its own {key}")));
        }
        pipeline.jobs.put(job(id, task, records.get(id))?);
    }
    add_children(&mut pipeline, &tasks)?;
    let length = execution.as_ref().and_then(|it| amount(it, &["makespanInSeconds"]));

    let mut notes = vec!["The tasks' files and commands were left out.".to_owned()];
    let machines = execution.map(|it| listed(&it, "machines")).transpose()?.unwrap_or_default();
    if machines.len() > 1 {
        notes.push(format!("The {} machines count as one, as large as all.", machines.len()));
    }
    let cores =
        |it: &Json| it.optional("cpu").and_then(|cpu| amount(&cpu, &["coreCount", "count"]));
    let memory = |it: &Json| amount(it, &["memoryInBytes"]).map(|it| it / BYTES_IN_A_TOKEN);
    notes.extend(add_resource(&mut pipeline, "cores", machines.iter().map(cores).sum()));
    notes.extend(add_resource(&mut pipeline, "memory", machines.iter().map(memory).sum()));
    if let Some(length) = length {
        let remedy = "Set the capacities that the run really had, and add the time that tasks spent in queues and on moving files.";
        recorded::compare(&mut pipeline, Seconds(length), remedy);
    }
    Ok((pipeline, notes))
}

/// Adds the dependencies that only the earlier task states.
fn add_children(pipeline: &mut Pipeline, tasks: &[(String, Json)]) -> Result<(), Fault> {
    let pairs = |job: &Job| Vec::from_iter(job.after.iter().map(|it| (it.clone(), job.id.clone())));
    let mut known: HashSet<(Id, Id)> = pipeline.jobs.iter().flat_map(pairs).collect();
    for (parent, task) in tasks {
        for child in listed(task, "children")? {
            let (parent, child) = (Id::from(parent), Id::from(child.text()?));
            if known.insert((parent.clone(), child.clone()))
                && let Some(job) = pipeline.jobs.get_mut(&child)
            {
                job.after.push(parent);
            }
        }
    }
    Ok(())
}

/// The first of these members that is a number above zero.
fn amount(json: &Json, keys: &[&str]) -> Option<f64> {
    keys.iter().find_map(|key| json.optional(key)?.number().ok()).filter(|&it| it > 0.0)
}

/// A task takes one core unless its record says otherwise.
fn job(id: &str, task: &Json, record: Option<&Json>) -> Result<Job, Fault> {
    let parents = listed(task, "parents")?;
    let time = record.and_then(|it| it.optional("runtimeInSeconds"));
    let cores = record.and_then(|it| amount(it, &["coreCount", "cores"])).or(Some(1.0));
    let memory = record.and_then(|it| amount(it, &["memoryInBytes"]));
    let needs = [("cores", cores), ("memory", memory.map(|bytes| bytes / BYTES_IN_A_TOKEN))];
    Ok(Job {
        id: id.into(),
        after: parents.iter().map(|it| it.text().map(Id::from)).collect::<Result<_, _>>()?,
        duration: time.map(|it| duration(&it).map(Distribution::Fixed)).transpose()?,
        needs: (needs.into_iter())
            .filter_map(|(name, amount)| Some((name.into(), amount?.ceil() as Tokens)))
            .collect(),
        ..Job::default()
    })
}

/// Adds a resource if any job needs it. Returns a note if its capacity is not the machines' own.
fn add_resource(pipeline: &mut Pipeline, name: &str, stated: Option<f64>) -> Option<String> {
    let id = Id::from(name);
    let largest = pipeline.jobs.iter().filter_map(|job| job.needs.get(&id).copied()).max()?;
    let stated = stated.map(|it| it as Tokens).filter(|&it| it >= largest);
    pipeline.resources.put(Resource::named(name, stated.unwrap_or(pipeline.total_demand(&id))));
    stated.is_none().then(|| {
        format!("The file does not say how much \"{name}\" there was, so it is not limited. Set its capacity.")
    })
}

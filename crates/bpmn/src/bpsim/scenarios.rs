//! Keeps each BPSim scenario. It becomes a scenario of the project if that can express it, and
//! otherwise a workflow of its own.

use std::collections::{HashMap, HashSet};

use slackline_base::{items::Id, random::Distribution, setting::Setting, units::Seconds};
use slackline_project::{Model, Project};
use slackline_simulation::Pool;
use slackline_workflow::{Kind, Workflow};

/// `readings` holds each scenario's name and model. Returns a note for each new workflow.
pub fn add(project: &mut Project, readings: &[(&str, Project)]) -> Vec<String> {
    readings.iter().rev().for_each(|(_, reading)| shape_placeholders(project, reading));
    let (base, mut notes) = (project.clone(), Vec::new());
    let model = Model::Workflow(&base.workflows[0]).id();
    for (number, (name, reading)) in readings.iter().enumerate() {
        let changes = differences(&base, reading);
        if base.changed(&model, &changes).is_ok_and(|changed| same_numbers(&changed, reading)) {
            let scenario = project.new_scenario(model.clone(), name, changes);
            project.scenarios.add(scenario);
        } else {
            add_workflow(project, name, reading, number + 1);
            notes.push(format!(
                "The BPSim scenario \"{name}\" changes more than mean times and servers, so it became a workflow of that name."
            ));
        }
    }
    notes
}

/// The time of an activity or a delay.
fn time_mut(kind: &mut Kind) -> Option<&mut Distribution> {
    match kind {
        Kind::Activity(activity) => Some(&mut activity.time),
        Kind::Delay(time) => Some(time),
        _ => None,
    }
}

/// Gives each placeholder the shape of its time in `reading`, since a scenario changes only means.
fn shape_placeholders(project: &mut Project, reading: &Project) {
    let (mut workflow, theirs) = (project.workflows[0].clone(), &reading.workflows[0]);
    let shape = |own: &mut Distribution, other: &Distribution| {
        if other.stated_mean().0 > 0.0 && other.stated_mean() != own.stated_mean() {
            *own = other.with_mean(own.stated_mean());
        }
    };
    if workflow.arrivals.placeholder && !theirs.arrivals.placeholder {
        shape(&mut workflow.arrivals.every, &theirs.arrivals.every);
    }
    for other in theirs.nodes.iter().filter(|node| !node.placeholder) {
        if let Some(node) = workflow.nodes.get_mut(&other.id)
            && node.placeholder
            && let (Some(own), Some(time)) = (time_mut(&mut node.kind), other.kind.times().first())
        {
            shape(own, time);
        }
    }
    project.workflows.put(workflow);
}

/// The settings that bring `base` as near to `reading` as settings can.
fn differences(base: &Project, reading: &Project) -> Vec<Setting> {
    let (own, theirs) = (&base.workflows[0], &reading.workflows[0]);
    let mut changes = Vec::new();
    if !theirs.arrivals.placeholder && own.arrivals != theirs.arrivals {
        changes.push(Setting::Arrivals(theirs.arrivals.rate()));
    }
    for pool in reading.pools.iter() {
        if base.pools.get(&pool.id).is_some_and(|it| it.servers != pool.servers) {
            changes.push(Setting::Servers(pool.id.clone(), pool.servers));
        }
    }
    for (before, node) in own.nodes.iter().zip(theirs.nodes.iter()) {
        if !node.placeholder
            && before.kind.times() != node.kind.times()
            && let Some(time) = node.kind.times().first()
        {
            changes.push(Setting::Time(node.id.clone(), time.stated_mean()));
        }
    }
    changes
}

fn same_numbers(a: &Project, b: &Project) -> bool {
    let [ours, theirs] = [a, b].map(|project| without_rounding(&project.workflows[0]));
    ours == theirs && a.pools == b.pools && a.calendars == b.calendars
}

/// A workflow whose times compare equal if only rounding, or the shape of a placeholder, sets them apart.
fn without_rounding(workflow: &Workflow) -> Workflow {
    let simplify = |time: &mut Distribution, placeholder: bool| {
        let rounded = |seconds: f64| Seconds((seconds * 1e3).round());
        let (moments, (min, max)) = (time.moments(), time.bounds());
        let family = f64::from(time.family() as u8);
        let traits = [family, moments.mean, moments.sd(), min, max].map(rounded);
        *time = Distribution::Empirical(if placeholder { Vec::new() } else { traits.into() });
    };
    let mut workflow = workflow.clone();
    simplify(&mut workflow.arrivals.every, workflow.arrivals.placeholder);
    workflow.nodes.update(
        |_| true,
        |node| {
            if let Some(time) = time_mut(&mut node.kind) {
                simplify(time, node.placeholder);
            }
            for other in node.activity_mut().into_iter().flat_map(|it| &mut it.or) {
                simplify(&mut other.time, false);
            }
        },
    );
    workflow
}

/// Adds a scenario as a workflow with pools of its own, since scenarios do not compete for servers.
fn add_workflow(project: &mut Project, name: &str, reading: &Project, number: usize) {
    let mut workflow = Workflow { name: name.to_owned(), ..reading.workflows[0].clone() };
    let copy_calendar = |project: &mut Project, id: &Option<Id>| {
        project.keep_calendar(reading.calendars.get(id.as_ref()?)?.clone())
    };
    workflow.arrivals.calendar = copy_calendar(project, &workflow.arrivals.calendar);
    let used: HashSet<&Id> = reading.workflows[0].pools().collect();
    let mut copies = HashMap::new();
    for pool in reading.pools.iter().filter(|pool| used.contains(&pool.id)) {
        let copy = Pool {
            id: format!("{}-{number}", pool.id).into(),
            name: format!("{} ({name})", pool.label()),
            calendar: copy_calendar(project, &pool.calendar),
            ..pool.clone()
        };
        copies.insert(&pool.id, project.pools.add(copy));
    }
    workflow.nodes.update(
        |node| node.activity().is_some(),
        |node| {
            if let Some(activity) = node.activity_mut() {
                activity.map_pools(|pool| copies.get(pool).cloned());
            }
        },
    );
    project.workflows.add(workflow);
}

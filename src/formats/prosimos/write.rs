//! Writes the parameters that go with a workflow's BPMN file, in the layout of Prosimos 2.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::distribution;
use crate::{
    calendar::{Calendar, DAY, DAYS, Timetable, WEEK, clock},
    formats::{Fault, bpmn::Ids},
    items::Id,
    project::Project,
    random::Distribution,
    workflow::{Kind, Node, Workflow, odds},
};

/// The file, and what it could not hold.
pub fn write(project: &Project, workflow: &Workflow) -> Result<(Vec<u8>, Vec<String>), Fault> {
    let (ids, mut replaced) = (Ids::of(workflow), false);
    let mut timed = |time: &Distribution, owner: Option<(&str, &str)>| {
        let (mut value, was_replaced) = distribution::write(time);
        owner.into_iter().for_each(|(key, id)| value[key] = json!(id));
        replaced |= was_replaced;
        value
    };
    let (mut tasks, mut gateways, mut events) = (Vec::new(), Vec::new(), Vec::new());
    for ((node, id), flows) in workflow.nodes.iter().zip(&ids.nodes).zip(workflow.flows_by_source())
    {
        match &node.kind {
            Kind::Activity(activity) if activity.pool.is_none() => {
                return Err(Fault::new(format_args!(
                    "{} has no pool, and Prosimos needs one. Give it one",
                    node.title()
                )));
            }
            Kind::Activity(activity) => {
                let resources = activity
                    .options()
                    .map(|(pool, time)| timed(time, Some(("resource_id", pool.as_str()))));
                tasks.push(json!({ "task_id": id, "resources": resources.collect::<Value>() }));
            }
            Kind::Delay(time) => events.push(timed(time, Some(("event_id", id)))),
            kind if kind.has_odds() => {
                let paths = flows
                    .iter()
                    .filter_map(|flow| workflow.flows.position(&flow.id))
                    .zip(odds(kind, &flows));
                let paths = paths
                    .map(|(flow, value)| json!({ "path_id": ids.flows[flow], "value": value }));
                gateways
                    .push(json!({ "gateway_id": id, "probabilities": paths.collect::<Value>() }));
            }
            _ => {}
        }
    }
    let always = project.calendars.unused_id();
    let used: HashSet<&Id> = workflow.pools().collect();
    let profiles = project.pools.iter().filter(|pool| used.contains(&pool.id)).map(|pool| {
        let (name, calendar) = (pool.label(), pool.calendar.as_ref().unwrap_or(&always));
        let resource = json!({ "id": pool.id, "name": name, "amount": pool.servers, "cost_per_hour": pool.cost_per_hour, "calendar": calendar });
        json!({ "id": format!("{}-profile", pool.id), "name": name, "resource_list": [resource] })
    });
    let calendars = project.calendars.iter().map(|it| (&it.id, it.label(), Some(it))).chain([(
        &always,
        "Always".to_owned(),
        None,
    )]);
    let calendars = calendars.map(
        |(id, name, calendar)| json!({ "id": id, "name": name, "time_periods": periods(calendar) }),
    );
    let document = json!({
        "arrival_time_distribution": timed(&workflow.arrivals.every, None),
        "arrival_time_calendar": periods(workflow.arrivals.calendar.as_ref().and_then(|id| project.calendars.get(id))),
        "gateway_branching_probabilities": gateways,
        "resource_calendars": calendars.collect::<Value>(),
        "resource_profiles": profiles.collect::<Value>(),
        "task_resource_distribution": tasks,
        "event_distribution": events,
    });
    let foreign = |node: &Node| {
        matches!(
            node.kind,
            Kind::Boundary(_)
                | Kind::SubProcess
                | Kind::Call(_)
                | Kind::Jump(_)
                | Kind::Terminate
                | Kind::Raise(_)
        )
    };
    let losses = [
        (
            replaced,
            "Triangular, empirical and shifted times became gamma ones of the same mean and variance.",
        ),
        (project.calendars.iter().any(|it| !it.holidays.is_empty()), "Holidays were left out."),
        (!workflow.arrivals.by_hour.is_empty(), "Arrival rates by hour were left out."),
        (workflow.activities().any(|(_, it)| it.priority != 0), "Priorities were left out."),
        (
            workflow.flows.iter().any(|it| it.endless.is_some()),
            "An endless loop has no horizon in Prosimos, and would never end.",
        ),
        (
            workflow.nodes.iter().any(foreign),
            "Prosimos cannot run sub-processes, calls, links, terminate ends or boundary events.",
        ),
    ];
    Ok((
        format!("{document:#}\n").into_bytes(),
        losses.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect(),
    ))
}

/// One for each open stretch of each day: Prosimos mishandles periods that overlap or pass midnight.
fn periods(calendar: Option<&Calendar>) -> Value {
    let timetable =
        calendar.and_then(|it| Timetable::of(&Calendar { holidays: Vec::new(), ..it.clone() }));
    let spans = timetable.map_or(vec![[0.0, WEEK]], |timetable| timetable.first_week().collect());
    let on = |(day, name): (usize, &&str)| {
        let (midnight, name) = (day as f64 * DAY, name.to_uppercase());
        let within =
            spans.iter().map(move |span| span.map(|time| (time - midnight).clamp(0.0, DAY - 1e-3)));
        within.filter(|[begin, end]| end > begin).map(move |[begin, end]| json!({ "from": name, "to": name, "beginTime": clock(begin), "endTime": clock(end) }))
    };
    DAYS.iter().enumerate().flat_map(on).collect()
}

//! Writes the parameters that go with a workflow's BPMN file, in the layout of Prosimos 2.

use std::collections::HashSet;

use serde_json::{Value, json};
use slackline_base::{
    calendar::{Calendar, DAY, DAYS, Timetable, WEEK, clock},
    files::Fault,
    items::Id,
    random::Distribution,
};
use slackline_project::Project;
use slackline_simulation::{
    Arrivals,
    network::{Source, stretch_to_rate},
};
use slackline_workflow::{Kind, Workflow, odds};

use super::{distribution, runnable};
use crate::Ids;

/// The file, and what it could not hold. It is refused if Prosimos could not run the workflow.
pub fn write(project: &Project, workflow: &Workflow) -> Result<(Vec<u8>, Vec<String>), Fault> {
    runnable::check(project, workflow).map_err(Fault::new)?;
    let gaps = gaps_on_the_clock(project, &workflow.arrivals)?;
    let is_staffed = |id: &Id| project.pools.get(id).is_some_and(|pool| pool.servers > 0);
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
            Kind::Activity(activity) => {
                let resources = activity
                    .options()
                    .filter(|(pool, _)| is_staffed(pool))
                    .map(|(pool, time)| timed(time, Some(("resource_id", pool.as_str()))));
                tasks.push(json!({ "task_id": id, "resources": resources.collect::<Value>() }));
            }
            Kind::Delay(time) => events.push(timed(time, Some(("event_id", id)))),
            kind if kind.has_odds() => {
                // Prosimos allows no rounding in a sum that should be 1.
                let odds = odds(kind, &flows);
                let total =
                    if kind.chooses() || !odds.contains(&1.0) { odds.iter().sum() } else { 1.0 };
                let paths = flows
                    .iter()
                    .filter_map(|flow| workflow.flows.position(&flow.id))
                    .zip(odds.iter().map(|it| it / total));
                let paths = paths
                    .map(|(flow, value)| json!({ "path_id": ids.flows[flow], "value": value }));
                gateways
                    .push(json!({ "gateway_id": id, "probabilities": paths.collect::<Value>() }));
            }
            _ => {}
        }
    }
    let always = project.calendars.unused_id();
    let used: HashSet<&Id> = workflow.pools().filter(|id| is_staffed(id)).collect();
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
        "arrival_time_distribution": timed(&gaps, None),
        "arrival_time_calendar": periods(workflow.arrivals.calendar.as_ref().and_then(|id| project.calendars.get(id))),
        "gateway_branching_probabilities": gateways,
        "resource_calendars": calendars.collect::<Value>(),
        "resource_profiles": profiles.collect::<Value>(),
        "task_resource_distribution": tasks,
        "event_distribution": events,
    });
    let others = project.workflows.iter().filter(|other| other.id != workflow.id);
    let losses = [
        (
            replaced,
            "Triangular, empirical and shifted times became gamma ones of the same mean and variance.",
        ),
        (project.calendars.iter().any(|it| !it.holidays.is_empty()), "Holidays were left out."),
        (!workflow.arrivals.by_hour.is_empty(), "Arrival rates by hour became their average."),
        (
            gaps != workflow.arrivals.every,
            "Prosimos counts the gaps between arrivals on the clock, so they were changed to give the same cases a week.",
        ),
        (
            others.flat_map(Workflow::pools).any(|pool| used.contains(pool)),
            "The work of other workflows that share its pools was left out.",
        ),
        (!workflow.doubts.iter().all(|it| it.checked), "The model's doubts were left out."),
        (workflow.activities().any(|(_, it)| it.priority != 0), "Priorities were left out."),
    ];
    Ok((
        format!("{document:#}\n").into_bytes(),
        losses.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect(),
    ))
}

/// The gaps with which Prosimos, which has no rates by hour, brings as many cases a week.
fn gaps_on_the_clock(project: &Project, arrivals: &Arrivals) -> Result<Distribution, Fault> {
    let calendar = project.calendar_of(arrivals);
    let gaps = arrivals.gaps(calendar);
    if arrivals.by_hour.is_empty() && (arrivals.on_the_clock || calendar.is_none()) {
        return Ok(gaps);
    }
    let calendar = calendar.map(|it| Calendar { holidays: Vec::new(), ..it.clone() });
    let rate = Source::new(arrivals, calendar.as_ref(), 0).rate;
    let theirs = Arrivals { on_the_clock: true, ..Arrivals::new(gaps) };
    let theirs = stretch_to_rate(&theirs, calendar.as_ref(), rate).ok_or_else(|| {
        Fault::new(format_args!(
            "Prosimos counts the gaps between arrivals on the clock, and no such gaps of this shape give the workflow's {:.1} cases a week. Use gaps that vary, or count them on the clock",
            rate * WEEK
        ))
    })?;
    Ok(theirs.every)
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

//! Writes the parameters that go with a workflow's BPMN file, in the layout of Prosimos 2.

use std::collections::HashSet;

use serde_json::{Value, json};
use slackline_base::{
    calendar::{Calendar, DAY, DAYS, WEEK, clock},
    files::Fault,
    items::Id,
    random::Distribution,
};
use slackline_project::Project;
use slackline_simulation::{
    Arrivals,
    network::{Source, StepIndex, stretch_to_rate},
};
use slackline_workflow::{Activity, Flow, Kind, Node, Workflow, odds};

use super::{distribution, runnable};
use crate::{notes_that_apply, parameters::first_week, write::ExportedIds};

/// Returns the file and notes on what it cannot hold. Fails if Prosimos could not run the workflow.
pub fn write(project: &Project, workflow: &Workflow) -> Result<(Vec<u8>, Vec<String>), Fault> {
    runnable::check(project, workflow).map_err(Fault::new)?;
    let Workflow {
        id,
        arrivals,
        nodes,
        doubts,
        // The BPMN file holds these.
        name: _,
        flows: _,
        bpmn: _,
        // These do not change a run of a workflow without calls.
        variant: _,
        attributes: _,
        deadline: _,
        target: _,
        observed: _,
    } = workflow;
    let gaps = gaps_on_the_clock(project, arrivals)?;
    let is_staffed = |id: &Id| project.pools.get(id).is_some_and(|pool| pool.servers > 0);
    let (ids, mut replaced, mut has_priorities) = (ExportedIds::of(workflow), false, false);
    let mut timed = |time: &Distribution, owner: Option<(&str, &str)>| {
        let (mut value, was_replaced) = distribution::write(time);
        if let Some((key, id)) = owner {
            value[key] = json!(id);
        }
        replaced |= was_replaced;
        value
    };
    let (mut tasks, mut gateways, mut events) = (Vec::new(), Vec::new(), Vec::new());
    for ((node, id), flows) in nodes.iter().zip(&ids.nodes).zip(workflow.flows_by_source()) {
        let Node {
            kind,
            // The BPMN file holds these.
            id: _,
            name: _,
            style: _,
            within: _,
            outcome: _,
            at: _,
            size: _,
            label_at: _,
            // These do not change a run that `runnable` allows.
            also_sets_off: _,
            concept: _,
            sets: _,
            placeholder: _,
        } = node;
        match kind {
            Kind::Activity(activity) => {
                let Activity { priority, pool: _, time: _, or: _, within: _, share: _ } = activity;
                has_priorities |= *priority != 0;
                let resources = activity
                    .options()
                    .filter(|(pool, _)| is_staffed(pool))
                    .map(|(pool, time)| timed(time, Some(("resource_id", pool.as_str()))));
                tasks.push(json!({ "task_id": id, "resources": resources.collect::<Value>() }));
            }
            Kind::Delay(time) => events.push(timed(time, Some(("event_id", id)))),
            kind if kind.has_odds() => {
                let paths = probabilities(workflow, kind, &flows, &ids);
                gateways.push(json!({ "gateway_id": id, "probabilities": paths }));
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
    let calendar = |id: &Id, name: &str, hours: Option<&Calendar>| json!({ "id": id, "name": name, "time_periods": periods(hours) });
    let calendars = project.calendars.iter().map(|it| calendar(&it.id, &it.label(), Some(it)));
    let calendars = calendars.chain([calendar(&always, "Always", None)]);
    let document = json!({
        "arrival_time_distribution": timed(&gaps, None),
        "arrival_time_calendar": periods(arrivals.calendar.as_ref().and_then(|id| project.calendars.get(id))),
        "gateway_branching_probabilities": gateways,
        "resource_calendars": calendars.collect::<Value>(),
        "resource_profiles": profiles.collect::<Value>(),
        "task_resource_distribution": tasks,
        "event_distribution": events,
    });
    let others = project.workflows.iter().filter(|other| other.id != *id);
    let losses = [
        (
            replaced,
            "Triangular, empirical and shifted times became gamma ones of the same mean and variance.",
        ),
        (project.calendars.iter().any(|it| !it.holidays.is_empty()), "Holidays were left out."),
        (!arrivals.by_hour.is_empty(), "Arrival rates by hour became their average."),
        (
            gaps != arrivals.every,
            "Prosimos counts the gaps between arrivals on the clock, so they were changed to give the same cases a week.",
        ),
        (
            others.flat_map(Workflow::pools).any(|pool| used.contains(pool)),
            "The work of other workflows that share its pools was left out.",
        ),
        (!doubts.iter().all(|it| it.checked), "The model's doubts were left out."),
        (has_priorities, "Priorities were left out."),
    ];
    Ok((format!("{document:#}\n").into_bytes(), notes_that_apply(losses)))
}

/// The probability of each flow out of a gateway.
fn probabilities(workflow: &Workflow, kind: &Kind, flows: &[&Flow], ids: &ExportedIds) -> Value {
    // Prosimos allows no rounding in a sum that should be 1.
    let odds = odds(kind, flows);
    let total: f64 = if kind.chooses() || !odds.contains(&1.0) { odds.iter().sum() } else { 1.0 };
    let path = |(flow, odds): (&&Flow, f64)| {
        let Flow {
            id,
            // `odds` reads the first two, and `runnable` refuses the third.
            probability: _,
            default: _,
            endless: _,
            // The BPMN file holds these.
            from: _,
            to: _,
            name: _,
            kind: _,
            route: _,
            label_at: _,
        } = flow;
        Some(json!({ "path_id": ids.flows[workflow.flows.position(id)?], "value": odds / total }))
    };
    flows.iter().zip(odds).filter_map(path).collect()
}

/// The gaps between arrivals that give as many cases a week in Prosimos, which has no rates by hour.
fn gaps_on_the_clock(project: &Project, arrivals: &Arrivals) -> Result<Distribution, Fault> {
    let calendar = project.calendar_of(arrivals);
    let gaps = arrivals.gaps(calendar);
    if arrivals.by_hour.is_empty() && (arrivals.on_the_clock || calendar.is_none()) {
        return Ok(gaps);
    }
    let calendar = calendar.map(|it| Calendar { holidays: Vec::new(), ..it.clone() });
    let rate = Source::new(arrivals, calendar.as_ref(), StepIndex::default()).rate;
    let theirs = Arrivals { on_the_clock: true, ..Arrivals::new(gaps) };
    let theirs = stretch_to_rate(&theirs, calendar.as_ref(), rate).ok_or_else(|| {
        Fault::new(format_args!(
            "Prosimos counts the gaps between arrivals on the clock, and no such gaps of this shape give the workflow's {:.1} cases a week. Use gaps that vary, or count them on the clock",
            rate * WEEK
        ))
    })?;
    Ok(theirs.every)
}

/// Lists each open stretch of each day, since Prosimos mishandles those that overlap or pass midnight.
fn periods(calendar: Option<&Calendar>) -> Value {
    let spans = calendar.and_then(first_week).unwrap_or(vec![[0.0, WEEK]]);
    let on = |(day, name): (usize, &&str)| {
        let (midnight, name) = (day as f64 * DAY, name.to_uppercase());
        let within =
            spans.iter().map(move |span| span.map(|time| (time - midnight).clamp(0.0, DAY - 1e-3)));
        within.filter(|[begin, end]| end > begin).map(move |[begin, end]| {
            json!({ "from": name, "to": name, "beginTime": clock(begin), "endTime": clock(end) })
        })
    };
    DAYS.iter().enumerate().flat_map(on).collect()
}

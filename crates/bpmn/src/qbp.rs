//! The BIMP (QBP) simulation parameters that a BPMN file may embed. Values are always seconds.

use std::collections::HashMap;

use slackline_base::{
    calendar::Period,
    files::{Fault, xml::XmlElement},
    random::Distribution,
    units::Seconds,
};
use slackline_project::Project;
use slackline_simulation::{Arrivals, Pool};
use slackline_workflow::Alternative;

use super::{
    notes_that_apply,
    parameters::{Setter, UNBOUNDED, bell, checked},
};

const NAMESPACE: &str = "http://www.qbp-simulator.com/Schema201212";

/// Applies the parameters if the file has any, and returns notes on what was left out.
pub fn read(root: &XmlElement, project: &mut Project) -> Result<Vec<String>, Fault> {
    let Some(info) = root
        .descendants()
        .find(|it| *it.namespace == *NAMESPACE && it.name == "processSimulationInfo")
    else {
        return Ok(Vec::new());
    };
    let all =
        |group, name| info.children_named(group).flat_map(move |group| group.children_named(name));
    let (mut setter, mut calendars, mut default) =
        (Setter::new(project, None)?, HashMap::new(), None);
    for timetable in all("timetables", "timetable") {
        let (id, name) = (timetable.required("id")?, timetable.attribute("name"));
        let rules = timetable.descendants().filter(|it| it.name == "rule");
        let hours = rules.map(period).collect::<Result<_, _>>()?;
        let calendar = setter.calendar(id, name.unwrap_or_default(), hours, None);
        if timetable.flag("default") == Some(true) {
            default.clone_from(&calendar);
        }
        calendars.insert(id, calendar);
    }
    let hours = |owner: &XmlElement| {
        owner.attribute("timetableId").and_then(|id| calendars.get(id)).unwrap_or(&default).clone()
    };

    let mut arrivals = info
        .children_named("arrivalRateDistribution")
        .flat_map(XmlElement::descendants)
        .filter(|it| it.attribute("type").is_some());
    if let Some(gap) = arrivals.next()
        && let Some(every) = distribution(gap)?.filter(|every| every.stated_mean().0 > 0.0)
    {
        setter.workflow.arrivals = Arrivals { calendar: hours(gap), ..Arrivals::new(every) };
    }
    for resource in all("resources", "resource") {
        let (id, servers) = (resource.required("id")?, resource.number("totalAmount"));
        let before = setter.pool_before(id, resource.attribute("name").unwrap_or_default());
        let pool = Pool {
            cost_per_hour: resource.number("costPerHour").unwrap_or(before.cost_per_hour),
            calendar: hours(resource),
            placeholder: servers.is_none(),
            ..before
        };
        setter.pool(id, pool, servers.unwrap_or(1.0)).map_err(|fault| resource.fault(fault))?;
    }
    let mut strays = Vec::new();
    for element in all("elements", "element") {
        let Some(time) = element.children_named("durationDistribution").next() else { continue };
        let Some(time) = distribution(time)? else { continue };
        let pools = element
            .descendants()
            .filter(|it| it.name == "resourceId" && !it.text.trim().is_empty());
        let pools = pools
            .map(|it| Alternative { pool: setter.pool_of(it.text.trim()), time: time.clone() })
            .collect();
        let id = element.required("elementId")?;
        // Editors leave the parameters of deleted elements behind, and those change nothing.
        if setter.time(id, time, Some(pools)).is_err() {
            strays.push((id, setter.workflow.nodes.contains(&id.into())));
        }
    }
    for flow in all("sequenceFlows", "sequenceFlow") {
        let Some(odds) = flow.number("executionProbability") else { continue };
        let id = flow.required("elementId")?;
        if setter.probability(id, odds).is_err() {
            strays.push((id, setter.workflow.flows.contains(&id.into())));
        }
    }
    for (id, _) in strays.iter().filter(|(_, exists)| *exists) {
        let reason = format!(
            "BIMP's parameters of \"{id}\" name no resource of the file or are out of range, and were left out."
        );
        setter.leave_out(None, &reason, "Set them by hand, and mark this as checked.");
    }
    if arrivals.next().is_some() {
        let reason = "BIMP's arrivals have several distributions and only the first is used, so the load may be wrong.";
        setter.leave_out(
            None,
            reason,
            "Give the arrivals rates by hour, and mark this as checked.",
        );
    }
    let left_out = setter.finish();

    let losses = [
        (
            strays.iter().any(|(_, exists)| !exists),
            "Some BIMP parameters name no element of the model. They were left out.",
        ),
        (
            all("elements", "element")
                .any(|it| it.number("fixedCost").is_some_and(|cost| cost != 0.0)),
            "BIMP fixed costs were left out of the cost per case.",
        ),
        (
            info.descendants().any(|it| it.attribute("type") == Some("HISTOGRAM")),
            "BIMP histograms were left out, and placeholders stand in for them.",
        ),
    ];
    Ok([left_out, notes_that_apply(losses)].concat())
}

fn period(rule: &XmlElement) -> Result<Period, Fault> {
    let first = rule.required("fromWeekDay")?;
    let times = [rule.required("fromTime")?, rule.required("toTime")?]
        .map(|time| time.split(['+', '-', 'Z']).next().unwrap_or(time));
    Period::spelled([first, rule.attribute("toWeekDay").unwrap_or(first)], times)
        .map_err(|fault| rule.fault(fault))
}

/// Returns `None` if a needed number is missing. The attributes that a type does not need hold junk.
fn distribution(source: &XmlElement) -> Result<Option<Distribution>, Fault> {
    let [mean, first, second] = ["mean", "arg1", "arg2"].map(|slot| source.number(slot));
    let read = || {
        Some(match source.attribute("type")? {
            "FIXED" => Distribution::Fixed(Seconds(mean?)),
            "EXPONENTIAL" => Distribution::exponential(Seconds(first?)),
            "NORMAL" => Distribution::Normal(bell(mean?, first?, UNBOUNDED)),
            "UNIFORM" => Distribution::Uniform { min: Seconds(first?), max: Seconds(second?) },
            "TRIANGULAR" => Distribution::Triangular {
                min: Seconds(first?),
                mode: Seconds(mean?),
                max: Seconds(second?),
            },
            "LOGNORMAL" => Distribution::LogNormal(bell(mean?, first?.sqrt(), UNBOUNDED)),
            "GAMMA" => Distribution::Gamma(bell(mean?, first?.sqrt(), UNBOUNDED)),
            _ => return None,
        })
    };
    read().map(checked).transpose().map_err(|fault| source.fault(fault))
}

//! The BIMP (QBP) simulation parameters that a BPMN file may embed. Values are always seconds.

use std::collections::HashMap;

use super::{
    Fault,
    parameters::{Setter, UNBOUNDED, bell, checked},
    xml::Element,
};
use crate::{
    calendar::Period,
    project::Project,
    random::Distribution,
    units::Seconds,
    workflow::{Alternative, Arrivals, Pool},
};

const NAMESPACE: &str = "http://www.qbp-simulator.com/Schema201212";

/// Applies them if there are any, and returns what was left out.
pub fn read(root: &Element, project: &mut Project) -> Result<Vec<String>, Fault> {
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
        let (id, hours) = (
            timetable.required("id")?,
            timetable.descendants().filter(|it| it.name == "rule").map(period),
        );
        let calendar = setter.calendar(
            id,
            timetable.attribute("name").unwrap_or_default(),
            hours.collect::<Result<_, _>>()?,
        );
        if timetable.flag("default") == Some(true) {
            default.clone_from(&calendar);
        }
        calendars.insert(id, calendar);
    }
    let hours = |owner: &Element| {
        owner.attribute("timetableId").and_then(|id| calendars.get(id)).unwrap_or(&default).clone()
    };

    let mut arrivals = info
        .children_named("arrivalRateDistribution")
        .flat_map(Element::descendants)
        .filter(|it| it.attribute("type").is_some());
    if let Some(gap) = arrivals.next()
        && let Some(every) = distribution(gap)?.filter(|every| every.stated_mean().0 > 0.0)
    {
        setter.workflow.arrivals = Arrivals { calendar: hours(gap), ..Arrivals::new(every) };
    }
    for resource in all("resources", "resource") {
        let (id, name) =
            (resource.required("id")?.into(), resource.attribute("name").unwrap_or_default());
        let pool = Pool {
            id,
            cost_per_hour: resource.number("costPerHour").unwrap_or(0.0),
            calendar: hours(resource),
            ..Pool::new(name, 1)
        };
        let servers = resource.number("totalAmount");
        setter
            .pool(Pool { placeholder: servers.is_none(), ..pool }, servers.unwrap_or(1.0))
            .map_err(|fault| resource.fault(fault))?;
    }
    let mut strays = 0;
    for element in all("elements", "element") {
        let Some(time) = element
            .children_named("durationDistribution")
            .next()
            .map(distribution)
            .transpose()?
            .flatten()
        else {
            continue;
        };
        let pools = element
            .descendants()
            .filter(|it| it.name == "resourceId" && !it.text.trim().is_empty());
        let pools = pools
            .map(|it| Alternative { pool: it.text.trim().into(), time: time.clone() })
            .collect();
        strays +=
            usize::from(setter.time(element.required("elementId")?, time, Some(pools)).is_err());
    }
    for (flow, odds) in all("sequenceFlows", "sequenceFlow")
        .filter_map(|flow| Some((flow, flow.number("executionProbability")?)))
    {
        strays += usize::from(setter.probability(flow.required("elementId")?, odds).is_err());
    }
    setter.finish();

    let losses = [
        (
            strays > 0,
            "Some BIMP parameters name no element or resource of the model, or are out of range. They were left out.",
        ),
        (
            arrivals.next().is_some(),
            "BIMP arrivals follow several timetables. Only the first is used, so the load may be too low.",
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
    Ok(losses.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect())
}

fn period(rule: &Element) -> Result<Period, Fault> {
    let first = rule.required("fromWeekDay")?;
    let times = [rule.required("fromTime")?, rule.required("toTime")?]
        .map(|time| time.split(['+', '-', 'Z']).next().unwrap_or(time));
    Period::spelled([first, rule.attribute("toWeekDay").unwrap_or(first)], times)
        .map_err(|fault| rule.fault(fault))
}

/// None where a number that it needs is unset. The slots that it does not need hold junk.
fn distribution(source: &Element) -> Result<Option<Distribution>, Fault> {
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

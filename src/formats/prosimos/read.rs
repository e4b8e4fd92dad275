//! Reads Prosimos parameters into a project that holds their model.

use std::collections::HashMap;

use crate::{
    formats::{
        Fault,
        json::{self, Json},
    },
    items::Id,
    project::Project,
    random::{Bell, Distribution},
    units::{Seconds, Share},
    workflow::{Activity, Arrivals, Kind, Pool, Workflow},
};

/// Sections that change how Prosimos simulates and have no counterpart here.
const UNSUPPORTED: [&str; 8] = [
    "event_distribution",
    "batch_processing",
    "prioritisation_rules",
    "case_attributes",
    "event_attributes",
    "global_attributes",
    "branch_rules",
    "multitask",
];

const DAY: f64 = 86_400.0;
const DAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Applies the parameters to the workflow that has their tasks, and returns what was left out.
pub fn read(text: &str, project: &mut Project) -> Result<Vec<String>, Fault> {
    let document = json::parse(text)?;
    let root = Json::root(&document);
    let profiles = root.optional("resource_profiles");
    let profiles = profiles.ok_or_else(|| {
        root.fault("has no \"resource_profiles\". Choose a Prosimos parameter file")
    })?;
    if profiles.value.is_object() {
        return Err(profiles.fault(
            "the keyed layout of early Prosimos is not supported. Use the layout of Prosimos 2",
        ));
    }
    let tasks = root.get("task_resource_distribution")?.list()?;
    let first = tasks.first().map(|task| task.get("task_id")?.text()).transpose()?.map(Id::from);
    let owner = project
        .workflows
        .iter()
        .find(|it| first.as_ref().is_some_and(|task| it.nodes.contains(task)));
    let mut workflow = owner.unwrap_or(&project.workflows[0]).clone();

    require_whole_week(&root.get("arrival_time_calendar")?, "Arrivals")?;
    workflow.arrivals = Arrivals::new(distribution(&root.get("arrival_time_distribution")?)?);
    read_pools(&profiles, &root.get("resource_calendars")?, project)?;
    tasks.iter().try_for_each(|task| read_task(task, &mut workflow, project))?;
    read_probabilities(&root.get("gateway_branching_probabilities")?, &mut workflow)?;
    project.workflows.put(workflow);

    let in_use = |key: &&str| {
        root.optional(key).is_some_and(|it| it.value.as_array().is_none_or(|list| !list.is_empty()))
    };
    let note = |key| {
        format!("The parameters' \"{key}\" is not supported, so the answer is as if it were empty.")
    };
    Ok(UNSUPPORTED.into_iter().filter(in_use).map(note).collect())
}

fn read_pools(profiles: &Json, calendars: &Json, project: &mut Project) -> Result<(), Fault> {
    let by_id =
        calendars.list()?.into_iter().map(|calendar| Ok((calendar.get("id")?.text()?, calendar)));
    let calendars: HashMap<String, Json> = by_id.collect::<Result<_, Fault>>()?;
    for profile in profiles.list()? {
        for resource in profile.get("resource_list")?.list()? {
            let amount = resource.get("amount")?;
            let servers = Some(amount.number()?).filter(|it| it.fract() == 0.0 && *it >= 0.0);
            let pool = Pool {
                id: resource.get("id")?.text()?.into(),
                name: resource
                    .optional("name")
                    .map(|name| name.text())
                    .transpose()?
                    .unwrap_or_default(),
                servers: servers
                    .ok_or_else(|| amount.fault("this is not a whole number of servers"))?
                    as u32,
                cost_per_hour: resource
                    .optional("cost_per_hour")
                    .map_or(Ok(0.0), |cost| cost.number())?,
            };
            if !pool.is_in_range() {
                return Err(resource.fault(
                    "a pool has at most 1,000,000 servers and a cost of 0 or more. Correct it",
                ));
            }
            let name = resource.get("calendar")?;
            let calendar = calendars
                .get(&name.text()?)
                .ok_or_else(|| name.fault("no calendar has this id. Add it"))?;
            require_whole_week(
                &calendar.get("time_periods")?,
                &format!("Pool \"{}\"", pool.label()),
            )?;
            project.pools.put(pool);
        }
    }
    Ok(())
}

fn read_task(task: &Json, workflow: &mut Workflow, project: &Project) -> Result<(), Fault> {
    let id = task.get("task_id")?;
    let node = workflow.nodes.get_mut(&id.text()?.into()).filter(|node| node.activity().is_some());
    let node = node.ok_or_else(|| {
        id.fault(format_args!(
            "the model has no task {}. Use the model that these parameters are for",
            id.value
        ))
    })?;
    let [resource] = &task.get("resources")?.list()?[..] else {
        return Err(task.fault(format_args!(
            "{} must have exactly one resource: a choice of pools is not supported",
            node.title()
        )));
    };
    let pool = resource.get("resource_id")?;
    let known = Some(Id::from(pool.text()?)).filter(|id| project.pools.contains(id));
    let pool = known.ok_or_else(|| {
        pool.fault(format_args!("no resource has the id {}. Add it, or pick another", pool.value))
    })?;
    node.kind = Kind::Activity(Activity { pool: Some(pool), time: distribution(resource)? });
    node.placeholder = false;
    Ok(())
}

fn read_probabilities(gateways: &Json, workflow: &mut Workflow) -> Result<(), Fault> {
    let branches: Vec<usize> = workflow.flows_by_source().iter().map(Vec::len).collect();
    for gateway in gateways.list()? {
        for path in gateway.get("probabilities")?.list()? {
            let (id, value) = (path.get("path_id")?, path.get("value")?);
            let flow = workflow.flows.get_mut(&id.text()?.into());
            let flow = flow.ok_or_else(|| {
                id.fault(format_args!("the model has no flow {}. Correct the id", id.value))
            })?;
            let splits = workflow.nodes.position(&flow.from).is_some_and(|node| branches[node] > 1);
            if let Some(choice) =
                workflow.nodes.get_mut(&flow.from).filter(|node| splits && node.kind.chooses())
            {
                flow.probability =
                    Some(value.text()?.parse::<Share>().map_err(|error| value.fault(error))?);
                choice.placeholder = false;
            }
        }
    }
    Ok(())
}

fn distribution(source: &Json) -> Result<Distribution, Fault> {
    let name = source.get("distribution_name")?.text()?.to_lowercase();
    let values =
        source.optional("distribution_params").map_or(Ok(Vec::new()), |list| list.list())?;
    let values: Vec<f64> =
        values.iter().map(|it| it.get("value")?.number()).collect::<Result<_, _>>()?;
    // A maximum that no draw comes near is only the format's way of saying there is none.
    let cap =
        |max: f64, scale: f64| (max < Seconds::MAX.0.min(1e5 * scale)).then_some(Seconds(max));
    let bell = |mean: f64, sd: f64, min: f64, max: f64| Bell {
        mean: Seconds(mean),
        sd: Seconds(sd),
        min: Seconds(min.max(0.0)),
        max: cap(max, mean + sd),
    };
    let distribution = match (&*name, &values[..]) {
        ("fix", &[value, ..]) => Distribution::Fixed(Seconds(value)),
        ("uniform", &[min, max]) => {
            Distribution::Uniform { min: Seconds(min.max(0.0)), max: Seconds(max) }
        }
        ("expon", &[mean, min, max]) => Distribution::Exponential {
            mean: Seconds(mean),
            min: Seconds(min),
            max: cap(max, mean),
        },
        ("norm", &[mean, sd, min, max, ..]) => Distribution::Normal(bell(mean, sd, min, max)),
        ("lognorm", &[mean, variance, min, max]) => {
            Distribution::LogNormal(bell(mean, variance.sqrt(), min, max))
        }
        ("gamma", &[mean, variance, min, max]) => {
            Distribution::Gamma(bell(mean, variance.sqrt(), min, max))
        }
        _ => {
            return Err(source.fault(format_args!(
                "\"{name}\" with {} numbers is not supported. Use fix (value), uniform (min, max), expon (mean, min, max), \
                 norm (mean, sd, min, max), or lognorm or gamma (mean, variance, min, max)",
                values.len()
            )));
        }
    };
    distribution
        .fault()
        .map_or(Ok(distribution), |fault| Err(source.fault(format_args!("{fault}. Correct it"))))
}

/// A calendar that covers the whole week is no calendar. Any other is refused.
fn require_whole_week(periods: &Json, owner: &str) -> Result<(), Fault> {
    let mut spans = Vec::new();
    for period in periods.list()? {
        let (first, last) = (weekday(&period.get("from")?)?, weekday(&period.get("to")?)?);
        let (begin, end) =
            (time_of_day(&period.get("beginTime")?)?, time_of_day(&period.get("endTime")?)?);
        let end = if end >= DAY - 1.0 {
            DAY
        } else if end <= begin {
            end + DAY
        } else {
            end
        };
        for day in (first..=first + (last + 7 - first) % 7).map(|day| (day % 7) as f64 * DAY) {
            spans.extend([
                (day + begin, day + end),
                (day + begin - 7.0 * DAY, day + end - 7.0 * DAY),
            ]);
        }
    }
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let covered = spans
        .iter()
        .fold(0.0, |until: f64, &(begin, end)| if begin <= until { until.max(end) } else { until });
    if covered >= 7.0 * DAY {
        return Ok(());
    }
    Err(periods.fault(format_args!(
        "{owner}: working hours are not supported. Give this calendar the whole week, all day"
    )))
}

fn weekday(day: &Json) -> Result<usize, Fault> {
    let name = day.text()?.trim().to_lowercase();
    DAYS.iter()
        .position(|day| *day == name)
        .ok_or_else(|| day.fault("this is not a day. Write it like MONDAY"))
}

fn time_of_day(time: &Json) -> Result<f64, Fault> {
    let text = time.text()?;
    let text = if text.matches(':').count() == 1 { text + ":00" } else { text };
    let seconds = text.parse::<Seconds>().ok().filter(|it| it.0 <= DAY && text.contains(':'));
    seconds
        .map(|it| it.0)
        .ok_or_else(|| time.fault("this is not a time of day. Write it like 09:00:00"))
}

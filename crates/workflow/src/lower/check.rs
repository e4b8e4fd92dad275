//! Finds the problems that show on a drawing's own nodes and flows.

use slackline_base::{
    calendar::{Calendar, Timetable},
    items::{Id, Items},
    problem::{Element, Problem},
    units::Share,
};
use slackline_simulation::{Pool, network::CaseOutcome};

use super::reach::Reach;
use crate::model::{Flow, Kind, Node, ROUNDING, Workflow, probabilities};

/// What a workflow draws on.
#[derive(Clone, Copy)]
pub(crate) struct PoolsAndCalendars<'a> {
    pub pools: &'a Items<Pool>,
    pub calendars: &'a Items<Calendar>,
}

/// Adds a workflow's problems to `problems`, and says where its cases can go.
pub(crate) fn check(
    workflow: &Workflow,
    resources: PoolsAndCalendars,
    problems: &mut Vec<Problem>,
) -> Reach {
    let outgoing = workflow.flows_by_source();
    let reach = Reach::of(workflow, &outgoing);
    problems.extend(
        arrival_fault(workflow, resources).map(|fault| Problem::error(Element::Workflow, fault)),
    );
    if reach.top().nodes.is_empty() && reach.processes.is_empty() {
        let message = "The workflow has no start. Add one and connect it to the first activity.";
        problems.push(Problem::error(Element::Workflow, message));
    }
    for flow in workflow.sequence_flows() {
        let fault = flow_fault(workflow, flow);
        problems.extend(fault.map(|fault| Problem::error(Element::Flow(flow.id.clone()), fault)));
    }
    for ((node, flows), &reached) in
        workflow.nodes.iter().zip(&outgoing).zip(&reach.reached).filter(|it| it.0.0.kind.is_step())
    {
        let mut report = |make: fn(Element, String) -> Problem, text: &str| {
            problems.push(make(Element::Node(node.id.clone()), format!("{} {text}", node.title())));
        };
        if !reached {
            if workflow.nodes.position(&node.id).is_some_and(|node| reach.compensates[node]) {
                continue;
            }
            // What lies in a sub-process that is never reached needs no warning of its own.
            let scope = node.within.as_ref().and_then(|id| workflow.nodes.position(id));
            if scope
                .is_none_or(|scope| reach.reached[scope] || !workflow.nodes[scope].kind.is_step())
            {
                report(
                    Problem::warning,
                    "is never reached. Connect it to the start, or delete it.",
                );
            }
            continue;
        }
        if flows.is_empty() && node.kind.refuses_output().is_none() {
            report(
                Problem::warning,
                "leads nowhere, so its path ends there. Connect it to the next step or an end.",
            );
        }
        if let Some(fault) = node_fault(workflow, node, flows, resources) {
            report(Problem::error, &fault);
        }
    }
    problems.extend(starved_joins(workflow, &reach));
    let last_nodes = workflow.nodes.iter().zip(&reach.ways).zip(&reach.reached);
    let mut outcomes = last_nodes
        .filter(|&((node, ways), &reached)| reached && ways.is_empty() && node.kind.is_step())
        .map(|((node, _), _)| node.outcome)
        .peekable();
    if outcomes.peek().is_some() && outcomes.all(|it| it == Some(CaseOutcome::Ignored)) {
        let message = "Every end is ignored, so no case counts. Set the outcome of one to done.";
        problems.push(Problem::error(Element::Workflow, message));
    }
    reach
}

fn calendar_fault(id: Option<&Id>, resources: PoolsAndCalendars) -> Option<String> {
    match resources.calendars.get(id?) {
        None => {
            Some(format!("the unknown calendar \"{}\". Add that calendar or pick another.", id?))
        }
        Some(calendar) if calendar.is_never_open() => Some(format!(
            "the calendar \"{}\", which is never open. Give it some hours.",
            calendar.label()
        )),
        Some(_) => None,
    }
}

fn arrival_fault(
    Workflow { arrivals, .. }: &Workflow,
    resources: PoolsAndCalendars,
) -> Option<String> {
    if let Some(fault) = arrivals.every.fault() {
        Some(format!("In the time between arrivals, {fault}. Correct it."))
    } else if arrivals.every.moments().mean < 1e-9 {
        Some("Cases arrive with no time between them. Set that time above 0.".to_owned())
    } else if !arrivals.has_sound_hours() {
        Some(
            "Arrivals by hour need 24 or 168 factors from 0 to 1,000, and one of at least 0.001."
                .to_owned(),
        )
    } else {
        if let Some(fault) = calendar_fault(arrivals.calendar.as_ref(), resources) {
            return Some(format!("Arrivals follow {fault}"));
        }
        let opening = Timetable::of(resources.calendars.get(arrivals.calendar.as_ref()?)?)?;
        let never = !arrivals.on_the_clock && opening.at_paces(&arrivals.by_hour).is_none();
        never.then(|| {
            "The rate by hour is 0 whenever the arrivals' calendar is open. Correct one of them.".to_owned()
        })
    }
}

fn flow_fault(workflow: &Workflow, flow: &Flow) -> Option<String> {
    let (Some(from), Some(to)) = (workflow.nodes.get(&flow.from), workflow.nodes.get(&flow.to))
    else {
        return Some(format!(
            "Flow \"{}\" has an end on no node. Reconnect or delete it.",
            flow.id
        ));
    };
    Some(format!(
        "{}. Delete the flow from \"{}\" to \"{}\".",
        from.refuses_flow(to)?,
        from.label(),
        to.label()
    ))
}

fn node_fault(
    workflow: &Workflow,
    node: &Node,
    flows: &[&Flow],
    resources: PoolsAndCalendars,
) -> Option<String> {
    if let Some(fault) = node.kind.times().into_iter().find_map(|time| time.fault()) {
        return Some(format!("has a time in which {fault}. Correct it."));
    }
    let named = node.kind.reference().and_then(|id| workflow.nodes.get(id));
    let unless = |sound: bool, fault: &str| (!sound).then(|| fault.to_owned());
    match &node.kind {
        Kind::Activity(activity) => {
            if let Some(unknown) = activity.pools().find(|pool| !resources.pools.contains(pool)) {
                return Some(format!(
                    "uses the unknown pool \"{unknown}\". Add that pool or pick another."
                ));
            }
            let pools = || activity.pools().filter_map(|pool| resources.pools.get(pool));
            let first = pools().next()?.label();
            unless(
                pools().any(|pool| pool.servers > 0),
                &format!(
                    "has no servers in any pool that can do it. Give \"{first}\" at least one."
                ),
            )
        }
        Kind::Exclusive if flows.len() > 1 => {
            let sum: f64 = probabilities(flows).iter().sum();
            ((sum - 1.0).abs() > ROUNDING).then(|| {
                format!("has probabilities that add up to {}. Make them 100%.", Share(sum))
            })
        }
        Kind::Jump(_) => unless(
            named.is_some_and(|to| to.kind == Kind::Milestone && to.within == node.within),
            "leads to no milestone of its own process. Pick one.",
        ),
        Kind::Call(_) => unless(
            named.is_some_and(|it| it.kind == Kind::Process),
            "calls no process or definition. Pick one.",
        ),
        Kind::Raise(_) => unless(
            named.is_some_and(|it| it.boundary().is_some()),
            "sets off no boundary event. Pick one.",
        ),
        Kind::Boundary(_) => unless(
            named.is_some_and(|host| host.kind.is_host() && host.within == node.within),
            "is not on an activity, sub-process or call beside it. Attach it to one.",
        ),
        _ => None,
    }
}

/// What is wrong with a pool that activities use.
pub(crate) fn pool_problem(pool: &Pool, resources: PoolsAndCalendars) -> Option<Problem> {
    let fault = calendar_fault(pool.calendar.as_ref(), resources)?;
    let message = format!("Pool \"{}\" follows {fault}", pool.label());
    Some(Problem::error(Element::Pool(pool.id.clone()), message))
}

/// Parallel gateways that cases reach by one flow and never by another.
fn starved_joins(workflow: &Workflow, reach: &Reach) -> Vec<Problem> {
    let mut taken = vec![false; workflow.flows.len()];
    for (ways, _) in reach.ways.iter().zip(&reach.reached).filter(|(_, reached)| **reached) {
        ways.iter().filter_map(|way| way.flow).for_each(|flow| taken[flow] = true);
    }
    let starved = |flow: &Flow| {
        let position = workflow.nodes.position(&flow.to).filter(|&node| reach.reached[node])?;
        let join = &workflow.nodes[position];
        if join.kind != Kind::Parallel {
            return None;
        }
        let message = format!(
            "{} waits for \"{}\", from which no case comes. Connect that branch, or delete its flow.",
            join.title(),
            workflow.nodes.get(&flow.from)?.label(),
        );
        Some(Problem::error(Element::Node(join.id.clone()), message))
    };
    let unused =
        workflow.flows.iter().zip(taken).filter(|(flow, taken)| !taken && flow.is_sequence());
    unused.filter_map(|(flow, _)| starved(flow)).collect()
}

//! Finds the problems that show on a drawing's own nodes and flows.

use crate::{
    items::Items,
    units::{Seconds, Share},
    workflow::{Element, Flow, Kind, Node, Pool, Problem, Workflow, probabilities},
};

/// How far from 100% the probabilities of a choice may add up, to allow for 33.3% three times.
const ROUNDING: f64 = 0.0015;

/// A workflow's nodes, by position, as far as cases reach them.
pub(super) struct Reach {
    /// For each node, the flows that cases take out of it, with their targets and probabilities.
    pub ways: Vec<Vec<Way>>,
    /// For each node, whether any case gets there.
    pub reached: Vec<bool>,
}

pub(super) struct Way {
    pub flow: usize,
    pub to: usize,
    pub probability: f64,
}

/// Adds a workflow's problems to `problems`, and says where its cases can go.
pub(super) fn check(
    workflow: &Workflow,
    pools: &Items<Pool>,
    problems: &mut Vec<Problem>,
) -> Reach {
    problems.extend(whole_faults(workflow).map(|fault| Problem::error(Element::Workflow, fault)));
    if workflow.arrivals.placeholder {
        let message = "The time between arrivals is a placeholder. Set the real one.";
        problems.push(Problem::placeholder(Element::Workflow, message));
    }
    for flow in workflow.flows.iter() {
        let fault = flow_fault(workflow, flow);
        problems.extend(fault.map(|fault| Problem::error(Element::Flow(flow.id.clone()), fault)));
    }
    let outgoing = workflow.flows_by_source();
    let reach = reach(workflow, &outgoing);
    for ((node, flows), &reached) in workflow.nodes.iter().zip(&outgoing).zip(&reach.reached) {
        let about =
            |text: &str| (Element::Node(node.id.clone()), format!("{} {text}", node.title()));
        let mut warn = |text| problems.push(Problem::warning(about(text).0, about(text).1));
        if node.kind.is_step() && !reached {
            warn("is never reached. Connect it to the start, or delete it.");
            continue;
        }
        if flows.is_empty() && node.kind.refuses_output().is_none() {
            warn("leads nowhere, so its path ends there. Connect it to the next step or an end.");
        }
        if node.placeholder {
            let (element, message) = about(if node.kind.chooses() {
                "has placeholder probabilities. Set the real ones."
            } else {
                "has a placeholder time. Set the real one."
            });
            problems.push(Problem::placeholder(element, message));
        }
        if let Some((element, message)) = node_fault(node, flows, pools).as_deref().map(about) {
            problems.push(Problem::error(element, message));
        }
    }
    problems.extend(starved_joins(workflow, &reach));
    reach
}

fn whole_faults(workflow: &Workflow) -> impl Iterator<Item = String> {
    let every = &workflow.arrivals.every;
    let arrivals = match every.fault() {
        Some(fault) => Some(format!("In the time between arrivals, {fault}. Correct it.")),
        None if Seconds(every.moments().mean) < Seconds(1e-9) => {
            Some("Cases arrive with no time between them. Set that time above 0.".to_owned())
        }
        None => None,
    };
    let has_start = workflow.nodes.iter().any(|node| node.kind == Kind::Start);
    let start = "The workflow has no start. Add one and connect it to the first activity.";
    arrivals.into_iter().chain((!has_start).then(|| start.to_owned()))
}

fn flow_fault(workflow: &Workflow, flow: &Flow) -> Option<String> {
    let (Some(from), Some(to)) = (workflow.nodes.get(&flow.from), workflow.nodes.get(&flow.to))
    else {
        return Some(format!(
            "Flow \"{}\" has an end on no node. Reconnect or delete it.",
            flow.id
        ));
    };
    let reason = from.kind.refuses_output().or(to.kind.refuses_input())?;
    Some(format!("{reason}. Delete the flow from \"{}\" to \"{}\".", from.label(), to.label()))
}

fn node_fault(node: &Node, flows: &[&Flow], pools: &Items<Pool>) -> Option<String> {
    if let Some(activity) = node.activity() {
        if let Some(fault) = activity.time.fault() {
            return Some(format!("has a time in which {fault}. Correct it."));
        }
        let unknown = activity.pool.as_ref().filter(|pool| !pools.contains(pool))?;
        return Some(format!(
            "uses the unknown pool \"{unknown}\". Add that pool or pick another."
        ));
    }
    let sum: f64 = probabilities(flows).iter().sum();
    (node.kind.chooses() && flows.len() > 1 && (sum - 1.0).abs() > ROUNDING)
        .then(|| format!("has probabilities that add up to {}. Make them 100%.", Share(sum)))
}

/// What is wrong with a pool that activities use.
pub(super) fn pool_problem(pool: &Pool) -> Option<Problem> {
    let message = || format!("Pool \"{}\" has no servers. Give it at least one.", pool.label());
    (pool.servers == 0).then(|| Problem::error(Element::Pool(pool.id.clone()), message()))
}

fn reach(workflow: &Workflow, outgoing: &[Vec<&Flow>]) -> Reach {
    let ways_from = |(node, flows): (&Node, &Vec<&Flow>)| -> Vec<Way> {
        let chooses = node.kind.chooses() && flows.len() > 1;
        let odds = if chooses { probabilities(flows) } else { vec![1.0; flows.len()] };
        let total = if chooses { odds.iter().sum() } else { 1.0 };
        let taken = flows.iter().zip(odds).filter(|(_, odds)| *odds > 0.0);
        taken
            .filter_map(|(flow, odds)| {
                let (to, flow) =
                    (workflow.nodes.position(&flow.to)?, workflow.flows.position(&flow.id)?);
                Some(Way { flow, to, probability: odds / total })
            })
            .collect()
    };
    let ways: Vec<Vec<Way>> = workflow.nodes.iter().zip(outgoing).map(ways_from).collect();
    let mut reached: Vec<bool> =
        workflow.nodes.iter().map(|node| node.kind == Kind::Start).collect();
    let mut open: Vec<usize> = (0..reached.len()).filter(|&node| reached[node]).collect();
    while let Some(node) = open.pop() {
        let fresh = ways[node].iter().filter(|way| !std::mem::replace(&mut reached[way.to], true));
        open.extend(fresh.map(|way| way.to));
    }
    Reach { ways, reached }
}

/// Parallel gateways that cases reach by one flow and never by another.
fn starved_joins(workflow: &Workflow, reach: &Reach) -> Vec<Problem> {
    let mut taken = vec![false; workflow.flows.len()];
    for (ways, _) in reach.ways.iter().zip(&reach.reached).filter(|(_, reached)| **reached) {
        ways.iter().for_each(|way| taken[way.flow] = true);
    }
    let starved = |flow: &Flow| {
        let position = workflow.nodes.position(&flow.to).filter(|&node| reach.reached[node])?;
        let join = Some(&workflow.nodes[position]).filter(|node| node.kind == Kind::Parallel)?;
        let message = format!(
            "{} waits for \"{}\", from which no case comes. Connect that branch, or delete its flow.",
            join.title(),
            workflow.nodes.get(&flow.from)?.label(),
        );
        Some(Problem::error(Element::Node(join.id.clone()), message))
    };
    let unused = workflow.flows.iter().zip(taken).filter(|(_, taken)| !taken);
    unused.filter_map(|(flow, _)| starved(flow)).collect()
}

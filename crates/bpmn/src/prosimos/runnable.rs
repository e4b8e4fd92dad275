//! Whether Prosimos can run a workflow's BPMN file, and would run it as Slackline does.
//!
//! Prosimos 2.1 reads plain tasks, gateways, catch events, one start and one end. It passes over
//! any other element, and then fails or loses cases.

use slackline_project::Project;
use slackline_workflow::{Flow, Kind, Node, Workflow, model::ROUNDING, odds};

/// Fails with the reason why Prosimos cannot run the workflow, and the remedy.
pub fn check(project: &Project, workflow: &Workflow) -> Result<(), String> {
    for (node, flows) in workflow.nodes.iter().zip(workflow.flows_by_source()) {
        if let Some(cause) = obstacle(workflow, node, &flows) {
            return Err(format!("Prosimos cannot run {}: {cause}", node.title()));
        }
    }
    for (kind, noun) in [(Kind::Start, "start"), (Kind::End, "end")] {
        let count = workflow.nodes.iter().filter(|node| node.kind == kind).count();
        if count != 1 {
            return Err(format!(
                "Prosimos needs exactly one {noun} event, and the workflow has {count}. Give it one that all paths share"
            ));
        }
    }
    if workflow.flows.iter().any(|flow| flow.endless.is_some()) {
        return Err("Prosimos cannot run an endless loop. Give the loop a way out".to_owned());
    }
    match project.lower(workflow).into_result() {
        Ok(_) => Ok(()),
        Err(problems) => Err(format!(
            "Prosimos cannot run a workflow that has errors. {}",
            problems.first().map(ToString::to_string).unwrap_or_default()
        )),
    }
}

fn obstacle(workflow: &Workflow, node: &Node, flows: &[&Flow]) -> Option<String> {
    let leads_to_delay = |flow: &&Flow| {
        workflow.nodes.get(&flow.to).is_some_and(|it| matches!(it.kind, Kind::Delay(_)))
    };
    let cause = match &node.kind {
        Kind::Activity(activity) if activity.pool.is_none() => {
            "it has no pool, and Prosimos needs one. Give it one"
        }
        Kind::Activity(_) if !matches!(&*node.style, "" | "task") => {
            return Some(format!(
                "it is a {} in BPMN, and Prosimos reads only plain tasks. Make it one in a BPMN editor, or remove its `style` in the project file",
                node.style
            ));
        }
        Kind::Exclusive if node.style == "eventBasedGateway" => {
            "it chooses an event by probability. Draw an exclusive gateway in its place"
        }
        Kind::Inclusive if flows.len() > 1 => return inclusive_obstacle(flows),
        Kind::EventBased if !flows.iter().all(leads_to_delay) => {
            "not every flow out of it leads to a delay. Begin each path with one"
        }
        Kind::Delay(_) if workflow.incoming(&node.id).count() > 1 => {
            "it would wait for all the flows into it. Merge them in an exclusive gateway"
        }
        Kind::Milestone => "it reads no throw events or links. Delete it",
        Kind::Terminate | Kind::Raise(_) => "it needs one plain end. Lead this path there",
        Kind::Boundary(_) | Kind::SubProcess | Kind::Call(_) | Kind::Jump(_) => {
            "it has no sub-processes, calls, links or boundary events. Draw the same with tasks and gateways"
        }
        Kind::Start
        | Kind::End
        | Kind::Activity(_)
        | Kind::Delay(_)
        | Kind::Exclusive
        | Kind::Parallel
        | Kind::Inclusive
        | Kind::EventBased
        | Kind::Process
        | Kind::Lane
        | Kind::Note => return None,
    };
    Some(cause.to_owned())
}

/// If chance picks no flow, Prosimos picks one by the same probabilities, so they must add up to 1.
fn inclusive_obstacle(flows: &[&Flow]) -> Option<String> {
    let odds = odds(&Kind::Inclusive, flows);
    let cause = if flows.iter().any(|flow| flow.default) {
        "it has a default flow, which Prosimos would take beside the others. Make that an ordinary flow"
    } else if !odds.contains(&1.0) && (odds.iter().sum::<f64>() - 1.0).abs() > ROUNDING {
        "Prosimos fails unless its probabilities add up to 100% or one of them is 100%. Change them, or draw a parallel gateway with a choice on each path"
    } else {
        return None;
    };
    Some(cause.to_owned())
}

//! The edits that change a workflow's graph.
//!
//! Invariant: if the probabilities of a choice added up to 1 before an edit, they do after it.

use std::collections::{BTreeSet, HashMap, HashSet};

use emath::{Pos2, Vec2};
use slackline_base::{
    edit::{EditError, is_on_canvas},
    items::Id,
    units::Share,
};

use super::{flow, node};
use crate::model::{Flow, Kind, Workflow, probabilities};

fn check_ends(workflow: &Workflow, flow: &Flow) -> Result<(), EditError> {
    let node = |id: &Id| workflow.nodes.get(id).ok_or_else(|| EditError::Missing(id.clone()));
    match node(&flow.from)?.refuses_flow(node(&flow.to)?) {
        Some(reason) if flow.is_sequence() => Err(EditError::Refused(reason)),
        _ => Ok(()),
    }
}

pub(super) fn add_flow(workflow: &mut Workflow, flow: Flow) -> Result<(), EditError> {
    check_ends(workflow, &flow)?;
    let unstated = flow.is_sequence()
        && flow.probability.is_none()
        && node(workflow, &flow.from)?.kind.chooses();
    let id = workflow.flows.add(flow);
    if unstated { give_fair_share(workflow, &id) } else { Ok(()) }
}

/// A new branch that would be left with no cases gets an equal part, at the others' expense.
fn give_fair_share(workflow: &mut Workflow, id: &Id) -> Result<(), EditError> {
    let from = flow(workflow, id)?.from.clone();
    let branches: Vec<&Flow> = workflow.outgoing(&from).collect();
    let stated: f64 =
        branches.iter().filter_map(|flow| flow.probability).map(|share| share.0).sum();
    let fair = Share(1.0 / branches.len() as f64);
    if stated > 0.999 { set_probability(workflow, id, fair) } else { Ok(()) }
}

pub(super) fn set_probability(
    workflow: &mut Workflow,
    id: &Id,
    share: Share,
) -> Result<(), EditError> {
    let from = flow(workflow, id)?.from.clone();
    let branches: Vec<&Flow> = workflow.outgoing(&from).collect();
    let all = branches.iter().map(|it| it.id.clone()).zip(probabilities(&branches));
    let others: Vec<(Id, f64)> = all.filter(|(other, _)| other != id).collect();
    let shares_sum = node(workflow, &from)?.kind.chooses() && flow(workflow, id)?.is_sequence();
    let share = Share(if others.is_empty() { 1.0 } else { share.0.clamp(0.0, 1.0) });
    flow(workflow, id)?.probability = Some(share);
    node(workflow, &from)?.placeholder = false;
    if shares_sum {
        spread(workflow, &others, 1.0 - share.0);
    }
    Ok(())
}

/// Gives flows a total probability, in proportion to their weights.
fn spread(workflow: &mut Workflow, weights: &[(Id, f64)], total: f64) {
    let sum: f64 = weights.iter().map(|(_, weight)| weight).sum();
    for (id, weight) in weights {
        let part = if sum > 0.0 { weight / sum } else { 1.0 / weights.len() as f64 };
        if let Some(flow) = workflow.flows.get_mut(id) {
            // Nine places hide the rounding that would otherwise show in the file.
            flow.probability = Some(Share((total * part * 1e9).round() / 1e9));
        }
    }
}

pub(super) fn remove_flows(workflow: &mut Workflow, ids: &HashSet<&Id>) {
    let removed = workflow.flows.iter().filter(|flow| ids.contains(&flow.id));
    let choices: BTreeSet<usize> = removed
        .filter_map(|flow| workflow.nodes.position(&flow.from))
        .filter(|&node| workflow.nodes[node].kind.chooses())
        .collect();
    workflow.flows.retain(|flow| !ids.contains(&flow.id));
    if choices.is_empty() {
        return;
    }
    let outgoing = workflow.flows_by_source();
    let weights = |choice: usize| -> Option<Vec<(Id, f64)>> {
        outgoing[choice].iter().map(|flow| Some((flow.id.clone(), flow.probability?.0))).collect()
    };
    // Where a branch has no probability of its own, it takes up the slack by itself.
    let unbalanced: Vec<_> = choices.into_iter().filter_map(weights).collect();
    for weights in unbalanced {
        spread(workflow, &weights, 1.0);
    }
}

pub(super) fn remove_nodes(workflow: &mut Workflow, ids: &HashSet<&Id>) {
    let crossing = |entering: bool| -> Vec<Flow> {
        let crosses = |flow: &&Flow| {
            (ids.contains(&flow.to), ids.contains(&flow.from)) == (entering, !entering)
        };
        workflow.sequence_flows().filter(crosses).cloned().collect()
    };
    // If there was exactly one way out, the flows that led in now go straight to where it led.
    if let ([exit], entries) = (&crossing(false)[..], crossing(true)) {
        for entry in entries.into_iter().filter(|entry| entry.from != exit.to) {
            workflow.flows.put(Flow { to: exit.to.clone(), route: Vec::new(), ..entry });
        }
    }
    let loose =
        workflow.flows.iter().filter(|flow| ids.contains(&flow.from) || ids.contains(&flow.to));
    let loose: Vec<Id> = loose.map(|flow| flow.id.clone()).collect();
    remove_flows(workflow, &loose.iter().collect());
    workflow.nodes.retain(|node| !ids.contains(&node.id));
}

pub(super) fn reconnect(
    workflow: &mut Workflow,
    id: &Id,
    [from, to]: [Id; 2],
) -> Result<(), EditError> {
    let moved = Flow { from, to, route: Vec::new(), ..flow(workflow, id)?.clone() };
    check_ends(workflow, &moved)?;
    if flow(workflow, id)?.from == moved.from {
        workflow.flows.put(moved);
        return Ok(());
    }
    remove_flows(workflow, &HashSet::from([id]));
    add_flow(workflow, Flow { probability: None, ..moved })
}

pub(super) fn splice(
    workflow: &mut Workflow,
    id: &Id,
    [entry, exit]: [Id; 2],
) -> Result<(), EditError> {
    let Flow { from, to, .. } = flow(workflow, id)?.clone();
    reconnect(workflow, id, [from, entry])?;
    add_flow(workflow, Flow { from: exit, to, ..Flow::default() })
}

pub(super) fn set_kind(workflow: &mut Workflow, id: &Id, kind: Kind) -> Result<(), EditError> {
    let node = node(workflow, id)?;
    let same_shape = std::mem::discriminant(&node.kind) == std::mem::discriminant(&kind);
    let same_numbers = node.kind.times() == kind.times() && !matches!(kind, Kind::Boundary(_));
    node.placeholder &= same_shape && same_numbers;
    let was_scope = node.kind.is_scope();
    if node.kind != kind {
        node.also_sets_off.clear();
    }
    node.kind = kind.clone();
    if same_shape {
        return Ok(());
    }
    (node.size, node.label_at, node.style) = (None, None, String::new());
    if !matches!(kind, Kind::End | Kind::Terminate) {
        node.outcome = None;
    }
    if was_scope && !kind.is_scope() {
        let outer = node.within.clone();
        workflow.nodes.update(|it| it.within.as_ref() == Some(id), |it| it.within = outer.clone());
    }
    let refused = |flow: &&Flow| {
        flow.from == *id && kind.refuses_output().is_some()
            || flow.to == *id && kind.refuses_input().is_some()
    };
    let refused: Vec<Id> =
        workflow.sequence_flows().filter(refused).map(|flow| flow.id.clone()).collect();
    remove_flows(workflow, &refused.iter().collect());
    let reset = |flow: &mut Flow| {
        flow.route.clear();
        if flow.from == *id && !kind.chooses() {
            flow.probability = None;
        }
    };
    workflow.flows.update(|flow| flow.touches(id), reset);
    Ok(())
}

pub(super) fn set_within(
    workflow: &mut Workflow,
    id: &Id,
    scope: Option<Id>,
) -> Result<(), EditError> {
    if let Some(scope) = &scope {
        if !node(workflow, scope)?.kind.is_scope() {
            return Err(EditError::Refused("Only a sub-process or a process can hold nodes"));
        } else if workflow.with_contents(|it| it == id).contains(scope) {
            return Err(EditError::Refused("A sub-process cannot be within itself"));
        }
    }
    node(workflow, id)?.within = scope;
    Ok(())
}

pub(super) fn place(workflow: &mut Workflow, places: Vec<(Id, Pos2)>) -> Result<(), EditError> {
    let mut moves: HashMap<Id, Vec2> = HashMap::new();
    for (id, at) in places {
        let before = node(workflow, &id)?.at.replace(at).unwrap_or(Pos2::ZERO);
        moves.insert(id, at - before);
    }
    let shifts =
        |flow: &Flow| [&flow.from, &flow.to].map(|id| moves.get(id).copied().unwrap_or_default());
    let follow = |flow: &mut Flow| {
        let [from, to] = shifts(flow);
        flow.route.iter_mut().for_each(|point| *point += from);
        let moves_whole = (from - to).length() < 0.01;
        if !moves_whole || !flow.route.iter().copied().all(is_on_canvas) {
            flow.route.clear();
        }
    };
    workflow.flows.update(|it| !it.route.is_empty() && shifts(it) != [Vec2::ZERO; 2], follow);
    Ok(())
}

//! The inspector's fields for events, calls, priorities and further pools.

use egui::Ui;
use slackline_base::{items::Id, random::Distribution};
use slackline_simulation::network::{Boundary, CaseOutcome};
use slackline_workflow::{Activity, Alternative, Kind, Node, edit::WorkflowEdit};

use crate::studio::{
    fields::{self, Field, row},
    theme::section,
    versions,
    workflows::WorkflowContext,
};

/// The most further pools that get fields. A discovered model may have hundreds.
const MOST_POOLS: usize = 12;

pub fn show(ui: &mut Ui, frame: &WorkflowContext, node: &Node) {
    let beside = |other: &Node| other.within == node.within;
    let changed = match &node.kind {
        Kind::Activity(activity) => of_activity(ui, frame, activity).map(Kind::Activity),
        Kind::Delay(shown) => time(ui, frame, "Delay", shown).map(Kind::Delay),
        Kind::Call(id) => {
            return versions::inspector::callee(ui, frame, frame.workflow, node, id);
        }
        Kind::End | Kind::Terminate => return of_end(ui, frame, node),
        Kind::Jump(id) => {
            choose_node(ui, frame, "Goes on at", id, |it| it.kind == Kind::Milestone && beside(it))
                .map(Kind::Jump)
        }
        Kind::Raise(id) => {
            choose_node(ui, frame, "Sets off", id, |it| it.boundary().is_some()).map(Kind::Raise)
        }
        Kind::Boundary(boundary) => {
            let host = choose_node(ui, frame, "Attached to", &boundary.on, |it| {
                it.kind.is_host() && beside(it)
            });
            of_boundary(ui, frame, boundary)
                .or(host.map(|on| Boundary { on, ..boundary.clone() }))
                .map(Kind::Boundary)
        }
        _ => None,
    };
    if let Some(kind) = changed {
        frame.edit("Edit values", [WorkflowEdit::SetKind(node.id.clone(), kind)]);
    }
}

fn of_end(ui: &mut Ui, frame: &WorkflowContext, node: &Node) {
    let name = |outcome: Option<CaseOutcome>| outcome.map_or("By the way here", CaseOutcome::name);
    let options = [None].into_iter().chain(CaseOutcome::ALL.map(Some));
    let options = options.map(|outcome| (name(outcome).to_owned(), outcome));
    if let Some(outcome) =
        row(ui, "Outcome", |ui| fields::choose(ui, "Outcome", name(node.outcome), options))
    {
        frame.edit("Set outcome", [WorkflowEdit::SetOutcome(node.id.clone(), outcome)]);
    }
    ui.weak(match node.given_outcome() {
        None => "A case fails if it comes here right after a timer or an error has cut off its work. Else it is done.",
        Some(CaseOutcome::Done) => "A case that ends here is on time if it meets the deadline.",
        Some(CaseOutcome::Failed) => "A case that ends here is never on time, but counts in the times.",
        Some(CaseOutcome::Ignored) => "A case that ends only here is left out of the times and shares.",
    });
}

fn time(
    ui: &mut Ui,
    frame: &WorkflowContext,
    label: &str,
    shown: &Distribution,
) -> Option<Distribution> {
    let mean = Field::row(frame, label).leading(true).duration(ui, Some(shown.stated_mean()));
    fields::distribution(ui, frame, label, shown).or(mean.map(|mean| shown.with_mean(mean)))
}

/// A drop-down list of the nodes that `fits` accepts.
fn choose_node(
    ui: &mut Ui,
    frame: &WorkflowContext,
    label: &str,
    chosen: &Id,
    fits: impl Fn(&Node) -> bool,
) -> Option<Id> {
    let nodes = &frame.workflow.nodes;
    let options =
        nodes.iter().filter(|node| fits(node)).map(|node| (node.label(), node.id.clone()));
    let shown = nodes.get(chosen).map_or("Nothing yet".to_owned(), Node::label);
    row(ui, label, |ui| fields::choose(ui, label, &shown, options))
}

fn of_boundary(ui: &mut Ui, frame: &WorkflowContext, shown: &Boundary) -> Option<Boundary> {
    let (mut edited, mut timed) = (shown.clone(), shown.after.is_some());
    ui.checkbox(&mut edited.interrupts, "Interrupts the work");
    let probability = Field::row(frame, "Probability").share(ui, shown.probability);
    edited.probability = probability.unwrap_or(shown.probability);
    ui.checkbox(&mut timed, "Happens after a time").on_hover_text(
        "Counted from when the case gets there. Otherwise it happens as the work ends",
    );
    edited.after = match &shown.after {
        _ if !timed => None,
        Some(after) => Some(time(ui, frame, "After", after).unwrap_or(after.clone())),
        None => Some(Distribution::Fixed(frame.workflow.usual_time())),
    };
    (edited != *shown).then_some(edited)
}

fn of_activity(ui: &mut Ui, frame: &WorkflowContext, shown: &Activity) -> Option<Activity> {
    let (pools, mut edited) = (&frame.project.pools, shown.clone());
    shown.pool.as_ref()?;
    section(ui, "Queue and other pools");
    let whole = |text: &str| fields::parse_whole(text, i32::MIN..=i32::MAX);
    edited.priority = Field::row(frame, "Priority")
        .parsed(ui, &shown.priority.to_string(), whole)
        .unwrap_or(shown.priority);
    for (index, Alternative { pool, time }) in shown.or.iter().enumerate().take(MOST_POOLS) {
        let label = pools.get(pool).map_or(pool.to_string(), |pool| pool.label());
        let name = format!("Mean time of {label}");
        let typed = ui.push_id(pool, |ui| {
            Field::row(frame, &label).named(&name).optional_duration(ui, Some(time.stated_mean()))
        });
        match typed.inner {
            Some(Some(mean)) => edited.or[index].time = time.with_mean(mean),
            Some(None) => drop(edited.or.remove(index)),
            None => {}
        }
    }
    if !shown.or.is_empty() {
        let more = match shown.or.len().saturating_sub(MOST_POOLS) {
            0 => String::new(),
            more => format!("And {more} more. "),
        };
        ui.weak(format!("{more}Empty a time to take its pool off."));
    }
    let others = pools.iter().filter(|pool| shown.pools().all(|own| *own != pool.id));
    let others = others.map(|pool| (pool.label(), pool.id.clone()));
    let added =
        row(ui, "Also done by", |ui| fields::choose(ui, "Also done by", "Add a pool", others));
    edited.or.extend(added.map(|pool| Alternative { pool, time: shown.time.clone() }));
    section(ui, "Own promise, for the paper's MNS");
    let within =
        Field::row(frame, "Done within").hint("derived").optional_duration(ui, shown.within);
    edited.within = within.unwrap_or(shown.within);
    if shown.within.is_some() {
        let share = shown.share.unwrap_or(frame.workflow.target);
        edited.share =
            Field::row(frame, "Share").named("Share of visits").share(ui, share).or(shown.share);
    }
    (edited != *shown).then_some(edited)
}

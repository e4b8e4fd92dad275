//! The inspector's fields for variants, attributes, concepts, calls and endless loops.

use egui::Ui;
use indexmap::IndexSet;
use slackline_base::{conditions::Attributes, items::Id, units::Seconds};
use slackline_project::{Edit, versions::VersionEdit};
use slackline_workflow::{Draw, Endless, Flow, Kind, Node, Variant, Workflow, edit::WorkflowEdit};

use super::VersionAction;
use crate::studio::{
    fields::{self, Field, row},
    frame::FrameContext,
    menus,
    theme::section,
};

const DRAWS: &str = "Names and values, with ; between them. A value is like 3, video, 0..10, \
                     30 ± 8, video (60%) | text, or +1 to add to it";

fn edit(frame: &FrameContext, label: &'static str, edit: VersionEdit) {
    frame.change(label, vec![edit.into()]);
}

fn draws(
    ui: &mut Ui,
    frame: &FrameContext,
    label: &str,
    hint: &'static str,
    shown: &Attributes<Draw>,
) -> Option<Attributes<Draw>> {
    let pair = |part: &str| match part.split_once([':', '=']).filter(|it| !it.0.trim().is_empty()) {
        Some((name, draw)) => {
            Ok((name.to_owned(), draw.parse::<Draw>().map_err(|it| it.to_string())?))
        }
        None => Err(format!("{:?} names no attribute. Write it {hint}", part.trim())),
    };
    let parse = |text: &str| text.split(';').filter(|it| !it.trim().is_empty()).map(pair).collect();
    let (typed, field) = row(ui, label, |ui| {
        Field::new(frame, label).hint(hint).text_box(ui, &shown.to_string(), parse)
    });
    field.on_hover_text(DRAWS);
    typed
}

/// What the cases of a workflow bring along.
pub fn attributes(ui: &mut Ui, frame: &FrameContext, workflow: &Workflow) {
    if let Some(attributes) =
        draws(ui, frame, "Attributes", "like skill: 0..10", &workflow.attributes)
    {
        edit(frame, "Set attributes", VersionEdit::SetAttributes(workflow.id.clone(), attributes));
    }
}

/// The cases that a variant is for.
pub fn condition(ui: &mut Ui, frame: &FrameContext, workflow: &Workflow) {
    let Some(variant) = &workflow.variant else { return };
    let field = Field::new(frame, "Condition").hint("any case");
    let (when, field) =
        row(ui, "Condition", |ui| field.text_box(ui, &variant.when.to_string(), str::parse));
    field.on_hover_text(
        "Such as skill: 2..; style: video. The name of a definition stands for the variant last \
         chosen of it. The most specific condition that a case meets wins",
    );
    if let Some(when) = when {
        let variant = Variant { when, ..variant.clone() };
        edit(frame, "Set condition", VersionEdit::SetVariant(workflow.id.clone(), variant));
    }
}

/// What a variant has in place of a deadline and arrivals. Returns whether the workflow is one.
pub fn of_variant(ui: &mut Ui, frame: &FrameContext, workflow: &Workflow) -> bool {
    let Some(definition) = workflow.definition() else { return false };
    if let Some(name) =
        Field::row(frame, "Variant of").named("Definition name").text(ui, definition.as_str())
    {
        edit(frame, "Rename definition", VersionEdit::Rename(definition.clone(), name.into()));
    }
    condition(ui, frame, workflow);
    let is_called = workflow.arrivals == Default::default();
    if is_called {
        ui.weak(
            "The arrivals, the deadline and the answer are those of the workflow that calls it.",
        );
    }
    is_called
}

/// What a call calls: a process of the workflow, or a definition.
pub fn callee(ui: &mut Ui, frame: &FrameContext, workflow: &Workflow, call: &Node, called: &Id) {
    let processes = workflow.nodes.iter().filter(|it| it.kind == Kind::Process);
    let definitions: IndexSet<&Id> =
        frame.project.workflows.iter().filter_map(Workflow::definition).collect();
    let options = (processes.map(|it| (it.label(), it.id.clone())))
        .chain(definitions.into_iter().map(|it| (it.to_string(), it.clone())));
    let shown = match workflow.definition_called(call) {
        Some(definition) => definition.to_string(),
        None => workflow.nodes.get(called).map_or("Nothing yet".to_owned(), Node::label),
    };
    if let Some(id) = row(ui, "Calls", |ui| fields::choose(ui, "Calls", &shown, options)) {
        let is_named_for_it = call.name.is_empty() || call.name == called.as_str();
        let rename = (is_named_for_it && !workflow.nodes.contains(&id))
            .then(|| WorkflowEdit::Rename(call.id.clone(), id.to_string()));
        let edits =
            [WorkflowEdit::SetKind(call.id.clone(), Kind::Call(id))].into_iter().chain(rename);
        frame.change("Edit values", edits.map(|it| Edit::In(workflow.id.clone(), it)).collect());
    }
    menus::button(ui, frame, VersionAction::OpenCall);
}

/// What a node means to variants and versions, in a project that has any.
pub fn of_node(ui: &mut Ui, frame: &FrameContext, workflow: &Workflow, node: &Node) {
    let has_variants = frame.project.workflows.iter().any(|it| it.variant.is_some());
    if !node.kind.is_host() || !has_variants && node.sets.is_empty() {
        return;
    }
    section(ui, "Variants and versions");
    let (id, at) = (workflow.id.clone(), node.id.clone());
    if let Some(sets) = draws(ui, frame, "Sets", "like skill: +1", &node.sets) {
        edit(frame, "Set attributes", VersionEdit::SetEffects(id.clone(), at.clone(), sets));
    }
    if workflow.variant.is_some() && node.kind != Kind::SubProcess {
        let field = Field::row(frame, "Concept").hint("its name");
        if let Some(concept) = field.text(ui, &node.concept) {
            edit(frame, "Set concept", VersionEdit::SetConcept(id, at, concept));
        }
    }
}

/// Whether a flow is the way back of an endless loop.
pub fn of_flow(ui: &mut Ui, frame: &FrameContext, workflow: &Workflow, flow: &Flow) {
    let mut is_endless = flow.endless.is_some();
    if !flow.is_sequence() || workflow.variant.is_some() && !is_endless {
        return;
    }
    ui.checkbox(&mut is_endless, "Closes an endless loop").on_hover_text(
        "Cases go round until a time horizon, and the deadline is that of one round",
    );
    let usual = Endless {
        cases: 1,
        horizon: Seconds((1000.0 * workflow.usual_time().0).min(Seconds::MAX.0)),
    };
    let endless = is_endless.then(|| {
        let Some(Endless { cases, horizon }) = flow.endless else { return usual };
        let parse = |text: &str| fields::parse_whole(text, 1..=u32::MAX);
        let typed = Field::row(frame, "Cases").named("Cases in the loop").parsed(
            ui,
            &cases.to_string(),
            parse,
        );
        let until = Field::row(frame, "Horizon").duration(ui, Some(horizon));
        Endless { cases: typed.unwrap_or(cases), horizon: until.unwrap_or(horizon) }
    });
    if endless != flow.endless {
        let change = VersionEdit::SetEndless(workflow.id.clone(), flow.id.clone(), endless);
        edit(frame, "Set endless loop", change);
    }
}

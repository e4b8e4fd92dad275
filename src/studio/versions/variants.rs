//! The definitions of a project and their variants, to find one's way among them.

use egui::{Button, Label, RichText, Ui};
use indexmap::IndexMap;
use lucide_icons::Icon;
use slackline_base::{conditions::Word, items::Id};
use slackline_project::{Edit, ModelId, ModelKind, versions::VersionEdit};
use slackline_workflow::Workflow;

use super::{VersionAction, history, inspector, open};
use crate::studio::{
    fields::{self, Field},
    frame::FrameContext,
    menus,
    theme::{GAP, bold, section},
};

/// Lists every definition with its variants. It is shown for a workflow that is not a variant.
pub fn overview(ui: &mut Ui, frame: &FrameContext) {
    let mut definitions: IndexMap<&Id, Vec<&Workflow>> = IndexMap::new();
    for workflow in frame.project.workflows.iter() {
        if let Some(definition) = workflow.definition() {
            definitions.entry(definition).or_default().push(workflow);
        }
    }
    if definitions.is_empty() {
        section(ui, "Sub-workflows");
        ui.weak(
            "None yet. Select a part of this workflow and extract it. It can then have variants \
             for different cases, and change while cases are running.",
        );
        menus::button(ui, frame, VersionAction::Extract);
    }
    for (definition, variants) in definitions {
        section(ui, definition.as_str());
        variants.into_iter().for_each(|variant| entry(ui, frame, variant, false));
    }
}

/// A variant's name, its history in small, and its condition.
fn entry(ui: &mut Ui, frame: &FrameContext, variant: &Workflow, is_shown: bool) {
    egui::Sides::new().shrink_left().truncate().show(
        ui,
        |ui| {
            let button = Button::selectable(is_shown, variant.own_name()).truncate();
            if ui.add(button).accessible_name(format!("Open {}", variant.label())).clicked() {
                open(frame, &variant.id);
            }
            let when = variant.variant.as_ref().map(|it| &it.when).filter(|it| !it.is_empty());
            let when = when.map_or("any case".to_owned(), ToString::to_string);
            ui.add(Label::new(RichText::new(when).small().weak()).truncate());
        },
        |ui| history::strip(ui, frame, &frame.project.repository.history(&variant.id)),
    );
}

/// The condition of a variant, and the variants beside it.
pub fn of_definition(ui: &mut Ui, frame: &FrameContext, workflow: &Workflow) {
    let Some(definition) = workflow.definition() else { return };
    section(ui, &format!("Variants of {definition}"));
    frame.project.variants_of(definition).for_each(|it| entry(ui, frame, it, it.id == workflow.id));
    inspector::condition(ui, frame, workflow);
    ui.horizontal(|ui| {
        menus::button(ui, frame, VersionAction::AddVariant);
        if fields::delete(ui, "variant", &workflow.label()) {
            let id = ModelId(ModelKind::Workflow, workflow.id.clone());
            frame.change("Delete variant", vec![Edit::RemoveModel(id)]);
        }
    });
}

/// The groups of concepts that count as one, with an empty field for the next.
pub fn synonyms(ui: &mut Ui, frame: &FrameContext) {
    let repository = &frame.project.repository;
    if repository.commits.is_empty() {
        return;
    }
    section(ui, "Concepts that are the same");
    for index in 0..=repository.same.len() {
        let words = repository.same.get(index).into_iter().flatten().map(Word::as_str);
        let name = format!("Same concepts {}", index + 1);
        let field = Field::new(frame, &name).hint("such as Quiz = Test");
        if let Some(text) = field.text(ui, &words.collect::<Vec<_>>().join(" = ")) {
            let group: Vec<Word> =
                text.split('=').filter(|it| !it.trim().is_empty()).map(Word::from).collect();
            if group.len() == 1 {
                return frame.refuse("Name two or more concepts, with = between them");
            }
            let mut same = repository.same.clone();
            same.splice(index..same.len().min(index + 1), (!group.is_empty()).then_some(group));
            frame.change("Set concepts", vec![VersionEdit::SetSame(same).into()]);
        }
    }
}

/// The way from the outermost caller to a variant, which ends in a list of those beside it.
pub fn breadcrumbs(ui: &mut Ui, frame: &FrameContext, workflow: &Workflow, callers: &[Id]) {
    let Some(definition) = workflow.definition() else { return };
    ui.spacing_mut().item_spacing.x = 2.0;
    for caller in callers.iter().filter_map(|id| frame.project.workflows.get(id)) {
        let label = format!("{:.24}", caller.label());
        if ui.link(label).accessible_name(format!("Back to {}", caller.label())).clicked() {
            open(frame, &caller.id);
        }
        ui.weak(char::from(Icon::ChevronRight).to_string());
    }
    let label = format!("{:.32} {}", workflow.label(), char::from(Icon::ChevronDown));
    let list = ui.menu_button(bold(label), |ui| {
        for variant in frame.project.variants_of(definition) {
            if ui.selectable_label(variant.id == workflow.id, variant.own_name()).clicked() {
                open(frame, &variant.id);
            }
        }
    });
    list.response.accessible_name("Variant on show");
    ui.spacing_mut().item_spacing.x = GAP;
    ui.add_space(GAP);
}

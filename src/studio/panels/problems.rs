//! The list of a model's doubts and problems.

use egui::{Align, AtomExt, Button, Layout, RichText, ScrollArea, TextWrapMode, Ui};
use lucide_icons::Icon;
use slackline_base::{
    problem::{Element, Problem, Severity},
    units,
    verdict::Doubt,
};
use slackline_project::{Edit, Model};

use crate::studio::{
    editor::Editor,
    frame::{FrameContext, Request},
    theme::ROW,
};

/// A list of up to this many rows shows each in full. A longer one lays out only the rows in sight,
/// so each must be one line.
const MOST_WRAPPED: usize = 50;

enum ListItem<'a> {
    Problem(&'a Problem),
    Doubt(&'a Doubt),
}

/// Errors, then doubts, then warnings. A placeholder is listed as a doubt, if it matters.
fn rows<'a>(doubts: &'a [Doubt], problems: &'a [Problem]) -> impl Iterator<Item = ListItem<'a>> {
    let with =
        |severity| problems.iter().filter(move |it| it.severity == severity).map(ListItem::Problem);
    with(Severity::Error).chain(doubts.iter().map(ListItem::Doubt)).chain(with(Severity::Warning))
}

/// How many rows the list has for an editor.
pub fn count(editor: &dyn Editor) -> usize {
    rows(editor.doubts(), editor.problems()).count()
}

pub fn problem_list(ui: &mut Ui, frame: &FrameContext, doubts: &[Doubt], problems: &[Problem]) {
    let rows: Vec<ListItem> = rows(doubts, problems).collect();
    let model = frame.model();
    if rows.is_empty() {
        ui.weak(
            "No problems. Any that an edit causes will be listed here and marked on the canvas.",
        );
    }
    if let Some(model) = model {
        buttons_for_all(ui, frame, model, doubts);
    }
    let wraps = rows.len() <= MOST_WRAPPED;
    let show = |ui: &mut Ui, shown: std::ops::Range<usize>| {
        ui.style_mut().wrap_mode =
            Some(if wraps { TextWrapMode::Wrap } else { TextWrapMode::Truncate });
        for row in &rows[shown] {
            match (row, model) {
                (ListItem::Problem(problem), _) => entry(ui, frame, problem),
                (ListItem::Doubt(doubt), Some(model)) => doubt_entry(ui, frame, model, doubt),
                (ListItem::Doubt(_), None) => {}
            }
        }
    };
    let area = ScrollArea::vertical().auto_shrink(false);
    if wraps {
        area.show(ui, |ui| show(ui, 0..rows.len()));
    } else {
        area.show_rows(ui, ROW - 2.0, rows.len(), show);
    }
}

fn buttons_for_all(ui: &mut Ui, frame: &FrameContext, model: Model, doubts: &[Doubt]) {
    let checked = model.saved_doubts().iter().filter(|doubt| doubt.checked).count();
    if doubts.is_empty() && checked == 0 {
        return;
    }
    ui.horizontal(|ui| {
        if !doubts.is_empty() {
            ui.weak(
                "The verdict is unknown until each doubt is mended, or checked and found harmless.",
            );
        }
        if doubts.len() > 1 && ui.button("Mark all as checked").clicked() {
            frame.change("Mark as checked", vec![Edit::CheckDoubts(model.id(), doubts.to_vec())]);
        }
        if checked > 0
            && ui.button(format!("Reopen {}", units::count(checked, "checked doubt"))).clicked()
        {
            frame.change("Reopen doubts", vec![Edit::ReopenDoubts(model.id())]);
        }
    });
}

fn doubt_entry(ui: &mut Ui, frame: &FrameContext, model: Model, doubt: &Doubt) {
    let size = egui::vec2(ui.available_width() - 12.0, ROW - 2.0);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Min), |ui| {
        if ui.button("Mark as checked").clicked() {
            let check = Edit::CheckDoubts(model.id(), vec![doubt.clone()]);
            frame.change("Mark as checked", vec![check]);
        }
        let problem = Problem::placeholder(element_of(frame, model, doubt), doubt.to_string());
        ui.with_layout(Layout::top_down(Align::Min), |ui| entry(ui, frame, &problem));
    });
}

/// What a click on a doubt shows.
fn element_of(frame: &FrameContext, model: Model, doubt: &Doubt) -> Element {
    match (doubt.element.clone(), model) {
        (None, _) => Element::Workflow,
        (Some(id), Model::Pipeline(_)) => Element::Node(slackline_pipeline::Part::Job(id).key()),
        (Some(id), Model::Workflow(it)) if it.flows.contains(&id) => Element::Flow(id),
        (Some(id), Model::Workflow(it))
            if !it.nodes.contains(&id) && frame.project.pools.contains(&id) =>
        {
            Element::Pool(id)
        }
        (Some(id), _) => Element::Node(id),
    }
}

fn entry(ui: &mut Ui, frame: &FrameContext, problem: &Problem) {
    let icon = match problem.severity {
        Severity::Error => Icon::CircleAlert,
        Severity::Warning => Icon::TriangleAlert,
        Severity::Placeholder => Icon::CircleQuestionMark,
    };
    let icon = RichText::new(char::from(icon)).color(frame.palette.problem(problem.severity));
    let button = Button::selectable(false, (icon, (&problem.message).atom_shrink(true)));
    if ui.add(button).accessible_name(&problem.message).on_hover_text(&problem.message).clicked() {
        frame.ask(Request::Reveal(problem.element.clone()));
    }
}

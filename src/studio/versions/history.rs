//! The versions of a variant. Those of one equivalence class share a band.

use egui::{Align2, Atom, Button, Color32, FontId, Rect, RichText, Sense, Ui, vec2};
use slackline_workflow::{
    Workflow,
    versions::{Grounds, HistoryEntry},
};

use super::{
    VersionAction,
    review::{DraftOrVersion, Review},
};
use crate::studio::{
    frame::FrameContext,
    menus,
    theme::{ROW, section},
};

/// The most versions that a strip shows, and the most that the list shows without scrolling.
const IN_STRIP: usize = 4;
const IN_LIST: f32 = 7.5;
const BAND: f32 = 5.0;

/// Neighbours differ in colour, and a gap lies between them.
fn colour(frame: &FrameContext, class: usize) -> Color32 {
    [frame.palette.good, frame.palette.accent][class % 2].into()
}

fn relation(entry: &HistoryEntry) -> &'static str {
    match &entry.version.equivalent {
        _ if entry.number == 1 => "first",
        None => "different",
        Some(Grounds::Inferred) => "equivalent",
        Some(Grounds::Asserted(_)) => "asserted",
    }
}

/// The last few versions as numbers on their bands, laid out from right to left.
pub fn strip(ui: &mut Ui, frame: &FrameContext, history: &[HistoryEntry]) {
    if history.is_empty() {
        ui.label(RichText::new("draft").small().weak());
    }
    ui.spacing_mut().item_spacing.x = 3.0;
    let recent = &history[history.len().saturating_sub(IN_STRIP)..];
    for class in recent.chunk_by(|a, b| a.class == b.class).rev() {
        let numbers: Vec<String> = class.iter().map(|it| format!("v{}", it.number)).collect();
        let (text, colour) = (numbers.join(" "), colour(frame, class[0].class));
        let (rect, response) =
            ui.allocate_exact_size(vec2(6.0 * text.len() as f32 + 8.0, 16.0), Sense::hover());
        ui.painter().rect_filled(rect, 4.0, colour.gamma_multiply(0.25));
        let (font, ink) = (FontId::proportional(11.0), frame.palette.text.into());
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, font, ink);
        response.on_hover_text("Versions on one band are equivalent");
    }
}

/// The draft and the versions, newest first. A click puts one on the canvas.
pub fn show(ui: &mut Ui, frame: &FrameContext, workflow: &Workflow, review: &mut Option<Review>) {
    let repository = &frame.project.repository;
    let history = repository.history(&workflow.id);
    section(ui, "History");
    if history.is_empty() {
        ui.weak("No version yet. Commit the draft to make the first.");
        return;
    }
    let shown = review.as_ref().map_or(DraftOrVersion::Draft, Review::shown);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        if row(ui, shown == DraftOrVersion::Draft, "Draft", "", "editable").clicked() {
            *review = None;
        }
        let list = egui::ScrollArea::vertical().id_salt("history").max_height(IN_LIST * ROW);
        list.show_rows(ui, ROW, history.len(), |ui, rows| {
            for entry in history.iter().rev().skip(rows.start).take(rows.len()) {
                let (side, message) = (
                    DraftOrVersion::Version(entry.number),
                    &repository.commits[entry.commit].message,
                );
                let response = row(ui, shown == side, &side.to_string(), message, relation(entry));
                let joins =
                    |other: usize| history.get(other).is_some_and(|it| it.class == entry.class);
                let [above, below] = [entry.number, entry.number.wrapping_sub(2)].map(joins);
                band(ui, response.rect, colour(frame, entry.class), [above, below]);
                let told = format!("Commit {}: {message}\nClass {}", entry.commit + 1, entry.class);
                if response.on_hover_text(told).clicked() {
                    *review = Some(Review::of_version(entry.number));
                }
            }
        });
    });
    if review.is_none() {
        menus::button(ui, frame, VersionAction::Changes);
    }
}

fn row(ui: &mut Ui, is_selected: bool, name: &str, message: &str, remark: &str) -> egui::Response {
    let atoms =
        (format!("  {name}  {message}"), Atom::grow(), RichText::new(remark).small().weak());
    let button =
        Button::selectable(is_selected, atoms).truncate().min_size(vec2(ui.available_width(), ROW));
    ui.add(button).accessible_name(format!("{name}, {remark}"))
}

/// The part of a band beside one row. It runs on into the rows that are of the same class.
fn band(ui: &Ui, row: Rect, colour: Color32, joins: [bool; 2]) {
    let [above, below] = joins.map(|joins| if joins { -2.0 } else { 3.0 });
    let rect = Rect::from_x_y_ranges(
        row.left() + 2.0..=row.left() + 2.0 + BAND,
        row.top() + above..=row.bottom() - below,
    );
    ui.painter().rect_filled(rect, 2.0, colour);
}

//! Every subscription as a row to type in, with a column for each attribute.

use egui::{Align, Label, Layout, ScrollArea, TextEdit, Ui, UiBuilder, vec2};
use slackline_base::{
    conditions::{Condition, Word},
    items::{Id, Items},
};
use slackline_subscriptions::{AttributeColumn, Subscription, edit::SubscriptionEdit};

use super::{SubscriptionAction, edit, trial::MOST_COLUMNS};
use crate::studio::{
    editor::Seen,
    fields::{self, Field},
    frame::FrameContext,
    menus,
    theme::{GAP, ROW, bold},
};

const RANK_WIDTH: f32 = 34.0;

#[derive(Default)]
pub struct SubscriptionList {
    /// Attributes that the user has added or cleared, and that no subscription may ask about yet.
    names: Vec<Word>,
    search: String,
    /// The positions of the subscriptions that the search leaves.
    found: Vec<usize>,
    searched: Seen<(Items<Subscription>, String)>,
    revealed: Option<Id>,
    is_scrolling: bool,
}

impl SubscriptionList {
    /// Scrolls to a subscription, and makes its id the first field to get the keyboard.
    pub fn reveal(&mut self, id: Id) {
        (self.search, self.revealed, self.is_scrolling) = (String::new(), Some(id), true);
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        frame: &FrameContext,
        columns: &[AttributeColumn],
        delivered: &[Id],
    ) {
        let all = &frame.project.subscriptions.subscribers;
        if all.is_empty() {
            self.names.clear();
        }
        columns.iter().take(MOST_COLUMNS).for_each(|column| self.add_name(column.name.clone()));
        self.controls(ui, frame);
        if self.searched.changed((all.clone(), self.search.clone())) {
            let wanted = self.search.trim().to_lowercase();
            let is_found = |&row: &usize| {
                wanted.is_empty() || all[row].id.as_str().to_lowercase().contains(&wanted)
            };
            self.found = (0..all.len()).filter(is_found).collect();
        }
        let room = ui.available_width() - RANK_WIDTH - 2.0 * ROW;
        let width = (room / (self.names.len() + 1) as f32 - GAP).clamp(90.0, 220.0);
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            ui.horizontal(|ui| {
                cell(ui, RANK_WIDTH, |ui| ui.label(bold("Rank")));
                for name in ["id"].into_iter().chain(self.names.iter().map(Word::as_str)) {
                    cell(ui, width, |ui| ui.add(Label::new(bold(name)).truncate()));
                }
            });
            let mut rows = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
            let revealed = self.revealed.as_ref().and_then(|id| all.position(id));
            if let Some(row) = revealed.filter(|_| std::mem::take(&mut self.is_scrolling)) {
                let bottom = (row + 1) as f32 * (ROW - 2.0 + ui.spacing().item_spacing.y);
                rows = rows.vertical_scroll_offset((bottom - ui.available_height()).max(0.0));
            }
            rows.show_rows(ui, ROW - 2.0, self.found.len(), |ui, rows| {
                for &position in &self.found[rows] {
                    // A row keeps its fields, and so the focus, when its id is retyped.
                    let scope =
                        UiBuilder::new().scope_id(egui::Id::unique(("subscription", position)));
                    let rank = delivered.iter().position(|id| *id == all[position].id);
                    ui.scope_builder(scope, |ui| {
                        ui.horizontal(|ui| self.row(ui, frame, &all[position], rank, width))
                    });
                }
            });
        });
    }

    fn add_name(&mut self, name: Word) {
        if !self.names.contains(&name) && self.names.len() < MOST_COLUMNS {
            self.names.push(name);
        }
    }

    fn controls(&mut self, ui: &mut Ui, frame: &FrameContext) {
        ui.horizontal(|ui| {
            menus::button(ui, frame, SubscriptionAction::Add);
            menus::button(ui, frame, SubscriptionAction::Import);
            let parse = |text: &str| match Word::from(text) {
                name if name == "id".into() || name.as_str().is_empty() => {
                    Err("give it another name")
                }
                name => Ok(name),
            };
            let field = Field::new(frame, "New attribute").hint("New attribute");
            if let Some(name) = cell(ui, 130.0, |ui| field.parsed(ui, "", parse)) {
                self.add_name(name);
            }
            let search = TextEdit::singleline(&mut self.search).hint_text("Find by id");
            ui.add(search.desired_width(130.0).margin(vec2(5.0, 3.0)))
                .accessible_name("Find by id");
        });
    }

    fn row(
        &self,
        ui: &mut Ui,
        frame: &FrameContext,
        subscription: &Subscription,
        rank: Option<usize>,
        width: f32,
    ) {
        let Subscription { id, when } = subscription;
        cell(ui, RANK_WIDTH, |ui| rank.map(|rank| ui.label((rank + 1).to_string())));
        let (label, ids) = (format!("Id of {id}"), ui.make_persistent_id("fields"));
        let field =
            Field::new(frame, &label).with_id(ids).leading(self.revealed.as_ref() == Some(id));
        if let Some(new) = cell(ui, width, |ui| field.text(ui, id.as_str())) {
            edit(frame, "Rename subscription", SubscriptionEdit::Rename(id.clone(), new.into()));
        }
        for name in &self.names {
            let label = format!("{name} of {id}");
            let field = Field::new(frame, &label).with_id(ids.with(name.as_str())).hint("any");
            let shown = when.get(name).map(ToString::to_string).unwrap_or_default();
            if let Some(condition) = cell(ui, width, |ui| field.parsed(ui, &shown, str::parse)) {
                let mut changed = subscription.clone();
                let condition = if condition == Condition::Any { None } else { Some(condition) };
                changed.when.set(name.clone(), condition);
                edit(frame, "Set condition", SubscriptionEdit::Put(vec![changed]));
            }
        }
        if fields::delete(ui, "subscription", id.as_str()) {
            edit(frame, "Delete subscription", SubscriptionEdit::Remove(id.clone()));
        }
    }
}

/// One part of a row, of a fixed width.
pub fn cell<R>(ui: &mut Ui, width: f32, content: impl FnOnce(&mut Ui) -> R) -> R {
    let layout = Layout::left_to_right(Align::Center);
    let inside = ui.allocate_ui_with_layout(vec2(width, ROW - 2.0), layout, |ui| {
        ui.set_width(width);
        content(ui)
    });
    inside.inner
}

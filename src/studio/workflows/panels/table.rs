//! All activities or all pools as a table, for typing or pasting numbers.

use egui::{Event, Key, Label, Ui};
use egui_extras::TableBuilder;
use slackline_base::{items::Id, units::TimeUnit};

use super::cells::{EditableSheet, TableColumn};
use crate::studio::{
    fields::{self, Field},
    frame::Request,
    theme::{ROW, bold},
    workflows::WorkflowContext,
};

pub struct TableView {
    columns: &'static [TableColumn],
    bare: TimeUnit,
    /// The cell that Enter has moved down to, until it has taken the focus.
    next: Option<(usize, TableColumn)>,
}

impl Default for TableView {
    fn default() -> Self {
        Self { columns: TableColumn::OF_ACTIVITIES, bare: TimeUnit::SECOND, next: None }
    }
}

impl TableView {
    pub fn controls(&mut self, ui: &mut Ui) {
        ui.selectable_value(&mut self.columns, TableColumn::OF_ACTIVITIES, "All activities");
        ui.selectable_value(&mut self.columns, TableColumn::OF_POOLS, "All pools");
        ui.weak("Times without a unit are in");
        let units = TimeUnit::ALL.map(|unit| (unit.symbol.to_owned(), unit));
        let chosen = ui.allocate_ui(egui::vec2(60.0, ROW - 2.0), |ui| {
            fields::choose(ui, "Unit", self.bare.symbol, units)
        });
        self.bare = chosen.inner.unwrap_or(self.bare);
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &WorkflowContext) {
        let sheet = EditableSheet {
            columns: self.columns,
            project: frame.project,
            workflow: frame.workflow,
            bare: self.bare,
        };
        let rows = sheet.rows();
        if rows.is_empty() {
            ui.weak(
                "Nothing to list yet. Add activities on the canvas, and pools under Resources.",
            );
            return;
        }
        let names = 0.28 * ui.available_width();
        let mut table =
            TableBuilder::new(ui).id_salt(self.columns).min_scrolled_height(0.0).auto_shrink(false);
        if let Some((row, _)) = self.next {
            table = table.scroll_to_row(row, None);
        }
        let table = table
            .column(egui_extras::Column::exact(names).clip(true))
            .columns(egui_extras::Column::remainder().clip(true), self.columns.len() - 1)
            .header(ROW, |mut row| {
                for column in self.columns {
                    row.col(|ui| drop(ui.add(Label::new(bold(column.title())).truncate())));
                }
            });
        table.body(|body| {
            body.rows(ROW - 2.0, rows.len(), |mut row| {
                let index = row.index();
                for column in 0..sheet.columns.len() {
                    row.col(|ui| self.cell(ui, frame, sheet, (index, &rows[index]), column));
                }
            });
        });
        self.next.take_if(|(row, _)| *row >= rows.len());
    }

    fn cell(
        &mut self,
        ui: &mut Ui,
        frame: &WorkflowContext,
        sheet: EditableSheet,
        (row, id): (usize, &Id),
        column_index: usize,
    ) {
        let column = sheet.columns[column_index];
        let row_name = sheet.text(id, sheet.columns[0]).unwrap_or_default();
        let name = format!("{} of {row_name}", column.title());
        let field = Field::new(frame, &name).with_id(egui::Id::unique(("cell", id, column)));
        if self.next.take_if(|next| *next == (row, column)).is_some() {
            field.focus(ui);
        }
        if field.has_focus(ui)
            && let Some(block) = take_pasted_block(ui)
        {
            match sheet.paste(row, column_index, &block) {
                Ok(edits) => frame.change("Paste cells", edits),
                Err(reason) => frame.ask(Request::Refuse(reason)),
            }
            field.abandon(ui);
        }
        let shown = sheet.text(id, column).unwrap_or_default();
        let (edits, response) = field.text_box(ui, &shown, |text| sheet.set(id, column, text));
        if let Some(edits) = edits {
            frame.change("Edit cell", edits);
        }
        if response.lost_focus()
            && ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Enter))
        {
            self.next = Some((row + 1, column));
        }
    }
}

/// Pasted text of several cells, which the field must not see.
fn take_pasted_block(ui: &Ui) -> Option<String> {
    let is_block =
        |event: &mut Event| matches!(event, Event::Paste(text) if text.contains(['\t', '\n']));
    match ui.input_mut(|input| input.events.extract_if(.., is_block).last())? {
        Event::Paste(text) => Some(text),
        _ => None,
    }
}

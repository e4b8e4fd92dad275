//! Typing a name in place. Enter keeps it, Shift+Enter breaks the line, and Escape drops it.

use egui::{Key, KeyboardShortcut, Modifiers, Rect, TextEdit, Ui, vec2};
use slackline_view::diagram::Diagram;

use super::{Camera, Intent, Target};
use crate::studio::fields::select_all;

pub struct Renaming {
    target: Target,
    text: String,
    started: bool,
}

impl Renaming {
    pub fn new(target: Target, name: &str) -> Self {
        Self { target, text: name.to_owned(), started: false }
    }

    /// Returns something once typing has ended: the new name, unless it was dropped.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        camera: &Camera,
        diagram: &Diagram,
    ) -> Option<Option<Intent>> {
        let area = match &self.target {
            Target::Figure(id) => diagram.figure(id).map(|figure| diagram.figures[figure].rect),
            Target::Connector(id) => diagram
                .connector(id)
                .map(|it| Rect::from_pos(diagram.connectors[it].bounds.center())),
        };
        let Some(area) = area.map(|area| camera.rect_to_screen(area)) else { return Some(None) };
        let id = ui.scope_id().with("rename");
        if !self.started && ui.memory(|memory| memory.top_modal_layer().is_some()) {
            // The list that this was chosen from keeps the keys for one more frame.
            ui.request_repaint();
            return None;
        } else if !std::mem::replace(&mut self.started, true) {
            select_all(ui, id, &self.text);
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let edit = TextEdit::multiline(&mut self.text)
            .id(id)
            .desired_rows(1)
            .align(egui::Align2::CENTER_CENTER)
            .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
        let response = ui
            .place(Rect::from_center_size(area.center(), vec2(area.width().max(130.0), 24.0)), edit)
            .accessible_name("New name");
        let enter = ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift);
        let escape = ui.input(|input| input.key_pressed(Key::Escape));
        if ui.memory(|memory| memory.has_focus(id)) && !enter && !escape {
            return None;
        }
        response.surrender_focus();
        Some((!escape).then(|| Intent::Rename(self.target.clone(), self.text.trim().to_owned())))
    }
}

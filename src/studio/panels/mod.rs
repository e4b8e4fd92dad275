//! The panels around the canvas. Each reads a [`FrameContext`] and queues requests.

mod answer_bar;
mod outline;
mod problems;

pub use answer_bar::answer_bar;
use egui::{Align, Button, Label, Layout, RichText, Ui};
pub use outline::outline;
pub use problems::problem_list;

use super::{
    app::Notice,
    command::Command,
    editor::{Editor, Tab, Work},
    frame::FrameContext,
    menus,
    subscriptions::Inbox,
    what_if::WhatIf,
};

/// The tabs of the side panel or of the results, and under them the one that is `open`.
pub fn tabs(
    ui: &mut Ui,
    frame: &FrameContext,
    open: Tab,
    editor: &mut dyn Editor,
    inbox: &mut Inbox,
    what_if: &mut WhatIf,
) {
    ui.add_space(4.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(2.0, 2.0);
        for &tab in frame.offers.tabs.iter().filter(|tab| tab.is_beside == open.is_beside) {
            let count = match tab {
                Tab::PROBLEMS => problems::count(editor),
                Tab::WATCHES => inbox.firing(frame.page),
                _ => 0,
            };
            let label =
                if count == 0 { tab.name.to_owned() } else { format!("{} ({count})", tab.name) };
            menus::tab(ui, frame, Command::Tab(tab), &label);
        }
    });
    if open.is_beside {
        ui.separator();
    }
    let area = ui.available_rect_before_wrap();
    let mut inside = ui.new_child(egui::UiBuilder::new().id_salt(open.name).max_rect(area));
    inside.shrink_clip_rect(area.expand(3.0));
    match open {
        Tab::PROBLEMS => problem_list(&mut inside, frame, editor.doubts(), editor.problems()),
        Tab::WATCHES => {
            if !editor.doubts().is_empty() {
                let warning =
                    "The figures are in doubt, so a watch that does not fire proves nothing.";
                inside.colored_label(frame.palette.warning, warning);
            }
            inbox.show(&mut inside, frame)
        }
        _ if what_if.show(open, &mut inside, frame) => {}
        _ => editor.show_tab(open, &mut inside, frame),
    }
    // Whatever is in it, the panel keeps the size that the user gave it.
    ui.advance_cursor_after_rect(area);
}

/// What a click will do or what has just happened, and the work under way.
pub fn status(
    ui: &mut Ui,
    frame: &FrameContext,
    hint: &str,
    notice: Option<&Notice>,
    work: Option<Work>,
) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(Work { label, done }) = work {
                let cancel = ui.add(Button::new("Cancel").small());
                if cancel.accessible_name(Command::Cancel.entry().label).clicked() {
                    frame.run(Command::Cancel);
                }
                ui.weak(format!("{label}, {:.0}%", done * 100.0));
                ui.request_repaint_after_secs(0.2);
            }
            let text = match notice {
                Some(Notice { text, is_refusal: true }) => {
                    RichText::new(text).color(frame.palette.bad)
                }
                Some(Notice { text, .. }) => RichText::new(text),
                None => RichText::new(hint).weak(),
            };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(text).truncate())
            });
        });
    });
}

//! The box that finds a command, or a node, by a few typed letters.

use egui::{Align2, Button, Context, Key, Modal, Modifiers, TextEdit, vec2};
use slackline_base::{items::label, problem::Element};

use super::{
    command::Command,
    frame::{FrameContext, Request},
    menus,
};

const SHOWN: usize = 12;

pub struct SearchBox {
    hint: &'static str,
    /// The commands to choose among. If there are none, it searches the figures on the canvas.
    commands: Vec<Command>,
    query: String,
    highlighted: usize,
}

struct SearchResult {
    label: String,
    detail: String,
    request: Request,
}

impl SearchBox {
    pub fn commands(hint: &'static str, commands: impl Into<Vec<Command>>) -> Self {
        Self { hint, commands: commands.into(), query: String::new(), highlighted: 0 }
    }

    pub fn nodes() -> Self {
        Self::commands("Find by name", [])
    }

    /// The results whose labels hold every typed word. An exact match comes first, and then those
    /// with words that start as the typed ones do.
    fn matches(&self, context: &Context, frame: &FrameContext) -> Vec<SearchResult> {
        let query = self.query.to_lowercase();
        let rank = |label: &str| {
            let label = label.to_lowercase();
            let starts = |word: &str| label.split_whitespace().any(|it| it.starts_with(word));
            let words = || query.split_whitespace();
            words().all(|word| label.contains(word)).then(|| (label != query, !words().all(starts)))
        };
        let mut found = Vec::new();
        for &command in self.commands.iter().filter(|&&it| frame.offers.is_enabled(it)) {
            let label = command.entry().label;
            let Some(rank) = rank(&label) else { continue };
            let detail = menus::keys(context, command);
            found.push((rank, SearchResult { label, detail, request: Request::Run(command) }));
        }
        if self.commands.is_empty() {
            for figure in &frame.diagram.figures {
                let label = label(&figure.label, &figure.id);
                let Some(rank) = rank(&label) else { continue };
                let request = Request::Reveal(Element::Node(figure.id.clone()));
                found.push((rank, SearchResult { label, detail: figure.noun.to_owned(), request }));
            }
        }
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, found)| found).collect()
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, context: &Context, frame: &FrameContext) -> bool {
        let id = egui::Id::unique("search");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 70.0));
        let modal = Modal::new(id)
            .area(area)
            .backdrop_color(egui::Color32::from_black_alpha(30))
            .show(context, |ui| {
                ui.set_width(420.0);
                let [down, up, enter] = [Key::ArrowDown, Key::ArrowUp, Key::Enter].map(|key| {
                    ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key))
                });
                let field = TextEdit::singleline(&mut self.query)
                    .hint_text(self.hint)
                    .desired_width(f32::INFINITY);
                let field = ui.add(field.id(id.with("query"))).accessible_name(self.hint);
                if !field.has_focus() {
                    field.request_focus();
                }
                let matches = self.matches(context, frame);
                let from = if field.changed() { 0 } else { self.highlighted };
                self.highlighted =
                    (from + down).saturating_sub(up).min(matches.len().saturating_sub(1));
                if matches.is_empty() {
                    ui.weak("Nothing matches");
                }
                let mut chosen = None;
                let first = (self.highlighted + 1).saturating_sub(SHOWN);
                for (index, SearchResult { label, detail, request }) in
                    matches.into_iter().enumerate().skip(first).take(SHOWN)
                {
                    let button = Button::selectable(index == self.highlighted, label)
                        .shortcut_text(detail)
                        .truncate();
                    if ui.add(button.min_size(vec2(ui.available_width(), 0.0))).clicked()
                        || enter > 0 && index == self.highlighted
                    {
                        chosen = Some(request);
                    }
                }
                chosen
            });
        let open = !modal.should_close() && modal.inner.is_none();
        if !open {
            context.memory_mut(|memory| memory.surrender_focus(id.with("query")));
        }
        if let Some(request) = modal.inner {
            frame.ask(request);
        }
        open
    }
}

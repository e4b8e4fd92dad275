//! The box that finds a command, or a node, by a few typed letters.

use egui::{Align2, Button, Context, Key, Modal, Modifiers, TextEdit, vec2};
use slackline_base::{items::label, problem::Element};

use super::{
    command::Command,
    frame::{FrameContext, Request},
    menus,
};

const SHOWN: usize = 12;

pub struct Search {
    hint: &'static str,
    /// What to choose among. Without any, the figures on the canvas.
    commands: Vec<Command>,
    query: String,
    highlighted: usize,
}

struct Match {
    label: String,
    detail: String,
    request: Request,
}

impl Search {
    pub fn commands(hint: &'static str, commands: impl Into<Vec<Command>>) -> Self {
        Self { hint, commands: commands.into(), query: String::new(), highlighted: 0 }
    }

    pub fn nodes() -> Self {
        Self::commands("Find by name", [])
    }

    /// Those that hold every typed word, with the ones whose words start so first.
    fn matches(&self, context: &Context, frame: &FrameContext) -> Vec<Match> {
        let query = self.query.to_lowercase();
        let rank = |label: &str| {
            let label = label.to_lowercase();
            let starts = |word: &str| label.split_whitespace().any(|it| it.starts_with(word));
            let words = || query.split_whitespace();
            words().all(|word| label.contains(word)).then(|| (label != query, !words().all(starts)))
        };
        let commands =
            self.commands.iter().filter(|command| frame.offers.is_enabled(**command)).filter_map(
                |&command| {
                    let label = command.entry().label;
                    Some((
                        rank(&label)?,
                        Match {
                            label,
                            detail: menus::keys(context, command),
                            request: Request::Run(command),
                        },
                    ))
                },
            );
        let nodes = frame.diagram.figures.iter().filter(|_| self.commands.is_empty()).filter_map(
            |figure| {
                let (label, request) = (
                    label(&figure.label, &figure.id),
                    Request::Reveal(Element::Node(figure.id.clone())),
                );
                Some((rank(&label)?, Match { label, detail: figure.noun.to_owned(), request }))
            },
        );
        let mut found: Vec<_> = commands.chain(nodes).collect();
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
                for (index, Match { label, detail, request }) in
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
        modal.inner.into_iter().for_each(|request| frame.ask(request));
        open
    }
}

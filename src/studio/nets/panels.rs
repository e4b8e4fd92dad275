//! The tabs of a net, and the controls of its token game.

use egui::{Button, Label, ScrollArea, Slider, Ui};
use slackline_base::{items::Id, problem::Element};
use slackline_petri::Net;
use slackline_view::chart::{Cell, Table};

use super::{GAME, NetAction, NetEditor, play::NetPlayback};
use crate::studio::{
    editor::Tab,
    exhibit,
    frame::{FrameContext, Request},
    menus,
    theme::{ROW, legend_text, section},
};

const PLACES: Tab = Tab::below("Places");
const TRANSITIONS: Tab = Tab::below("Transitions");
const INVARIANTS: Tab = Tab::below("Invariants");
pub const TABS: [Tab; 5] = [Tab::INSPECTOR, GAME, PLACES, TRANSITIONS, INVARIANTS];

impl NetEditor {
    /// What the check says of a figure, under the headings of its table.
    pub(super) fn facts(&self, figure: usize) -> impl Iterator<Item = (&str, String)> {
        let found = self.check.fresh().map(|it| match figure.checked_sub(self.net.places.len()) {
            None => (&it.places, figure, 2..3),
            Some(transition) => (&it.transitions, transition, 1..3),
        });
        found.into_iter().flat_map(|(table, row, columns)| {
            let cell = move |column: usize| table.rows.get(row)?.get(column).map(Cell::to_string);
            columns.filter_map(move |column| Some((table.headings[column].as_str(), cell(column)?)))
        })
    }

    pub(super) fn show_panel(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        match (tab, &mut self.play) {
            (Tab::INSPECTOR, _) => self.inspect(ui, frame),
            (GAME, Some(play)) => firings(ui, play, &self.net, frame),
            (GAME, None) => {
                ui.weak("Fire transitions one at a time, and watch the tokens move.");
                menus::button(ui, frame, NetAction::Game);
            }
            _ => self.show_table(tab, ui, frame),
        }
    }

    fn show_table(&self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        let Some(checked) = self.check.fresh() else {
            return drop(ui.weak("There is no answer yet."));
        };
        let net = &checked.answer.net;
        let mut nodes = |table: &Table, id: &dyn Fn(usize) -> Id| {
            let is_selected = |row| frame.selection.figures.contains(&id(row));
            if let Some(row) = exhibit::table(ui, frame, table, is_selected) {
                frame.ask(Request::Reveal(Element::Node(id(row))));
            }
        };
        match (tab, checked.invariants.as_ref().zip(checked.answer.invariants.as_ref())) {
            (PLACES, _) => nodes(&checked.places, &|row| net.places[row].id.clone()),
            (TRANSITIONS, _) => nodes(&checked.transitions, &|row| net.transitions[row].id.clone()),
            (_, None) if self.check.work("").is_some() => drop(ui.weak("Looking for invariants…")),
            (_, None) => drop(
                ui.weak("The invariants are unknown: the search stopped before it had them all."),
            ),
            (_, Some((_, all))) if all.is_empty() => {
                drop(ui.weak("No sum of tokens stays the same."))
            }
            (_, Some((table, all))) => {
                let places = |row: usize| all[row].terms.iter().map(|it| &net.place(it.0).id);
                let is_selected = |row: usize| places(row).eq(&frame.selection.figures);
                if let Some(row) = exhibit::table(ui, frame, table, is_selected) {
                    frame.ask(Request::Select(places(row).cloned().collect()));
                }
            }
        }
    }

    /// The row above the canvas.
    pub(super) fn show_controls(&mut self, ui: &mut Ui, frame: &FrameContext) {
        menus::button(ui, frame, NetAction::Game);
        let Some(play) = &mut self.play else {
            let legend = "Arrow: moves tokens. Dot: reads them. Ring: needs them absent";
            return legend_text(ui, legend);
        };
        for action in [NetAction::Restart, NetAction::StepBack, NetAction::Run, NetAction::Step] {
            menus::tool(ui, frame, action.into(), ROW);
        }
        ui.spacing_mut().slider_width = 70.0;
        let speed = Slider::new(&mut play.speed, 0.5..=30.0).logarithmic(true).show_value(false);
        ui.add(speed).accessible_name("Speed").on_hover_text("Speed");
        let state = match play.enabled().len() {
            0 if self.net.is_goal(play.game().marking()) => "the proper end".to_owned(),
            0 => "deadlock".to_owned(),
            enabled => format!("{enabled} can fire"),
        };
        ui.add(Label::new(format!("Step {}: {state}", play.game().past().len())).truncate());
    }
}

/// Lists the transitions that a click can fire, and the steps of the run that a click goes to.
fn firings(ui: &mut Ui, play: &mut NetPlayback, net: &Net, frame: &FrameContext) {
    let name = |transition| net.transition(transition).label();
    section(ui, "Can fire");
    if play.enabled().is_empty() {
        ui.weak("Nothing. Step back to try another way.");
    }
    let enabled = |row: usize| (format!("Fire {}", name(play.enabled()[row])), false);
    let height = (ui.available_height() * 0.4).max(ROW);
    if let Some(row) = list(ui, "enabled", height, play.enabled().len(), enabled) {
        play.fire_or_explain(play.enabled()[row], net, frame);
    }
    section(ui, "Run");
    let (past, future) = (play.game().past(), play.game().future());
    let step = |row: usize| {
        let transition = row.checked_sub(1).and_then(|it| past.iter().chain(future).nth(it));
        let text = transition.map_or("Start".to_owned(), |&it| format!("{row}. {}", name(it)));
        (text, row == past.len())
    };
    if let Some(row) = list(ui, "run", ui.available_height(), past.len() + future.len() + 1, step) {
        play.seek(row);
    }
}

/// Rows of text, each perhaps selected, in a fixed height. Returns the one that was clicked.
fn list(
    ui: &mut Ui,
    id: &str,
    height: f32,
    rows: usize,
    row: impl Fn(usize) -> (String, bool),
) -> Option<usize> {
    let area = ScrollArea::vertical().id_salt(id).max_height(height).auto_shrink(false);
    let shown = area.stick_to_bottom(id == "run").show_rows(ui, ROW - 2.0, rows, |ui, visible| {
        let is_clicked = |&index: &usize| {
            let (text, is_selected) = row(index);
            ui.add(Button::selectable(is_selected, text).truncate()).clicked()
        };
        visible.filter(is_clicked).last()
    });
    shown.inner
}

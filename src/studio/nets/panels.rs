//! The tabs of a net, and the controls of its token game.

use egui::{Button, Label, RichText, ScrollArea, Slider, Ui};
use slackline_base::{items::Id, problem::Element};
use slackline_petri::{Net, answer::NetAnswer};
use slackline_view::chart::{Cell, Table};

use super::{Action, NetEditor, play::Play};
use crate::studio::{
    editor::Tab,
    exhibit,
    frame::{FrameContext, Request},
    menus,
    theme::{ROW, section},
};

pub const GAME: Tab = Tab::beside("Firings");
const PLACES: Tab = Tab::below("Places");
const TRANSITIONS: Tab = Tab::below("Transitions");
const INVARIANTS: Tab = Tab::below("Invariants");
pub const TABS: [Tab; 5] = [Tab::INSPECTOR, GAME, PLACES, TRANSITIONS, INVARIANTS];

pub struct Tables {
    places: Table,
    transitions: Table,
    invariants: Option<Table>,
}

impl Tables {
    pub fn of(answer: &NetAnswer) -> Self {
        Self {
            places: answer.places(),
            transitions: answer.transitions(),
            invariants: answer.invariant_table(),
        }
    }
}

impl NetEditor {
    /// What the check says of a figure, under the headings of its table.
    pub(super) fn facts(&self, figure: usize) -> impl Iterator<Item = (&str, String)> {
        let found = self.check.fresh().map(|it| match figure.checked_sub(self.net.places.len()) {
            None => (&it.tables.places, figure, 2..3),
            Some(transition) => (&it.tables.transitions, transition, 1..3),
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
                menus::button(ui, frame, Action::Game);
            }
            _ => self.show_table(tab, ui, frame),
        }
    }

    fn show_table(&self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        let Some(checked) = self.check.fresh() else {
            return drop(ui.weak("There is no answer yet."));
        };
        let (net, tables) = (&checked.answer.net, &checked.tables);
        let mut nodes = |table: &Table, id: &dyn Fn(usize) -> Id| {
            let clicked =
                exhibit::table(ui, frame, table, |row| frame.selection.figures.contains(&id(row)));
            clicked.into_iter().for_each(|row| frame.ask(Request::Reveal(Element::Node(id(row)))));
        };
        match (tab, tables.invariants.as_ref().zip(checked.answer.invariants.as_ref())) {
            (PLACES, _) => nodes(&tables.places, &|row| net.places[row].id.clone()),
            (TRANSITIONS, _) => nodes(&tables.transitions, &|row| net.transitions[row].id.clone()),
            (_, None) if self.check.work("").is_some() => drop(ui.weak("Looking for invariants…")),
            (_, None) => drop(
                ui.weak("The invariants are unknown: the search stopped before it had them all."),
            ),
            (_, Some((_, all))) if all.is_empty() => {
                drop(ui.weak("No sum of tokens stays the same."))
            }
            (_, Some((table, all))) => {
                let places = |row: usize| all[row].terms.iter().map(|it| &net.places[it.0].id);
                let is_selected = |row: usize| places(row).eq(&frame.selection.figures);
                let clicked = exhibit::table(ui, frame, table, is_selected);
                clicked
                    .into_iter()
                    .for_each(|row| frame.ask(Request::Select(places(row).cloned().collect())));
            }
        }
    }

    /// The row above the canvas.
    pub(super) fn show_controls(&mut self, ui: &mut Ui, frame: &FrameContext) {
        menus::button(ui, frame, Action::Game);
        let Some(play) = &mut self.play else {
            let legend = "Arrow: moves tokens. Dot: reads them. Ring: needs them absent";
            return drop(ui.add(Label::new(RichText::new(legend).small().weak()).truncate()));
        };
        for action in [Action::Restart, Action::StepBack, Action::Run, Action::Step] {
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

/// What can fire, and the run so far. A click fires the one, or goes to that point of the other.
fn firings(ui: &mut Ui, play: &mut Play, net: &Net, frame: &FrameContext) {
    let name = |transition: usize| net.transitions[transition].label();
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
        (
            transition.map_or("Start".to_owned(), |&it| format!("{row}. {}", name(it))),
            row == past.len(),
        )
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

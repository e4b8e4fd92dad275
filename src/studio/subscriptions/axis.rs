//! Subscriptions as intervals on one attribute's axis, with the event as a line to drag.
//!
//! Invariant: only as many are drawn as there are rows, so a frame costs the same for any number.

use egui::{CursorIcon, Ui};
use slackline_base::{
    conditions::{Condition, Value, Word},
    items::Items,
    units::{count, significant},
};
use slackline_project::answer::watches::scale;
use slackline_subscriptions::{AttributeColumn, Subscription};
use slackline_view::chart::{Axis, Block, Chart, Ink, Mark};

use super::trial::{MOST_MATCHES, SubscriptionIndex, TrialEvent};
use crate::studio::{
    editor::Seen,
    exhibit::{self, Plotted},
    frame::FrameContext,
};

/// How many cells the strip has that shows where subscriptions crowd.
const CELLS: usize = 120;

#[derive(Default)]
pub struct AxisView {
    /// The attribute that the user chose, and the part of it that they zoomed to.
    chosen: Option<Word>,
    zoomed: Option<[f64; 2]>,
    crowd: Vec<u32>,
    counted: Seen<(Items<Subscription>, Word, [f64; 2])>,
}

impl AxisView {
    /// The attribute on show, and the ends of its axis.
    fn shown<'a>(&self, index: &'a SubscriptionIndex) -> Option<(&'a AttributeColumn, [f64; 2])> {
        let numeric = || index.columns.iter().filter_map(|it| Some((it, it.extent?)));
        let chosen = numeric().find(|(it, _)| Some(&it.name) == self.chosen.as_ref());
        let (column, [least, greatest]) = chosen.or_else(|| numeric().next())?;
        let room =
            if least < greatest { 0.1 * greatest - 0.1 * least } else { least.abs().max(1.0) };
        let floor = if least >= 0.0 { 0.0 } else { f64::MIN };
        let whole = [(least - room).max(floor), (greatest + room).min(f64::MAX)];
        Some((column, self.zoomed.unwrap_or(whole)))
    }

    pub fn nudge(&self, steps: f64, index: &SubscriptionIndex, trial: &mut TrialEvent) {
        if let Some((column, ends)) = self.shown(index) {
            let from = position(trial, column).unwrap_or(ends[0].midpoint(ends[1]));
            move_event(trial, column, from + steps * step(ends), ends);
        }
    }

    /// Returns the hint for the status bar.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        frame: &FrameContext,
        index: &SubscriptionIndex,
        trial: &mut TrialEvent,
    ) -> &'static str {
        let Some((column, ends)) = self.shown(index) else {
            ui.weak("No subscription asks for a number yet, so there is no axis. Type a range such as 20..25 below.");
            return "";
        };
        ui.horizontal_wrapped(|ui| {
            ui.weak("Axis");
            for AttributeColumn { name, .. } in
                index.columns.iter().filter(|it| it.extent.is_some()).take(12)
            {
                if ui.selectable_label(*name == column.name, name.as_str()).clicked() {
                    (self.chosen, self.zoomed) = (Some(name.clone()), None);
                }
            }
            if self.zoomed.is_some() && ui.button("Show the whole axis").clicked() {
                self.zoomed = None;
            }
        });
        if self.counted.changed((index.subscribers.clone(), column.name.clone(), ends)) {
            self.crowd = crowd(index, column, ends);
        }
        let rows = Chart::rows_within(ui.available_height() - 20.0).clamp(2, MOST_MATCHES);
        let chart = self.chart(index, trial, column, ends, rows - 1);
        let Plotted { response, plot_area, .. } = exhibit::chart(ui, frame, &chart);
        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        let is_held = response.clicked() || response.dragged_by(egui::PointerButton::Primary);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| is_held) {
            move_event(trial, column, plot_area.value(pointer)[0].clamp(ends[0], ends[1]), ends);
            ui.request_repaint();
        }
        let factor =
            ui.input(|it| f64::from((-it.smooth_scroll_delta.y / 200.0).exp() / it.zoom_delta()));
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            let pivot = plot_area.value(pointer)[0];
            let [low, high] = ends.map(|end| pivot + (end - pivot) * factor);
            let is_usable = (high - low).is_normal() && high - low > 1e-9 * pivot.abs();
            if is_usable {
                self.zoomed = Some([low, high]);
            }
        }
        "Drag to move the event, or press [ and ]. Scroll to zoom"
    }

    /// The strip of all subscriptions, then the matches in order, then others while rows remain.
    fn chart(
        &self,
        index: &SubscriptionIndex,
        trial: &TrialEvent,
        column: &AttributeColumn,
        ends: [f64; 2],
        rows: usize,
    ) -> Chart {
        let matches = trial.best().iter().filter_map(|id| index.subscribers.get(id));
        let misses = index.subscribers.iter().filter(|it| !trial.best().contains(&it.id));
        let (mut names, mut bars) = (vec!["All".to_owned()], [const { Vec::new() }; 3]);
        let x = Axis::new(column.name.as_str(), scale(column.unit)).between(ends[0], ends[1]);
        let mut chart = Chart::new("Most specific first", x, Axis::default());
        for (row, Subscription { id, when }) in (1..=rows).zip(matches.chain(misses)) {
            let is_match = row <= trial.best().len();
            // One that spans the event on this axis can still miss it on another.
            let unmet = when.iter().filter(|(name, it)| !it.accepts(trial.event.get(name)));
            names.push(match unmet.map(|(name, _)| name).min_by_key(|&it| *it != column.name) {
                None => format!("{row}. {id}"),
                Some(name) if *name == column.name => id.to_string(),
                Some(name) => format!("{id} (other {name})"),
            });
            let Some(reach) = reach(when.get(&column.name), ends) else { continue };
            let block = Block::in_row(row, reach);
            bars[usize::from(row > trial.delivered().len()) + usize::from(!is_match)].push(block);
            chart.tip(block, format!("{id} asks for {}", super::event::describe(when)));
        }
        let hidden = index.subscribers.len() + 1 - names.len();
        if hidden > 0 {
            chart.note = format!("{hidden} more are not drawn");
        }
        chart.y = Axis::of_names(names);
        // The bars must not grow thick when there are only a few.
        chart.y.ends[1] = chart.y.ends[1].map(|end| end.max(0.6 * rows as f64));
        let [delivered, matching, missing] = bars;
        self.add_crowd(&mut chart, ends);
        chart.add("to the publisher", Ink::Accent, Mark::Bars(delivered));
        chart.add("also matches", Ink::Accent, Mark::HollowBars(matching));
        chart.add("no match", Ink::Muted, Mark::HollowBars(missing));
        if let Some(at) = position(trial, column) {
            chart.add(format!("Event at {}", column.unit.exact(at)), Ink::Critical, Mark::AtX(at));
        }
        chart
    }

    fn add_crowd(&self, chart: &mut Chart, [low, high]: [f64; 2]) {
        let edge = |cell: usize| low + (high - low) * cell as f64 / CELLS as f64;
        let most = self.crowd.iter().copied().max().unwrap_or(0).max(1) as f32;
        let mut cells = Vec::new();
        for (cell, &number) in self.crowd.iter().enumerate() {
            let block = Block::in_row(0, [edge(cell), edge(cell + 1)]);
            cells.push((block, number as f32 / most, String::new()));
            chart.tip(block, format!("Within reach of {}", count(number, "subscription")));
        }
        chart.add("", Ink::Text, Mark::Heat(cells));
    }
}

/// The part of the axis that a condition allows, if any.
fn reach(condition: Option<&Condition>, [low, high]: [f64; 2]) -> Option<[f64; 2]> {
    let [least, greatest] = match condition {
        None | Some(Condition::Any) => [low, high],
        Some(condition) => condition.range()?.ends(),
    };
    (least <= high && greatest >= low).then(|| [least.max(low), greatest.min(high)])
}

/// How many subscriptions reach into each cell of the axis.
fn crowd(
    index: &SubscriptionIndex,
    column: &AttributeColumn,
    ends @ [low, high]: [f64; 2],
) -> Vec<u32> {
    let cell = |at: f64| (((at - low) / (high - low) * CELLS as f64) as usize).min(CELLS - 1);
    let mut changes = [0i32; CELLS + 1];
    for [from, to] in
        index.subscribers.iter().filter_map(|it| reach(it.when.get(&column.name), ends))
    {
        changes[cell(from)] += 1;
        changes[cell(to) + 1] -= 1;
    }
    let running = changes[..CELLS].iter().scan(0, |sum, change| {
        *sum += change;
        Some(sum.unsigned_abs())
    });
    running.collect()
}

fn position(trial: &TrialEvent, column: &AttributeColumn) -> Option<f64> {
    match trial.event.get(&column.name)? {
        Value::Number(number, _) => Some(*number),
        Value::Text(_) => None,
    }
}

/// The power of ten by which the event moves: 20 to 200 of them make the axis.
fn step([low, high]: [f64; 2]) -> f64 {
    10f64.powf(((high - low) / 20.0).log10().floor())
}

fn move_event(trial: &mut TrialEvent, column: &AttributeColumn, to: f64, ends: [f64; 2]) {
    // Rounding through text makes three steps of 0.1 equal to the 0.3 that a range ends at.
    let round = significant((to / step(ends)).round() * step(ends), 13).parse::<f64>();
    if let Some(to) = round.ok().filter(|it| it.is_finite()) {
        trial.event.set(column.name.clone(), Some(Value::Number(to, column.unit)));
    }
}

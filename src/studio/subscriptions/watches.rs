//! The watches, each as a sentence to edit.

use egui::{RichText, ScrollArea, Ui, UiBuilder};
use lucide_icons::Icon;
use slackline_base::{
    conditions::Unit,
    reading::{Measure, Reading},
    units::{Seconds, TimeUnit, significant},
};
use slackline_subscriptions::{Alert, Watch, edit::SubscriptionEdit};

use super::{edit, list::cell};
use crate::studio::{
    fields::{self, Field},
    frame::FrameContext,
    theme::{GAP, ROW},
};

const GRAMMAR: &str = "A measure, then \"of\" and a name or \"of any …\", then a condition: below, \
    above, at least, at most, or from … to …. End with \"in scenario\" and a name to watch only that one.";

/// The state of a watch under the latest results.
#[derive(Clone, Copy, PartialEq)]
enum WatchStatus {
    Fires,
    /// Its figure is outside its range, or a more specific watch has taken it.
    Quiet,
    /// No result has the figure that it looks at.
    Idle,
}

/// An example watch whose limit is a little above the highest reading. There is none if the latest
/// results lack this measure.
fn example<'a>(measure: Measure, readings: impl Iterator<Item = &'a Reading>) -> Option<Watch> {
    let mut readings = readings.peekable();
    let has_result = readings.peek().is_some();
    let highest = readings.filter(|it| it.measure == measure).map(|it| it.value).reduce(f64::max);
    let limit = highest.filter(|it| it.is_normal()).map(|it| 1.2 * it);
    let when = match (measure, measure.unit()) {
        _ if has_result && highest.is_none() => return None,
        (Measure::ShareWithinDeadline, _) => "<90%".to_owned(),
        (_, Unit::Percent) => "85%..100%".to_owned(),
        (_, Unit::Plain) => format!(">{}", significant(limit.unwrap_or(0.8), 2)),
        (_, Unit::Time) => {
            let limit = Seconds(limit.unwrap_or(3600.0));
            let unit = TimeUnit::suiting(limit);
            format!(">{} {}", significant(unit.measure(limit), 2), unit.symbol)
        }
    };
    Some(Watch { measure, when: when.parse().ok()?, ..Watch::default() })
}

/// Lists the watches beside the latest readings and their alerts.
pub fn show(ui: &mut Ui, frame: &FrameContext, results: &[(&[Reading], &[Alert])]) {
    let watches = &frame.project.subscriptions.watches;
    let readings = || results.iter().flat_map(|(readings, _)| *readings);
    let status = |watch: &Watch| {
        if results.iter().flat_map(|(_, alerts)| *alerts).any(|it| it.watch.id == watch.id) {
            WatchStatus::Fires
        } else if readings().any(|reading| watch.looks_at(reading)) {
            WatchStatus::Quiet
        } else {
            WatchStatus::Idle
        }
    };
    ui.menu_button("Add watch", |ui| {
        for watch in Measure::ALL.into_iter().filter_map(|it| example(it, readings())) {
            if ui.button(watch.to_string()).clicked() {
                let watch = Watch { id: watches.unused_id(), ..watch };
                edit(frame, "Add watch", SubscriptionEdit::PutWatch(watch));
            }
        }
    });
    if watches.is_empty() {
        ui.weak("A watch looks at every new result, and marks the canvas when a figure enters its range. Add one, then edit its words.");
    }
    let list =
        ScrollArea::vertical().id_salt("watches").auto_shrink(false).min_scrolled_height(0.0);
    list.show_rows(ui, ROW - 2.0, watches.len(), |ui, rows| {
        for watch in rows.map(|row| &watches[row]) {
            let scope = UiBuilder::new().scope_id(egui::Id::unique(("watch", &watch.id)));
            ui.scope_builder(scope, |ui| ui.horizontal(|ui| row(ui, frame, watch, status(watch))));
        }
    });
}

fn row(ui: &mut Ui, frame: &FrameContext, watch: &Watch, status: WatchStatus) {
    let (icon, colour, meaning) = match status {
        WatchStatus::Fires => (Icon::BellRing, frame.palette.warning, "It fires"),
        WatchStatus::Quiet => (Icon::Check, frame.palette.good, "It is quiet"),
        WatchStatus::Idle => (Icon::Minus, frame.palette.muted, "No result here has its figure"),
    };
    ui.label(RichText::new(char::from(icon)).color(colour)).on_hover_text(meaning);
    let (id, room) = (&watch.id, ui.available_width() - ROW - 3.0 * GAP);
    let put = |label, watch| edit(frame, label, SubscriptionEdit::PutWatch(watch));
    let (label, words) = (format!("Words of {id}"), watch.to_string());
    let sentence =
        |ui: &mut Ui| Field::new(frame, &label).text_box(ui, &words, str::parse::<Watch>);
    let (typed, response) = cell(ui, 0.72 * room, sentence);
    response.on_hover_text(GRAMMAR);
    if let Some(typed) = typed {
        put("Change watch", Watch { id: id.clone(), name: watch.name.clone(), ..typed });
    }
    let name = |ui: &mut Ui| {
        Field::new(frame, &format!("Name of {id}")).hint("Name").text(ui, &watch.name)
    };
    if let Some(name) = cell(ui, 0.28 * room, name) {
        put("Rename watch", Watch { name, ..watch.clone() });
    }
    if fields::delete(ui, "watch", id.as_str()) {
        edit(frame, "Delete watch", SubscriptionEdit::RemoveWatch(id.clone()));
    }
}

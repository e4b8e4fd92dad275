//! The alerts that watches have raised, and their marks on the canvas.
//!
//! Invariant: the alerts that fire are those of each page's latest readings under the watches as
//! they are now. An alert that stops firing stays in the inbox until it is cleared.

use std::{collections::VecDeque, time::Instant};

use egui::{AtomExt, Button, RichText, ScrollArea, Ui};
use indexmap::IndexMap;
use lucide_icons::Icon;
use slackline_base::{
    items::{Id, Items},
    problem::Element,
    reading::{Measure, Reading},
    units::Seconds,
};
use slackline_project::answer::watches::{Marks, places};
use slackline_subscriptions::{Alert, Watch};
use slackline_view::diagram::{Diagram, Overlay};

use super::watches;
use crate::studio::{
    canvas::Selection,
    editor::{Page, Seen},
    frame::{FrameContext, Request},
    theme::{GAP, ROW, bold},
};

/// The most alerts that are kept after they stop firing.
const MOST_PAST: usize = 200;

/// One page's latest result.
#[derive(Default)]
struct PageResult {
    readings: Vec<Reading>,
    checked_against: Seen<Items<Watch>>,
    alerts: Vec<Alert>,
    marks: Marks,
}

struct PastAlert {
    page: Page,
    alert: Alert,
    ended: Instant,
}

#[derive(Default)]
pub struct Inbox {
    sources: IndexMap<Page, PageResult>,
    /// The latest first.
    past: VecDeque<PastAlert>,
}

/// What stays the same while an alert goes on firing.
fn identity(Alert { watch, reading }: &Alert) -> (&Id, Measure, &Id, Option<&str>) {
    (&watch.id, reading.measure, &reading.element, reading.scenario.as_deref())
}

impl Inbox {
    /// Takes a page's new readings, if it has any. Returns whether the marks have changed.
    pub fn follow(
        &mut self,
        page: &Page,
        readings: Option<Vec<Reading>>,
        frame: &FrameContext,
    ) -> bool {
        if let Some(readings) = readings {
            let source = self.sources.entry(page.clone()).or_default();
            (source.readings, source.checked_against) = (readings, Seen::default());
        }
        self.sources.retain(|page, _| page.exists(frame.project));
        let (subscriptions, mut changed) = (&frame.project.subscriptions, false);
        for (page, source) in &mut self.sources {
            if !source.checked_against.changed(subscriptions.watches.clone()) {
                continue;
            }
            let alerts = subscriptions.alerts(source.readings.iter().cloned());
            let before = std::mem::replace(&mut source.alerts, alerts);
            let firing: foldhash::HashSet<_> = source.alerts.iter().map(identity).collect();
            self.past.retain(|it| it.page != *page || !firing.contains(&identity(&it.alert)));
            // An alert that ended because its watch was edited or deleted is not kept.
            let is_over = |it: &Alert| {
                !firing.contains(&identity(it))
                    && subscriptions.watches.get(&it.watch.id) == Some(&it.watch)
            };
            for alert in before.into_iter().filter(is_over) {
                self.past.push_front(PastAlert {
                    page: page.clone(),
                    alert,
                    ended: Instant::now(),
                });
            }
            self.past.truncate(MOST_PAST);
            let model = page.model(frame.project);
            let marks = model.map(|model| Marks::of(model, &source.alerts, &source.readings));
            let marks = marks.unwrap_or_default();
            changed |= std::mem::replace(&mut source.marks, marks) != source.marks;
        }
        changed
    }

    /// The results that a page lists: its own, or those of all pages on the subscriptions' page.
    fn sources(&self, shown: &Page) -> impl Iterator<Item = (&Page, &PageResult)> {
        self.sources.iter().filter(move |(page, _)| is_listed(page, shown))
    }

    /// How many alerts fire on a page now.
    pub fn firing(&self, page: &Page) -> usize {
        self.sources(page).map(|(_, source)| source.alerts.len()).sum()
    }

    pub fn mark(&self, page: &Page, diagram: &Diagram, overlay: &mut Overlay) {
        if let Some(source) = self.sources.get(page) {
            source.marks.draw(diagram, overlay);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let (left, right) = ui.available_rect_before_wrap().split_left_right_at_fraction(0.56);
        let half = |name, area| egui::UiBuilder::new().id_salt(name).max_rect(area);
        let results = self.sources(frame.page).map(|(_, it)| (&it.readings[..], &it.alerts[..]));
        let results: Vec<_> = results.collect();
        watches::show(&mut ui.new_child(half("watches", left)), frame, &results);
        let right = right.with_min_x(right.left() + GAP);
        self.show_alerts(&mut ui.new_child(half("alerts", right)), frame);
    }

    fn show_alerts(&mut self, ui: &mut Ui, frame: &FrameContext) {
        ui.horizontal(|ui| {
            ui.label(bold("Inbox"));
            let has_past = self.past.iter().any(|it| is_listed(&it.page, frame.page));
            if has_past && ui.button("Clear past alerts").clicked() {
                self.past.retain(|it| !is_listed(&it.page, frame.page));
            }
        });
        let firing = self
            .sources(frame.page)
            .flat_map(|(page, it)| it.alerts.iter().map(move |it| (page, it, None)));
        let past = self.past.iter().filter(|it| is_listed(&it.page, frame.page));
        let all: Vec<_> =
            firing.chain(past.map(|it| (&it.page, &it.alert, Some(it.ended)))).collect();
        if all.is_empty() {
            ui.weak(match self.sources(frame.page).next() {
                Some(_) => "No watch fires.",
                None => "No result has been published yet. Each model publishes its own when it is shown.",
            });
        }
        let list = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        list.show_rows(ui, ROW - 2.0, all.len(), |ui, rows| {
            for &(page, alert, ended) in &all[rows] {
                if entry(ui, frame, alert, ended) {
                    self.reveal(page, &alert.reading, frame);
                }
            }
        });
    }

    /// Selects what shows a reading, on its page.
    fn reveal(&self, page: &Page, reading: &Reading, frame: &FrameContext) {
        let Some((model, source)) = page.model(frame.project).zip(self.sources.get(page)) else {
            return;
        };
        if page != frame.page {
            frame.ask(Request::Show(page.clone()));
        }
        let ids = places(model, reading, &source.readings);
        match ids.first().cloned() {
            Some(link) if reading.measure == Measure::LinkLoad => {
                frame.ask(Request::Reveal(Element::Flow(link)))
            }
            Some(first) => {
                frame.ask(Request::Reveal(Element::Node(first)));
                let figures = ids.into_iter().collect();
                frame.ask(Request::Select(Selection { figures, ..Selection::default() }));
            }
            None => {}
        }
    }
}

fn is_listed(page: &Page, shown: &Page) -> bool {
    page == shown || *shown == Page::Subscriptions
}

/// One alert. Returns whether it was clicked.
fn entry(ui: &mut Ui, frame: &FrameContext, alert: &Alert, ended: Option<Instant>) -> bool {
    let Alert { watch, reading } = alert;
    let (icon, colour, note) = match ended.map(|it| Seconds(it.elapsed().as_secs().max(1) as f64)) {
        None => (Icon::BellRing, frame.palette.warning, watch.name.clone()),
        Some(ago) => (Icon::BellOff, frame.palette.muted, format!("until {ago} ago")),
    };
    let words = match ended {
        None => RichText::new(reading.to_string()),
        Some(_) => RichText::new(reading.told("was")).weak(),
    };
    let name = words.text().to_owned();
    let content = (
        RichText::new(char::from(icon)).color(colour),
        words.atom_shrink(true),
        RichText::new(note).weak(),
    );
    let response = ui.add(Button::selectable(false, content).truncate()).accessible_name(name);
    response.on_hover_text(alert.to_string()).clicked()
}

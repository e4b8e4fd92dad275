//! The event's attributes, and both deliveries of the one that was last published.

use egui::{Label, RichText, ScrollArea, Ui};
use slackline_base::{
    conditions::{Event, Filter},
    items::Id,
    units::count,
};
use slackline_subscriptions::Subscription;

use super::trial::{MOST_COLUMNS, MOST_MATCHES, SubscriptionIndex, TrialEvent};
use crate::studio::{
    fields::{self, Field},
    frame::FrameContext,
    theme::{GAP, section},
};

/// An event, and who got what.
pub struct Publication {
    event: Event,
    to_publisher: Vec<Subscription>,
    subscribers: Vec<Id>,
}

impl Publication {
    pub fn of(index: &SubscriptionIndex, TrialEvent { event, top, .. }: &TrialEvent) -> Self {
        let mut subscribers = Vec::new();
        let best = index.broker.publish(event, *top, |id| subscribers.push(id.clone()));
        let to_publisher = best.into_iter().filter_map(|id| index.subscribers.get(id)).cloned();
        Self { event: event.clone(), to_publisher: to_publisher.collect(), subscribers }
    }

    fn show(&self, ui: &mut Ui) {
        let subscriptions = count(self.to_publisher.len(), "subscription");
        section(ui, &format!("The publisher got {subscriptions}"));
        for (rank, Subscription { id, when }) in (1..).zip(&self.to_publisher) {
            ui.add(Label::new(format!("{rank}. {id}")).truncate());
            ui.indent(rank, |ui| ui.label(RichText::new(describe(when)).small().weak()));
        }
        ui.add_space(GAP);
        section(ui, &format!("{} got the event", count(self.subscribers.len(), "subscriber")));
        ui.label(RichText::new(self.event.to_string()).small().weak());
        let height = ui.text_style_height(&egui::TextStyle::Body);
        let list = ScrollArea::vertical().id_salt("subscribers").auto_shrink([false, true]);
        let list = list.max_height(12.0 * height).min_scrolled_height(12.0 * height);
        list.show_rows(ui, height, self.subscribers.len(), |ui, rows| {
            for id in &self.subscribers[rows] {
                ui.add(Label::new(id.as_str()).truncate());
            }
        });
    }
}

pub fn describe(filter: &Filter) -> String {
    if filter.is_empty() { "anything".to_owned() } else { filter.to_string() }
}

pub fn show(
    ui: &mut Ui,
    frame: &FrameContext,
    index: &SubscriptionIndex,
    trial: &mut TrialEvent,
    published: Option<&Publication>,
) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        form(ui, frame, index, trial);
        ui.add_space(GAP);
        match published {
            Some(publication) => publication.show(ui),
            None => drop(ui.weak(
                "Publish the event to see both deliveries: each subscriber that it meets gets the event, \
                 and the publisher gets the most specific of them.",
            )),
        }
    });
}

fn form(ui: &mut Ui, frame: &FrameContext, index: &SubscriptionIndex, trial: &mut TrialEvent) {
    for column in index.columns.iter().take(MOST_COLUMNS) {
        let name = format!("Event's {}", column.name);
        let shown = trial.event.get(&column.name).map(ToString::to_string).unwrap_or_default();
        let parse = |text: &str| (!text.trim().is_empty()).then(|| column.value(text)).transpose();
        let field =
            |ui: &mut Ui| Field::new(frame, &name).hint("not given").parsed(ui, &shown, parse);
        if let Some(value) = fields::row(ui, column.name.as_str(), field) {
            trial.event.set(column.name.clone(), value);
            ui.request_repaint();
        }
    }
    let parse = |text: &str| fields::parse_whole(text, 1..=MOST_MATCHES);
    let field = Field::row(frame, "Top matches").named("Matches for the publisher");
    let top = field.parsed(ui, &trial.top.to_string(), parse);
    trial.top = top.unwrap_or(trial.top);
}

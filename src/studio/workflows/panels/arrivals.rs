//! The inspector's fields for when cases arrive.

use egui::Ui;
use slackline_base::{
    calendar::{Calendar, DAY},
    units::{ArrivalRate, Gap, Seconds, TimeUnit, parse_number, significant},
};
use slackline_simulation::{Arrivals, network::SUBJECT};
use slackline_workflow::edit::WorkflowEdit;

use super::calendars;
use crate::studio::{
    fields::{self, Field, row},
    theme::section,
    workflows::WorkflowContext,
};

pub fn show(ui: &mut Ui, frame: &WorkflowContext) {
    let arrivals = &frame.workflow.arrivals;
    let calendar = frame.project.calendar_of(arrivals);
    section(ui, "Arrivals");
    let edits = [
        rate(ui, frame, arrivals),
        mean_gap(ui, frame, arrivals, calendar),
        spread(ui, frame, arrivals, calendar),
        hours(ui, frame, arrivals),
        factors_by_hour(ui, frame, arrivals),
    ];
    if let Some(edited) = edits.into_iter().flatten().next() {
        frame.edit("Set arrivals", [WorkflowEdit::SetArrivals(edited)]);
    }
}

/// Gives a bare number the unit of the text that was shown. That unit follows the character `mark`.
fn with_unit(text: &str, shown: &str, mark: char) -> String {
    match shown.rsplit_once(mark) {
        Some((_, unit)) if parse_number(text).is_ok() => format!("{text}{mark}{unit}"),
        _ => text.to_owned(),
    }
}

fn rate(ui: &mut Ui, frame: &WorkflowContext, arrivals: &Arrivals) -> Option<Arrivals> {
    let shown = arrivals.rate().to_string();
    let parse = |text: &str| with_unit(text, &shown, '/').parse::<ArrivalRate>();
    let typed = Field::row(frame, "Cases").named("Arrival rate").parsed(ui, &shown, parse);
    let a_week = match &frame.live.checks.solved {
        Some((network, _)) => {
            format!("{} cases a week", significant(network.sources[SUBJECT].cases_a_week(), 3))
        }
        None => String::new(),
    };
    row(ui, "", |ui| ui.weak(a_week));
    Some(arrivals.at_rate(typed?))
}

fn mean_gap(
    ui: &mut Ui,
    frame: &WorkflowContext,
    arrivals: &Arrivals,
    calendar: Option<&Calendar>,
) -> Option<Arrivals> {
    let (stated, open) = (arrivals.every.stated_mean(), arrivals.gaps(calendar).stated_mean());
    let shown = if arrivals.in_days && stated.0 >= DAY {
        fields::spell(stated)
    } else if open.0 >= DAY {
        format!("{} h", significant(TimeUnit::ALL[3].measure(open), 6))
    } else {
        fields::spell(open)
    };
    let parse = |text: &str| with_unit(text, &shown, ' ').parse::<Gap>();
    let field = Field::row(frame, "One every").named("Mean time between arrivals");
    let gap = field.parsed(ui, &shown, parse)?;
    Some(if gap.in_days == gap.total && gap.total > Seconds(0.0) {
        arrivals.with_mean_gap(gap.total, true)
    } else {
        arrivals.with_mean_gap(gap.open_time(arrivals.day(calendar)), false)
    })
}

/// The spread is shown in open time, like the mean.
fn spread(
    ui: &mut Ui,
    frame: &WorkflowContext,
    arrivals: &Arrivals,
    calendar: Option<&Calendar>,
) -> Option<Arrivals> {
    let gaps = fields::distribution(ui, frame, "Arrival", &arrivals.gaps(calendar))?;
    let every = if arrivals.in_days { gaps.scaled(DAY / arrivals.day(calendar).0) } else { gaps };
    Some(Arrivals { every, placeholder: false, ..arrivals.clone() })
}

fn hours(ui: &mut Ui, frame: &WorkflowContext, arrivals: &Arrivals) -> Option<Arrivals> {
    let chosen = arrivals.calendar.as_ref();
    let calendar = row(ui, "Hours", |ui| calendars::choose(ui, frame, "Hours of arrivals", chosen));
    let mut on_the_clock = arrivals.on_the_clock;
    if chosen.is_some() {
        ui.checkbox(&mut on_the_clock, "Gaps count closed hours too").on_hover_text(
            "A case that is due while it is closed then comes at the next opening, as in Prosimos. \
             Otherwise only open time counts, and a day is one open day",
        );
    }
    let calendar = calendar.unwrap_or_else(|| arrivals.calendar.clone());
    let is_changed = (&calendar, on_the_clock) != (&arrivals.calendar, arrivals.on_the_clock);
    is_changed.then(|| Arrivals { calendar, on_the_clock, ..arrivals.clone() })
}

fn factors_by_hour(ui: &mut Ui, frame: &WorkflowContext, arrivals: &Arrivals) -> Option<Arrivals> {
    let shown = arrivals.by_hour.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
    let parse = |text: &str| {
        let factors = text.split([' ', '\t', ';']).filter(|it| !it.is_empty());
        factors.map(|it| parse_number(it.trim_end_matches(','))).collect()
    };
    let field = Field::new(frame, "Rate by hour").hint("24 or 168 factors");
    let (by_hour, field) = row(ui, "Rate by hour", |ui| field.text_box(ui, &shown, parse));
    field
        .on_hover_text("A factor on the rate for each hour of the day, or of the week from Monday");
    Some(Arrivals { by_hour: by_hour?, ..arrivals.clone() })
}

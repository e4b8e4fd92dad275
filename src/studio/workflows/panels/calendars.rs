//! The editor of calendars: shifts and holidays as text, with a picture of the week.

use std::{fmt::Display, str::FromStr};

use egui::{Align2, FontId, Rect, ScrollArea, Sense, Ui, pos2, vec2};
use slackline_base::{
    calendar::{Calendar, DAY, DAYS, HOUR, Period, Timetable, WEEK},
    items::Id,
    units::significant,
};
use slackline_project::Edit;

use crate::studio::{
    fields::{self, Field, row},
    theme::GAP,
    workflows::WorkflowContext,
};

const OFFICE_HOURS: Period = Period { days: [0, 4], times: [9.0 * HOUR, 17.0 * HOUR] };

/// A drop-down list of the project's calendars. It returns the new choice.
pub fn choose(
    ui: &mut Ui,
    frame: &WorkflowContext,
    name: &str,
    chosen: Option<&Id>,
) -> Option<Option<Id>> {
    let calendars = &frame.project.calendars;
    let shown =
        chosen.and_then(|id| calendars.get(id)).map_or("Always".to_owned(), Calendar::label);
    let options = calendars.iter().map(|calendar| (calendar.label(), Some(calendar.id.clone())));
    fields::choose(ui, name, &shown, [("Always".to_owned(), None)].into_iter().chain(options))
}

pub fn show(ui: &mut Ui, frame: &WorkflowContext) {
    let calendars = &frame.project.calendars;
    if ui.button("Add calendar").clicked() {
        let name = format!("Calendar {}", calendars.len() + 1);
        let (id, hours) = (calendars.unused_id(), vec![OFFICE_HOURS]);
        let calendar = Calendar { id, name, hours, holidays: Vec::new() };
        frame.change("Add calendar", vec![Edit::PutCalendar(calendar)]);
    }
    ui.weak("Give a calendar to a pool under Resources, or to the arrivals in the inspector.");
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for calendar in calendars.iter() {
            ui.add_space(GAP);
            ui.push_id(&calendar.id, |ui| card(ui, frame, calendar));
        }
    });
}

fn card(ui: &mut Ui, frame: &WorkflowContext, calendar: &Calendar) {
    let label = calendar.label();
    let put = |changed| frame.change("Edit calendar", vec![Edit::PutCalendar(changed)]);
    ui.horizontal(|ui| {
        let name = ui.allocate_ui(vec2(ui.available_width() - 30.0, 22.0), |ui| {
            Field::new(frame, &format!("Name of {label}")).text(ui, &label)
        });
        if let Some(name) = name.inner {
            put(Calendar { name, ..calendar.clone() });
        }
        if fields::delete(ui, "calendar", &label) {
            frame.change("Delete calendar", vec![Edit::RemoveCalendar(calendar.id.clone())]);
        }
    });
    week(ui, frame, calendar);
    // One field for each shift, and an empty one for the next. Emptying a field removes its shift.
    for index in 0..=calendar.hours.len() {
        let name = format!("Shift {} of {label}", index + 1);
        let field = Field::new(frame, &name).hint("add a shift: Sat 22:00-06:00");
        let own = index..calendar.hours.len().min(index + 1);
        if let Some(shifts) = list(ui, field, &calendar.hours[own.clone()]) {
            let hours =
                [&calendar.hours[..own.start], &shifts, &calendar.hours[own.end..]].concat();
            put(Calendar { hours, ..calendar.clone() });
        }
    }
    let name = format!("Holidays of {label}");
    let field = Field::new(frame, &name).hint("such as Dec 25");
    if let Some(holidays) = row(ui, "Holidays", |ui| list(ui, field, &calendar.holidays)) {
        put(Calendar { holidays, ..calendar.clone() });
    }
}

/// A field of values between commas.
fn list<T: FromStr<Err = String> + Display>(
    ui: &mut Ui,
    field: Field,
    shown: &[T],
) -> Option<Vec<T>> {
    let shown = shown.iter().map(T::to_string).collect::<Vec<_>>().join(", ");
    let parse = |text: &str| {
        text.split([',', ';']).filter(|it| !it.trim().is_empty()).map(str::parse).collect()
    };
    field.parsed(ui, &shown, parse)
}

fn week(ui: &mut Ui, frame: &WorkflowContext, calendar: &Calendar) {
    const PITCH: f32 = 10.0;
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width() - 10.0, 7.0 * PITCH), Sense::hover());
    if !ui.is_rect_visible(area) {
        return;
    }
    let timetable = Timetable::of(&Calendar { holidays: Vec::new(), ..calendar.clone() });
    for (day, name) in DAYS.iter().enumerate() {
        let track = Rect::from_min_size(
            pos2(area.left() + 28.0, area.top() + day as f32 * PITCH + 1.0),
            vec2(area.width() - 28.0, PITCH - 2.0),
        );
        let (at, font) = (pos2(area.left(), track.center().y), FontId::proportional(9.0));
        ui.painter().text(at, Align2::LEFT_CENTER, &name[..3], font, frame.palette.muted.into());
        ui.painter().rect_filled(track, 2.0, frame.palette.faint);
        for span in timetable.iter().flat_map(Timetable::first_week) {
            let [left, right] = span.map(|time| {
                track.lerp_inside([(time / DAY - day as f64).clamp(0.0, 1.0) as f32, 0.0]).x
            });
            if right > left {
                let open = Rect::from_x_y_ranges(left..=right, track.y_range());
                ui.painter().rect_filled(open, 2.0, frame.palette.accent);
            }
        }
    }
    let hours = timetable.map_or(0.0, |it| it.openness()) * WEEK / HOUR;
    response.on_hover_text(format!("{} hours a week", significant(hours, 3)));
}

//! Arrivals from a log, which shows when work on each case began but not when the case came.

use slackline_base::{calendar::Timetable, random::best_fit};
use slackline_project::Project;
use slackline_simulation::{Arrivals, network::stretch_to_rate};

use super::{Log, Mismatch, hours};

/// A model's own hours of arrival are not believed if fewer of the log's cases begin within them.
const WITHIN_STATED_HOURS: f64 = 2.0 / 3.0;

/// When work on each case began, on the local clock and in order.
fn first_starts(log: &Log) -> Vec<f64> {
    let mut times: Vec<f64> = log.by_case().map(|case| case[0].local()[0]).collect();
    times.sort_by(f64::total_cmp);
    times
}

fn open_gaps(times: &[f64], timetable: &Timetable) -> Vec<f64> {
    times.windows(2).map(|pair| timetable.duty(pair[1]) - timetable.duty(pair[0])).collect()
}

/// Takes each case to arrive as its first activity starts. Only the holidays of `stated` are kept.
pub fn fit(log: &Log, stated: &Arrivals, project: &mut Project) -> Result<Arrivals, Mismatch> {
    let times = first_starts(log);
    let mut calendar = hours::observed("Arrivals", times.iter().copied());
    if let Some(before) = project.calendar_of(stated) {
        calendar.holidays.clone_from(&before.holidays);
    }
    let gaps = open_gaps(&times, &Timetable::of(&calendar).ok_or(Mismatch::TooShort)?);
    if gaps.iter().sum::<f64>() <= 0.0 {
        return Err(Mismatch::TooShort);
    }
    Ok(Arrivals { calendar: project.keep_calendar(calendar), ..Arrivals::new(best_fit(gaps)) })
}

/// The arrivals that a model states, at the log's rate. None if it states no hours, or if the log
/// contradicts them.
pub fn with_stated_hours(log: &Log, stated: &Arrivals, project: &Project) -> Option<Arrivals> {
    let calendar = project.calendar_of(stated);
    if stated.placeholder || calendar.is_none() && stated.by_hour.is_empty() {
        return None;
    }
    let times = first_starts(log);
    let timetable = calendar.map_or_else(|| Timetable::paced(&[1.0]), Timetable::of)?;
    let gaps = open_gaps(&times, &timetable);
    let open = gaps.iter().sum::<f64>();
    if open <= 0.0 || hours::share_within(&timetable, &times) < WITHIN_STATED_HOURS {
        return None;
    }
    stretch_to_rate(stated, calendar, gaps.len() as f64 / open * timetable.openness())
}

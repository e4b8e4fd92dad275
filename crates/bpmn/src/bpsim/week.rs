//! When in the week each value of a BPSim parameter holds. Its calendars are iCalendar events.

use std::collections::HashMap;

use jiff::civil::DateTime;
use slackline_base::{
    calendar::{DAY, Period, WEEK},
    files::xml::XmlElement,
    units::iso_duration,
};

const MINUTES_A_DAY: usize = 24 * 60;
const MINUTES: usize = 7 * MINUTES_A_DAY;
const DAY_CODES: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

/// For each minute of the week from Monday, the one of `values` that holds then. None if one of them
/// is for a calendar that is missing, or that is not the same every week.
pub fn in_force<'a>(
    values: &[&'a XmlElement],
    calendars: &HashMap<&str, &str>,
) -> Option<Vec<Option<&'a XmlElement>>> {
    let usual = values.iter().copied().find(|it| it.attribute("validFor").is_none());
    let mut week = vec![usual; MINUTES];
    for &value in values {
        let Some(calendar) = value.attribute("validFor") else { continue };
        let unfolded = calendars.get(calendar)?.replace("\r\n", "\n");
        for event in unfolded.split_once("BEGIN:VEVENT")?.1.split("BEGIN:VEVENT") {
            minutes_of(event)?.for_each(|minute| week[minute] = Some(value));
        }
    }
    Some(week)
}

/// The minutes of an event that repeats every day or week for ever.
fn minutes_of(event: &str) -> Option<impl Iterator<Item = usize>> {
    // A line is NAME;PARAMETERS:VALUE. Times are taken as they stand, in whatever zone.
    let lines = event.lines().filter_map(|line| {
        let (name, value) = (line.split([';', ':']).next()?, line.rsplit_once(':')?.1);
        Some((name.trim(), value.trim()))
    });
    let fields: HashMap<&str, &str> = lines.collect();
    let moment = |name: &str| fields.get(name)?.trim_end_matches('Z').parse::<DateTime>().ok();
    let start = moment("DTSTART")?;
    let length = match moment("DTEND") {
        Some(end) => end.duration_since(start).as_secs_f64(),
        None => iso_duration(fields.get("DURATION")?)?.0,
    };
    let rule: HashMap<&str, &str> =
        fields.get("RRULE")?.split(';').filter_map(|part| part.split_once('=')).collect();
    let is_plain = |part: (&&str, &&str)| {
        matches!((*part.0, *part.1), ("FREQ" | "BYDAY" | "WKST", _) | ("INTERVAL", "1"))
    };
    if !rule.iter().all(is_plain) || fields.contains_key("EXDATE") || fields.contains_key("RDATE") {
        return None;
    }
    let days: Vec<usize> = match (*rule.get("FREQ")?, rule.get("BYDAY")) {
        ("DAILY" | "WEEKLY", Some(days)) => days
            .split(',')
            .map(|day| DAY_CODES.iter().position(|code| *code == day))
            .take(7)
            .collect::<Option<_>>()?,
        ("DAILY", None) => (0..7).collect(),
        ("WEEKLY", None) => vec![start.weekday().to_monday_zero_offset() as usize],
        _ => return None,
    };
    let first = start.hour() as usize * 60 + start.minute() as usize;
    let shift = first..first + (length.min(WEEK) / 60.0).round() as usize;
    let on = move |day: usize| shift.clone().map(move |it| (day * MINUTES_A_DAY + it) % MINUTES);
    Some(days.into_iter().flat_map(on))
}

/// The shifts that cover just the minutes of the week that are `open`.
pub fn periods(open: impl Fn(usize) -> bool) -> Vec<Period> {
    let mut periods: Vec<Period> = Vec::new();
    for day in 0..7 {
        let minutes = (0..MINUTES_A_DAY).filter(|minute| open(day * MINUTES_A_DAY + minute));
        for run in minutes.collect::<Vec<_>>().chunk_by(|a, b| a + 1 == *b) {
            let times = [run[0], run[run.len() - 1] + 1].map(|it| (it as f64 * 60.0).min(DAY));
            match periods.iter_mut().find(|it| it.times == times && it.days[1] + 1 == day) {
                Some(period) => period.days[1] = day,
                None => periods.push(Period { days: [day, day], times }),
            }
        }
    }
    periods
}

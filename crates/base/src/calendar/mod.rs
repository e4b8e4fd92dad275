//! Working hours: a week that repeats, without the holidays that come every year.

mod timetable;

use std::{collections::HashSet, fmt, str::FromStr};

use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};
pub use timetable::{Shift, Timetable};

pub use crate::units::{DAY, HOUR};
use crate::{
    items::{Id, Items, is_default, item, labelled},
    units::Seconds,
};

/// A week in seconds.
pub const WEEK: f64 = 7.0 * DAY;
/// The Monday at whose first instant simulated time is zero. There is no daylight saving time.
pub const EPOCH: Date = date(2024, 1, 1);
/// The days of the week.
pub const DAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// When a pool is on duty, or when cases arrive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calendar {
    /// Its id within the project.
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Its shifts. They may overlap.
    pub hours: Vec<Period>,
    /// The days of each year on which no shift begins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub holidays: Vec<Holiday>,
}

item!(Calendar, "calendar");
labelled!(Calendar);

impl Calendar {
    /// How long it is open on an average day on which a shift begins.
    pub fn open_day(&self) -> Seconds {
        let week = Timetable::of(&Self { hours: self.hours.clone(), ..Self::default() });
        let days: HashSet<usize> =
            self.hours.iter().flat_map(|period| period.shifts()).map(|(day, _)| day).collect();
        Seconds(week.map_or(DAY, |week| week.duty(WEEK) / days.len() as f64))
    }

    /// The id of one of `others` that has the same hours and holidays.
    pub fn twin_in(&self, others: &Items<Self>) -> Option<Id> {
        let twin = others.iter().find(|it| it.hours == self.hours && it.holidays == self.holidays);
        twin.map(|it| it.id.clone())
    }

    /// Whether it has no working hours, or every day of the year is a holiday.
    pub fn is_never_open(&self) -> bool {
        let is_holiday = |day| self.holidays.iter().any(|it| it.falls_on(day));
        self.hours.is_empty() || EPOCH.series(jiff::Span::new().days(1)).take(366).all(is_holiday)
    }

    /// Whether it never closes, which is the same as having no calendar.
    pub fn is_always_open(&self) -> bool {
        self.holidays.is_empty()
            && Timetable::of(self).is_some_and(|it| it.openness() > 1.0 - 1e-12)
    }
}

/// The same shift on a run of days: `Mon-Fri 09:00-17:00`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Period {
    /// The first and last day on which it begins, from 0 for Monday. They may wrap past Sunday.
    pub days: [usize; 2],
    /// When it begins and ends, in seconds from midnight. An end that is not later is on the next day.
    pub times: [f64; 2],
}

impl Period {
    /// Reads days and times as files spell them. An end of 23:59:59 or later is midnight.
    pub fn spelled(days: [&str; 2], times: [&str; 2]) -> Result<Self, String> {
        let end = time_of_day(times[1])?;
        let times = [time_of_day(times[0])?, if end >= DAY - 1.0 { DAY } else { end }];
        Ok(Self { days: [weekday(days[0])?, weekday(days[1])?], times })
    }

    /// Its shifts in the first week: the day each begins, and its begin and end in seconds.
    pub fn shifts(self) -> impl Iterator<Item = (usize, [f64; 2])> {
        let ([first, last], [begin, end]) = (self.days, self.times);
        let end = if end <= begin { end + DAY } else { end };
        (first..=first + (last + 7 - first) % 7)
            .map(move |day| (day % 7, [begin, end].map(|it| it + (day % 7) as f64 * DAY)))
    }
}

fn weekday(text: &str) -> Result<usize, String> {
    let name = text.trim().to_lowercase();
    let day = DAYS.iter().position(|day| name.len() >= 2 && day.to_lowercase().starts_with(&name));
    day.ok_or_else(|| format!("{:?} is not a day. Write it like Mon or Monday", text.trim()))
}

/// Reads `9`, `09:30`, `09.30` or `09:30:00.000`. Only seconds have a fraction, so `9.5` is refused.
fn time_of_day(text: &str) -> Result<f64, String> {
    let text = text.trim();
    let parts: Vec<&str> = text.splitn(3, [':', '.']).collect();
    let is_clear = |part: &&str| part.len() == 2 || !text.contains('.') || text.contains(':');
    let amount = |(part, unit): (&&str, f64)| {
        Some(unit * part.parse::<f64>().ok().filter(|it| (0.0..60.0).contains(it))?)
    };
    let seconds: Option<f64> = parts.iter().zip([HOUR, 60.0, 1.0]).map(amount).sum();
    seconds
        .filter(|&it| it <= DAY && parts[1..].iter().all(is_clear))
        .map(|it| (it * 1e3).round() / 1e3)
        .ok_or_else(|| format!("{text:?} is not a time of day. Write it like 09:00"))
}

/// A time of day to the millisecond: `09:00:00.000`.
pub fn clock(seconds: f64) -> String {
    format!(
        "{:02}:{:02}:{:06.3}",
        (seconds / HOUR) as u32,
        (seconds % HOUR / 60.0) as u32,
        seconds % 60.0
    )
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("{text:?} is not a period. Write it like Mon-Fri 09:00-17:00");
        let (days, times) =
            text.split_at(text.find(|it: char| it.is_ascii_digit()).ok_or_else(wrong)?);
        let (first, last) = days.split_once(['-', '–']).unwrap_or((days, days));
        Self::spelled([first, last], times.split_once(['-', '–']).ok_or_else(wrong)?.into())
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, last] = self.days.map(|day| &DAYS[day][..3]);
        let [begin, end] = self
            .times
            .map(|time| if time % 60.0 == 0.0 { clock(time)[..5].to_owned() } else { clock(time) });
        if first == last {
            write!(f, "{first} {begin}-{end}")
        } else {
            write!(f, "{first}-{last} {begin}-{end}")
        }
    }
}

/// A day of every year: `Dec 25`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Holiday(Date);

impl Holiday {
    fn falls_on(self, day: Date) -> bool {
        (self.0.month(), self.0.day()) == (day.month(), day.day())
    }
}

impl FromStr for Holiday {
    type Err = String;

    /// The month must be named, or be part of a whole date, because `5/12` has two meanings.
    fn from_str(text: &str) -> Result<Self, String> {
        let leap_year = format!("{} {}", text.trim(), EPOCH.year());
        let named = ["%b %d %Y", "%d %b %Y", "%B %d %Y", "%d %B %Y"]
            .into_iter()
            .find_map(|it| Date::strptime(it, &leap_year).ok());
        let day = named
            .or_else(|| text.trim().parse::<Date>().ok()?.with().year(EPOCH.year()).build().ok());
        day.map(Self).ok_or_else(|| {
            format!("{:?} is not a day of the year. Write it like Dec 25", text.trim())
        })
    }
}

impl fmt::Display for Holiday {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strftime("%b %-d").fmt(f)
    }
}

macro_rules! text_in_files {
    ($($type:ty),*) => {$(
        impl TryFrom<String> for $type {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }
    )*};
}

text_in_files!(Period, Holiday);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_in_a_time_of_day_is_never_a_fraction_of_an_hour() {
        let half_past = 9.5 * HOUR;
        for (text, time) in [
            ("9", Some(9.0 * HOUR)),
            ("09:30", Some(half_past)),
            ("9.30", Some(half_past)),
            ("09:30:00.250", Some(half_past + 0.25)),
            ("9.5", None),
            ("25:00", None),
            ("9:30:00:00", None),
            ("", None),
        ] {
            assert_eq!(time_of_day(text).ok(), time, "{text}");
        }
    }
}

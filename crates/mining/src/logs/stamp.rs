//! Moments, as logs and spreadsheets spell them.

use jiff::civil::Date;
use slackline_base::calendar::{DAY, EPOCH, HOUR};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// The number that spreadsheets give to [`EPOCH`].
const SPREADSHEET_EPOCH: f64 = 45_292.0;
/// The Unix time of [`EPOCH`].
const UNIX_EPOCH: f64 = 1_704_067_200.0;

/// Which comes first in a date whose year comes last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DateOrder {
    /// 31/12/2024.
    #[default]
    DayFirst,
    /// 12/31/2024.
    MonthFirst,
}

/// Seconds of UTC from [`EPOCH`], and how far the local clock was ahead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timestamp(pub f64, pub i32);

/// Reads stamps in one order, and notes what they say about that order.
#[derive(Debug, Default)]
pub struct Dates {
    order: DateOrder,
    /// A date that would be another in the other order.
    doubtful: Option<String>,
    /// Whether some date fits only this order, or only the other.
    confirmed: bool,
    pub contradicted: bool,
    /// For dates such as 24/01/13, the set of numbers that came first and of those that came last.
    ends: [u128; 2],
}

/// Takes a run of digits or of letters off the front, after any punctuation.
fn word<'a>(text: &mut &'a str) -> &'a str {
    *text = text.trim_start_matches(|it: char| !it.is_alphanumeric());
    let digits = text.starts_with(|it: char| it.is_ascii_digit());
    let end = text.find(|it: char| if digits { !it.is_ascii_digit() } else { !it.is_alphabetic() });
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    *text = rest;
    word
}

fn month(name: &str) -> Option<i16> {
    let start = name.get(..3)?;
    MONTHS.iter().position(|month| start.eq_ignore_ascii_case(month)).map(|index| index as i16 + 1)
}

impl Dates {
    pub fn new(order: DateOrder) -> Self {
        Self { order, ..Self::default() }
    }

    /// A date that would be another in the other order, if none has settled the order.
    pub fn doubt(&self) -> Option<&str> {
        self.doubtful.as_deref().filter(|_| !self.confirmed)
    }

    /// Whether what was read as the year varies more than what was read as the day or month.
    pub fn seem_year_first(&self) -> bool {
        self.ends[1].count_ones() > self.ends[0].count_ones()
    }

    /// Without an offset, a time is taken to be UTC.
    pub fn read(&mut self, text: &str) -> Option<Timestamp> {
        let mut rest = text.trim();
        if !rest.contains(['-', '/', ':'])
            && let Ok(number) = rest.replace(',', ".").parse()
        {
            return counted(number);
        }
        let [year, month, day] = self.date(text, &mut rest)?;
        let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        let is_gap = |it: char| it.is_whitespace() || "Tt,.".contains(it);
        let (time, offset) = time(rest.trim_start_matches(is_gap))?;
        Some(Timestamp(date.duration_since(EPOCH).as_secs_f64() + time - f64::from(offset), offset))
    }

    fn date(&mut self, whole: &str, rest: &mut &str) -> Option<[i16; 3]> {
        let first = word(rest);
        let dotted = rest.starts_with('.');
        // A time of day alone is no date.
        if rest.starts_with(':') && first.len() < 4 {
            return None;
        }
        let [second, third] = [(); 2].map(|()| word(rest));
        let number = |word: &str| word.parse::<i16>().ok();
        let year = || number(third).map(|year| if third.len() <= 2 { year + 2000 } else { year });
        let (a, b) = match (month(first), month(second)) {
            _ if first.len() == 4 && number(first).is_some() => {
                return Some([number(first)?, month(second).or(number(second))?, number(third)?]);
            }
            (Some(month), _) => return Some([year()?, month, number(second)?]),
            (_, Some(month)) => return Some([year()?, month, number(first)?]),
            _ => (number(first)?, number(second)?),
        };
        if third.len() <= 2 {
            self.ends[0] |= 1 << (a % 100);
            self.ends[1] |= 1 << number(third)?;
        }
        // A date that is written with dots is always read with the day first.
        let (day, month) =
            if self.order == DateOrder::DayFirst || dotted { (a, b) } else { (b, a) };
        self.confirmed |= day > 12 || dotted;
        self.contradicted |= month > 12 && day <= 12 && !dotted;
        if day != month && self.doubtful.is_none() {
            self.doubtful = Some(whole.trim().to_owned());
        }
        Some([year()?, month, day])
    }
}

/// A moment of these decades as a spreadsheet's days, or as Unix time in seconds or milliseconds.
fn counted(number: f64) -> Option<Timestamp> {
    let seconds = match number {
        20_000.0..80_000.0 => (number - SPREADSHEET_EPOCH) * DAY,
        5e8..4e9 => number - UNIX_EPOCH,
        5e11..4e12 => number / 1e3 - UNIX_EPOCH,
        _ => return None,
    };
    Some(Timestamp((seconds * 1e3).round() / 1e3, 0))
}

/// Seconds from midnight, and the offset. No time at all is midnight.
fn time(text: &str) -> Option<(f64, i32)> {
    let end = text.find(|it: char| !(it.is_ascii_digit() || ":.,".contains(it)));
    let (clock, rest) = text.split_at(end.unwrap_or(text.len()));
    let mut parts = clock.split(':').filter(|part| !part.is_empty()).map(|part| {
        let number = part.parse().or_else(|_| part.replace(',', ".").parse());
        number.ok().filter(|number: &f64| *number < 61.0)
    });
    let mut next_part = || parts.next().unwrap_or(Some(0.0));
    let [mut hours, minutes, seconds] = [next_part()?, next_part()?, next_part()?];
    let mut zone = rest.trim_start();
    let is_named = |half: &&str| zone.get(..2).is_some_and(|it| it.eq_ignore_ascii_case(half));
    if let Some(half) = ["am", "pm"].iter().position(is_named) {
        (hours, zone) = (hours % 12.0 + 12.0 * half as f64, zone[2..].trim_start());
    }
    let zone =
        zone.trim_start_matches(['Z', 'z']).trim_start_matches("UTC").trim_start_matches("GMT");
    let offset = match zone.split_at_checked(1) {
        None if zone.is_empty() => 0,
        Some((sign @ ("+" | "-"), digits)) if !clock.is_empty() => {
            let (hours, minutes) =
                digits.split_once(':').or(digits.split_at_checked(2)).unwrap_or((digits, ""));
            let minutes = if minutes.is_empty() { 0 } else { minutes.parse::<u8>().ok()? };
            (i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes) * 60)
                * if sign == "-" { -1 } else { 1 }
        }
        _ => return None,
    };
    (hours <= 24.0 && hours.fract() == 0.0 && parts.next().is_none())
        .then_some((hours * HOUR + minutes * 60.0 + seconds, offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_one_moment_reads_the_same() {
        for text in [
            "2024-01-13T15:00:00",
            "2024-01-13 17:00:00.000+02:00",
            "2024/1/13 9:30:00 -0530",
            "13.01.2024 15:00",
            "13/01/24 3:00 PM",
            "13-Jan-2024 15:00:00,0 UTC",
            "January 13, 2024 15:00Z",
            "45304,625",
            "13/01/2024\u{a0}15:00",
            "1705158000",
            "1705158000000",
        ] {
            assert_eq!(
                Dates::new(DateOrder::DayFirst).read(text).map(|stamp| stamp.0),
                Some(12.0 * DAY + 15.0 * HOUR),
                "{text}"
            );
        }
        for text in [
            "",
            "soon",
            "2024-13-01",
            "2024-01-13 25:00",
            "2024-01-13 15:00 CET",
            "12",
            "09:10:11",
            "2024/01/13-15:00",
            "2024-01-13 15.30",
        ] {
            assert_eq!(Dates::new(DateOrder::DayFirst).read(text), None, "{text}");
        }
    }
}

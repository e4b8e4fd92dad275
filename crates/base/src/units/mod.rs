//! Durations, rates and shares as people type and read them.
//!
//! Invariant: [`Seconds::exact`] and [`Share::exact`] parse back to the very same number, so saving
//! a project never changes its answer. `Display` rounds, for reading only.

mod open_days;

use std::{fmt, marker::PhantomData, str::FromStr};

pub use open_days::{ArrivalRate, Gap};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An hour in seconds.
pub const HOUR: f64 = 3600.0;
/// A day in seconds.
pub const DAY: f64 = 24.0 * HOUR;

/// Text that is not the quantity it should be. The message shows a spelling that works.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} {complaint}")]
pub struct UnitError {
    text: String,
    complaint: &'static str,
}

fn refuse<T>(text: &str, complaint: &'static str) -> Result<T, UnitError> {
    Err(UnitError { text: text.trim().chars().take(40).collect(), complaint })
}

/// Whether digits stand in groups of three with `mark` between them, as thousands do.
fn is_grouped(digits: &str, mark: char) -> bool {
    let is_whole = |group: &str| group.bytes().all(|it| it.is_ascii_digit());
    digits.split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && is_whole(first)
            && rest.split(mark).all(|group| group.len() == 3 && is_whole(group))
    })
}

/// Whether the one `mark` in a number, as in 1,500, could begin a fraction or set off thousands.
pub(crate) fn may_mark_thousands(digits: &str, mark: char) -> bool {
    is_grouped(digits, mark) && digits.matches(mark).count() == 1
}

/// Reads a finite number with a decimal point or a decimal comma, and perhaps marks of thousands.
pub fn parse_number(text: &str) -> Result<f64, UnitError> {
    let text = text.trim();
    let digits = text.trim_start_matches(['+', '-']);
    if may_mark_thousands(digits, ',') {
        return refuse(text, "could be a fraction or thousands. Write it like 1.5 or 1500");
    }
    let marks_thousands =
        |&mark: &char| match digits.split_once(|it| it != mark && ".,".contains(it)) {
            Some((whole, fraction)) => is_grouped(whole, mark) && !fraction.contains(mark),
            // With points alone it may be an address or a version.
            None => is_grouped(digits, mark) && mark != '.',
        };
    let number = text.parse::<f64>().or_else(|_| {
        let mark = [',', '.', '\u{a0}', '\u{202f}'].into_iter().find(marks_thousands);
        text.replace(mark.as_slice(), "").replacen(',', ".", 1).parse()
    });
    match number {
        Ok(number) if number.is_finite() => Ok(number),
        _ => refuse(text, "is not a number. Write it like 12 or 0.5"),
    }
}

/// Rounds to `digits` significant digits, keeps every digit before the point, and drops end zeros.
pub fn significant(number: f64, digits: i32) -> String {
    if number == 0.0 || !number.is_finite() {
        return number.abs().to_string();
    }
    let decimals = (digits - 1 - number.abs().log10().floor() as i32).clamp(0, 12) as usize;
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// A count with its noun: "1 server", "3 activities".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match (number.try_into().unwrap_or(u64::MAX), noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (number, Some(stem)) if !stem.ends_with(['a', 'e', 'o']) => format!("{number} {stem}ies"),
        (number, _) if noun.ends_with(['s', 'x']) || noun.ends_with("ch") => {
            format!("{number} {noun}es")
        }
        (number, _) => format!("{number} {noun}s"),
    }
}

/// The first `most` of some names in quotes, and how many are left: `"A", "B" and 3 more`.
pub fn first_names(names: impl IntoIterator<Item: fmt::Display>, most: usize) -> String {
    let mut names = names.into_iter().fuse();
    let first: Vec<String> = names.by_ref().take(most).map(|name| format!("\"{name}\"")).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// A unit of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeUnit {
    /// Its short name, such as `min`.
    pub symbol: &'static str,
    /// Its length. Whole milliseconds convert without rounding.
    milliseconds: f64,
    spellings: &'static [&'static str],
}

const fn unit(
    symbol: &'static str,
    milliseconds: f64,
    spellings: &'static [&'static str],
) -> TimeUnit {
    TimeUnit { symbol, milliseconds, spellings }
}

impl TimeUnit {
    /// The second.
    pub const SECOND: Self = unit("s", 1e3, &["sec", "secs", "second", "seconds"]);
    /// The day.
    pub const DAY: Self = unit("d", 8.64e7, &["day", "days"]);
    /// Every unit, shortest first.
    pub const ALL: [Self; 5] = [
        unit("ms", 1.0, &["msec", "millisecond", "milliseconds"]),
        Self::SECOND,
        unit("min", 6e4, &["m", "mins", "minute", "minutes"]),
        unit("h", 3.6e6, &["hr", "hrs", "hour", "hours"]),
        Self::DAY,
    ];

    /// The unit with this symbol or name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase();
        Self::ALL.into_iter().find(|unit| unit.symbol == name || unit.spellings.contains(&&*name))
    }

    /// The longest unit that is no longer than `time`.
    pub fn suiting(time: Seconds) -> Self {
        let fits = |unit: &Self| unit.measure(time).abs() >= 1.0;
        match Self::ALL.into_iter().rfind(fits) {
            None if time.0 != 0.0 => Self::ALL[0],
            unit => unit.unwrap_or(Self::SECOND),
        }
    }

    /// `amount` of this unit.
    pub fn times(self, amount: f64) -> Seconds {
        let seconds = self.milliseconds / 1e3;
        Seconds(if seconds < 1.0 { amount / 1e3 } else { amount * seconds })
    }

    /// How many of this unit make `time`.
    pub fn measure(self, time: Seconds) -> f64 {
        time.0 / self.times(1.0).0
    }
}

/// A length of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Seconds(pub f64);

impl Seconds {
    /// The longest time a model may hold, about 3,000 years.
    pub const MAX: Self = Self(1e11);

    /// Whether a model may hold it.
    pub fn is_in_range(self) -> bool {
        (0.0..=Self::MAX.0).contains(&self.0)
    }

    /// The shortest spelling that loses nothing.
    pub fn exact(self) -> String {
        self.exact_in(&TimeUnit::ALL)
    }

    /// The same in one of some units.
    fn exact_in(self, units: &[TimeUnit]) -> String {
        let suiting = [TimeUnit::suiting(self)].into_iter().filter(|unit| units.contains(unit));
        suiting
            .chain(units.iter().copied().rev().filter(|unit| unit.measure(self) >= 1.0))
            .map(|unit| format!("{} {}", significant(unit.measure(self), 6), unit.symbol))
            .find(|text| text.parse() == Ok(self))
            .unwrap_or_else(|| format!("{} s", self.0))
    }

    /// Reads `200 ms`, `1 h 30 min` or `1:30:00`. A bare number counts in `bare`.
    pub fn parse_in(text: &str, bare: TimeUnit) -> Result<Self, UnitError> {
        Self::parse_with_day(text, bare, TimeUnit::DAY.times(1.0))
    }

    /// The same, where a day has another length.
    fn parse_with_day(text: &str, bare: TimeUnit, day: Self) -> Result<Self, UnitError> {
        let total = if text.contains(':') {
            clock_time(text)
        } else if text.trim_end().ends_with(char::is_alphabetic) {
            sum_of_parts(text.trim(), day)?
        } else {
            Some(bare.times(parse_number(text)?).0)
        };
        match total {
            None => refuse(text, "is not a duration. Write it like 200 ms, 5 s, 1.5 h or 1:30:00"),
            Some(total) if total < 0.0 => refuse(text, "is negative. A duration is 0 or more"),
            Some(total) if total > Self::MAX.0 => refuse(text, "is over the limit of 3,000 years"),
            Some(total) => Ok(Self(total.abs())),
        }
    }
}

/// Reads `1:30:00`. `1:30` is refused, since it could be hours and minutes or minutes and seconds.
fn clock_time(text: &str) -> Option<f64> {
    let parts: Option<Vec<f64>> = text.split(':').map(|part| parse_number(part).ok()).collect();
    match parts?[..] {
        [hours, minutes, seconds] if !text.contains('-') => {
            Some(hours * 3600.0 + minutes * 60.0 + seconds)
        }
        _ => None,
    }
}

fn sum_of_parts(mut text: &str, day: Seconds) -> Result<Option<f64>, UnitError> {
    let mut total = 0.0;
    while let Some(start) = text.find(|c: char| c.is_alphabetic() && c != 'e' && c != 'E') {
        let (number, rest) = text.split_at(start);
        let (name, rest) =
            rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let Some(unit) = TimeUnit::named(name).filter(|_| !number.trim().is_empty()) else {
            return Ok(None);
        };
        let amount = parse_number(number)?;
        total += if unit == TimeUnit::DAY { amount * day.0 } else { unit.times(amount).0 };
        text = rest;
    }
    Ok(text.is_empty().then_some(total))
}

impl FromStr for Seconds {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        Self::parse_in(text, TimeUnit::SECOND)
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = TimeUnit::suiting(*self);
        f.pad(&format!("{} {}", significant(unit.measure(*self), 3), unit.symbol))
    }
}

/// An ISO 8601 duration, such as `PT5M` or `P0.5D`. A year is 365 days, and a month 30.
pub fn iso_duration(text: &str) -> Option<Seconds> {
    let text = text.trim().to_uppercase();
    let text = text.strip_prefix('P').filter(|rest| !matches!(*rest, "" | "T"))?;
    let (date, time) = text.split_once('T').unwrap_or((text, ""));
    let date_units = [('Y', 365.0 * DAY), ('M', 30.0 * DAY), ('W', 7.0 * DAY), ('D', DAY)];
    let time_units = [('H', HOUR), ('M', 60.0), ('S', 1.0)];
    let mut total = Seconds(0.0);
    for (mut rest, units) in [(date, &date_units[..]), (time, &time_units[..])] {
        for &(unit, seconds) in units {
            if let Some((number, after)) = rest.split_once(unit) {
                total.0 += number.replace(',', ".").parse::<f64>().ok()? * seconds;
                rest = after;
            }
        }
        if !rest.is_empty() {
            return None;
        }
    }
    total.is_in_range().then_some(total)
}

/// How often something happens.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct PerSecond(pub f64);

impl PerSecond {
    /// As it is shown where that loses nothing, and otherwise in full.
    pub fn exact(self) -> String {
        let shown = self.to_string();
        if shown.parse() == Ok(self) { shown } else { format!("{}/s", self.0) }
    }

    /// Reads `8`, `8/s` or `30 per hour`, and says which unit it named.
    fn parse_with_unit(text: &str) -> Result<(Self, TimeUnit), UnitError> {
        let lower = text.to_lowercase();
        let (number, unit) =
            lower.split_once('/').or_else(|| lower.split_once("per")).unwrap_or((&lower, "s"));
        match (parse_number(number)?, TimeUnit::named(unit)) {
            (number, Some(unit)) if number > 0.0 => Ok((Self(number / unit.times(1.0).0), unit)),
            _ => refuse(text, "is not a rate above 0. Write it like 8/s or 30/h"),
        }
    }

    /// Writes it per the shortest of `units` in which it happens at least once, or else per the
    /// longest.
    pub fn spelled_in(self, units: &[TimeUnit]) -> String {
        let per = |unit: &TimeUnit| self.0 * unit.times(1.0).0;
        let unit = units.iter().find(|unit| per(unit) >= 1.0).or(units.last());
        let unit = unit.unwrap_or(&TimeUnit::SECOND);
        format!("{}/{}", significant(per(unit), 4), unit.symbol)
    }
}

impl FromStr for PerSecond {
    type Err = UnitError;

    /// Reads `8`, `8/s` or `30 per hour`.
    fn from_str(text: &str) -> Result<Self, UnitError> {
        Ok(Self::parse_with_unit(text)?.0)
    }
}

impl fmt::Display for PerSecond {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spelled_in(&TimeUnit::ALL[1..]))
    }
}

/// A part of a whole, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Share(pub f64);

impl Share {
    /// A percentage where that loses nothing, and otherwise the fraction in full.
    pub fn exact(self) -> String {
        let percent = format!("{}%", significant(self.0 * 100.0, 10));
        if percent.parse() == Ok(self) { percent } else { self.0.to_string() }
    }
}

impl FromStr for Share {
    type Err = UnitError;

    /// Reads `0.9` or `90%`.
    fn from_str(text: &str) -> Result<Self, UnitError> {
        let share = match text.trim().strip_suffix('%') {
            // Moving the point in the text keeps 72.5% the same number as 0.725.
            Some(percent) => parse_number(percent).and_then(|it| parse_number(&format!("{it}e-2"))),
            None => parse_number(text),
        };
        match share {
            Ok(share) if (0.0..=1.0).contains(&share) => Ok(Self(share.abs())),
            _ => refuse(text, "is not a share from 0 to 1. Write it like 0.9 or 90%"),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = self.0 * 100.0;
        let decimals = if (99.9..100.0).contains(&percent) || percent < 0.1 { 1e3 } else { 1e1 };
        f.pad(&format!("{}%", (percent * decimals).round() / decimals))
    }
}

/// Takes a quantity from text or from a bare number, through its `FromStr`.
struct Spelled<T>(PhantomData<T>);

impl<T: FromStr<Err = UnitError>> de::Visitor<'_> for Spelled<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, or text with a unit such as \"5 s\" or \"90%\"")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.visit_f64(number as f64)
    }
}

macro_rules! spelled_in_files {
    ($($quantity:ty),*) => {$(
        impl Serialize for $quantity {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.exact())
            }
        }

        impl<'de> Deserialize<'de> for $quantity {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(Spelled(PhantomData))
            }
        }
    )*};
}

spelled_in_files!(Seconds, Share, PerSecond, Gap, ArrivalRate);

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::Key;

    #[test]
    fn durations_read_as_people_type_them() {
        for (text, seconds) in [
            ("5s", 5.0),
            ("200ms", 0.2),
            (" 1.5 H ", 5400.0),
            ("1,5 hours", 5400.0),
            ("1h30m", 5400.0),
            ("1:30:00", 5400.0),
            ("2 days", 172_800.0),
            ("1e3 ms", 1.0),
            ("0,125", 0.125),
        ] {
            assert_eq!(text.parse(), Ok(Seconds(seconds)), "{text}");
        }
        for text in ["", "s", "5 parsecs", "-1 s", "1:30", "1,500 s", "NaN", "inf", "1h30", "1e99"]
        {
            assert!(text.parse::<Seconds>().is_err(), "{text}");
        }
    }

    #[test]
    fn thousands_are_read_where_they_can_be_nothing_else() {
        for (text, number) in [
            ("1,200.5", 1200.5),
            ("-1.200,5", -1200.5),
            ("1,200,000", 1.2e6),
            ("38\u{a0}000", 38e3),
        ] {
            assert_eq!(parse_number(text), Ok(number), "{text}");
        }
        for text in ["-100,500", "1,20,000", "1,200.5,0", "192.168.100.200", "12 000"] {
            assert!(parse_number(text).is_err(), "{text}");
        }
    }

    #[test]
    fn shares_and_rates_read_as_people_type_them() {
        assert_eq!("72,5 %".parse(), Ok(Share(0.725)));
        assert_eq!("0.9".parse(), Ok(Share(0.9)));
        assert!("90".parse::<Share>().is_err());
        assert_eq!("30 per minute".parse(), Ok(PerSecond(0.5)));
        assert_eq!(PerSecond(0.5).to_string(), "30/min");
    }

    #[test]
    fn exact_spellings_are_short_and_lose_nothing() {
        assert_eq!([0.2, 5400.0, 100.0].map(|s| Seconds(s).exact()), ["200 ms", "1.5 h", "100 s"]);
        assert_eq!(Share(0.07).exact(), "7%");
        let mut draws = Key::new(1).draws(0);
        for _ in 0..2000 {
            let time = Seconds(10f64.powf(draws.random_range(-9.0..11.0)));
            assert_eq!(time.exact().parse(), Ok(time));
            let share = Share(draws.random());
            assert_eq!(share.exact().parse(), Ok(share));
        }
    }
}

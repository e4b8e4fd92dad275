//! Gaps and rates that remember whether they were written in days.
//!
//! On a calendar, a day is one open day, which may be eight hours. So "60/d" and "2.5/h" differ
//! there, though they are the same on the clock.

use std::{fmt, str::FromStr};

use super::{DAY, PerSecond, Seconds, TimeUnit, UnitError, parse_number, refuse, significant};

/// A time between arrivals, as it was written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gap {
    /// Its length if a day has 24 hours.
    pub total: Seconds,
    /// The part of `total` that was written in days.
    pub in_days: Seconds,
}

impl Gap {
    /// A gap that is written either wholly in days, or without any.
    pub fn new(total: Seconds, in_days: bool) -> Self {
        Self { total, in_days: if in_days { total } else { Seconds(0.0) } }
    }

    /// Its length in open time, where a day is open for `open_day`.
    pub fn open_time(self, open_day: Seconds) -> Seconds {
        Seconds(self.total.0 - self.in_days.0 + self.in_days.0 * (open_day.0 / DAY))
    }

    /// The shortest spelling that loses nothing: `48 h`, `2 d` or `1/60 d`.
    pub fn exact(self) -> String {
        let (days, rest) = (self.in_days.0 / DAY, Seconds(self.total.0 - self.in_days.0));
        if days == 0.0 {
            return rest.exact_in(&TimeUnit::ALL[..4]);
        } else if rest.0 > 0.0 {
            return format!("{days} d {}", rest.exact_in(&TimeUnit::ALL[..4]));
        }
        let spellings = [
            format!("{} d", significant(days, 6)),
            format!("1/{} d", significant(days.recip(), 6)),
            format!("{}/{DAY} d", self.in_days.0),
        ];
        let is_exact = |text: &String| text.parse() == Ok(self);
        spellings.into_iter().find(is_exact).unwrap_or_else(|| format!("{days} d"))
    }
}

impl FromStr for Gap {
    type Err = UnitError;

    /// Reads any duration, or a fraction of a day such as `1/60 d`.
    fn from_str(text: &str) -> Result<Self, UnitError> {
        let Some((above, below)) = text.split_once('/') else {
            let total: Seconds = text.parse()?;
            let without_days = Seconds::parse_with_day(text, TimeUnit::SECOND, Seconds(0.0))?;
            return Ok(Self { total, in_days: Seconds(total.0 - without_days.0) });
        };
        let (divisor, unit) = below.split_at(below.find(char::is_alphabetic).unwrap_or(0));
        if divisor.trim().is_empty() || TimeUnit::named(unit) != Some(TimeUnit::DAY) {
            return refuse(text, "is not a time between arrivals. Write it like 5 min or 1/60 d");
        }
        let total = Seconds(parse_number(above)? * (DAY / parse_number(divisor)?));
        if !total.is_in_range() {
            return refuse(text, "is negative, or over the limit of 3,000 years");
        }
        Ok(Self::new(total, true))
    }
}

/// How often cases arrive, as it was written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ArrivalRate {
    /// The rate if a day has 24 hours.
    pub rate: PerSecond,
    /// Whether it was written for a day.
    pub per_day: bool,
}

impl ArrivalRate {
    /// The same rate written per open day, or else per unit of time. A day is open for `open_day`.
    pub fn converted(self, per_day: bool, open_day: Seconds) -> Self {
        let factor = match (self.per_day, per_day) {
            (true, false) => DAY / open_day.0,
            (false, true) => open_day.0 / DAY,
            _ => 1.0,
        };
        Self { rate: PerSecond(self.rate.0 * factor), per_day }
    }

    /// As it is shown where that loses nothing, and otherwise in full.
    pub fn exact(self) -> String {
        match self.to_string() {
            shown if shown.parse() == Ok(self) => shown,
            _ if self.per_day => format!("{}/d", self.rate.0 * DAY),
            _ => format!("{}/s", self.rate.0),
        }
    }
}

impl From<PerSecond> for ArrivalRate {
    fn from(rate: PerSecond) -> Self {
        Self { rate, per_day: false }
    }
}

impl FromStr for ArrivalRate {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        let (rate, unit) = PerSecond::parse_with_unit(text)?;
        Ok(Self { rate, per_day: unit == TimeUnit::DAY })
    }
}

impl fmt::Display for ArrivalRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = if self.per_day { &TimeUnit::ALL[4..] } else { &TimeUnit::ALL[1..4] };
        f.pad(&self.rate.spelled_in(units))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_open_days_and_hours_stay_hours() {
        let office = Seconds(8.0 * 3600.0);
        for (text, hours) in [("2 d", 16.0), ("48 h", 48.0), ("1/4 d", 2.0), ("1 d 30 min", 8.5)] {
            let gap: Gap = text.parse().unwrap();
            assert_eq!(gap.open_time(office), Seconds(hours * 3600.0), "{text}");
            assert_eq!(gap.exact().parse(), Ok(gap), "{text}");
        }
        assert_eq!(Gap::new(Seconds(1440.0), true).exact(), "1/60 d");
        let daily: ArrivalRate = "60 per day".parse().unwrap();
        assert_eq!(daily.to_string(), "60/d");
        assert_eq!(daily.converted(false, office).to_string(), "7.5/h");
        for text in ["1/0 d", "60/d", "1/2 h", "-1/2 d"] {
            assert!(text.parse::<Gap>().is_err(), "{text}");
        }
    }
}

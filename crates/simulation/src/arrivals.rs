//! When the cases of a workflow arrive, and how a file says so.

use serde::{Deserialize, Serialize};
use slackline_base::{
    calendar::{Calendar, DAY},
    items::{Id, is_default},
    random::Distribution,
    units::{ArrivalRate, Gap, PerSecond, Seconds},
};

/// When cases arrive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Written", into = "Written")]
pub struct Arrivals {
    /// The time from one arrival to the next. [`gaps`](Self::gaps) gives it in seconds that count.
    pub every: Distribution,
    /// Whether `every` was given in days. Each 24 hours of it are then one open day.
    pub in_days: bool,
    /// When they can come. Gaps count only its open time, so nothing piles up while it is closed.
    pub calendar: Option<Id>,
    /// Whether gaps count closed time too. A case that is due then comes at the next opening.
    pub on_the_clock: bool,
    /// A factor on the rate for each hour of the day, or of the week from Monday.
    pub by_hour: Vec<f64>,
    /// Whether the time between them is a stand-in that nobody has set yet.
    pub placeholder: bool,
    /// `every` as it was written, if it mixes days and hours. It is kept until the calendar is known.
    pub mixed_units: Option<Box<Distribution<Gap>>>,
}

impl Default for Arrivals {
    /// Arrivals with no time between them, which stand for a workflow that has none of its own.
    fn default() -> Self {
        Self::new(Distribution::Fixed(Seconds(0.0)))
    }
}

impl Arrivals {
    /// Arrivals with this time between them.
    pub fn new(every: Distribution) -> Self {
        Self {
            every,
            in_days: false,
            calendar: None,
            on_the_clock: false,
            by_hour: Vec::new(),
            placeholder: false,
            mixed_units: None,
        }
    }

    /// How long a day is in their gaps and rates, given their calendar.
    pub fn day(&self, calendar: Option<&Calendar>) -> Seconds {
        match calendar {
            Some(calendar) if !self.on_the_clock => calendar.open_day(),
            _ => Seconds(DAY),
        }
    }

    /// The time between them in the seconds that count, given their calendar: those in which it is
    /// open, unless the gaps are on the clock.
    pub fn gaps(&self, calendar: Option<&Calendar>) -> Distribution {
        if self.in_days {
            self.every.scaled(self.day(calendar).0 / DAY)
        } else {
            self.every.clone()
        }
    }

    /// Their mean rate, for a day if that is how they were given.
    pub fn rate(&self) -> ArrivalRate {
        ArrivalRate { rate: PerSecond(self.every.stated_mean().0.recip()), per_day: self.in_days }
    }

    /// The same at another rate. The distribution of the gaps keeps its shape.
    pub fn at_rate(&self, ArrivalRate { rate, per_day }: ArrivalRate) -> Self {
        self.with_mean_gap(Seconds(rate.0.recip()), per_day)
    }

    /// The same with another mean time between them, which may be given in days.
    pub fn with_mean_gap(&self, mean: Seconds, in_days: bool) -> Self {
        Self { every: self.every.with_mean(mean), in_days, placeholder: false, ..self.clone() }
    }

    /// Turns gaps that mix days and hours into plain time, now that their calendar is known.
    pub fn resolve_mixed_units(&mut self, calendar: Option<&Calendar>) {
        if let Some(written) = self.mixed_units.take() {
            let day = self.day(calendar);
            self.every = written.convert(|gap| gap.open_time(day));
        }
    }

    /// Whether the factors by hour are either absent or valid.
    pub fn has_sound_hours(&self) -> bool {
        let factors = &self.by_hour;
        let usable = factors.iter().all(|it| (0.0..=1e3).contains(it))
            && factors.iter().any(|&it| it >= 1e-3);
        factors.is_empty() || matches!(factors.len(), 24 | 168) && usable
    }
}

/// Arrivals in a file, where the spelling of each time says whether it is in days.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Arrivals", deny_unknown_fields)]
struct Written {
    every: Distribution<Gap>,
    #[serde(default, skip_serializing_if = "is_default")]
    calendar: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    on_the_clock: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    by_hour: Vec<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    placeholder: bool,
}

impl From<Written> for Arrivals {
    fn from(
        Written { every: written, calendar, on_the_clock, by_hour, placeholder }: Written,
    ) -> Self {
        let every = written.convert(|gap| gap.total);
        let is_spelled = |in_days: bool| written == every.convert(|time| Gap::new(time, in_days));
        let has_no_days = is_spelled(false);
        let in_days = !has_no_days && is_spelled(true);
        let mixed_units = (!has_no_days && !in_days).then(|| Box::new(written));
        Self { every, in_days, calendar, on_the_clock, by_hour, placeholder, mixed_units }
    }
}

impl From<Arrivals> for Written {
    fn from(arrivals: Arrivals) -> Self {
        let Arrivals { every, in_days, calendar, on_the_clock, by_hour, placeholder, mixed_units } =
            arrivals;
        let every = match mixed_units {
            Some(written) => *written,
            None => every.convert(|time| Gap::new(time, in_days)),
        };
        Self { every, calendar, on_the_clock, by_hour, placeholder }
    }
}

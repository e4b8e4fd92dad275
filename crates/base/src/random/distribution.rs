//! How long something takes, as a model states it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{items::is_default, units::Seconds};

/// A distribution of times.
///
/// `mean` and `sd` describe it before `min` and `max` cut it. A draw outside those bounds, or below
/// zero, is drawn again. `T` is another type only while a file is read or written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the variants describe their fields")]
#[serde(bound(
    serialize = "T: Serialize + Default + PartialEq",
    deserialize = "T: Deserialize<'de> + Default"
))]
pub enum Distribution<T = Seconds> {
    /// Always the same.
    Fixed(T),
    /// `min` plus an exponential time, together averaging `mean`.
    Exponential {
        mean: T,
        #[serde(default, skip_serializing_if = "is_default")]
        min: T,
        #[serde(default, skip_serializing_if = "is_default")]
        max: Option<T>,
    },
    /// Anything from `min` to `max`, all alike.
    Uniform { min: T, max: T },
    /// From `min` to `max`, most likely `mode`.
    Triangular { min: T, mode: T, max: T },
    /// The bell curve.
    Normal(Bell<T>),
    /// Skewed, with a heavy tail.
    LogNormal(Bell<T>),
    /// Skewed, with a light tail.
    Gamma(Bell<T>),
    /// One of these times, all alike.
    Empirical(Vec<T>),
}

/// The parameters of a distribution that is given by its mean and standard deviation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(bound(
    serialize = "T: Serialize + Default + PartialEq",
    deserialize = "T: Deserialize<'de> + Default"
))]
pub struct Bell<T = Seconds> {
    /// The mean.
    pub mean: T,
    /// The standard deviation.
    pub sd: T,
    /// The shortest time allowed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min: T,
    /// The longest time allowed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<T>,
    /// Where a log-normal or gamma time starts from, in seconds. It may be below zero.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shift: f64,
}

/// A kind of [`Distribution`], without its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each stands for the distribution of the same name")]
pub enum Family {
    Fixed,
    Exponential,
    Uniform,
    Triangular,
    Normal,
    LogNormal,
    Gamma,
    Empirical,
}

impl Family {
    /// Every family that a mean and a spread describe.
    pub const ALL: [Self; 7] = [
        Self::Fixed,
        Self::Exponential,
        Self::Uniform,
        Self::Triangular,
        Self::Normal,
        Self::LogNormal,
        Self::Gamma,
    ];

    /// Its name in a sentence or a menu.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "Fixed",
            Self::Exponential => "Exponential",
            Self::Uniform => "Uniform",
            Self::Triangular => "Triangular",
            Self::Normal => "Normal",
            Self::LogNormal => "Log-normal",
            Self::Gamma => "Gamma",
            Self::Empirical => "Empirical",
        }
    }

    /// The family whose name starts with `text`, in any case and with or without a hyphen.
    pub fn named(text: &str) -> Option<Self> {
        let plain = |text: &str| text.to_lowercase().replace(['-', ' ', '_'], "");
        let text = plain(text);
        Self::ALL.into_iter().find(|it| text.len() >= 3 && plain(it.name()).starts_with(&text))
    }

    /// The member with this mean and, as far as the family allows, this standard deviation.
    pub fn with(self, mean: Seconds, sd: Seconds) -> Distribution {
        let bell = Bell { mean, sd, ..Bell::default() };
        let around = |variance_divisor: f64| {
            let reach = (sd.0 * variance_divisor.sqrt()).min(mean.0);
            (Seconds(mean.0 - reach), Seconds(mean.0 + reach))
        };
        match self {
            Self::Fixed => Distribution::Fixed(mean),
            Self::Exponential => Distribution::exponential(mean),
            Self::Uniform => {
                let (min, max) = around(3.0);
                Distribution::Uniform { min, max }
            }
            Self::Triangular => {
                let (min, max) = around(6.0);
                Distribution::Triangular { min, mode: mean, max }
            }
            Self::Normal => Distribution::Normal(bell),
            Self::LogNormal => Distribution::LogNormal(bell),
            Self::Gamma => Distribution::Gamma(bell),
            Self::Empirical => Distribution::Empirical(vec![mean]),
        }
    }
}

impl Distribution {
    /// The plain exponential distribution.
    pub const fn exponential(mean: Seconds) -> Self {
        Self::Exponential { mean, min: Seconds(0.0), max: None }
    }

    /// Its kind.
    pub fn family(&self) -> Family {
        match self {
            Self::Fixed(_) => Family::Fixed,
            Self::Exponential { .. } => Family::Exponential,
            Self::Uniform { .. } => Family::Uniform,
            Self::Triangular { .. } => Family::Triangular,
            Self::Normal(_) => Family::Normal,
            Self::LogNormal(_) => Family::LogNormal,
            Self::Gamma(_) => Family::Gamma,
            Self::Empirical(_) => Family::Empirical,
        }
    }

    /// Whether the formulas for exponential times hold exactly.
    pub fn is_memoryless(&self) -> bool {
        // A maximum of 30 times the mean changes only one draw in 10¹³.
        matches!(self, Self::Exponential { mean, min, max }
            if min.0 == 0.0 && max.is_none_or(|max| max.0 > 30.0 * mean.0))
    }

    /// The shortest and longest draw allowed, in seconds.
    pub fn bounds(&self) -> (f64, f64) {
        match *self {
            Self::Fixed(time) => (time.0, time.0),
            Self::Empirical(ref times) => times
                .iter()
                .fold((f64::INFINITY, 0.0), |(min, max), time| (time.0.min(min), time.0.max(max))),
            Self::Uniform { min, max } | Self::Triangular { min, max, .. } => (min.0, max.0),
            Self::Exponential { min, max, .. }
            | Self::Normal(Bell { min, max, .. })
            | Self::LogNormal(Bell { min, max, .. })
            | Self::Gamma(Bell { min, max, .. }) => (min.0, max.map_or(f64::INFINITY, |max| max.0)),
        }
    }

    /// The mean as stated, before the bounds cut the distribution.
    pub fn stated_mean(&self) -> Seconds {
        match *self {
            Self::Fixed(mean) | Self::Exponential { mean, .. } => mean,
            Self::Uniform { min, max } => Seconds(min.0.midpoint(max.0)),
            Self::Empirical(ref times) => {
                Seconds(times.iter().map(|time| time.0).sum::<f64>() / times.len().max(1) as f64)
            }
            Self::Triangular { min, mode, max } => Seconds((min.0 + mode.0 + max.0) / 3.0),
            Self::Normal(bell) | Self::LogNormal(bell) | Self::Gamma(bell) => bell.mean,
        }
    }

    /// The member of a family with about the same mean and spread. A fixed time gains some spread.
    pub fn in_family(&self, family: Family) -> Self {
        if family == self.family() {
            return self.clone();
        }
        let mean = self.stated_mean();
        let sd = if matches!(self, Self::Fixed(_) | Self::Exponential { .. }) {
            mean.0 / 4.0
        } else {
            self.moments().sd()
        };
        family.with(mean, Seconds(sd)).map_times(|time| {
            if time == mean { mean } else { time.to_string().parse().unwrap_or(time) }
        })
    }

    /// The same shape, stretched so that its stated mean is `mean`.
    pub fn with_mean(&self, mean: Seconds) -> Self {
        let before = self.stated_mean().0;
        if before == 0.0 {
            return self.family().with(mean, Seconds(0.0));
        }
        self.map_times(
            |time| if time.0 == before { mean } else { Seconds(time.0 * mean.0 / before) },
        )
    }

    /// The same family and stated mean, with another standard deviation where the family has one.
    pub fn with_deviation(&self, sd: Seconds) -> Self {
        match *self {
            Self::Normal(bell) => Self::Normal(Bell { sd, ..bell }),
            Self::LogNormal(bell) => Self::LogNormal(Bell { sd, ..bell }),
            Self::Gamma(bell) => Self::Gamma(Bell { sd, ..bell }),
            Self::Uniform { .. } | Self::Triangular { .. } => {
                self.family().with(self.stated_mean(), sd)
            }
            _ => self.clone(),
        }
    }

    /// The same shape, with every time multiplied by a factor.
    pub fn scaled(&self, factor: f64) -> Self {
        self.map_times(|time| Seconds(time.0 * factor))
    }

    fn map_times(&self, map: impl Fn(Seconds) -> Seconds) -> Self {
        let mut mapped = self.convert(&map);
        if let Self::Normal(bell) | Self::LogNormal(bell) | Self::Gamma(bell) = &mut mapped {
            bell.shift = map(Seconds(bell.shift.abs())).0.copysign(bell.shift);
        }
        mapped
    }

    /// Whether every number in it is a time that a file can hold.
    pub fn is_in_range(&self) -> bool {
        *self == self.map_times(|time| Seconds(time.0.clamp(0.0, Seconds::MAX.0)))
    }

    /// What contradicts itself in these numbers, if anything.
    pub fn fault(&self) -> Option<&'static str> {
        let (min, max) = self.bounds();
        match *self {
            _ if !self.is_in_range() => Some("a time is negative or over 3,000 years"),
            Self::Empirical(ref times) if times.is_empty() => Some("the list of times is empty"),
            _ if min > max => Some("the minimum is above the maximum"),
            Self::Exponential { mean, .. } if mean.0 < min => Some("the mean is below the minimum"),
            Self::Triangular { mode, .. } if !(min..=max).contains(&mode.0) => {
                Some("the most likely time is not between the minimum and the maximum")
            }
            Self::LogNormal(bell) | Self::Gamma(bell)
                if bell.sd.0 > 1000.0 * (bell.mean.0 - bell.shift) =>
            {
                Some("the standard deviation is over 1,000 times the mean")
            }
            _ => None,
        }
    }
}

impl<T: Copy> Distribution<T> {
    /// The same distribution with each of its times converted.
    pub fn convert<U>(&self, map: impl Fn(T) -> U) -> Distribution<U> {
        let bell = |Bell { mean, sd, min, max, shift }: Bell<T>| Bell {
            mean: map(mean),
            sd: map(sd),
            min: map(min),
            max: max.map(&map),
            shift,
        };
        match *self {
            Self::Fixed(time) => Distribution::Fixed(map(time)),
            Self::Exponential { mean, min, max } => {
                Distribution::Exponential { mean: map(mean), min: map(min), max: max.map(&map) }
            }
            Self::Uniform { min, max } => Distribution::Uniform { min: map(min), max: map(max) },
            Self::Triangular { min, mode, max } => {
                Distribution::Triangular { min: map(min), mode: map(mode), max: map(max) }
            }
            Self::Normal(parameters) => Distribution::Normal(bell(parameters)),
            Self::LogNormal(parameters) => Distribution::LogNormal(bell(parameters)),
            Self::Gamma(parameters) => Distribution::Gamma(bell(parameters)),
            Self::Empirical(ref times) => {
                Distribution::Empirical(times.iter().copied().map(&map).collect())
            }
        }
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = self.family().name().to_lowercase();
        match self {
            Self::Fixed(_) | Self::Exponential { .. } | Self::Empirical(_) => {
                write!(f, "{}, {family}", self.stated_mean())
            }
            Self::Uniform { min, max } | Self::Triangular { min, max, .. } => {
                write!(f, "{min} to {max}, {family}")
            }
            Self::Normal(bell) | Self::LogNormal(bell) | Self::Gamma(bell) => {
                write!(f, "{} ± {}, {family}", bell.mean, bell.sd)
            }
        }
    }
}

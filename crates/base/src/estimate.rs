//! Figures with 95% confidence intervals, from independent groups of cases.

use std::sync::LazyLock;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::units::{Seconds, Share, TimeUnit, significant};

/// Runs are pooled into at most this many groups, whose spread gives the intervals.
pub const GROUPS: usize = 32;

/// A figure and its 95% interval. With one group there is none, and the bounds are not finite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// The low end of the interval.
    pub low: f64,
    /// The high end of the interval.
    pub high: f64,
}

/// The 97.5th percentile of Student's t, by degrees of freedom.
static STUDENT: LazyLock<[f64; GROUPS]> = LazyLock::new(|| {
    std::array::from_fn(|freedom| {
        StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::NAN, |t| t.inverse_cdf(0.975))
    })
});

impl Estimate {
    /// The ratio of two totals, from each group's part of both. None if the second total is zero.
    pub fn ratio(groups: impl Iterator<Item = (f64, f64)> + Clone) -> Option<Self> {
        let (top, bottom) = groups.clone().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        (bottom > 0.0).then(|| Self::around(top / bottom, groups))
    }

    /// An interval around `value`. Each group is a pair: its own value times its weight, and its
    /// weight.
    pub fn around(value: f64, groups: impl Iterator<Item = (f64, f64)>) -> Self {
        let (mut count, mut weight, mut squares) = (0usize, 0.0, 0.0);
        for (top, bottom) in groups {
            count += 1;
            weight += bottom;
            squares += (top - value * bottom).powi(2);
        }
        let freedom = count.saturating_sub(1);
        let error = (squares * count as f64 / freedom as f64).sqrt() / weight;
        let margin = STUDENT[freedom.min(GROUPS - 1)] * error;
        Self { value, low: value - margin, high: value + margin }
    }

    /// Widens the interval of the share that `hits` are of `cases`. Where hits or misses are rare,
    /// groups agree by luck, so the interval is made at least as wide as that of a Poisson count.
    /// It reaches 0 or 1 only if there was no hit or no miss.
    pub fn allowing_for_rarity(self, hits: u64, cases: u64) -> Self {
        const RARE: u64 = 20;
        let (mut low, mut high) = (self.low, self.high);
        let at_most = |seen: u64| (seen as f64 + 2.0 * (seen as f64).sqrt() + 3.7) / cases as f64;
        let at_least = |seen: u64| f64::from(seen > 0) * 0.025 / cases as f64;
        let misses = cases - hits;
        if low.is_nan() {
            return self;
        }
        if misses < RARE {
            low = low.min(1.0 - at_most(misses));
        }
        if hits < RARE {
            high = high.max(at_most(hits));
        }
        Self {
            value: self.value,
            low: low.max(at_least(hits)),
            high: high.min(1.0 - at_least(misses)),
        }
    }

    /// A figure that has no error.
    pub fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    /// How much one figure exceeds another. Each comes with its value in every group, and the
    /// groups of the two saw the same random numbers, so most of their noise cancels.
    pub fn difference((this, these): (f64, &[f64]), (that, those): (f64, &[f64])) -> Self {
        if these.is_empty() || those.is_empty() {
            return Self::exact(this - that);
        }
        Self::around(this - that, these.iter().zip(those).map(|(a, b)| (a - b, 1.0)))
    }

    /// The same, kept between 0 and `most`.
    pub fn at_most(self, most: f64) -> Self {
        let [value, low, high] = [self.value, self.low, self.high].map(|it| it.clamp(0.0, most));
        Self { value, low, high }
    }

    /// How far the interval reaches from the value, or NaN if there is none.
    pub fn margin(self) -> f64 {
        (self.high - self.value).max(self.value - self.low)
    }

    /// As a time: `4.33 ± 0.02 s`.
    pub fn as_time(self) -> String {
        let unit = TimeUnit::suiting(Seconds(self.value));
        format!("{} {}", self.spelled(unit.measure(Seconds(1.0))), unit.symbol)
    }

    /// As a share: `72.5% ± 0.4`, or `100% (at least 99.9%)` where ± would pass 0% or 100%.
    pub fn as_share(self) -> String {
        let Some((share, points)) = self.share_and_points() else {
            return Share(self.value).to_string();
        };
        if self.high <= 1.0 && self.value * 100.0 + points > 100.0 {
            format!("{share} (at least {})", Share((self.low * 1000.0).floor() / 1000.0))
        } else if self.low >= 0.0 && self.value * 100.0 < points {
            format!("{share} (at most {})", Share((self.high * 1000.0).ceil() / 1000.0))
        } else {
            self.as_change_of_share()
        }
    }

    /// As the difference of two shares, whose interval may pass 0: `0.1% ± 0.2`.
    pub fn as_change_of_share(self) -> String {
        match self.share_and_points() {
            Some((share, points)) => format!("{share} ± {points:.1}"),
            None => Share(self.value).to_string(),
        }
    }

    /// The share to show, and its margin in points, rounded up. None if it has no margin.
    fn share_and_points(self) -> Option<(Share, f64)> {
        let points = self.margin() * 100.0;
        // A tiny share gets no more places than its margin has.
        let rounded = (self.value * 1000.0).round() / 1000.0;
        let share = Share(if self.value.abs() < 0.01 { rounded } else { self.value });
        (points >= 1e-9).then(|| (share, (points * 10.0).ceil() / 10.0))
    }

    /// As a plain number: `3.2 ± 0.1`.
    pub fn as_number(self) -> String {
        self.spelled(1.0)
    }

    /// Three digits of the value, and the margin rounded up to the same place.
    fn spelled(self, scale: f64) -> String {
        let (value, margin) = (self.value * scale, self.margin() * scale);
        if margin.is_nan() || margin <= 1e-9 * value {
            return significant(value, 3);
        }
        let decimals = (2.0 - value.max(margin).log10().floor()).clamp(0.0, 4.0);
        let place = 10f64.powf(decimals);
        format!("{value:.0$} ± {1:.0$}", decimals as usize, (margin * place).ceil() / place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_groups_give_the_textbook_interval() {
        // The mean is 3, the standard error √0.5, and t for four degrees of freedom 2.776.
        let estimate = Estimate::ratio((1..=5).map(|value| (f64::from(value), 1.0))).unwrap();
        assert!((estimate.margin() - 2.776445 * 0.5f64.sqrt()).abs() < 1e-5);
        assert_eq!(estimate.as_time(), "3.00 ± 1.97 s");
        assert_eq!(Estimate::ratio([(3.0, 1.0)].into_iter()).unwrap().as_time(), "3 s");
    }
}

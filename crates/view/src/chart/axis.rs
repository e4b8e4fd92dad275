//! What an axis measures, how far it reaches, and where its ticks are.

use slackline_base::units::{PerSecond, Seconds, Share, TimeUnit, significant};

/// What a number means, and so how it is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// Any number.
    #[default]
    Number,
    /// A count.
    Whole,
    /// A fraction, written as a percentage.
    Share,
    /// Seconds, written in the unit that suits.
    Time,
    /// A number per second, written per the unit that suits.
    Rate,
    /// A rate that is never written per day, because that would be read as per open day.
    RateWithinDay,
    /// A rate that is always written per day.
    RatePerDay,
}

impl Scale {
    /// A value with its unit.
    pub fn spell(self, value: f64) -> String {
        match self {
            Self::Number => significant(value, 4),
            Self::Whole => significant(value.round(), 16),
            Self::Share => Share(value).to_string(),
            Self::Time if value < 0.0 => format!("−{}", Seconds(-value)),
            Self::Time => Seconds(value).to_string(),
            Self::Rate | Self::RateWithinDay | Self::RatePerDay => {
                PerSecond(value).spelled_in(self.rate_units())
            }
        }
    }

    /// The units that a rate may be written for, shortest first.
    fn rate_units(self) -> &'static [TimeUnit] {
        match self {
            Self::RateWithinDay => &TimeUnit::ALL[1..4],
            Self::RatePerDay => &TimeUnit::ALL[4..],
            _ => &TimeUnit::ALL[1..],
        }
    }

    /// What to multiply values as large as `largest` by, and what to write after them.
    fn unit(self, largest: f64) -> (f64, String) {
        match self {
            Self::Number | Self::Whole => (1.0, String::new()),
            Self::Share => (100.0, "%".to_owned()),
            Self::Time => {
                let unit = TimeUnit::suiting(Seconds(largest / 2.0));
                (unit.measure(Seconds(1.0)), format!(" {}", unit.symbol))
            }
            Self::Rate | Self::RateWithinDay | Self::RatePerDay => {
                let often = |unit: &&TimeUnit| largest * unit.times(1.0).0 >= 2.0;
                let units = self.rate_units();
                let unit = units.iter().find(often).or(units.last()).unwrap_or(&TimeUnit::DAY);
                (unit.times(1.0).0, format!("/{}", unit.symbol))
            }
        }
    }
}

/// One direction of a chart.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    /// What it measures, where the title and the unit do not say.
    pub label: String,
    /// How its values are written.
    pub scale: Scale,
    /// Its low and high end, if they are fixed. Marks are cut off there.
    pub ends: [Option<f64>; 2],
    /// Whether equal steps are equal factors.
    pub logarithmic: bool,
    /// If there are any, the values 0, 1, 2… stand for these.
    pub names: Vec<String>,
}

impl Axis {
    /// An axis that reaches as far as the marks do.
    pub fn new(label: impl Into<String>, scale: Scale) -> Self {
        Self { label: label.into(), scale, ..Self::default() }
    }

    /// An axis with a row or column for each name.
    pub fn of_names(names: Vec<String>) -> Self {
        let ends = [Some(-0.6), Some(names.len() as f64 - 0.4)];
        Self { names, ends, ..Self::default() }
    }

    /// The same, starting at zero.
    pub fn with_zero(self) -> Self {
        Self { ends: [Some(0.0), self.ends[1]], ..self }
    }

    /// The same, between fixed ends.
    pub fn between(self, low: f64, high: f64) -> Self {
        Self { ends: [Some(low), Some(high)], ..self }
    }

    /// The same, in powers of ten.
    pub fn in_powers(self) -> Self {
        Self { logarithmic: true, ..self }
    }

    /// The range that holds some values, with a little room at each end that is not fixed.
    pub(super) fn range(&self, values: impl Iterator<Item = f64>) -> AxisRange {
        let even = |value: f64| if self.logarithmic { value.log10() } else { value };
        let usable = values.map(even).filter(|value| value.is_finite());
        let [least, most] = usable.fold([f64::MAX, f64::MIN], |[a, b], it| [a.min(it), b.max(it)]);
        let [least, most] = if least > most { [0.0, 1.0] } else { [least, most] };
        let [low, high] = self.ends.map(|end| end.map(even).filter(|end| end.is_finite()));
        let room = match high.unwrap_or(most) - low.unwrap_or(least) {
            width if width > 0.0 => 0.05 * width,
            _ => 0.5 * most.abs().max(f64::from(most == 0.0)),
        };
        let low = low.unwrap_or(least - room);
        let high = high.unwrap_or(most + room).max(low + (low.abs() * 1e-9).max(1e-300));
        AxisRange { low, high, logarithmic: self.logarithmic }
    }

    /// At most about `most` round values within a range, with their labels.
    pub(super) fn ticks(&self, range: AxisRange, most: usize) -> Vec<(f64, String)> {
        let most = most.max(2) as f64;
        if !self.names.is_empty() {
            let rows = range.low.ceil().max(0.0) as usize..=range.high.max(0.0) as usize;
            let shown = rows.step_by(((range.high - range.low) / most).ceil().max(1.0) as usize);
            let named = |row: usize| Some((row as f64, self.names.get(row)?.clone()));
            return shown.map_while(named).collect();
        }
        let [low, high] = [0.0, 1.0].map(|part| range.value(part));
        if range.logarithmic && range.high - range.low >= 1.5 {
            let powers = multiples(range.low, range.high, ((range.high - range.low) / most).ceil());
            return powers.map(|it| 10f64.powf(it)).map(|it| (it, self.scale.spell(it))).collect();
        }
        let (factor, unit) = self.scale.unit(high.abs().max(low.abs()));
        let whole = self.scale == Scale::Whole;
        let rough = ((high - low) * factor / most).max(f64::from(whole));
        let power = 10f64.powf(rough.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|it| it * power);
        let step = steps.into_iter().find(|&step| step >= rough).unwrap_or(10.0 * power);
        multiples(low * factor, high * factor, step)
            .map(|value| (value / factor, format!("{}{unit}", significant(value, 9))))
            .collect()
    }
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let first = (low / step - 1e-9).ceil();
    // Adding zero turns −0 into 0.
    (0..100)
        .map(move |it| (first + f64::from(it)) * step + 0.0)
        .take_while(move |&it| it <= high + 1e-9 * step)
}

/// The ends of an axis, as powers of ten if it is logarithmic.
#[derive(Clone, Copy, Debug)]
pub(super) struct AxisRange {
    low: f64,
    high: f64,
    logarithmic: bool,
}

impl AxisRange {
    /// How far along a value lies: 0 at the low end and 1 at the high one.
    #[inline]
    pub fn part(self, value: f64) -> f64 {
        let value = if self.logarithmic { value.max(f64::MIN_POSITIVE).log10() } else { value };
        (value - self.low) / (self.high - self.low)
    }

    #[inline]
    pub fn value(self, part: f64) -> f64 {
        let value = self.low + part * (self.high - self.low);
        if self.logarithmic { 10f64.powf(value) } else { value }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_in_the_unit_that_suits() {
        for (axis, values, labels) in [
            (Axis::new("", Scale::Time).with_zero(), [60.0, 21_000.0], "0 h|2 h|4 h|6 h"),
            (Axis::new("", Scale::Share), [0.71, 0.93], "70%|75%|80%|85%|90%"),
            (Axis::new("", Scale::Whole), [1.0, 3.0], "1|2|3"),
            (Axis::new("", Scale::Rate), [0.01, 0.07], "1/min|2/min|3/min|4/min"),
            (Axis::new("", Scale::Number).in_powers(), [1.0, 100.0], "1|10|100"),
            (Axis::new("", Scale::Number), [f64::NAN, 0.0], "-0.4|-0.2|0|0.2|0.4"),
        ] {
            let ticks = axis.ticks(axis.range(values.into_iter()), 5);
            assert_eq!(ticks.into_iter().map(|it| it.1).collect::<Vec<_>>().join("|"), labels);
        }
    }
}

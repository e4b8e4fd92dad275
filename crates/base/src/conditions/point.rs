//! One axis for numbers and text alike, so that every condition is an interval of integers.
//!
//! Invariant: points keep the order of numbers, and each text has a point of its own beyond them.

use indexmap::IndexSet;

use super::{Condition, Event, Value, Word};

/// A value as the index sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point(u64);

impl Point {
    /// An attribute that is not there. No interval holds it.
    pub const MISSING: Self = Self(0);
    /// Beyond every interval.
    pub const END: Self = Self(u64::MAX);
    const SIGN: u64 = 1 << 63;

    /// The point of a number. What is not a number is missing.
    #[inline]
    pub fn number(number: f64) -> Self {
        match (number + 0.0).to_bits() {
            _ if number.is_nan() => Self::MISSING,
            bits if bits & Self::SIGN == 0 => Self(bits | Self::SIGN),
            bits => Self(!bits),
        }
    }

    /// The number that it stands for, unless it is text or missing.
    #[inline]
    pub fn as_number(self) -> Option<f64> {
        let bits = if self.0 & Self::SIGN == 0 { !self.0 } else { self.0 ^ Self::SIGN };
        let number = f64::from_bits(bits);
        if number.is_nan() { None } else { Some(number) }
    }

    #[inline]
    fn word(position: usize) -> Self {
        Self(Self::number(f64::INFINITY).0 + 1 + position as u64)
    }
}

/// The points from `start` up to `end`, which is not one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    /// Its first point.
    pub start: Point,
    /// The first point after it.
    pub end: Point,
}

impl Interval {
    /// From `low` to `high`, both included. It is empty if they are reversed or no numbers.
    #[inline]
    pub fn closed(low: f64, high: f64) -> Self {
        if low <= high {
            Self { start: Point::number(low), end: Self::only(Point::number(high)).end }
        } else {
            Self { start: Point::END, end: Point::END }
        }
    }

    #[inline]
    fn only(point: Point) -> Self {
        Self { start: point, end: Point(point.0 + 1) }
    }

    /// Whether a point is in it.
    #[inline]
    pub fn contains(self, point: Point) -> bool {
        point.0.wrapping_sub(self.start.0) < self.size()
    }

    /// Whether every point of another interval is in it.
    #[inline]
    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether it shares a point with another interval.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// Its start and its end.
    #[inline]
    pub fn bounds(self) -> [Point; 2] {
        [self.start, self.end]
    }

    /// How many points it holds.
    #[inline]
    pub fn size(self) -> u64 {
        self.end.0 - self.start.0
    }

    /// Its first and last points, except one that stands for an open end.
    pub fn values(self) -> impl Iterator<Item = Point> {
        let ends = [self.start, Point(self.end.0 - 1)].into_iter();
        ends.filter(|end| !end.as_number().is_some_and(f64::is_infinite))
    }
}

/// Numbers the names of attributes and the texts that they hold. Matchers that share one can all
/// read the same row of points.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    attributes: IndexSet<Word, foldhash::fast::RandomState>,
    words: IndexSet<Word, foldhash::fast::RandomState>,
}

impl Vocabulary {
    /// Where an attribute stands in a row of points. A new name gets the next place.
    #[inline]
    pub fn column(&mut self, name: &Word) -> usize {
        self.attributes
            .get_index_of(name)
            .unwrap_or_else(|| self.attributes.insert_full(name.clone()).0)
    }

    /// The attributes so far, in the order of their columns.
    pub fn attributes(&self) -> impl ExactSizeIterator<Item = &Word> {
        self.attributes.iter()
    }

    /// The point of a value. New text gets a new one.
    #[inline]
    pub fn point(&mut self, value: &Value) -> Point {
        match value {
            Value::Number(number, _) => Point::number(*number),
            Value::Text(word) => Point::word(self.words.insert_full(word.clone()).0),
        }
    }

    /// The value at a point, unless it is missing.
    pub fn value(&self, point: Point) -> Option<Value> {
        point.as_number().map(Value::from).or_else(|| {
            let position = usize::try_from(point.0.checked_sub(Point::word(0).0)?).ok()?;
            self.words.get_index(position).cloned().map(Value::Text)
        })
    }

    /// An event as a row of points. Text that it has never seen can meet no condition, so it is missing.
    #[inline]
    pub fn row(&self, event: &Event) -> Vec<Point> {
        let point = |name| match event.get(name)? {
            Value::Number(number, _) => Some(Point::number(*number)),
            Value::Text(word) => self.words.get_index_of(word).map(Point::word),
        };
        self.attributes().map(|name| point(name).unwrap_or(Point::MISSING)).collect()
    }

    /// The points that meet a condition, unless it asks for nothing.
    #[inline]
    pub fn interval(&mut self, condition: &Condition) -> Option<Interval> {
        let [least, greatest] = match condition {
            Condition::Any => return None,
            Condition::Is(text @ Value::Text(_)) => return Some(Interval::only(self.point(text))),
            Condition::Is(Value::Number(number, _)) => [*number; 2],
            Condition::In(range) => range.extremes(),
        };
        Some(Interval::closed(least, greatest))
    }
}

//! What a subscription asks of one attribute, as people type it.
//!
//! Invariant: a range is never empty, and a condition's `Display` parses back to it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Unit, Value};
use crate::units::UnitError;

/// Text that is no condition. The message shows a spelling that works.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConditionError {
    /// An end of a range is no number.
    #[error(transparent)]
    End(#[from] UnitError),
    /// The low end is above the high one.
    #[error("{0:?} is reversed or empty. Put the lower end first, like 20..25")]
    Reversed(String),
    /// The ends are of different kinds.
    #[error("{0:?} mixes units. Give both ends one, like 30 s..2 min or 85%..100%")]
    Mixed(String),
    /// A part of a filter or event is not a name and what goes with it.
    #[error("{0:?} names no attribute. Write it like age: 20..25; city: Busan")]
    Unnamed(String),
    /// An attribute comes twice.
    #[error("{0:?} is there twice. Keep one")]
    Repeated(String),
    /// There are more attributes than the limit.
    #[error("this is over the limit of 256 attributes. Leave some out")]
    TooMany,
}

/// Numbers between two ends. An open end is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    ends: [f64; 2],
    excluded: [bool; 2],
    unit: Unit,
}

impl Range {
    /// From `low` to `high`, both included, unless that holds no number.
    #[inline]
    pub fn new(low: f64, high: f64, unit: Unit) -> Option<Self> {
        Self { ends: [low + 0.0, high + 0.0], excluded: [false; 2], unit }.checked()
    }

    #[inline]
    fn checked(self) -> Option<Self> {
        let [least, greatest] = self.extremes();
        (least <= greatest && least < f64::INFINITY && greatest > f64::NEG_INFINITY).then_some(self)
    }

    /// The low end and the high end.
    #[inline]
    pub fn ends(&self) -> [f64; 2] {
        self.ends
    }

    /// Whether each end is itself left out.
    #[inline]
    pub fn excluded(&self) -> [bool; 2] {
        self.excluded
    }

    /// How its ends are written.
    #[inline]
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The least and the greatest number in it.
    #[inline]
    pub fn extremes(&self) -> [f64; 2] {
        let [low, high] = self.ends;
        [
            if self.excluded[0] { low.next_up() } else { low },
            if self.excluded[1] { high.next_down() } else { high },
        ]
    }

    /// Reads the ends of `whole`. An empty one is open.
    fn read(whole: &str, texts: [&str; 2], excluded: [bool; 2]) -> Result<Self, ConditionError> {
        let quoted = || whole.chars().take(60).collect();
        let end = |text: &str| (!text.trim().is_empty()).then(|| Unit::read(text)).transpose();
        let (low, high) = (end(texts[0])?, end(texts[1])?);
        // Zero is the same in every unit, so it needs none.
        let mut units = low.into_iter().chain(high).filter(|&end| end != (0.0, Unit::Plain));
        let unit = units.next().unwrap_or_default().1;
        if units.any(|(_, other)| other != unit) {
            return Err(ConditionError::Mixed(quoted()));
        }
        let ends =
            [low.map_or(f64::NEG_INFINITY, |it| it.0), high.map_or(f64::INFINITY, |it| it.0)];
        let excluded = [excluded[0] && low.is_some(), excluded[1] && high.is_some()];
        Self { ends, excluded, unit }.checked().ok_or_else(|| ConditionError::Reversed(quoted()))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut texts = self.ends.map(|end| self.unit.exact(end));
        // An end that its unit cannot spell is written bare, and then both must be.
        if texts.iter().any(|text| Unit::read(text).is_ok_and(|(_, unit)| unit != self.unit)) {
            texts = self.ends.map(|end| end.to_string());
        }
        let [low, high] = [0, 1].map(|it| if self.ends[it].is_finite() { &*texts[it] } else { "" });
        let [after, before] = self.excluded.map(|excluded| if excluded { "<" } else { "" });
        f.pad(&match self.excluded {
            [true, _] if high.is_empty() => format!(">{low}"),
            [_, true] if low.is_empty() => format!("<{high}"),
            _ => format!("{low}{after}..{before}{high}"),
        })
    }
}

/// What one attribute must be.
///
/// | Text | Meets it |
/// |---|---|
/// | `20..25`, `30 s..2 min` | Both ends and all between |
/// | `..40`, `<=40`, `85%..`, `>=85%` | The end and all beyond |
/// | `<90%`, `>6 h`, `20..<30`, `20<..30` | The same without the end that is marked |
/// | `25`, `Busan`, `=<new>` | That value. After `=`, nothing is a range |
/// | nothing, `*` | Anything, a missing value too |
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Condition {
    /// Anything, or nothing at all.
    #[default]
    Any,
    /// One value.
    Is(Value),
    /// A number in a range.
    In(Range),
}

impl Condition {
    /// Whether an attribute meets it.
    #[inline]
    pub fn accepts(&self, value: Option<&Value>) -> bool {
        match (self, value) {
            (Self::Any, _) => true,
            (Self::Is(Value::Text(wanted)), Some(Value::Text(word))) => wanted == word,
            (_, Some(Value::Number(number, _))) => self.range().is_some_and(|range| {
                let [least, greatest] = range.extremes();
                (least..=greatest).contains(number)
            }),
            _ => false,
        }
    }

    /// The numbers that meet it, if it asks for a number.
    #[inline]
    pub fn range(&self) -> Option<Range> {
        match *self {
            Self::In(range) => Some(range),
            Self::Is(Value::Number(number, unit)) => Range::new(number, number, unit),
            _ => None,
        }
    }
}

impl FromStr for Condition {
    type Err = ConditionError;

    fn from_str(text: &str) -> Result<Self, ConditionError> {
        let text = text.trim();
        let after = |signs: &[&str]| signs.iter().find_map(|sign| text.strip_prefix(sign));
        let (ends, excluded) = if matches!(text, "" | "*") {
            return Ok(Self::Any);
        } else if let Some(value) = after(&["="]) {
            return Ok(Self::Is(value.into()));
        } else if let Some(high) = after(&["<=", "≤", "<"]) {
            (["", high], [false, after(&["<=", "≤"]).is_none()])
        } else if let Some(low) = after(&[">=", "≥", ">"]) {
            ([low, ""], [after(&[">=", "≥"]).is_none(), false])
        } else if let Some((low, high)) = split_at_dots(text) {
            if text[low.len()..].starts_with("...")
                && high.starts_with(|it: char| it.is_ascii_digit())
            {
                // In 0...5 the third dot could belong to either side.
                Unit::read(text)?;
            }
            let (above, below) = (low.trim().strip_suffix('<'), high.trim().strip_prefix('<'));
            ([above.unwrap_or(low), below.unwrap_or(high)], [above.is_some(), below.is_some()])
        } else {
            return Ok(Self::Is(text.into()));
        };
        let range = Range::read(text, ends, excluded)?;
        Ok(if range.ends.iter().all(|end| end.is_infinite()) { Self::Any } else { Self::In(range) })
    }
}

/// Cuts at two dots, or at three, or at the ellipsis that a spreadsheet corrects those to.
fn split_at_dots(text: &str) -> Option<(&str, &str)> {
    match text.as_bytes().array_windows().position(|pair| pair == b"..") {
        Some(at) => Some((&text[..at], text[at..].strip_prefix("...").unwrap_or(&text[at + 2..]))),
        None => text.split_once('…'),
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.pad(""),
            Self::In(range) => range.fmt(f),
            Self::Is(value) => {
                let text = value.to_string();
                let is_plain = !text.starts_with('=') && matches!(text.parse(), Ok(Self::Is(_)));
                f.pad(&if is_plain { text } else { format!("={text}") })
            }
        }
    }
}

impl TryFrom<String> for Condition {
    type Error = ConditionError;

    fn try_from(text: String) -> Result<Self, ConditionError> {
        text.parse()
    }
}

impl From<Condition> for String {
    fn from(condition: Condition) -> Self {
        condition.to_string()
    }
}

//! What an attribute can hold: a number with its unit, or text.
//!
//! Invariant: a value's `Display` parses back to an equal value.

use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::{
    items::composed,
    units::{Seconds, Share, UnitError, parse_number, significant},
};

/// Text that compares without regard to letter case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Word(Arc<str>);

impl Word {
    /// The text as it was written.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    #[inline]
    fn folded(&self) -> impl Iterator<Item = char> {
        self.0.chars().flat_map(char::to_lowercase)
    }
}

impl<T: AsRef<str>> From<T> for Word {
    fn from(text: T) -> Self {
        Self(composed(text.as_ref().trim()).into())
    }
}

impl From<Word> for String {
    fn from(word: Word) -> Self {
        word.as_str().to_owned()
    }
}

impl PartialEq for Word {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.folded().eq(other.folded())
    }
}

impl Eq for Word {}

impl Hash for Word {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folded().for_each(|character| character.hash(state));
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// How a number is written. It has no part in matching: `2 min` is 120, and `85%` is 0.85.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// A bare number.
    #[default]
    Plain,
    /// A fraction, written as a percentage.
    Percent,
    /// Seconds, written in the unit of time that suits.
    Time,
}

impl Unit {
    /// Reads `12`, `0,5`, `85%` or `1 h 30 min`.
    pub fn read(text: &str) -> Result<(f64, Self), UnitError> {
        let text = text.trim();
        let has_digit = text.contains(|it: char| it.is_ascii_digit());
        let (number, unit) = if let Some(percent) = text.strip_suffix('%') {
            // Moving the point in the text keeps 72.5% the same number as 0.725.
            (parse_number(&format!("{}e-2", parse_number(percent)?))?, Self::Percent)
        } else if has_digit && (text.contains(':') || text.ends_with(char::is_alphabetic)) {
            // Text that is not a duration is probably a mistyped number, so report that error.
            let seconds = text.parse().map(|Seconds(it)| it).or_else(|_| parse_number(text))?;
            (seconds, Self::Time)
        } else {
            (parse_number(text)?, Self::Plain)
        };
        // Adding zero makes −0 the same as 0.
        Ok((number + 0.0, unit))
    }

    /// Writes a number so that [`read`](Self::read) gives it back.
    pub fn exact(self, number: f64) -> String {
        let written = match self {
            Self::Plain => return number.to_string(),
            Self::Percent => format!("{}%", significant(number * 100.0, 15)),
            Self::Time => Seconds(number).exact(),
        };
        if Self::read(&written) == Ok((number, self)) { written } else { number.to_string() }
    }

    /// Writes a number for reading only.
    pub fn rounded(self, number: f64) -> String {
        match self {
            _ if number.is_infinite() => "unbounded".to_owned(),
            Self::Plain => significant(number, 4),
            Self::Percent => Share(number).to_string(),
            Self::Time => Seconds(number).to_string(),
        }
    }
}

/// One attribute of an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Value {
    /// A number, a share or a duration.
    Number(f64, Unit),
    /// Anything else.
    Text(Word),
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number, Unit::Plain)
    }
}

impl From<&str> for Value {
    /// Reads a number if it can, and keeps the text otherwise. A whole number that a float would
    /// round, such as a long account number, stays text so that it differs from its neighbours.
    fn from(text: &str) -> Self {
        let digits = text.trim().trim_start_matches('0');
        let is_long = digits.len() > 15 && digits.bytes().all(|it| it.is_ascii_digit());
        match Unit::read(text) {
            Ok((number, unit)) if !is_long || number.to_string() == digits => {
                Self::Number(number, unit)
            }
            _ => Self::Text(text.into()),
        }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Value> for String {
    fn from(value: Value) -> Self {
        value.to_string()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number, unit) => f.pad(&unit.exact(*number)),
            Self::Text(word) => word.fmt(f),
        }
    }
}

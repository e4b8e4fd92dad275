//! How an attribute of a case gets its value, as people type it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use slackline_base::{
    conditions::{Condition, ConditionError, Unit, Value},
    units::{Share, UnitError},
};

use super::ROUNDING;

/// A value, a distribution of values, or an amount to add. It keeps the text that it was read from.
///
/// | Text | Gives |
/// |---|---|
/// | `3`, `video` | That value |
/// | `video (60%) \| text \| audio` | One of these. Those without a share divide the rest |
/// | `0..10` | Any number between the ends, all alike |
/// | `30 ± 8`, `30 +- 8` | A normal number with this mean and standard deviation |
/// | `+1`, `-0.5` | So much more or less than before, or than 0 |
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Draw {
    text: String,
    law: AttributeLaw,
}

/// What a [`Draw`] means.
#[derive(Clone, Debug, PartialEq)]
pub enum AttributeLaw {
    /// Values with their probabilities, which add up to 1.
    OneOf(Vec<(Value, f64)>),
    /// Uniform between two numbers.
    Between(f64, f64),
    /// Normal, by mean and standard deviation.
    Normal(f64, f64),
    /// The value so far, plus this much.
    Add(f64),
}

/// Text that is no [`Draw`]. The message shows a spelling that works.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DrawError {
    /// A part that should be a number is not.
    #[error(transparent)]
    Number(#[from] UnitError),
    /// A range is not one.
    #[error(transparent)]
    Range(#[from] ConditionError),
    /// There is no value, or a range is open.
    #[error("{0:?} gives no value. Write it like 3, 0..10, 30 ± 8, +1 or video (60%) | text")]
    Vague(String),
    /// The shares of a list are too much or too little.
    #[error("the shares in {0:?} do not add up to 100%. Correct them, or leave one out")]
    Shares(String),
}

impl Draw {
    /// What it means.
    pub(crate) fn law(&self) -> &AttributeLaw {
        &self.law
    }
}

impl FromStr for Draw {
    type Err = DrawError;

    fn from_str(text: &str) -> Result<Self, DrawError> {
        let (text, number) = (text.trim(), |text| Unit::read(text).map(|(number, _)| number));
        let law = if text.contains('|') {
            list(text)?
        } else if let Some((mean, sd)) =
            ["±", "+-", "+/-"].iter().find_map(|it| text.split_once(it))
        {
            AttributeLaw::Normal(number(mean)?, number(sd)?.abs())
        } else if let Some(rest) = text.strip_prefix(['+', '-']).filter(|it| !it.contains("..")) {
            AttributeLaw::Add(if text.starts_with('+') { number(rest)? } else { -number(rest)? })
        } else {
            match text.parse()? {
                Condition::Is(value) => AttributeLaw::OneOf(vec![(value, 1.0)]),
                Condition::In(range) if (range.ends()[1] - range.ends()[0]).is_finite() => {
                    AttributeLaw::Between(range.extremes()[0], range.extremes()[1])
                }
                _ => return Err(DrawError::Vague(text.to_owned())),
            }
        };
        Ok(Self { text: text.to_owned(), law })
    }
}

fn list(text: &str) -> Result<AttributeLaw, DrawError> {
    let entry = |entry: &str| {
        let entry = entry.trim();
        let bare = entry.strip_suffix(')').and_then(|it| it.rsplit_once('('));
        let split = bare.or(entry.rsplit_once(' '));
        match split.filter(|(_, share)| share.len() > 1 && share.ends_with('%')) {
            _ if entry.is_empty() => Err(DrawError::Vague(text.to_owned())),
            Some((value, share)) => Ok((Value::from(value), Some(share.parse::<Share>()?.0))),
            None => Ok((Value::from(entry), None)),
        }
    };
    let entries = text.split('|').map(entry).collect::<Result<Vec<_>, _>>()?;
    let stated: f64 = entries.iter().filter_map(|(_, share)| *share).sum();
    let unstated = entries.iter().filter(|(_, share)| share.is_none()).count();
    let total = if unstated > 0 { stated.max(1.0) } else { stated };
    if (total - 1.0).abs() > ROUNDING {
        return Err(DrawError::Shares(text.to_owned()));
    }
    let rest = (total - stated) / unstated.max(1) as f64;
    let shares = entries.into_iter().map(|(value, share)| (value, share.unwrap_or(rest) / total));
    Ok(AttributeLaw::OneOf(shares.filter(|(_, share)| *share > 0.0).collect()))
}

impl fmt::Display for Draw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl TryFrom<String> for Draw {
    type Error = DrawError;

    fn try_from(text: String) -> Result<Self, DrawError> {
        text.parse()
    }
}

impl From<Draw> for String {
    fn from(draw: Draw) -> Self {
        draw.text
    }
}

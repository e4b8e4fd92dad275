//! Rows of figures that keep their values, so that they sort and export exactly.

use std::{cmp::Ordering, fmt};

use slackline_base::estimate::Estimate;

use super::Scale;

/// Rows under headings.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// One for each column.
    pub headings: Vec<String>,
    /// Each has a cell for each column.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table of these rows.
    pub fn new<const N: usize>(
        title: impl Into<String>,
        headings: [&str; N],
        rows: impl IntoIterator<Item = [Cell; N]>,
    ) -> Self {
        let rows = rows.into_iter().map(Vec::from).collect();
        Self { title: title.into(), headings: headings.map(String::from).into(), rows }
    }

    /// Leaves out the last column.
    pub fn drop_last_column(&mut self) {
        self.headings.pop();
        self.rows.iter_mut().for_each(|row| row.truncate(self.headings.len()));
    }
}

/// What is in one place of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    /// There is no such figure.
    #[default]
    Empty,
    /// Words.
    Text(String),
    /// An exact figure.
    Number(f64, Scale),
    /// A figure with its interval.
    Estimate(Estimate, Scale),
    /// A difference with its interval, written with its sign.
    Change(Estimate, Scale),
}

impl Cell {
    /// An estimate that may not exist.
    pub fn estimate(estimate: Option<Estimate>, scale: Scale) -> Self {
        estimate.map_or(Self::Empty, |it| Self::Estimate(it, scale))
    }

    /// Its figure and what that measures, if it has one.
    #[inline]
    pub fn figure(&self) -> Option<(f64, Scale)> {
        match *self {
            Self::Empty | Self::Text(_) => None,
            Self::Number(value, scale) => Some((value, scale)),
            Self::Estimate(it, scale) | Self::Change(it, scale) => Some((it.value, scale)),
        }
    }

    /// The order for sorting: words alphabetically, and then figures by size.
    #[inline]
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self, other, self.figure(), other.figure()) {
            (Self::Text(a), Self::Text(b), ..) => {
                a.chars().flat_map(char::to_lowercase).cmp(b.chars().flat_map(char::to_lowercase))
            }
            (.., Some(a), Some(b)) => a.0.total_cmp(&b.0),
            (.., a, b) => a.is_some().cmp(&b.is_some()),
        }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("–"),
            Self::Text(text) => f.write_str(text),
            Self::Number(value, scale) => f.write_str(&scale.spell(*value)),
            Self::Estimate(it, Scale::Share) => f.write_str(&it.as_share()),
            Self::Estimate(it, Scale::Time) => f.write_str(&it.as_time()),
            Self::Estimate(it, _) => f.write_str(&it.as_number()),
            Self::Change(Estimate { value: 0.0, .. }, _) => f.write_str("none"),
            &Self::Change(it @ Estimate { value, low, high }, scale) => {
                let size = if value < 0.0 {
                    Estimate { value: -value, low: -high, high: -low }
                } else {
                    it
                };
                let sign = if value < 0.0 { '−' } else { '+' };
                match scale {
                    Scale::Share => write!(f, "{sign}{}", size.as_change_of_share()),
                    _ => write!(f, "{sign}{}", Self::Estimate(size, scale)),
                }
            }
        }
    }
}

//! Numbers of markings, which may be astronomical.

use std::{fmt, iter::Sum, ops::Add};

use serde::Serialize;

/// How many there are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Count {
    /// An exact count.
    Exact(u64),
    /// A count that does not fit in 64 bits, rounded to a float.
    About(f64),
}

impl Count {
    /// None at all.
    pub const ZERO: Self = Self::Exact(0);
    /// Just one.
    pub const ONE: Self = Self::Exact(1);

    /// The count as a float.
    fn roughly(self) -> f64 {
        match self {
            Self::Exact(count) => count as f64,
            Self::About(count) => count,
        }
    }

    /// The count followed by a noun: "1 state", "2,546,432 states".
    pub fn of(self, noun: &str) -> String {
        format!("{self} {noun}{}", if self == Self::ONE { "" } else { "s" })
    }
}

impl Add for Count {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Exact(a), Self::Exact(b)) if a.checked_add(b).is_some() => Self::Exact(a + b),
            _ => Self::About(self.roughly() + other.roughly()),
        }
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exact(count) => {
                let mut digits = count.to_string();
                (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
                f.pad(&digits)
            }
            Self::About(f64::INFINITY) => f.pad("over 1e308"),
            Self::About(count) => write!(f, "about {count:.3e}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_until_they_say_otherwise() {
        let texts = [0, 999, 1000, 2_546_432].map(|count| Count::Exact(count).to_string());
        assert_eq!(texts, ["0", "999", "1,000", "2,546,432"]);
        assert_eq!((Count::Exact(u64::MAX) + Count::ONE).to_string(), "about 1.845e19");
    }
}

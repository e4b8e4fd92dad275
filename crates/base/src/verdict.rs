//! Whether a goal is met, and the doubts that keep an answer from saying so.
//!
//! Invariant: [`Verdict::judge`] is the only place where figures and doubts become a verdict, so the
//! window, the command line, reports and watches cannot disagree.

use std::{collections::HashSet, fmt};

use serde::{Deserialize, Serialize};

use crate::items::{Id, is_default};

/// Whether a model meets its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The whole interval is at or above the target.
    Met,
    /// The target is inside the interval.
    Open,
    /// The whole interval is below the target.
    Missed,
    /// The figures rest on something that is known not to be so. See the [`Doubt`]s.
    Unknown,
}

impl Verdict {
    /// The verdict on a model. `by_figures` is what its figures alone say, or none if it has no goal.
    pub fn judge(by_figures: Option<Self>, doubts: &[Doubt]) -> Option<Self> {
        by_figures.map(|verdict| if doubts.is_empty() { verdict } else { Self::Unknown })
    }

    /// What an interval from `low` to `high` says of a share that should reach `target`.
    pub fn of_interval(low: f64, high: f64, target: f64) -> Self {
        if low >= target {
            Self::Met
        } else if high < target {
            Self::Missed
        } else {
            Self::Open
        }
    }

    /// The verdict, to follow "Target 90%: ".
    pub fn words(self) -> &'static str {
        match self {
            Self::Open => "too close to call",
            other => other.name(),
        }
    }

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Met => "met",
            Self::Open => "too close",
            Self::Missed => "not met",
            Self::Unknown => "unknown",
        }
    }
}

impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Something that an answer rests on and that is known not to be so.
///
/// A model saves the doubts that its import or its fit raised. Others, such as those of
/// placeholders, are worked out from the model each time, and end when their cause does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Doubt {
    /// What kind of doubt it is.
    pub cause: Cause,
    /// The node, job or pool that it is about, or none for the whole model. It ends with that element.
    #[serde(default, skip_serializing_if = "is_default")]
    pub element: Option<Id>,
    /// What is not so, in a sentence that names the element.
    pub reason: String,
    /// What to do about it, in a sentence.
    pub remedy: String,
    /// Whether the user has looked into it and accepts the model as it is. It then no longer counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checked: bool,
}

/// Where a doubt comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cause {
    /// A number is a stand-in that nobody has set.
    Placeholder,
    /// A part of an imported file changes the result and is not simulated.
    LeftOut,
    /// The model does not reproduce the log, runs or traces that it was fitted to.
    PoorFit,
    /// The log, runs or traces cover only a part of the model, or are not of its usual work.
    PartialEvidence,
    /// The model does not say whether the cases that reach an end are done or have failed.
    UnstatedOutcome,
    /// The run stopped before it settled.
    Unsettled,
}

impl Doubt {
    /// A doubt about a whole model.
    pub fn new(cause: Cause, reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause, element: None, reason: reason.into(), remedy: remedy.into(), checked: false }
    }

    /// The same doubt, about one element of the model.
    pub fn about(self, element: &Id) -> Self {
        Self { element: Some(element.clone()), ..self }
    }

    /// The doubts that still count, of those that a model has `saved` and those just `found` in it.
    /// A doubt ends when it is checked, or when its element no longer `exists`.
    pub fn remaining(
        saved: &[Self],
        found: impl IntoIterator<Item = Self>,
        exists: impl Fn(&Id) -> bool,
    ) -> Vec<Self> {
        let mut doubts: Vec<Self> = saved.to_vec();
        doubts.retain(|doubt| doubt.element.as_ref().is_none_or(&exists));
        doubts.extend(found);
        Self::drop_checked(&mut doubts, saved);
        doubts
    }

    /// Removes the doubts that are marked as checked among a model's `saved` ones.
    pub fn drop_checked(doubts: &mut Vec<Self>, saved: &[Self]) {
        let checked = saved.iter().filter(|doubt| doubt.checked);
        let checked: HashSet<_> = checked.map(Self::identity).collect();
        doubts.retain(|doubt| !checked.contains(&doubt.identity()));
    }

    /// Marks some doubts as checked among a model's `saved` ones, and adds those that are not there.
    pub fn mark_checked(mut doubts: Vec<Self>, saved: &mut Vec<Self>) {
        doubts.iter_mut().for_each(|doubt| doubt.checked = true);
        Self::drop_checked(saved, &doubts);
        saved.append(&mut doubts);
    }

    /// Makes all of a model's `saved` doubts count again. A doubt that is worked out afresh each
    /// time was saved only to record that it was checked, so it is removed.
    pub fn reopen(saved: &mut Vec<Self>) {
        let is_worked_out = |doubt: &Self| {
            matches!(doubt.cause, Cause::Placeholder | Cause::UnstatedOutcome | Cause::Unsettled)
        };
        saved.retain(|doubt| !(doubt.checked && is_worked_out(doubt)));
        saved.iter_mut().for_each(|doubt| doubt.checked = false);
    }

    /// What makes two doubts the same one.
    fn identity(&self) -> (Cause, Option<&Id>, &str) {
        (self.cause, self.element.as_ref(), &self.reason)
    }
}

/// The first of some doubts in words, and how many more there are. None if there are none.
pub fn summarize(doubts: &[Doubt]) -> Option<String> {
    let (first, others) = doubts.split_first()?;
    Some(match others.len() {
        0 => first.to_string(),
        1 => format!("{first} There is 1 more doubt."),
        more => format!("{first} There are {more} more doubts."),
    })
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.reason, self.remedy)
    }
}

//! Watches: subscriptions to results.
//!
//! Invariant: a reading raises at most one alert, that of the most specific watch that it meets.

use std::fmt;

use serde::{Deserialize, Serialize};
use slackline_base::{
    conditions::{Condition, Filter, Unit, Value, Vocabulary, Word},
    items::{Id, Items, is_default, item, label},
    reading::{Measure, Reading},
};

use super::Matcher;

/// A subscription to a result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Watch {
    /// Its id.
    #[serde(default)]
    pub id: Id,
    /// What to call it. Without a name it describes itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// What it looks at.
    pub measure: Measure,
    /// The name or id of the one element that it looks at. Empty for any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub of: String,
    /// The values at which it fires.
    pub when: Condition,
    /// The one scenario that it looks at. Empty for the model and all its scenarios.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scenario: String,
}

item!(Watch, "watch");

impl Watch {
    /// Its name on one line, or else what it does.
    pub fn label(&self) -> String {
        label(&self.name, &Id::from(self.to_string()))
    }

    /// Refuses a condition that its measure could only meet by mistake.
    pub fn check(&self) -> Result<(), &'static str> {
        let Some(range) = self.when.range() else {
            return Err("a watch needs a range of numbers, like 85%..100% or >6 h");
        };
        let is_share = |end: &f64| end.is_infinite() || (0.0..=1.0).contains(end);
        match (self.measure.unit(), range.unit()) {
            (Unit::Percent, unit) if unit == Unit::Time || !range.ends().iter().all(is_share) => {
                Err("a share runs from 0% to 100%. Write it like 85%..100% or <0.9")
            }
            (Unit::Time, Unit::Percent) => Err("a time is no share. Write it like >6 h"),
            (Unit::Plain, Unit::Time) => Err("a load is no time. Write it like >0.8"),
            _ => Ok(()),
        }
    }

    /// Whether it looks at a reading, whatever the value.
    pub fn looks_at(&self, reading: &Reading) -> bool {
        let is = |wanted: &str, text: &str| {
            wanted.trim().is_empty() || Word::from(wanted) == text.into()
        };
        self.measure == reading.measure
            && (is(&self.of, reading.element.as_str()) || is(&self.of, &reading.name))
            && is(&self.scenario, reading.scenario.as_deref().unwrap_or_default())
    }

    /// Its filters: one for any element, or else one for the id and one for the name.
    fn filters(&self) -> impl Iterator<Item = Filter> {
        let is = |text: &str| match text.trim() {
            "" => Condition::Any,
            text => Condition::Is(Value::Text(text.into())),
        };
        let keys = if self.of.trim().is_empty() { &["id"][..] } else { &["id", "name"] };
        keys.iter().map(move |&key| {
            Filter::from_iter([
                ("measure", is(self.measure.label())),
                ("value", self.when.clone()),
                (key, is(&self.of)),
                ("scenario", is(&self.scenario)),
            ])
        })
    }
}

/// A reading, and the most specific watch that it met.
#[derive(Clone, Debug, PartialEq)]
pub struct Alert {
    /// The watch.
    pub watch: Watch,
    /// The reading.
    pub reading: Reading,
}

impl fmt::Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (watch: {})", self.reading, self.watch.label())
    }
}

pub(super) fn alerts(
    watches: &Items<Watch>,
    readings: impl Iterator<Item = Reading>,
) -> Vec<Alert> {
    if watches.is_empty() {
        return Vec::new();
    }
    let (owners, filters): (Vec<&Watch>, Vec<Filter>) =
        watches.iter().flat_map(|watch| watch.filters().map(move |it| (watch, it))).unzip();
    let mut vocabulary = Vocabulary::default();
    let matcher = Matcher::new(&filters, &mut vocabulary);
    let alert = |reading: Reading| {
        let best = matcher.best(&vocabulary.row(&reading.event()))?;
        Some(Alert { watch: owners[best].clone(), reading })
    };
    readings.filter_map(alert).collect()
}

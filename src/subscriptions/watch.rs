//! Watches: subscriptions to results.
//!
//! Invariant: a reading raises at most one alert, that of the most specific watch that it meets.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Condition, Event, Filter, Matcher, Unit, Value, Vocabulary};
use crate::items::{Id, Items, is_default, item, label};

/// A figure of a result that can be watched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Measure {
    /// The share of its time that a pool, or a pipeline's resource, is busy.
    #[default]
    Utilization,
    /// The share of a workflow's cases that meet its deadline.
    ShareWithinDeadline,
    /// A workflow's mean case time.
    MeanTime,
    /// The time that half of its cases keep to.
    MedianTime,
    /// The time that 90% of its cases keep to.
    P90Time,
    /// The time that 99% of its cases keep to.
    P99Time,
    /// How long cases wait for an activity on average.
    MeanWait,
    /// When a pipeline's last job ends.
    Finish,
    /// When one job ends.
    JobEnd,
    /// The load of a deployment's node.
    NodeLoad,
    /// The load of one of its objects.
    ObjectLoad,
    /// The load of one of its links.
    LinkLoad,
}

impl Measure {
    /// Every measure.
    pub const ALL: [Self; 12] = [
        Self::Utilization,
        Self::ShareWithinDeadline,
        Self::MeanTime,
        Self::MedianTime,
        Self::P90Time,
        Self::P99Time,
        Self::MeanWait,
        Self::Finish,
        Self::JobEnd,
        Self::NodeLoad,
        Self::ObjectLoad,
        Self::LinkLoad,
    ];

    /// What people call it, what has one, and how it is written.
    fn facts(self) -> (&'static str, &'static str, Unit) {
        match self {
            Self::Utilization => ("Utilization", "pool", Unit::Percent),
            Self::ShareWithinDeadline => ("Share within deadline", "workflow", Unit::Percent),
            Self::MeanTime => ("Mean time", "workflow", Unit::Time),
            Self::MedianTime => ("Median time", "workflow", Unit::Time),
            Self::P90Time => ("90th percentile", "workflow", Unit::Time),
            Self::P99Time => ("99th percentile", "workflow", Unit::Time),
            Self::MeanWait => ("Mean wait", "activity", Unit::Time),
            Self::Finish => ("Finish", "pipeline", Unit::Time),
            Self::JobEnd => ("Job end", "job", Unit::Time),
            Self::NodeLoad => ("Node load", "node", Unit::Plain),
            Self::ObjectLoad => ("Object load", "object", Unit::Plain),
            Self::LinkLoad => ("Link load", "link", Unit::Plain),
        }
    }

    /// What people call it.
    pub fn label(self) -> &'static str {
        self.facts().0
    }

    /// The kind of element that has one.
    pub fn subject(self) -> &'static str {
        self.facts().1
    }

    /// How its values are written.
    pub fn unit(self) -> Unit {
        self.facts().2
    }
}

/// One figure of one result.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// What was measured.
    pub measure: Measure,
    /// The id of what it was measured on: an element, or the model itself.
    pub element: Id,
    /// That element's name.
    pub name: String,
    /// Seconds, a fraction or a load. A time that grows without end is infinite.
    pub value: f64,
    /// The scenario that gave it, unless the model itself did.
    pub scenario: Option<String>,
}

impl Reading {
    /// A reading of the model itself.
    pub fn new(
        measure: Measure,
        element: impl Into<Id>,
        name: impl Into<String>,
        value: f64,
    ) -> Self {
        Self { measure, element: element.into(), name: name.into(), value, scenario: None }
    }

    /// The same reading, as one of a scenario.
    pub fn in_scenario(self, name: impl Into<String>) -> Self {
        Self { scenario: Some(name.into()), ..self }
    }

    fn event(&self) -> Event {
        let text = |text: &str| Value::Text(text.into());
        let always = [
            ("measure", text(self.measure.label())),
            ("value", self.value.into()),
            ("id", text(self.element.as_str())),
            ("name", text(&self.name)),
        ];
        always
            .into_iter()
            .chain(self.scenario.as_deref().map(|it| ("scenario", text(it))))
            .collect()
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.measure.unit().rounded(self.value);
        write!(f, "{} of {} is {value}", self.measure.label(), self.name)?;
        self.scenario.iter().try_for_each(|scenario| write!(f, " in scenario {scenario}"))
    }
}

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

impl fmt::Display for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.of.trim() {
            "" => write!(f, "{} of any {}", self.measure.label(), self.measure.subject())?,
            of => write!(f, "{} of {of}", self.measure.label())?,
        }
        if let Some(range) = self.when.range() {
            let [low, high] = range.ends().map(|end| self.measure.unit().exact(end));
            match (range.ends().map(f64::is_finite), range.excluded()) {
                ([false, _], [_, true]) => write!(f, " below {high}")?,
                ([false, _], _) => write!(f, " at most {high}")?,
                ([_, false], [true, _]) => write!(f, " above {low}")?,
                ([_, false], _) => write!(f, " at least {low}")?,
                _ if low == high => write!(f, " exactly {low}")?,
                _ => write!(f, " from {low} to {high}")?,
            }
        }
        match self.scenario.trim() {
            "" => Ok(()),
            scenario => write!(f, " in scenario {scenario}"),
        }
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

//! Results as events: one reading for each figure of each element.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::conditions::{Event, Unit, Value};
use crate::items::Id;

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

    /// Its label, the kind of element that has it, and the unit of its values.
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

    /// The reading as a sentence, whose `verb` is "is" or "was".
    pub fn told(&self, verb: &str) -> String {
        let (measure, value) = (self.measure.label(), self.measure.unit().rounded(self.value));
        let scenario = self.scenario.as_ref().map(|name| format!(" in scenario {name}"));
        format!("{measure} of {} {verb} {value}{}", self.name, scenario.unwrap_or_default())
    }

    /// The reading as an event, which the conditions of watches are matched against.
    pub fn event(&self) -> Event {
        let text = |text: &str| Value::Text(text.into());
        let always = [
            ("measure", text(self.measure.label())),
            ("value", self.value.into()),
            ("id", text(self.element.as_str())),
            ("name", text(&self.name)),
        ];
        let scenario = self.scenario.as_deref().map(|name| ("scenario", text(name)));
        always.into_iter().chain(scenario).collect()
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.told("is"))
    }
}

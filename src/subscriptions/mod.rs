//! The interval index, the broker and watches.
//!
//! A [`Filter`] asks for a [`Condition`] on each of some attributes, and an [`Event`] gives a
//! [`Value`] for each. Matches always come most specific first, and the earlier on a tie.

mod attributes;
mod condition;
mod coverage;
mod matcher;
mod point;
mod specificity;
mod value;
mod watch;

pub use attributes::{Attributes, Event, Filter};
pub use condition::{Condition, ConditionError, Range};
pub use coverage::Coverage;
pub use matcher::Matcher;
pub use point::{Interval, Point, Vocabulary};
use serde::{Deserialize, Serialize};
pub use specificity::Specificity;
pub use value::{Unit, Value, Word};
pub use watch::{Alert, Measure, Reading, Watch};

use crate::items::{Id, Items, item};

/// Someone who wants to hear of the events that meet a filter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subscription {
    /// Who subscribes.
    #[serde(default)]
    pub id: Id,
    /// To what.
    #[serde(default, skip_serializing_if = "Filter::is_empty")]
    pub when: Filter,
}

item!(Subscription, "subscription");

/// The subscriptions and watches of a project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subscriptions {
    /// Subscriptions to results.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub watches: Items<Watch>,
    /// Subscriptions to events.
    #[serde(default, skip_serializing_if = "Items::is_empty")]
    pub subscribers: Items<Subscription>,
}

impl Subscriptions {
    /// Publishes the readings of a result to the watches. Returns the alerts, in the readings' order.
    pub fn alerts(&self, readings: impl IntoIterator<Item = Reading>) -> Vec<Alert> {
        watch::alerts(&self.watches, readings.into_iter())
    }
}

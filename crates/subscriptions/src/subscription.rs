//! The subscriptions that a project holds.

use serde::{Deserialize, Serialize};
use slackline_base::{
    conditions::Filter,
    items::{Id, Items, item},
    reading::Reading,
};

use crate::{Alert, Watch, watch};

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
    /// The most subscribers that a project holds.
    pub const MAX: usize = 1_000_000;

    /// Publishes the readings of a result to the watches. Returns the alerts, in the readings' order.
    pub fn alerts(&self, readings: impl IntoIterator<Item = Reading>) -> Vec<Alert> {
        watch::alerts(&self.watches, readings.into_iter())
    }
}

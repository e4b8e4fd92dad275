//! Who does the work.

use serde::{Deserialize, Serialize};
use slackline_base::items::{Id, is_default, item, labelled};

/// Identical servers that take work first come, first served.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pool {
    /// Its id within the project.
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// How many servers it has.
    pub servers: u32,
    /// What one server costs for an hour.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cost_per_hour: f64,
    /// When it is on duty. Without one, always.
    #[serde(default, skip_serializing_if = "is_default")]
    pub calendar: Option<Id>,
    /// Whether its number of servers is a stand-in that nobody has set yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub placeholder: bool,
    /// Whether the search for a staffing leaves it as it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub locked: bool,
    /// The fewest servers that the search may give it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_least: Option<u32>,
    /// The most servers that the search may give it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_most: Option<u32>,
}

item!(Pool, "pool");
labelled!(Pool);

impl Pool {
    /// The most servers that a pool may have.
    pub const MAX_SERVERS: u32 = 1_000_000;

    /// Whether its numbers are within the limits.
    pub fn is_in_range(&self) -> bool {
        self.servers <= Self::MAX_SERVERS && (0.0..=1e15).contains(&self.cost_per_hour)
    }

    /// A pool that costs nothing.
    pub fn new(name: &str, servers: u32) -> Self {
        Self {
            id: Id::default(),
            name: name.to_owned(),
            servers,
            cost_per_hour: 0.0,
            calendar: None,
            placeholder: false,
            locked: false,
            at_least: None,
            at_most: None,
        }
    }
}

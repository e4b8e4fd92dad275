//! The interval index and the broker.

use serde::{Deserialize, Serialize};

/// The subscriptions and watches of a project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subscriptions {}

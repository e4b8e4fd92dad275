//! Events on the edge of an activity.

use serde::{Deserialize, Serialize};
use slackline_base::{
    items::{Id, is_default},
    random::Distribution,
    units::Share,
};

/// Something that may happen while a case is at an activity, sub-process or call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Boundary {
    /// The node it is attached to.
    pub on: Id,
    /// Whether it ends that node's work. If not, its path runs beside the usual one.
    pub interrupts: bool,
    /// The share of visits in which it can happen.
    pub probability: Share,
    /// How long after the case gets there. Without a time, it happens as the work ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: Option<Distribution>,
}

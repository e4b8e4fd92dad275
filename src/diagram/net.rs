//! The picture of a net.

use super::Diagram;
use crate::petri::Net;

/// Its figures and connectors.
pub fn diagram(_: &Net) -> Diagram {
    Diagram::default()
}

/// Lays out whatever has no position.
pub fn place_missing(_: &mut Net) {}

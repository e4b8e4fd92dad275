//! The picture of a deployment.

use super::Diagram;
use crate::load::Deployment;

/// Its figures and connectors.
pub fn diagram(_: &Deployment) -> Diagram {
    Diagram::default()
}

/// Lays out whatever has no position.
pub fn place_missing(_: &mut Deployment) {}

//! The picture of a pipeline.

use super::Diagram;
use crate::pipeline::Pipeline;

/// Its figures and connectors.
pub fn diagram(_: &Pipeline) -> Diagram {
    Diagram::default()
}

/// Lays out whatever has no position.
pub fn place_missing(_: &mut Pipeline) {}

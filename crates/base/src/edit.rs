//! What the edits of every kind of model share: why one is refused, and the limits of the canvas.

use emath::Pos2;

use crate::items::{Id, Item, Items};

/// Why an edit was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// It names something that is not there.
    #[error("\"{0}\" is no longer in the project")]
    Missing(Id),
    /// It breaks a rule.
    #[error("{0}")]
    Refused(&'static str),
    /// It breaks a rule, and the message names the parts that are involved.
    #[error("{0}")]
    Invalid(String),
}

/// The item that an edit names, to change.
pub fn find<'a, T: Item>(items: &'a mut Items<T>, id: &Id) -> Result<&'a mut T, EditError> {
    items.get_mut(id).ok_or_else(|| EditError::Missing(id.clone()))
}

/// Refuses what a file could not hold, so that whatever is saved opens again.
pub fn require(in_range: bool) -> Result<(), EditError> {
    if in_range {
        Ok(())
    } else {
        Err(EditError::Refused("That number is too large, or below zero"))
    }
}

/// Whether a point is within the canvas, which reaches 100,000,000 from its origin.
pub fn is_on_canvas(point: Pos2) -> bool {
    point.x.abs() <= 1e8 && point.y.abs() <= 1e8
}

//! What if: scenarios side by side, and parameters swept over a range.
//!
//! Invariant: the variations of one question all see the same random numbers, so what differs
//! between their answers is their changes and not their luck.

mod compare;
mod contour;
mod knob;
mod measure;
mod sweep;

pub use compare::Comparison;
pub use knob::Knob;
pub use measure::{Effort, Figure, Measured};
pub use sweep::{Range, Sweep};

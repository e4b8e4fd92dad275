//! What if: scenarios side by side, and parameters swept over a range.
//!
//! Invariant: the variations of one question all see the same random numbers, so what differs
//! between their answers is their changes and not their luck.

mod comparison;
mod contour;
mod measure;
mod parameter;
mod sweep;

pub use comparison::{ComparedScenario, ScenarioComparison};
pub use measure::{KeyFigure, Measured, Thoroughness};
pub use parameter::Parameter;
pub use sweep::{Sweep, SweepRange};

//! What the engines say about a workflow: in words, as marks on its diagram, and as exhibits.

mod advice;
mod checks;
mod findings;
mod overlay;
mod prediction;
mod readings;
mod results;
pub mod versions;

pub use advice::{Aim, StaffingAdvice};
pub use checks::ChecksAndLoads;
pub use findings::findings;
pub use overlay::OverlayKind;
pub use prediction::Prediction;
pub use results::SimulationResults;

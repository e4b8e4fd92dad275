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
pub use checks::Answer;
pub use findings::findings;
pub use overlay::View;
pub use prediction::Prediction;
pub use results::Results;

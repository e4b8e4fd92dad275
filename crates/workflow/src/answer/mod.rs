//! What the engines say about a workflow: in words, as marks on its diagram, and as exhibits.

mod advice;
mod checks;
pub mod plots;
mod prediction;
mod readings;
pub mod versions;

pub use advice::{Advice, Aim};
pub use checks::{Answer, View};
pub use plots::Results;
pub use prediction::Prediction;

//! Prosimos parameters: the times, pools and probabilities that go with a BPMN model.

mod distribution;
mod read;
mod runnable;
mod write;

pub use read::read;
pub use write::write;

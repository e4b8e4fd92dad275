//! Petri nets: firing, reachability and invariants.

mod firing;
mod net;
mod workflow;

pub use firing::{Effect, Rules};
pub use net::{Arc, ArcKind, Net, Place, Transition};
pub use workflow::{Flaw, Soundness, Tokens, WorkflowNet};

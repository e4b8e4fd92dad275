//! Petri nets: firing, reachability, invariants, and the soundness of workflows.

mod behaviour;
mod count;
mod firing;
mod game;
mod invariants;
mod listing;
mod net;
mod symbolic;
mod workflow;

pub use behaviour::{Behaviour, Bound, Method, Pump, Settings, Size};
pub use count::Count;
pub use firing::{Effect, Rules};
pub use game::Game;
pub use invariants::Invariant;
pub use net::{Arc, ArcKind, Net, Place, Transition};
pub use workflow::{Flaw, Soundness, Tokens, WorkflowNet};

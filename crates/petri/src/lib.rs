//! Petri nets: firing, reachability, invariants, and the soundness of workflows.

pub mod answer;
mod behaviour;
mod count;
pub mod diagram;
pub mod edit;
mod firing;
mod game;
mod invariants;
mod listing;
mod net;
pub mod pnml;
mod symbolic;

pub use behaviour::{Behaviour, Bound, Method, Pump, Settings, Size};
pub use count::Count;
pub use firing::{Effect, Rules};
pub use game::Game;
pub use invariants::Invariant;
pub use net::{Arc, ArcKind, Net, Place, Transition};

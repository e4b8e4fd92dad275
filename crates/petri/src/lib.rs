//! Petri nets: their model, edits and diagram, the firing rule, the searches of their markings, and
//! PNML. This crate knows nothing of workflows, time or the window, and it never opens a file.

pub mod answer;
mod behaviour;
mod budget;
mod count;
pub mod diagram;
pub mod edit;
mod firing;
mod game;
mod invariants;
mod listing;
mod net;
pub mod pnml;
mod search;
mod symbolic;

pub use behaviour::{Behaviour, Pump, StateSpaceSize, TokenBound};
pub use count::Count;
pub use firing::{FiringRules, PlaceEffect};
pub use game::TokenGame;
pub use invariants::Invariant;
pub use net::{Arc, ArcKind, Marking, Net, Place, PlaceIndex, Transition, TransitionIndex};
pub use search::{SearchMethod, Settings};

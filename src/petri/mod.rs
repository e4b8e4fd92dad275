//! Petri nets: firing, reachability and invariants.

mod net;

pub use net::{Arc, ArcKind, Net, Place, Transition};

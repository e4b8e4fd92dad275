//! A workflow in the flat form that engines read, and those engines: queueing formulas, the
//! simulator and the search for a staffing.
//!
//! Nothing here knows a drawing or a file.

mod arrivals;
pub mod network;
mod pool;
pub mod queueing;
pub mod simulator;
pub mod staffing;

pub use arrivals::Arrivals;
pub use pool::Pool;

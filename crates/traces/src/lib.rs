//! Services on their hosts: reading and receiving traces, the loads in them, and what to move.
//!
//! It only reads and advises. It never changes a running system, and knows nothing of projects.

pub mod answer;
pub mod diagram;
pub mod edit;
pub mod import;
pub mod load;
pub mod receiver;

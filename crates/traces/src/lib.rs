//! Services on their hosts: reading and receiving traces, the loads in them, and what to move.

pub mod answer;
pub mod diagram;
pub mod edit;
pub mod import;
pub mod load;
pub mod receiver;

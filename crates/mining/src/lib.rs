//! Reads and writes event logs, and fits a workflow's numbers to one. This crate never changes the
//! project that it is given, and knows nothing of the window or the command line.

pub mod calibration;
pub mod logs;

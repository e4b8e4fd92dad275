//! Event logs, and fitting a workflow to one.

pub mod calibration;
pub mod logs;

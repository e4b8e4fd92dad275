//! The formulas, the simulator and the search for a staffing, against theory and brute force.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

mod analysis;
mod events;
mod overload;
mod people;
mod simulation;
mod staffing;
mod support;

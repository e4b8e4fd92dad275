//! The searches of nets against brute force, the token game, and diagrams.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

mod behaviour;
mod brute_force;
mod diagrams;
mod models;

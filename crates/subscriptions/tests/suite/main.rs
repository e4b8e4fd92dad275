//! The index and the broker against brute force, conditions, tables and watches.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

mod broker;
mod conditions;
mod index;
mod sentences;
mod tables;
mod watches;

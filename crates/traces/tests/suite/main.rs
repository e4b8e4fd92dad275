//! Traces, loads, advice and the receiver, against figures worked by hand and brute force.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

mod fixtures;
#[path = "../../../../tests/support/http.rs"]
mod http;
mod import;
mod loads;
mod receiver;
mod retention;
mod rules;

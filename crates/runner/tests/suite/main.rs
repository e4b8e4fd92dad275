//! The parts of the runner that need no server: addresses and SQL scripts.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

#[cfg(unix)]
mod addresses;
mod scripts;

//! The tests of workflows, in one program, which links once.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

mod problems;
#[path = "../../../simulation/tests/suite/support/mod.rs"]
#[allow(unused_imports, reason = "only the sketches are used here")]
mod support;
mod versions;

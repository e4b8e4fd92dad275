//! Every test of the product through its interfaces, in one program, which links once.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

mod engine;
mod fitting;
mod load;
mod nets;
mod pipelines;
#[cfg(unix)]
mod runner;
#[cfg(feature = "gui")]
mod studio;
mod subscriptions;
mod support;
mod verdicts;
mod versions;

//! Edits and their history, ids, the project file and what-ifs.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

mod edits;
#[path = "../../../simulation/tests/suite/support/engines.rs"]
mod engines;
mod file;
mod ids;
#[path = "../../../simulation/tests/suite/support/sketch.rs"]
mod sketch;
mod what_if;

/// What a sketch makes, and what the helpers for the engines take.
type Drawings = slackline_project::Project;

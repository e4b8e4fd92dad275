//! Pipelines: their check, edits, admission, schedules and what-ifs.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

mod admission;
mod check;
mod oracle;
mod schedules;
mod what_if;

//! Pipelines: their check, admission, schedules, files, command and window.

#![allow(clippy::unwrap_used, reason = "helpers of tests may fail as tests do")]

mod admission;
mod check;
mod command_line;
mod corpus;
mod files;
mod oracle;
mod schedules;
mod what_if;

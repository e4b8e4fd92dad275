//! Pipelines: their check, admission, schedules, files, command and window.

#![allow(clippy::unwrap_used, reason = "helpers of tests may fail as tests do")]

#[cfg(feature = "gui")]
#[allow(dead_code, reason = "these tests use a part")]
#[path = "../studio/driver.rs"]
mod driver;
#[cfg(feature = "gui")]
#[path = "../support/mod.rs"]
mod support;

mod admission;
mod check;
mod command_line;
mod corpus;
mod files;
mod oracle;
mod schedules;
mod what_if;
#[cfg(feature = "gui")]
mod window;

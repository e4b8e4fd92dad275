//! The index, the broker, their tables, watches and their page.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests may fail as tests do")]

#[cfg(feature = "gui")]
#[allow(dead_code, reason = "each target uses its own part")]
#[path = "../studio/driver.rs"]
mod driver;
#[path = "../support/mod.rs"]
mod support;

mod broker;
mod command_line;
mod conditions;
mod index;
mod tables;
mod watches;
#[cfg(feature = "gui")]
mod window;

//! The window, driven as a user drives it: by the names of its widgets, the pointer and keys.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests may fail as tests do")]

#[path = "../support/mod.rs"]
mod support;

mod answer;
mod driver;
mod files;
mod keyboard;
mod monkey;
mod pointer;
mod real_processes;
mod real_window;
mod table;
mod what_if;

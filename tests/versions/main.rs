//! Versions, variants and rollouts, against an independent checker, brute force and theory.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test that cannot go on should stop")]

mod checker;
mod command_line;
#[cfg(feature = "gui")]
#[path = "../studio/driver.rs"]
#[expect(dead_code, reason = "the window's own tests use the rest")]
mod driver;
mod endless;
mod equivalence;
mod models;
mod protocol;
mod repository;
mod rollout;
#[path = "../support/mod.rs"]
mod support;
mod variants;
#[cfg(feature = "gui")]
mod window;

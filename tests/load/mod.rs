//! Traces and deployments in commands, projects and the window, and against real peers.

mod command_line;
mod corpus;
mod deployments;
#[path = "../../crates/traces/tests/suite/fixtures.rs"]
mod fixtures;
mod formats;
mod modelling;
mod python;
#[cfg(feature = "gui")]
mod window;

//! Petri nets, their files, the soundness of workflows, and the net editor.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests may fail as tests do")]

#[cfg(feature = "gui")]
#[allow(dead_code, reason = "each target uses its own part")]
#[path = "../studio/driver.rs"]
mod driver;
#[path = "../support/peer.rs"]
mod peer;
#[path = "../support/mod.rs"]
mod support;

mod behaviour;
mod brute_force;
mod command_line;
mod corpus;
mod diagrams;
mod models;
mod pnml;
mod soundness;
#[cfg(feature = "gui")]
mod window;

//! Petri nets, their files, the soundness of workflows, and the net editor.

#[allow(dead_code, reason = "the tests of its own crate use the rest")]
#[path = "../../crates/petri/tests/suite/brute_force.rs"]
mod brute_force;
mod command_line;
mod corpus;
#[path = "../../crates/petri/tests/suite/models.rs"]
mod models;
mod pnml;
mod soundness;
#[cfg(feature = "gui")]
mod window;

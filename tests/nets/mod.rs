//! Petri nets, their files, the soundness of workflows, and the net editor.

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

//! The engines and files against theory, brute force and peers. No window is needed.

#![allow(clippy::unwrap_used, reason = "helpers of tests may fail as tests do")]

#[path = "../support/peer.rs"]
mod peer;
#[path = "../support/mod.rs"]
mod support;

mod analysis;
mod command_line;
mod corpus;
mod damage;
mod diagrams;
mod edits;
mod events;
mod files;
mod logs;
mod people;
mod problems;
mod project;
mod simulation;
mod staffing;
mod what_if;

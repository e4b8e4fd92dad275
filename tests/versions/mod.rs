//! Versions, variants and rollouts, against an independent checker, brute force and theory.

mod checker;
mod command_line;
mod endless;
mod equivalence;
mod protocol;
mod repository;
mod rollout;
mod variants;
#[cfg(feature = "gui")]
mod window;

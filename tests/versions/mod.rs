//! Versions, variants and rollouts in whole projects, on the command line and in the window.

mod command_line;
mod endless;

mod repository;
mod rollout;
mod variants;
#[cfg(feature = "gui")]
mod window;

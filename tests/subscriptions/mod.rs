//! Subscriptions and watches in projects, on the command line and in the window.

mod command_line;
mod projects;
#[path = "../../crates/subscriptions/tests/suite/sentences.rs"]
mod sentences;
mod watches;
#[cfg(feature = "gui")]
mod window;

//! Pipelines: their files, verdicts, command and window.

mod command_line;
mod corpus;
mod files;
mod verdicts;

#[cfg(feature = "gui")]
mod window;

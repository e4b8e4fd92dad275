//! Pipelines: their check, admission, schedules, files, command and window.

mod admission;
mod check;
mod command_line;
mod corpus;
mod files;
mod schedules;
mod verdicts;
mod what_if;
#[cfg(feature = "gui")]
mod window;

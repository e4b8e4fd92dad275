//! The index, the broker, their tables, watches and their page.

mod broker;
mod command_line;
mod conditions;
mod index;
mod tables;
mod watches;
#[cfg(feature = "gui")]
mod window;

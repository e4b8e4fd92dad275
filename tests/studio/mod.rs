//! The window, driven as a user drives it: by the names of its widgets, the pointer and keys.

mod answer;
mod files;
mod keyboard;
mod monkey;
mod pointer;
mod real_processes;
mod real_window;
mod table;
mod what_if;

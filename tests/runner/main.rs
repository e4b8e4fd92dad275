//! Real runs of pipelines, and their export to Airflow.
//!
//! The ignored tests need the server of `.ci/postgres` and the program of `.ci/airflow`. No test
//! connects to anything else.

#![cfg(unix)]
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may fail as tests do"
)]

mod addresses;
mod airflow;
mod commands;
mod connections;
mod crashes;
#[cfg(feature = "gui")]
#[path = "../studio/driver.rs"]
#[allow(dead_code, reason = "the window's own tests use the rest")]
mod driver;
mod scripts;
mod server;
mod site;
mod sql;
#[cfg(feature = "gui")]
#[path = "../support/mod.rs"]
mod support;
#[cfg(feature = "gui")]
mod window;

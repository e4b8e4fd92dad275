//! Real runs of pipelines, and their export to Airflow.
//!
//! The ignored tests need the server of `.ci/postgres` and the program of `.ci/airflow`. No test
//! connects to anything else.

mod airflow;
mod commands;
mod connections;
mod continuity;
mod crashes;
mod sql;
#[cfg(feature = "gui")]
mod window;

//! Pipelines from files, beside the small pipelines and independent checks of their own crate.

#![allow(dead_code, reason = "the benchmark uses a part")]

#[path = "../../crates/pipeline/tests/suite/oracle.rs"]
mod shared;

use std::path::Path;

pub use shared::*;
use slackline_pipeline::Pipeline;

use crate::support::open_project;

pub fn open(path: &Path) -> Pipeline {
    open_project(path).pipelines[0].clone()
}

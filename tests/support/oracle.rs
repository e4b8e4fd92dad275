//! Pipelines from files, beside the small pipelines and independent checks of their own crate.

#![allow(dead_code, reason = "the benchmark uses a part")]

#[path = "../../crates/pipeline/tests/suite/oracle.rs"]
mod shared;

use std::path::{Path, PathBuf};

pub use shared::*;
use slackline::formats;
use slackline_pipeline::Pipeline;

pub fn corpus(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("SLACKLINE_CORPUS").unwrap()).join(path)
}

pub fn open(path: &Path) -> Pipeline {
    formats::open(path, None).unwrap().project.pipelines[0].clone()
}

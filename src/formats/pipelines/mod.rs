//! Pipelines from other products, and from job tables.

use super::{Counts, FileError, Input, Opened};
use crate::project::Project;

/// Reads a file, if it is a pipeline.
pub(super) fn read(_: &Input) -> Option<Result<Opened, FileError>> {
    None
}

/// What `info` says of a project's pipelines.
pub(super) fn counts_of(_: &Project) -> Counts {
    Counts::new()
}

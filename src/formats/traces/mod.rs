//! Traces: OTLP, Jaeger and Zipkin.

use std::path::Path;

use super::{Counts, FileError, Opened};
use crate::project::Project;

/// Reads a file as a deployment, if it holds traces.
pub(super) fn open(_: &Path) -> Option<Result<Opened, FileError>> {
    None
}

/// What `info` says of a file, if it holds traces.
pub(super) fn counts(_: &Path) -> Option<Result<Counts, FileError>> {
    None
}

/// What `info` says of a project's deployments.
pub(super) fn counts_of(_: &Project) -> Counts {
    Counts::new()
}

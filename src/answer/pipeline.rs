//! What is known about a pipeline.

use super::Findings;
use crate::{
    pipeline::Pipeline,
    progress::{Cancelled, Progress},
};

/// All there is to say about it.
pub(super) fn findings(_: &Pipeline, _: &Progress) -> Result<Findings, Cancelled> {
    Ok(Findings::default())
}

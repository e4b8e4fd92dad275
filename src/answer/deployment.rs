//! What is known about a deployment.

use super::Findings;
use crate::{
    load::Deployment,
    progress::{Cancelled, Progress},
};

/// All there is to say about it.
pub(super) fn findings(_: &Deployment, _: &Progress) -> Result<Findings, Cancelled> {
    Ok(Findings::default())
}

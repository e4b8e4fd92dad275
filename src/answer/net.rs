//! What is known about a net.

use super::Findings;
use crate::{
    petri::Net,
    progress::{Cancelled, Progress},
};

/// All there is to say about it.
pub(super) fn findings(_: &Net, _: &Progress) -> Result<Findings, Cancelled> {
    Ok(Findings::default())
}

//! Lee and Cho's experiment on the interval skip list.

use crate::{
    answer::Findings,
    progress::{Cancelled, Progress},
};

pub fn run(_: &Progress) -> Result<Findings, Cancelled> {
    Ok(Findings::default())
}

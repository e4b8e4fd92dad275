//! What the readers of all files share.

mod error;
pub mod input;
pub mod json;
pub mod stream;
pub mod table;
pub mod xml;

use std::path::Path;

pub use error::{Fault, FileError};

/// What a file holds, by the names that `info` prints.
pub type Counts = Vec<(&'static str, serde_json::Value)>;

/// Makes [`Counts`] of whole numbers.
pub fn whole(counts: impl IntoIterator<Item = (&'static str, usize)>) -> Counts {
    counts.into_iter().map(|(name, count)| (name, count.into())).collect()
}

/// Whether a file's name has one of some endings, in any letter case.
pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

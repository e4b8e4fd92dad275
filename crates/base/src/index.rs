//! Positions in a list that cannot be mixed up with positions in another.
//!
//! [`index!`](crate::index!) defines such a type. An [`IndexVec`] is a `Vec` that takes it or a plain
//! number, refuses the index of any other list, and gives it from `push` and `iter_enumerated`.

pub use index_vec::{Idx, IndexSlice, IndexVec, define_index_type, index_vec};

/// Defines an index type, which wraps a `usize` at no cost: `JobIndex::new(3)`, `job.index()`.
#[macro_export]
macro_rules! index {
    ($(#[$attribute:meta])* $visibility:vis $name:ident) => {
        $crate::index::define_index_type! {
            $(#[$attribute])*
            $visibility struct $name = usize;
            DISABLE_MAX_INDEX_CHECK = true;
            DEFAULT = $name::from_raw_unchecked(0);
        }
    };
}

//! Versions and variants of sub-workflows: their repository, the protocol by which running cases
//! bind them, and what a rollout of some commits would do.
//!
//! A *definition* is a name that calls ask for. Its *variants* stand side by side, each a workflow
//! with a condition. A *version* of a variant replaces the one before it.

mod attribute_update;
mod binder;
mod calls;
mod catalog;
mod conditions;
mod diff;
mod equivalence;
mod inline;
mod outline;
pub mod protocol;
mod repository;
pub mod rollout;
mod rules;
pub mod script;
pub mod script_table;
mod workspace;

pub use calls::CallError;
pub use diff::{Diff, Difference, DifferenceKind};
pub use equivalence::{Equivalence, Example, compare};
pub use repository::{Commit, CommitError, Grounds, HistoryEntry, Pending, Repository, Version};
pub use workspace::Workspace;

//! The positions in the lists of a [`Network`](super::Network), each with a type of its own.

use slackline_base::index;

index!(#[doc = "The position of a workflow among the sources of a network."] pub SourceIndex);
index!(#[doc = "The position of a step in its network."] pub StepIndex);
index!(#[doc = "The position of a link in its network."] pub LinkIndex);
index!(#[doc = "The position of a task in its network."] pub TaskIndex);
index!(#[doc = "The position of a pool in its network."] pub PoolIndex);
index!(#[doc = "The position of some working hours in their network."] pub CalendarIndex);
index!(#[doc = "The position of an end in its network."] pub EndIndex);
index!(#[doc = "The position of an assignment among those of a network."] pub(crate) AssignmentIndex);

/// The source of the workflow in question.
pub const SUBJECT: SourceIndex = SourceIndex::from_raw_unchecked(0);

impl TaskIndex {
    /// The assignment of this task to its first pool, or to no pool if it has none.
    #[inline]
    pub(crate) fn first_assignment(self) -> AssignmentIndex {
        AssignmentIndex::new(self.index())
    }
}

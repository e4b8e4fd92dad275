//! The readers' side: cases, whose timestamps move as far as what they have read allows.

use fixedbitset::FixedBitSet;

use super::{CommitStamp, Definition, Revision, Store};

/// How a case chooses among versions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    /// The newest version that is consistent with what it has read.
    #[default]
    Semantic,
    /// The version that was current when it started. This is how a protected case reads.
    Snapshot,
    /// The newest version, whatever it has read.
    Latest,
}

impl Policy {
    /// Every policy, from the boldest to the one that is both safe and up to date.
    pub const ALL: [Self; 3] = [Self::Latest, Self::Snapshot, Self::Semantic];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Semantic => "semantic",
            Self::Snapshot => "snapshot",
            Self::Latest => "latest",
        }
    }

    /// The policy that a protected case follows. [`Policy::Latest`] protects no case.
    pub fn protected(self) -> Self {
        if self == Self::Latest { self } else { Self::Snapshot }
    }
}

/// What the protocol remembers of one running case.
#[derive(Clone, Debug, Default)]
pub struct Case {
    policy: Policy,
    timestamp: CommitStamp,
    read: FixedBitSet,
    stopped_by: Option<Definition>,
}

impl Case {
    /// How it chooses.
    pub fn policy(&self) -> Policy {
        self.policy
    }

    /// The point in commit order at which it stands.
    pub fn timestamp(&self) -> CommitStamp {
        self.timestamp
    }

    /// A definition that it has read, and that the commit after its timestamp made different.
    pub(crate) fn stopped_by(&self) -> Option<Definition> {
        self.stopped_by
    }
}

/// A store as of one commit. Nothing here waits or fails.
#[derive(Debug)]
pub struct Moment<'a, T> {
    pub(super) store: &'a Store<T>,
    pub(super) stamp: CommitStamp,
}

impl<'a, T> Moment<'a, T> {
    /// Its point in commit order.
    pub fn stamp(&self) -> CommitStamp {
        self.stamp
    }

    /// Starts a case.
    pub fn start(&self, policy: Policy) -> Case {
        Case { policy, timestamp: self.stamp, ..Case::default() }
    }

    /// Starts a case, reusing the memory of one that has ended.
    pub(crate) fn restart(&self, case: &mut Case, policy: Policy) {
        case.read.clear();
        (case.policy, case.timestamp, case.stopped_by) = (policy, self.stamp, None);
    }

    /// The newest version of a definition, if it has any.
    #[inline]
    pub fn current(&self, definition: Definition) -> Option<&'a Revision<T>> {
        self.store.histories.get(definition)?.last_where(|it| it.stamp <= self.stamp)
    }

    /// The version of a definition that a case gets, if it has any.
    #[inline]
    pub fn read(&self, case: &mut Case, definition: Definition) -> Option<&'a Revision<T>> {
        let history = self.store.histories.get(definition)?;
        match case.policy {
            Policy::Latest => {
                case.timestamp = self.stamp;
                self.current(definition)
            }
            Policy::Snapshot => (history.last_where(|it| it.stamp <= case.timestamp))
                .or_else(|| history.get(0).filter(|first| first.stamp <= self.stamp)),
            Policy::Semantic => {
                if case.timestamp < self.stamp && case.stopped_by.is_none() {
                    self.advance(case);
                }
                let revision = history
                    .last_where(|it| it.class <= case.timestamp && it.stamp <= self.stamp)?;
                case.read.grow_and_insert(definition);
                Some(revision)
            }
        }
    }

    /// Moves a timestamp up to the first commit that ends a class that the case has read.
    #[cold]
    fn advance(&self, case: &mut Case) {
        let closings = &self.store.closings;
        let [from, to] =
            [case.timestamp, self.stamp].map(|stamp| closings.count_where(|it| it.0 <= stamp));
        // Search the classes that have closed since, or the definitions read, whichever are fewer.
        let stop = if to - from < case.read.len() {
            let since = (from..to).filter_map(|index| closings.get(index).copied());
            since.filter(|it| case.read.contains(it.1)).min()
        } else {
            let closing = |it| Some((self.store.closing(it, case.timestamp)?, it));
            case.read.ones().filter_map(closing).min().filter(|it| it.0 <= self.stamp)
        };
        case.timestamp = stop.map_or(self.stamp, |(stamp, _)| stamp - 1);
        case.stopped_by = stop.map(|(_, definition)| definition);
    }
}

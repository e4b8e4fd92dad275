//! The semantic multiversion protocol, for any number of threads.
//!
//! Writers lock definitions in two phases. A commit appends its versions and only then publishes
//! its stamp, so readers, who take no lock and look no further than that stamp, see all or none.
//!
//! Invariant: unless a case asks for [`Policy::Latest`], there is one point in commit order at which
//! every version that it has read was equivalent to the current one.

mod append_list;
mod change;
mod locks;
mod read;

use std::sync::{
    Condvar, Mutex, MutexGuard, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

pub use change::StoreChange;
pub use locks::Deadlock;
pub use read::{Case, Moment, Policy};

use self::{append_list::AppendList, locks::Locks};

/// A definition, by a number from 0.
pub type Definition = usize;

/// A point in commit order: how many commits came before it.
pub type CommitStamp = usize;

/// How a new version stands to the one that it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    /// It joins that one's class.
    Equivalent,
    /// It opens a new class.
    Different,
}

/// One committed state of a definition.
#[derive(Clone, Copy, Debug)]
pub struct Revision<T> {
    /// Its place in the definition's history, from 1.
    pub number: usize,
    /// The point from which it is current.
    pub stamp: CommitStamp,
    /// The point from which its class is current. The first class counts as always having been.
    pub class: CommitStamp,
    /// What was written.
    pub content: T,
}

/// The histories of some definitions.
#[derive(Debug)]
pub struct Store<T> {
    histories: AppendList<AppendList<Revision<T>>>,
    /// Each time that a definition's class was replaced by another, in commit order.
    closings: AppendList<(CommitStamp, Definition)>,
    latest: AtomicUsize,
    /// Whoever appends to a history holds this mutex.
    locks: Mutex<Locks>,
    released: Condvar,
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        let (histories, closings, latest, locks, released) = Default::default();
        Self { histories, closings, latest, locks, released }
    }
}

impl<T> FromIterator<(Definition, T)> for Store<T> {
    /// A store in which these definitions are at their first version before any commit.
    fn from_iter<I: IntoIterator<Item = (Definition, T)>>(first: I) -> Self {
        let store = Self::default();
        for (definition, content) in first {
            store.append(definition, 0, content, Relation::Different);
        }
        store
    }
}

impl<T> Store<T> {
    /// The store as of the latest commit.
    #[inline]
    pub fn now(&self) -> Moment<'_, T> {
        self.as_of(CommitStamp::MAX)
    }

    /// The store as it was at a point in commit order.
    #[inline]
    pub(super) fn as_of(&self, stamp: CommitStamp) -> Moment<'_, T> {
        Moment { store: self, stamp: stamp.min(self.latest.load(Ordering::Acquire)) }
    }

    /// The point at which a revision's class stopped being current, if it has.
    pub(super) fn closing(
        &self,
        definition: Definition,
        class: CommitStamp,
    ) -> Option<CommitStamp> {
        let history = self.histories.get(definition)?;
        let last = history.last_where(|it| it.class <= class)?;
        // One that was appended since may be of the same class.
        let mut later = (last.number..).map_while(|index| history.get(index));
        later.find(|it| it.class > class).map(|it| it.stamp)
    }

    fn locks(&self) -> MutexGuard<'_, Locks> {
        self.locks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn append(&self, definition: Definition, stamp: CommitStamp, content: T, relation: Relation) {
        (self.histories.len()..=definition)
            .for_each(|_| self.histories.push(AppendList::default()));
        let Some(history) = self.histories.get(definition) else { return };
        let class = history.last_where(|_| true).map_or(0, |current| match relation {
            Relation::Equivalent => current.class,
            Relation::Different => stamp,
        });
        if class == stamp && history.len() > 0 {
            self.closings.push((stamp, definition));
        }
        history.push(Revision { number: history.len() + 1, stamp, class, content });
    }
}

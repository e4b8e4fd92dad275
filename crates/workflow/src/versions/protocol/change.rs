//! The writers' side: changes that lock what they write, and let go only as they end.

use std::sync::{PoisonError, atomic::Ordering};

use indexmap::IndexMap;

use super::{
    CommitStamp, Definition, Relation, Store,
    locks::{Deadlock, Locks, WriterId},
};

/// Writes that become visible together. Dropping it aborts it.
#[derive(Debug)]
pub struct StoreChange<'a, T> {
    store: &'a Store<T>,
    writer: WriterId,
    writes: Result<IndexMap<Definition, (T, Relation)>, Deadlock>,
}

impl<T> Store<T> {
    /// Begins a change.
    pub fn change(&self) -> StoreChange<'_, T> {
        StoreChange { store: self, writer: self.locks().new_writer(), writes: Ok(IndexMap::new()) }
    }
}

impl<T> StoreChange<'_, T> {
    /// Whether it has a definition's lock. If not, it gets in line without waiting.
    pub fn try_lock(&mut self, definition: Definition) -> Result<bool, Deadlock> {
        let store = self.store;
        self.request(&mut store.locks(), definition)
    }

    /// Waits for a definition's lock. From then on nobody else can replace its current version.
    pub fn lock(&mut self, definition: Definition) -> Result<(), Deadlock> {
        let store = self.store;
        let mut locks = store.locks();
        while !self.request(&mut locks, definition)? {
            locks = store.released.wait(locks).unwrap_or_else(PoisonError::into_inner);
        }
        Ok(())
    }

    /// Locks a definition and writes it. Several writes make one version, different if any was.
    pub fn write(
        &mut self,
        definition: Definition,
        content: T,
        relation: Relation,
    ) -> Result<(), Deadlock> {
        self.lock(definition)?;
        let writes = self.writes.as_mut().map_err(|deadlock| *deadlock)?;
        let relation = writes.get(&definition).map_or(relation, |earlier| relation.max(earlier.1));
        writes.insert(definition, (content, relation));
        Ok(())
    }

    /// Makes all its writes visible at once, and returns the point from which they are.
    pub fn commit(mut self) -> Result<CommitStamp, Deadlock> {
        let (store, writes) = (self.store, std::mem::replace(&mut self.writes, Err(Deadlock))?);
        let _turn = store.locks();
        let stamp = store.latest.load(Ordering::Relaxed) + 1;
        for (definition, (content, relation)) in writes {
            store.append(definition, stamp, content, relation);
        }
        store.latest.store(stamp, Ordering::Release);
        Ok(stamp)
    }

    fn request(&mut self, locks: &mut Locks, definition: Definition) -> Result<bool, Deadlock> {
        self.writes.as_ref().map_err(|deadlock| *deadlock)?;
        locks.request(self.writer, definition).inspect_err(|&deadlock| {
            self.writes = Err(deadlock);
            self.release(locks);
        })
    }

    fn release(&self, locks: &mut Locks) {
        locks.release(self.writer);
        self.store.released.notify_all();
    }
}

impl<T> Drop for StoreChange<'_, T> {
    fn drop(&mut self) {
        self.release(&mut self.store.locks());
    }
}

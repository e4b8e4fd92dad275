//! Which writer holds each definition, and who waits for it.
//!
//! Invariant: the waits form no cycle, because a request that would close one is refused.

use std::collections::{HashMap, VecDeque};

use super::Definition;

/// A change was aborted, because it would have waited for one that waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("The change was aborted to end a deadlock. Make it again.")]
pub struct Deadlock;

pub type WriterId = u64;

#[derive(Debug, Default)]
pub struct Locks {
    writers: WriterId,
    /// The holder, then those who wait, in the order they came.
    queues: HashMap<Definition, VecDeque<WriterId>>,
    /// What each writer holds. The last may be one that it only waits for.
    claims: HashMap<WriterId, Vec<Definition>>,
}

impl Locks {
    pub fn new_writer(&mut self) -> WriterId {
        self.writers += 1;
        self.writers
    }

    fn holder(&self, definition: Definition) -> Option<WriterId> {
        self.queues.get(&definition)?.front().copied()
    }

    /// What a writer waits for, and who holds that.
    fn wait(&self, writer: WriterId) -> Option<(Definition, WriterId)> {
        let &definition = self.claims.get(&writer)?.last()?;
        Some((definition, self.holder(definition).filter(|&holder| holder != writer)?))
    }

    /// Whether the writer has the lock now. If not, it joins the queue, unless it waits in another.
    pub fn request(&mut self, writer: WriterId, definition: Definition) -> Result<bool, Deadlock> {
        let holder = self.holder(definition);
        if holder == Some(writer) || self.wait(writer).is_some() {
            return Ok(holder == Some(writer));
        }
        if std::iter::successors(holder, |&it| Some(self.wait(it)?.1)).any(|it| it == writer) {
            return Err(Deadlock);
        }
        self.queues.entry(definition).or_default().push_back(writer);
        self.claims.entry(writer).or_default().push(definition);
        Ok(holder.is_none())
    }

    /// Passes each of a writer's locks to the next in line.
    pub fn release(&mut self, writer: WriterId) {
        for definition in self.claims.remove(&writer).unwrap_or_default() {
            self.queues.entry(definition).or_default().retain(|&it| it != writer);
        }
    }
}

//! Which writer holds each definition, and who waits for it.
//!
//! Invariant: the waits form no cycle, because a request that would close one is refused.

use std::collections::{HashMap, VecDeque};

use super::{Deadlock, Definition};

pub type Writer = u64;

#[derive(Debug, Default)]
pub struct Locks {
    writers: Writer,
    /// The holder, then those who wait, in the order they came.
    queues: HashMap<Definition, VecDeque<Writer>>,
    /// What each writer holds. The last may be one that it only waits for.
    claims: HashMap<Writer, Vec<Definition>>,
}

impl Locks {
    pub fn new_writer(&mut self) -> Writer {
        self.writers += 1;
        self.writers
    }

    fn holder(&self, definition: Definition) -> Option<Writer> {
        self.queues.get(&definition)?.front().copied()
    }

    /// What a writer waits for, and who holds that.
    fn wait(&self, writer: Writer) -> Option<(Definition, Writer)> {
        let &definition = self.claims.get(&writer)?.last()?;
        Some((definition, self.holder(definition).filter(|&holder| holder != writer)?))
    }

    /// Whether the writer has the lock now. If not, it is in line, unless it is in another.
    pub fn request(&mut self, writer: Writer, definition: Definition) -> Result<bool, Deadlock> {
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
    pub fn release(&mut self, writer: Writer) {
        for definition in self.claims.remove(&writer).unwrap_or_default() {
            self.queues.entry(definition).or_default().retain(|&it| it != writer);
        }
    }
}

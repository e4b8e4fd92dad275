//! A list that only grows, and that any number of threads read without waiting.
//!
//! Invariant: an item never moves or changes, so a reference to it lasts as long as the list.

use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering},
};

/// Row `r` has 2^r places, so these hold more items than memory does.
const ROWS: usize = 40;

#[derive(Debug)]
pub struct AppendList<T> {
    rows: [OnceLock<Box<[OnceLock<T>]>>; ROWS],
    len: AtomicUsize,
}

impl<T> Default for AppendList<T> {
    fn default() -> Self {
        Self { rows: [const { OnceLock::new() }; ROWS], len: AtomicUsize::new(0) }
    }
}

/// The row and the column of an index.
#[inline]
fn place(index: usize) -> (usize, usize) {
    let row = (index + 1).ilog2() as usize;
    (row, index + 1 - (1 << row))
}

impl<T> AppendList<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len.load(Ordering::Acquire)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        let (row, column) = place(index);
        self.rows.get(row)?.get()?[column].get()
    }

    /// Adds an item. Only one thread may push at a time.
    pub fn push(&self, item: T) {
        let index = self.len();
        let (row, column) = place(index);
        let row = self.rows[row].get_or_init(|| (0..1 << row).map(|_| OnceLock::new()).collect());
        row[column].get_or_init(|| item);
        self.len.store(index + 1, Ordering::Release);
    }

    /// The last item for which `holds` is true. All such items must come before the others.
    #[inline]
    pub fn last_where(&self, holds: impl Fn(&T) -> bool) -> Option<&T> {
        let last = self.get(self.len().checked_sub(1)?).filter(|last| holds(last));
        last.or_else(|| self.get(self.count_where(holds).checked_sub(1)?))
    }

    /// Counts the items for which `holds` is true. All such items must come before the others.
    #[inline]
    pub fn count_where(&self, holds: impl Fn(&T) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            let is_among = self.get(middle).is_some_and(&holds);
            (low, high) = if is_among { (middle + 1, high) } else { (low, middle) };
        }
        low
    }
}

//! The markers on one edge of the skip list, in the order of their ranks.
//!
//! Invariant: no run is empty or longer than twice [`RUN`], so a change moves few markers, even on
//! an edge that a million intervals cover.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Handle;

const RUN: usize = 512;

/// A sorted list, cut into runs. Its owner knows the order.
#[derive(Clone, Debug, Default)]
pub struct Markers(SmallVec<[Vec<Handle>; 1]>);

impl Markers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> Iter<'_> {
        Iter { run: [].iter(), later: self.0.iter() }
    }

    /// Adds a marker that comes after all the others.
    pub fn push(&mut self, marker: Handle) {
        match self.0.last_mut() {
            Some(run) if run.len() < RUN => run.push(marker),
            _ => self.0.push(vec![marker]),
        }
    }

    /// Adds a marker. `compare` tells how another stands to it.
    pub fn insert(&mut self, marker: Handle, compare: impl Fn(Handle) -> Ordering) {
        let Some((run, place)) = self.find(compare) else { return self.push(marker) };
        self.0[run].insert(place, marker);
        if self.0[run].len() > 2 * RUN {
            let upper = self.0[run].split_off(RUN);
            self.0.insert(run + 1, upper);
        }
    }

    /// Removes the marker that `compare` finds equal, which must be there.
    pub fn remove(&mut self, compare: impl Fn(Handle) -> Ordering) {
        let Some((run, place)) = self.find(&compare) else { return };
        let removed = self.0[run].remove(place);
        debug_assert!(compare(removed).is_eq(), "the marker to remove is on this edge");
        if self.0[run].is_empty() {
            self.0.remove(run);
        }
    }

    /// Adds sorted markers.
    pub fn merge(&mut self, others: Vec<Handle>, compare: impl Fn(Handle, Handle) -> Ordering) {
        let (own, mut others) = (std::mem::take(self), others.into_iter().peekable());
        for marker in own.iter() {
            while let Some(other) = others.next_if(|&other| compare(other, marker).is_lt()) {
                self.push(other);
            }
            self.push(marker);
        }
        others.for_each(|other| self.push(other));
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Handle) -> bool) {
        self.0.retain(|run| {
            run.retain(|&marker| keep(marker));
            !run.is_empty()
        });
    }

    /// The run and the place of the first marker that is not less.
    fn find(&self, compare: impl Fn(Handle) -> Ordering) -> Option<(usize, usize)> {
        let is_before = |&marker: &Handle| compare(marker).is_lt();
        let run = self.0.partition_point(|run| run.last().is_some_and(is_before));
        Some((run, self.0.get(run)?.partition_point(is_before)))
    }
}

/// The markers of an edge, best first.
#[derive(Clone, Debug)]
pub struct Iter<'a> {
    run: std::slice::Iter<'a, Handle>,
    later: std::slice::Iter<'a, Vec<Handle>>,
}

impl Iterator for Iter<'_> {
    type Item = Handle;

    #[inline]
    fn next(&mut self) -> Option<Handle> {
        if self.run.len() == 0 {
            self.run = self.later.next()?.iter();
        }
        self.run.next().copied()
    }
}

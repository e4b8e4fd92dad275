//! Reads the lists above a point.
//!
//! A wide interval has markers on low edges too, near its ends, so no level holds only better ranks
//! than the next. Only a merge of all the lists gives the right order.

use slackline_base::conditions::Point;
use smallvec::SmallVec;

use super::{BucketEntry, Handle, IntervalSkipList, RankedIntervals, markers};

/// Lists that a search keeps without allocating.
const LEVELS: usize = 16;

impl<R: Ord> IntervalSkipList<R> {
    /// The intervals around a point, least rank first.
    #[inline]
    pub fn matches(&self, point: Point) -> impl Iterator<Item = Handle> + use<'_, R> {
        let mut lists = SmallVec::new();
        let mut bottom = 0;
        for edge in self.edges.above(point) {
            if !self.markers[edge].is_empty() {
                lists.push(self.markers[edge].iter());
            }
            bottom = edge;
        }
        let bucket = self.buckets[self.edges[bottom].below()].iter();
        let mut merge =
            Merge { entries: &self.entries, point, bucket, lists, heads: SmallVec::new() };
        (0..=merge.lists.len()).for_each(|list| merge.advance(list));
        merge
    }

    /// The same intervals without the merge: list by list, from the bottom level up.
    pub fn matches_by_level(&self, point: Point) -> impl Iterator<Item = Handle> + use<'_, R> {
        let path: SmallVec<[usize; LEVELS]> = self.edges.above(point).collect();
        let bottom = path.last().map(|&edge| &self.buckets[self.edges[edge].below()]);
        let bucket = bottom.into_iter().flatten().filter(move |it| it.interval.contains(point));
        let marked = path.into_iter().rev().flat_map(|edge| self.markers[edge].iter());
        bucket.map(|it| it.handle).chain(marked)
    }
}

struct Merge<'a, R> {
    entries: &'a RankedIntervals<R>,
    point: Point,
    bucket: std::slice::Iter<'a, BucketEntry>,
    lists: SmallVec<[markers::Iter<'a>; LEVELS]>,
    /// The next of each list with the list's number, the best last. The bucket is the last list.
    heads: SmallVec<[(Handle, u32); LEVELS]>,
}

impl<R: Ord> Merge<'_, R> {
    /// Puts the next of a list among the heads.
    #[inline]
    fn advance(&mut self, list: usize) {
        let next = match self.lists.get_mut(list) {
            Some(markers) => markers.next(),
            None => self.bucket.find(|it| it.interval.contains(self.point)).map(|it| it.handle),
        };
        let Some(handle) = next else { return };
        self.heads.push((handle, list as u32));
        let heads = &mut self.heads[..];
        let mut place = heads.len() - 1;
        while place > 0 && self.entries.compare(heads[place - 1].0, handle).is_lt() {
            heads.swap(place - 1, place);
            place -= 1;
        }
    }
}

impl<R: Ord> Iterator for Merge<'_, R> {
    type Item = Handle;

    #[inline]
    fn next(&mut self) -> Option<Handle> {
        let (best, list) = self.heads.pop()?;
        self.advance(list as usize);
        Some(best)
    }
}

//! An interval skip list whose markers are sorted, so that matches come out best first.
//!
//! The ends of intervals cut the axis into edges, and each level has about half the edges of the
//! one below. Only one end in about a hundred becomes a node: an interval that ends inside a bottom edge
//! waits in that edge's bucket. That keeps a search within a few cache lines.
//!
//! Invariant: an interval has a marker on each edge that it covers and whose parent it does not, and
//! is in the bucket of each bottom edge that it covers in part. So the edges above a point hold
//! every interval around it exactly once. Markers and buckets are in the order of their ranks.

mod edges;
mod markers;
mod search;

use std::cmp::Ordering;

use rand::Rng;
use rayon::slice::ParallelSliceMut;
use slackline_base::{
    conditions::{Interval, Point},
    random::Key,
};

use self::{
    edges::{IntervalSite, LevelEdges},
    markers::Markers,
};

/// The most intervals in a bucket. One more adds a node.
const BUCKET: usize = 192;

/// Names an interval of an [`IntervalSkipList`] until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Handle(u32);

impl Handle {
    pub(super) fn at(position: usize) -> Self {
        Self(position as u32)
    }

    /// For an interval that was loaded in bulk, its position among those given.
    pub fn position(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
struct RankedInterval<R> {
    interval: Interval,
    rank: R,
}

/// The intervals by handle. A removed one leaves a hole for the next.
#[derive(Clone, Debug)]
struct RankedIntervals<R>(Vec<Option<RankedInterval<R>>>);

impl<R: Ord> RankedIntervals<R> {
    fn get(&self, handle: Handle) -> Option<&RankedInterval<R>> {
        self.0.get(handle.position())?.as_ref()
    }

    #[inline]
    fn compare(&self, a: Handle, b: Handle) -> Ordering {
        let rank = |handle| self.get(handle).map(|entry| &entry.rank);
        rank(a).cmp(&rank(b)).then(a.cmp(&b))
    }

    fn covers(&self, handle: Handle, span: Interval) -> bool {
        self.get(handle).is_some_and(|entry| entry.interval.covers(span))
    }

    fn iter(&self) -> impl Iterator<Item = (Handle, &RankedInterval<R>)> {
        (0..).map(Handle).zip(&self.0).filter_map(|(handle, entry)| Some((handle, entry.as_ref()?)))
    }
}

/// An interval in a bucket. It has a copy of its ends, since a search must test them.
#[derive(Clone, Copy, Debug)]
struct BucketEntry {
    interval: Interval,
    handle: Handle,
}

/// Intervals with ranks. Finds those around a point, least rank first, at a cost that depends on
/// how many are taken and not on how many there are.
///
/// ```
/// use slackline_base::conditions::{Interval, Point};
/// use slackline_subscriptions::IntervalSkipList;
///
/// let ages = [(20.0, 60.0), (20.0, 25.0), (30.0, 35.0)];
/// let list: IntervalSkipList<u32> =
///     ages.iter().map(|&(low, high)| (Interval::closed(low, high), (high - low) as u32)).collect();
/// let narrowest_first = list.matches(Point::number(25.0)).map(|it| ages[it.position()]);
/// assert!(narrowest_first.eq([(20.0, 25.0), (20.0, 60.0)]));
/// ```
#[derive(Clone, Debug)]
pub struct IntervalSkipList<R> {
    entries: RankedIntervals<R>,
    holes: Vec<Handle>,
    edges: LevelEdges,
    /// By edge.
    markers: Vec<Markers>,
    /// By the number that a bottom edge has in place of a child.
    buckets: Vec<Vec<BucketEntry>>,
    bucket_size: usize,
}

impl<R: Ord + Sync> Default for IntervalSkipList<R> {
    fn default() -> Self {
        Self::load(RankedIntervals(Vec::new()), BUCKET)
    }
}

impl<R: Ord + Sync> FromIterator<(Interval, R)> for IntervalSkipList<R> {
    /// Loads in bulk, which is faster than inserting and gives even levels.
    fn from_iter<I: IntoIterator<Item = (Interval, R)>>(intervals: I) -> Self {
        let entries =
            intervals.into_iter().map(|(interval, rank)| Some(RankedInterval { interval, rank }));
        Self::load(RankedIntervals(entries.collect()), BUCKET)
    }
}

impl<R: Ord + Sync> IntervalSkipList<R> {
    /// An empty list whose buckets hold this many. With none, every end is a node, as in Hanson
    /// and Johnson's original.
    pub fn with_bucket_size(size: usize) -> Self {
        Self::load(RankedIntervals(Vec::new()), size)
    }

    fn load(entries: RankedIntervals<R>, bucket_size: usize) -> Self {
        let mut ends: Vec<Point> =
            entries.iter().flat_map(|(_, it)| it.interval.bounds()).collect();
        ends.par_sort_unstable();
        let stride = (bucket_size / 2).max(1);
        let edges = LevelEdges::even(ends.into_iter().skip(stride - 1).step_by(stride));
        let mut ranked: Vec<(&R, BucketEntry)> = (entries.iter())
            .filter(|(_, entry)| entry.interval.size() > 0)
            .map(|(handle, entry)| (&entry.rank, BucketEntry { interval: entry.interval, handle }))
            .collect();
        ranked.par_sort_unstable_by_key(|&(rank, it)| (rank, it.handle));
        let (markers, buckets) = hand_down(&edges, ranked.into_iter().map(|(_, it)| it).collect());
        Self { entries, holes: Vec::new(), edges, markers, buckets, bucket_size }
    }

    /// How many intervals it holds.
    pub fn len(&self) -> usize {
        self.entries.0.len() - self.holes.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rank of an interval that it holds.
    pub fn rank(&self, handle: Handle) -> Option<&R> {
        self.entries.get(handle).map(|entry| &entry.rank)
    }

    /// Adds an interval. Equal ranks come in the order of their handles.
    pub fn insert(&mut self, interval: Interval, rank: R) -> Handle {
        let handle = self.holes.pop().unwrap_or_else(|| {
            self.entries.0.push(None);
            Handle::at(self.entries.0.len() - 1)
        });
        self.entries.0[handle.position()] = Some(RankedInterval { interval, rank });
        let compare = |other| self.entries.compare(other, handle);
        self.edges.places(interval, |place| match place {
            IntervalSite::Edge(edge) => self.markers[edge].insert(handle, compare),
            IntervalSite::Bucket(bucket) => {
                let bucket = &mut self.buckets[bucket];
                let place = bucket.partition_point(|it| compare(it.handle).is_lt());
                bucket.insert(place, BucketEntry { interval, handle });
            }
        });
        for end in interval.bounds() {
            while let Some(middle) = self.overflow(end) {
                self.add_node(middle);
            }
        }
        handle
    }

    /// Takes an interval out, and returns its rank.
    pub fn remove(&mut self, handle: Handle) -> Option<R> {
        let compare = |other| self.entries.compare(other, handle);
        self.edges.places(self.entries.get(handle)?.interval, |place| match place {
            IntervalSite::Edge(edge) => self.markers[edge].remove(compare),
            IntervalSite::Bucket(bucket) => self.buckets[bucket].retain(|it| it.handle != handle),
        });
        let entry = self.entries.0[handle.position()].take()?;
        self.holes.push(handle);
        // Removing an interval leaves its nodes, so the list is rebuilt once most are useless.
        if self.buckets.len() > 8 + 16 * self.len() / self.bucket_size.max(1) {
            let entries = RankedIntervals(std::mem::take(&mut self.entries.0));
            let holes = std::mem::take(&mut self.holes);
            *self = Self { holes, ..Self::load(entries, self.bucket_size) };
        }
        Some(entry.rank)
    }

    /// Where to cut the bottom edge at a point, if its bucket is too full.
    fn overflow(&self, point: Point) -> Option<Point> {
        let edge = &self.edges[self.edges.above(point).last()?];
        let bucket = &self.buckets[edge.below()];
        if bucket.len() <= self.bucket_size {
            return None;
        }
        let is_inside = |&end: &Point| edge.span.start < end && end < edge.span.end;
        let mut ends: Vec<Point> =
            bucket.iter().flat_map(|it| it.interval.bounds()).filter(is_inside).collect();
        ends.sort_unstable();
        ends.get(ends.len() / 2).copied()
    }

    /// Cuts the edges above a point, from the bottom up to a random height.
    fn add_node(&mut self, point: Point) {
        let coins = Key::new(0).draws(self.edges.len() as u64).next_u32();
        let height = (1 + coins.trailing_ones() as usize).min(self.edges.height());
        if height == self.edges.height() {
            self.edges.add_root();
            self.markers.push(Markers::default());
        }
        let path: Vec<usize> = self.edges.above(point).collect();
        let mut below = self.buckets.len();
        for (level, &left) in path.iter().rev().take(height).enumerate() {
            let right = self.edges.cut(left, point, below);
            self.markers.push(self.markers[left].clone());
            if level == 0 {
                self.buckets.push(self.buckets[self.edges[left].below()].clone());
            }
            for half in [left, right] {
                let risen = if level == 0 {
                    self.take_from_bucket(half)
                } else {
                    self.take_from_children(half)
                };
                self.markers[half].merge(risen, |a, b| self.entries.compare(a, b));
            }
            below = right;
        }
    }

    /// Keeps in an edge's bucket only the intervals that end inside it. Returns those that cover it.
    fn take_from_bucket(&mut self, edge: usize) -> Vec<Handle> {
        let (span, bucket) = (self.edges[edge].span, &mut self.buckets[self.edges[edge].below()]);
        bucket.retain(|it| it.interval.overlaps(span));
        bucket.extract_if(.., |it| it.interval.covers(span)).map(|it| it.handle).collect()
    }

    /// Takes from an edge's children the markers that cover it all, and returns them.
    fn take_from_children(&mut self, edge: usize) -> Vec<Handle> {
        let covers = |marker| self.entries.covers(marker, self.edges[edge].span);
        let first = &self.markers[self.edges[edge].below()];
        let risen: Vec<Handle> = first.iter().filter(|&marker| covers(marker)).collect();
        for child in self.edges.children(edge) {
            // Every child has them all, in the same order.
            let mut leaving = risen.iter().peekable();
            self.markers[child].retain(|marker| leaving.next_if_eq(&&marker).is_none());
        }
        risen
    }
}

/// Passes sorted intervals from the root down. Each edge keeps those that cover it, and passes on
/// those that end inside it. Every list is then written once, in order.
fn hand_down(
    edges: &LevelEdges,
    ranked: Vec<BucketEntry>,
) -> (Vec<Markers>, Vec<Vec<BucketEntry>>) {
    let mut markers = vec![Markers::default(); edges.len()];
    let mut buckets = vec![Vec::new(); edges.bottom_len()];
    let mut waiting = vec![(edges.root(), edges.height() - 1, ranked)];
    while let Some((edge, level, partials)) = waiting.pop() {
        if level == 0 {
            buckets[edges[edge].below()] = partials.to_vec();
            continue;
        }
        for child in edges.children(edge) {
            let (span, mut inside) = (edges[child].span, Vec::with_capacity(partials.len()));
            for partial in partials.iter().filter(|it| it.interval.overlaps(span)) {
                if partial.interval.covers(span) {
                    markers[child].push(partial.handle);
                } else {
                    inside.push(*partial);
                }
            }
            waiting.push((child, level - 1, inside));
        }
    }
    (markers, buckets)
}

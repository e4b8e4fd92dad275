//! The levels of the skip list, without what is marked on them.
//!
//! Invariant: each level's edges cover the whole axis in order, an edge ends only where one of the
//! level below does, and the top level is one edge, which no interval covers.

use slackline_base::conditions::{Interval, Point};
use smallvec::{SmallVec, smallvec};

/// The stretch from one node to the next of its level.
#[derive(Clone, Copy, Debug)]
pub struct LevelEdge {
    pub span: Interval,
    next: u32,
    below: u32,
}

impl LevelEdge {
    /// Its first child, or at the bottom the number of its bucket.
    pub fn below(&self) -> usize {
        self.below as usize
    }
}

/// Where an interval is recorded.
pub enum IntervalSite {
    Edge(usize),
    Bucket(usize),
}

/// Every edge, by a number that never changes.
#[derive(Clone, Debug)]
pub struct LevelEdges {
    all: Vec<LevelEdge>,
    root: usize,
    height: usize,
}

impl LevelEdges {
    /// Levels over these sorted nodes, in which every second node rises to the next.
    pub fn even(nodes: impl Iterator<Item = Point>) -> Self {
        let mut bounds: Vec<Point> =
            [Point::MISSING].into_iter().chain(nodes).chain([Point::END]).collect();
        bounds.dedup();
        let mut all: Vec<LevelEdge> = (0..)
            .zip(bounds.array_windows())
            .map(|(own, &[start, end])| LevelEdge {
                span: Interval { start, end },
                next: own + 1,
                below: own,
            })
            .collect();
        let (mut level, mut height) = (0..all.len(), 1);
        while level.len() > 1 {
            for first in level.clone().step_by(2) {
                let last = (first + 1).min(level.end - 1);
                let span = Interval { start: all[first].span.start, end: all[last].span.end };
                all.push(LevelEdge { span, next: all.len() as u32 + 1, below: first as u32 });
            }
            (level, height) = (level.end..all.len(), height + 1);
        }
        Self { all, root: level.start, height }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn bottom_len(&self) -> usize {
        let first = self.above(Point::MISSING).last().unwrap_or(self.root);
        self.along(first, Point::END).count()
    }

    pub fn root(&self) -> usize {
        self.root
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// The edge of each level that holds a point, from the top down.
    #[inline]
    pub fn above(&self, point: Point) -> impl Iterator<Item = usize> {
        let mut edge = self.root;
        (0..self.height).map(move |_| {
            while self.all[edge].span.end <= point && self.all[edge].span.end != Point::END {
                edge = self.all[edge].next as usize;
            }
            let found = edge;
            edge = self.all[found].below();
            found
        })
    }

    /// The edges under one that is not at the bottom.
    #[inline]
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.along(self.all[parent].below(), self.all[parent].span.end)
    }

    #[inline]
    fn along(&self, first: usize, end: Point) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first), move |&edge| {
            (self.all[edge].span.end < end).then_some(self.all[edge].next as usize)
        })
    }

    /// Visits the highest edges that an interval covers, and the buckets at its ends.
    pub fn places(&self, interval: Interval, mut visit: impl FnMut(IntervalSite)) {
        let mut partly: SmallVec<[(usize, usize); 4]> = smallvec![(self.root, self.height - 1)];
        while interval.start < interval.end
            && let Some((edge, level)) = partly.pop()
        {
            if level == 0 {
                visit(IntervalSite::Bucket(self.all[edge].below()));
                continue;
            }
            for child in self.children(edge) {
                if interval.covers(self.all[child].span) {
                    visit(IntervalSite::Edge(child));
                } else if interval.overlaps(self.all[child].span) {
                    partly.push((child, level - 1));
                }
            }
        }
    }

    /// Adds a level on top.
    pub fn add_root(&mut self) {
        self.all.push(LevelEdge { below: self.root as u32, ..self.all[self.root] });
        (self.root, self.height) = (self.all.len() - 1, self.height + 1);
    }

    /// Ends an edge at a point inside it. Returns the new edge from there on, which has `below`.
    pub fn cut(&mut self, left: usize, point: Point, below: usize) -> usize {
        let (whole, right) = (self.all[left], self.all.len());
        let span = Interval { start: point, ..whole.span };
        self.all.push(LevelEdge { span, next: whole.next, below: below as u32 });
        (self.all[left].span.end, self.all[left].next) = (point, right as u32);
        right
    }
}

impl std::ops::Index<usize> for LevelEdges {
    type Output = LevelEdge;

    #[inline]
    fn index(&self, edge: usize) -> &LevelEdge {
        &self.all[edge]
    }
}

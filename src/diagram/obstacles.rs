//! Finds the figures in an area without looking at the rest.

use emath::{Pos2, Rect};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

/// Rectangles, known by their place in the order they were given.
#[derive(Clone, Debug, Default)]
pub struct Obstacles {
    tree: RTree<GeomWithData<Rectangle<[f32; 2]>, usize>>,
    rects: Vec<Rect>,
}

impl FromIterator<Rect> for Obstacles {
    fn from_iter<I: IntoIterator<Item = Rect>>(rects: I) -> Self {
        let rects: Vec<Rect> = rects.into_iter().collect();
        let entry = |(index, rect): (usize, &Rect)| {
            GeomWithData::new(Rectangle::from_corners(rect.min.into(), rect.max.into()), index)
        };
        Self { tree: RTree::bulk_load(rects.iter().enumerate().map(entry).collect()), rects }
    }
}

impl Obstacles {
    /// The indices of those that touch an area, in no order.
    pub fn touching(&self, area: Rect) -> impl Iterator<Item = usize> {
        let area = AABB::from_corners(area.min.into(), area.max.into());
        self.tree.locate_in_envelope_intersecting(area).map(|entry| entry.data)
    }

    /// The one with this index.
    pub fn rect(&self, index: usize) -> Rect {
        self.rects[index]
    }

    /// Whether a right-angled path passes through any. Ending on an edge is not passing through.
    pub fn block(&self, path: &[Pos2]) -> bool {
        path.windows(2).map(Rect::from_points).any(|segment| {
            self.touching(segment).any(|index| self.rects[index].shrink(0.5).intersects(segment))
        })
    }
}

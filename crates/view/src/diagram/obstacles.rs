//! Finds the figures in an area without looking at the rest.

use emath::{Pos2, Rect};
use static_aabb2d_index::{Control, StaticAABB2DIndex, StaticAABB2DIndexBuilder};

/// Rectangles that can be searched by area. Each has a number that the caller chose.
#[derive(Clone, Debug, Default)]
pub struct Obstacles {
    index: Option<StaticAABB2DIndex<f32>>,
    entries: Vec<(usize, Rect)>,
}

impl FromIterator<(usize, Rect)> for Obstacles {
    fn from_iter<I: IntoIterator<Item = (usize, Rect)>>(entries: I) -> Self {
        let entries: Vec<(usize, Rect)> = entries.into_iter().collect();
        let mut builder = StaticAABB2DIndexBuilder::new_with_node_size(entries.len(), 8);
        for (_, rect) in &entries {
            builder.add(rect.min.x, rect.min.y, rect.max.x, rect.max.y);
        }
        Self { index: builder.build().ok(), entries }
    }
}

impl Obstacles {
    /// Those that touch an area, in no order.
    #[inline]
    pub fn near(&self, Rect { min, max }: Rect) -> impl Iterator<Item = (usize, Rect)> {
        self.index
            .iter()
            .flat_map(move |index| index.query_iter(min.x, min.y, max.x, max.y))
            .map(|it| self.entries[it])
    }

    /// The numbers of those that touch an area, in no order.
    #[inline]
    pub fn touching(&self, area: Rect) -> impl Iterator<Item = usize> {
        self.near(area).map(|(number, _)| number)
    }

    /// Whether a right-angled path passes through any. Ending on an edge is not passing through.
    pub fn block(&self, path: &[Pos2]) -> bool {
        let mut stack = Vec::with_capacity(64);
        let Some(index) = &self.index else { return false };
        path.windows(2).map(Rect::from_points).any(|segment @ Rect { min, max }| {
            let crosses = |it: usize| self.entries[it].1.shrink(0.5).intersects(segment);
            let mut visit = |it| if crosses(it) { Control::Break(()) } else { Control::Continue };
            let end =
                index.visit_query_with_stack(min.x, min.y, max.x, max.y, &mut visit, &mut stack);
            matches!(end, Control::Break(()))
        })
    }
}

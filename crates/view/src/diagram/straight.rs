//! Connectors that run straight from figure to figure, as in a Petri net.
//!
//! Invariant: such a connector's first and last points lie on the outlines of its figures, and the
//! points between them are exactly its bends.

use std::collections::HashMap;

use emath::{Pos2, Rect, Vec2, vec2};
use slackline_base::items::Id;

use super::{Connector, Diagram, Line, Shape, Terminal, Tip};

/// The distance between connectors that join the same two figures.
const PITCH: f32 = 11.0;

/// A straight connector that is still to be routed.
#[derive(Clone, Debug)]
pub struct Arrow<'a> {
    /// The id of what it stands for.
    pub id: Id,
    /// The indices of the figures that it leaves and enters.
    pub ends: [usize; 2],
    /// What it ends in.
    pub tip: Tip,
    /// Its text.
    pub label: String,
    /// The points that it passes on its way.
    pub bends: &'a [Pos2],
}

/// The unbent connectors between two figures.
#[derive(Default)]
struct Bundle {
    all: f32,
    drawn: f32,
    /// The direction from one to the next.
    side: Vec2,
}

impl Diagram {
    /// Makes these its connectors, in order. Those between the same two figures run side by side.
    pub fn joined<'a>(mut self, arrows: impl IntoIterator<Item = Arrow<'a>>) -> Self {
        let arrows: Vec<Arrow> = arrows.into_iter().collect();
        let pair = |&Arrow { ends: [from, to], .. }: &Arrow| [from.min(to), from.max(to)];
        let mut twins: HashMap<_, Bundle, foldhash::fast::RandomState> = HashMap::default();
        for arrow in arrows.iter().filter(|arrow| arrow.bends.is_empty()) {
            twins.entry(pair(arrow)).or_default().all += 1.0;
        }
        let connect = |arrow: Arrow| {
            let mut aside = Vec2::ZERO;
            if let (Some(Bundle { all, drawn, side }), []) =
                (twins.get_mut(&pair(&arrow)), arrow.bends)
            {
                // The first connector shifts to its own left, and each of the others lies beside
                // the last.
                let [from, to] = arrow.ends.map(|it| self.figures[it].rect.center());
                if *drawn == 0.0 {
                    *side = (from - to).normalized().rot90();
                }
                aside = *side * PITCH * (*drawn - (*all - 1.0) / 2.0);
                *drawn += 1.0;
            }
            let Arrow { id, ends, tip, label, bends } = arrow;
            let points = route(ends.map(|end| self.figures[end].terminal()), bends, aside);
            let (bounds, line) = (Rect::from_points(&points), Line::Straight(tip));
            Connector { id, ends, points, bounds, line, label, label_at: None }
        };
        self.connectors = arrows.into_iter().map(connect).collect();
        Self { straight: true, ..self }
    }

    /// The bends of a connector after a drag from a point on it. If a bend is within `reach` of
    /// that point it moves, and otherwise one is added. A bend that is dragged into line is
    /// removed.
    pub fn drag_bend(&self, connector: usize, [from, to]: [Pos2; 2], reach: f32) -> Vec<Pos2> {
        let connector = &self.connectors[connector];
        let mut bends = connector.bends().to_vec();
        let held = bends.iter().position(|bend| bend.distance(from) <= reach);
        if let Some(index) = held {
            bends.remove(index);
        }
        let index = held.unwrap_or_else(|| connector.nearest_segment(from).0);
        let [tail, tip] = connector.ends.map(|end| self.figures[end].rect.center());
        let around = [
            bends[..index].last().copied().unwrap_or(tail),
            bends.get(index).copied().unwrap_or(tip),
        ];
        if super::distance_to_segment(to, around) > reach {
            bends.insert(index, to);
        }
        bends
    }
}

impl Connector {
    /// The points between its ends.
    #[inline]
    pub fn bends(&self) -> &[Pos2] {
        &self.points[1..self.points.len() - 1]
    }
}

/// The points of a straight connector from one figure through some bends to another.
pub fn straight_route(ends: [Terminal; 2], bends: &[Pos2]) -> Vec<Pos2> {
    route(ends, bends, Vec2::ZERO)
}

fn route([from, to]: [Terminal; 2], bends: &[Pos2], aside: Vec2) -> Vec<Pos2> {
    let curl = [vec2(-18.0, -28.0), vec2(18.0, -28.0)].map(|it| from.rect.center_top() + it);
    let bends = if bends.is_empty() && from.rect == to.rect { &curl } else { bends };
    let [tail, tip] = [from, to].map(|end| end.rect.center() + aside);
    let first = from.leave(tail, bends.first().copied().unwrap_or(tip));
    let last = to.leave(tip, bends.last().copied().unwrap_or(tail));
    [&[first], bends, &[last]].concat()
}

impl Terminal {
    /// Where the line from a point in the figure to one outside it crosses its outline.
    fn leave(self, inside: Pos2, outside: Pos2) -> Pos2 {
        let (heading, start) = ((outside - inside).normalized(), inside - self.rect.center());
        let half = self.rect.size() / 2.0;
        let distance = if self.shape.holds_label() || self.shape == Shape::Bar {
            let to_side = |axis: usize| {
                (half[axis] - start[axis] * heading[axis].signum()) / heading[axis].abs()
            };
            to_side(0).min(to_side(1))
        } else {
            let ahead = start.dot(heading);
            (ahead * ahead + half.min_elem().powi(2) - start.length_sq()).max(0.0).sqrt() - ahead
        };
        inside + heading * distance.max(0.0).min(inside.distance(outside))
    }
}

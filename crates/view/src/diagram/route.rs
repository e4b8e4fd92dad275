//! Right-angled routes between figures.
//!
//! A few plain shapes are tried first, in the order that a person would draw them. Only when all
//! are blocked does a search go round the obstacles.

use std::cell::Cell;

use emath::{Pos2, Rect, Vec2, pos2};

use super::{Obstacles, Shape, search};

/// How far a route keeps from the figures that it passes.
pub(super) const CLEARANCE: f32 = 20.0;
/// The grid points that the searches for one diagram may visit, so that a tangle stays quick.
const SEARCH_BUDGET: usize = 40_000;

/// One end of a route.
#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    /// Where the figure is.
    pub rect: Rect,
    /// What it looks like.
    pub shape: Shape,
}

impl Terminal {
    /// A bare point, such as the pointer.
    pub fn point(at: Pos2) -> Self {
        Self { rect: Rect::from_pos(at), shape: Shape::Circle }
    }

    /// The middle of the side that faces `direction`.
    pub(super) fn port(self, direction: Vec2) -> Pos2 {
        self.rect.center() + direction * self.rect.size() / 2.0
    }

    /// The part of its sides that a route may join: anywhere on a box, the middle of the rest.
    fn span(self) -> Rect {
        let reach = if self.shape.holds_label() {
            self.rect.size() / 2.0 - Vec2::splat(10.0)
        } else {
            Vec2::ZERO
        };
        Rect::from_center_size(self.rect.center(), 2.0 * reach.max(Vec2::splat(1.0)))
    }
}

/// Finds routes among one set of obstacles.
#[derive(Debug)]
pub struct Router<'a> {
    obstacles: &'a Obstacles,
    budget: Cell<usize>,
}

impl<'a> Router<'a> {
    /// A router that keeps clear of `obstacles`.
    pub fn new(obstacles: &'a Obstacles) -> Self {
        Self { obstacles, budget: Cell::new(SEARCH_BUDGET) }
    }

    /// The corners of a route, from the edge of one figure to the edge of the other.
    pub fn route(&self, from: Terminal, to: Terminal) -> Vec<Pos2> {
        let clear = |path: &Vec<Pos2>| !self.obstacles.block(path);
        (plain_routes(from, to).find(clear))
            .or_else(|| search::around(self.obstacles, from, to, &self.budget))
            .unwrap_or_else(|| Self::sketch(from, to))
    }

    /// A route that ignores obstacles, for figures in mid-drag.
    pub fn sketch(from: Terminal, to: Terminal) -> Vec<Pos2> {
        plain_routes(from, to).next().unwrap_or_else(|| vec![from.rect.center(), to.rect.center()])
    }
}

#[derive(Clone, Copy)]
enum PlainRoute {
    /// One segment along an axis.
    Straight(usize),
    /// Along an axis, then along the other.
    Corner(usize),
    /// Along an axis, with a step sideways half-way.
    Step(usize),
    /// Out of the top or bottom, across, and back in the same way.
    Detour(Vec2),
    /// Out of the right, back through the gap between two rows, and in at the left.
    NextRow,
    /// Out of a figure and back into it.
    Curl,
}

fn plain_routes(from: Terminal, to: Terminal) -> impl Iterator<Item = Vec<Pos2>> {
    use PlainRoute::{Corner, Curl, Detour, NextRow, Step, Straight};
    let (down, up) = (Detour(Vec2::DOWN), Detour(Vec2::UP));
    let forward = to.rect.center().x >= from.rect.center().x;
    let order = match (forward, from.shape.fans_out(), to.shape.fans_out()) {
        (true, true, _) => {
            [Straight(0), Straight(1), Corner(1), Corner(0), Step(0), Step(1), down, up]
        }
        (true, false, true) => {
            [Straight(0), Straight(1), Corner(0), Step(0), Corner(1), Step(1), down, up]
        }
        (true, false, false) => {
            [Straight(0), Straight(1), Step(0), Corner(0), Corner(1), Step(1), down, up]
        }
        // A connector that leads back goes around, so that it does not lie on the one forward.
        (false, true, _) => {
            [Straight(1), Corner(1), down, up, NextRow, Corner(0), Step(1), Straight(0)]
        }
        (false, false, _) if to.rect.top() > from.rect.bottom() => {
            [Straight(1), NextRow, Step(1), Corner(1), Corner(0), down, up, Step(0)]
        }
        (false, false, _) => {
            [Straight(1), Corner(0), Corner(1), down, up, Step(1), Straight(0), Step(0)]
        }
    };
    std::iter::once(Curl).chain(order).filter_map(move |plain| plain.between(from, to))
}

impl PlainRoute {
    fn between(self, from: Terminal, to: Terminal) -> Option<Vec<Pos2>> {
        let (a, b) = (from.rect, to.rect);
        let toward =
            |axis: usize| [Vec2::X, Vec2::Y][axis] * (b.center() - a.center())[axis].signum();
        let gap = |axis: usize| (b.min[axis] - a.max[axis]).max(a.min[axis] - b.max[axis]);
        let with = |mut point: Pos2, axis: usize, value: f32| {
            point[axis] = value;
            point
        };
        match self {
            Self::Curl => (a == b).then(|| {
                let (start, end) = (from.port(Vec2::RIGHT), from.port(Vec2::UP));
                let far = pos2(start.x + CLEARANCE, end.y - CLEARANCE);
                vec![start, pos2(far.x, start.y), far, pos2(end.x, far.y), end]
            }),
            Self::Straight(axis) => {
                let (across, shared) = (1 - axis, from.span().intersect(to.span()));
                (gap(axis) > 0.0 && shared.min[across] <= shared.max[across]).then(|| {
                    let ends = [from.port(toward(axis)), to.port(-toward(axis))];
                    ends.map(|end| with(end, across, shared.center()[across])).to_vec()
                })
            }
            Self::Corner(axis) => {
                let (start, end) = (from.port(toward(axis)), to.port(-toward(1 - axis)));
                let corner = with(start, axis, end[axis]);
                let long_enough =
                    (corner - start).dot(toward(axis)).min((end - corner).dot(toward(1 - axis)));
                (long_enough >= CLEARANCE / 2.0).then(|| vec![start, corner, end])
            }
            Self::Step(axis) => (gap(axis) >= CLEARANCE).then(|| {
                let (start, end) = (from.port(toward(axis)), to.port(-toward(axis)));
                let middle = start[axis].midpoint(end[axis]);
                vec![start, with(start, axis, middle), with(end, axis, middle), end]
            }),
            Self::Detour(side) => (gap(0) > 0.0).then(|| {
                let (start, end) = (from.port(side), to.port(side));
                let lane = side.y * ((start.y * side.y).max(end.y * side.y) + 2.0 * CLEARANCE);
                vec![start, pos2(start.x, lane), pos2(end.x, lane), end]
            }),
            Self::NextRow => (gap(1) >= CLEARANCE).then(|| {
                let (start, end) = (from.port(Vec2::RIGHT), to.port(Vec2::LEFT));
                let lane =
                    to.port(-toward(1)).y - toward(1).y * (gap(1) / 2.0).min(1.5 * CLEARANCE);
                let (right, left) = (start.x + CLEARANCE, end.x - 1.5 * CLEARANCE);
                let back = [pos2(right, lane), pos2(left, lane)];
                vec![start, pos2(right, start.y), back[0], back[1], pos2(left, end.y), end]
            }),
        }
    }
}

/// Drops the corners of a path that do not turn it.
pub fn simplify(path: impl IntoIterator<Item = Pos2>) -> Vec<Pos2> {
    let mut corners: Vec<Pos2> = Vec::new();
    for point in path {
        if let [.., before, last] = corners[..]
            && (last - before).rot90().dot(point - last).abs() < 0.01
        {
            corners.pop();
        }
        corners.push(point);
    }
    corners
}

/// The route with one segment moved sideways to pass `through` a point, still right-angled.
pub fn drag_segment(
    route: &[Pos2],
    segment: usize,
    through: Pos2,
    [from, to]: [Terminal; 2],
) -> Vec<Pos2> {
    let along = route[segment + 1] - route[segment];
    let across = usize::from(along.x.abs() >= along.y.abs());
    let mut points = route.to_vec();
    points[segment][across] = through[across];
    points[segment + 1][across] = through[across];
    // An end that is dragged off its figure gains a corner and joins the side that it went past.
    for (terminal, is_end) in [(from, segment == 0), (to, segment + 2 == route.len())] {
        let (rect, level) = (terminal.rect, through[across]);
        if is_end && !(rect.min[across]..=rect.max[across]).contains(&level) {
            let side = [Vec2::X, Vec2::Y][across] * (level - rect.center()[across]).signum();
            points[0][1 - across] = rect.center()[1 - across];
            points.insert(0, terminal.port(side));
        }
        points.reverse();
    }
    simplify(points)
}

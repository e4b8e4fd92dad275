//! The shortest right-angled way round obstacles, by A* on the grid of lines that skirt them.

use std::{
    cell::Cell,
    cmp::Reverse,
    collections::{BinaryHeap, HashMap, hash_map::Entry},
};

use emath::{Pos2, Rect, Vec2, pos2};

use super::{
    Obstacles,
    route::{CLEARANCE, Terminal, simplify},
};

const DIRECTIONS: [Vec2; 4] = [Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT, Vec2::UP];
/// A bend costs as much as this length.
const BEND: f32 = 60.0;
/// How far beyond its two ends a route may stray.
const MARGIN: f32 = 240.0;
/// The most obstacles that lend their lines to the grid.
const MAX_OBSTACLES: usize = 200;

/// A grid point, and the direction in which it was reached.
type GridVisit = ([usize; 2], usize);

/// The corners of the route. None if there is no way, or if the `budget` of grid points runs out.
pub(super) fn around(
    obstacles: &Obstacles,
    from: Terminal,
    to: Terminal,
    budget: &Cell<usize>,
) -> Option<Vec<Pos2>> {
    let spend = |points: usize| budget.get().checked_sub(points).map(|left| budget.set(left));
    spend(20)?;
    let near = obstacles.near(from.rect.union(to.rect).expand(MARGIN)).take(MAX_OBSTACLES);
    let rects = near.map(|(_, rect)| rect).chain([from.rect, to.rect]);
    let skirts: Vec<Rect> = rects.map(|it| it.expand(CLEARANCE)).collect();
    let lines = [0, 1].map(|axis| {
        let centres = [from, to].map(|end| end.rect.center()[axis]);
        let mut lines: Vec<f32> =
            skirts.iter().flat_map(|it| [it.min[axis], it.max[axis]]).chain(centres).collect();
        lines.sort_by(f32::total_cmp);
        lines.dedup_by(|a, b| (*a - *b).abs() < 0.1);
        lines
    });
    let point = |[x, y]: [usize; 2]| pos2(lines[0][x], lines[1][y]);
    let doorstep = |end: Terminal, side: usize| {
        let outside = end.port(DIRECTIONS[side]) + DIRECTIONS[side] * CLEARANCE;
        let cell = [0, 1].map(|axis| {
            lines[axis].partition_point(|&it| it < outside[axis] - 0.1).min(lines[axis].len() - 1)
        });
        (!obstacles.block(&[end.port(DIRECTIONS[side]), outside])).then_some(cell)
    };
    let goals = [0, 1, 2, 3].map(|side| doorstep(to, side));
    let remaining = |cell| {
        let gap = (point(cell) - to.rect.center()).abs();
        gap.x + gap.y
    };

    let mut open = BinaryHeap::new();
    let offer = |open: &mut BinaryHeap<_>,
                 cost: f32,
                 visit: GridVisit,
                 parent: Option<GridVisit>| {
        open.push(Reverse(((cost + remaining(visit.0)).to_bits(), cost.to_bits(), visit, parent)));
    };
    for (side, cell) in (0..4).filter_map(|side| Some((side, doorstep(from, side)?))) {
        offer(&mut open, 0.0, (cell, side), None);
    }
    let mut parents: HashMap<GridVisit, Option<GridVisit>> = HashMap::new();
    while let Some(Reverse((_, cost, visit @ (cell, heading), parent))) = open.pop() {
        let Entry::Vacant(entry) = parents.entry(visit) else { continue };
        entry.insert(parent);
        spend(1)?;
        if let Some(side) = (0..4).find(|&side| goals[side] == Some(cell) && side != heading) {
            let visits: Vec<GridVisit> =
                std::iter::successors(Some(visit), |visit| parents[visit]).collect();
            let start = from.port(DIRECTIONS[visits.last()?.1]);
            let inner = visits.iter().rev().map(|visit| point(visit.0));
            let end = to.port(DIRECTIONS[side]);
            return Some(simplify([start].into_iter().chain(inner).chain([end])));
        }
        for turn in [0, 1, 3] {
            let (direction, mut next) = ((heading + turn) % 4, cell);
            let axis = direction % 2;
            next[axis] = if direction < 2 { cell[axis] + 1 } else { cell[axis].wrapping_sub(1) };
            if next[axis] >= lines[axis].len() {
                continue;
            }
            let swept = Rect::from_two_pos(point(cell), point(next)).expand(CLEARANCE / 3.0);
            if obstacles.touching(swept).next().is_none() {
                let step = point(cell).distance(point(next)) + if turn == 0 { 0.0 } else { BEND };
                offer(&mut open, f32::from_bits(cost) + step, (next, direction), Some(visit));
            }
        }
    }
    None
}

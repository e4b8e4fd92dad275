//! Where the nodes and objects of a map are. A node is as large as its objects need.

use std::collections::BTreeSet;

use emath::{Pos2, Rect, Vec2, pos2, vec2};
use slackline_view::diagram::lay_out;

use super::{Map, MapPart};
use crate::load::Deployment;

const OBJECT: Vec2 = vec2(144.0, 50.0);
/// The room that an object takes in a node, with that for arrows around it.
const CELL: Vec2 = vec2(184.0, 84.0);
/// The height of a node's name.
const HEAD: f32 = 16.0;
const GAP: f32 = 30.0;
/// Up to this many placed boxes are kept from overlapping.
const MAX_PUSHED: usize = 300;

impl Map {
    /// The rectangle of each figure.
    pub(super) fn rects(&self, deployment: &Deployment) -> Vec<Rect> {
        // In a node, callers stand to the left of their callees.
        let flow = lay_out(&vec![OBJECT; deployment.objects.len()], &self.calls).centres;
        let mut contents = vec![Vec::new(); deployment.nodes.len()];
        for (figure, (&part, &home)) in self.parts.iter().zip(&self.homes).enumerate() {
            if let (MapPart::Copy(object, _), Some(node)) = (part, home) {
                contents[node].push((flow[object.index()].x as i64, figure));
            }
        }
        let mut rects = vec![Rect::from_min_size(Pos2::ZERO, OBJECT); self.parts.len()];
        for (node, figures) in contents.iter_mut().enumerate() {
            let [columns, rows] = grid(figures.len());
            rects[node].max = pos2(columns as f32 * CELL.x, HEAD + rows as f32 * CELL.y);
            figures.sort_unstable();
        }
        self.place_outermost(deployment, &mut rects);
        for (node, figures) in contents.iter().enumerate() {
            let (origin, rows) = (rects[node].min + HEAD * Vec2::DOWN, grid(figures.len())[1]);
            for (index, &(_, figure)) in figures.iter().enumerate() {
                let cell = vec2((index / rows) as f32, (index % rows) as f32) + Vec2::splat(0.5);
                rects[figure] = Rect::from_center_size(origin + cell * CELL, OBJECT);
            }
        }
        rects
    }

    /// For each object, the figure of its node in the baseline, or its own figure if it is external.
    /// The layout ignores trials, so that trying an object elsewhere does not rearrange the map.
    fn boxes(&self, deployment: &Deployment) -> Vec<usize> {
        let firsts =
            (0..self.parts.len()).filter(|&it| matches!(self.parts[it], MapPart::Copy(_, 0)));
        let nodes =
            deployment.objects.iter().map(|it| deployment.nodes.position(it.node.as_ref()?));
        firsts.zip(nodes).map(|(own, node)| node.unwrap_or(own)).collect()
    }

    /// First come those with a position, below them the other nodes, and last the external objects
    /// that are only called.
    fn place_outermost(&self, deployment: &Deployment, rects: &mut [Rect]) {
        let position = |figure: usize| match self.parts[figure] {
            MapPart::Node(node) => deployment.nodes[node].at,
            MapPart::Copy(object, _) => deployment.objects[object].at,
        };
        let outermost = (0..self.parts.len()).filter(|&figure| self.homes[figure].is_none());
        let (mut placed, loose): (Vec<usize>, Vec<usize>) =
            outermost.partition(|&it| position(it).is_some());
        for &figure in &placed {
            rects[figure] = rects[figure].translate(position(figure).unwrap_or_default().to_vec2());
        }
        push_apart(&mut placed, rects);

        let boxes = self.boxes(deployment);
        let edges: BTreeSet<[usize; 2]> =
            self.calls.iter().map(|ends| ends.map(|it| boxes[it])).collect();
        let calls = |figure: usize| edges.range([figure, 0]..[figure + 1, 0]).next().is_some();
        let (inner, mut called): (Vec<usize>, Vec<usize>) =
            loose.into_iter().partition(|&it| it < deployment.nodes.len() || calls(it));
        follow_calls(&inner, &edges, rects);
        put_below(&placed, &inner, rects);
        placed.extend(inner);

        let mut caller_at = vec![0; rects.len()];
        edges.iter().for_each(|&[from, to]| caller_at[to] = rects[from].center().x as i64);
        called.sort_by_key(|&figure| caller_at[figure]);
        let width = bounds(&placed, rects).map_or(0.0, |it| it.width());
        let columns = ((width / OBJECT.x) as usize + 2).max(grid(called.len())[0]);
        in_rows(&called, columns, 0.5 * GAP, rects);
        put_below(&placed, &called, rects);
    }
}

/// The columns and rows for so many things, no higher than wide.
fn grid(count: usize) -> [usize; 2] {
    let rows = ((count as f32).sqrt().round() as usize).max(1);
    [count.div_ceil(rows).max(1), rows]
}

fn bounds(figures: &[usize], rects: &[Rect]) -> Option<Rect> {
    figures.iter().map(|&figure| rects[figure]).reduce(Rect::union)
}

/// Lays some figures, which are in order, out from callers to callees.
fn follow_calls(figures: &[usize], edges: &BTreeSet<[usize; 2]>, rects: &mut [Rect]) {
    let among = |[from, to]: &[usize; 2]| {
        Some([figures.binary_search(from).ok()?, figures.binary_search(to).ok()?])
    };
    let edges: Vec<[usize; 2]> =
        edges.iter().filter(|[from, to]| from != to).filter_map(among).collect();
    if edges.is_empty() {
        return in_rows(figures, grid(figures.len())[0].max(3), 2.0 * GAP, rects);
    }
    let sizes: Vec<Vec2> = figures.iter().map(|&it| rects[it].size() + GAP * Vec2::X).collect();
    for (&figure, centre) in figures.iter().zip(lay_out(&sizes, &edges).centres) {
        rects[figure].set_center(centre);
    }
}

fn in_rows(figures: &[usize], columns: usize, gap: f32, rects: &mut [Rect]) {
    let pitch =
        figures.iter().map(|&it| rects[it].size()).fold(Vec2::ZERO, Vec2::max) + Vec2::splat(gap);
    for (index, &figure) in figures.iter().enumerate() {
        let cell = vec2((index % columns) as f32, (index / columns) as f32);
        rects[figure].set_center((cell * pitch).to_pos2());
    }
}

fn put_below(upper: &[usize], lower: &[usize], rects: &mut [Rect]) {
    if let Some((above, below)) = bounds(upper, rects).zip(bounds(lower, rects)) {
        let shift = above.center_bottom() + 2.0 * GAP * Vec2::DOWN - below.center_top();
        lower.iter().for_each(|&it| rects[it] = rects[it].translate(shift));
    }
}

/// A node grows with its objects, and then pushes its neighbours right or down, whichever is less.
fn push_apart(figures: &mut [usize], rects: &mut [Rect]) {
    figures.sort_by_key(|&it| (rects[it].min.x + rects[it].min.y) as i64);
    for (count, &figure) in figures.iter().enumerate().take(MAX_PUSHED) {
        // Once it is past another, it cannot meet that one again.
        for _ in 0..count {
            let mut earlier = figures[..count].iter().map(|&it| rects[it]);
            let Some(other) = earlier.find(|it| it.intersects(rects[figure])) else { break };
            let clear = other.max + Vec2::splat(GAP) - rects[figure].min;
            let by = if clear.x < clear.y { clear * Vec2::X } else { clear * Vec2::Y };
            rects[figure] = rects[figure].translate(by);
        }
    }
}

//! Bends straight arrows around the boxes in their way. One that passed behind a box would seem to
//! leave it.

use emath::{Pos2, Rect, vec2};
use petgraph::{algo::astar, graph::UnGraph, visit::EdgeRef};

/// Among more boxes or arrows than these, all run straight.
const MAX_BOXES: usize = 60;
const MAX_ARROWS: usize = 200;
/// How far from a corner arrows turn. They take these in turn, so that neighbours stay apart.
const CLEARANCES: [f32; 3] = [8.0, 13.0, 18.0];
/// The extra length that an arrow will take to save a bend.
const BEND: f32 = 30.0;

/// Whether the line between two points passes through a box.
fn crosses([from, to]: [Pos2; 2], rect: Rect) -> bool {
    let rect = rect.expand(3.0);
    let parts = [0, 1].map(|axis| {
        let [a, b] =
            [rect.min, rect.max].map(|side| (side[axis] - from[axis]) / (to[axis] - from[axis]));
        (a.min(b), a.max(b))
    });
    parts[0].0.max(parts[1].0).max(0.0) < parts[0].1.min(parts[1].1).min(1.0)
}

/// The bends of the shortest way for each arrow, which is given by the boxes at its ends.
pub fn around(
    boxes: Vec<Rect>,
    arrows: impl ExactSizeIterator<Item = [Rect; 2]>,
) -> Vec<Vec<Pos2>> {
    if boxes.len() > MAX_BOXES || arrows.len() > MAX_ARROWS {
        return vec![Vec::new(); arrows.len()];
    }
    let is_clear = |line: [Pos2; 2]| {
        let is_own = |rect: &Rect| line.contains(&rect.center());
        !boxes.iter().any(|rect| !is_own(rect) && crosses(line, *rect))
    };
    // Each point of the graph is a box and a direction from its centre to a corner. Zero is the centre.
    let place = |(rect, way): (Rect, [f32; 2]), clearance: f32| {
        rect.center() + (rect.expand(clearance).size() / 2.0) * vec2(way[0], way[1])
    };
    let mut graph = UnGraph::<(Rect, [f32; 2]), f32>::default();
    for &rect in &boxes {
        for way in [[0.0, 0.0], [-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
            let new = graph.add_node((rect, way));
            for old in graph.node_indices().take(new.index()) {
                let line = [old, new].map(|it| place(graph[it], CLEARANCES[0]));
                if is_clear(line) {
                    graph.add_edge(old, new, line[0].distance(line[1]) + BEND);
                }
            }
        }
    }
    let bends = |(ends, clearance): ([Rect; 2], &f32)| {
        let [from, to] =
            ends.map(|end| graph.node_indices().find(|&it| graph[it] == (end, [0.0; 2])));
        let cost = |edge: petgraph::graph::EdgeReference<f32>| {
            let through_a_box = graph[edge.target()].1 == [0.0; 2] && Some(edge.target()) != to;
            if through_a_box { f32::INFINITY } else { *edge.weight() }
        };
        let (length, path) = astar(&graph, from?, |it| Some(it) == to, cost, |_| 0.0)?;
        let corners = path.get(1..path.len() - 1).filter(|_| length.is_finite())?;
        Some(corners.iter().map(|&it| place(graph[it], *clearance)).collect())
    };
    arrows.zip(CLEARANCES.iter().cycle()).map(|arrow| bends(arrow).unwrap_or_default()).collect()
}

//! Lays a directed graph out from left to right.
//!
//! A node's column is its longest distance from a start. Rows come from a depth-first walk: the
//! longest way is one straight row, and each further branch goes just below all that lies in its
//! columns. Inner branches are placed first, so nested blocks nest. A way back is placed last of all
//! in its loop, and runs underneath it from right to left.

use emath::{Pos2, Rect, Vec2, pos2};

use super::Obstacles;

const COLUMN_GAP: f32 = 50.0;
const ROW_GAP: f32 = 40.0;
const GRID: f32 = 10.0;

/// Where everything goes.
#[derive(Clone, Debug, Default)]
pub struct GraphLayout {
    /// The centre of each node.
    pub centres: Vec<Pos2>,
    /// The route of each edge. Most are empty, because a router finds them well enough.
    pub routes: Vec<Vec<Pos2>>,
}

/// The way from a loop's tail back to its head.
struct WayBack {
    tail: usize,
    /// The edges along it. The nodes between them have no other edges.
    edges: Vec<usize>,
}

struct LayeredGraph<'a> {
    sizes: &'a [Vec2],
    edges: &'a [[usize; 2]],
    /// By node, the edges out of it that lead on.
    onward: Vec<Vec<usize>>,
    /// By node, the ways back to it.
    ways_back: Vec<Vec<WayBack>>,
    /// The nodes that are on no way back. Each comes before all those that it leads on to.
    order: Vec<usize>,
}

/// Lays out nodes of these sizes, joined by edges from one index to another. No two nodes overlap.
pub fn lay_out(sizes: &[Vec2], edges: &[[usize; 2]]) -> GraphLayout {
    let mut graph = LayeredGraph::new(sizes, edges);
    let columns = graph.columns();
    graph.put_longest_ways_first();
    let mut rows = RowPlacer {
        skyline: vec![0.0; columns.iter().max().map_or(0, |last| last + 1)],
        levels: vec![None; sizes.len()],
        lanes: Vec::new(),
        columns,
        graph: &graph,
    };
    let mut roots = graph.order.clone();
    roots.sort_by_key(|&node| (rows.columns[node], graph.onward[node].is_empty(), node));
    roots.into_iter().for_each(|root| rows.place_from(root));
    rows.finish()
}

impl<'a> LayeredGraph<'a> {
    fn new(sizes: &'a [Vec2], edges: &'a [[usize; 2]]) -> Self {
        let (mut onward, mut inward) =
            (vec![Vec::new(); sizes.len()], vec![Vec::new(); sizes.len()]);
        for (edge, &[from, to]) in edges.iter().enumerate().filter(|(_, [from, to])| from != to) {
            onward[from].push(edge);
            inward[to].push(edge);
        }
        let (mut order, back) = depth_first(edges, &onward, &inward);
        let mut ways_back: Vec<Vec<WayBack>> = sizes.iter().map(|_| Vec::new()).collect();
        let (mut edge_returns, mut node_returns) =
            (vec![false; edges.len()], vec![false; sizes.len()]);
        for last in back {
            let [mut tail, head] = edges[last];
            let mut way = vec![last];
            while let (&[edge], [_]) = (&inward[tail][..], &onward[tail][..])
                && edges[edge][0] != head
            {
                node_returns[tail] = true;
                way.push(edge);
                tail = edges[edge][0];
            }
            way.reverse();
            way.iter().for_each(|&edge| edge_returns[edge] = true);
            ways_back[head].push(WayBack { tail, edges: way });
        }
        onward.iter_mut().for_each(|out| out.retain(|&edge| !edge_returns[edge]));
        order.retain(|&node| !node_returns[node]);
        Self { sizes, edges, onward, ways_back, order }
    }

    fn columns(&self) -> Vec<usize> {
        let mut columns = vec![0; self.sizes.len()];
        for &node in &self.order {
            let next = self.onward[node].iter().map(|&edge| (self.edges[edge][1], 1));
            // A loop is at least as wide as its way back.
            for (later, distance) in
                next.chain(self.ways_back[node].iter().map(|it| (it.tail, it.edges.len())))
            {
                columns[later] = columns[later].max(columns[node] + distance);
            }
        }
        columns
    }

    fn put_longest_ways_first(&mut self) {
        let mut remaining = vec![0usize; self.sizes.len()];
        for &node in self.order.iter().rev() {
            self.onward[node]
                .sort_by_key(|&edge| std::cmp::Reverse(remaining[self.edges[edge][1]]));
            remaining[node] =
                self.onward[node].first().map_or(0, |&edge| remaining[self.edges[edge][1]] + 1);
        }
    }
}

/// Returns the nodes in order, and the edges that lead backwards in that order.
fn depth_first(
    edges: &[[usize; 2]],
    onward: &[Vec<usize>],
    inward: &[Vec<usize>],
) -> (Vec<usize>, Vec<usize>) {
    let (mut seen, mut done) = (vec![false; onward.len()], vec![false; onward.len()]);
    let (mut order, mut back) = (Vec::new(), Vec::new());
    for root in (0..onward.len()).filter(|&node| inward[node].is_empty()).chain(0..onward.len()) {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, onward[root].iter())];
        while let Some((node, remaining)) = path.last_mut() {
            match remaining.next().map(|&edge| (edge, edges[edge][1])) {
                Some((_, next)) if !seen[next] => {
                    seen[next] = true;
                    path.push((next, onward[next].iter()));
                }
                Some((edge, next)) if !done[next] => back.push(edge),
                Some(_) => {}
                None => {
                    done[*node] = true;
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order.reverse();
    (order, back)
}

/// Gives each node its height, one row at a time.
struct RowPlacer<'a> {
    graph: &'a LayeredGraph<'a>,
    columns: Vec<usize>,
    /// How far down each column is filled.
    skyline: Vec<f32>,
    /// By node, the height of its centre once it is placed.
    levels: Vec<Option<f32>>,
    /// Edges with a row of their own, and its height.
    lanes: Vec<(usize, f32)>,
}

impl RowPlacer<'_> {
    fn place_from(&mut self, root: usize) {
        if self.levels[root].is_some() {
            return;
        }
        // Each entry is a placed node, and how many of the edges out of it have been followed.
        let with_first_edge = |row: Vec<usize>| row.into_iter().map(|node| (node, 1));
        let mut open: Vec<(usize, usize)> = with_first_edge(self.place_row(root, 0)).collect();
        let graph = self.graph;
        while let Some((node, followed)) = open.pop() {
            let Some(&edge) = graph.onward[node].get(followed) else {
                let mut ways: Vec<&WayBack> = graph.ways_back[node].iter().collect();
                ways.sort_by_key(|way| self.columns[way.tail]);
                ways.into_iter().for_each(|way| self.place_way_back(node, way));
                continue;
            };
            open.push((node, followed + 1));
            let next = graph.edges[edge][1];
            if self.levels[next].is_none() {
                open.extend(with_first_edge(self.place_row(next, self.columns[node])));
            } else if self.levels[next] <= self.levels[node] {
                let level = self.claim(self.columns[node], self.columns[next], &[]);
                self.lanes.push((edge, level));
            }
        }
    }

    /// Places the nodes along the first edges from `first`, as far as they are new, and returns them.
    fn place_row(&mut self, first: usize, left: usize) -> Vec<usize> {
        let next =
            |&node: &usize| self.graph.onward[node].first().map(|&edge| self.graph.edges[edge][1]);
        let row: Vec<usize> = std::iter::successors(Some(first), next)
            .take_while(|&node| self.levels[node].is_none())
            .collect();
        let last = *row.last().unwrap_or(&first);
        self.claim(left, self.columns[next(&last).unwrap_or(last)], &row);
        row
    }

    fn place_way_back(&mut self, head: usize, way: &WayBack) {
        let nodes: Vec<usize> =
            way.edges[1..].iter().map(|&edge| self.graph.edges[edge][0]).collect();
        let (left, right) = (self.columns[head], self.columns[way.tail]);
        let first = right - (right - left - nodes.len()).div_ceil(2);
        nodes.iter().zip((0..=first).rev()).for_each(|(&node, column)| self.columns[node] = column);
        let level = self.claim(left, right, &nodes);
        self.lanes.extend(way.edges.iter().map(|&edge| (edge, level)));
    }

    /// Puts `nodes` in a new row below everything from one column to another, and returns its height.
    fn claim(&mut self, left: usize, right: usize, nodes: &[usize]) -> f32 {
        let half = nodes.iter().map(|&node| self.graph.sizes[node].y / 2.0).fold(0.0, f32::max);
        let taken = &mut self.skyline[left..=right];
        let level = on_grid(taken.iter().copied().fold(0.0, f32::max) + ROW_GAP + half);
        taken.fill(level + half);
        nodes.iter().for_each(|&node| self.levels[node] = Some(level));
        level
    }

    fn finish(self) -> GraphLayout {
        let LayeredGraph { sizes, edges, .. } = *self.graph;
        let mut widths = vec![0.0f32; self.skyline.len()];
        for (&column, size) in self.columns.iter().zip(sizes) {
            widths[column] = widths[column].max(size.x);
        }
        let middles = widths.iter().scan(0.0, |right, width| {
            let middle = on_grid(*right + COLUMN_GAP + width / 2.0);
            *right = middle + width / 2.0;
            Some(middle)
        });
        let middles: Vec<f32> = middles.collect();
        let centre =
            |(&column, level): (&usize, &Option<f32>)| pos2(middles[column], level.unwrap_or(0.0));
        let centres: Vec<Pos2> = self.columns.iter().zip(&self.levels).map(centre).collect();

        let rect = |node: usize| Rect::from_center_size(centres[node], sizes[node]);
        let obstacles: Obstacles = (0..sizes.len()).map(|node| (node, rect(node))).collect();
        let mut routes = vec![Vec::new(); edges.len()];
        for (edge, level) in self.lanes {
            let [from, to] = edges[edge].map(rect);
            let mut route = into_lane(from, level, to.center().x);
            route.extend(into_lane(to, level, from.center().x).into_iter().rev());
            if !obstacles.block(&route) {
                routes[edge] = route;
            }
        }
        GraphLayout { centres, routes }
    }
}

/// The corners from a node into a lane, in which the route goes on toward `x`.
fn into_lane(node: Rect, level: f32, x: f32) -> Vec<Pos2> {
    if node.y_range().contains(level) {
        return vec![pos2(node.x_range().clamp(x), level)];
    }
    vec![pos2(node.center().x, node.y_range().clamp(level)), pos2(node.center().x, level)]
}

fn on_grid(position: f32) -> f32 {
    (position / GRID).ceil() * GRID
}

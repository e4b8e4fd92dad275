//! The map of a deployment: nodes as frames around the copies of their objects.
//!
//! Invariant: figure `i` is node `i`. The copies follow, in the order of the objects and of each one's
//! places. Nothing here depends on a count, so the map holds still while loads change.

use std::collections::{BTreeMap, BTreeSet};

use emath::{Pos2, Rect, Vec2, pos2, vec2};

use super::{Arrow, Diagram, Figure, Shape, Tip, lay_out};
use crate::{
    items::Id,
    load::{Arrows, Deployment, Object},
};

const OBJECT: Vec2 = vec2(136.0, 52.0);
/// The room that an object takes in a node, with that for arrows around it.
const CELL: Vec2 = vec2(180.0, 78.0);
/// The height of a node's name.
const HEAD: f32 = 22.0;
const GAP: f32 = 30.0;
/// Up to this many placed boxes are kept from overlapping.
const MAX_PUSHED: usize = 300;

/// What a figure stands for. Numbers are positions in the deployment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A node.
    Node(usize),
    /// An object, and which of its places.
    Copy(usize, usize),
}

/// What a connector stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Traffic {
    /// The figures that it leaves and enters.
    pub ends: [usize; 2],
    /// The position of its call, unless it is a link.
    pub call: Option<usize>,
    /// Its requests in the period.
    pub count: f64,
}

/// What each figure and connector of a deployment's map stands for.
#[derive(Clone, Debug, Default)]
pub struct Map {
    /// By figure.
    pub parts: Vec<Part>,
    /// By connector.
    pub traffic: Vec<Traffic>,
    /// By figure, the node that it is in.
    homes: Vec<Option<usize>>,
    /// The objects at the ends of each call.
    calls: Vec<[usize; 2]>,
}

/// The id of the figure of one of an object's copies.
pub fn copy_id(object: &Object, copy: usize) -> Id {
    if copy == 0 { object.id.clone() } else { format!("{} (copy {copy})", object.id).into() }
}

/// The id of the connector from one figure to another.
pub fn connector_id([from, to]: [&Id; 2]) -> Id {
    format!("{from} → {to}").into()
}

impl Map {
    /// Finds the parts of a deployment.
    pub fn of(deployment: &Deployment) -> Self {
        let Deployment { nodes, objects, .. } = deployment;
        let mut map = Self {
            parts: (0..nodes.len()).map(Part::Node).collect(),
            homes: vec![None; nodes.len()],
            ..Self::default()
        };
        let mut figures = Vec::new();
        for (index, object) in objects.iter().enumerate() {
            let copies = object.places().len().max(1);
            figures.push(map.parts.len()..map.parts.len() + copies);
            map.parts.extend((0..copies).map(|copy| Part::Copy(index, copy)));
            map.homes.extend((0..copies).map(|copy| nodes.position(object.places().get(copy)?)));
        }
        for (index, call) in deployment.calls.iter().enumerate() {
            let (Some(from), Some(to)) = (objects.position(&call.from), objects.position(&call.to))
            else {
                continue;
            };
            let count = call.count / (figures[from].len() * figures[to].len()) as f64;
            let pairs =
                figures[from].clone().flat_map(|a| figures[to].clone().map(move |b| [a, b]));
            map.traffic.extend(pairs.map(|ends| Traffic { ends, call: Some(index), count }));
            map.calls.push([from, to]);
        }
        if deployment.arrows == Arrows::Links {
            let mut links: BTreeMap<[usize; 2], f64> = BTreeMap::new();
            for Traffic { ends, count, .. } in &map.traffic {
                *links.entry(ends.map(|end| map.homes[end].unwrap_or(end))).or_default() += count;
            }
            let remote = links.into_iter().filter(|([from, to], _)| from != to);
            map.traffic = remote.map(|(ends, count)| Traffic { ends, call: None, count }).collect();
        }
        map
    }

    /// Draws the deployment that it was found in.
    pub fn diagram(&self, deployment: &Deployment) -> Diagram {
        let names = deployment.short_names();
        let figure = |((&part, &owner), rect): ((&Part, &Option<usize>), Rect)| {
            let (id, noun, shape, label) = match part {
                Part::Node(node) => {
                    (deployment.nodes[node].id.clone(), "Node", Shape::Frame, names[node].clone())
                }
                Part::Copy(object, copy) => {
                    let object = &deployment.objects[object];
                    let (noun, shape) = if owner.is_some() {
                        ("Object", Shape::Box)
                    } else {
                        ("External", Shape::Sheet)
                    };
                    let label = if copy == 0 {
                        object.label()
                    } else {
                        format!("{} {}", object.label(), copy + 1)
                    };
                    (copy_id(object, copy), noun, shape, label)
                }
            };
            Figure { rect, owner, ..Figure::new(id, noun, shape, rect.center(), label) }
        };
        let figures: Vec<Figure> =
            self.parts.iter().zip(&self.homes).zip(self.rects(deployment)).map(figure).collect();
        let arrow = |&Traffic { ends, .. }: &Traffic| {
            let id = connector_id(ends.map(|end| &figures[end].id));
            Arrow { id, ends, tip: Tip::Arrow, label: String::new(), bends: &[] }
        };
        let arrows: Vec<Arrow> = self.traffic.iter().map(arrow).collect();
        Diagram::of(figures).joined(arrows)
    }

    fn rects(&self, deployment: &Deployment) -> Vec<Rect> {
        // In a node, callers stand to the left of their callees.
        let flow = lay_out(&vec![OBJECT; deployment.objects.len()], &self.calls).centres;
        let rank = |figure: usize| match self.parts[figure] {
            Part::Copy(object, _) => flow[object].x as i64,
            Part::Node(_) => 0,
        };
        let mut contents = vec![Vec::new(); deployment.nodes.len()];
        self.homes
            .iter()
            .enumerate()
            .for_each(|(figure, home)| home.iter().for_each(|&it| contents[it].push(figure)));
        contents.iter_mut().for_each(|figures| figures.sort_by_key(|&figure| rank(figure)));

        let mut rects = vec![Rect::from_min_size(Pos2::ZERO, OBJECT); self.parts.len()];
        for (node, figures) in contents.iter().enumerate() {
            let [columns, rows] = grid(figures.len());
            rects[node].max = pos2(columns as f32 * CELL.x, HEAD + rows as f32 * CELL.y);
        }
        self.place_outermost(deployment, &mut rects);
        for (node, figures) in contents.iter().enumerate() {
            let (origin, rows) = (rects[node].min + HEAD * Vec2::DOWN, grid(figures.len())[1]);
            for (index, &figure) in figures.iter().enumerate() {
                let cell = vec2((index / rows) as f32, (index % rows) as f32) + Vec2::splat(0.5);
                rects[figure] = Rect::from_center_size(origin + cell * CELL, OBJECT);
            }
        }
        rects
    }

    /// Moves the nodes and external objects to their positions. Those with none go below the rest.
    fn place_outermost(&self, deployment: &Deployment, rects: &mut [Rect]) {
        let position = |figure: usize| match self.parts[figure] {
            Part::Node(node) => deployment.nodes[node].at,
            Part::Copy(object, _) => deployment.objects[object].at,
        };
        let outermost = (0..self.parts.len()).filter(|&figure| self.homes[figure].is_none());
        let (mut placed, loose): (Vec<usize>, Vec<usize>) =
            outermost.partition(|&it| position(it).is_some());
        for &figure in &placed {
            rects[figure] = rects[figure].translate(position(figure).unwrap_or_default().to_vec2());
        }
        push_apart(&mut placed, rects);

        // The baseline's links shape the layout, so that trying an object elsewhere does not upset it.
        let mut boxes: Vec<Option<usize>> = Vec::new();
        for (figure, &part) in self.parts.iter().enumerate() {
            if let Part::Copy(object, 0) = part {
                let node = deployment.objects[object]
                    .node
                    .as_ref()
                    .and_then(|id| deployment.nodes.position(id));
                boxes.push(loose.binary_search(&node.unwrap_or(figure)).ok());
            }
        }
        let edges: BTreeSet<[usize; 2]> =
            self.calls.iter().filter_map(|&[a, b]| Some([boxes[a]?, boxes[b]?])).collect();
        let sizes: Vec<Vec2> = loose.iter().map(|&it| rects[it].size()).collect();
        let centres = if edges.iter().all(|[from, to]| from == to) {
            in_rows(&sizes)
        } else {
            lay_out(&sizes, &Vec::from_iter(edges)).centres
        };
        for ((&figure, size), centre) in loose.iter().zip(sizes).zip(centres) {
            rects[figure] = Rect::from_center_size(centre, size);
        }
        let [above, below] = [&placed, &loose]
            .map(|figures| figures.iter().map(|&it| rects[it]).reduce(Rect::union));
        if let Some((above, below)) = above.zip(below) {
            let shift = above.left_bottom() + 2.0 * GAP * Vec2::DOWN - below.min;
            loose.iter().for_each(|&it| rects[it] = rects[it].translate(shift));
        }
    }
}

/// The columns and rows for so many things, no higher than wide.
fn grid(count: usize) -> [usize; 2] {
    let rows = ((count as f32).sqrt().round() as usize).max(1);
    [count.div_ceil(rows).max(1), rows]
}

/// The centres of boxes that have nothing to do with each other.
fn in_rows(sizes: &[Vec2]) -> Vec<Pos2> {
    let pitch = sizes.iter().copied().fold(Vec2::ZERO, Vec2::max) + Vec2::splat(2.0 * GAP);
    let columns = grid(sizes.len())[0].max(3);
    (0..sizes.len())
        .map(|it| (vec2((it % columns) as f32, (it / columns) as f32) * pitch).to_pos2())
        .collect()
}

/// A node grows with its objects, and then pushes its neighbours right or down, whichever is less.
fn push_apart(figures: &mut [usize], rects: &mut [Rect]) {
    figures.sort_by_key(|&it| (rects[it].min.x + rects[it].min.y) as i64);
    for (count, &figure) in figures.iter().enumerate().take(MAX_PUSHED) {
        for _ in 0..2 * count {
            let mut earlier = figures[..count].iter().map(|&it| rects[it]);
            let Some(other) = earlier.find(|it| it.intersects(rects[figure])) else { break };
            let clear = other.max + Vec2::splat(GAP) - rects[figure].min;
            let by = if clear.x < clear.y { clear * Vec2::X } else { clear * Vec2::Y };
            rects[figure] = rects[figure].translate(by);
        }
    }
}

/// Its figures and connectors.
pub fn diagram(deployment: &Deployment) -> Diagram {
    Map::of(deployment).diagram(deployment)
}

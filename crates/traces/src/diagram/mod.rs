//! The map of a deployment: nodes as frames around the copies of their objects.
//!
//! Invariant: figure `i` is node `i`. The copies follow, in the order of the objects and of each one's
//! places. Nothing here depends on a count, so the map holds still while loads change.

mod detour;
mod layout;

use std::collections::BTreeMap;

use emath::Rect;
use slackline_base::items::Id;
use slackline_view::diagram::{Arrow, Diagram, Figure, Shape, Tip};

use crate::load::{Arrows, Deployment, HostIndex, Object, ObjectIndex};

/// What a figure stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapPart {
    /// A node.
    Node(HostIndex),
    /// An object, and which of its places.
    Copy(ObjectIndex, usize),
}

/// What a connector stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct MapTraffic {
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
    /// What each figure stands for.
    pub parts: Vec<MapPart>,
    /// What each connector stands for.
    pub traffic: Vec<MapTraffic>,
    /// For each figure, the figure of the node that it is in.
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
            parts: (0..nodes.len()).map(HostIndex::new).map(MapPart::Node).collect(),
            homes: vec![None; nodes.len()],
            ..Self::default()
        };
        let mut figures = Vec::new();
        for (index, object) in objects.iter().enumerate() {
            let copies = object.places().len().max(1);
            figures.push(map.parts.len()..map.parts.len() + copies);
            map.parts.extend((0..copies).map(|copy| MapPart::Copy(index.into(), copy)));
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
            map.traffic.extend(pairs.map(|ends| MapTraffic { ends, call: Some(index), count }));
            map.calls.push([from, to]);
        }
        if deployment.arrows == Arrows::Links {
            let mut links: BTreeMap<[usize; 2], f64> = BTreeMap::new();
            for MapTraffic { ends, count, .. } in &map.traffic {
                *links.entry(ends.map(|end| map.homes[end].unwrap_or(end))).or_default() += count;
            }
            let remote = links.into_iter().filter(|([from, to], _)| from != to);
            map.traffic =
                remote.map(|(ends, count)| MapTraffic { ends, call: None, count }).collect();
        }
        map
    }

    /// Draws the deployment that it was found in.
    pub fn diagram(&self, deployment: &Deployment) -> Diagram {
        let names = deployment.short_names();
        let figure = |((&part, &owner), rect): ((&MapPart, &Option<usize>), Rect)| {
            let (id, noun, shape, label) = match part {
                MapPart::Node(node) => {
                    (deployment.nodes[node].id.clone(), "Node", Shape::Frame, names[node].clone())
                }
                MapPart::Copy(object, copy) => {
                    let object = &deployment.objects[object];
                    let label = object.label();
                    let label = if copy == 0 { label } else { format!("{label} {}", copy + 1) };
                    match owner {
                        Some(_) => (copy_id(object, copy), "Object", Shape::Box, label),
                        None => (copy_id(object, copy), "External", Shape::Sheet, label),
                    }
                }
            };
            // A centred name is clear of the arrows, which mostly enter at a side or a corner.
            let label_at = (shape == Shape::Frame).then_some(emath::Vec2::ZERO);
            Figure { rect, owner, label_at, ..Figure::new(id, noun, shape, rect.center(), label) }
        };
        let figures: Vec<Figure> =
            self.parts.iter().zip(&self.homes).zip(self.rects(deployment)).map(figure).collect();
        // Calls go round objects, and links round nodes.
        let by_links = deployment.arrows == Arrows::Links;
        let is_in_the_way =
            |it: &Figure| if by_links { it.owner.is_none() } else { it.shape != Shape::Frame };
        let ends = self.traffic.iter().map(|it| it.ends.map(|end| figures[end].rect));
        let boxes = figures.iter().filter(|it| is_in_the_way(it)).map(|it| it.rect).collect();
        let bends = detour::around(boxes, ends);
        let mut arrows = Vec::new();
        for (&MapTraffic { ends, .. }, bends) in self.traffic.iter().zip(&bends) {
            let id = connector_id(ends.map(|end| &figures[end].id));
            arrows.push(Arrow { id, ends, tip: Tip::Arrow, label: String::new(), bends });
        }
        Diagram { is_rigid: true, ..Diagram::of(figures).joined(arrows) }
    }
}

/// The figures and connectors of a deployment's map.
pub fn diagram(deployment: &Deployment) -> Diagram {
    Map::of(deployment).diagram(deployment)
}

//! Writes the shapes and edges of what is new or has moved. A file without a diagram gets one.

use std::collections::HashMap;

use emath::{Pos2, Rect, Vec2, pos2, vec2};
use slackline_base::{
    files::xml::{Document, Tag},
    items::Id,
};
use slackline_view::diagram::Shape;
use slackline_workflow::{Flow, Kind, Node};

use super::{
    BpmnWriter, DrawnWorkflow,
    schema::{self, BOUNDS, DIAGRAMS, WAYPOINTS},
};
use crate::reference;

const LABEL_SIZE: Vec2 = vec2(90.0, 20.0);

/// A diagram of the file, and how far it was moved to lie below the others.
type Plane = (Tag, Vec2);

/// The diagrams of the file as it was read.
#[derive(Default)]
pub struct DrawingTags {
    first: Option<Plane>,
    /// The shape or edge of each element, by its id.
    of_element: HashMap<String, (Tag, Plane)>,
    /// For each scope, the diagram that draws its contents.
    of_scope: HashMap<Option<Id>, Plane>,
}

impl DrawnWorkflow<'_> {
    /// Where a node is, and the middle of its label.
    fn place(&self, node: &Node) -> Option<(Rect, Option<Pos2>)> {
        let figure = &self.diagram.figures[self.workflow.nodes.position(&node.id)?];
        Some((figure.rect, figure.label_at.map(|label| figure.rect.center() + label)))
    }

    /// The points of a flow, and the middle of its label.
    fn route(&self, flow: &Flow) -> Option<(&[Pos2], Option<Pos2>)> {
        let connector = &self.diagram.connectors[self.workflow.flows.position(&flow.id)?];
        let label = connector.points.first().zip(connector.label_at);
        Some((&connector.points, label.map(|(&start, label)| start + label)))
    }
}

impl BpmnWriter<'_> {
    pub(super) fn find_drawings(&self) -> DrawingTags {
        let (document, mut drawings) = (&self.document, DrawingTags::default());
        let diagrams = document.children(Document::ROOT);
        for tag in diagrams.filter_map(|diagram| document.child(diagram, "BPMNPlane")) {
            let drawn = document
                .children(tag)
                .map(|it| (reference(&self.get(it, "bpmnElement")).to_owned(), it));
            let drawn: Vec<(String, Tag)> =
                drawn.filter(|(id, _)| !drawings.of_element.contains_key(id)).collect();
            let nodes = drawn.iter().filter_map(|(id, shape)| {
                Some((self.old.workflow.nodes.get(&id.into())?, self.bounds(*shape)?))
            });
            let nodes: Vec<(&Node, Rect)> =
                nodes.filter(|it| it.1.size().min_elem() >= 1.0).collect();
            let offset = nodes.first().and_then(|(node, bounds)| Some(node.at? - bounds.center()));
            let plane = (tag, offset.unwrap_or_default());
            drawings.first.get_or_insert(plane);
            for (node, _) in nodes {
                drawings.of_scope.entry(node.within.clone()).or_insert(plane);
            }
            for (id, drawing) in drawn {
                drawings.of_element.entry(id).or_insert((drawing, plane));
            }
        }
        drawings
    }

    pub(super) fn write_drawings(&mut self, drawings: DrawingTags) {
        let (old, new) = (self.old, self.new);
        let first = drawings.first.unwrap_or_else(|| (self.add_plane(), Vec2::ZERO));
        self.set_subject(first.0, drawings.first.is_none());
        let draws_all = drawings.of_element.is_empty();
        let plane_of_scope = |within: Option<&Id>| {
            let nodes = &new.workflow.nodes;
            let mut around = std::iter::successors(Some(within), |&scope| {
                Some(nodes.get(scope?)?.within.as_ref())
            });
            around
                .find_map(|scope| drawings.of_scope.get(&scope.cloned()))
                .copied()
                .unwrap_or(first)
        };
        let mut planes: HashMap<&Id, Plane> = HashMap::new();
        for (position, node) in new.workflow.nodes.iter().enumerate() {
            let twin = old.twin(node);
            let drawn = twin.and_then(|_| drawings.of_element.get(node.id.as_str())).copied();
            let plane = match drawn {
                Some((_, plane)) if twin.is_some_and(|it| it.within == node.within) => plane,
                _ => plane_of_scope(node.within.as_ref()),
            };
            planes.insert(&node.id, plane);
            let Some((rect, label)) = new.place(node) else { continue };
            let is_as_read = twin.and_then(|twin| old.place(twin)) == Some((rect, label))
                && drawn.is_none_or(|(_, own)| own == plane);
            // A process without a pool has no shape.
            if is_as_read && !draws_all || self.document.name(self.nodes[position]) == "process" {
                continue;
            }
            let id = self.ids.nodes[position].clone();
            let shape = self.drawing(drawn.map(|it| it.0), plane.0, "BPMNShape", &id);
            match new.diagram.figures[position].shape {
                _ if drawn.is_some() => {}
                Shape::Band => self.set(shape, "isHorizontal", "true"),
                Shape::Frame => self.set(shape, "isExpanded", "true"),
                _ if node.kind == Kind::Exclusive => self.set(shape, "isMarkerVisible", "true"),
                _ => {}
            }
            self.set_bounds(shape, rect.translate(-plane.1));
            self.set_label(shape, label.map(|label| label - plane.1));
        }
        for (position, flow) in new.workflow.flows.iter().enumerate() {
            let twin = old.twin_flow(flow);
            let drawn = twin.and_then(|_| drawings.of_element.get(flow.id.as_str())).copied();
            let Some((points, label)) = new.route(flow) else { continue };
            if twin.and_then(|twin| old.route(twin)) == Some((points, label)) && !draws_all {
                continue;
            }
            let (plane, offset) = planes.get(&flow.from).copied().unwrap_or(first);
            let id = self.ids.flows[position].clone();
            let edge = self.drawing(drawn.map(|it| it.0), plane, "BPMNEdge", &id);
            if twin.is_some_and(|twin| (&twin.from, &twin.to) != (&flow.from, &flow.to)) {
                self.document.unset(edge, |name| matches!(name, "sourceElement" | "targetElement"));
            }
            self.document.remove_children(edge, |name| name == "waypoint");
            for &point in points {
                let waypoint = schema::add(&mut self.document, edge, WAYPOINTS, "waypoint");
                self.set_point(waypoint, point - offset);
            }
            self.set_label(edge, label.map(|label| label - offset));
        }
    }

    fn add_plane(&mut self) -> Tag {
        let mut parent = Document::ROOT;
        for (name, id) in [("BPMNDiagram", "diagram"), ("BPMNPlane", "plane")] {
            parent = schema::add(&mut self.document, parent, DIAGRAMS, name);
            self.document.set(parent, "id", &self.ids.taken.claim(id));
        }
        parent
    }

    /// Says what the first diagram shows, if it is new, has got its first pool, or has lost its process.
    fn set_subject(&mut self, plane: Tag, is_new: bool) {
        let [collaboration, process] =
            ["collaboration", "process"].map(|name| self.document.child(Document::ROOT, name));
        let is_added = |tag: Tag| self.original(&self.get(tag, "id")).is_none();
        let shown = self.original(&self.get(plane, "bpmnElement"));
        let is_lost = shown.is_some_and(|shown| self.document.parent(shown).is_none());
        if (is_new || is_lost || collaboration.is_some_and(is_added))
            && let Some(subject) = collaboration.or(process)
        {
            self.set(plane, "bpmnElement", &self.get(subject, "id"));
        }
    }

    /// The shape or edge of the element with an id, in a plane. It is added if it was not `drawn`.
    fn drawing(&mut self, drawn: Option<Tag>, plane: Tag, name: &str, id: &str) -> Tag {
        let Some(tag) = drawn else {
            let tag = schema::add(&mut self.document, plane, DIAGRAMS, name);
            self.document.set(tag, "id", &self.ids.taken.claim(&format!("{id}_di")));
            self.document.set(tag, "bpmnElement", id);
            return tag;
        };
        if self.document.parent(tag) != Some(plane) {
            self.document.remove(tag);
            schema::insert(&mut self.document, plane, tag);
        }
        tag
    }

    fn bounds(&self, owner: Tag) -> Option<Rect> {
        let bounds = self.document.child(owner, "Bounds")?;
        let number =
            |name| self.get(bounds, name).trim().parse().ok().filter(|it: &f32| it.is_finite());
        let size = vec2(number("width")?, number("height")?);
        Some(Rect::from_min_size(pos2(number("x")?, number("y")?), size))
    }

    fn set_point(&mut self, tag: Tag, point: Pos2) {
        self.set(tag, "x", &point.x.to_string());
        self.set(tag, "y", &point.y.to_string());
    }

    fn set_bounds(&mut self, owner: Tag, rect: Rect) {
        let found = self.document.child(owner, "Bounds");
        let bounds =
            found.unwrap_or_else(|| schema::add(&mut self.document, owner, BOUNDS, "Bounds"));
        self.set_point(bounds, rect.min);
        self.set(bounds, "width", &rect.width().to_string());
        self.set(bounds, "height", &rect.height().to_string());
    }

    /// Without a `middle`, a label goes to its usual place.
    fn set_label(&mut self, drawing: Tag, middle: Option<Pos2>) {
        match (self.document.child(drawing, "BPMNLabel"), middle) {
            (label, Some(middle)) => {
                let label = label.unwrap_or_else(|| {
                    schema::add(&mut self.document, drawing, DIAGRAMS, "BPMNLabel")
                });
                let size = self.bounds(label).map(|it| it.size()).filter(|it| it.min_elem() >= 1.0);
                self.set_bounds(label, Rect::from_center_size(middle, size.unwrap_or(LABEL_SIZE)));
            }
            (Some(label), None) => self.document.remove_children(label, |name| name == "Bounds"),
            (None, None) => {}
        }
    }
}

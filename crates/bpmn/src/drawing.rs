//! Where a BPMN file draws its elements. Its diagrams are set one below the other.

use std::collections::HashMap;

use emath::{Pos2, Rect, Vec2, pos2, vec2};
use slackline_base::files::xml::XmlElement;
use slackline_workflow::{Flow, Kind, Node, diagram::shape};

use super::reference;

const BETWEEN_DIAGRAMS: f32 = 100.0;

/// The shape or edge of each element, by its id, with the offset by which its diagram is moved.
pub struct FileLayout<'a>(HashMap<&'a str, (&'a XmlElement, Vec2)>);

fn number(element: &XmlElement, name: &str) -> Option<f32> {
    element.number(name).map(|number| number as f32)
}

fn point(element: &XmlElement) -> Option<Pos2> {
    Some(pos2(number(element, "x")?, number(element, "y")?))
}

/// The bounds that a shape or a label gives, unless they are of no size.
fn bounds(owner: &XmlElement) -> Option<Rect> {
    let bounds = owner.children_named("Bounds").next()?;
    let size = vec2(number(bounds, "width")?, number(bounds, "height")?);
    (size.min_elem() >= 1.0).then_some(Rect::from_min_size(point(bounds)?, size))
}

/// The middle of a label that lies near what it names. Some products give nonsense there.
fn label(drawing: &XmlElement, owner: Rect) -> Option<Pos2> {
    let middle = bounds(drawing.children_named("BPMNLabel").next()?)?.center();
    owner.expand(120.0).contains(middle).then_some(middle)
}

impl<'a> FileLayout<'a> {
    pub fn of(root: &'a XmlElement) -> Self {
        let (mut drawings, mut above) = (HashMap::new(), None::<Rect>);
        let diagrams = root.children_named("BPMNDiagram");
        for plane in diagrams.flat_map(|diagram| diagram.children_named("BPMNPlane")) {
            let Some(extent) = plane.children.iter().filter_map(bounds).reduce(Rect::union) else {
                continue;
            };
            let offset = above.map_or(Vec2::ZERO, |above| {
                above.left_bottom() + vec2(0.0, BETWEEN_DIAGRAMS) - extent.min
            });
            above = Some(extent.translate(offset));
            for drawing in &plane.children {
                if let Some(id) = drawing.attribute("bpmnElement") {
                    drawings.entry(reference(id)).or_insert((drawing, offset));
                }
            }
        }
        Self(drawings)
    }

    pub fn is_drawn(&self, element: &XmlElement) -> bool {
        element.attribute("id").and_then(|id| bounds(self.0.get(id)?.0)).is_some()
    }

    pub fn place(&self, node: &mut Node) {
        let Some(&(drawing, offset)) = self.0.get(node.id.as_str()) else { return };
        let Some(rect) = bounds(drawing) else { return };
        node.at = Some(rect.center() + offset);
        let is_usual = rect.size() == shape(node).size() && node.kind != Kind::SubProcess;
        node.size = if is_usual { None } else { Some(rect.size()) };
        node.label_at = label(drawing, rect)
            .filter(|&it| !shape(node).holds_label() && !rect.contains(it))
            .map(|it| it - rect.center());
    }

    pub fn route(&self, flow: &mut Flow) {
        let Some(&(drawing, offset)) = self.0.get(flow.id.as_str()) else { return };
        let route: Vec<Pos2> = drawing.children_named("waypoint").filter_map(point).collect();
        flow.label_at = label(drawing, Rect::from_points(&route))
            .zip(route.first())
            .map(|(label, &start)| label - start);
        flow.route = route.into_iter().map(|point| point + offset).collect();
        flow.route.dedup();
    }
}

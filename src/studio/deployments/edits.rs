//! The changes that gestures on a deployment's map stand for.

use std::collections::{BTreeMap, HashMap};

use egui::{Pos2, Vec2};
use slackline_base::{items::Id, units::Seconds};
use slackline_traces::{
    diagram::{Map, MapPart, connector_id, copy_id},
    edit::Alteration,
    load::{Call, Deployment, HostNode, Object, ObjectIndex},
};
use slackline_view::diagram::Diagram;

use super::shown::ShownDeployment;
use crate::studio::{
    canvas::{Selection, Target},
    frame::{Change, FrameContext},
};

/// The self time of a new object and the rate of a new call, until the user sets them.
const SELF_TIME: Seconds = Seconds(0.01);
const CALLS_A_SECOND: f64 = 10.0;

pub const MEASURED: &str =
    "These calls were traced. To change them, choose \"Make this the baseline\" first";

/// Something that can be put on the map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MapStencil {
    #[default]
    Node,
    Object,
}

impl MapStencil {
    /// How one looks, around the origin.
    pub fn ghost(self) -> Diagram {
        let mut sketch = Deployment::default();
        match self {
            Self::Node => sketch.nodes.put(HostNode { id: "Node".into(), ..HostNode::default() }),
            Self::Object => sketch.objects.put(Object { id: "Object".into(), ..Object::default() }),
        }
        let mut figures = Map::of(&sketch).diagram(&sketch).figures;
        figures.iter_mut().for_each(|it| it.rect = it.rect.translate(-it.rect.center().to_vec2()));
        Diagram::of(figures)
    }

    /// The top left corner of one with this centre.
    fn corner(self, centre: Pos2) -> Pos2 {
        centre + self.ghost().bounds().min.to_vec2()
    }
}

/// The same change, after which a new figure is selected and its name is open for typing.
fn naming(id: Id, change: Change) -> Change {
    Change { select: Some(Target::Figure(id).into()), rename: true, ..change }
}

impl ShownDeployment {
    /// The selected object and the number of its copy, if it is on a node and nothing else is selected.
    pub fn selected_copy(&self, frame: &FrameContext) -> Option<(&Object, usize)> {
        let MapPart::Copy(object, copy) = self.part(frame.selection.only_figure()?, frame)? else {
            return None;
        };
        let object = &self.deployment().objects[object];
        object.node.is_some().then_some((object, copy))
    }

    fn node_at(&self, point: Pos2, frame: &FrameContext) -> Option<Id> {
        let mut nodes = frame.diagram.figures.iter().take(self.deployment().nodes.len());
        nodes.find(|node| node.rect.contains(point)).map(|node| node.id.clone())
    }

    /// Fixes every node and external object where it is drawn, so that one can move without the rest.
    fn freeze(frame: &FrameContext) -> impl Iterator<Item = Alteration> {
        let outermost = frame.diagram.figures.iter().filter(|figure| figure.owner.is_none());
        outermost.map(|figure| Alteration::Place(figure.id.clone(), Some(figure.rect.min)))
    }

    /// Leaves every position to the layout.
    pub fn unplace(&self) -> impl Iterator<Item = Alteration> {
        let Deployment { nodes, objects, .. } = self.deployment();
        let ids = nodes.iter().map(|it| &it.id).chain(objects.iter().map(|it| &it.id));
        ids.map(|id| Alteration::Place(id.clone(), None))
    }

    /// Ends every trial.
    pub fn untry(&self) -> impl Iterator<Item = Alteration> {
        let tried = self.deployment().objects.iter().filter(|object| !object.try_on.is_empty());
        tried.map(|object| Alteration::TryOn(object.id.clone(), Vec::new()))
    }

    /// Gives nodes and external objects these centres. Other objects go where their node does.
    pub fn arrange(
        &self,
        centres: impl IntoIterator<Item = (Id, Pos2)>,
        frame: &FrameContext,
    ) -> Change {
        let centres: HashMap<Id, Pos2> = centres.into_iter().collect();
        let moved = frame.diagram.figures.iter().filter(|it| it.owner.is_none()).filter_map(|it| {
            let corner = *centres.get(&it.id)? - it.rect.size() / 2.0;
            Some(Alteration::Place(it.id.clone(), Some(corner)))
        });
        self.change("Move", Self::freeze(frame).chain(moved))
    }

    pub fn place(&self, stencil: MapStencil, at: Pos2, frame: &FrameContext) -> Change {
        let corner = Some(stencil.corner(at));
        let mut change = match (stencil, self.node_at(at, frame)) {
            (MapStencil::Object, Some(node)) => return self.add_object(Some(node), None),
            (MapStencil::Object, None) => self.add_object(None, corner),
            (MapStencil::Node, _) => {
                let id = self.deployment().unused_id("node");
                let node = HostNode { id: id.clone(), at: corner, ..HostNode::default() };
                naming(id, self.change("Create node", [Alteration::PutNode(node)]))
            }
        };
        change.edits.splice(..0, self.change("", Self::freeze(frame)).edits);
        change
    }

    pub fn add_object(&self, node: Option<Id>, at: Option<Pos2>) -> Change {
        let id = self.deployment().unused_id("object");
        let object = Object { id: id.clone(), node, at, self_time: SELF_TIME, ..Object::default() };
        naming(id, self.change("Create object", [Alteration::PutObject(object)]))
    }

    /// Nodes and external objects move on the canvas. Other objects are tried on the node they land in.
    pub fn drag(&self, by: Vec2, frame: &FrameContext) -> Option<Change> {
        let (figures, objects) = (&frame.diagram.figures, &self.deployment().objects);
        let is_selected = |figure: usize| frame.selection.figures.contains(&figures[figure].id);
        let (mut centres, mut changed) = (Vec::new(), BTreeMap::<ObjectIndex, Object>::new());
        for (index, figure) in figures.iter().enumerate().filter(|(index, _)| is_selected(*index)) {
            let centre = figure.rect.center() + by;
            match (self.map.parts[index], figure.owner, self.node_at(centre, frame)) {
                (_, Some(home), _) if is_selected(home) => {}
                (MapPart::Copy(object, copy), Some(_), Some(node)) => {
                    let object = changed.entry(object).or_insert_with(|| objects[object].clone());
                    let mut places = object.places().to_vec();
                    places[copy] = node;
                    object.set_places(places);
                }
                (MapPart::Copy(..), Some(_), None) => frame.refuse("Drop an object on a node"),
                (MapPart::Copy(object, _), None, node @ Some(_)) if !self.is_measured() => {
                    changed.insert(object, Object { node, at: None, ..objects[object].clone() });
                }
                _ => centres.push((figure.id.clone(), centre)),
            }
        }
        changed.retain(|&index, object| *object != objects[index]);
        if changed.is_empty() {
            return (!centres.is_empty()).then(|| self.arrange(centres, frame));
        }
        Some(self.change("Move object", changed.into_values().map(Alteration::PutObject)))
    }

    /// The copy goes to the lightest node that has none yet, and is selected, to be dragged elsewhere.
    pub fn replicate(&self, frame: &FrameContext) -> Option<Change> {
        let ((object, _), loads) = (self.selected_copy(frame)?, &self.answer.assessment.loads);
        let nodes = self.deployment().nodes.iter().zip(&loads.nodes);
        let options =
            nodes.map(|(node, it)| (object.places().contains(&node.id), it.load, &node.id));
        let (.., lightest) = options.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        let places = object.places().iter().chain([lightest]).cloned().collect();
        let change = self.change("Replicate", [Alteration::TryOn(object.id.clone(), places)]);
        let copy = Target::Figure(copy_id(object, object.places().len()));
        Some(Change { select: Some(copy.into()), ..change })
    }

    pub fn toggle_pin(&self, frame: &FrameContext) -> Option<Change> {
        let (object, _) = self.selected_copy(frame)?;
        let object = Object { pinned: !object.pinned, ..object.clone() };
        Some(self.change("Pin", [Alteration::PutObject(object)]))
    }

    /// The objects of two figures.
    pub fn objects_of(&self, figures: [usize; 2]) -> Option<[&Object; 2]> {
        match figures.map(|figure| self.map.parts[figure]) {
            [MapPart::Copy(from, _), MapPart::Copy(to, _)] => {
                Some([from, to].map(|it| &self.deployment().objects[it]))
            }
            _ => None,
        }
    }

    /// Sets a call. Its caller's requests and processing time then follow from its calls.
    pub fn put_call(&self, call: Call) -> Vec<Alteration> {
        let caller = self.deployment().objects.get(&call.from);
        let caller = caller.map(|it| {
            Alteration::PutObject(Object { requests: None, processing: None, ..it.clone() })
        });
        caller.into_iter().chain([Alteration::PutCall(call)]).collect()
    }

    pub fn connect(&self, [from, to]: &[Id; 2], frame: &FrameContext) -> Option<Change> {
        let [caller, callee] =
            self.objects_of([frame.diagram.figure(from)?, frame.diagram.figure(to)?])?;
        let count = CALLS_A_SECOND * self.deployment().period.0;
        let call = Call { from: caller.id.clone(), to: callee.id.clone(), count, wait: None };
        let select = Some(Target::Connector(connector_id([from, to])).into());
        Some(Change { select, ..self.change("Connect", self.put_call(call)) })
    }

    pub fn rename(&self, id: &Id, name: String, frame: &FrameContext) -> Option<Change> {
        let Deployment { nodes, objects, .. } = self.deployment();
        let alteration = match self.part(id, frame)? {
            MapPart::Node(node) => Alteration::PutNode(HostNode { name, ..nodes[node].clone() }),
            MapPart::Copy(object, _) => {
                Alteration::PutObject(Object { name, ..objects[object].clone() })
            }
        };
        Some(self.change("Rename", [alteration]))
    }

    /// An object with copies loses those that are selected, and goes only if all of them are.
    pub fn delete(&self, frame: &FrameContext) -> Option<Change> {
        let (deployment, Selection { figures, connectors }) = (self.deployment(), frame.selection);
        let nodes = deployment.nodes.iter().map(|node| &node.id);
        let (mut gone, mut alterations): (Vec<Id>, _) =
            (nodes.filter(|&id| figures.contains(id)).cloned().collect(), Vec::new());
        let mut touches_calls = false;
        for object in deployment.objects.iter() {
            let copies = 0..object.places().len().max(1);
            let kept: Vec<usize> =
                copies.clone().filter(|&it| !figures.contains(&copy_id(object, it))).collect();
            touches_calls |=
                kept.is_empty() || object.node.iter().any(|node| figures.contains(node));
            if kept.is_empty() {
                gone.push(object.id.clone());
            } else if kept.len() < copies.len() {
                let places = kept.into_iter().map(|copy| object.places()[copy].clone()).collect();
                alterations.push(Alteration::TryOn(object.id.clone(), places));
            }
        }
        let drawn = frame.diagram.connectors.iter().zip(&self.map.traffic);
        let selected = drawn.filter(|(it, _)| connectors.contains(&it.id));
        for call in selected.filter_map(|(_, it)| it.call) {
            let call = &deployment.calls[call];
            alterations.extend(self.put_call(call.clone()));
            alterations.push(Alteration::RemoveCall([call.from.clone(), call.to.clone()]));
            touches_calls = true;
        }
        if touches_calls && self.is_measured() {
            frame.refuse(MEASURED);
            return None;
        }
        Some(self.change("Delete", alterations.into_iter().chain([Alteration::Remove(gone)])))
    }
}

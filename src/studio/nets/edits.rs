//! The edits to a net that gestures and commands stand for.

use std::collections::HashMap;

use egui::{Pos2, Vec2};
use slackline_base::items::Id;
use slackline_petri::{
    Arc, ArcKind, Net, Place, Transition,
    diagram::diagram,
    edit::{NetChange, NetEdit},
};
use slackline_project::Edit;
use slackline_view::diagram::{Diagram, Figure, Shape};

use crate::studio::{
    arrange::{clear_below, paste_offset},
    canvas::{Intent, Selection, Target},
    fields::parse_whole,
    frame::Change,
};

/// How far to the right of a node the next one goes.
const STRIDE: f32 = 100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum NetStencil {
    #[default]
    Place,
    Transition,
}

impl NetStencil {
    fn shape(self) -> Shape {
        if self == Self::Place { Shape::Place { tokens: 0 } } else { Shape::Bar }
    }

    /// Its picture around the origin.
    pub fn ghost(self) -> Diagram {
        Diagram::of(vec![Figure::new(Id::default(), "", self.shape(), Pos2::ZERO, String::new())])
    }

    /// Ids such as p1 or t1 that the net has never had.
    fn unused_ids(self, net: &Net) -> impl Iterator<Item = Id> {
        let ids: Box<dyn Iterator<Item = Id>> = match self {
            Self::Place => Box::new(net.places.unused_ids()),
            Self::Transition => Box::new(net.transitions.unused_ids()),
        };
        ids.filter(|id| !net.has_node(id))
    }

    /// The change that adds one, after a node if one is given, and starts naming it.
    pub fn create(self, net: &Net, at: Pos2, after: Option<&Id>) -> Change {
        let (id, at) = (self.unused_ids(net).next().unwrap_or_default(), Some(at));
        let node = match self {
            Self::Place => NetChange::PutPlace(Place { at, ..Place::new(id.clone(), "", 0) }),
            Self::Transition => {
                NetChange::PutTransition(Transition { at, ..Transition::new(id.clone(), "") })
            }
        };
        let arc = after.map(|from| NetChange::PutArc(Arc::new(from, &id, ArcKind::Normal, 1)));
        let change = change(net, "Create", [node].into_iter().chain(arc));
        Change { select: Some(Target::Figure(id).into()), reveal: true, rename: true, ..change }
    }
}

/// Some changes to one net, as one step.
pub fn change(
    net: &Net,
    label: &'static str,
    changes: impl IntoIterator<Item = NetChange>,
) -> Change {
    let edits = changes.into_iter().map(|it| Edit::Net(NetEdit::In(net.id.clone(), it)));
    Change::new(label, edits.collect())
}

pub fn append(net: &Net, diagram: &Diagram, selection: &Selection) -> Option<Change> {
    let from = &diagram.figures[diagram.figure(selection.only_figure()?)?];
    let stencil = if from.shape == Shape::Bar { NetStencil::Place } else { NetStencil::Transition };
    let at = clear_below(diagram, stencil.ghost().bounds(), from.rect.center() + STRIDE * Vec2::X);
    Some(stencil.create(net, at, Some(&from.id)))
}

pub fn add_tokens(net: &Net, selection: &Selection, more: i32) -> Change {
    let places = selection.figures.iter().filter_map(|id| net.places.get(id));
    let put = |it: &Place| {
        NetChange::PutPlace(Place { tokens: it.tokens.saturating_add_signed(more), ..it.clone() })
    };
    change(net, "Set tokens", places.map(put))
}

pub fn reversed(mut arc: Arc) -> NetChange {
    arc.bends.reverse();
    NetChange::PutArc(Arc { from: arc.to, to: arc.from, ..arc })
}

pub fn delete(net: &Net, selection: &Selection) -> Change {
    let [nodes, arcs] =
        [&selection.figures, &selection.connectors].map(|ids| ids.iter().cloned().collect());
    // What led to it is selected next, so that the keyboard has somewhere to go on from.
    let before = selection.only_figure().and_then(|id| net.arcs.iter().find(|arc| arc.to == *id));
    let change =
        change(net, "Delete", [NetChange::RemoveArcs(arcs), NetChange::RemoveNodes(nodes)]);
    Change { select: Some(before.map(|arc| arc.from.clone()).into_iter().collect()), ..change }
}

/// The selected nodes, with the arcs between them.
pub fn copy(net: &Net, selection: &Selection) -> Net {
    net.part(|id| selection.figures.contains(id))
}

/// Adds a copy of some nodes under new ids: at the pointer, or else in the clear below the originals.
pub fn paste(net: &Net, part: &Net, pointer: Option<Pos2>, canvas: &Diagram) -> Change {
    let by = paste_offset(canvas, diagram(part).bounds(), pointer);
    let places = part.places.iter().map(|it| &it.id).zip(NetStencil::Place.unused_ids(net));
    let transitions =
        part.transitions.iter().map(|it| &it.id).zip(NetStencil::Transition.unused_ids(net));
    let pairs: Vec<(&Id, Id)> = places.chain(transitions).collect();
    let ids: HashMap<&Id, &Id> = pairs.iter().map(|(old, new)| (*old, new)).collect();
    let (new, moved) = (|id: &Id| ids[id].clone(), |at: Option<Pos2>| at.map(|at| at + by));
    let places = (part.places.iter())
        .map(|it| NetChange::PutPlace(Place { id: new(&it.id), at: moved(it.at), ..it.clone() }));
    let transitions = (part.transitions.iter()).map(|it| {
        NetChange::PutTransition(Transition { id: new(&it.id), at: moved(it.at), ..it.clone() })
    });
    let arcs = part.arcs.iter().map(|it| {
        let bends = it.bends.iter().map(|&bend| bend + by).collect();
        let straight = Arc::new(&new(&it.from), &new(&it.to), it.kind, it.weight);
        NetChange::PutArc(Arc { bends, ..straight })
    });
    let change = change(net, "Paste", places.chain(transitions).chain(arcs));
    Change { select: Some(pairs.iter().map(|it| it.1.clone()).collect()), reveal: true, ..change }
}

/// A whole number of tokens, as people type it.
pub fn parse_tokens(text: &str) -> Result<u32, String> {
    parse_whole(text, 0..=u32::MAX)
}

/// The change that a gesture stands for. Those that select or place are not changes of their own.
pub fn change_for(
    intent: Intent,
    net: &Net,
    diagram: &Diagram,
    selection: &Selection,
) -> Option<Change> {
    let (label, it) = match intent {
        Intent::Move { by, .. } => {
            let moved = diagram.figures.iter().filter(|it| selection.figures.contains(&it.id));
            let centres = moved.map(|it| (it.id.clone(), it.rect.center() + by));
            ("Move", NetChange::Move(centres.collect()))
        }
        Intent::Connect([from, to]) => return Some(connect(net, from, to)),
        Intent::Reconnect(id, [from, to]) => {
            ("Reconnect", NetChange::PutArc(Arc { from, to, ..net.arcs.get(&id)?.clone() }))
        }
        Intent::Route(id, route) => (
            "Bend arc",
            NetChange::Bend(vec![(id, route.get(1..route.len().checked_sub(1)?)?.to_vec())]),
        ),
        Intent::Rename(Target::Figure(id), name) => ("Rename", renamed(net, &id, name)?),
        Intent::Rename(Target::Connector(id), text) => {
            let weight = parse_tokens(&text).unwrap_or(0);
            ("Set weight", NetChange::PutArc(Arc { weight, ..net.arcs.get(&id)?.clone() }))
        }
        Intent::Resize(..) | Intent::Select(_) | Intent::Open(_) | Intent::Place { .. } => {
            return None;
        }
    };
    Some(change(net, label, [it]))
}

pub fn renamed(net: &Net, id: &Id, name: String) -> Option<NetChange> {
    Some(match net.places.get(id) {
        Some(place) => NetChange::PutPlace(Place { name, ..place.clone() }),
        None => NetChange::PutTransition(Transition { name, ..net.transitions.get(id)?.clone() }),
    })
}

/// Connecting two nodes again adds to the weight of their arc.
fn connect(net: &Net, from: Id, to: Id) -> Change {
    let twin =
        net.arcs.iter().find(|it| (&it.from, &it.to, it.kind) == (&from, &to, ArcKind::Normal));
    let heavier = twin.map(|arc| Arc { weight: arc.weight.saturating_add(1), ..arc.clone() });
    let arc = heavier.unwrap_or_else(|| Arc::new(&from, &to, ArcKind::Normal, 1));
    let change = change(net, "Connect", [NetChange::PutArc(arc)]);
    Change { select: Some(Target::Figure(to).into()), ..change }
}

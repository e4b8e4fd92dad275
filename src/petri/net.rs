//! A place/transition net as its author draws it.
//!
//! Invariant: no place has the id of a transition, and every arc joins one of each. [`Net::fault`]
//! tells whether a net from outside keeps it.

use emath::Pos2;
use serde::{Deserialize, Serialize};

use crate::{
    items::{Id, Items, is_default, item, label},
    workflow::Node,
};

/// Places, transitions and arcs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Net {
    /// Its id within the project.
    #[serde(default)]
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Where tokens lie.
    #[serde(default)]
    pub places: Items<Place>,
    /// What moves them.
    #[serde(default)]
    pub transitions: Items<Transition>,
    /// What each transition needs and gives.
    #[serde(default)]
    pub arcs: Items<Arc>,
}

/// Somewhere for tokens to lie.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    /// Its id within the net.
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// How many tokens it has at first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tokens: u32,
    /// The most that a firing may leave in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub capacity: Option<u32>,
    /// How many it has at the proper end, in a net that has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub goal: u32,
    /// Its centre. Without one, it is laid out automatically.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Pos2>,
}

/// Something that can happen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transition {
    /// Its id within the net.
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Its centre. Without one, it is laid out automatically.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Pos2>,
}

/// A tie between a place and a transition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arc {
    /// Its id within the net.
    #[serde(default)]
    pub id: Id,
    /// The place or transition that it leaves.
    pub from: Id,
    /// The transition or place that it enters.
    pub to: Id,
    /// How many tokens it is about.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub weight: u32,
    /// What it does with them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: ArcKind,
    /// The points that it passes between its ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bends: Vec<Pos2>,
}

/// What an arc does. Only a normal one can leave a transition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ArcKind {
    /// Takes its weight in tokens from a place, or gives it.
    #[default]
    Normal,
    /// Needs its weight in tokens to be there, and leaves them.
    Read,
    /// Needs fewer tokens than its weight to be there.
    Inhibitor,
}

item!(Net, "net");
item!(Place, "place");
item!(Transition, "transition");
item!(Arc, "arc");

fn one() -> u32 {
    1
}

fn is_one(weight: &u32) -> bool {
    *weight == 1
}

impl Net {
    /// The most places and transitions that a net may have.
    pub const MAX_NODES: usize = 200_000;

    /// Its name on one line.
    pub fn label(&self) -> String {
        label(&self.name, &self.id)
    }

    /// The positions of an arc's place and transition, if it joins one of each.
    pub fn ends(&self, arc: &Arc) -> Option<(usize, usize)> {
        let pair = |place, transition| {
            Some((self.places.position(place)?, self.transitions.position(transition)?))
        };
        pair(&arc.from, &arc.to).or_else(|| pair(&arc.to, &arc.from))
    }

    /// Whether a place or transition has this id.
    pub fn has_node(&self, id: &Id) -> bool {
        self.places.contains(id) || self.transitions.contains(id)
    }

    /// Why it cannot have this arc, if it cannot.
    pub fn refuses(&self, arc: &Arc) -> Option<&'static str> {
        Some(match self.ends(arc) {
            None if !self.has_node(&arc.from) || !self.has_node(&arc.to) => {
                "Both ends of an arc must be in the net"
            }
            None if self.places.contains(&arc.from) => {
                "An arc from a place must enter a transition"
            }
            None => "An arc from a transition must enter a place",
            _ if arc.kind != ArcKind::Normal && !self.places.contains(&arc.from) => {
                "A read or inhibitor arc must lead from a place to a transition"
            }
            _ if arc.weight == 0 => "An arc's weight must be at least 1",
            _ if !arc.bends.iter().copied().all(Node::is_on_canvas) => OFF_CANVAS,
            _ => return None,
        })
    }

    /// The first rule that it breaks, by element.
    pub fn fault(&self) -> Option<String> {
        if self.places.len() + self.transitions.len() > Self::MAX_NODES {
            return Some("A net has at most 200,000 places and transitions".to_owned());
        }
        let place = |it: &Place| {
            let twin = self.transitions.contains(&it.id);
            let fault = it.fault().or(twin.then_some("A transition must not have the same id"))?;
            Some(format!("Place \"{}\": {fault}", it.id))
        };
        let transition = |it: &Transition| {
            it.at.filter(|&at| !Node::is_on_canvas(at))?;
            Some(format!("Transition \"{}\": {OFF_CANVAS}", it.id))
        };
        let arc = |it: &Arc| {
            let fault = self.refuses(it)?;
            Some(format!("The arc from \"{}\" to \"{}\": {fault}", it.from, it.to))
        };
        (self.places.iter().find_map(place))
            .or_else(|| self.transitions.iter().find_map(transition))
            .or_else(|| self.arcs.iter().find_map(arc))
    }
}

const OFF_CANVAS: &str = "A position must be within 100,000,000 of the origin";

impl Place {
    /// A place with no capacity and no position.
    pub fn new(id: impl Into<Id>, name: &str, tokens: u32) -> Self {
        Self { id: id.into(), name: name.to_owned(), tokens, ..Self::default() }
    }

    /// What to call it in a report.
    pub fn label(&self) -> String {
        label(&self.name, &self.id)
    }

    /// The rule that it breaks, if any.
    pub fn fault(&self) -> Option<&'static str> {
        if self.capacity.is_some_and(|capacity| capacity == 0 || capacity < self.tokens) {
            return Some("A capacity must be at least 1, and at least the tokens in the place");
        }
        self.at.is_some_and(|at| !Node::is_on_canvas(at)).then_some(OFF_CANVAS)
    }
}

impl Transition {
    /// A transition with no position.
    pub fn new(id: impl Into<Id>, name: &str) -> Self {
        Self { id: id.into(), name: name.to_owned(), at: None }
    }

    /// What to call it in a report.
    pub fn label(&self) -> String {
        label(&self.name, &self.id)
    }
}

impl Arc {
    /// A straight arc. It gets an id when it is added to a net's arcs.
    pub fn new(from: &Id, to: &Id, kind: ArcKind, weight: u32) -> Self {
        let (id, from, to) = (Id::default(), from.clone(), to.clone());
        Self { id, from, to, weight, kind, bends: Vec::new() }
    }
}

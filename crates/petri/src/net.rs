//! A place/transition net as its author draws it.
//!
//! Invariant: no place has the id of a transition, and every arc joins one of each. [`Net::fault`]
//! tells whether a net from outside keeps it.

use emath::Pos2;
use serde::{Deserialize, Serialize};
use slackline_base::{
    edit::is_on_canvas,
    index,
    items::{Id, Items, is_default, item, labelled},
    verdict::Doubt,
};

index! {
    /// The position of a place in its net.
    pub PlaceIndex
}
index! {
    /// The position of a transition in its net.
    pub TransitionIndex
}

/// The tokens in each place of a net.
pub type Marking = index::IndexSlice<PlaceIndex, [u32]>;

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
    /// What its import left in doubt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubts: Vec<Doubt>,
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
    /// How many tokens it moves or tests for.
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
item!(Place, "place", "p");
item!(Transition, "transition", "t");
item!(Arc, "arc");
labelled!(Net, Place, Transition);

fn one() -> u32 {
    1
}

fn is_one(weight: &u32) -> bool {
    *weight == 1
}

impl Net {
    /// The most places and transitions that a net may have.
    pub(crate) const MAX_NODES: usize = 200_000;

    /// The doubts that still count.
    pub fn doubts(&self) -> Vec<Doubt> {
        Doubt::remaining(&self.doubts, [], |id| self.has_node(id))
    }

    /// The place at a position.
    pub fn place(&self, place: PlaceIndex) -> &Place {
        &self.places[place.index()]
    }

    /// The transition at a position.
    pub fn transition(&self, transition: TransitionIndex) -> &Transition {
        &self.transitions[transition.index()]
    }

    /// The position of the transition with this id.
    pub fn transition_index(&self, id: &Id) -> Option<TransitionIndex> {
        self.transitions.position(id).map(TransitionIndex::new)
    }

    /// The positions of an arc's place and transition, if it joins one of each.
    pub(crate) fn ends(&self, arc: &Arc) -> Option<(PlaceIndex, TransitionIndex)> {
        let pair = |place, transition| {
            Some((self.places.position(place)?.into(), self.transition_index(transition)?))
        };
        pair(&arc.from, &arc.to).or_else(|| pair(&arc.to, &arc.from))
    }

    /// Whether a place or transition has this id.
    pub fn has_node(&self, id: &Id) -> bool {
        self.places.contains(id) || self.transitions.contains(id)
    }

    /// The name of a place or transition, which may be empty.
    pub fn name_of(&self, id: &Id) -> Option<&str> {
        let place = self.places.get(id).map(|place| &*place.name);
        place.or_else(|| Some(&self.transitions.get(id)?.name))
    }

    /// The position of a place or transition, to change.
    pub(crate) fn position_mut(&mut self, id: &Id) -> Option<&mut Option<Pos2>> {
        let place = self.places.get_mut(id).map(|place| &mut place.at);
        place.or_else(|| Some(&mut self.transitions.get_mut(id)?.at))
    }

    /// The places and transitions that `keep` accepts, with the arcs between them.
    pub fn part(&self, keep: impl Fn(&Id) -> bool) -> Self {
        let mut part = self.clone();
        part.places.retain(|place| keep(&place.id));
        part.transitions.retain(|transition| keep(&transition.id));
        part.arcs.retain(|arc| keep(&arc.from) && keep(&arc.to));
        part
    }

    /// Whether a marking is the net's proper end, if it has one.
    pub fn is_goal(&self, marking: &Marking) -> bool {
        let goal = self.places.iter().map(|place| place.goal);
        goal.clone().any(|tokens| tokens > 0) && goal.eq(marking.iter().copied())
    }

    /// Why it cannot have this place, if it cannot.
    pub(crate) fn refuses_place(&self, place: &Place) -> Option<&'static str> {
        if place.capacity.is_some_and(|capacity| capacity < place.tokens.max(1)) {
            return Some("A capacity must be at least 1, and at least the tokens in the place");
        }
        self.refuses_node(&place.id, place.at, self.transitions.contains(&place.id))
    }

    /// Why it cannot have this transition, if it cannot.
    pub(crate) fn refuses_transition(
        &self,
        Transition { id, at, .. }: &Transition,
    ) -> Option<&'static str> {
        self.refuses_node(id, *at, self.places.contains(id))
    }

    fn refuses_node(&self, id: &Id, at: Option<Pos2>, has_twin: bool) -> Option<&'static str> {
        let nodes = self.places.len() + self.transitions.len() + usize::from(!self.has_node(id));
        if nodes > Self::MAX_NODES {
            Some("A net has at most 200,000 places and transitions")
        } else if has_twin || id.as_str().is_empty() {
            Some("Each place and transition needs an id of its own")
        } else if at.is_some_and(|at| !is_on_canvas(at)) {
            Some(OFF_CANVAS)
        } else {
            None
        }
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
            _ if !arc.bends.iter().copied().all(is_on_canvas) => OFF_CANVAS,
            _ => return None,
        })
    }

    /// The first rule that it breaks, with the element that breaks it.
    pub fn fault(&self) -> Option<String> {
        let place = |it: &Place| Some(format!("place \"{}\": {}", it.id, self.refuses_place(it)?));
        let transition = |it: &Transition| {
            Some(format!("transition \"{}\": {}", it.id, self.refuses_transition(it)?))
        };
        let arc = |it: &Arc| {
            Some(format!("arc from \"{}\" to \"{}\": {}", it.from, it.to, self.refuses(it)?))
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
}

impl Transition {
    /// A transition with no position.
    pub fn new(id: impl Into<Id>, name: &str) -> Self {
        Self { id: id.into(), name: name.to_owned(), at: None }
    }
}

impl Arc {
    /// A straight arc. It gets an id when it is added to a net's arcs.
    pub fn new(from: &Id, to: &Id, kind: ArcKind, weight: u32) -> Self {
        let (id, from, to) = (Id::default(), from.clone(), to.clone());
        Self { id, from, to, weight, kind, bends: Vec::new() }
    }
}

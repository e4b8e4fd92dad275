//! The shapes of a workflow.

use emath::{Pos2, Vec2};
use serde::{Deserialize, Serialize};

use crate::{
    items::{Id, is_default, item},
    random::Distribution,
};

/// An event, activity, gateway or note.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    /// Its id within the workflow.
    pub id: Id,
    /// Its label, or a note's text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// What it does.
    pub kind: Kind,
    /// Its centre. Without one, it is laid out automatically.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Pos2>,
    /// Its width and height, where they differ from the usual.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<Vec2>,
    /// Whether its time or probabilities are stand-ins that nobody has set yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub placeholder: bool,
}

item!(Node, "node");

/// What a node does. As in BPMN, several flows into anything but a parallel gateway are
/// alternatives, and several flows out of anything but an exclusive gateway all run at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// Where cases arrive. Several starts are equally likely.
    Start,
    /// Ends the path that reaches it. A case is done when all its paths are.
    End,
    /// Work that takes time.
    Activity(Activity),
    /// Sends each case down one of its flows.
    Exclusive,
    /// Waits for every incoming flow, then takes every outgoing one.
    Parallel,
    /// Text for the reader. It has no effect on the answer.
    Note,
}

/// Work that takes time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Activity {
    /// Who does it. Without a pool, nobody queues for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pool: Option<Id>,
    /// How long the work takes, not counting the queue.
    pub time: Distribution,
}

impl Activity {
    /// Work that needs no pool.
    pub fn new(time: Distribution) -> Self {
        Self { pool: None, time }
    }

    /// The pools that can do it.
    pub fn pools(&self) -> impl Iterator<Item = &Id> {
        self.pool.iter()
    }

    /// Replaces each of its pools with another, or with none.
    pub fn map_pools(&mut self, map: impl Fn(&Id) -> Option<Id>) {
        self.pool = self.pool.as_ref().and_then(map);
    }
}

impl Kind {
    /// What people call a node of this kind.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Start => "Start",
            Self::End => "End",
            Self::Activity(_) => "Activity",
            Self::Exclusive => "Exclusive gateway",
            Self::Parallel => "Parallel gateway",
            Self::Note => "Note",
        }
    }

    /// Whether cases pass through it.
    pub fn is_step(&self) -> bool {
        *self != Self::Note
    }

    /// Whether its outgoing flows have probabilities.
    pub fn chooses(&self) -> bool {
        *self == Self::Exclusive
    }

    /// Why no flow may enter it, if none may.
    pub fn refuses_input(&self) -> Option<&'static str> {
        match self {
            Self::Start => Some("No flow can enter a start"),
            Self::Note => Some("A note takes no flows"),
            _ => None,
        }
    }

    /// Why no flow may leave it, if none may.
    pub fn refuses_output(&self) -> Option<&'static str> {
        match self {
            Self::End => Some("No flow can leave an end"),
            Self::Note => Some("A note takes no flows"),
            _ => None,
        }
    }
}

impl Node {
    /// A node with no id or position yet.
    pub fn new(kind: Kind, name: &str) -> Self {
        Self {
            id: Id::default(),
            name: name.to_owned(),
            kind,
            at: None,
            size: None,
            placeholder: false,
        }
    }

    /// Whether a point is within the canvas, which reaches 100,000,000 from its origin.
    pub fn is_on_canvas(point: Pos2) -> bool {
        point.x.abs() <= 1e8 && point.y.abs() <= 1e8
    }

    /// Whether its position, size and times are within the limits.
    pub fn is_in_range(&self) -> bool {
        self.at.is_none_or(Self::is_on_canvas)
            && self
                .size
                .is_none_or(|size| size.min_elem() >= 1.0 && Self::is_on_canvas(size.to_pos2()))
            && self.activity().is_none_or(|activity| activity.time.is_in_range())
    }

    /// What to call it in a report.
    pub fn label(&self) -> String {
        super::label(&self.name, &self.id)
    }

    /// Its kind and label, to start a sentence: `Activity "Pack"`.
    pub fn title(&self) -> String {
        format!("{} \"{}\"", self.kind.noun(), self.label())
    }

    /// Its work, if it is an activity.
    pub fn activity(&self) -> Option<&Activity> {
        match &self.kind {
            Kind::Activity(activity) => Some(activity),
            _ => None,
        }
    }

    /// Its work, to change.
    pub fn activity_mut(&mut self) -> Option<&mut Activity> {
        match &mut self.kind {
            Kind::Activity(activity) => Some(activity),
            _ => None,
        }
    }
}

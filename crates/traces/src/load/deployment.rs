//! Nodes, the objects on them and the calls between those, whether traced or drawn by hand.
//!
//! Invariant: trying an object on other nodes, a trial, never changes what was measured or drawn.
//! That stays the baseline, and sets the scale of every load.

use std::sync::Arc;

use emath::Pos2;
use serde::{Deserialize, Serialize};
use slackline_base::{
    index,
    index::IndexVec,
    items::{Id, Items, indexed_by, is_default, item, labelled},
    units::Seconds,
    verdict::Doubt,
};

use super::{Recording, SpanCensus, Spans};

index! {
    /// The position of a node in its deployment.
    pub HostIndex
}

index! {
    /// The position of an object in its deployment.
    pub ObjectIndex
}

/// A system of services on their hosts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Deployment {
    /// Its id within the project.
    pub id: Id,
    /// What people call it.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// The time that all its counts cover. With the default of a second, they are rates.
    pub period: Seconds,
    /// How counts and times become loads.
    #[serde(skip_serializing_if = "is_default")]
    pub scoring: Scoring,
    /// What the arrows of its map stand for.
    #[serde(skip_serializing_if = "is_default")]
    pub arrows: Arrows,
    /// Its hosts.
    pub nodes: Items<HostNode>,
    /// What runs on them, and what that talks to.
    pub objects: Items<Object>,
    /// Who calls whom. A pair of objects has one entry at most.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<Call>,
    /// How long messages take between nodes. A pair of nodes has one entry at most.
    #[serde(skip_serializing_if = "is_default")]
    pub links: Vec<HostLink>,
    /// The objects' replies by operation, where they were traced.
    #[serde(skip_serializing_if = "is_default")]
    pub operations: Vec<Operation>,
    /// What the traces held, if it was measured.
    #[serde(skip_serializing_if = "is_default")]
    pub census: Option<SpanCensus>,
    /// The traces that it was measured from. They are not saved with the project.
    #[serde(skip)]
    pub traced: Option<Traced>,
    /// The doubts about its traces that the user has checked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubts: Vec<Doubt>,
}

/// The traces behind a deployment, and the stretch of them that it counts.
#[derive(Clone, Debug)]
pub struct Traced {
    /// The traces.
    pub recording: Arc<Recording>,
    /// Only traces that began in this range count. Without a range, all of them do.
    pub range: Option<std::ops::Range<super::Nanos>>,
}

impl PartialEq for Traced {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.recording, &other.recording) && self.range == other.range
    }
}

/// How counts and times become loads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scoring {
    /// How much each measure counts.
    #[serde(skip_serializing_if = "is_default")]
    pub weights: Weights,
    /// Uses processing time in place of self time, leaves an object's terms unscaled, and scales a
    /// link by those that leave the same node.
    #[serde(skip_serializing_if = "is_default")]
    pub as_published: bool,
}

/// The paper's Wl, Wr and Wt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    /// The weight of requests sent.
    pub requests: f64,
    /// The weight of replies, and of the objects on a node.
    pub replies: f64,
    /// The weight of the time spent on replies, or on a link.
    pub time: f64,
}

/// What the arrows of a map stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arrows {
    /// Calls between objects.
    #[default]
    Calls,
    /// Traffic between nodes.
    Links,
}

/// A machine that objects run on. Files and the window call it a node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Node", deny_unknown_fields)]
pub struct HostNode {
    /// Its id, which no other node or object of the deployment has.
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Whether it stands in for a host that the traces do not name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub assumed: bool,
    /// Its top left corner. Without one, it is laid out automatically.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Pos2>,
}

/// One running instance of a service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Object {
    /// Its id, which no other object or node of the deployment has.
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// The service that it is an instance of, where that is not its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub service: String,
    /// Where it runs. Without a node it is external: it has no load and cannot be moved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub node: Option<Id>,
    /// The mean time that it spends on a reply, not counting waits for others.
    #[serde(default, skip_serializing_if = "is_default")]
    pub self_time: Seconds,
    /// The mean length of a reply. Without it, that follows from the calls it makes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub processing: Option<Seconds>,
    /// Its replies to callers that are not in the deployment.
    #[serde(default, skip_serializing_if = "is_default")]
    pub arrivals: f64,
    /// The requests that it sends, where that is not the sum of its calls.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requests: Option<f64>,
    /// Whether advice and plans must leave it alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: bool,
    /// The nodes to try it on instead: one to move it, or several for copies that share its calls.
    #[serde(default, skip_serializing_if = "is_default")]
    pub try_on: Vec<Id>,
    /// The top left corner of an external object.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Pos2>,
}

/// The requests from one object that another answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    /// The object that asks.
    pub from: Id,
    /// The object that answers.
    pub to: Id,
    /// How many there are in the period.
    pub count: f64,
    /// How long the caller waited on average, if that was traced.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wait: Option<Seconds>,
}

/// The way from one node to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Link", deny_unknown_fields)]
pub struct HostLink {
    /// The node of the callers.
    pub from: Id,
    /// The node that answers.
    pub to: Id,
    /// The mean time of a message one way. Without one, it is unknown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub propagation: Option<Seconds>,
    /// How many calls that was measured on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub samples: u64,
}

/// One object's replies of one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    /// The object.
    pub object: Id,
    /// The name.
    pub name: String,
    /// How many there are in the period.
    pub replies: u64,
    /// Those with no traced caller, which make it an entry to the system.
    #[serde(default, skip_serializing_if = "is_default")]
    pub arrivals: u64,
    /// Those that ended in an error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed: u64,
    /// Their mean length.
    pub processing: Seconds,
    /// Their mean length without waits for others.
    pub self_time: Seconds,
}

item!(Deployment, "deployment");
item!(HostNode, "node");
item!(Object, "object");
labelled!(Deployment, HostNode, Object);
indexed_by!(HostNode, HostIndex);
indexed_by!(Object, ObjectIndex);

impl Default for Deployment {
    fn default() -> Self {
        Self {
            id: Id::default(),
            name: String::new(),
            period: Seconds(1.0),
            scoring: Scoring::default(),
            arrows: Arrows::default(),
            nodes: Items::default(),
            objects: Items::default(),
            calls: Vec::new(),
            links: Vec::new(),
            operations: Vec::new(),
            census: None,
            traced: None,
            doubts: Vec::new(),
        }
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self { requests: 1.0, replies: 2.0, time: 3.0 }
    }
}

impl Weights {
    /// Whether each is from 0 to 1,000.
    pub fn is_in_range(&self) -> bool {
        [self.requests, self.replies, self.time].iter().all(|it| (0.0..=1e3).contains(it))
    }
}

impl Deployment {
    /// The most objects on nodes that a deployment may have, and the most nodes.
    pub const MAX_OBJECTS: usize = Spans::MAX_OWNERS;

    /// Where the node with this id is listed.
    pub fn host_index(&self, id: &Id) -> Option<HostIndex> {
        self.nodes.position(id).map(HostIndex::new)
    }

    pub(crate) fn object_index(&self, id: &Id) -> Option<ObjectIndex> {
        self.objects.position(id).map(ObjectIndex::new)
    }

    /// Whether any object is being tried elsewhere.
    pub fn has_trials(&self) -> bool {
        self.objects.iter().any(|object| !object.try_on.is_empty())
    }

    /// The nodes' labels in order, without a domain that all their host names share.
    pub fn short_names(&self) -> IndexVec<HostIndex, String> {
        let labels: Vec<String> = self.nodes.iter().map(HostNode::label).collect();
        let mut domains = labels.iter().filter_map(|label| Some(&label[label.find('.')?..]));
        let shared = domains.next().filter(|first| {
            first.ends_with(char::is_alphabetic) && domains.all(|other| other == *first)
        });
        let shorten = |label: &String| {
            let short = shared.and_then(|domain| label.strip_suffix(domain));
            short.filter(|it| !it.is_empty()).unwrap_or(label).to_owned()
        };
        labels.iter().map(shorten).collect()
    }
}

impl Object {
    /// The most copies of one object that can be tried.
    pub(super) const MAX_COPIES: usize = 32;

    /// The service that it is an instance of.
    pub fn service(&self) -> String {
        if self.service.is_empty() { self.label() } else { self.service.clone() }
    }

    /// The node of each of its copies, with any trial. An external object has none.
    pub fn places(&self) -> &[Id] {
        if self.try_on.is_empty() { self.node.as_slice() } else { &self.try_on }
    }

    /// Tries it on these nodes. Giving just its own node ends the trial.
    pub fn set_places(&mut self, places: Vec<Id>) {
        self.try_on = if places == self.node.as_slice() { Vec::new() } else { places };
    }
}

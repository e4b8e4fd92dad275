//! Moving or copying an object to another node, and the change in a load that this brings.

use std::fmt;

use slackline_base::{index::IndexVec, items::Id};

use super::{
    Deployment, HostIndex, ObjectIndex,
    score::{Placement, System},
};

/// Loads closer than this are the same.
pub(super) const TOLERANCE: f64 = 1e-9;

/// What is done with an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveKind {
    /// It leaves its node.
    Migrate,
    /// It stays, and a new copy takes an even share of its calls.
    Replicate,
}

/// One change to where an object runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectMove {
    /// What is done.
    pub kind: MoveKind,
    /// The object that it is done to.
    pub object: ObjectIndex,
    /// The node that it is on.
    pub from: HostIndex,
    /// The node that it or its new copy goes to.
    pub to: HostIndex,
}

impl ObjectMove {
    pub(super) fn make(self, placement: &mut Placement) {
        let places = &mut placement[self.object];
        debug_assert!(places.contains(&self.from));
        if self.kind == MoveKind::Replicate {
            places.push(self.to);
        } else if let Some(place) = places.iter_mut().find(|it| **it == self.from) {
            *place = self.to;
        }
    }

    /// For each object that some moves change, the nodes to try it on.
    pub fn trials(
        moves: impl IntoIterator<Item = Self>,
        deployment: &Deployment,
    ) -> Vec<(Id, Vec<Id>)> {
        let before = System::new(deployment).tried;
        let mut after = before.clone();
        moves.into_iter().for_each(|it| it.make(&mut after));
        let ids = |places: &[HostIndex]| {
            places.iter().map(|&it| deployment.nodes[it].id.clone()).collect()
        };
        let changed = after.indices().filter(|&object| after[object] != before[object]);
        changed.map(|object| (deployment.objects[object].id.clone(), ids(&after[object]))).collect()
    }

    /// The move in words, given the names of the nodes.
    pub(crate) fn describe(
        self,
        deployment: &Deployment,
        names: &IndexVec<HostIndex, String>,
    ) -> String {
        let verb = if self.kind == MoveKind::Migrate { "Migrate" } else { "Replicate" };
        let object = deployment.objects[self.object].label();
        format!("{verb} {object} from {} to {}", names[self.from], names[self.to])
    }
}

/// A load before and after something is done.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct LoadChange {
    /// As it is.
    pub before: f64,
    /// As it would be.
    pub after: f64,
}

impl LoadChange {
    /// Whether the load falls.
    pub fn lowers(self) -> bool {
        self.after < self.before - TOLERANCE
    }
}

impl fmt::Display for LoadChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} → {:.2}", self.before, self.after)
    }
}

//! Every way in which a project's deployments can change.

use emath::Pos2;
use slackline_base::{
    edit::{EditError, find},
    items::{Id, Items},
};

use crate::load::{Arrows, Call, Deployment, HostLink, HostNode, Object, Scoring};

/// One change to the deployments.
#[derive(Clone, Debug, PartialEq)]
pub enum DeploymentEdit {
    /// Adds a deployment, or replaces the one with its id.
    Put(Box<Deployment>),
    /// Changes the deployment with this id.
    In(Id, Vec<Alteration>),
}

/// One change to a deployment.
#[derive(Clone, Debug, PartialEq)]
pub enum Alteration {
    /// Renames the deployment.
    SetName(String),
    /// Changes how its loads are worked out.
    SetScoring(Scoring),
    /// Changes what the arrows of its map stand for.
    SetArrows(Arrows),
    /// Adds a node, or replaces the one with its id.
    PutNode(HostNode),
    /// Adds an object, or replaces the one with its id.
    PutObject(Object),
    /// Adds a call, or replaces the one between the same objects.
    PutCall(Call),
    /// Adds a link, or replaces the one between the same nodes.
    PutLink(HostLink),
    /// Sets the top left corner of a node or an external object, or leaves that to the layout.
    Place(Id, Option<Pos2>),
    /// Tries an object on these nodes. With none, it goes back to its own.
    TryOn(Id, Vec<Id>),
    /// Makes the trials the baseline.
    Settle,
    /// Takes the counts and times of a new measurement.
    Measure(Box<Deployment>),
    /// Removes nodes and objects, and all that depends on them.
    Remove(Vec<Id>),
    /// Removes the call from one object to another.
    RemoveCall([Id; 2]),
}

impl DeploymentEdit {
    /// False for edits that only change how a model is drawn.
    pub fn may_change_answer(&self) -> bool {
        let is_drawing =
            |it: &Alteration| matches!(it, Alteration::Place(..) | Alteration::SetArrows(_));
        !matches!(self, Self::In(_, alterations) if alterations.iter().all(is_drawing))
    }

    /// Makes the change. After an error the deployments may be half changed.
    pub fn apply(self, deployments: &mut Items<Deployment>) -> Result<(), EditError> {
        match self {
            Self::Put(deployment) => {
                deployment.check().map_err(EditError::Invalid)?;
                deployments.put(*deployment);
                Ok(())
            }
            Self::In(id, alterations) => {
                let deployment = find(deployments, &id)?;
                alterations.into_iter().try_for_each(|it| it.apply(deployment))?;
                deployment.check().map_err(EditError::Invalid)
            }
        }
    }
}

/// Replaces the first of a list with the same key, or adds at its end.
fn put<T>(list: &mut Vec<T>, new: T, key: fn(&T) -> [&Id; 2]) {
    match list.iter_mut().find(|old| key(old) == key(&new)) {
        Some(old) => *old = new,
        None => list.push(new),
    }
}

impl Alteration {
    /// Makes the change. The deployment must be [checked](Deployment::check) afterwards.
    pub fn apply(self, deployment: &mut Deployment) -> Result<(), EditError> {
        let Deployment { nodes, objects, .. } = deployment;
        match self {
            Self::SetName(name) => deployment.name = name,
            Self::SetScoring(scoring) => deployment.scoring = scoring,
            Self::SetArrows(arrows) => deployment.arrows = arrows,
            Self::PutNode(node) => nodes.put(node),
            Self::PutObject(object) => objects.put(object),
            Self::PutCall(call) => put(&mut deployment.calls, call, |it| [&it.from, &it.to]),
            Self::PutLink(link) => put(&mut deployment.links, link, |it| [&it.from, &it.to]),
            Self::Place(id, at) => match nodes.get_mut(&id) {
                Some(node) => node.at = at,
                None => find(objects, &id)?.at = at,
            },
            Self::TryOn(id, places) => find(objects, &id)?.set_places(places),
            Self::Settle => deployment.settle(),
            Self::Measure(fresh) => deployment.remeasure(*fresh),
            Self::Remove(ids) => deployment.remove(&ids),
            Self::RemoveCall([from, to]) => {
                deployment.calls.retain(|it| it.from != from || it.to != to)
            }
        }
        Ok(())
    }
}

/// Checks the deployments of a file. The message says where a fault is and how to correct it.
pub fn check(deployments: &Items<Deployment>) -> Result<(), String> {
    let check = |it: &Deployment| {
        it.check().map_err(|fault| format!("deployment \"{}\": {fault}", it.label()))
    };
    deployments.iter().try_for_each(check)
}

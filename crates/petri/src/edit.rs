//! Every way in which a project's nets can change.

use std::collections::{HashMap, HashSet};

use emath::{Pos2, Vec2};
use slackline_base::{
    edit::{EditError, find, is_on_canvas, require},
    items::{Id, Items},
};

use crate::{Arc, Net, Place, Transition};

/// One change to the nets.
#[derive(Clone, Debug, PartialEq)]
pub enum NetEdit {
    /// Adds a net, or replaces the one with its id.
    Put(Net),
    /// Changes the net with this id.
    In(Id, NetChange),
}

/// One change to a net.
#[derive(Clone, Debug, PartialEq)]
pub enum NetChange {
    /// Renames the net.
    SetName(String),
    /// Adds a place, or replaces the one with its id.
    PutPlace(Place),
    /// Adds a transition, or replaces the one with its id.
    PutTransition(Transition),
    /// Adds an arc, or replaces the one with its id. It gets an id if it has none.
    PutArc(Arc),
    /// Moves places and transitions. An arc's bends go along if both its ends move alike.
    Move(Vec<(Id, Pos2)>),
    /// Sets the bends of arcs.
    Bend(Vec<(Id, Vec<Pos2>)>),
    /// Removes arcs.
    RemoveArcs(Vec<Id>),
    /// Removes places and transitions, and their arcs.
    RemoveNodes(Vec<Id>),
}

impl NetEdit {
    /// False for edits that only change how a model is drawn.
    pub fn may_change_answer(&self) -> bool {
        !matches!(self, Self::In(_, NetChange::Move(_) | NetChange::Bend(_)))
    }

    /// Makes the change. After an error the nets may be half changed.
    pub fn apply(self, nets: &mut Items<Net>) -> Result<(), EditError> {
        match self {
            Self::Put(net) => {
                if let Some(fault) = net.fault() {
                    return Err(EditError::Invalid(fault));
                }
                nets.put(net);
                Ok(())
            }
            Self::In(id, change) => change.apply(find(nets, &id)?),
        }
    }
}

fn refuse(reason: Option<&'static str>) -> Result<(), EditError> {
    reason.map_or(Ok(()), |reason| Err(EditError::Refused(reason)))
}

impl NetChange {
    /// Makes the change. After an error the net may be half changed.
    pub fn apply(self, net: &mut Net) -> Result<(), EditError> {
        match self {
            Self::SetName(name) => net.name = name,
            Self::PutPlace(place) => {
                refuse(net.refuses_place(&place))?;
                net.places.put(place);
            }
            Self::PutTransition(transition) => {
                refuse(net.refuses_transition(&transition))?;
                net.transitions.put(transition);
            }
            Self::PutArc(arc) => {
                refuse(net.refuses(&arc))?;
                if net.arcs.contains(&arc.id) { net.arcs.put(arc) } else { drop(net.arcs.add(arc)) }
            }
            Self::Move(centres) => move_nodes(net, centres)?,
            Self::Bend(arcs) => {
                for (id, bends) in arcs {
                    require(bends.iter().copied().all(is_on_canvas))?;
                    find(&mut net.arcs, &id)?.bends = bends;
                }
            }
            Self::RemoveArcs(ids) => {
                let ids: HashSet<Id> = ids.into_iter().collect();
                net.arcs.retain(|arc| !ids.contains(&arc.id));
            }
            Self::RemoveNodes(ids) => {
                let ids: HashSet<Id> = ids.into_iter().collect();
                *net = net.part(|id| !ids.contains(id));
            }
        }
        Ok(())
    }
}

fn move_nodes(net: &mut Net, centres: Vec<(Id, Pos2)>) -> Result<(), EditError> {
    let mut shifts: HashMap<Id, Vec2> = HashMap::new();
    for (id, centre) in centres {
        require(is_on_canvas(centre))?;
        let at = net.position_mut(&id).ok_or_else(|| EditError::Missing(id.clone()))?;
        shifts.extend(at.replace(centre).map(|before| (id, centre - before)));
    }
    let shift = |arc: &Arc| {
        let (by, other) = (*shifts.get(&arc.from)?, *shifts.get(&arc.to)?);
        let fits = arc.bends.iter().all(|&bend| is_on_canvas(bend + by));
        ((by - other).length() < 0.5 && fits).then_some(by)
    };
    net.arcs.update(
        |arc| !arc.bends.is_empty(),
        |arc| {
            let by = shift(arc).unwrap_or_default();
            arc.bends.iter_mut().for_each(|bend| *bend += by);
        },
    );
    Ok(())
}

/// Checks the nets that were read from a file. An error names the faulty element and the remedy.
pub fn check(nets: &Items<Net>) -> Result<(), String> {
    let fault = |net: &Net| Some(format!("net \"{}\": {}. Correct it", net.label(), net.fault()?));
    nets.iter().find_map(fault).map_or(Ok(()), Err)
}

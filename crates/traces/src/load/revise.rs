//! Changes to a deployment that touch several of its parts at once.

use std::collections::{HashMap, HashSet};

use slackline_base::items::Id;

use super::{Call, Deployment, Object};

impl Deployment {
    /// Takes the counts and times of a new measurement, and keeps what the user has chosen: weights,
    /// positions, pins, trials, checked doubts, and nodes with their names.
    pub fn remeasure(&mut self, mut fresh: Self) {
        let in_use: HashSet<&Id> = self.objects.iter().flat_map(|it| &it.node).collect();
        let tried: HashSet<&Id> = self.objects.iter().flat_map(|it| &it.try_on).collect();
        for old in self.nodes.iter() {
            let is_spare = !in_use.contains(&old.id) || tried.contains(&old.id);
            if fresh.nodes.contains(&old.id) || is_spare && !fresh.objects.contains(&old.id) {
                fresh.nodes.put(old.clone());
            }
        }
        for old in self.objects.iter() {
            let places =
                old.try_on.iter().filter(|node| fresh.nodes.contains(node)).cloned().collect();
            if let Some(new) = fresh.objects.get_mut(&old.id) {
                (new.pinned, new.at) = (old.pinned, old.at);
                if new.node.is_some() {
                    new.set_places(places);
                }
            }
        }
        if self.objects.is_empty() {
            self.arrows = fresh.arrows;
        }
        (self.period, self.census, self.traced) = (fresh.period, fresh.census, fresh.traced);
        (self.nodes, self.objects) = (fresh.nodes, fresh.objects);
        (self.calls, self.links, self.operations) = (fresh.calls, fresh.links, fresh.operations);
    }

    /// Removes nodes and objects, with the objects on those nodes and all that refers to any of them.
    pub(crate) fn remove(&mut self, ids: &[Id]) {
        let gone: HashSet<&Id> = ids.iter().collect();
        self.nodes.retain(|node| !gone.contains(&node.id));
        self.objects
            .retain(|it| !gone.contains(&it.id) && !it.node.iter().any(|node| gone.contains(node)));
        let stays = |node: &Id| !gone.contains(node);
        self.objects.update(
            |object| !object.try_on.iter().all(stays),
            |it| it.set_places(it.try_on.iter().filter(|node| stays(node)).cloned().collect()),
        );
        let Self { nodes, objects, calls, links, operations, .. } = self;
        calls.retain(|it| objects.contains(&it.from) && objects.contains(&it.to));
        links.retain(|it| nodes.contains(&it.from) && nodes.contains(&it.to));
        operations.retain(|it| objects.contains(&it.object));
    }

    /// Makes the trials the baseline. Each copy becomes an object, and the traces no longer apply.
    pub(crate) fn settle(&mut self) {
        let mut copies: HashMap<Id, Vec<Id>> = HashMap::new();
        for object in self.objects.clone().iter().filter(|it| !it.try_on.is_empty()) {
            let parts = object.try_on.len() as f64;
            let shared = Object {
                arrivals: object.arrivals / parts,
                requests: object.requests.map(|it| it / parts),
                try_on: Vec::new(),
                ..object.clone()
            };
            let mut ids = vec![object.id.clone()];
            self.objects.put(Object { node: object.try_on.first().cloned(), ..shared.clone() });
            for (number, node) in (2..).zip(&object.try_on[1..]) {
                let (id, name) = (self.unused_id("object"), format!("{} {number}", object.label()));
                let (service, node) = (object.service(), Some(node.clone()));
                ids.push(self.objects.add(Object { id, name, service, node, ..shared.clone() }));
            }
            copies.insert(object.id.clone(), ids);
        }
        for call in std::mem::take(&mut self.calls) {
            let [callers, callees] = [&call.from, &call.to]
                .map(|id| copies.get(id).map_or(std::slice::from_ref(id), |it| it));
            let count = call.count / (callers.len() * callees.len()) as f64;
            let pairs =
                callers.iter().flat_map(|from| callees.iter().map(|to| (from.clone(), to.clone())));
            self.calls.extend(pairs.map(|(from, to)| Call { from, to, count, wait: call.wait }));
        }
        (self.operations, self.census, self.traced) = Default::default();
    }

    /// An id, made of a noun and a number, that no node or object has.
    pub fn unused_id(&self, noun: &str) -> Id {
        let id = match noun {
            "node" => self.nodes.unused_ids().find(|id| !self.objects.contains(id)),
            _ => self.objects.unused_ids().find(|id| !self.nodes.contains(id)),
        };
        id.unwrap_or_default()
    }
}

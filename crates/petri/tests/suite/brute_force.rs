//! The textbook definitions, straight from a net's arcs, with nothing of the product's rules.

use std::collections::HashMap;

use slackline_petri::{
    ArcKind, Behaviour, Count, Net, StateSpaceSize, TokenBound, TransitionIndex,
};

pub fn start(net: &Net) -> Vec<u32> {
    net.places.iter().map(|place| place.tokens).collect()
}

pub fn fire(net: &Net, transition: usize, marking: &[u32]) -> Option<Vec<u32>> {
    let (id, mut next) = (&net.transitions[transition].id, marking.to_vec());
    for arc in net.arcs.iter().filter(|arc| arc.to == *id) {
        let place = net.places.position(&arc.from).unwrap();
        match arc.kind {
            ArcKind::Normal => next[place] = next[place].checked_sub(arc.weight)?,
            ArcKind::Read => (marking[place] >= arc.weight).then_some(())?,
            ArcKind::Inhibitor => (marking[place] < arc.weight).then_some(())?,
        }
    }
    for arc in net.arcs.iter().filter(|arc| arc.from == *id) {
        next[net.places.position(&arc.to).unwrap()] += arc.weight;
    }
    let fits = net.places.iter().zip(&next).all(|(place, &it)| it <= place.capacity.unwrap_or(it));
    fits.then_some(next)
}

pub fn play(net: &Net, from: Vec<u32>, run: &[TransitionIndex]) -> Option<Vec<u32>> {
    run.iter().try_fold(from, |marking, &transition| fire(net, transition.index(), &marking))
}

/// The markings nearest to the start, breadth first.
pub struct Graph {
    pub markings: Vec<Vec<u32>>,
    runs: Vec<Vec<TransitionIndex>>,
    /// By marking that has been taken, each enabled transition and where it leads.
    pub edges: Vec<Vec<(usize, usize)>>,
}

impl Graph {
    pub fn of(net: &Net, limit: usize) -> Self {
        let mut all =
            Self { markings: vec![start(net)], runs: vec![Vec::new()], edges: Vec::new() };
        let mut numbers = HashMap::from([(start(net), 0)]);
        while all.edges.len() < all.markings.len().min(limit) {
            let (from, mut edges) = (all.edges.len(), Vec::new());
            for transition in 0..net.transitions.len() {
                let Some(next) = fire(net, transition, &all.markings[from]) else { continue };
                let to = *numbers.entry(next.clone()).or_insert(all.markings.len());
                if to == all.markings.len() {
                    all.markings.push(next);
                    all.runs.push([&all.runs[from][..], &[transition.into()]].concat());
                }
                edges.push((transition, to));
            }
            all.edges.push(edges);
        }
        all
    }

    pub fn is_whole(&self) -> bool {
        self.edges.len() == self.markings.len()
    }

    pub fn witness(&self) -> Option<Vec<TransitionIndex>> {
        Some(self.runs[self.edges.iter().position(Vec::is_empty)?].clone())
    }

    pub fn most(&self, place: usize) -> u32 {
        self.markings.iter().map(|marking| marking[place]).max().unwrap()
    }

    pub fn fires(&self, transition: usize) -> bool {
        self.edges.iter().flatten().any(|edge| edge.0 == transition)
    }

    fn is_live(&self, transition: usize) -> bool {
        let mut leads = vec![false; self.edges.len()];
        loop {
            let step = |edges: &Vec<(usize, usize)>| {
                edges.iter().any(|it| it.0 == transition || leads[it.1])
            };
            let next: Vec<bool> = self.edges.iter().map(step).collect();
            if next == std::mem::replace(&mut leads, next.clone()) {
                return !leads.contains(&false);
            }
        }
    }

    /// The whole truth about a net whose whole graph this is.
    pub fn behaviour(&self, net: &Net) -> Behaviour {
        let deadlocks = self.edges.iter().filter(|edges| edges.is_empty()).count();
        let [states, edges, deadlocks] =
            [self.markings.len(), self.edges.iter().flatten().count(), deadlocks]
                .map(|count| Count::Exact(count as u64));
        let transitions = 0..net.transitions.len();
        Behaviour {
            size: Some(StateSpaceSize { states, edges, deadlocks }),
            deadlock: Some(self.witness().is_some()),
            witness: self.witness(),
            bounds: Some(
                (0..net.places.len()).map(|it| TokenBound::Finite(self.most(it))).collect(),
            ),
            can_fire: Some(transitions.clone().map(|it| self.fires(it)).collect()),
            is_live: Some(transitions.map(|it| self.is_live(it)).collect()),
            ..Behaviour::default()
        }
    }
}

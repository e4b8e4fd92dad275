//! What to migrate, replicate or widen: the paper's definitions 16 to 18, each with its effect.

use std::fmt;

use slackline_base::{
    items::Id,
    progress::{Cancelled, Progress},
    units::{Seconds, significant},
};

use super::{
    CopyLoad, Deployment, Loads, Object, Plan,
    score::{Placement, System, greatest},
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

/// One change to where an object runs. Numbers are positions in the deployment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// What is done.
    pub kind: MoveKind,
    /// To which object.
    pub object: usize,
    /// The node that it is on.
    pub from: usize,
    /// The node that it or its new copy goes to.
    pub to: usize,
}

impl Move {
    pub(super) fn make(self, placement: &mut Placement) {
        let places = &mut placement[self.object];
        match self.kind {
            MoveKind::Replicate => places.push(self.to),
            MoveKind::Migrate => places
                .iter_mut()
                .filter(|it| **it == self.from)
                .take(1)
                .for_each(|it| *it = self.to),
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
        let ids =
            |places: &[usize]| places.iter().map(|&it| deployment.nodes[it].id.clone()).collect();
        let changed = (0..after.len()).filter(|&object| after[object] != before[object]);
        changed.map(|object| (deployment.objects[object].id.clone(), ids(&after[object]))).collect()
    }

    /// As an order, given the names of the nodes.
    pub fn describe(self, deployment: &Deployment, names: &[String]) -> String {
        let (object, from, to) =
            (deployment.objects[self.object].label(), &names[self.from], &names[self.to]);
        match self.kind {
            MoveKind::Migrate => format!("Migrate {object} from {from} to {to}"),
            MoveKind::Replicate => format!("Replicate {object} from {from} to {to}"),
        }
    }
}

/// A load before and after something is done.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Change {
    /// As it is.
    pub before: f64,
    /// As it would be.
    pub after: f64,
}

impl Change {
    /// Whether the load falls.
    pub fn lowers(self) -> bool {
        self.after < self.before - TOLERANCE
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} → {:.2}", self.before, self.after)
    }
}

/// What a piece of advice asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// A migration or a replica.
    Move(Move),
    /// More bandwidth between the nodes at these positions.
    Widen([usize; 2]),
}

/// One piece of advice.
#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// What to do.
    pub remedy: Remedy,
    /// The same, as an order.
    pub title: String,
    /// Why the rule chose it.
    pub reason: String,
    /// The two nodes of a move, or the link, by name.
    pub changes: Vec<(String, Change)>,
    /// The highest load of any node. For a link, of any link.
    pub peak: Change,
}

impl Advice {
    /// The loads before and after, in a sentence.
    pub fn effect(&self) -> String {
        let changes = self.changes.iter().map(|(name, change)| format!("{name} {change}"));
        changes.collect::<Vec<_>>().join(", ") + "."
    }

    /// Whether that helps, in a sentence.
    pub fn verdict(&self) -> String {
        let peak = if matches!(self.remedy, Remedy::Widen(_)) { "peak link load" } else { "peak" };
        let verb = if self.peak.lowers() { "lowers" } else { "would not lower" };
        format!("This {verb} the {peak}: {}.", self.peak)
    }
}

/// A deployment's loads, and what to do about them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assessment {
    /// The nodes' short names.
    pub names: Vec<String>,
    /// As measured or drawn.
    pub baseline: Loads,
    /// With the deployment's trials. The advice starts from these.
    pub loads: Loads,
    /// Definition 16.
    pub migrate: Option<Advice>,
    /// Definition 17.
    pub replicate: Option<Advice>,
    /// Definition 18.
    pub widen: Option<Advice>,
}

impl Assessment {
    /// Scores a deployment.
    pub fn of(deployment: &Deployment) -> Self {
        let system = System::new(deployment);
        let mut it = Self {
            names: deployment.short_names(),
            baseline: system.loads(&system.baseline),
            loads: system.loads(&system.tried),
            ..Self::default()
        };
        it.migrate = it.advise(&system, MoveKind::Migrate);
        it.replicate = it.advise(&system, MoveKind::Replicate);
        it.widen = it.advise_widening(&system);
        it
    }

    /// The advice that there is.
    pub fn advice(&self) -> impl Iterator<Item = &Advice> {
        [&self.migrate, &self.replicate, &self.widen].into_iter().flatten()
    }

    /// Which node and object carry the most, in a sentence.
    pub fn answer(&self, deployment: &Deployment) -> Option<String> {
        let node = self.loads.busiest()?;
        let on_it = self.loads.copies.iter().filter(|copy| copy.node == Some(node));
        let heaviest = greatest(on_it, |copy| copy.load).filter(|_| self.loads.peak() > 0.0)?;
        Some(format!(
            "{} has the most load, {:.2}, led by {}.",
            self.names[node],
            self.loads.peak(),
            deployment.objects[heaviest.object].label()
        ))
    }

    fn advise(&self, system: &System, kind: MoveKind) -> Option<Advice> {
        let Self { loads, names, .. } = self;
        let (deployment, from) = (system.deployment, loads.busiest()?);
        let free = |copy: &&CopyLoad| {
            let crowded = system.tried[copy.object].len() >= Object::MAX_COPIES;
            copy.node == Some(from)
                && copy.usage.objects > 0.0
                && !deployment.objects[copy.object].pinned
                && !(crowded && kind == MoveKind::Replicate)
        };
        let (sign, rank, rule) = match kind {
            MoveKind::Migrate => (-1.0, "lightest", "load² + link load"),
            MoveKind::Replicate => (1.0, "heaviest", "load + link load²"),
        };
        let cost = |to: usize| {
            let (node, link) =
                (loads.nodes[to].load, loads.link([from, to]).map_or(0.0, |it| it.load));
            if kind == MoveKind::Migrate { node * node + link } else { node + link * link }
        };
        let copy = greatest(loads.copies.iter().filter(free), |copy| sign * copy.load)?;
        let to = greatest((0..loads.nodes.len()).filter(|&to| to != from), |&to| -cost(to))?;
        let step = Move { kind, object: copy.object, from, to };
        let mut placement = system.tried.clone();
        step.make(&mut placement);
        let after = system.loads(&placement);
        let change = |node: usize| {
            (
                names[node].clone(),
                Change { before: loads.nodes[node].load, after: after.nodes[node].load },
            )
        };
        Some(Advice {
            remedy: Remedy::Move(step),
            title: step.describe(deployment, names),
            reason: format!(
                "It is the {rank} movable object ({}) on the most loaded node, and {} has the least {rule} ({}).",
                significant(copy.load, 3),
                names[to],
                significant(cost(to), 3)
            ),
            changes: vec![change(from), change(to)],
            peak: Change { before: loads.peak(), after: after.peak() },
        })
    }

    fn advise_widening(&self, system: &System) -> Option<Advice> {
        let mut links = self.loads.links.clone();
        let widest = greatest(0..links.len(), |&link| links[link].load)?;
        let link = links[widest];
        links[widest].propagation = link.propagation.map(|time| Seconds(time.0 / 2.0));
        system.score_links(&mut links);
        let [from, to] = link.ends.map(|node| &self.names[node]);
        let time = link.propagation.map_or("an unknown time".to_owned(), |it| it.to_string());
        let (before, peak) = (link.load, links.iter().map(|it| it.load).fold(0.0, f64::max));
        Some(Advice {
            remedy: Remedy::Widen(link.ends),
            title: format!("Widen the link from {from} to {to}"),
            reason: format!(
                "It is the most loaded link, with {} requests that take {time} each way.",
                significant(link.requests, 3)
            ),
            changes: vec![(
                "At half that time, the link".to_owned(),
                Change { before, after: links[widest].load },
            )],
            peak: Change { before, after: peak },
        })
    }
}

impl Deployment {
    /// The fewest moves, and at most `most`, that give the lowest peak. They follow any trials.
    pub fn plan(&self, most: usize, progress: &Progress) -> Result<Plan, Cancelled> {
        Plan::find(&System::new(self), most.min(Plan::MAX_MOVES), progress)
    }
}

//! What to migrate, replicate or widen: the paper's definitions 16 to 18, each with its effect.

use slackline_base::{
    index::IndexVec,
    units::{Seconds, significant},
};

use super::{
    CopyLoad, Deployment, HostIndex, LoadChange, Loads, MoveKind, Object, ObjectMove,
    score::{System, greatest},
};

/// What a piece of advice asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// A migration or a replica.
    Move(ObjectMove),
    /// More bandwidth between these nodes.
    Widen([HostIndex; 2]),
}

/// One piece of advice.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadAdvice {
    /// What to do.
    pub remedy: Remedy,
    /// What to do, in words.
    pub title: String,
    /// Why the rule chose it.
    pub reason: String,
    /// The name and the change in load of both nodes of a move, or of the link.
    pub changes: Vec<(String, LoadChange)>,
    /// The change in the highest node load, or in the highest link load for advice on a link.
    pub peak: LoadChange,
}

impl LoadAdvice {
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
    pub names: IndexVec<HostIndex, String>,
    /// The loads as measured or drawn.
    pub baseline: Loads,
    /// The loads with the deployment's trials. The advice starts from these.
    pub loads: Loads,
    /// Which object to migrate (definition 16).
    pub migrate: Option<LoadAdvice>,
    /// Which object to replicate (definition 17).
    pub replicate: Option<LoadAdvice>,
    /// Which link to widen (definition 18).
    pub widen: Option<LoadAdvice>,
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
    pub fn advice(&self) -> impl Iterator<Item = &LoadAdvice> {
        [&self.migrate, &self.replicate, &self.widen].into_iter().flatten()
    }

    /// Which node and object carry the most, in a sentence.
    pub(crate) fn summary(&self, deployment: &Deployment) -> Option<String> {
        let node = self.loads.busiest()?;
        let on_it = self.loads.copies.iter().filter(|copy| copy.node == Some(node));
        let heaviest = greatest(on_it, |copy| copy.load).filter(|_| self.loads.peak() > 0.0)?;
        let (name, leader) = (&self.names[node], deployment.objects[heaviest.object].label());
        Some(format!("{name} has the most load, {:.2}, led by {leader}.", self.loads.peak()))
    }

    fn advise(&self, system: &System, kind: MoveKind) -> Option<LoadAdvice> {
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
        let cost = |to: HostIndex| {
            let (node, link) =
                (loads.nodes[to].load, loads.link([from, to]).map_or(0.0, |it| it.load));
            if kind == MoveKind::Migrate { node * node + link } else { node + link * link }
        };
        let copy = greatest(loads.copies.iter().filter(free), |copy| sign * copy.load)?;
        let to = greatest(loads.nodes.indices().filter(|&to| to != from), |&to| -cost(to))?;
        let step = ObjectMove { kind, object: copy.object, from, to };
        let mut placement = system.tried.clone();
        step.make(&mut placement);
        let after = system.loads(&placement);
        let change = |node: HostIndex| {
            let [before, after] = [loads, &after].map(|it| it.nodes[node].load);
            (names[node].clone(), LoadChange { before, after })
        };
        Some(LoadAdvice {
            remedy: Remedy::Move(step),
            title: step.describe(deployment, names),
            reason: format!(
                "It is the {rank} movable object ({}) on the most loaded node, and {} has the least {rule} ({}).",
                significant(copy.load, 3),
                names[to],
                significant(cost(to), 3)
            ),
            changes: vec![change(from), change(to)],
            peak: LoadChange { before: loads.peak(), after: after.peak() },
        })
    }

    fn advise_widening(&self, system: &System) -> Option<LoadAdvice> {
        let mut links = self.loads.links.clone();
        let widest = greatest(0..links.len(), |&link| links[link].load)?;
        let link = links[widest];
        links[widest].propagation = link.propagation.map(|time| Seconds(time.0 / 2.0));
        system.score_links(&mut links);
        let [from, to] = link.ends.map(|node| &self.names[node]);
        let time = link.propagation.map_or("an unknown time".to_owned(), |it| it.to_string());
        let (before, peak) = (link.load, links.iter().map(|it| it.load).fold(0.0, f64::max));
        let halved = LoadChange { before, after: links[widest].load };
        Some(LoadAdvice {
            remedy: Remedy::Widen(link.ends),
            title: format!("Widen the link from {from} to {to}"),
            reason: format!(
                "It is the most loaded link, with {} requests that take {time} each way.",
                significant(link.requests, 3)
            ),
            changes: vec![("At half that time, the link".to_owned(), halved)],
            peak: LoadChange { before, after: peak },
        })
    }
}

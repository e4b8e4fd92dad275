//! The few moves that bring the highest node load lowest.
//!
//! The peak falls only if the node that has it is relieved, and the order of moves does not change
//! their result. So a search that always relieves the current peak misses no plan. It deepens one
//! move at a time, and starts from a greedy plan, which is kept if the search runs out of budget.

use slackline_base::{
    index::IndexVec,
    progress::{Cancelled, Progress},
    units::count,
};

use super::{
    Deployment, HostIndex, LoadChange, MoveKind, Object, ObjectIndex, ObjectMove, Workload,
    moves::TOLERANCE,
    score::{Placement, System, greatest},
};

/// How many node loads and objects the exact search may look at: about a fifth of a second's worth.
const BUDGET: usize = 60_000_000;

/// One move of a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlannedMove {
    /// The move.
    pub action: ObjectMove,
    /// The highest node load after it.
    pub peak: f64,
}

/// The moves to make, in order. It is empty if no move helps.
#[derive(Clone, Debug, PartialEq)]
pub struct MovePlan {
    /// The moves.
    pub steps: Vec<PlannedMove>,
    /// The highest node load before and after them.
    pub peak: LoadChange,
    /// The highest link load before and after them, which the search does not weigh.
    pub link_peak: LoadChange,
    /// Whether no plan within the same limit on moves is better.
    pub optimal: bool,
}

impl MovePlan {
    /// How many moves a plan has at most, unless the user says otherwise.
    pub const USUAL_MOVES: usize = 3;

    /// The most that the user may ask for.
    pub const MAX_MOVES: usize = 20;

    /// What it achieves, in a sentence.
    pub fn summary(&self) -> String {
        let moves = count(self.steps.len(), "move");
        let mut links = String::new();
        if self.link_peak.after > self.link_peak.before + TOLERANCE {
            links = format!(" It raises the peak link load: {}.", self.link_peak);
        }
        match (self.steps.len(), self.optimal) {
            (0, true) => "No move lowers the peak.".to_owned(),
            (0, false) => "No move was found that lowers the peak.".to_owned(),
            (_, true) => format!("The best plan has {moves}. Peak {}.{links}", self.peak),
            (_, false) => format!("The best plan found has {moves}. Peak {}.{links}", self.peak),
        }
    }
}

impl Deployment {
    /// The fewest moves, and at most `most`, that give the lowest peak. They follow any trials.
    pub fn plan(&self, most: usize, progress: &Progress) -> Result<MovePlan, Cancelled> {
        let (system, most) = (System::new(self), most.min(MovePlan::MAX_MOVES));
        let mut search = MoveSearch::new(&system, progress);
        let before = search.peak().1;
        search.be_greedy(most);
        let greedy = search.best.clone();
        // The exact search may match the greedy peak with fewer moves, so a tie must count as a find.
        search.bar = before.min(search.bar + 2.0 * TOLERANCE);
        let optimal = (1..=most).all(|depth| search.explore(depth).is_some());
        progress.check()?;
        let peak_of = |steps: &[PlannedMove]| steps.last().map_or(before, |it| it.peak);
        let steps =
            if peak_of(&greedy) < peak_of(&search.best) - TOLERANCE { greedy } else { search.best };
        let peak = LoadChange { before, after: peak_of(&steps) };
        let mut placement = system.tried.clone();
        steps.iter().for_each(|step| step.action.make(&mut placement));
        let [before, after] = [&system.tried, &placement].map(|it| system.loads(it).link_peak());
        Ok(MovePlan { steps, peak, link_peak: LoadChange { before, after }, optimal })
    }
}

struct MoveSearch<'a> {
    placement: Placement,
    loads: IndexVec<HostIndex, f64>,
    /// The objects that may move.
    free: Vec<ObjectIndex>,
    /// For each object, the load that each copy brings by being there, and the load that the copies share.
    weights: IndexVec<ObjectIndex, [f64; 2]>,
    path: Vec<PlannedMove>,
    best: Vec<PlannedMove>,
    /// The peak to beat.
    bar: f64,
    budget: usize,
    progress: &'a Progress,
}

impl<'a> MoveSearch<'a> {
    fn new(system: &System, progress: &'a Progress) -> Self {
        let (placement, loads) = (system.tried.clone(), system.loads(&system.tried));
        let is_free = |&object: &ObjectIndex| {
            !system.deployment.objects[object].pinned && system.usage[object].objects > 0.0
        };
        let weigh = |&usage: &Workload| {
            [usage * 0.0, Workload { objects: 0.0, ..usage }].map(|it| system.node_load(it))
        };
        Self {
            free: placement.indices().filter(is_free).collect(),
            weights: system.usage.iter().map(weigh).collect(),
            placement,
            bar: loads.peak(),
            loads: loads.nodes.iter().map(|node| node.load).collect(),
            path: Vec::new(),
            best: Vec::new(),
            budget: BUDGET,
            progress,
        }
    }

    fn peak(&self) -> (HostIndex, f64) {
        let peak = greatest(self.loads.iter().copied().enumerate(), |it| it.1).unwrap_or_default();
        (HostIndex::new(peak.0), peak.1)
    }

    /// Adds an object's load to its nodes, or with a sign of -1 takes it off.
    fn carry(&mut self, object: ObjectIndex, sign: f64) {
        let (places, [each, shared]) = (&self.placement[object], self.weights[object]);
        for &node in places {
            self.loads[node] += sign * (each + shared / places.len() as f64);
        }
    }

    fn shift(&mut self, object: ObjectIndex, change: impl FnOnce(&mut Placement)) {
        self.carry(object, -1.0);
        change(&mut self.placement);
        self.carry(object, 1.0);
    }

    /// Makes a move, looks at the result, and takes the move back.
    fn trying<T>(&mut self, action: ObjectMove, look: impl FnOnce(&mut Self) -> T) -> T {
        let places = self.placement[action.object].clone();
        self.shift(action.object, |placement| action.make(placement));
        let seen = look(self);
        self.shift(action.object, |placement| placement[action.object] = places);
        seen
    }

    /// Goes on from a move that was just made, and keeps the path if it is the best so far.
    fn following<T>(&mut self, action: ObjectMove, next: impl FnOnce(&mut Self) -> T) -> T {
        let peak = self.peak().1;
        self.path.push(PlannedMove { action, peak });
        if peak < self.bar - TOLERANCE {
            (self.best, self.bar) = (self.path.clone(), peak);
        }
        let result = next(self);
        self.path.pop();
        result
    }

    /// The moves that relieve the peak, to the `most` lightest nodes. Migrations come first, so they win ties.
    fn candidates(&self, most: usize) -> impl Iterator<Item = ObjectMove> + use<> {
        let from = self.peak().0;
        let mut targets: Vec<HostIndex> =
            self.loads.indices().filter(|&node| node != from).collect();
        targets.sort_by(|&a, &b| self.loads[a].total_cmp(&self.loads[b]));
        targets.truncate(most);
        let on_it = self.free.iter().copied().filter(|&it| self.placement[it].contains(&from));
        let roomy = on_it.clone().filter(|&it| self.placement[it].len() < Object::MAX_COPIES);
        let actions: Vec<_> = (on_it.map(|it| (MoveKind::Migrate, it)))
            .chain(roomy.map(|it| (MoveKind::Replicate, it)))
            .collect();
        (0..targets.len() * actions.len()).map(move |index| {
            let ((kind, object), to) =
                (actions[index % actions.len()], targets[index / actions.len()]);
            ObjectMove { kind, object, from, to }
        })
    }

    /// Evens out the heaviest and the lightest node, again and again.
    fn be_greedy(&mut self, moves: usize) {
        let outcomes = self.candidates(1).filter(|_| moves > 0).map(|it| {
            (it, self.trying(it, |search| search.loads[it.from].max(search.loads[it.to])))
        });
        let best = greatest(outcomes, |(_, higher)| -higher);
        if let Some((action, _)) = best {
            self.trying(action, |it| it.following(action, |it| it.be_greedy(moves - 1)));
        }
    }

    /// Whether so many more moves could bring every node under the bar.
    fn is_promising(&self, moves: usize) -> bool {
        let over = self.loads.iter().filter(|&&load| load >= self.bar - TOLERANCE).count();
        // A move relieves only nodes that have a copy of its object, and never lowers the total.
        let reach = self.free.iter().map(|&it| self.placement[it].len()).max().unwrap_or(0);
        let mean = self.loads.iter().sum::<f64>() / self.loads.len() as f64;
        over <= moves * reach && mean < self.bar - TOLERANCE
    }

    /// Tries every sequence of `moves` more moves. Returns `None` if it was cancelled or ran out of budget.
    fn explore(&mut self, moves: usize) -> Option<()> {
        if moves == 0 {
            return Some(());
        }
        self.progress.check().ok()?;
        self.budget = self.budget.checked_sub(2 * self.free.len() + self.loads.len())?;
        if !self.is_promising(moves) {
            return Some(());
        }
        self.candidates(usize::MAX).try_for_each(|action| {
            self.budget = self.budget.checked_sub(16 + self.loads.len())?;
            self.trying(action, |it| it.following(action, |it| it.explore(moves - 1)))
        })
    }
}

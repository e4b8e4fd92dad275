//! The few moves that bring the highest node load lowest.
//!
//! The peak falls only if the node that has it is relieved, and the order of moves does not change
//! their result. So a search that always relieves the current peak misses no plan. It deepens one
//! move at a time, and starts from a greedy plan, which stands if the system is too large for it.

use slackline_base::progress::{Cancelled, Progress};

use super::{
    Change, Move, MoveKind, Object, Usage,
    advice::TOLERANCE,
    score::{Placement, System, greatest},
};

/// How many node loads and objects the exact search may look at: about a fifth of a second's worth.
const BUDGET: usize = 60_000_000;

/// One move of a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The move.
    pub action: Move,
    /// The highest node load after it.
    pub peak: f64,
}

/// Moves in order. Without any, none would help.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The moves.
    pub steps: Vec<Step>,
    /// The highest node load before and after them.
    pub peak: Change,
    /// The highest link load before and after them, which the search does not weigh.
    pub link_peak: Change,
    /// Whether no plan within the same limit on moves is better.
    pub optimal: bool,
}

impl Plan {
    /// How many moves a plan has at most, unless the user says otherwise.
    pub const USUAL_MOVES: usize = 3;

    /// The most that the user may ask for.
    pub const MAX_MOVES: usize = 20;

    /// What it achieves, in a sentence.
    pub fn summary(&self) -> String {
        let moves = slackline_base::units::count(self.steps.len(), "move");
        let links = match self.link_peak.after > self.link_peak.before + TOLERANCE {
            true => format!(" It raises the peak link load: {}.", self.link_peak),
            false => String::new(),
        };
        match (self.steps.len(), self.optimal) {
            (0, true) => "No move lowers the peak.".to_owned(),
            (0, false) => "No move was found that lowers the peak.".to_owned(),
            (_, true) => format!("The best plan has {moves}. Peak {}.{links}", self.peak),
            (_, false) => format!("The best plan found has {moves}. Peak {}.{links}", self.peak),
        }
    }

    pub(super) fn find(
        system: &System,
        most: usize,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let mut search = Search::new(system, progress);
        let before = search.peak().1;
        search.be_greedy(most);
        let greedy = search.best.clone();
        // The exact search may match the greedy peak with fewer moves, so a tie must count as a find.
        search.bar = before.min(search.bar + 2.0 * TOLERANCE);
        let optimal = (1..=most).all(|depth| search.explore(depth).is_some());
        progress.check()?;
        let peak_of = |steps: &[Step]| steps.last().map_or(before, |it| it.peak);
        let steps =
            if peak_of(&greedy) < peak_of(&search.best) - TOLERANCE { greedy } else { search.best };
        let peak = Change { before, after: peak_of(&steps) };
        let mut placement = system.tried.clone();
        steps.iter().for_each(|step| step.action.make(&mut placement));
        let [before, after] = [&system.tried, &placement].map(|it| system.loads(it).link_peak());
        Ok(Self { steps, peak, link_peak: Change { before, after }, optimal })
    }
}

struct Search<'a> {
    placement: Placement,
    loads: Vec<f64>,
    /// The objects that may move.
    free: Vec<usize>,
    /// By object: the load that each copy brings by being there, and the load that the copies share.
    weights: Vec<[f64; 2]>,
    path: Vec<Step>,
    best: Vec<Step>,
    /// The peak to beat.
    bar: f64,
    budget: usize,
    progress: &'a Progress,
}

impl<'a> Search<'a> {
    fn new(system: &System, progress: &'a Progress) -> Self {
        let (placement, loads) = (system.tried.clone(), system.loads(&system.tried));
        let is_free = |&object: &usize| {
            !system.deployment.objects[object].pinned && system.usage[object].objects > 0.0
        };
        let weigh = |&usage: &Usage| {
            [usage * 0.0, Usage { objects: 0.0, ..usage }].map(|it| system.node_load(it))
        };
        Self {
            free: (0..placement.len()).filter(is_free).collect(),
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

    fn peak(&self) -> (usize, f64) {
        greatest(self.loads.iter().copied().enumerate(), |it| it.1).unwrap_or_default()
    }

    /// Adds an object's load to its nodes, or with a sign of -1 takes it off.
    fn carry(&mut self, object: usize, sign: f64) {
        let (places, [each, shared]) = (&self.placement[object], self.weights[object]);
        places
            .iter()
            .for_each(|&node| self.loads[node] += sign * (each + shared / places.len() as f64));
    }

    fn shift(&mut self, object: usize, change: impl FnOnce(&mut Placement)) {
        self.carry(object, -1.0);
        change(&mut self.placement);
        self.carry(object, 1.0);
    }

    /// Makes a move, looks at the result, and takes the move back.
    fn trying<T>(&mut self, action: Move, look: impl FnOnce(&mut Self) -> T) -> T {
        let places = self.placement[action.object].clone();
        self.shift(action.object, |placement| action.make(placement));
        let seen = look(self);
        self.shift(action.object, |placement| placement[action.object] = places);
        seen
    }

    /// Goes on from a move that was just made, and keeps the path if it is the best so far.
    fn following<T>(&mut self, action: Move, next: impl FnOnce(&mut Self) -> T) -> T {
        let peak = self.peak().1;
        self.path.push(Step { action, peak });
        if peak < self.bar - TOLERANCE {
            (self.best, self.bar) = (self.path.clone(), peak);
        }
        let result = next(self);
        self.path.pop();
        result
    }

    /// The moves that relieve the peak, to the `most` lightest nodes. Migrations come first, so they win ties.
    fn candidates(&self, most: usize) -> impl Iterator<Item = Move> + use<> {
        let from = self.peak().0;
        let mut targets: Vec<usize> = (0..self.loads.len()).filter(|&node| node != from).collect();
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
            Move { kind, object, from, to }
        })
    }

    /// Evens out the heaviest and the lightest node, again and again.
    fn be_greedy(&mut self, moves: usize) {
        let outcomes: Vec<(Move, f64)> = (self.candidates(1).filter(|_| moves > 0))
            .map(|it| {
                (it, self.trying(it, |search| search.loads[it.from].max(search.loads[it.to])))
            })
            .collect();
        if let Some((action, _)) = greatest(outcomes, |(_, higher)| -higher) {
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

    /// Tries every way to go on for so many moves. Gives nothing if it had to stop before the end.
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

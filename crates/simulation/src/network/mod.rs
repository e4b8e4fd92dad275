//! A workflow checked and flattened into the form that the engines read.
//!
//! Invariants: every step is reached by some case, every case can finish, and each step does one
//! thing. Only merges and joins have several inputs, and only splits have several onward outputs.
//! A step's first output is an onward one.

mod blocks;
mod boundary;
mod case_outcome;
mod order;
mod source;
mod steering;
pub mod traffic;

use std::sync::Arc;

pub use blocks::{Block, Blocks, Skein};
pub use boundary::Boundary;
pub use case_outcome::CaseOutcome;
use slackline_base::{
    calendar::Timetable,
    items::Id,
    problem::Problem,
    random::{Distribution, Key},
    units::{Seconds, Share},
    verdict::Doubt,
};
pub use source::{Rounds, Source, stretch_to_rate};
pub use steering::{Guide, Junction, Lap, Steering};

use crate::Pool;

/// The workflow in question, with every other workflow that competes for its pools.
#[derive(Clone, Debug)]
pub struct Network {
    /// One for each workflow. The first is the one in question.
    pub sources: Vec<Source>,
    /// The steps of all the workflows.
    pub steps: Vec<Step>,
    /// The ways from step to step.
    pub links: Vec<Link>,
    /// The activities, in the order of their workflows and nodes.
    pub tasks: Vec<Task>,
    /// The pools that tasks refer to.
    pub pools: Vec<Pool>,
    /// The working hours that pools keep.
    pub calendars: Vec<Timetable>,
    /// By pool, the index of its working hours, unless it is always on duty.
    pub pool_calendars: Vec<Option<usize>>,
    /// How long a case may take.
    pub deadline: Option<Seconds>,
    /// The share of cases that should meet the deadline.
    pub target: Share,
    /// The nodes at which the paths of the workflow in question end.
    pub ends: Vec<End>,
    /// What the model rests on that is known not to be so.
    pub doubts: Arc<[Doubt]>,
    /// Whether the user has accepted runs that stop before they settle.
    pub accepts_unsettled_runs: bool,
    /// What decides at the [guided](Junction::Guided) steps of the workflow in question.
    pub steering: Option<Arc<dyn Steering>>,
    /// What it was made from.
    pub origin: Arc<dyn Origin>,
}

/// The workflows that a network was made from, by source.
pub trait Origin: std::fmt::Debug + Send + Sync {
    /// What to call one in a report.
    fn name(&self, source: usize) -> String;

    /// How long its cases may take.
    fn deadline(&self, source: usize) -> Option<Seconds>;

    /// The network in which it is the workflow in question.
    fn network(&self, source: usize) -> Result<Network, Problem>;
}

/// The index in [`Network::sources`] of the workflow in question.
pub const SUBJECT: usize = 0;

/// One thing that happens to a token, which is a case's place on one of its paths.
#[derive(Clone, Debug)]
pub struct Step {
    /// What happens.
    pub action: Action,
    /// The workflow it is part of, as an index into the sources.
    pub source: usize,
    /// The node it stands for.
    pub node: Id,
    /// That node's kind and name, for messages.
    pub title: String,
    /// Names its random draws. It depends on ids alone, so edits elsewhere leave the draws alone.
    pub key: Key,
    /// The links that enter it.
    pub inputs: Vec<usize>,
    /// The links that leave it.
    pub outputs: Vec<usize>,
    /// How often the average case passes it.
    pub visits: f64,
    /// Set on a choice that is not left to chance. The odds of its links are then estimates.
    pub junction: Option<Junction>,
    /// For the last step of one of [`Network::ends`], the index of that end.
    pub end: Option<usize>,
    /// For an [`Action::Pick`], the link that is taken when no other is.
    pub default_link: Option<usize>,
    /// Whether it begins the path from a timer or an error that has cut off work.
    pub follows_cut: bool,
    /// For an [`Action::Raise`], the first steps of the boundary events that can catch it.
    pub catchers: Vec<usize>,
    /// Whether it begins one of the processes that a case runs side by side.
    pub begins_process: bool,
}

/// A node at which a path ends.
#[derive(Clone, Debug)]
pub struct End {
    /// Its name.
    pub name: String,
    /// Its last step.
    pub step: usize,
    /// The outcome that it gives a case, if that does not depend on the way there.
    pub given: Option<CaseOutcome>,
    /// Whether it lies in no sub-process or called process.
    pub is_outermost: bool,
}

impl End {
    /// What it makes of a case whose work was or was not just cut off. An end within a sub-process
    /// leaves that to the end that follows, unless it states an outcome.
    pub fn outcome(&self, was_cut_off: bool) -> Option<CaseOutcome> {
        let by_way = if was_cut_off { CaseOutcome::Failed } else { CaseOutcome::Done };
        self.given.or(self.is_outermost.then_some(by_way))
    }
}

/// What a step does with a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Makes one for each new case.
    Arrive,
    /// Holds it until the task with this index is done.
    Work(usize),
    /// Sends it down one link.
    Choose,
    /// Sends a copy down every link.
    Fork,
    /// Passes it on, whichever link it came by.
    Merge,
    /// Passes one on when one of the same case has come by each link.
    Join,
    /// Takes it away.
    End,
    /// Sends a copy down each link by that link's own probability, and down one at least.
    Pick,
    /// Passes one on for those that have come, once no other can.
    Gather,
    /// Sends it down the link whose task is shortest for it.
    Race,
    /// Holds it while the scope behind its inward link runs.
    Enter,
    /// Takes away every token of its scope.
    Terminate,
    /// Takes it away, and sets off the nearest of the step's catchers.
    Raise {
        /// Whether it ends its whole process if none of them is around it.
        is_error: bool,
    },
}

impl Action {
    /// Whether it needs to see no other token of a case than those that come to it.
    pub(crate) fn is_local(self) -> bool {
        !matches!(
            self,
            Self::Pick
                | Self::Gather
                | Self::Race
                | Self::Enter
                | Self::Terminate
                | Self::Raise { .. }
        )
    }
}

/// When a token takes a link.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// When its step is done with it.
    Onward,
    /// To begin the scope that its step enters.
    Inward,
    /// When this boundary event happens.
    Boundary(Box<Boundary>),
}

/// A way from one step to the next.
#[derive(Clone, Debug)]
pub struct Link {
    /// The step it leaves.
    pub from: usize,
    /// The step it enters.
    pub to: usize,
    /// The share of the tokens leaving `from` that take it.
    pub probability: f64,
    /// The flow it stands for. Links inside a node have none.
    pub flow: Option<Id>,
    /// When it is taken.
    pub role: Role,
}

impl Link {
    /// Whether taking it cancels what it leaves.
    pub fn interrupts(&self) -> bool {
        matches!(&self.role, Role::Boundary(boundary) if boundary.interrupts)
    }
}

/// An activity or a delay.
#[derive(Clone, Debug)]
pub struct Task {
    /// Its name.
    pub name: String,
    /// Its [`Action::Work`] step.
    pub step: usize,
    /// The pool that does it, as an index into the pools.
    pub pool: Option<usize>,
    /// How long the work takes.
    pub time: Distribution,
    /// Other pools that can do it, each with its own time.
    pub others: Vec<(usize, Distribution)>,
    /// Higher goes first.
    pub priority: i32,
    /// Whether it is a wait on the clock, and not work.
    pub is_delay: bool,
}

impl Task {
    /// Each pool that can do it, with the time that it takes there.
    pub fn options(&self) -> impl Iterator<Item = (usize, &Distribution)> {
        let others = self.others.iter().map(|(pool, time)| (*pool, time));
        self.pool.map(|pool| (pool, &self.time)).into_iter().chain(others)
    }
}

/// A task as one of its pools does it.
#[derive(Clone, Copy, Debug)]
pub struct Post<'a> {
    /// The index of the task.
    pub task: usize,
    /// The index of the pool.
    pub pool: Option<usize>,
    /// How long that pool takes.
    pub time: &'a Distribution,
}

impl Network {
    /// The network that times the cases of this source instead. It has the same pools, in the same order.
    pub fn seen_from(&self, source: usize) -> Result<Self, Problem> {
        if source == SUBJECT {
            return Ok(self.clone());
        }
        Ok(Self { pools: self.pools.clone(), ..self.origin.network(source)? })
    }

    /// How many tokens a second pass a step.
    pub fn rate(&self, step: usize) -> f64 {
        self.steps[step].visits * self.sources[self.steps[step].source].rate
    }

    /// How many steps are taken, in all workflows, for each case of the one in question.
    pub fn steps_per_case(&self) -> f64 {
        (0..self.steps.len()).map(|step| self.rate(step)).sum::<f64>() / self.sources[SUBJECT].rate
    }

    /// How often the average case takes a link.
    pub fn link_visits(&self, link: usize) -> f64 {
        self.steps[self.links[link].from].visits * self.links[link].probability
    }

    /// The tasks of the workflow in question. They come first, so their indices are unchanged.
    pub fn own_tasks(&self) -> &[Task] {
        &self.tasks[..self.tasks.partition_point(|task| self.steps[task.step].source == SUBJECT)]
    }

    /// By pool, how many servers it has.
    pub fn servers(&self) -> Vec<u32> {
        self.pools.iter().map(|pool| pool.servers).collect()
    }

    /// Whether all the pools of some task are without servers. Such a network cannot be run.
    pub(crate) fn has_unstaffed_task(&self) -> bool {
        let is_empty = |(pool, _): (usize, _)| self.pools[pool].servers == 0;
        self.tasks.iter().any(|task| task.pool.is_some() && task.options().all(is_empty))
    }

    /// Every post. Post `i` is task `i` at its first pool, and those of other pools follow.
    pub(crate) fn posts(&self) -> impl Iterator<Item = Post<'_>> {
        let tasks = || self.tasks.iter().enumerate();
        let others = tasks().flat_map(|(task, it)| {
            it.others.iter().map(move |(pool, time)| Post { task, pool: Some(*pool), time })
        });
        tasks().map(|(task, it)| Post { task, pool: it.pool, time: &it.time }).chain(others)
    }

    /// For each pool, its posts. Where no task has a choice of pools, these are its tasks.
    pub(crate) fn posts_by_pool(&self) -> Vec<Vec<usize>> {
        self.group_posts(self.pools.len(), |post| post.pool)
    }

    /// For each task, its posts.
    pub(crate) fn posts_by_task(&self) -> Vec<Vec<usize>> {
        self.group_posts(self.tasks.len(), |post| Some(post.task))
    }

    fn group_posts(&self, count: usize, group: impl Fn(Post) -> Option<usize>) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); count];
        for (index, group) in self.posts().map(group).enumerate() {
            group.into_iter().for_each(|group| groups[group].push(index));
        }
        groups
    }

    /// The task that a link leads straight to.
    pub fn task_after(&self, link: usize) -> Option<usize> {
        let next = |step: &&Step| {
            (step.action == Action::Merge).then(|| &self.steps[self.links[step.outputs[0]].to])
        };
        let reached = std::iter::successors(Some(&self.steps[self.links[link].to]), next)
            .take(self.steps.len())
            .last()?;
        if let Action::Work(task) = reached.action { Some(task) } else { None }
    }

    /// A pool's working hours, unless it is always on duty.
    pub fn timetable(&self, pool: usize) -> Option<&Timetable> {
        self.pool_calendars[pool].map(|calendar| &self.calendars[calendar])
    }

    /// Whether the time of day matters.
    pub(crate) fn follows_clock(&self) -> bool {
        !self.calendars.is_empty() || self.sources.iter().any(Source::follows_clock)
    }

    /// Whether the way of a token can depend on other tokens, or on time.
    pub fn has_intricate_flow(&self) -> bool {
        self.steps.iter().any(|step| !step.action.is_local())
            || self.links.iter().any(|link| link.role != Role::Onward)
    }

    /// Whether each job's start is known when it arrives, and its way depends on it alone.
    pub(crate) fn is_first_come_first_served(&self) -> bool {
        let plain = |task: &Task| task.others.is_empty() && task.priority == 0;
        self.calendars.is_empty() && self.tasks.iter().all(plain) && !self.has_intricate_flow()
    }

    /// Whether any case of the workflow in question can end as failed.
    pub fn can_fail(&self) -> bool {
        self.ends.iter().any(|end| end.given == Some(CaseOutcome::Failed))
            || self.steps.iter().any(|step| step.source == SUBJECT && step.follows_cut)
    }

    /// Whether nothing in it is left to chance, so that every run is the same.
    pub(crate) fn is_deterministic(&self) -> bool {
        let is_fixed = |time: &Distribution| time.bounds().0 == time.bounds().1;
        let is_certain = |link: &Link| match &link.role {
            Role::Boundary(it) => it.probability.0 == 1.0 && it.after.iter().all(is_fixed),
            _ => !matches!(self.steps[link.from].action, Action::Choose | Action::Pick),
        };
        self.sources.iter().all(|source| is_fixed(&source.every))
            && self.posts().all(|post| is_fixed(post.time))
            && self.links.iter().all(is_certain)
    }

    /// The endless loop of the workflow in question, if it has one.
    pub fn rounds(&self) -> Option<Rounds> {
        self.sources[SUBJECT].rounds
    }

    /// What makes queueing formulas misleading here, if anything.
    pub fn beyond_formulas(&self) -> Option<&'static str> {
        match () {
            () if self.sources.iter().any(|it| it.rounds.is_some()) => Some("an endless loop"),
            () if self.follows_clock() => Some("working hours"),
            () if self.has_intricate_flow() => Some("events or scopes"),
            () if self
                .ends
                .iter()
                .any(|end| end.given.is_some_and(|it| it != CaseOutcome::Done)) =>
            {
                Some("cases that fail or are ignored")
            }
            () => (!self.is_first_come_first_served()).then_some("priorities or a choice of pools"),
        }
    }

    /// What all the pools cost for an hour on the clock, being paid while on duty.
    pub fn cost_per_hour(&self) -> f64 {
        self.pools.iter().enumerate().fold(0.0, |sum, (index, pool)| {
            sum + f64::from(pool.servers)
                * pool.cost_per_hour
                * self.timetable(index).map_or(1.0, Timetable::openness)
        })
    }
}

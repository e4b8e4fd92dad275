//! A workflow checked and flattened into the form that the engines read.
//!
//! Invariants: every step is reached by some case, every case can finish, and each step does one
//! thing. Only merges and joins have several inputs, and only splits have several onward outputs.
//! A step's first output is an onward one.

mod blocks;
mod boundary;
mod case_outcome;
mod features;
mod indices;
mod order;
mod source;
mod steering;
pub mod traffic;

use std::sync::Arc;

pub use blocks::{BlockGraph, Blocks, FlowBlock};
pub use boundary::Boundary;
pub use case_outcome::CaseOutcome;
pub use indices::*;
use slackline_base::{
    calendar::Timetable,
    index::{Idx, IndexSlice, IndexVec, index_vec},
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
    pub sources: IndexVec<SourceIndex, Source>,
    /// The steps of all the workflows.
    pub steps: IndexVec<StepIndex, Step>,
    /// The ways from step to step.
    pub links: IndexVec<LinkIndex, Link>,
    /// The activities, in the order of their workflows and nodes.
    pub tasks: IndexVec<TaskIndex, Task>,
    /// The pools that tasks refer to.
    pub pools: IndexVec<PoolIndex, Pool>,
    /// The working hours that pools keep.
    pub calendars: IndexVec<CalendarIndex, Timetable>,
    /// By pool, the index of its working hours, unless it is always on duty.
    pub pool_calendars: IndexVec<PoolIndex, Option<CalendarIndex>>,
    /// How long a case may take.
    pub deadline: Option<Seconds>,
    /// The share of cases that should meet the deadline.
    pub target: Share,
    /// The nodes at which the paths of the workflow in question end.
    pub ends: IndexVec<EndIndex, End>,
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
    fn name(&self, source: SourceIndex) -> String;

    /// How long its cases may take.
    fn deadline(&self, source: SourceIndex) -> Option<Seconds>;

    /// The network in which it is the workflow in question.
    fn network(&self, source: SourceIndex) -> Result<Network, Problem>;
}

/// One thing that happens to a token, which is a case's place on one of its paths.
#[derive(Clone, Debug)]
pub struct Step {
    /// What happens.
    pub action: Action,
    /// The workflow it is part of.
    pub source: SourceIndex,
    /// The node it stands for.
    pub node: Id,
    /// That node's kind and name, for messages.
    pub title: String,
    /// Names its random draws. It depends on ids alone, so edits elsewhere leave the draws alone.
    pub key: Key,
    /// The links that enter it.
    pub inputs: Vec<LinkIndex>,
    /// The links that leave it.
    pub outputs: Vec<LinkIndex>,
    /// How often the average case passes it.
    pub visits: f64,
    /// Set on a choice that is not left to chance. The odds of its links are then estimates.
    pub junction: Option<Junction>,
    /// For the last step of one of [`Network::ends`], the index of that end.
    pub end: Option<EndIndex>,
    /// For an [`Action::Pick`], the link that is taken when no other is.
    pub default_link: Option<LinkIndex>,
    /// Whether it begins the path from a timer or an error that has cut off work.
    pub follows_cut: bool,
    /// For an [`Action::Raise`], the first steps of the boundary events that can catch it.
    pub catchers: Vec<StepIndex>,
    /// Whether it begins one of the processes that a case runs side by side.
    pub begins_process: bool,
}

/// A node at which a path ends.
#[derive(Clone, Debug)]
pub struct End {
    /// Its name.
    pub name: String,
    /// Its last step.
    pub step: StepIndex,
    /// The outcome that it gives every case, whichever way the case came.
    pub given: Option<CaseOutcome>,
    /// Whether it lies in no sub-process or called process.
    pub is_outermost: bool,
}

impl End {
    /// The outcome that it gives a case, which depends on whether the case's work was just cut off.
    /// An end within a sub-process gives none unless it states one.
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
    Work(TaskIndex),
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

/// When a token takes a link.
#[derive(Clone, Debug, PartialEq)]
pub enum LinkRole {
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
    pub from: StepIndex,
    /// The step it enters.
    pub to: StepIndex,
    /// The share of the tokens leaving `from` that take it.
    pub probability: f64,
    /// The flow it stands for. Links inside a node have none.
    pub flow: Option<Id>,
    /// When it is taken.
    pub role: LinkRole,
}

impl Link {
    /// Whether taking it cancels what it leaves.
    pub fn interrupts(&self) -> bool {
        matches!(&self.role, LinkRole::Boundary(boundary) if boundary.interrupts)
    }
}

/// An activity or a delay.
#[derive(Clone, Debug)]
pub struct Task {
    /// Its name.
    pub name: String,
    /// Its [`Action::Work`] step.
    pub step: StepIndex,
    /// The pool that does it.
    pub pool: Option<PoolIndex>,
    /// How long the work takes.
    pub time: Distribution,
    /// Other pools that can do it, each with its own time.
    pub others: Vec<(PoolIndex, Distribution)>,
    /// Higher goes first.
    pub priority: i32,
    /// Whether it is a wait on the clock, and not work.
    pub is_delay: bool,
}

impl Task {
    /// Each pool that can do it, with the time that it takes there.
    pub fn options(&self) -> impl Iterator<Item = (PoolIndex, &Distribution)> {
        let others = self.others.iter().map(|(pool, time)| (*pool, time));
        self.pool.map(|pool| (pool, &self.time)).into_iter().chain(others)
    }
}

/// A task as one of its pools does it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Assignment<'a> {
    /// The index of the task.
    pub task: TaskIndex,
    /// The index of the pool.
    pub pool: Option<PoolIndex>,
    /// How long that pool takes.
    pub time: &'a Distribution,
}

impl Network {
    /// The network that times the cases of this source instead. It has the same pools, in the same order.
    pub fn seen_from(&self, source: SourceIndex) -> Result<Self, Problem> {
        if source == SUBJECT {
            return Ok(self.clone());
        }
        Ok(Self { pools: self.pools.clone(), ..self.origin.network(source)? })
    }

    /// How many tokens a second pass a step.
    pub fn rate(&self, step: StepIndex) -> f64 {
        self.steps[step].visits * self.sources[self.steps[step].source].rate
    }

    /// How many steps are taken, in all workflows, for each case of the one in question.
    pub fn steps_per_case(&self) -> f64 {
        self.steps.indices().map(|step| self.rate(step)).sum::<f64>() / self.sources[SUBJECT].rate
    }

    /// How often the average case takes a link.
    pub fn link_visits(&self, link: LinkIndex) -> f64 {
        self.steps[self.links[link].from].visits * self.links[link].probability
    }

    /// The tasks of the workflow in question. They come first, so their indices are unchanged.
    pub fn own_tasks(&self) -> &IndexSlice<TaskIndex, [Task]> {
        let count = self.tasks.raw.partition_point(|task| self.steps[task.step].source == SUBJECT);
        &self.tasks[..TaskIndex::new(count)]
    }

    /// By pool, how many servers it has.
    pub fn servers(&self) -> Vec<u32> {
        self.pools.iter().map(|pool| pool.servers).collect()
    }

    /// Whether all the pools of some task are without servers. Such a network cannot be run.
    pub(crate) fn has_unstaffed_task(&self) -> bool {
        let is_empty = |(pool, _): (PoolIndex, _)| self.pools[pool].servers == 0;
        self.tasks.iter().any(|task| task.pool.is_some() && task.options().all(is_empty))
    }

    /// Every assignment: first each task at its first pool, and then the tasks at their other pools.
    pub(crate) fn assignments(&self) -> impl Iterator<Item = Assignment<'_>> {
        let tasks = || self.tasks.iter_enumerated();
        let others = tasks().flat_map(|(task, it)| {
            it.others.iter().map(move |(pool, time)| Assignment { task, pool: Some(*pool), time })
        });
        tasks().map(|(task, it)| Assignment { task, pool: it.pool, time: &it.time }).chain(others)
    }

    /// For each pool, the tasks whose first pool it is.
    pub(crate) fn tasks_by_pool(&self) -> IndexVec<PoolIndex, Vec<TaskIndex>> {
        group(self.pools.len(), self.tasks.iter().map(|task| task.pool))
    }

    /// For each pool, its assignments.
    pub(crate) fn assignments_by_pool(&self) -> IndexVec<PoolIndex, Vec<AssignmentIndex>> {
        group(self.pools.len(), self.assignments().map(|it| it.pool))
    }

    /// For each task, its assignments.
    pub(crate) fn assignments_by_task(&self) -> IndexVec<TaskIndex, Vec<AssignmentIndex>> {
        group(self.tasks.len(), self.assignments().map(|it| Some(it.task)))
    }

    /// The task that a link leads straight to.
    pub fn task_after(&self, link: LinkIndex) -> Option<TaskIndex> {
        let next = |step: &&Step| {
            (step.action == Action::Merge).then(|| &self.steps[self.links[step.outputs[0]].to])
        };
        let reached = std::iter::successors(Some(&self.steps[self.links[link].to]), next)
            .take(self.steps.len())
            .last()?;
        if let Action::Work(task) = reached.action { Some(task) } else { None }
    }

    /// A pool's working hours, unless it is always on duty.
    pub fn timetable(&self, pool: PoolIndex) -> Option<&Timetable> {
        self.pool_calendars[pool].map(|calendar| &self.calendars[calendar])
    }

    /// The share of the time for which a pool is on duty.
    pub(crate) fn openness(&self, pool: PoolIndex) -> f64 {
        self.timetable(pool).map_or(1.0, Timetable::openness)
    }

    /// The endless loop of the workflow in question, if it has one.
    pub fn rounds(&self) -> Option<Rounds> {
        self.sources[SUBJECT].rounds
    }

    /// What all the pools cost for an hour on the clock, being paid while on duty.
    pub fn cost_per_hour(&self) -> f64 {
        self.pools.iter_enumerated().fold(0.0, |sum, (index, pool)| {
            sum + f64::from(pool.servers) * pool.cost_per_hour * self.openness(index)
        })
    }
}

/// For each of `count` groups, the positions of the `members` that name it.
fn group<Group: Idx, Member: Idx>(
    count: usize,
    members: impl Iterator<Item = Option<Group>>,
) -> IndexVec<Group, Vec<Member>> {
    let mut groups: IndexVec<Group, Vec<Member>> = index_vec![Vec::new(); count];
    for (member, group) in members.enumerate() {
        if let Some(group) = group {
            groups[group].push(Member::from_usize(member));
        }
    }
    groups
}

//! A workflow checked and flattened into the form that the engines read.
//!
//! Invariants: every step is reached by some case, every case can finish, and each step does one
//! thing. Only a merge or a join has several inputs, and only a choice or a fork has several
//! outputs.

mod blocks;
mod check;
mod lower;
mod order;
mod traffic;

pub use blocks::{Block, Blocks};
pub use lower::{Lowered, lower};

use crate::{
    items::Id,
    random::{Distribution, Key},
    units::{Seconds, Share},
    workflow::Pool,
};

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
    /// How long a case may take.
    pub deadline: Option<Seconds>,
    /// The share of cases that should meet the deadline.
    pub target: Share,
}

/// The index in [`Network::sources`] of the workflow in question.
pub const SUBJECT: usize = 0;

/// Where the cases of one workflow come from.
#[derive(Clone, Debug)]
pub struct Source {
    /// The time between arrivals.
    pub every: Distribution,
    /// Cases a second.
    pub rate: f64,
    /// Its [`Action::Arrive`] step.
    pub step: usize,
    /// The workflow's nested blocks, if it has such a structure.
    pub blocks: Option<Blocks>,
}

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
}

/// An activity.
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
}

impl Network {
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

    /// For each pool, the tasks it does.
    pub fn tasks_by_pool(&self) -> Vec<Vec<usize>> {
        let mut tasks = vec![Vec::new(); self.pools.len()];
        for (index, task) in self.tasks.iter().enumerate() {
            if let Some(pool) = task.pool {
                tasks[pool].push(index);
            }
        }
        tasks
    }

    /// What all the pools cost for an hour.
    pub fn cost_per_hour(&self) -> f64 {
        self.pools.iter().fold(0.0, |sum, pool| sum + f64::from(pool.servers) * pool.cost_per_hour)
    }
}

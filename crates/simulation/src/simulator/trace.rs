//! A short run with every execution written down, to replay or to export.

use slackline_base::progress::Progress;

use super::{Engine, Halt, RunPlan, replication::Replication, stage::Program};
use crate::network::{Network, PoolIndex, TaskIndex};

/// One case's visit to one task. Times are seconds from the start of the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Execution {
    /// The index of the task.
    pub task: TaskIndex,
    /// The case's number within the task's workflow, from 0.
    pub case: u32,
    /// When the case got there.
    pub ready: f64,
    /// When work began.
    pub start: f64,
    /// When work ended.
    pub end: f64,
    /// The pool that did it, and which of its servers, from 0.
    pub server: Option<(PoolIndex, u32)>,
    /// False if it was called off in the queue.
    pub begun: bool,
}

/// Everything that happened in a run that began empty.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The executions, by the time they became ready.
    pub executions: Vec<Execution>,
}

impl Trace {
    /// Runs the first `cases` of the first replication of `seed`. The network may be overloaded.
    /// An endless loop runs its own cases, for about so many rounds in all.
    pub fn record(
        network: &Network,
        cases: u32,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Halt> {
        let (program, rounds) = (Program::compile(network, Engine::Interpreter), network.rounds());
        let plan = RunPlan::single_run(rounds.map_or(cases, |it| it.cases.min(cases)), seed);
        let part = rounds.map_or(1.0, |it| f64::from(cases) * network.steps_per_case() / it.steps);
        let mut trace = Replication::new(&program, &plan, 0).trace(part.min(1.0), progress)?;
        trace.executions.sort_by(|a, b| a.ready.total_cmp(&b.ready));
        Ok(trace)
    }
}

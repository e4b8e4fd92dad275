//! Single runs that begin empty, for a guide that does its own measuring.

use std::any::Any;

use slackline_base::{
    progress::{Cancelled, Progress},
    random::Key,
    units::Seconds,
};

use super::{Engine, Halt, RunPlan, replication::Replication, stage::Program};
use crate::network::{Guide, Network};

/// Which cases a run lets in. An endless loop gets those that it declares, whatever this says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// This many cases.
    Cases(u32),
    /// Those that arrive within this time.
    Within(Seconds),
}

/// A network, compiled for any number of such runs.
pub struct Guided<'a>(Program<'a>);

impl<'a> Guided<'a> {
    /// Compiles a network. It may be overloaded.
    pub fn new(network: &'a Network) -> Self {
        Self(Program::compile(network, Engine::Staged))
    }

    /// Makes one replication of a seed, to the end of its last case, with the guide for its key.
    /// Returns that guide, and how many activities and delays were done.
    pub fn run<G: Guide>(
        &self,
        extent: Extent,
        [seed, replication]: [u64; 2],
        guide: impl FnOnce(Key) -> G,
        progress: &Progress,
    ) -> Result<(G, u64), Halt> {
        let (cases, until) = match (self.0.network.rounds(), extent) {
            (Some(rounds), _) => (rounds.cases, f64::INFINITY),
            (None, Extent::Cases(cases)) => (cases, f64::INFINITY),
            (None, Extent::Within(time)) => (u32::MAX, time.0),
        };
        let plan = RunPlan::single_run(cases, seed);
        let guide = Box::new(guide(Key::new(seed).part(replication)));
        let run = Replication::new(&self.0, &plan, replication);
        let (guide, executions) = run.guide(guide, until, progress)?;
        let guide = guide.and_then(|guide| (guide as Box<dyn Any>).downcast().ok());
        Ok((*guide.ok_or(Cancelled)?, executions))
    }
}

//! Answers by simulation.
//!
//! A network is cut into stages that form no cycle. A replication moves every stage to the same
//! time horizon, in order, passing batches of tokens along the links. A stage that is one step is
//! a plain sweep over its batch. Only loops and shared pools need an event loop. A network with
//! working hours, priorities or scopes is one stage, which an interpreter runs.
//!
//! Invariant: one seed gives one result. Draws are addressed by case and step, replications are
//! started in rounds that do not depend on the machine, and their tallies are added in order.

mod agenda;
mod case_table;
mod cases;
mod event_loop;
mod guided;
mod histogram;
mod interpreter;
mod outcome;
mod plan;
mod replay;
mod replication;
mod stage;
mod steps;
mod survey;
mod sweep;
mod tally;
mod token;
mod trace;

pub use guided::{Extent, Guided};
pub use histogram::{Histogram, distance};
pub use outcome::{EndCounts, GroupFigures, Outcome, Split, StationOutcome};
pub use plan::{Engine, RunPlan, Settings};
use rayon::prelude::*;
pub use replay::{Occupancy, Replay};
use slackline_base::{
    estimate::GROUPS,
    problem::Problem,
    progress::{Cancelled, Progress},
};
pub use survey::survey;
pub use trace::{Execution, Trace};

use self::{replication::Replication, stage::Program, tally::RunTally};
use crate::{network::Network, queueing::Analysis};

/// Why a simulation has no outcome.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Halt {
    /// It was cancelled.
    #[error("The simulation was cancelled.")]
    Cancelled(#[from] Cancelled),
    /// A pool is overloaded, so there is no steady state to measure.
    #[error("A pool is overloaded, so its queue grows without end.")]
    Overloaded,
    /// So many cases were under way at once that the run stopped to spare memory.
    #[error("Too many cases were under way at once, so the run stopped.")]
    Crowded,
    /// A case can never finish, or the run cannot be made as asked.
    #[error(transparent)]
    Impossible(#[from] Problem),
}

/// Simulates a network that has been [surveyed](survey), on the current rayon thread pool.
///
/// `partial` gets each estimate on the way, with ever narrower intervals.
pub fn simulate(
    network: &Network,
    analysis: &Analysis,
    settings: &Settings,
    progress: &Progress,
    mut partial: impl FnMut(Outcome),
) -> Result<Outcome, Halt> {
    let plan = RunPlan::choose(network, analysis, settings)?;
    let program = Program::compile(network, settings.engine);
    let mut groups: Vec<RunTally> = Vec::new();
    let (mut done, mut goal) = (0, plan.first_goal());
    loop {
        progress.set_total(goal * (plan.warmup + plan.cases));
        let round = plan.round(done, goal);
        let run = |number| Replication::new(&program, &plan, number as u64).run(progress);
        let numbers = (done as usize..(done + round) as usize).into_par_iter().with_max_len(1);
        // Collected whole, so that the first failure in order is the one reported.
        let results: Vec<Result<Vec<RunTally>, Halt>> = numbers.map(run).collect();
        for (number, tallies) in (done as usize..).zip(results) {
            if number < GROUPS {
                groups.extend(tallies?);
            } else {
                tallies?.iter().for_each(|tally| groups[number % GROUPS].add(tally));
            }
        }
        done += round;
        let outcome = Outcome::estimate(network, &plan, done, &groups);
        if done == goal {
            goal = plan.next_goal(&outcome);
        }
        if done == goal || plan.is_decided(&outcome) {
            return Ok(outcome);
        }
        partial(outcome);
    }
}

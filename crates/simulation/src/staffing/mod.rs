//! Servers for a deadline: the cheapest staffing, the best for a budget, and the paper's method.
//!
//! Queueing formulas lay a path from the fewest servers that keep up to more than are of any use.
//! Short trials on common random numbers find where it crosses the target, and then measure what
//! one server more or fewer does in each pool. A knapsack over those effects proposes cheaper
//! staffings, which are tried in turn.
//!
//! Invariants: no proposal harms a workflow that shares a pool. A staffing is only said to meet a
//! target when a full simulation, on other random numbers than the search saw, has its whole
//! interval at or above it.

mod budget;
mod evaluator;
mod goal;
mod knapsack;
mod levers;
mod mns;
mod obstacle;
mod search;
mod space;
mod trades;
mod trial;

pub use goal::Goal;
pub use levers::{Lever, LeverChange, Peak};
pub use mns::{Promise, minimal_servers};
pub use obstacle::Obstacle;
pub use search::{CurvePoint, Search};
use slackline_base::{
    estimate::Estimate,
    index::IndexVec,
    problem::Problem,
    units::{Share, significant},
    verdict::{Doubt, Verdict},
};

use crate::{
    Pool,
    network::{Network, SourceIndex},
    simulator::Halt,
};

/// Servers for every pool of a network, and what a full simulation says of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Staffing {
    /// By pool.
    pub servers: Vec<u32>,
    /// What they cost for an hour on the clock.
    pub cost_per_hour: f64,
    /// The share of cases within the deadline, unless a pool is overloaded.
    pub on_time: Option<Estimate>,
    /// How each workflow of the network fares, the one in question first.
    pub goals: IndexVec<SourceIndex, Goal>,
    /// What these figures rest on that is known not to be so.
    pub doubts: Vec<Doubt>,
}

/// What a search came to.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// The staffing that it found or, if none meets the target, the best that can be had.
    pub staffing: Staffing,
    /// Why none meets it, if none does.
    pub obstacle: Option<Obstacle>,
}

/// Why there is nothing to search for, or the search stopped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// There is no goal.
    #[error("There is no deadline to meet. Set one.")]
    NoDeadline,
    /// The bounds of a pool contradict each other.
    #[error("Pool \"{0}\" has a lower limit above its upper one. Correct them.")]
    Limits(String),
    /// Even the least staffing costs this much.
    #[error("The fewest servers that keep up already cost {}. Raise the budget.", significant(*.0, 4))]
    Budget(f64),
    /// The least staffing that harms no other workflow costs this much.
    #[error(
        "The fewest servers that keep up, and harm no workflow that shares a pool, already cost {}. Raise the budget.",
        significant(*.0, 4)
    )]
    BudgetForOthers(f64),
    /// A simulation could not be made.
    #[error(transparent)]
    Halted(#[from] Halt),
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Halted(problem.into())
    }
}

impl Staffing {
    /// Whether its whole interval is at or above a target, doubts aside.
    pub fn meets(&self, target: Share) -> bool {
        self.on_time.is_some_and(|share| share.low >= target.0)
    }

    /// The verdict on the workflow that fares worst.
    pub fn verdict(&self) -> Option<Verdict> {
        Verdict::judge(self.goals.iter().filter_map(|goal| goal.verdict).max(), &self.doubts)
    }

    /// Whether no pool is overloaded.
    pub fn keeps_up(&self) -> bool {
        self.on_time.is_some()
    }

    /// How it differs from the network's own: `+1 Packing, −1 Billing: same cost, 72.5% → 91.5%`.
    pub fn change_from(&self, today: &Self, network: &Network) -> String {
        if self.servers == today.servers {
            return moves(network, &self.servers);
        }
        let total = |it: &Self| it.servers.iter().copied().map(f64::from).sum::<f64>();
        let is_free = today.cost_per_hour == 0.0 && self.cost_per_hour == 0.0;
        let cost = match (self.cost_per_hour - today.cost_per_hour, total(self) - total(today)) {
            (_, 0.0) if is_free => "as many servers".to_owned(),
            (_, more) if is_free => format!("{} in all", signed(more)),
            (more, _) if more.abs() <= 1e-9 * today.cost_per_hour => "same cost".to_owned(),
            (more, _) => format!("cost {} an hour", signed(more)),
        };
        let [before, after] = [today, self].map(|it| {
            it.on_time.map_or("overloaded".to_owned(), |share| Share(share.value).to_string())
        });
        format!("{}: {cost}, {before} → {after}", moves(network, &self.servers))
    }
}

/// What gives a network these servers: `+1 Packing, −1 Billing`.
pub fn moves(network: &Network, servers: &[u32]) -> String {
    let by = servers
        .iter()
        .zip(&network.pools)
        .map(|(&new, pool)| (f64::from(new) - f64::from(pool.servers), pool));
    let mut moves: Vec<_> = by.filter(|(by, _)| *by != 0.0).collect();
    moves.sort_by(|a, b| b.0.total_cmp(&a.0));
    let moves: Vec<String> =
        moves.into_iter().map(|(by, pool)| format!("{} {}", signed(by), pool.label())).collect();
    if moves.is_empty() { "No change".to_owned() } else { moves.join(", ") }
}

/// Reads the fewest and the most servers, like `2..5`, `..5`, `2..`, `3`, or nothing for no limit.
pub fn parse_limits(text: &str) -> Result<[Option<u32>; 2], String> {
    let (least, most) =
        text.split_once("..").or(text.split_once(['-', '–'])).unwrap_or((text, text));
    let ends = [least, most]
        .map(str::trim)
        .map(|end| (!end.is_empty()).then(|| end.parse::<u32>()).transpose());
    match ends {
        [Ok(least), Ok(most)]
            if least.unwrap_or(0) <= most.unwrap_or(Pool::MAX_SERVERS).min(Pool::MAX_SERVERS) =>
        {
            Ok([least, most])
        }
        _ => Err(format!(
            "{:?} is not a range of servers. Write it like 2..5, ..5 or 2..",
            text.trim()
        )),
    }
}

fn signed(number: f64) -> String {
    format!("{}{}", if number < 0.0 { '−' } else { '+' }, significant(number.abs(), 4))
}

/// The same network with other servers.
pub fn staffed(network: &Network, servers: &[u32]) -> Network {
    let mut network = network.clone();
    network.pools.iter_mut().zip(servers).for_each(|(pool, &servers)| pool.servers = servers);
    network
}

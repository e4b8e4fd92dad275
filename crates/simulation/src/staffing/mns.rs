//! Son and Kim's minimal number of servers (MNS), for each activity on the critical path.

use slackline_base::{
    problem::{Element, Problem},
    units::{PerSecond, Seconds, Share},
};

use super::{
    Obstacle, Proposal, Refusal, Search,
    goal::{Need, Standard},
    space::at_least,
    staffed,
};
use crate::{
    Pool,
    network::{Network, PoolIndex},
    queueing::{Analysis, Queue},
};

/// How many ever tighter times are tried for activities that have none of their own.
const STEPS: usize = 200;

/// What one activity's visits should keep to. What is left out is derived.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Promise {
    /// The time for waiting and working.
    pub within: Option<Seconds>,
    /// The share of visits that should stay within it. By default it is the workflow's target.
    pub share: Option<Share>,
}

/// The fewest servers with which each critical activity keeps its promise, by task. Other pools
/// just keep up. An activity without a time may take `slack` times as long as it needs with no queue.
///
/// Servers shorten the path that gets them, so it is found again until it stays the same.
pub fn minimal_servers(
    network: &Network,
    promises: &[Promise],
    slack: f64,
) -> Result<Vec<u32>, Problem> {
    if let Some(cause) = network.beyond_formulas() {
        let message = format!(
            "The paper's formulas do not hold with {cause}. Find the cheapest fix instead."
        );
        return Err(Problem::error(Element::Workflow, message));
    }
    let allowed = |pool: PoolIndex, servers: u32| match &network.pools[pool] {
        pool if pool.locked => pool.servers,
        pool => {
            servers.max(pool.at_least.unwrap_or(1)).min(pool.at_most.unwrap_or(u32::MAX)).max(1)
        }
    };
    let loads = Analysis::of(network).pools;
    let keep_up = loads.iter_enumerated().map(|(pool, load)| match load.servers_needed {
        0 => network.pools[pool].servers,
        needed => allowed(pool, needed.min(Pool::MAX_SERVERS.into()) as u32),
    });
    let mut servers: Vec<u32> = keep_up.collect();
    loop {
        let before = servers.clone();
        let path = Analysis::of(&staffed(network, &servers)).critical_path.unwrap_or_default();
        for index in path.tasks {
            let task = &network.tasks[index];
            let Some(pool) = task.pool else { continue };
            let promise = promises.get(index.index()).copied().unwrap_or_default();
            let (arrivals, work) = (loads[pool].arrivals, loads[pool].work.mean);
            let share = promise.share.unwrap_or(Share(network.target.0.clamp(0.001, 0.999)));
            let within = promise.within.unwrap_or(Seconds(-slack * work * (-share.0).ln_1p()));
            if work > 0.0 {
                let sizing = Queue::smallest(arrivals, PerSecond(1.0 / work), within, share);
                let queue = sizing.map_err(|error| {
                    let node = Element::Node(network.steps[task.step].node.clone());
                    Problem::error(node, format!("\"{}\": {error}", task.name))
                })?;
                servers[pool.index()] = servers[pool.index()].max(allowed(pool, queue.servers()));
            }
        }
        if servers == before {
            return Ok(servers);
        }
    }
}

impl Search<'_> {
    /// The paper's staffing. Times that are left out get the most slack, the same for all, with
    /// which the whole case meets its deadline. No pool gets less than other workflows need.
    pub fn by_paper(&mut self, promises: &[Promise]) -> Result<Proposal, Refusal> {
        let (network, mut chain) = (self.evaluator.network, Vec::new());
        for step in 0..STEPS {
            let slack = 1.0 + 100.0 * 1e-6f64.powf(step as f64 / STEPS as f64);
            chain.push(minimal_servers(network, promises, slack)?);
            self.evaluator.progress.check().map_err(crate::simulator::Halt::from)?;
        }
        self.for_others = None;
        let mut for_others = self.for_others()?;
        if network.sources.len() > 1
            && let Some(floor) = self.floor(&mut for_others)?
        {
            chain = chain.iter().map(|servers| at_least(servers, &floor)).collect();
        }
        chain.dedup();
        self.evaluator.tried.clear();
        let retry = |search: &mut Self, standard: &Standard| {
            search.evaluator.bisect(chain.len(), |index| chain[index].clone(), standard)
        };
        let mut standard = for_others.asking(Need::Target, network.target.0);
        retry(self, &standard)?;
        let staffing = match self.settle(&mut standard, retry)? {
            Some(staffing) => staffing,
            None => self.confirm(chain.pop().unwrap_or_default())?,
        };
        let obstacle = if !staffing.keeps_up() {
            Some(Obstacle::find(&mut self.evaluator, &staffing)?)
        } else if !staffing.meets(network.target) {
            Some(Obstacle::plain(
                "Sizing each critical activity for its own time does not bring the whole case within its deadline.",
            ))
        } else {
            Obstacle::of_others(&for_others, &staffing)
        };
        Ok(Proposal { staffing, obstacle })
    }
}

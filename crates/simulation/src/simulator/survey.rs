//! Loads and waits for any network: by formula where formulas hold, and else from a pilot run.
//!
//! Each pool is judged on its own. It is overloaded if it cannot do the work that is
//! [sure to reach it](NetworkDemand), and it keeps up if it can and has no other. Otherwise its own queue
//! decides: one that grows without end is four times as long in a run that is four times as long.

use slackline_base::{
    calendar::WEEK,
    index::IndexVec,
    progress::Progress,
    random::Moments,
    units::{PerSecond, Seconds},
};

use super::{
    Engine, Halt, RunPlan,
    replication::Replication,
    stage::Program,
    tally::{RunTally, TaskTally},
};
use crate::{
    network::{AssignmentIndex, Network, PoolIndex, SUBJECT, TaskIndex},
    queueing::{Analysis, NetworkDemand, PoolLoad, TaskLoad},
};

/// The least and the most steps of a pilot run. It is lengthened to cover [`WEEKS`] or to judge a queue.
const STEPS: [f64; 2] = [6e5, 1e7];
const WEEKS: f64 = 12.0;
/// Each pilot run is this many times as long as the one that it is compared with.
const LONGER: u32 = 4;
/// By chance alone, the queue of a pool at full load is about the square root of the jobs that it
/// has had. In that unit, a queue up to the first length is short, and one beyond the second is not chance.
const SHORT_QUEUE: f64 = 0.2;
const LONG_QUEUE: f64 = 3.0;

/// Analyses a network. Where formulas would mislead, the figures are measured instead.
pub fn survey(network: &Network, progress: &Progress) -> Result<Analysis, Halt> {
    if network.beyond_formulas().is_none() {
        return Ok(Analysis::of(network));
    }
    let (program, demand) = (Program::compile(network, Engine::Staged), NetworkDemand::of(network));
    let run = |cases| Pilot::run(&program, cases, progress);
    if let Some(rounds) = network.rounds() {
        return Ok(run(rounds.cases)?.analysis(&demand, &[]));
    }
    let [least, most] = STEPS.map(|steps| steps / network.steps_per_case());
    let weeks =
        if network.follows_clock() { WEEKS * WEEK * network.sources[SUBJECT].rate } else { 0.0 };
    let (mut cases, mut was_crowded) = (weeks.clamp(least, most).max(8.0) as u32, false);
    let mut pilot = loop {
        match run(cases) {
            Err(Halt::Crowded) if cases > 8 => (cases, was_crowded) = (cases / LONGER, true),
            pilot => break pilot?,
        }
    };
    let mut strained = pilot.strained_pools(&demand);
    if strained.is_empty() || was_crowded {
        return Ok(pilot.analysis(&demand, &strained));
    }

    let mut shorter = run(cases / LONGER)?;
    while f64::from(cases) * f64::from(LONGER) <= most
        && !strained.iter().all(|&pool| pilot.is_clear(&shorter, &demand, pool))
    {
        cases *= LONGER;
        match run(cases) {
            Err(Halt::Crowded) => break,
            longer => shorter = std::mem::replace(&mut pilot, longer?),
        }
        strained = pilot.strained_pools(&demand);
    }
    strained.retain(|&pool| pilot.falls_behind(&shorter, &demand, pool));
    Ok(pilot.analysis(&demand, &strained))
}

/// What one run from empty measured. All its work counts, also what outlasted its arrivals.
struct Pilot<'a> {
    network: &'a Network,
    tally: RunTally,
    /// The time that its arrivals took.
    span: f64,
    pools: IndexVec<PoolIndex, PoolTally>,
}

#[derive(Default)]
struct PoolTally {
    /// The work that it did itself.
    own: TaskTally,
    /// All the work of the tasks that it can do, whoever did it.
    eligible: TaskTally,
    /// How many of its servers were busy, on average over its time on duty.
    busy: f64,
    /// How many would have been busy if no work had been called off.
    offered: f64,
}

impl<'a> Pilot<'a> {
    fn run(program: &Program<'a>, cases: u32, progress: &Progress) -> Result<Self, Halt> {
        let (network, plan) = (program.network, RunPlan::pilot(cases.max(1)));
        let tally = Replication::new(program, &plan, 0).run(progress)?.swap_remove(0);
        let by_task: IndexVec<TaskIndex, _> =
            network.assignments_by_task().iter().map(|it| tally.sum(it)).collect();
        let mut pools: IndexVec<PoolIndex, _> =
            network.pools.iter().map(|_| PoolTally::default()).collect();
        for (assignment, sum) in network.assignments().zip(&tally.assignments) {
            let Some(index) = assignment.pool else { continue };
            let (pool, duty) = (&mut pools[index], tally.duty(network, index).max(1e-100));
            pool.own.add(sum);
            pool.eligible.add(&by_task[assignment.task]);
            pool.busy += sum.work / duty;
            pool.offered += sum.count as f64 * assignment.time.moments().mean / duty;
        }
        Ok(Self { network, span: tally.span.max(f64::MIN_POSITIVE), tally, pools })
    }

    fn utilization(&self, pool: PoolIndex) -> f64 {
        self.pools[pool].busy / f64::from(self.network.pools[pool].servers.max(1))
    }

    /// The mean number of jobs that waited for a pool, by Little's law.
    fn queue(&self, pool: PoolIndex) -> f64 {
        self.pools[pool].eligible.wait / self.span
    }

    /// That number, divided by the square root of the jobs that came.
    fn scaled_queue(&self, pool: PoolIndex) -> f64 {
        self.queue(pool) / (self.pools[pool].eligible.count.max(1) as f64).sqrt()
    }

    /// The pools that may not be keeping up, among those that have other work than what is sure to come.
    fn strained_pools(&self, demand: &NetworkDemand) -> Vec<PoolIndex> {
        let is_strained = |&pool: &PoolIndex| {
            let has_queue = self.utilization(pool) > 0.95 && self.scaled_queue(pool) > SHORT_QUEUE;
            demand.pools[pool].has_more && (has_queue || self.has_too_much(demand, pool))
        };
        self.pools.indices().filter(is_strained).collect()
    }

    /// Whether a pool was given more work than it has time for, and can be rid of none.
    fn has_too_much(&self, demand: &NetworkDemand, pool: PoolIndex) -> bool {
        self.utilization(pool) >= 1.0 && !demand.pools[pool].is_relieved()
    }

    /// Whether a longer run would not change the judgement of a strained pool.
    fn is_clear(&self, shorter: &Self, demand: &NetworkDemand, pool: PoolIndex) -> bool {
        let growth = self.queue(pool) / shorter.queue(pool);
        // A queue that cases give up on may yet level off.
        let grows_on = growth > 3.0 && !demand.pools[pool].can_lose_work;
        self.scaled_queue(pool) > LONG_QUEUE && (growth < 1.1 || grows_on)
    }

    /// Whether the queue of a strained pool grows without end.
    fn falls_behind(&self, shorter: &Self, demand: &NetworkDemand, pool: PoolIndex) -> bool {
        let never_rests = self.utilization(pool) > 0.995 || self.scaled_queue(pool) > LONG_QUEUE;
        let grows = self.queue(pool) > 1.3 * shorter.queue(pool);
        never_rests && grows || self.has_too_much(demand, pool)
    }

    /// How long the queue of a relieved pool takes to forget its past.
    fn relaxation(&self, pool: PoolIndex) -> Seconds {
        if self.utilization(pool) < 0.9 {
            return Seconds(0.0);
        }
        let PoolTally { eligible, offered, .. } = &self.pools[pool];
        let wait = (eligible.wait - eligible.closed) / eligible.count.max(1) as f64;
        let by_chance = 4.0 * wait * wait * eligible.count as f64 / self.span;
        let excess = offered / f64::from(self.network.pools[pool].servers.max(1)) - 1.0;
        let by_excess = if excess > 0.0 { wait / excess } else { f64::INFINITY };
        // It had levelled off within a quarter of the run, which is four such times.
        Seconds(by_chance.min(by_excess).min(self.span / 16.0))
    }

    /// The loads, given the pools whose queues were seen to grow.
    fn analysis(&self, demand: &NetworkDemand, growing: &[PoolIndex]) -> Analysis {
        let network = self.network;

        let pool = |(pool, overload): (PoolIndex, Option<f64>)| {
            let (own, known) = (self.pools[pool].own, demand.pools[pool]);
            let count = f64::from(network.pools[pool].servers);
            let is_overloaded = count > 0.0 && (overload.is_some() || growing.contains(&pool));
            let busy = match (known.has_more, is_overloaded) {
                (false, _) => known.sure,
                (true, false) => self.pools[pool].busy.min(count),
                (true, true) => self.pools[pool].busy.max(count * overload.unwrap_or(1.0)),
            };
            let (needed, has) =
                ((busy as u64).saturating_add(1), u64::from(network.pools[pool].servers));
            PoolLoad {
                arrivals: PerSecond(own.count as f64 / self.span),
                work: moments(own),
                arrival_variability: 1.0,
                utilization: busy / count.max(1.0),
                servers_needed: if is_overloaded { needed.max(has + 1) } else { needed.min(has) },
                wait_probability: 0.0,
                wait: (!is_overloaded).then(|| Seconds(own.wait / own.count.max(1) as f64)),
                relaxation: known.is_relieved().then(|| self.relaxation(pool)),
            }
        };
        let pools: IndexVec<PoolIndex, _> =
            demand.overloads(&network.servers()).into_iter_enumerated().map(pool).collect();
        let task = |(index, assignments): (TaskIndex, &Vec<AssignmentIndex>)| {
            let sum = self.tally.sum(assignments);
            let mut options = network.tasks[index].options();
            // Pauses count as waiting here, so that waiting and working add up to the visit.
            let wait = Seconds((sum.wait + sum.paused) / sum.count.max(1) as f64);
            TaskLoad {
                arrivals: PerSecond(sum.count as f64 / self.span),
                work: moments(sum),
                wait: options.all(|(pool, _)| !pools[pool].is_overloaded()).then_some(wait),
            }
        };
        let tasks = network.assignments_by_task().iter_enumerated().map(task).collect();
        Analysis::from_loads(network, pools, tasks)
    }
}

/// The mean length of some work, taken to be exponential.
fn moments(sum: TaskTally) -> Moments {
    let mean = sum.work / sum.count.max(1) as f64;
    Moments { mean, square: 2.0 * mean * mean }
}

//! Loads and waits for any network: by formula where formulas hold, and else from a pilot run.

use super::{Halt, Plan, replication::Replication, stage::Program, tally::Tally};
use crate::{
    calendar::WEEK,
    network::{Network, SUBJECT},
    progress::Progress,
    queueing::{Analysis, PoolLoad, TaskLoad},
    random::Moments,
    units::{PerSecond, Seconds},
};

/// The steps of a pilot run, and the most it takes in order to cover [`WEEKS`] of working hours.
const STEPS: [f64; 2] = [6e5, 1e7];
const WEEKS: f64 = 12.0;
const SECTIONS: u64 = 4;

/// Analyses a network. Where formulas would mislead, the figures are measured instead.
pub fn survey(network: &Network, progress: &Progress) -> Result<Analysis, Halt> {
    if network.beyond_formulas().is_none() {
        return Ok(Analysis::of(network));
    }
    let [least, most] = STEPS.map(|steps| steps / network.steps_per_case());
    let weeks =
        if network.follows_clock() { WEEKS * WEEK * network.sources[SUBJECT].rate } else { 0.0 };
    let (program, mut cases) = (
        Program::compile(network, super::Engine::Staged),
        weeks.clamp(least, most).max(8.0) as u32,
    );
    if let Some(rounds) = network.rounds() {
        let run = Replication::new(&program, &Plan::pilot(rounds.cases, 1), 0).run(progress)?;
        return Ok(measure(network, &run, false));
    }
    let mut crowded = false;
    loop {
        match Replication::new(&program, &Plan::pilot(cases, SECTIONS), 0).run(progress) {
            Err(Halt::Crowded) if cases > 8 => (cases, crowded) = (cases / 4, true),
            sections => return Ok(measure(network, &sections?, crowded)),
        }
    }
}

fn measure(network: &Network, sections: &[Tally], crowded: bool) -> Analysis {
    let mut all = Tally::new(network);
    sections.iter().for_each(|section| all.add(section));
    let span = all.span.max(f64::MIN_POSITIVE);
    let moments = |work: f64, count: u64| Moments {
        mean: work / count.max(1) as f64,
        square: 2.0 * (work / count.max(1) as f64).powi(2),
    };
    let mean_wait = |wait: f64, count: u64| Some(Seconds(wait / count.max(1) as f64));

    let mut pools: Vec<PoolLoad> = (network.posts_by_pool().iter().enumerate())
        .map(|(pool, posts)| {
            let sum = all.sum(posts);
            let busy = sum.work / all.duty(network, pool).max(f64::MIN_POSITIVE);
            PoolLoad {
                arrivals: PerSecond(sum.count as f64 / span),
                work: moments(sum.work, sum.count),
                arrival_variability: 1.0,
                utilization: busy / f64::from(network.pools[pool].servers.max(1)),
                servers_needed: (busy as u64).saturating_add(1),
                wait_probability: 0.0,
                wait: mean_wait(sum.wait, sum.count),
            }
        })
        .collect();
    // A backlog that grows steadily makes the last cases take over twice as long as those of the
    // second quarter. Where cases give up, that is the only sign: a full pool may then be stable.
    let times: Vec<f64> =
        sections.iter().map(|section| section.time / section.cases.max(1) as f64).collect();
    let grows = crowded
        || matches!(times[..], [_, second, third, last] if third > 1.3 * second && last > 1.9 * second);
    let busiest = pools.iter().map(|load| load.utilization).fold(0.0, f64::max);
    let full = if grows && busiest > 0.9 {
        busiest.min(1.0)
    } else if network.cancels() || network.rounds().is_some() {
        f64::INFINITY
    } else {
        1.0
    };
    for (load, pool) in
        pools.iter_mut().zip(&network.pools).filter(|(load, _)| load.utilization >= full)
    {
        (load.wait, load.servers_needed) =
            (None, load.servers_needed.max(u64::from(pool.servers) + 1));
    }

    let task = |(index, posts): (usize, &Vec<usize>)| {
        let (sum, pool) = (all.sum(posts), network.tasks[index].pool);
        // Pauses count as waiting here, so that waiting and working add up to the visit.
        let wait = mean_wait(sum.wait + sum.paused, sum.count)
            .filter(|_| pool.is_none_or(|pool| !pools[pool].is_overloaded()));
        TaskLoad {
            arrivals: PerSecond(sum.count as f64 / span),
            work: moments(sum.work, sum.count),
            wait,
        }
    };
    let tasks = network.posts_by_task().iter().enumerate().map(task).collect();
    Analysis::from_loads(network, pools, tasks)
}

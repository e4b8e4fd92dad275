//! The whole distribution of a case's time, by folding the blocks of its workflow.
//!
//! Every visit to an activity is taken to be independent of the others. That is exact for a
//! sequence of single servers with exponential times, and approximate elsewhere.

use realfft::RealFftPlanner;

use super::{PoolLoad, Spread};
use crate::{
    network::{Block, Blocks, Network, Task},
    progress::{Cancelled, Progress},
    random::Distribution,
    units::Seconds,
};

pub(super) fn fold(
    network: &Network,
    Blocks { list, .. }: &Blocks,
    pools: &[PoolLoad],
    progress: &Progress,
) -> Result<Spread, Cancelled> {
    let mut planner = RealFftPlanner::new();
    // A sequence stays a list of its parts until it is needed whole.
    let mut parts: Vec<Vec<Spread>> = Vec::with_capacity(list.len());
    for block in list {
        progress.check()?;
        let mut whole = |block: usize| sum(std::mem::take(&mut parts[block]), &mut planner);
        let part = match *block {
            Block::Link(_) => Vec::new(),
            Block::Task(task) => visit(&network.tasks[task], pools),
            Block::Parallel(first, second) => vec![whole(first).beside(&whole(second))],
            Block::Choice { first, second, probability } => {
                vec![whole(first).or(probability, &whole(second))]
            }
            Block::Loop { body, back, repeat } => {
                let (body, back) = (whole(body), whole(back));
                vec![back.then(&body, &mut planner).repeated(repeat, &mut planner), body]
            }
            Block::Sequence(first, second) => {
                let [mut long, mut short] =
                    [first, second].map(|block| std::mem::take(&mut parts[block]));
                if long.len() < short.len() {
                    std::mem::swap(&mut long, &mut short);
                }
                long.append(&mut short);
                long
            }
        };
        parts.push(part);
    }
    Ok(sum(parts.pop().unwrap_or_default(), &mut planner))
}

/// Adds times in pairs, so that the two in each sum are alike in length and fit one grid.
fn sum(parts: Vec<Spread>, planner: &mut RealFftPlanner<f64>) -> Spread {
    let mut parts = std::collections::VecDeque::from(parts);
    loop {
        match (parts.pop_front(), parts.pop_front()) {
            (Some(first), Some(second)) => parts.push_back(first.then(&second, planner)),
            (only, _) => return only.unwrap_or(Spread::fixed(0.0)),
        }
    }
}

/// The work of one visit, and its wait: none, or else an exponential one.
fn visit(task: &Task, pools: &[PoolLoad]) -> Vec<Spread> {
    let queue = task
        .pool
        .map(|pool| &pools[pool])
        .and_then(|load| Some((load.wait?.0, load.wait_probability)));
    let wait = queue.filter(|&(wait, chance)| wait > 0.0 && chance > 1e-7).map(|(wait, chance)| {
        spread(&Distribution::exponential(Seconds(wait / chance))).or(chance, &Spread::fixed(0.0))
    });
    [spread(&task.time)].into_iter().chain(wait).collect()
}

fn spread(time: &Distribution) -> Spread {
    let (moments, (min, max)) = (time.moments(), time.bounds());
    if time.is_constant() {
        return Spread::fixed(moments.mean);
    }
    let reach = |steps: i32| moments.mean + moments.sd() * 1.3f64.powi(steps);
    let end = (4..40).map(reach).find(|&end| time.up_to(end)[0] > 1.0 - 1e-6).unwrap_or(reach(40));
    Spread::from_integrals(min.max(moments.mean - 8.0 * moments.sd()), end.min(max), |limit| {
        let [mass, integral, _] = time.up_to(limit);
        (mass, integral)
    })
}

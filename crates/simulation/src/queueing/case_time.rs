//! The whole distribution of a case's time, by folding the blocks of its workflow.
//!
//! Every visit to an activity is taken to be independent of the others. That is exact for a
//! sequence of single servers with exponential times, and approximate elsewhere.

use rayon::prelude::*;
use slackline_base::{
    index::IndexSlice,
    progress::{Cancelled, Progress},
    random::Distribution,
    units::Seconds,
};

use super::{PoolLoad, masses::Masses};
use crate::network::{Blocks, FlowBlock, Network, PoolIndex, Task};

/// The distribution of a case's time, with all times cut off at `limit`.
pub(super) fn fold(
    network: &Network,
    Blocks { list, .. }: &Blocks,
    pools: &IndexSlice<PoolIndex, [PoolLoad]>,
    limit: f64,
    progress: &Progress,
) -> Result<Masses, Cancelled> {
    // A sequence stays a list of its parts until it is needed whole.
    let mut parts: Vec<Vec<Masses>> = vec![Vec::new(); list.len()];
    for level in levels(list) {
        let mut take = |inner: usize| std::mem::take(&mut parts[inner]);
        let work: Vec<_> = (level.into_iter())
            .map(|block| (block, inside(list[block]).map(|it| it.map(&mut take))))
            .collect();
        let folded = work.into_par_iter().map(|(block, inner)| {
            progress.check()?;
            Ok((block, combine(list[block], inner.unwrap_or_default(), network, pools, limit)))
        });
        for (block, part) in folded.collect::<Result<Vec<_>, Cancelled>>()? {
            parts[block] = part;
        }
    }
    Ok(sum(parts.pop().unwrap_or_default(), limit))
}

/// The two blocks that a block is made of. A link or a task has none.
fn inside(block: FlowBlock) -> Option<[usize; 2]> {
    match block {
        FlowBlock::Link(_) | FlowBlock::Task(_) => None,
        FlowBlock::Sequence(first, second)
        | FlowBlock::Parallel(first, second)
        | FlowBlock::Choice { first, second, .. }
        | FlowBlock::Loop { body: first, back: second, .. } => Some([first, second]),
    }
}

/// The blocks by their height in the tree. Those of one height can be folded at once.
fn levels(list: &[FlowBlock]) -> Vec<Vec<usize>> {
    let (mut heights, mut levels) = (Vec::<usize>::new(), Vec::<Vec<usize>>::new());
    for (position, &block) in list.iter().enumerate() {
        let height = inside(block).map_or(0, |[a, b]| 1 + heights[a].max(heights[b]));
        levels.resize(levels.len().max(height + 1), Vec::new());
        levels[height].push(position);
        heights.push(height);
    }
    levels
}

/// The times that add up to a block's, from those of the two blocks inside it.
fn combine(
    block: FlowBlock,
    [mut first, mut second]: [Vec<Masses>; 2],
    network: &Network,
    pools: &IndexSlice<PoolIndex, [PoolLoad]>,
    limit: f64,
) -> Vec<Masses> {
    let sum = |parts| sum(parts, limit);
    match block {
        FlowBlock::Link(_) => Vec::new(),
        FlowBlock::Task(task) => visit(&network.tasks[task], pools, limit),
        FlowBlock::Parallel(..) => vec![sum(first).beside(&sum(second))],
        FlowBlock::Choice { probability, .. } => vec![sum(first).or(probability, &sum(second))],
        FlowBlock::Loop { repeat, .. } => {
            let (body, back) = (sum(first), sum(second));
            vec![back.then(&body, limit).repeated(repeat, limit), body]
        }
        FlowBlock::Sequence(..) => {
            if first.len() < second.len() {
                std::mem::swap(&mut first, &mut second);
            }
            first.append(&mut second);
            first
        }
    }
}

/// Adds times in pairs, so that the two in each sum are alike in length and fit one grid.
fn sum(mut parts: Vec<Masses>, limit: f64) -> Masses {
    while parts.len() > 1 {
        // An odd one out goes first in the next round.
        let mut next = parts.split_off(parts.len() / 2 * 2);
        next.par_extend(parts.par_chunks_exact(2).map(|pair| pair[0].then(&pair[1], limit)));
        parts = next;
    }
    parts.pop().unwrap_or(Masses::fixed(0.0))
}

/// The work of one visit, and its wait: none, or else an exponential one.
fn visit(task: &Task, pools: &IndexSlice<PoolIndex, [PoolLoad]>, limit: f64) -> Vec<Masses> {
    let queue = task
        .pool
        .map(|pool| &pools[pool])
        .and_then(|load| Some((load.wait?.0, load.wait_probability)));
    let wait = queue.filter(|&(wait, chance)| wait > 0.0 && chance > 1e-7).map(|(wait, chance)| {
        masses(&Distribution::exponential(Seconds(wait / chance)), limit)
            .or(chance, &Masses::fixed(0.0))
    });
    [masses(&task.time, limit)].into_iter().chain(wait).collect()
}

fn masses(time: &Distribution, limit: f64) -> Masses {
    let (moments, (min, max)) = (time.moments(), time.bounds());
    if time.is_constant() {
        return Masses::fixed(moments.mean.min(limit));
    }
    let up_to = time.integrals();
    let reach = |steps: i32| moments.mean + moments.sd() * 1.3f64.powi(steps);
    let end = (4..40).map(reach).find(|&end| up_to(end)[0] > 1.0 - 1e-6).unwrap_or(reach(40));
    let start = min.max(moments.mean - 8.0 * moments.sd());
    Masses::from_integrals(start.min(limit), end.min(max).min(limit), |edge| {
        let [mass, integral, _] = up_to(edge);
        (mass, integral)
    })
}

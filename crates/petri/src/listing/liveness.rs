//! A transition is live if it fires within every bottom component of the reachability graph: a set
//! of markings that all reach each other, and that no edge leaves.
//!
//! A depth-first search finds one such component by Gabow's method. Every marking that is still on
//! its path or stack can reach it, so none of them is in another, and the search starts afresh.

use slackline_base::index::{IndexVec, index_vec};

use super::store::MarkingStore;
use crate::{
    FiringRules, TransitionIndex,
    budget::{SearchBudget, Stopped},
};

const UNSEEN: u32 = u32::MAX;
/// Marks a marking that is known to reach a bottom component that has been dealt with.
const SPENT: u32 = u32::MAX - 1;

/// By transition, whether it is live. The store holds every reachable marking.
pub fn live_transitions(
    store: &MarkingStore,
    rules: &FiringRules,
    budget: SearchBudget,
) -> Result<IndexVec<TransitionIndex, bool>, Stopped> {
    let mut is_live = index_vec![true; rules.transitions().len()];
    let mut depths = vec![UNSEEN; store.len()];
    for root in 0..store.len() {
        if depths[root] != UNSEEN {
            continue;
        }
        let (stack, bottom) = descend(store, root, &mut depths, budget)?;
        stack.iter().for_each(|&marking| depths[marking as usize] = SPENT);
        if let Some(first) = bottom {
            let mut fires = vec![false; is_live.len()];
            for &marking in &stack[first..] {
                let enabled = store.packing.enabled(store.marking(marking as usize));
                enabled.for_each(|transition| fires[transition.index()] = true);
            }
            is_live.iter_mut().zip(fires).for_each(|(live, fires)| *live &= fires);
        }
    }
    Ok(is_live)
}

/// Searches until it has a whole component or meets a spent marking. Returns the markings that it
/// saw, and where among them the component begins.
fn descend(
    store: &MarkingStore,
    root: usize,
    depths: &mut [u32],
    budget: SearchBudget,
) -> Result<(Vec<u32>, Option<usize>), Stopped> {
    // Each marking on the path comes with the first transition that is still to be tried.
    let (mut path, mut stack, mut roots) = (vec![(root as u32, 0)], vec![root as u32], vec![0]);
    let mut scratch = Vec::new();
    depths[root] = 0;
    while let Some((from, untried)) = path.pop() {
        budget.check(store.footprint(0) + 4 * (depths.len() + stack.len()) + 12 * path.len())?;
        let enabled =
            store.packing.enabled_from(untried as usize, store.marking(from as usize)).next();
        let Some(transition) = enabled else {
            if roots.last() == Some(&depths[from as usize]) {
                return Ok((stack, Some(depths[from as usize] as usize)));
            }
            continue;
        };
        path.push((from, transition.index() as u32 + 1));
        let to = store.successor(from as usize, transition, &mut scratch).ok_or(Stopped)?;
        match depths[to] {
            SPENT => break,
            UNSEEN => {
                depths[to] = stack.len() as u32;
                roots.push(depths[to]);
                stack.push(to as u32);
                path.push((to as u32, 0));
            }
            depth => while roots.pop_if(|root| *root > depth).is_some() {},
        }
    }
    Ok((stack, None))
}

//! Changes that are too large for the knapsack to find: handing a pool's work to another, and cutting a surplus.

use super::{Refusal, Search, goal::Standard, space::with};
use crate::network::{PoolIndex, SourceIndex};

impl Search<'_> {
    /// Leaves out of the best staffing the slow pools that do harm by taking work from quicker ones.
    pub(super) fn drop_slow_helpers(&mut self) -> Result<(), Refusal> {
        for pool in self.evaluator.network.pools.indices() {
            let (best, bounds) = (self.evaluator.space.best(), &self.evaluator.space.pools[pool]);
            if !bounds.is_slower_than_another || bounds.best == bounds.least {
                continue;
            }
            let (least, with_it) = (bounds.least, self.evaluator.trial(&best)?);
            let has_room = |source: SourceIndex| {
                self.evaluator.network.origin.deadline(source).is_none()
                    || with_it.ratings[source].share > self.evaluator.target(source).midpoint(1.0)
            };
            if with_it.ratings.indices().all(has_room) {
                break;
            }
            if self.evaluator.trial(&with(&best, pool, least))?.score() > with_it.score() {
                self.evaluator.space.pools[pool].best = least;
            }
        }
        Ok(())
    }

    /// Staffings that cost no more than `from`, in which another pool replaces all, half or one of
    /// a pool's servers. Each comes with that other pool.
    pub(super) fn trades(&self, from: &[u32], pool: PoolIndex) -> Vec<(Vec<u32>, PoolIndex)> {
        let pools = &self.evaluator.space.pools;
        let (bounds, now) = (&pools[pool], from[pool.index()]);
        let has_room = |&&other: &&PoolIndex| from[other.index()] < pools[other].most;
        let Some(&other) = bounds.better_value.iter().find(has_room) else { return Vec::new() };
        let mut kept = vec![bounds.least, bounds.least.midpoint(now), now.saturating_sub(1)];
        kept.retain(|kept| (bounds.least..now).contains(kept));
        kept.dedup();
        let trade = |kept: u32| {
            let affordable = f64::from(now - kept) * bounds.price / pools[other].price + 1e-9;
            let hired =
                from[other.index()].saturating_add(affordable as u32).min(pools[other].most);
            (with(&with(from, pool, kept), other, hired), other)
        };
        kept.into_iter().map(trade).collect()
    }

    /// Hands work to pools that are better value, and takes away what no workflow needs.
    pub(super) fn trade_and_trim(&mut self, standard: &Standard) -> Result<(), Refusal> {
        for pool in self.evaluator.network.pools.indices() {
            let Some(leader) = self.evaluator.leader(standard) else { break };
            for (servers, other) in self.trades(&leader, pool) {
                if standard.admits(&self.evaluator.trial(&servers)?) {
                    self.trim(&servers, other, standard)?;
                    break;
                }
            }
            // The path is laid for one workflow whose pools each have their own work.
            if self.evaluator.network.sources.len() > 1
                || self.evaluator.space.demand.pools[pool].can_be_helped
            {
                self.trim(&self.evaluator.leader(standard).unwrap_or(leader), pool, standard)?;
            }
        }
        Ok(())
    }

    /// Finds the fewest servers in one pool that are up to the standard, with the others as they are.
    fn trim(&mut self, from: &[u32], pool: PoolIndex, standard: &Standard) -> Result<(), Refusal> {
        let least = self.evaluator.space.pools[pool].least;
        let at = |spare: usize| with(from, pool, least + spare as u32);
        let Some(one_fewer) = (from[pool.index()] as usize).checked_sub(least as usize + 1) else {
            return Ok(());
        };
        if standard.admits(&self.evaluator.trial(&at(one_fewer))?) {
            self.evaluator.bisect(one_fewer, at, standard)?;
        }
        Ok(())
    }
}

//! Moves that are too long for the knapsack: handing a pool's work to another, and cutting a surplus.

use super::{Refusal, Search, goal::Standard, market::with};

impl Search<'_> {
    /// Leaves out of the best staffing the slow pools that do harm by taking work from quicker ones.
    pub(super) fn drop_slow_helpers(&mut self) -> Result<(), Refusal> {
        for pool in 0..self.judge.market.offers.len() {
            let (best, offer) = (self.judge.market.best(), &self.judge.market.offers[pool]);
            if !offer.is_slower_than_another || offer.best == offer.least {
                continue;
            }
            let (least, with_it) = (offer.least, self.judge.trial(&best)?);
            let has_room = |source: usize| {
                self.judge.network.origin.deadline(source).is_none()
                    || with_it.marks[source].share > self.judge.target(source).midpoint(1.0)
            };
            if (0..with_it.marks.len()).all(has_room) {
                break;
            }
            if self.judge.trial(&with(&best, pool, least))?.score() > with_it.score() {
                self.judge.market.offers[pool].best = least;
            }
        }
        Ok(())
    }

    /// Staffings that cost no more than `from`, in which another pool replaces all, half or one of
    /// a pool's servers. Each comes with that other pool.
    pub(super) fn trades(&self, from: &[u32], pool: usize) -> Vec<(Vec<u32>, usize)> {
        let offers = &self.judge.market.offers;
        let (offer, now) = (&offers[pool], from[pool]);
        let has_room = |&&other: &&usize| from[other] < offers[other].most;
        let Some(&other) = offer.better_value.iter().find(has_room) else { return Vec::new() };
        let mut kept = vec![offer.least, offer.least.midpoint(now), now.saturating_sub(1)];
        kept.retain(|kept| (offer.least..now).contains(kept));
        kept.dedup();
        let trade = |kept: u32| {
            let affordable = f64::from(now - kept) * offer.price / offers[other].price + 1e-9;
            let hired = from[other].saturating_add(affordable as u32).min(offers[other].most);
            (with(&with(from, pool, kept), other, hired), other)
        };
        kept.into_iter().map(trade).collect()
    }

    /// Hands work to pools that are better value, and takes away what no workflow needs.
    pub(super) fn trade_and_trim(&mut self, standard: &Standard) -> Result<(), Refusal> {
        for pool in 0..self.judge.market.offers.len() {
            let Some(leader) = self.judge.leader(standard) else { break };
            for (servers, other) in self.trades(&leader, pool) {
                if standard.admits(&self.judge.trial(&servers)?) {
                    self.trim(&servers, other, standard)?;
                    break;
                }
            }
            // The path is laid for one workflow whose pools each have their own work.
            if self.judge.network.sources.len() > 1
                || self.judge.market.demand.pools[pool].can_be_helped
            {
                self.trim(&self.judge.leader(standard).unwrap_or(leader), pool, standard)?;
            }
        }
        Ok(())
    }

    /// Finds the fewest servers in one pool that are up to the standard, with the others as they are.
    fn trim(&mut self, from: &[u32], pool: usize, standard: &Standard) -> Result<(), Refusal> {
        let least = self.judge.market.offers[pool].least;
        let at = |spare: usize| with(from, pool, least + spare as u32);
        let Some(one_fewer) = (from[pool] as usize).checked_sub(least as usize + 1) else {
            return Ok(());
        };
        if standard.admits(&self.judge.trial(&at(one_fewer))?) {
            self.judge.bisect(one_fewer, at, standard)?;
        }
        Ok(())
    }
}

//! What money buys: the best staffing for a budget, and the curve of cost against share.

use super::{
    CurvePoint, Proposal, Refusal, Search,
    goal::{Need, Standard},
    search::ROUNDS,
    space::at_least,
    staffed,
    trial::{Rating, ShortTrial},
};
use crate::network::{SUBJECT, SourceIndex};

/// About how many points the curve has.
const POINTS: usize = 14;
/// A point of the curve is simulated in full if it leaves another workflow this near its target.
const NEAR_TARGET: f64 = 0.02;

impl Search<'_> {
    /// The best staffing that costs at most `budget` an hour or, where nothing has a cost, has at
    /// most so many servers. The other workflows come first.
    pub fn within(&mut self, budget: f64) -> Result<Proposal, Refusal> {
        let network = self.evaluator.network;
        let spent = |servers: &[u32]| {
            if network.pools.iter().any(|pool| pool.cost_per_hour > 0.0) {
                staffed(network, servers).cost_per_hour()
            } else {
                servers.iter().copied().map(f64::from).sum()
            }
        };
        let fits = |servers: &[u32]| spent(servers) <= budget * (1.0 + 1e-9);
        self.for_others = None;
        let mut standard = self.for_others()?;
        let mut floor = self.floor(&mut standard)?;
        if network.sources.len() > 1 && !floor.as_deref().is_some_and(fits) {
            let today = self.allowed_today();
            for (source, goal) in self.evaluator.confirm(&today)?.goals.iter_enumerated() {
                if matches!(standard.needs[source], Need::Target) && !goal.is_met() {
                    self.ask_no_worse_than(&today, source, &mut standard)?;
                }
            }
            floor = self.floor(&mut standard)?;
        }
        let floor = match floor {
            Some(floor) if fits(&floor) => floor,
            Some(floor) if network.sources.len() > 1 => {
                return Err(Refusal::BudgetForOthers(spent(&floor)));
            }
            Some(floor) => return Err(Refusal::Budget(spent(&floor))),
            None => return self.best_possible(&standard),
        };

        let path = self.evaluator.space.path();
        let at = |index: usize| at_least(&path.at(index), &floor);
        let affordable = Vec::from_iter(0..path.len()).partition_point(|&index| fits(&at(index)));
        self.evaluator.try_all(vec![floor.clone(), at(affordable.saturating_sub(1))])?;
        let score = |trial: &ShortTrial| {
            if standard.admits(trial) {
                trial.ratings[SUBJECT].score
            } else {
                Rating::OVERLOADED.score
            }
        };
        let leader = |search: &Self| {
            let fitting = search.evaluator.tried.iter().filter(|(servers, _)| fits(servers));
            let top = fitting.map(|(_, trial)| score(trial)).fold(f64::MIN, f64::max);
            search.evaluator.cheapest(|servers, trial| score(trial) >= top - 1e-4 && fits(servers))
        };
        let mut best = leader(self).unwrap_or(floor.clone());
        for _ in 0..ROUNDS {
            let trades = network.pools.indices().flat_map(|pool| self.trades(&best, pool));
            self.evaluator.try_all(trades.map(|(servers, _)| servers).collect())?;
            self.measure(&best, score)?;
            self.try_best_within(self.evaluator.space.price(&best) + budget - spent(&best))?;
            match leader(self) {
                Some(better) if better != best => best = better,
                _ => break,
            }
        }
        for servers in
            [self.evaluator.run_off(&best)?, at(affordable.saturating_sub(1)), floor.clone()]
        {
            let staffing = self.confirm(servers)?;
            if standard.is_met_by(&staffing) {
                self.for_others = Some(standard);
                return Ok(Proposal { staffing, obstacle: None });
            }
        }
        Err(Refusal::Budget(spent(&floor)))
    }

    /// The cheapest staffing that keeps up and does what the other workflows need, if there is one.
    pub(super) fn floor(&mut self, standard: &mut Standard) -> Result<Option<Vec<u32>>, Refusal> {
        let least = self.evaluator.space.each(|bounds| bounds.least);
        let is_alone = self.evaluator.network.sources.len() == 1;
        if is_alone && self.evaluator.analyse(&staffed(self.evaluator.network, &least))?.is_some() {
            return Ok(Some(least));
        }
        self.descend(standard, drop)?;
        Ok(self.settle_or_best(standard)?.map(|staffing| staffing.servers))
    }

    /// The best share found at each cost, from the least that keeps up and does what the other
    /// workflows need, to where more buys next to nothing.
    pub fn curve(&mut self) -> Result<Vec<CurvePoint>, Refusal> {
        let (for_others, path) = (self.for_others()?, self.evaluator.space.path());
        let top = self.evaluator.trial(&path.at(path.len() - 1))?.share();
        let enough = for_others.asking(Need::KeepUp, top - 0.002);
        self.evaluator.bisect_path(&enough)?;
        let last =
            self.evaluator.leader(&enough).map_or(f64::MAX, |it| self.evaluator.space.price(&it));
        let useful = Vec::from_iter(0..path.len())
            .partition_point(|&it| self.evaluator.space.price(&path.at(it)) <= last);
        // Closer together at the cheap end, where the curve is steep.
        let spaced =
            (0..POINTS).map(|point| (point * (point + POINTS) * useful) / (2 * POINTS * POINTS));
        self.evaluator.try_all(spaced.map(|index| path.at(index)).collect())?;
        if let Some(knapsack) = &self.knapsack {
            let mut ways = knapsack.ways(2);
            ways.retain(|way| way.price <= last);
            let spaced = ways.iter().step_by(ways.len().div_ceil(2 * POINTS).max(1));
            self.evaluator.try_all(spaced.map(|&way| knapsack.servers(way)).collect())?;
        }
        let mut candidates: Vec<(f64, Vec<u32>, ShortTrial)> = (self.evaluator.tried.iter())
            .filter(|(_, trial)| for_others.admits(trial))
            .map(|(servers, trial)| {
                (self.evaluator.space.price(servers), servers.clone(), trial.clone())
            })
            .collect();
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.2.share().total_cmp(&a.2.share())));
        let mut points: Vec<CurvePoint> = Vec::new();
        for (price, servers, trial) in candidates {
            if points.last().is_some_and(|best| price > last || trial.share() <= best.share) {
                continue;
            }
            let is_near = |source: SourceIndex| {
                matches!(for_others.needs[source], Need::Target)
                    && trial.ratings[source].share < for_others.bars[source] + NEAR_TARGET
            };
            if !trial.ratings.indices().any(is_near)
                || for_others.is_met_by(&self.evaluator.confirm(&servers)?)
            {
                points.push(self.point(&servers));
            }
        }
        Ok(points)
    }
}

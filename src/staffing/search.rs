//! The search itself: for the least cost, for a budget, and along the curve between them.

use super::{
    Obstacle, Proposal, Refusal, Staffing,
    judge::Judge,
    knapsack::{Choice, Knapsack, RIVALS},
    staffed,
};
use crate::{network::Network, progress::Progress};

/// The most times that the effects of the pools are measured anew, and that winners are confirmed.
const ROUNDS: usize = 5;
const CONFIRMATIONS: usize = 8;
/// By how much a trial may miss the target and still get a full simulation.
const DOUBT: f64 = 0.004;
/// About how many points the curve has.
const POINTS: usize = 14;

/// A staffing that has had a short trial.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// By pool.
    pub servers: Vec<u32>,
    /// What they cost for an hour on the clock.
    pub cost_per_hour: f64,
    /// About what share of cases is within the deadline.
    pub share: f64,
}

/// Questions about the staffing of one network. Each builds on the trials made for those before it.
pub struct Search<'a> {
    pub(super) judge: Judge<'a>,
    /// The effects of the pools, as last measured.
    knapsack: Option<Knapsack>,
}

impl<'a> Search<'a> {
    /// Prepares a search. `seed` is that of the full simulations, and trials use another.
    pub fn new(network: &'a Network, seed: u64, progress: &'a Progress) -> Result<Self, Refusal> {
        progress.set_total(2 * ROUNDS as u64);
        Ok(Self { judge: Judge::new(network, seed, progress)?, knapsack: None })
    }

    /// The staffing that the network has.
    pub fn today(&mut self) -> Result<Staffing, Refusal> {
        self.confirm(self.judge.network.pools.iter().map(|pool| pool.servers).collect())
    }

    /// Simulates a staffing in full.
    pub fn confirm(&mut self, servers: Vec<u32>) -> Result<Staffing, Refusal> {
        self.judge.confirm(servers)
    }

    /// The cheapest staffing that meets the target. `improved` hears of the best so far.
    pub fn cheapest(&mut self, mut improved: impl FnMut(Point)) -> Result<Proposal, Refusal> {
        let (target, most) =
            (self.judge.network.target, self.judge.market.each(|offer| offer.most));
        let at_most = self.judge.trial(most.clone())?.share;
        if at_most < target.0 + 5.0 * DOUBT && !self.confirm(most.clone())?.meets(target) {
            return self.best_possible(most);
        }
        let (path, bar) = (self.judge.market.path(), target.0.min(at_most));
        self.judge.bisect(path.len(), |index| path.at(index), bar)?;
        let mut measured: Option<Vec<u32>> = None;
        for _ in 0..ROUNDS {
            let best = self.judge.cheapest(|_, trial| trial.share >= bar).unwrap_or(most.clone());
            improved(self.point(&best));
            if measured.as_ref().is_some_and(|around| self.is_about_as_dear(around, &best)) {
                break;
            }
            self.measure(&best)?;
            self.try_near_bar(bar)?;
            measured = Some(best);
        }
        match self.settle(bar, Self::try_near_bar)? {
            Some(staffing) => Ok(Proposal { staffing, obstacle: None }),
            None => self.best_possible(most),
        }
    }

    /// Whether measuring again around `new` is not worth its time.
    fn is_about_as_dear(&self, old: &[u32], new: &[u32]) -> bool {
        let moved = old.iter().zip(new).filter(|(a, b)| a != b).count();
        moved == 0
            || old.len() > 8 && self.judge.market.price(new) > 0.995 * self.judge.market.price(old)
    }

    /// Confirms the cheapest staffings that have been tried. Each full simulation shows how far
    /// trials are off, and so moves the `bar` that they must reach. `retry` then tries more.
    pub(super) fn settle(
        &mut self,
        mut bar: f64,
        retry: impl Fn(&mut Self, f64) -> Result<(), Refusal>,
    ) -> Result<Option<Staffing>, Refusal> {
        let (target, mut winner) = (self.judge.network.target, None::<Staffing>);
        let mut failed = f64::NEG_INFINITY;
        for attempt in 0..CONFIRMATIONS {
            let to_beat =
                winner.as_ref().map_or(f64::INFINITY, |it| self.judge.market.price(&it.servers));
            let next = self.judge.cheapest(|servers, trial| {
                trial.share >= bar
                    && trial.score > failed
                    && self.judge.market.price(servers) < to_beat
            });
            let Some(servers) = next else { break };
            let (trial, staffing) =
                (self.judge.tried[&servers], self.confirm(self.judge.run_off(&servers)?)?);
            self.judge.progress.advance(1);
            let flattery = staffing.on_time.map_or(0.0, |share| trial.share - share.value);
            let margin = staffing.on_time.map_or(0.0, |share| share.margin());
            if staffing.meets(target) {
                // Where many pools make the steps between prices small, a near miss saves too little.
                let doubt = if self.judge.market.offers.len() > 24 { -DOUBT / 2.0 } else { DOUBT };
                (bar, winner) = (target.0 + flattery - doubt, Some(staffing));
            } else {
                failed = trial.score;
                bar = target.0 + flattery + margin * f64::from(1 << attempt);
                // Near full load short trials flatter most, and a bar so high would rule out everything.
                let top = self.judge.tried.values().map(|it| it.share).fold(0.0, f64::max);
                if bar > top {
                    bar = trial.share.midpoint(top);
                }
            }
            retry(self, bar)?;
        }
        Ok(winner)
    }

    /// What is left when no smaller staffing was confirmed: the largest, and why it fails if it does.
    pub(super) fn best_possible(&mut self, most: Vec<u32>) -> Result<Proposal, Refusal> {
        let staffing = self.confirm(most)?;
        if staffing.meets(self.judge.network.target) {
            return Ok(Proposal { staffing, obstacle: None });
        }
        let obstacle = Some(Obstacle::find(&mut self.judge, &staffing)?);
        // Far fewer servers than the most do as well as can be done.
        let (path, bar) = (self.judge.market.path(), self.judge.trial(staffing.servers.clone())?);
        self.judge.bisect(path.len(), |index| path.at(index), bar.share - 0.001)?;
        let lean = self.judge.cheapest(|_, trial| trial.share >= bar.share - 0.001);
        Ok(Proposal { staffing: self.confirm(lean.unwrap_or(staffing.servers))?, obstacle })
    }

    /// Measures what one server more and one fewer do in each pool, and extends that by formula.
    fn measure(&mut self, around: &[u32]) -> Result<(), Refusal> {
        let with =
            |pool: usize, servers: u32| [&around[..pool], &[servers], &around[pool + 1..]].concat();
        let offers = self.judge.market.offers.iter().zip(around).enumerate();
        let probes = offers.flat_map(|(pool, (offer, &now))| {
            [now - 1, now + 1]
                .into_iter()
                .filter(|&it| offer.allows(it))
                .map(move |it| with(pool, it))
        });
        self.judge.try_all(probes.chain([around.to_vec()]).collect())?;
        self.judge.progress.advance(2);
        let (tried, offers) = (&self.judge.tried, self.judge.market.offers.iter().zip(around));
        let choices = offers.enumerate().map(|(pool, (offer, &now))| {
            let reach = 2 + now.isqrt().min(12) / 2;
            let choice = |servers: u32| {
                let probe = servers.clamp(now - 1, now + 1);
                let saved = |servers| offer.delay(now) - offer.delay(servers);
                let measured = tried[&with(pool, probe)].score - tried[around].score;
                // An effect of the wrong sign is noise.
                let effect = if servers < now { measured.min(-1e-9) } else { measured.max(0.0) };
                let gain = Some(effect * saved(servers) / saved(probe)).filter(|it| it.is_finite());
                Choice {
                    servers,
                    price: offer.price * f64::from(servers),
                    gain: gain.unwrap_or(effect),
                }
            };
            (now.saturating_sub(reach)..=now + reach)
                .filter(|&it| offer.allows(it) || it == now)
                .map(choice)
                .collect()
        });
        self.knapsack = Some(Knapsack::solve(&choices.collect::<Vec<_>>()));
        Ok(())
    }

    /// Tries the knapsack's best ways until one just reaches the bar, and then its closest rivals.
    fn try_near_bar(&mut self, bar: f64) -> Result<(), Refusal> {
        let Some(knapsack) = &self.knapsack else { return Ok(()) };
        let best = knapsack.ways(1);
        self.judge.bisect(best.len(), |index| knapsack.servers(best[index]), bar)?;
        let Some(winner) = self.judge.cheapest(|_, trial| trial.share >= bar) else {
            return Ok(());
        };
        let price = self.judge.market.price(&winner);
        [price * (1.0 - 2e-6), price].into_iter().try_for_each(|price| self.try_best_within(price))
    }

    fn try_best_within(&mut self, price: f64) -> Result<(), Refusal> {
        let Some(knapsack) = &self.knapsack else { return Ok(()) };
        let mut ways = knapsack.ways(RIVALS);
        ways.retain(|way| way.price <= price * (1.0 + 5e-7));
        ways.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        self.judge.try_all(ways.into_iter().take(RIVALS).map(|way| knapsack.servers(way)).collect())
    }

    /// The best staffing that costs at most `budget` an hour or, where nothing has a cost, has at
    /// most so many servers.
    pub fn within(&mut self, budget: f64) -> Result<Proposal, Refusal> {
        let (network, path) = (self.judge.network, self.judge.market.path());
        let spent = |servers: &[u32]| match staffed(network, servers).cost_per_hour() {
            0.0 => servers.iter().copied().map(f64::from).sum(),
            cost => cost,
        };
        let fits = |servers: &[u32]| spent(servers) <= budget * (1.0 + 1e-9);
        let affordable =
            Vec::from_iter(0..path.len()).partition_point(|&index| fits(&path.at(index)));
        let Some(mut best) = affordable.checked_sub(1).map(|index| path.at(index)) else {
            return Err(Refusal::Budget(spent(&path.at(0))));
        };
        for _ in 0..ROUNDS {
            self.measure(&best)?;
            self.try_best_within(self.judge.market.price(&best) + budget - spent(&best))?;
            let fitting = self.judge.tried.iter().filter(|(servers, _)| fits(servers));
            let top = fitting.map(|(_, trial)| trial.score).fold(f64::MIN, f64::max);
            match self.judge.cheapest(|servers, trial| trial.score >= top - 1e-4 && fits(servers)) {
                Some(better) if better != best => best = better,
                _ => break,
            }
        }
        Ok(Proposal { staffing: self.confirm(self.judge.run_off(&best)?)?, obstacle: None })
    }

    /// The best share found at each cost, from the least that keeps up to where more buys next to nothing.
    pub fn curve(&mut self) -> Result<Vec<Point>, Refusal> {
        let path = self.judge.market.path();
        let enough = self.judge.trial(path.at(path.len() - 1))?.share - 0.002;
        self.judge.bisect(path.len(), |index| path.at(index), enough)?;
        let last = self
            .judge
            .cheapest(|_, trial| trial.share >= enough)
            .map_or(f64::MAX, |it| self.judge.market.price(&it));
        let useful = Vec::from_iter(0..path.len())
            .partition_point(|&it| self.judge.market.price(&path.at(it)) <= last);
        // Closer together at the cheap end, where the curve is steep.
        let spaced =
            (0..POINTS).map(|point| (point * (point + POINTS) * useful) / (2 * POINTS * POINTS));
        self.judge.try_all(spaced.map(|index| path.at(index)).collect())?;
        if let Some(knapsack) = &self.knapsack {
            let mut ways = knapsack.ways(2);
            ways.retain(|way| way.price <= last);
            let spaced = ways.iter().step_by(ways.len().div_ceil(2 * POINTS).max(1));
            self.judge.try_all(spaced.map(|&way| knapsack.servers(way)).collect())?;
        }
        let mut points: Vec<(f64, &Vec<u32>, f64)> = (self.judge.tried.iter())
            .map(|(servers, trial)| (self.judge.market.price(servers), servers, trial.share))
            .filter(|point| point.0 <= last)
            .collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.2.total_cmp(&a.2)));
        let mut best = f64::NEG_INFINITY;
        points.retain(|&(_, _, share)| {
            let is_better = share > best;
            best = best.max(share);
            is_better
        });
        Ok(points.into_iter().map(|(_, servers, _)| self.point(servers)).collect())
    }

    fn point(&self, servers: &[u32]) -> Point {
        let cost_per_hour = staffed(self.judge.network, servers).cost_per_hour();
        Point { servers: servers.to_vec(), cost_per_hour, share: self.judge.tried[servers].share }
    }
}

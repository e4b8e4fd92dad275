//! The search for the cheapest staffing that is up to a standard.

use slackline_base::{
    index::{IndexVec, index_vec},
    progress::Progress,
};

use super::{
    Obstacle, Proposal, Refusal, Staffing,
    evaluator::Evaluator,
    goal::{Need, Standard},
    knapsack::{Knapsack, RIVALS, ServerChoice},
    space::with,
    staffed,
    trial::ShortTrial,
};
use crate::network::{Network, SUBJECT, SourceIndex};

/// The most times that the effects of the pools are measured anew, and that winners are confirmed.
pub(super) const ROUNDS: usize = 5;
const CONFIRMATIONS: usize = 8;
/// By how much a trial may miss the target and still get a full simulation.
const NEAR_MISS: f64 = 0.004;
/// By how much a trial may fall short of another and still count as no worse.
const AS_GOOD: f64 = 0.001;

/// A staffing that has had a short trial.
#[derive(Clone, Debug, PartialEq)]
pub struct CurvePoint {
    /// By pool.
    pub servers: Vec<u32>,
    /// What they cost for an hour on the clock.
    pub cost_per_hour: f64,
    /// About what share of cases is within the deadline.
    pub share: f64,
}

/// Questions about the staffing of one network. Each builds on the trials made for those before it.
///
/// Every answer meets the goals of the other workflows in the network, or leaves one that cannot
/// be met no worse than it is today.
pub struct Search<'a> {
    pub(super) evaluator: Evaluator<'a>,
    /// The effects of the pools, as last measured.
    pub(super) knapsack: Option<Knapsack>,
    /// What the other workflows need, once that is known.
    pub(super) for_others: Option<Standard>,
}

impl<'a> Search<'a> {
    /// Prepares a search. `seed` is that of the full simulations, and trials use another.
    pub fn new(network: &'a Network, seed: u64, progress: &'a Progress) -> Result<Self, Refusal> {
        progress.set_total(2 * ROUNDS as u64);
        let evaluator = Evaluator::new(network, seed, progress)?;
        Ok(Self { evaluator, knapsack: None, for_others: None })
    }

    /// The staffing that the network has.
    pub fn today(&mut self) -> Result<Staffing, Refusal> {
        self.confirm(self.evaluator.network.servers())
    }

    /// Simulates a staffing in full.
    pub fn confirm(&mut self, servers: Vec<u32>) -> Result<Staffing, Refusal> {
        self.evaluator.confirm(&servers)
    }

    /// The cheapest staffing that meets the target. `improved` hears of the best so far.
    pub fn cheapest(&mut self, improved: impl FnMut(CurvePoint)) -> Result<Proposal, Refusal> {
        self.for_others = None;
        let for_others = self.for_others()?;
        let (target, best) = (self.evaluator.network.target.0, self.evaluator.space.best());
        if !self.can_be_met(SUBJECT)? {
            return self.best_possible(&for_others);
        }
        let mut standard =
            for_others.asking(Need::Target, target.min(self.evaluator.trial(&best)?.share()));
        self.descend(&standard, improved)?;
        match self.settle_or_best(&mut standard)? {
            Some(staffing) => Ok(Proposal { staffing, obstacle: None }),
            None => self.best_possible(&for_others),
        }
    }

    /// What the other workflows need: their targets, or else to fare no worse than today.
    pub(super) fn for_others(&mut self) -> Result<Standard, Refusal> {
        if let Some(standard) = &self.for_others {
            return Ok(standard.clone());
        }
        self.drop_slow_helpers()?;
        let (network, count) = (self.evaluator.network, self.evaluator.network.sources.len());
        let mut standard =
            Standard { needs: index_vec![Need::KeepUp; count], bars: index_vec![0.0; count] };
        for index in network.sources.indices().skip(1) {
            if network.origin.deadline(index).is_none() {
                continue;
            }
            let today = self.allowed_today();
            let witness = if self.can_be_met(index)? {
                self.evaluator.space.best()
            } else if self.evaluator.confirm(&today)?.goals[index].is_met() {
                today
            } else {
                self.ask_no_worse_than(&today, index, &mut standard)?;
                continue;
            };
            standard.needs[index] = Need::Target;
            let reached = self.evaluator.trial(&witness)?.ratings[index].share;
            standard.bars[index] = self.evaluator.target(index).min(reached);
        }
        Ok(self.for_others.insert(standard).clone())
    }

    /// Today's servers, as far as the limits allow them.
    pub(super) fn allowed_today(&self) -> Vec<u32> {
        let pools = self.evaluator.space.pools.iter().zip(&self.evaluator.network.pools);
        pools.map(|(bounds, pool)| pool.servers.clamp(bounds.least, bounds.most)).collect()
    }

    /// Asks only that a workflow fare as well as it does with these servers.
    pub(super) fn ask_no_worse_than(
        &mut self,
        servers: &[u32],
        source: SourceIndex,
        standard: &mut Standard,
    ) -> Result<(), Refusal> {
        let goal = self.evaluator.confirm(servers)?.goals.swap_remove(source);
        let share = self.evaluator.trial(servers)?.ratings[source].share;
        standard.bars[source] = if goal.share.is_some() { (share - AS_GOOD).max(0.0) } else { 0.0 };
        standard.needs[source] = Need::AsGoodAs(goal);
        Ok(())
    }

    /// Whether the best staffing meets the target of a workflow. A trial tells, unless it is close.
    fn can_be_met(&mut self, source: SourceIndex) -> Result<bool, Refusal> {
        let best = self.evaluator.space.best();
        let share = self.evaluator.trial(&best)?.ratings[source].share;
        Ok(share >= self.evaluator.target(source) + 5.0 * NEAR_MISS
            || self.evaluator.confirm(&best)?.goals[source].is_met())
    }

    /// Tries ever cheaper staffings that are up to a standard, until no more are found.
    pub(super) fn descend(
        &mut self,
        standard: &Standard,
        mut improved: impl FnMut(CurvePoint),
    ) -> Result<(), Refusal> {
        self.evaluator.bisect_path(standard)?;
        let mut measured: Option<Vec<u32>> = None;
        for _ in 0..ROUNDS {
            self.trade_and_trim(standard)?;
            let Some(best) = self.evaluator.leader(standard) else { break };
            improved(self.point(&best));
            if measured.as_ref().is_some_and(|around| self.is_about_as_dear(around, &best)) {
                break;
            }
            self.measure(&best, |trial| standard.score(trial))?;
            self.try_near_bar(standard)?;
            measured = Some(best);
        }
        Ok(())
    }

    /// Whether `new` is so close to `old` that measuring again around it is not worth the time.
    fn is_about_as_dear(&self, old: &[u32], new: &[u32]) -> bool {
        let moved = old.iter().zip(new).filter(|(a, b)| a != b).count();
        moved == 0
            || old.len() > 8
                && self.evaluator.space.price(new) > 0.995 * self.evaluator.space.price(old)
    }

    /// Confirms the cheapest staffings that have been tried. Short trials are a little off, so each
    /// full simulation corrects the bars that they must reach. `retry` then tries more.
    pub(super) fn settle(
        &mut self,
        standard: &mut Standard,
        retry: impl Fn(&mut Self, &Standard) -> Result<(), Refusal>,
    ) -> Result<Option<Staffing>, Refusal> {
        let mut winner = None::<Staffing>;
        // By source, the best score of a staffing that was not good enough for it.
        let mut failed: IndexVec<SourceIndex, f64> =
            index_vec![f64::NEG_INFINITY; standard.needs.len()];
        // Where many pools make the steps between prices small, a near miss saves too little.
        let slack =
            if self.evaluator.space.pools.len() > 24 { -NEAR_MISS / 2.0 } else { NEAR_MISS };
        for attempt in 0..CONFIRMATIONS {
            let to_beat =
                winner.as_ref().map_or(f64::INFINITY, |it| self.evaluator.space.price(&it.servers));
            let next = self.evaluator.cheapest(|servers, trial| {
                let mut ratings = trial.ratings.iter().zip(&failed);
                standard.admits(trial)
                    && ratings.all(|(rating, &score)| rating.score > score)
                    && self.evaluator.space.price(servers) < to_beat
            });
            let Some(servers) = next else { break };
            let trial = self.evaluator.tried[&servers].clone();
            let staffing = self.confirm(self.evaluator.run_off(&servers)?)?;
            self.evaluator.progress.advance(1);
            if !staffing.keeps_up() {
                let overloaded = ShortTrial::overloaded(failed.len());
                self.evaluator.tried.insert(staffing.servers.clone(), overloaded);
            }
            for ((source, goal), rating) in staffing.goals.iter_enumerated().zip(&trial.ratings) {
                let (Some(share), need) = (goal.share, &standard.needs[source]) else { continue };
                let at_target = goal.target.0 + rating.share - share.value;
                if !need.is_met_by(goal) {
                    failed[source] = rating.score;
                    // Trials err most near full load, where a bar above every trial would rule out all.
                    let shares = self.evaluator.tried.values().map(|it| it.ratings[source].share);
                    let top = shares.fold(0.0, f64::max);
                    let raised = at_target + share.margin() * f64::from(1 << attempt);
                    standard.bars[source] =
                        if raised > top { rating.share.midpoint(top) } else { raised };
                } else if matches!(need, Need::Target) {
                    standard.bars[source] = at_target - slack;
                }
            }
            if standard.is_met_by(&staffing) {
                winner = Some(staffing);
            }
            retry(self, standard)?;
        }
        Ok(winner)
    }

    /// The cheapest that can be confirmed, or else today's or the best staffing if one of them will do.
    pub(super) fn settle_or_best(
        &mut self,
        standard: &mut Standard,
    ) -> Result<Option<Staffing>, Refusal> {
        let retry = |search: &mut Self, standard: &Standard| {
            if search.evaluator.network.sources.len() > 1 || search.knapsack.is_none() {
                search.evaluator.bisect_path(standard)?;
                search.trade_and_trim(standard)?;
            }
            search.try_near_bar(standard)
        };
        if let Some(staffing) = self.settle(standard, retry)? {
            return Ok(Some(staffing));
        }
        for servers in [self.allowed_today(), self.evaluator.space.best()] {
            let staffing = self.confirm(servers)?;
            if standard.is_met_by(&staffing) {
                return Ok(Some(staffing));
            }
        }
        Ok(None)
    }

    /// What is left when the target is out of reach: the most that can be had, and why it is not enough.
    pub(super) fn best_possible(&mut self, for_others: &Standard) -> Result<Proposal, Refusal> {
        let best = self.confirm(self.evaluator.space.best())?;
        let mut obstacle = Obstacle::find(&mut self.evaluator, &best)?;
        let mut lean = None;
        if best.keeps_up() {
            // Far fewer servers than the most do as well as can be done.
            let mut standard = for_others.clone();
            self.ask_no_worse_than(&best.servers, SUBJECT, &mut standard)?;
            self.evaluator.bisect_path(&standard)?;
            self.trade_and_trim(&standard)?;
            lean = self.settle_or_best(&mut standard)?;
            if best.goals[SUBJECT].is_met() {
                obstacle = Obstacle::of_others(for_others, &best).unwrap_or(obstacle);
            }
        }
        let staffing = match lean {
            Some(staffing) => staffing,
            None => self.confirm(self.allowed_today())?,
        };
        let is_enough = staffing.goals[SUBJECT].is_met() && for_others.is_met_by(&staffing);
        Ok(Proposal { staffing, obstacle: (!is_enough).then_some(obstacle) })
    }

    /// Measures what one server more and one fewer do in each pool, and extends that by formula.
    pub(super) fn measure(
        &mut self,
        around: &[u32],
        score: impl Fn(&ShortTrial) -> f64,
    ) -> Result<(), Refusal> {
        let pools = self.evaluator.space.pools.iter_enumerated().zip(around);
        let probes = pools.flat_map(|((pool, bounds), &now)| {
            let beside = [now.saturating_sub(1), now + 1].into_iter();
            let allowed = beside.filter(move |&it| it != now && bounds.allows(it));
            allowed.map(move |it| with(around, pool, it))
        });
        self.evaluator.try_all(probes.chain([around.to_vec()]).collect())?;
        self.evaluator.progress.advance(2);
        let (tried, pools) =
            (&self.evaluator.tried, self.evaluator.space.pools.iter_enumerated().zip(around));
        let choices = pools.map(|((pool, bounds), &now)| {
            let reach = 2 + now.isqrt().min(12) / 2;
            let choice = |servers: u32| {
                let probe = servers.clamp(now.saturating_sub(1), now + 1);
                let saved = |servers| bounds.delay(now) - bounds.delay(servers);
                let measured =
                    score(tried.get(&with(around, pool, probe))?) - score(&tried[around]);
                // An effect of the wrong sign is noise.
                let effect = if servers < now { measured.min(-1e-9) } else { measured.max(0.0) };
                let gain = effect * saved(servers) / saved(probe);
                Some(ServerChoice {
                    servers,
                    price: bounds.price * f64::from(servers),
                    gain: if gain.is_finite() { gain } else { effect },
                })
            };
            let near = now.saturating_sub(reach)..=now + reach;
            near.filter(|&it| bounds.allows(it) || it == now).filter_map(choice).collect()
        });
        self.knapsack = Some(Knapsack::solve(&choices.collect::<Vec<_>>()));
        Ok(())
    }

    /// Tries the knapsack's best ways until one is just up to the standard, and then its closest rivals.
    fn try_near_bar(&mut self, standard: &Standard) -> Result<(), Refusal> {
        let Some(knapsack) = &self.knapsack else { return Ok(()) };
        let best = knapsack.ways(1);
        self.evaluator.bisect(best.len(), |index| knapsack.servers(best[index]), standard)?;
        let Some(winner) = self.evaluator.leader(standard) else { return Ok(()) };
        let price = self.evaluator.space.price(&winner);
        [price * (1.0 - 2e-6), price].into_iter().try_for_each(|price| self.try_best_within(price))
    }

    pub(super) fn try_best_within(&mut self, price: f64) -> Result<(), Refusal> {
        let Some(knapsack) = &self.knapsack else { return Ok(()) };
        let mut ways = knapsack.ways(RIVALS);
        ways.retain(|way| way.price <= price * (1.0 + 5e-7));
        ways.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        self.evaluator
            .try_all(ways.into_iter().take(RIVALS).map(|way| knapsack.servers(way)).collect())
    }

    pub(super) fn point(&self, servers: &[u32]) -> CurvePoint {
        let cost_per_hour = staffed(self.evaluator.network, servers).cost_per_hour();
        let share = self.evaluator.tried[servers].share();
        CurvePoint { servers: servers.to_vec(), cost_per_hour, share }
    }
}

//! Short trials that all see the same cases, and the full simulation that has the last word.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Refusal, Staffing, market::Market, staffed};
use crate::{
    network::Network,
    progress::Progress,
    simulation::{Halt, Outcome, Settings, simulate, survey},
};

/// The steps that trying one server more and one fewer in every pool may take, and the least and
/// the most for one trial.
const ROUND: f64 = 4e7;
const TRIAL: [f64; 2] = [1.2e6, 4e6];
/// The steps of a check of the highest arrival rate, where a full simulation would take minutes.
const CHECK: f64 = 4e7;
/// Trials cannot tell shares apart that are this close.
const CLOSE: f64 = 0.015;
/// How much longer a step takes in the interpreter.
const INTERPRETED: f64 = 4.0;

/// What a trial showed.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub share: f64,
    /// Higher is better. The effects of changes to different pools about add up in it.
    pub score: f64,
}

pub struct Judge<'a> {
    pub network: &'a Network,
    pub market: Market,
    pub progress: &'a Progress,
    seed: u64,
    settings: Settings,
    pub tried: BTreeMap<Vec<u32>, Trial>,
    confirmed: BTreeMap<Vec<u32>, Option<Outcome>>,
}

impl<'a> Judge<'a> {
    pub fn new(network: &'a Network, seed: u64, progress: &'a Progress) -> Result<Self, Refusal> {
        network.deadline.ok_or(Refusal::NoDeadline)?;
        let market = Market::of(network, progress)?;
        let steps =
            (ROUND / (2 * network.pools.len()) as f64).clamp(TRIAL[0], TRIAL[1]) / pace(network);
        let settings = Settings::shared([(network, &market.unhindered)], steps, 4, !seed);
        Ok(Self {
            network,
            market,
            progress,
            seed,
            settings,
            tried: BTreeMap::new(),
            confirmed: BTreeMap::new(),
        })
    }

    /// A short run of a variation of the network, unless that drowns in its queues.
    pub fn run(&self, network: &Network, replications: u64) -> Result<Option<Outcome>, Refusal> {
        let settings = Settings { replications: Some(replications), ..self.settings.clone() };
        let run =
            simulate(network, &self.market.unhindered, &settings, &self.progress.unwatched(), drop);
        unless_overloaded(run)
    }

    pub fn trial_of(&self, network: &Network) -> Result<Trial, Refusal> {
        let deadline = network.deadline.map_or(1.0, |it| it.0.max(f64::MIN_POSITIVE));
        Ok(self.run(network, 4)?.map_or(Trial { share: 0.0, score: -1e6 }, |outcome| {
            let share = outcome.on_time.map_or(0.0, |it| it.value);
            // The mean time shows the way where no case is on time, or every case is.
            let odds = (share + 1e-4) / (1.0 - share + 1e-4);
            Trial { share, score: odds.ln() - (1.0 + outcome.mean.value / deadline).ln() }
        }))
    }

    /// Tries those that have not been tried, on all cores.
    pub fn try_all(&mut self, mut staffings: Vec<Vec<u32>>) -> Result<(), Refusal> {
        staffings.retain(|servers| !self.tried.contains_key(servers));
        let trial = |servers: &Vec<u32>| self.trial_of(&staffed(self.network, servers));
        let trials: Vec<Trial> =
            staffings.par_iter().with_max_len(1).map(trial).collect::<Result<_, _>>()?;
        self.tried.extend(staffings.into_iter().zip(trials));
        Ok(())
    }

    pub fn trial(&mut self, servers: Vec<u32>) -> Result<Trial, Refusal> {
        self.try_all(vec![servers.clone()])?;
        Ok(self.tried[&servers])
    }

    /// Tries some of `count` ever better staffings, to find the first whose share reaches `bar`.
    pub fn bisect(
        &mut self,
        count: usize,
        at: impl Fn(usize) -> Vec<u32>,
        bar: f64,
    ) -> Result<(), Refusal> {
        let mut open = 0..count;
        while !open.is_empty() {
            let middle = open.start.midpoint(open.end - 1);
            open = if self.trial(at(middle))?.share >= bar {
                open.start..middle
            } else {
                middle + 1..open.end
            };
        }
        Ok(())
    }

    /// The cheapest that has been tried and that `accept` takes, and of those the best.
    pub fn cheapest(&self, accept: impl Fn(&[u32], Trial) -> bool) -> Option<Vec<u32>> {
        let accepted = self.tried.iter().filter(|(servers, trial)| accept(servers, **trial));
        let keyed =
            accepted.map(|(servers, trial)| (self.market.price(servers), -trial.score, servers));
        keyed.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|it| it.2.clone())
    }

    /// The best, by longer trials, of the few that cost as much as `leader` and did about as well.
    pub fn run_off(&self, leader: &[u32]) -> Result<Vec<u32>, Refusal> {
        let (price, share) = (self.market.price(leader), self.tried[leader].share);
        let is_rival = |(servers, trial): &(&Vec<u32>, &Trial)| {
            self.market.price(servers) == price && trial.share > share - CLOSE
        };
        let mut rivals: Vec<_> = self.tried.iter().filter(is_rival).collect();
        rivals.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        if rivals.len() == 1 {
            return Ok(leader.to_vec());
        }
        let longer = |&(servers, _): &(&Vec<u32>, _)| {
            let on_time = self.run(&staffed(self.network, servers), 16)?.and_then(|it| it.on_time);
            Ok((on_time.map_or(0.0, |it| it.value), servers.clone()))
        };
        let results: Vec<_> =
            rivals[..rivals.len().min(4)].iter().map(longer).collect::<Result<_, Refusal>>()?;
        Ok(results
            .into_iter()
            .rev()
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(leader.to_vec(), |it| it.1))
    }

    /// A simulation of any network on the seed of the full ones, unless a pool is overloaded.
    pub fn simulate(&self, network: &Network, in_full: bool) -> Result<Option<Outcome>, Refusal> {
        let progress = self.progress.unwatched();
        unless_overloaded(survey(network, &progress).and_then(|analysis| {
            let settings = match in_full || !analysis.is_stable() {
                true => Settings { seed: self.seed, until_verdict: true, ..Settings::default() },
                false => {
                    Settings::shared([(network, &analysis)], CHECK / pace(network), 8, self.seed)
                }
            };
            simulate(network, &analysis, &settings, &progress, drop)
        }))
    }

    pub fn outcome(&mut self, servers: &[u32]) -> Result<Option<&Outcome>, Refusal> {
        if !self.is_confirmed(servers) {
            self.confirmed
                .insert(servers.to_vec(), self.simulate(&staffed(self.network, servers), true)?);
        }
        Ok(self.confirmed[servers].as_ref())
    }

    pub fn is_confirmed(&self, servers: &[u32]) -> bool {
        self.confirmed.contains_key(servers)
    }

    pub fn confirm(&mut self, servers: Vec<u32>) -> Result<Staffing, Refusal> {
        let on_time = self.outcome(&servers)?.and_then(|outcome| outcome.on_time);
        Ok(Staffing {
            cost_per_hour: staffed(self.network, &servers).cost_per_hour(),
            servers,
            on_time,
        })
    }
}

fn pace(network: &Network) -> f64 {
    if network.is_first_come_first_served() { 1.0 } else { INTERPRETED }
}

fn unless_overloaded(run: Result<Outcome, Halt>) -> Result<Option<Outcome>, Refusal> {
    match run {
        Err(Halt::Overloaded | Halt::Crowded) => Ok(None),
        run => Ok(Some(run?)),
    }
}

//! Why no staffing meets the target, and what would.

use std::fmt;

use super::{Refusal, Staffing, judge::Judge};
use crate::{
    network::Network,
    units::{Seconds, Share},
};

/// The most activities that are named, and the part of the path's work that they must make up.
const NAMED: usize = 5;
const MAJOR: f64 = 0.6;

/// What stands between the best staffing and the target.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// The cause, in a sentence.
    pub cause: String,
    /// The best share that can be had within the deadline, unless a pool stays overloaded.
    pub best_share: Option<Share>,
    /// The shortest deadline that the target share can meet.
    pub best_deadline: Option<Seconds>,
    /// The activities that must get faster, the weightiest first.
    pub slow: Vec<String>,
}

impl Obstacle {
    /// `best` has the most servers that the limits allow.
    pub(super) fn find(judge: &mut Judge, best: &Staffing) -> Result<Self, Refusal> {
        let network = judge.network;
        let outcome = judge.outcome(&best.servers)?;
        let best_deadline = outcome.and_then(|it| it.histogram.quantile(network.target.0));
        let is_mostly_closed =
            outcome.is_some_and(|it| it.split.off_hours.value > it.mean.value / 3.0);
        let ample = judge.market.each(|offer| offer.ample);
        let offers = judge.market.offers.iter().zip(&network.pools);
        let mut held: Vec<(f64, String)> = offers
            .filter(|(offer, _)| offer.most < offer.ample)
            .map(|(offer, pool)| (offer.delay(offer.most.max(1)), pool.label()))
            .collect();
        held.sort_by(|a, b| b.0.total_cmp(&a.0));
        let worst = held.first().map_or(0.0, |it| it.0);
        let held: Vec<String> = held
            .into_iter()
            .take_while(|it| it.0 >= worst / 10.0)
            .take(NAMED)
            .map(|it| it.1)
            .collect();
        let is_held_back = !held.is_empty() && judge.confirm(ample)?.meets(network.target);
        let cause = match () {
            () if is_held_back => format!(
                "The limits on {} keep it from the target. Raise or unlock them.",
                held.join(", ")
            ),
            () if !judge.market.unhindered.is_stable() => {
                "Even the limit of 1,000,000 servers in a pool does not keep up with the work."
                    .to_owned()
            }
            () if is_mostly_closed => {
                "Even with a server always free, cases wait too long for working hours.".to_owned()
            }
            () => "Even with a server always free, the work itself takes too long.".to_owned(),
        };
        let slow = if is_held_back { Vec::new() } else { weightiest(network, judge) };
        Ok(Self { cause, best_share: best.on_time.map(|it| Share(it.value)), best_deadline, slow })
    }
}

/// The tasks that make up most of the critical path when nothing waits for a server.
fn weightiest(network: &Network, judge: &Judge) -> Vec<String> {
    let analysis = &judge.market.unhindered;
    let weight = |task: usize| {
        network.steps[network.tasks[task].step].visits * analysis.tasks[task].work.mean
    };
    let mut tasks =
        analysis.critical_path.as_ref().map(|path| path.tasks.clone()).unwrap_or_default();
    tasks.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
    let mut left = MAJOR * tasks.iter().copied().map(weight).sum::<f64>();
    let major = tasks.into_iter().take(NAMED).take_while(|&task| {
        left -= weight(task);
        left + weight(task) > 0.0
    });
    major.map(|task| network.tasks[task].name.clone()).collect()
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        if let Some((share, deadline)) = self.best_share.zip(self.best_deadline) {
            write!(
                f,
                " At best {share} are on time, and the target needs a deadline of {deadline}."
            )?;
        }
        if !self.slow.is_empty() {
            write!(f, " Speed up {}.", self.slow.join(", "))?;
        }
        Ok(())
    }
}

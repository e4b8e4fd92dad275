//! Why no staffing meets the target, and what would.

use std::fmt;

use slackline_base::{
    units::{Seconds, Share},
    verdict::Verdict,
};

use super::{Refusal, Staffing, evaluator::Evaluator, goal::Standard, staffed};
use crate::{
    network::{Network, SUBJECT, TaskIndex},
    simulator::Outcome,
};

/// The most activities that are named, and the part of the path's work that they must make up.
const NAMED: usize = 5;
const MAJOR: f64 = 0.6;
/// How the causes begin that no number of servers can remove.
const EVEN_SO: &str = "Even with a server always free,";

/// What stands between the best staffing and the target.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// The cause, in a sentence.
    pub cause: String,
    /// The best share that can be had within the deadline, unless a pool stays overloaded.
    pub best_share: Option<Share>,
    /// The shortest deadline that the target share can meet, if there is one.
    pub best_deadline: Option<Seconds>,
    /// The activities that must get faster, the weightiest first.
    pub slow: Vec<String>,
}

impl Obstacle {
    /// An obstacle that has a cause and no figures.
    pub(super) fn plain(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), best_share: None, best_deadline: None, slow: Vec::new() }
    }

    /// The first other workflow that a staffing would harm, if there is one.
    pub(super) fn of_others(for_others: &Standard, staffing: &Staffing) -> Option<Self> {
        let mut goals = for_others.needs.iter().zip(&staffing.goals);
        let (_, goal) = goals.find(|(need, goal)| !need.is_met_by(goal))?;
        Some(Self::plain(format!(
            "Meeting it would harm \"{}\", which shares a pool. Raise or unlock the limits of that pool.",
            goal.name
        )))
    }

    /// Why even `best`, the staffing that does best within the limits, misses the target.
    pub(super) fn find(evaluator: &mut Evaluator, best: &Staffing) -> Result<Self, Refusal> {
        let network = evaluator.network;
        let outcome = evaluator.outcome(&best.servers)?;
        let best_share = best.on_time.map(|it| Share(it.value));
        let held = held_back(evaluator);
        let unlimited = evaluator
            .space
            .each(|bounds| if bounds.best < bounds.most { bounds.best } else { bounds.ample });
        let is_held_back = !held.is_empty() && {
            let unlimited = evaluator.confirm(&unlimited)?;
            unlimited.meets(network.target) || unlimited.keeps_up() && !best.keeps_up()
        };
        let is_close = best.goals[SUBJECT].verdict == Some(Verdict::Open);
        let failed = outcome.as_ref().map_or(0.0, |it| it.failed.value);
        let is_mostly_closed =
            outcome.as_ref().is_some_and(|it| it.split.off_hours.value > it.mean.value / 3.0);
        let (cause, would_speed_help) = if is_held_back {
            let held = held.join(", ");
            (format!("The limits on {held} keep it from the target. Raise or unlock them."), false)
        } else if !evaluator.space.unhindered.is_stable() {
            let cause =
                "Even the limit of 1,000,000 servers in a pool does not keep up with the work.";
            (cause.to_owned(), true)
        } else if network.target.0 >= 1.0 && !network.is_deterministic() {
            let cause = "Where times are random, no simulation can show that every case is on time. \
                         Aim for a share below 100%, such as 99.9%.";
            (cause.to_owned(), best_share.is_some_and(|it| it.0 < 0.999))
        } else if failed > 1.0 - network.target.0 {
            let failed = Share(failed);
            (format!("{EVEN_SO} {failed} of cases fail. No deadline mends that."), false)
        } else if is_close {
            (format!("{EVEN_SO} the share is too close to the target to call."), true)
        } else if is_mostly_closed {
            (format!("{EVEN_SO} cases wait too long for working hours."), true)
        } else {
            (format!("{EVEN_SO} the work itself takes too long."), true)
        };
        let best_deadline = match &outcome {
            Some(outcome) => shortest_deadline(evaluator, &best.servers, outcome)?,
            None => None,
        };
        let slow = if would_speed_help { weightiest(network, evaluator) } else { Vec::new() };
        Ok(Self { cause, best_share, best_deadline, slow })
    }
}

/// The pools whose locks or limits make cases wait most.
fn held_back(evaluator: &Evaluator) -> Vec<String> {
    let pools = evaluator.space.pools.iter().zip(&evaluator.network.pools);
    let mut held: Vec<(f64, String)> = pools
        .filter(|(bounds, _)| bounds.most < bounds.ample)
        .map(|(bounds, pool)| (bounds.delay(bounds.most), pool.label()))
        .collect();
    held.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worst = held.first().map_or(0.0, |it| it.0);
    held.into_iter().take_while(|it| it.0 >= worst / 10.0).take(NAMED).map(|it| it.1).collect()
}

/// The deadline within which these servers get the target share done, if they ever do.
fn shortest_deadline(
    evaluator: &Evaluator,
    servers: &[u32],
    outcome: &Outcome,
) -> Result<Option<Seconds>, Refusal> {
    let (target, failed) = (evaluator.network.target.0, outcome.failed.value);
    if target + failed >= 1.0 {
        return Ok(None);
    }
    // The times are those of failed cases too, which may be the quickest or the slowest.
    let [Some(Seconds(mut low)), Some(Seconds(mut high))] =
        [target, target + failed].map(|share| outcome.histogram.quantile(share))
    else {
        return Ok(None);
    };
    let mut network = staffed(evaluator.network, servers);
    while high - low > 0.01 * high.max(1e-6) {
        let middle = low.midpoint(high);
        network.deadline = Some(Seconds(middle));
        let on_time = evaluator.run(&network, 4)?.and_then(|it| it.on_time);
        if on_time.is_some_and(|share| share.value >= target) {
            high = middle;
        } else {
            low = middle;
        }
    }
    Ok(Some(Seconds(high)))
}

/// The tasks that make up most of the critical path when nothing waits for a server.
fn weightiest(network: &Network, evaluator: &Evaluator) -> Vec<String> {
    let analysis = &evaluator.space.unhindered;
    let weight = |task: TaskIndex| {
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
        match (self.best_share, self.best_deadline) {
            (Some(share), Some(deadline)) => write!(
                f,
                " At best {share} are on time, and the target needs a deadline of {deadline}."
            )?,
            (Some(share), None) => write!(f, " At best {share} are on time.")?,
            (None, _) => {}
        }
        if !self.slow.is_empty() {
            write!(f, " Speed up {}.", self.slow.join(", "))?;
        }
        Ok(())
    }
}

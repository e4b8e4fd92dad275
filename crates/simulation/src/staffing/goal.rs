//! What a staffing does for each workflow, and what the search asks of it.

use slackline_base::{
    estimate::Estimate,
    index::IndexVec,
    units::{Seconds, Share},
    verdict::Verdict,
};

use super::{
    Staffing,
    trial::{ShortTrial, log_odds},
};
use crate::network::{SUBJECT, SourceIndex};

/// How one workflow fares with a staffing, in a full simulation.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    /// The workflow's name.
    pub name: String,
    /// How long its cases may take.
    pub deadline: Option<Seconds>,
    /// The share of them that should meet the deadline.
    pub target: Share,
    /// The share that does, unless there is no deadline or a pool is overloaded.
    pub share: Option<Estimate>,
    /// What that says of the target, doubts aside. There is none without a deadline.
    pub verdict: Option<Verdict>,
}

impl Goal {
    /// Whether the figures say that its target is met.
    pub fn is_met(&self) -> bool {
        self.verdict == Some(Verdict::Met)
    }

    /// Whether it fares as well as it did `before`, as far as their intervals tell.
    pub fn is_no_worse_than(&self, before: &Self) -> bool {
        before.share.is_none_or(|before| self.share.is_some_and(|now| now.high >= before.low))
    }
}

/// What a full simulation must show of one workflow.
#[derive(Clone, Debug)]
pub enum Need {
    /// Only that no pool is overloaded.
    KeepUp,
    /// That its target is met.
    Target,
    /// That it fares no worse than this.
    AsGoodAs(Goal),
}

impl Need {
    pub fn is_met_by(&self, goal: &Goal) -> bool {
        match self {
            Self::KeepUp => true,
            Self::Target => goal.is_met(),
            Self::AsGoodAs(before) => goal.is_no_worse_than(before),
        }
    }
}

/// What a staffing must do for every workflow. Both lists are by source.
#[derive(Clone, Debug)]
pub struct Standard {
    pub needs: IndexVec<SourceIndex, Need>,
    /// The shares that a short trial must show to be worth a full simulation.
    pub bars: IndexVec<SourceIndex, f64>,
}

impl Standard {
    /// The same, with another need and bar for the workflow in question.
    pub fn asking(&self, need: Need, bar: f64) -> Self {
        let mut standard = self.clone();
        (standard.needs[SUBJECT], standard.bars[SUBJECT]) = (need, bar);
        standard
    }

    pub fn is_met_by(&self, staffing: &Staffing) -> bool {
        let mut goals = self.needs.iter().zip(&staffing.goals);
        staffing.keeps_up() && goals.all(|(need, goal)| need.is_met_by(goal))
    }

    /// Whether a trial reaches every bar.
    pub fn admits(&self, trial: &ShortTrial) -> bool {
        trial.keeps_up
            && trial.ratings.iter().zip(&self.bars).all(|(rating, &bar)| rating.share >= bar)
    }

    /// Higher is better. It follows the workflow that is nearest to its bar, or furthest below it.
    pub fn score(&self, trial: &ShortTrial) -> f64 {
        let asked = trial.ratings.iter().zip(&self.bars).filter(|(_, bar)| **bar > 0.0);
        let leads = asked.map(|(rating, &bar)| rating.score - log_odds(bar.min(1.0)));
        match leads.clone().reduce(f64::min) {
            Some(least) => least - leads.map(|lead| (least - lead).exp()).sum::<f64>().ln(),
            None => trial.score(),
        }
    }
}

//! What a short simulation showed of a staffing.

use slackline_base::index::{IndexVec, index_vec};

use crate::{
    network::{Network, SUBJECT, SourceIndex},
    simulator::Outcome,
};

/// What a trial showed of one workflow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rating {
    pub share: f64,
    /// Higher is better. The effects of changes to different pools about add up in it.
    pub score: f64,
}

impl Rating {
    pub const OVERLOADED: Self = Self { share: 0.0, score: -1e6 };

    pub fn of(network: &Network, outcome: &Outcome) -> Self {
        let deadline = network.deadline.map_or(1.0, |it| it.0.max(f64::MIN_POSITIVE));
        let share = outcome.on_time.map_or(0.0, |it| it.value);
        // The mean time shows the way where no case is on time, or every case is.
        Self { share, score: log_odds(share) - (outcome.mean.value / deadline).max(0.0).ln_1p() }
    }
}

/// What the trials of one staffing showed.
#[derive(Clone, Debug)]
pub struct ShortTrial {
    /// False if a pool is known to be overloaded.
    pub keeps_up: bool,
    /// By source. A workflow without a deadline has zeros.
    pub ratings: IndexVec<SourceIndex, Rating>,
}

impl ShortTrial {
    pub fn overloaded(sources: usize) -> Self {
        Self { keeps_up: false, ratings: index_vec![Rating::OVERLOADED; sources] }
    }

    /// The share on time of the workflow in question.
    pub fn share(&self) -> f64 {
        self.ratings[SUBJECT].share
    }

    /// The sum of the scores of all workflows.
    pub fn score(&self) -> f64 {
        self.ratings.iter().map(|rating| rating.score).sum()
    }
}

/// A scale for shares on which the effects of changes to different pools about add up.
pub fn log_odds(share: f64) -> f64 {
    ((share + 1e-4) / (1.0 - share + 1e-4)).ln()
}

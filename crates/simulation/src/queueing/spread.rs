//! The distribution of a case's time, as fine at its short end as at its long one.
//!
//! One even grid cannot tell a second from ten where some cases take days. So the distribution is
//! folded again with all times cut off ever sooner, which leaves the shorter ones as they are.

use slackline_base::{
    progress::Cancelled,
    units::{Seconds, Share},
};

use super::masses::Masses;

/// A grid is fine enough once only this share of the cases lies within so many of its steps.
const FINE: (f64, f64) = (0.02, 8.0);
/// Times within the first `LEFT` steps of a grid are read from a finer one, which ends at `CUT_OFF` steps.
const LEFT: f64 = 32.0;
const CUT_OFF: f64 = 40.0;
/// The most finer grids. Each is about twelve times as fine as the last.
const LOOKS: usize = 7;

/// The distribution of a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Spread {
    whole: Masses,
    /// The finer grids, finest last, each with the time below which it is used.
    closer: Vec<(f64, Masses)>,
}

impl Spread {
    /// `fold` gives the distribution with all times cut off at a limit.
    pub(super) fn of(fold: impl Fn(f64) -> Result<Masses, Cancelled>) -> Result<Self, Cancelled> {
        let mut spread = Self { whole: fold(f64::INFINITY)?, closer: Vec::new() };
        for _ in 0..LOOKS {
            let last = spread.closer.last().map_or(&spread.whole, |(_, masses)| masses);
            let step = last.step();
            if step == 0.0 || last.share_within(FINE.1 * step) <= FINE.0 {
                break;
            }
            spread.closer.push((LEFT * step, fold(CUT_OFF * step)?));
        }
        Ok(spread)
    }

    /// The mean.
    pub fn mean(&self) -> Seconds {
        Seconds(self.whole.mean())
    }

    /// The share that stays within a time.
    pub fn share_within(&self, Seconds(time): Seconds) -> Share {
        let closest = self.closer.iter().rfind(|(end, _)| time < *end);
        Share(closest.map_or(&self.whole, |(_, masses)| masses).share_within(time))
    }

    /// The time that a share stays within.
    pub fn quantile(&self, share: f64) -> Seconds {
        let within =
            |(end, masses): &(f64, Masses)| Some(masses.quantile(share)).filter(|it| it < end);
        let closest = self.closer.iter().rev().find_map(within);
        Seconds(closest.unwrap_or_else(|| self.whole.quantile(share)))
    }
}

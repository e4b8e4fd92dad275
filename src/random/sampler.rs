//! Draws times from a distribution.

use std::sync::Arc;

use rand::RngExt;
use rand_distr::{Exp1, Gamma, LogNormal, Normal, Triangular};

use super::{Distribution, Draws};
use crate::units::Seconds;

/// Draws outside the bounds that are tried again before the fallback is used.
pub(super) const RETRIES: i32 = 100;

/// A [`Distribution`] made ready for drawing.
#[derive(Clone, Debug)]
pub struct Sampler {
    law: Law,
    min: f64,
    max: f64,
    fallback: f64,
}

#[derive(Clone, Debug)]
enum Law {
    Fixed,
    Exponential {
        scale: f64,
    },
    Uniform,
    Triangular(Triangular<f64>),
    Normal(Normal<f64>),
    /// These two with their shift.
    LogNormal(LogNormal<f64>, f64),
    Gamma(Gamma<f64>, f64),
    Empirical(Arc<[Seconds]>),
}

impl Distribution {
    /// The time used when the bounds reject every draw, or when there is no spread to draw from.
    pub(super) fn fallback(&self) -> f64 {
        let (mean, (min, max)) = (self.stated_mean().0, self.bounds());
        match () {
            () if (min..=max).contains(&mean) => mean,
            () if max.is_finite() => min.midpoint(max),
            () => min,
        }
    }

    /// Whether every draw is the same, to nine digits.
    pub(crate) fn is_constant(&self) -> bool {
        let (min, max) = self.bounds();
        let spread = match self {
            Self::Exponential { mean, .. } => mean.0 - min,
            Self::Normal(bell) | Self::LogNormal(bell) | Self::Gamma(bell) => bell.sd.0,
            _ => f64::INFINITY,
        };
        spread.min(max - min) <= 1e-9 * self.stated_mean().0
    }
}

impl Sampler {
    /// Prepares a distribution. One with a [fault](Distribution::fault) gives meaningless times.
    pub fn new(distribution: &Distribution) -> Self {
        let (min, max) = distribution.bounds();
        let law = match *distribution {
            _ if distribution.is_constant() => None,
            Distribution::Fixed(_) => None,
            Distribution::Empirical(ref times) => Some(Law::Empirical(times[..].into())),
            Distribution::Exponential { mean, .. } => {
                Some(Law::Exponential { scale: mean.0 - min })
            }
            Distribution::Uniform { .. } => Some(Law::Uniform),
            Distribution::Triangular { mode, .. } => {
                Triangular::new(min, max, mode.0).ok().map(Law::Triangular)
            }
            Distribution::Normal(bell) => Normal::new(bell.mean.0, bell.sd.0).ok().map(Law::Normal),
            Distribution::LogNormal(bell) => {
                let (mu, sigma) = bell.log_parameters();
                LogNormal::new(mu, sigma).ok().map(|law| Law::LogNormal(law, bell.shift))
            }
            Distribution::Gamma(bell) => {
                let (shape, scale) = bell.gamma_parameters();
                Gamma::new(shape, scale).ok().map(|law| Law::Gamma(law, bell.shift))
            }
        };
        Self { law: law.unwrap_or(Law::Fixed), min, max, fallback: distribution.fallback() }
    }

    /// One time, in seconds.
    #[inline(always)]
    pub fn sample(&self, draws: Draws) -> f64 {
        // The commonest laws are drawn in line, and the rest stay out of the simulator's inner loops.
        if let Law::Fixed = self.law {
            return self.fallback;
        } else if let Law::Exponential { scale } = self.law {
            let time = self.min + scale * draws.clone().sample::<f64, _>(Exp1);
            if time <= self.max {
                return time;
            }
        }
        self.sample_any(draws)
    }

    /// Replaces `times` with one for each of some draws. A loop that does nothing else is faster.
    #[inline]
    pub(crate) fn sample_all(
        &self,
        draws: impl ExactSizeIterator<Item = Draws>,
        times: &mut Vec<f64>,
    ) {
        times.resize(draws.len(), 0.0);
        let slots = times.iter_mut().zip(draws);
        match self.law {
            Law::Exponential { scale } if self.max == f64::INFINITY => {
                for (time, mut draws) in slots {
                    let unit: f64 = rand_distr::Distribution::sample(&Exp1, &mut draws);
                    *time = self.min + scale * unit;
                }
            }
            _ => slots.for_each(|(time, draws)| *time = self.sample(draws)),
        }
    }

    #[inline(never)]
    fn sample_any(&self, mut draws: Draws) -> f64 {
        for _ in 0..RETRIES {
            let time = match &self.law {
                Law::Fixed => break,
                Law::Exponential { scale } => self.min + scale * draws.sample::<f64, _>(Exp1),
                Law::Uniform => self.min + (self.max - self.min) * draws.random::<f64>(),
                Law::Triangular(law) => draws.sample(law),
                Law::Normal(law) => draws.sample(law),
                Law::LogNormal(law, shift) => shift + draws.sample(law),
                Law::Gamma(law, shift) => shift + draws.sample(law),
                Law::Empirical(times) => times[draws.random_range(0..times.len())].0,
            };
            if (self.min..=self.max).contains(&time) {
                return time;
            }
        }
        self.fallback
    }
}

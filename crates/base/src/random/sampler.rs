//! Draws times from a distribution.

use std::{convert::Infallible, sync::Arc};

use multiversion::multiversion;
use rand::{Rng, RngExt};
use rand_distr::{Exp1, Gamma, LogNormal, Normal, Triangular};

use super::{Distribution, Draws};
use crate::units::Seconds;

/// Draws outside the bounds that are tried again before the fallback is used.
pub(super) const RETRIES: i32 = 100;

/// A [`Distribution`] made ready for drawing.
#[derive(Clone, Debug)]
pub struct Sampler {
    rule: DrawRule,
    min: f64,
    max: f64,
    fallback: f64,
}

#[derive(Clone, Debug)]
enum DrawRule {
    Fixed,
    Exponential {
        scale: f64,
    },
    Uniform,
    Triangular(Triangular<f64>),
    Normal(Normal<f64>),
    /// This and the next also hold their shift.
    LogNormal(LogNormal<f64>, f64),
    Gamma(Gamma<f64>, f64),
    Empirical(Arc<[Seconds]>),
}

impl Distribution {
    /// The time used when the bounds reject every draw, or when there is no spread to draw from.
    pub(super) fn fallback(&self) -> f64 {
        let (mean, (min, max)) = (self.stated_mean().0, self.bounds());
        if (min..=max).contains(&mean) {
            return mean;
        }
        if max.is_finite() { min.midpoint(max) } else { min }
    }

    /// Whether every draw is the same, to nine digits.
    pub fn is_constant(&self) -> bool {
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
        let rule = match *distribution {
            _ if distribution.is_constant() => None,
            Distribution::Fixed(_) => None,
            Distribution::Empirical(ref times) => Some(DrawRule::Empirical(times[..].into())),
            Distribution::Exponential { mean, .. } => {
                Some(DrawRule::Exponential { scale: mean.0 - min })
            }
            Distribution::Uniform { .. } => Some(DrawRule::Uniform),
            Distribution::Triangular { mode, .. } => {
                Triangular::new(min, max, mode.0).ok().map(DrawRule::Triangular)
            }
            Distribution::Normal(bell) => {
                Normal::new(bell.mean.0, bell.sd.0).ok().map(DrawRule::Normal)
            }
            Distribution::LogNormal(bell) => {
                let (mu, sigma) = bell.log_parameters();
                LogNormal::new(mu, sigma).ok().map(|rule| DrawRule::LogNormal(rule, bell.shift))
            }
            Distribution::Gamma(bell) => {
                let (shape, scale) = bell.gamma_parameters();
                Gamma::new(shape, scale).ok().map(|rule| DrawRule::Gamma(rule, bell.shift))
            }
        };
        Self { rule: rule.unwrap_or(DrawRule::Fixed), min, max, fallback: distribution.fallback() }
    }

    /// One time, in seconds.
    #[inline(always)]
    pub fn sample(&self, draws: Draws) -> f64 {
        // The commonest two are inlined, and the rest stay out of the inner loops of the simulator.
        if let DrawRule::Fixed = self.rule {
            return self.fallback;
        } else if let DrawRule::Exponential { scale } = self.rule {
            let time = self.min + scale * standard_exponential(&mut draws.clone());
            if time <= self.max {
                return time;
            }
        }
        self.sample_any(draws)
    }

    /// Replaces `times` with one for each of some draws. A loop that does nothing else is faster.
    #[inline]
    pub fn sample_all(
        &self,
        draws: impl ExactSizeIterator<Item = Draws> + Clone,
        times: &mut Vec<f64>,
    ) {
        times.resize(draws.len(), 0.0);
        match *self {
            Self { rule: DrawRule::Exponential { scale }, min, max: f64::INFINITY, .. } => {
                // Until its turn, each slot holds the bits of its first number.
                first_numbers(draws.clone(), times);
                for (time, draws) in times.iter_mut().zip(draws) {
                    let mut draws = Primed(Some(time.to_bits()), draws);
                    *time = min + scale * standard_exponential(&mut draws);
                }
            }
            _ => times.iter_mut().zip(draws).for_each(|(time, draws)| *time = self.sample(draws)),
        }
    }

    #[inline(never)]
    fn sample_any(&self, mut draws: Draws) -> f64 {
        for _ in 0..RETRIES {
            let time = match &self.rule {
                DrawRule::Fixed => break,
                DrawRule::Exponential { scale } => {
                    self.min + scale * standard_exponential(&mut draws)
                }
                DrawRule::Uniform => self.min + (self.max - self.min) * draws.random::<f64>(),
                DrawRule::Triangular(rule) => draws.sample(rule),
                DrawRule::Normal(rule) => draws.sample(rule),
                DrawRule::LogNormal(rule, shift) => shift + draws.sample(rule),
                DrawRule::Gamma(rule, shift) => shift + draws.sample(rule),
                DrawRule::Empirical(times) => times[draws.random_range(0..times.len())].0,
            };
            if (self.min..=self.max).contains(&time) {
                return time;
            }
        }
        self.fallback
    }
}

/// This avoids `RngExt::sample`, which the compiler does not inline in the simulator's inner loops.
#[inline(always)]
fn standard_exponential(draws: &mut impl Rng) -> f64 {
    rand_distr::Distribution::sample(&Exp1, draws)
}

#[multiversion(targets = "simd")]
fn first_numbers<I: Iterator<Item = Draws>>(draws: I, slots: &mut [f64]) {
    for (slot, mut draws) in slots.iter_mut().zip(draws) {
        *slot = f64::from_bits(draws.next_u64());
    }
}

/// Draws whose first number has been worked out already.
struct Primed(Option<u64>, Draws);

impl rand::TryRng for Primed {
    type Error = Infallible;

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let next = self.1.next_u64();
        Ok(self.0.take().unwrap_or(next))
    }

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.next_u64() >> 32) as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand::rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Key;

    #[test]
    fn a_batch_gets_the_times_of_its_draws_one_by_one() {
        let sampler = Sampler::new(&Distribution::exponential(Seconds(2.0)));
        let (draws, mut times) = ((0..5003u32).map(|it| Key::new(1).draws(it.into())), Vec::new());
        sampler.sample_all(draws.clone(), &mut times);
        assert_eq!(times, Vec::from_iter(draws.map(|it| sampler.sample_any(it))));
    }
}

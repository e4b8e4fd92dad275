//! The mean, variance and cumulative probability of a distribution as it is really drawn, with its
//! bounds applied.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::{erf::erfc, gamma::checked_gamma_lr};

use super::{Bell, Distribution, sampler::RETRIES};

/// The first two moments of a time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    /// The mean, in seconds.
    pub mean: f64,
    /// The mean of the square, in square seconds.
    pub square: f64,
}

impl Moments {
    /// The standard deviation, in seconds.
    pub fn sd(self) -> f64 {
        (self.square - self.mean * self.mean).max(0.0).sqrt()
    }

    /// Variance over squared mean: 0 for a fixed time and 1 for an exponential one.
    pub fn variability(self) -> f64 {
        if self.mean > 0.0 { (self.sd() / self.mean).powi(2) } else { 0.0 }
    }
}

impl Bell {
    /// The mean of what a log-normal or gamma time adds to its shift.
    fn reach(self) -> f64 {
        self.mean.0 - self.shift
    }

    /// The mean and standard deviation of a log-normal time's logarithm.
    pub(super) fn log_parameters(self) -> (f64, f64) {
        let variance = (self.sd.0 / self.reach()).powi(2).ln_1p();
        (self.reach().ln() - variance / 2.0, variance.sqrt())
    }

    /// The shape and scale of a gamma time.
    pub(super) fn gamma_parameters(self) -> (f64, f64) {
        ((self.reach() / self.sd.0).powi(2), self.sd.0 * self.sd.0 / self.reach())
    }
}

/// Above this shape a gamma distribution is normal to three digits, and its series is slow.
const NEARLY_NORMAL_SHAPE: f64 = 1e6;

fn normal_cdf(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

impl Distribution {
    /// The mean and mean square of its draws.
    pub fn moments(&self) -> Moments {
        let [_, mean, square] = self.up_to(f64::INFINITY);
        Moments { mean, square }
    }

    /// The integrals of 1, x and x² over the draws that are at most `time` seconds. The first is
    /// the cumulative probability.
    pub(crate) fn up_to(&self, time: f64) -> [f64; 3] {
        self.integrals()(time)
    }

    /// A function from a time to the integrals of 1, x and x² over the draws up to that time.
    pub fn integrals(&self) -> impl Fn(f64) -> [f64; 3] {
        let ((min, max), fallback, is_constant) =
            (self.bounds(), self.fallback(), self.is_constant());
        let [low, all] =
            [min, max].map(|it| if is_constant { [0.0; 3] } else { self.uncut_up_to(it) });
        let kept = (all[0] - low[0]).min(1.0);
        let missed = (1.0 - kept).powi(RETRIES);
        move |time| match self {
            Self::Empirical(times) if !is_constant => {
                let within = times.iter().filter(|it| it.0 <= time);
                [0, 1, 2].map(|k| {
                    within.clone().map(|it| it.0.powi(k)).sum::<f64>() / times.len() as f64
                })
            }
            _ => {
                let atom =
                    if time >= fallback { [1.0, fallback, fallback * fallback] } else { [0.0; 3] };
                if kept < 1e-12 {
                    return atom;
                }
                let (high, scale) =
                    (self.uncut_up_to(time.min(max).max(min)), (1.0 - missed) / kept);
                std::array::from_fn(|k| (high[k] - low[k]) * scale + missed * atom[k])
            }
        }
    }

    /// The same integrals before the bounds apply, for `x` within the bounds.
    fn uncut_up_to(&self, x: f64) -> [f64; 3] {
        match *self {
            Self::Fixed(_) | Self::Empirical(_) => [0.0; 3],
            Self::Exponential { mean, min, .. } => {
                let scale = mean.0 - min.0;
                let z = ((x - min.0) / scale).min(700.0);
                let (first, tail) = (-(-z).exp_m1(), (-z).exp());
                let second = first - z * tail;
                let third = 2.0 * second - z * z * tail;
                shifted([first, scale * second, scale * scale * third], min.0)
            }
            Self::Uniform { min, max } => {
                let (y, width) = (x - min.0, max.0 - min.0);
                shifted([1, 2, 3].map(|k| y.powi(k) / f64::from(k) / width), min.0)
            }
            Self::Triangular { min, mode, max } => {
                shifted(triangular(x - min.0, mode.0 - min.0, max.0 - min.0), min.0)
            }
            Self::Normal(bell) => normal(x, bell),
            Self::LogNormal(bell) => {
                let (mu, sigma) = bell.log_parameters();
                let whole = whole(bell);
                let z = ((x - bell.shift).max(0.0).ln() - mu) / sigma;
                shifted([0, 1, 2].map(|k| whole[k] * normal_cdf(z - k as f64 * sigma)), bell.shift)
            }
            Self::Gamma(bell) => match bell.gamma_parameters() {
                (shape, _) if shape > NEARLY_NORMAL_SHAPE => normal(x, bell),
                (shape, scale) => {
                    // The function is undefined only at 0 and infinity, where its limits are 0 and 1.
                    let part = |k: usize| {
                        checked_gamma_lr(shape + k as f64, (x - bell.shift) / scale)
                            .unwrap_or(f64::from(x > bell.shift))
                    };
                    shifted([0, 1, 2].map(|k| whole(bell)[k] * part(k)), bell.shift)
                }
            },
        }
    }
}

/// The integrals of a log-normal or gamma time over all its draws, before its shift.
fn whole(bell: Bell) -> [f64; 3] {
    [1.0, bell.reach(), bell.reach().powi(2) + bell.sd.0.powi(2)]
}

/// The integrals for x + `by`, from those for x.
fn shifted([mass, first, second]: [f64; 3], by: f64) -> [f64; 3] {
    [mass, first + by * mass, second + 2.0 * by * first + by * by * mass]
}

fn normal(x: f64, Bell { mean, sd, .. }: Bell) -> [f64; 3] {
    let z = ((x - mean.0) / sd.0).clamp(-40.0, 40.0);
    let (mass, density) = (normal_cdf(z), (-z * z / 2.0).exp() / TAU.sqrt());
    shifted([mass, -sd.0 * density, sd.0 * sd.0 * (mass - z * density)], mean.0)
}

/// For the triangle from 0 to `width` that peaks at `mode`.
fn triangular(x: f64, mode: f64, width: f64) -> [f64; 3] {
    let area = |to: f64, power: i32| to.powi(power) / f64::from(power);
    [1, 2, 3].map(|k| {
        let rising = if mode > 0.0 { area(x.min(mode), k + 1) / mode } else { 0.0 };
        let slope = |to: f64| width * area(to, k) - area(to, k + 1);
        let falling = if x > mode { (slope(x) - slope(mode)) / (width - mode) } else { 0.0 };
        2.0 * (rising + falling) / width
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        random::{Family, Key, Sampler},
        units::Seconds,
    };

    #[test]
    fn every_family_has_the_mean_and_spread_asked_of_it() {
        for family in Family::ALL {
            let moments = family.with(Seconds(10.0), Seconds(1.0)).moments();
            let sd = match family {
                Family::Fixed => 0.0,
                Family::Exponential => 10.0,
                _ => 1.0,
            };
            assert!((moments.mean - 10.0).abs() < 1e-9, "{family:?}: {moments:?}");
            assert!((moments.sd() - sd).abs() < 1e-6, "{family:?}: {moments:?}");
        }
    }

    #[test]
    fn draws_agree_with_the_formulas_when_bounds_cut_them() {
        let bell = |min, max| Bell {
            mean: Seconds(2.0),
            sd: Seconds(3.0),
            min: Seconds(min),
            max: Some(Seconds(max)),
            shift: 0.0,
        };
        for distribution in [
            Distribution::Exponential {
                mean: Seconds(3.0),
                min: Seconds(1.0),
                max: Some(Seconds(4.0)),
            },
            Distribution::Uniform { min: Seconds(1.0), max: Seconds(5.0) },
            Distribution::Triangular { min: Seconds(1.0), mode: Seconds(1.5), max: Seconds(6.0) },
            Distribution::Triangular { min: Seconds(1.0), mode: Seconds(1.0), max: Seconds(6.0) },
            Distribution::Normal(bell(0.0, 1e6)),
            Distribution::LogNormal(bell(0.5, 9.0)),
            Distribution::Gamma(bell(0.5, 9.0)),
            Distribution::LogNormal(Bell { shift: -1.0, ..bell(0.0, 9.0) }),
            Distribution::Gamma(Bell { shift: 0.7, ..bell(0.5, 9.0) }),
            Distribution::Empirical([1.0, 2.0, 7.0].map(Seconds).into()),
            // So narrow that the retries often run out.
            Distribution::Normal(bell(9.0, 10.0)),
        ] {
            let sampler = Sampler::new(&distribution);
            let draws: Vec<f64> =
                (0..100_000).map(|i| sampler.sample(Key::new(3).draws(i))).collect();
            for limit in [2.5, f64::INFINITY] {
                for (power, expected) in (0..).zip(distribution.up_to(limit)) {
                    let sum: f64 =
                        draws.iter().filter(|&&x| x <= limit).map(|x| x.powi(power)).sum();
                    let got = sum / draws.len() as f64;
                    assert!(
                        (got - expected).abs() <= 0.02 * expected,
                        "{distribution}: {got}, {expected}"
                    );
                }
            }
        }
    }
}

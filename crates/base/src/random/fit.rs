//! Chooses a distribution for some measured times.

use statrs::distribution::{ContinuousCDF, Normal};

use super::{Bell, Distribution, Family};
use crate::units::{Seconds, significant};

/// The times at which a fit is compared with the data, and the most that an empirical one keeps.
const POINTS: usize = 100;
/// A fit may always miss the data's cumulative share by this much.
const TOLERANCE: f64 = 0.03;
/// It may also miss by this over the root of the number of times: Kolmogorov's 5% bound.
const KOLMOGOROV: f64 = 1.36;

fn rounded(seconds: f64) -> Seconds {
    Seconds(significant(seconds.clamp(0.0, Seconds::MAX.0), 6).parse().unwrap_or(0.0))
}

/// The means of equal slices of some sorted times. They keep the overall mean, as quantiles would not.
pub fn bin_means(sorted: &[f64], most: usize) -> Vec<Seconds> {
    let (count, bins) = (sorted.len(), most.min(sorted.len()));
    // In units of 1/bins of a time, so that a time on the edge of two slices is shared between them.
    let mean = |bin: usize| {
        let (from, to) = (bin * count, (bin + 1) * count);
        let part = |index: usize| {
            sorted[index] * (to.min((index + 1) * bins) - from.max(index * bins)) as f64
        };
        (from / bins..to.div_ceil(bins)).map(part).sum::<f64>() / count as f64
    };
    (0..bins).map(mean).map(rounded).collect()
}

/// Approximates a log-normal time by equally likely times. This is for one whose moments are out of
/// range until its maximum cuts it. None if it has no maximum, or almost nothing within its bounds.
pub fn cut_log_normal(bell: Bell) -> Option<Distribution> {
    const SLICES: usize = 1000;
    let ((mu, sigma), normal) = (bell.log_parameters(), Normal::standard());
    let bounds =
        [bell.min.0, bell.max?.0].map(|time| ((time - bell.shift).max(0.0).ln() - mu) / sigma);
    if bounds.iter().any(|bound| bound.is_nan()) {
        return None;
    }
    let [low, high] = bounds.map(|bound| normal.cdf(bound));
    let middle = |slice: usize| {
        let share = low + (high - low) * (slice as f64 + 0.5) / SLICES as f64;
        rounded(bell.shift + (mu + sigma * normal.inverse_cdf(share)).exp())
    };
    (high - low > 1e-9).then(|| Distribution::Empirical((0..SLICES).map(middle).collect()))
}

/// The family that fits best, by its moments, or the times themselves if none fits well.
pub fn best_fit(mut times: Vec<f64>) -> Distribution {
    times.sort_unstable_by(f64::total_cmp);
    let count = times.len().max(1) as f64;
    let mean = times.iter().sum::<f64>() / count;
    let sd = (times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / count).sqrt();
    if sd <= 1e-3 * mean || times.is_empty() {
        return Distribution::Fixed(rounded(mean));
    }
    let misfit = |candidate: &Distribution| {
        let ranks = (0..POINTS).map(|point| (2 * point + 1) * times.len() / (2 * POINTS));
        ranks
            .map(|rank| (candidate.up_to(times[rank])[0] - (rank as f64 + 0.5) / count).abs())
            .fold(0.0, f64::max)
    };
    let (mean, sd) = (rounded(mean), rounded(sd));
    let delayed = Distribution::Exponential { mean, min: rounded(times[0]), max: None };
    // The plain exponential has one parameter fewer, so it wins where the others are barely closer.
    let handicap =
        |candidate: &Distribution| if candidate.is_memoryless() { 0.0 } else { 1.0 / count.sqrt() };
    let candidates = Family::ALL[1..].iter().map(|family| family.with(mean, sd)).chain([delayed]);
    let candidates = candidates
        .filter(|it| it.fault().is_none() && (it.moments().mean / mean.0 - 1.0).abs() < 0.005);
    let close = candidates
        .map(|it| (misfit(&it), it))
        .filter(|(misfit, _)| *misfit <= TOLERANCE.max(KOLMOGOROV / count.sqrt()));
    let best = close.min_by(|a, b| (a.0 + handicap(&a.1)).total_cmp(&(b.0 + handicap(&b.1))));
    best.map_or_else(|| Distribution::Empirical(bin_means(&times, POINTS)), |(_, fit)| fit)
}

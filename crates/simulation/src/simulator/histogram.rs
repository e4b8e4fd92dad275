//! Counts of times in buckets under 0.8% wide, for quantiles in bounded memory.
//!
//! A bucket's number is the exponent and first seven mantissa bits of the time. Each bucket knows
//! its least and greatest time, so a time that many cases share comes back exactly.

use slackline_base::units::Seconds;

use super::token::later;

const SHIFT: u32 = 52 - 7;
/// Times below a nanosecond share the first bucket.
const FLOOR: f64 = 1e-9;

/// The times of many cases.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Histogram {
    /// The number of the first bucket.
    first: usize,
    buckets: Vec<Bucket>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Bucket {
    count: u64,
    min: f64,
    max: f64,
}

const EMPTY: Bucket = Bucket { count: 0, min: f64::INFINITY, max: 0.0 };

impl Bucket {
    #[inline]
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.min = if other.min < self.min { other.min } else { self.min };
        self.max = later(self.max, other.max);
    }
}

impl Histogram {
    /// Counts a time in seconds.
    #[inline]
    pub fn record(&mut self, time: f64) {
        let number = (later(time, FLOOR).to_bits() >> SHIFT) as usize;
        self.bucket(number).add(Bucket { count: 1, min: time, max: time });
    }

    /// Counts all of another's times.
    pub fn add(&mut self, other: &Self) {
        for (number, &bucket) in (other.first..).zip(&other.buckets).filter(|(_, it)| it.count > 0)
        {
            self.bucket(number).add(bucket);
        }
    }

    #[inline]
    fn bucket(&mut self, number: usize) -> &mut Bucket {
        if number.wrapping_sub(self.first) >= self.buckets.len() {
            self.cover(number);
        }
        &mut self.buckets[number - self.first]
    }

    /// Grows to take in a bucket, by a whole doubling of time at least.
    #[cold]
    fn cover(&mut self, number: usize) {
        let (start, end) = (number & !127, (number | 127) + 1);
        if self.buckets.is_empty() {
            self.first = start;
        }
        self.buckets.splice(..0, std::iter::repeat_n(EMPTY, self.first.saturating_sub(start)));
        self.first = self.first.min(start);
        self.buckets.resize(self.buckets.len().max(end - self.first), EMPTY);
    }

    /// How many times it has counted.
    pub fn count(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.count).sum()
    }

    /// The time that a `share` of the cases stay within, if there are any.
    pub fn quantile(&self, share: f64) -> Option<Seconds> {
        let mut rank = share * self.count() as f64;
        self.buckets.iter().filter(|bucket| bucket.count > 0).find_map(|bucket| {
            let part = rank / bucket.count as f64;
            rank -= bucket.count as f64;
            (rank <= 0.0).then_some(Seconds(bucket.min + part * (bucket.max - bucket.min)))
        })
    }

    /// For each of some ascending times, the share of the cases that stay within it.
    pub fn shares_within(&self, times: impl Iterator<Item = f64>) -> Vec<f64> {
        let total = self.count().max(1) as f64;
        let mut buckets = self.buckets.iter().filter(|bucket| bucket.count > 0).peekable();
        let mut below = 0.0;
        let share = |time: f64| {
            while let Some(bucket) = buckets.next_if(|bucket| bucket.max <= time) {
                below += bucket.count as f64;
            }
            let split = buckets.peek().filter(|bucket| bucket.min < time);
            (below + split.map_or(0.0, |it| it.count as f64 * (time - it.min) / (it.max - it.min)))
                / total
        };
        times.map(share).collect()
    }
}

/// The earth mover's distance from a log's case times to simulated ones: how far, on average, each
/// would have to move for the two distributions to be the same.
pub fn distance(observed: &[Seconds], simulated: &Histogram) -> Option<Seconds> {
    let middle = |slice: usize| (slice as f64 + 0.5) / observed.len() as f64;
    let gaps = observed
        .iter()
        .enumerate()
        .map(|(slice, time)| Some((simulated.quantile(middle(slice))?.0 - time.0).abs()));
    gaps.sum::<Option<f64>>()
        .filter(|_| !observed.is_empty())
        .map(|sum| Seconds(sum / observed.len() as f64))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use slackline_base::random::Key;

    #[test]
    fn quantiles_match_a_sorted_list_over_many_scales() {
        let mut draws = Key::new(2).draws(0);
        let mut times: Vec<f64> =
            (0..20_000).map(|_| 10f64.powf(draws.random_range(-5.0..8.0))).collect();
        let (mut histogram, mut other) = (Histogram::default(), Histogram::default());
        times[..50].iter().for_each(|&time| histogram.record(time));
        times[50..].iter().for_each(|&time| other.record(time));
        histogram.add(&other);
        times.sort_by(f64::total_cmp);
        for rank in [1, 200, 10_000, 19_800, 20_000] {
            let share = rank as f64 / 20_000.0;
            assert!((histogram.quantile(share).unwrap().0 / times[rank - 1] - 1.0).abs() < 0.008);
            assert!(
                (histogram.shares_within([times[rank - 1]].into_iter())[0] - share).abs() < 5e-4
            );
        }
    }

    #[test]
    fn shared_times_come_back_exactly() {
        let mut histogram = Histogram::default();
        [0.0, 5.0, 5.0, 5.0, 7.3].into_iter().for_each(|time| histogram.record(time));
        assert_eq!(
            [0.1, 0.5, 0.99].map(|share| histogram.quantile(share).unwrap().0),
            [0.0, 5.0, 7.3]
        );
    }
}

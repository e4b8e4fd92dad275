//! A priority queue by time, built for replacing its first entry.
//!
//! It is a tournament tree. An entry keeps its leaf for life, and a change replays the matches from
//! that leaf to the root. The path is known beforehand and each match is one `min`, so there is no
//! branch to mispredict, which is where a binary heap spends its time.
//!
//! A key is the bits of a time with the lowest ones replaced by the leaf's number. Times that differ
//! only in those bits count as a tie and leave by leaf number.

use std::hint::select_unpredictable;

/// The key of an empty leaf. It loses to every time.
const EMPTY: u64 = u64::MAX;

/// Something that is due at a time, which is zero or more.
pub trait Timed: Copy + Default {
    fn time(&self) -> f64;
}

impl Timed for f64 {
    fn time(&self) -> f64 {
        *self
    }
}

#[derive(Clone, Debug)]
pub struct Agenda<T> {
    /// Node `n` has the children `2n` and `2n + 1`. The second half are the leaves.
    keys: Vec<u64>,
    /// By leaf. The length is a power of two.
    entries: Vec<T>,
    vacant: Vec<usize>,
}

impl<T: Timed> Default for Agenda<T> {
    fn default() -> Self {
        Self { keys: vec![EMPTY; 2], entries: vec![T::default()], vacant: vec![0] }
    }
}

impl<T: Timed> Agenda<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len() - self.vacant.len()
    }

    /// The memory it holds, in bytes.
    pub fn footprint(&self) -> usize {
        self.entries.len() * (size_of::<T>() + 3 * size_of::<u64>())
    }

    /// The entry that is due first.
    #[inline]
    pub fn first(&self) -> Option<T> {
        (self.keys[1] != EMPTY).then(|| self.entries[self.first_leaf()])
    }

    #[inline]
    pub fn push(&mut self, entry: T) {
        let leaf = self.vacant.pop().unwrap_or_else(|| self.grow());
        self.set(leaf, entry);
    }

    /// Puts `entry` in place of the first, of which there must be one.
    #[inline]
    pub fn replace_first(&mut self, entry: T) {
        self.set(self.first_leaf(), entry);
    }

    /// Swaps each item of `batch` in turn for the first entry, of which there must be one. What goes
    /// in is made by `successor` from the item, its number, and the time of the entry that comes out.
    #[inline(always)]
    pub fn exchange<'a>(
        &mut self,
        batch: impl Iterator<Item = (&'a mut T, f64)>,
        mut successor: impl FnMut(T, f64, f64) -> T,
    ) where
        T: 'a,
    {
        match self.entries.len() {
            2 => return self.exchange_among::<2>(batch, successor),
            4 => return self.exchange_among::<4>(batch, successor),
            8 => return self.exchange_among::<8>(batch, successor),
            _ => {}
        }
        let (keys, entries) = (&mut self.keys[..], &mut self.entries[..]);
        let mut first = keys[1];
        for (item, number) in batch {
            let leaf = first as usize & (entries.len() - 1);
            let entry = successor(*item, number, entries[leaf].time());
            *item = std::mem::replace(&mut entries[leaf], entry);
            first = replay(keys, leaf, key(entry.time(), leaf, entries.len()));
        }
    }

    /// [`exchange`](Self::exchange) for so few entries that their keys and times stay sorted in registers.
    #[inline(always)]
    fn exchange_among<'a, const N: usize>(
        &mut self,
        batch: impl Iterator<Item = (&'a mut T, f64)>,
        mut successor: impl FnMut(T, f64, f64) -> T,
    ) where
        T: 'a,
    {
        let entries = &mut self.entries[..N];
        let (mut keys, mut times) = ([0; N], [0.0; N]);
        for (&key, entry) in self.keys[N..].iter().zip(&*entries) {
            replace_least(&mut keys, key);
            replace_least(&mut times, if key == EMPTY { f64::INFINITY } else { entry.time() });
        }
        for (item, number) in batch {
            let (leaf, entry) = (keys[0] as usize % N, successor(*item, number, times[0]));
            *item = std::mem::replace(&mut entries[leaf], entry);
            replace_least(&mut keys, key(entry.time(), leaf, N));
            replace_least(&mut times, entry.time());
        }
        for key in keys.into_iter().filter(|&key| key != EMPTY) {
            self.keys[N + key as usize % N] = key;
        }
        self.play_all();
    }

    /// Removes the first entry, of which there must be one.
    #[inline]
    pub fn remove_first(&mut self) {
        debug_assert!(self.first().is_some());
        let leaf = self.first_leaf();
        self.vacant.push(leaf);
        replay(&mut self.keys, leaf, EMPTY);
    }

    #[inline]
    fn first_leaf(&self) -> usize {
        self.keys[1] as usize & (self.entries.len() - 1)
    }

    #[inline]
    fn set(&mut self, leaf: usize, entry: T) {
        self.entries[leaf] = entry;
        replay(&mut self.keys, leaf, key(entry.time(), leaf, self.entries.len()));
    }

    /// Doubles the leaves, which are all in use, and returns one of the new ones.
    #[cold]
    fn grow(&mut self) -> usize {
        let used = self.entries.len();
        self.entries.resize(2 * used, T::default());
        self.keys = vec![EMPTY; 4 * used];
        for leaf in 0..used {
            self.keys[2 * used + leaf] = key(self.entries[leaf].time(), leaf, 2 * used);
        }
        self.play_all();
        self.vacant.extend((used + 1..2 * used).rev());
        used
    }

    fn play_all(&mut self) {
        for node in (1..self.entries.len()).rev() {
            self.keys[node] = self.keys[2 * node].min(self.keys[2 * node + 1]);
        }
    }
}

/// Drops the first of some ascending values, and sorts another in without a branch.
#[inline(always)]
pub fn replace_least<T: Copy + PartialOrd, const N: usize>(sorted: &mut [T; N], new: T) {
    // Two plain passes, which the compiler turns into vector instructions.
    let old = *sorted;
    *sorted = old.map(|value| select_unpredictable(value > new, value, new));
    sorted[0] = new;
    for (slot, &next) in sorted.iter_mut().zip(&old[1..]) {
        *slot = select_unpredictable(next < *slot, next, *slot);
    }
}

#[inline(always)]
fn key(time: f64, leaf: usize, leaves: usize) -> u64 {
    time.to_bits() & !(leaves as u64 - 1) | leaf as u64
}

/// Gives a leaf a new key and returns the key at the root.
#[inline(always)]
fn replay(keys: &mut [u64], leaf: usize, key: u64) -> u64 {
    // The rivals play each other first, while the key is still being worked out.
    let (mut node, mut rival, mut winner) = (keys.len() / 2 + leaf, EMPTY, key);
    for _ in 1..keys.len().trailing_zeros() {
        keys[node] = winner;
        rival = select_unpredictable(keys[node ^ 1] < rival, keys[node ^ 1], rival);
        winner = select_unpredictable(rival < key, rival, key);
        node /= 2;
    }
    keys[1] = winner;
    winner
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use slackline_base::random::Key;

    #[test]
    fn an_exchange_is_one_replacement_after_another() {
        let mut draws = Key::new(6).draws(0);
        for size in 1..20 {
            let mut sorted = Vec::from_iter((0..size).map(|_| draws.random::<f64>()));
            let mut agenda = Agenda::<f64>::default();
            sorted.iter().for_each(|&time| agenda.push(time));
            let lengths = [(); 50].map(|()| draws.random::<f64>());
            let mut left = [0.0; 50];
            agenda.exchange(left.iter_mut().zip(lengths), |_, length, free| free + length);
            sorted.sort_by(f64::total_cmp);
            for (left, length) in left.into_iter().zip(lengths) {
                assert_eq!(left, sorted[0]);
                sorted[0] += length;
                sorted.sort_by(f64::total_cmp);
            }
            for time in sorted {
                assert_eq!(agenda.first(), Some(time));
                agenda.remove_first();
            }
        }
    }

    #[test]
    fn it_always_has_the_least_time_first() {
        let mut draws = Key::new(5).draws(0);
        let (mut agenda, mut sorted) = (Agenda::<f64>::default(), Vec::new());
        for _ in 0..5000 {
            let time = f64::from(draws.random_range(0..500));
            match draws.random_range(0..4) {
                0 if !sorted.is_empty() => {
                    agenda.remove_first();
                    sorted.remove(0);
                }
                1 if !sorted.is_empty() => {
                    agenda.replace_first(time);
                    sorted[0] = time;
                }
                _ => {
                    agenda.push(time);
                    sorted.push(time);
                }
            }
            sorted.sort_by(f64::total_cmp);
            assert_eq!((agenda.first(), agenda.len()), (sorted.first().copied(), sorted.len()));
        }
    }
}

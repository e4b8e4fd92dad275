//! Place invariants: weighted sums of tokens that no firing changes.
//!
//! Farkas's algorithm starts with one row for each place, and cancels one transition after another
//! by adding rows that it raises to rows that it lowers.

use slackline_base::progress::{Cancelled, Progress};

use crate::{FiringRules, PlaceIndex};

/// The most entries that are combined or compared, in all. A net can have exponentially many invariants.
const MAX_EFFORT: usize = 40_000_000;
/// The most entries that the new rows of one step may have.
const MAX_ENTRIES: usize = 4_000_000;

/// A sum that is the same in every reachable marking.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Invariant {
    /// Places in order, each with the weight of its tokens.
    pub terms: Vec<(PlaceIndex, u64)>,
    /// What they add up to.
    pub total: u128,
}

/// A sparse vector: the index and value of each entry that is not 0, sorted by index.
type Sparse = Vec<(usize, i64)>;

struct WeightedSum {
    /// By place.
    weights: Sparse,
    /// By transition, what its firing adds to the weighted sum.
    changes: Sparse,
}

impl Invariant {
    /// The minimal invariants with positive weights, or `None` if there are too many to find.
    pub fn all(rules: &FiringRules, progress: &Progress) -> Result<Option<Vec<Self>>, Cancelled> {
        let row = |place| WeightedSum { weights: vec![(place, 1)], changes: Vec::new() };
        let mut rows: Vec<WeightedSum> = (0..rules.start().len()).map(row).collect();
        for transition in rules.transitions() {
            for effect in rules.effects(transition).iter().filter(|effect| effect.change != 0) {
                rows[effect.place.index()].changes.push((transition.index(), effect.change));
            }
        }
        let mut effort = 0;
        while let Some(transition) = cheapest(&rows, rules.transitions().len(), &mut effort) {
            progress.check()?;
            if cancel(&mut rows, transition, &mut effort).is_none() || effort > MAX_EFFORT {
                return Ok(None);
            }
        }
        let invariant = |row: WeightedSum| {
            let term = |(place, weight): (usize, i64)| (place.into(), weight.unsigned_abs());
            let terms: Vec<(PlaceIndex, u64)> = row.weights.into_iter().map(term).collect();
            let tokens = terms.iter().map(|it| u128::from(rules.start()[it.0]) * u128::from(it.1));
            Self { total: tokens.sum(), terms }
        };
        let mut all: Vec<Self> = rows.into_iter().map(invariant).collect();
        all.sort();
        Ok(Some(all))
    }
}

/// The transition whose cancelling adds the fewest rows, or `None` once none changes a row.
fn cheapest(rows: &[WeightedSum], transitions: usize, effort: &mut usize) -> Option<usize> {
    let mut signs = vec![[0i64; 2]; transitions];
    *effort += transitions + rows.len();
    for &(transition, change) in rows.iter().flat_map(|row| &row.changes) {
        signs[transition][usize::from(change > 0)] += 1;
        *effort += 1;
    }
    let open = signs.into_iter().enumerate().filter(|(_, counts)| *counts != [0, 0]);
    open.min_by_key(|(_, [down, up])| down * up - down - up).map(|(transition, _)| transition)
}

/// Leaves only rows that a transition does not change. Fails at a limit.
fn cancel(rows: &mut Vec<WeightedSum>, transition: usize, effort: &mut usize) -> Option<()> {
    let change = |row: &WeightedSum| {
        row.changes.binary_search_by_key(&transition, |it| it.0).map_or(0, |it| row.changes[it].1)
    };
    let (up, down): (Vec<WeightedSum>, Vec<WeightedSum>) =
        rows.extract_if(.., |row| change(row) != 0).partition(|row| change(row) > 0);
    let (mut sums, mut entries) = (Vec::new(), 0);
    for (a, b) in up.iter().flat_map(|a| down.iter().map(move |b| (a, b))) {
        let factors = [change(b).checked_neg()?, change(a)];
        let weights = combine([&a.weights, &b.weights], factors)?;
        let changes = combine([&a.changes, &b.changes], factors)?;
        entries += weights.len() + changes.len();
        if entries > MAX_ENTRIES {
            return None;
        }
        sums.push(WeightedSum { weights, changes }.reduced());
    }
    *effort += entries;
    sums.sort_by_key(|row| row.weights.len());
    for sum in sums {
        *effort += rows.len();
        if *effort > MAX_EFFORT {
            return None;
        }
        if !rows.iter().any(|row| row.lies_within(&sum)) {
            rows.push(sum);
        }
    }
    Some(())
}

/// A sum of multiples, unless it overflows.
fn combine(parts: [&Sparse; 2], factors: [i64; 2]) -> Option<Sparse> {
    let scaled = parts.into_iter().zip(factors).flat_map(|(part, factor)| {
        part.iter().map(move |&(index, value)| (index, i128::from(value) * i128::from(factor)))
    });
    let mut terms: Vec<(usize, i128)> = scaled.collect();
    terms.sort_by_key(|term| term.0);
    let sums =
        terms.chunk_by(|a, b| a.0 == b.0).map(|it| (it[0].0, it.iter().map(|it| it.1).sum()));
    let sums = sums.filter(|&(_, sum): &(usize, i128)| sum != 0);
    sums.map(|(index, sum)| Some((index, sum.try_into().ok()?))).collect()
}

impl WeightedSum {
    /// Divided by its weights' greatest common divisor, which divides its changes too.
    fn reduced(mut self) -> Self {
        let divisor = self.weights.iter().fold(0, |mut a, &(_, mut b)| {
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        });
        self.weights.iter_mut().chain(&mut self.changes).for_each(|entry| entry.1 /= divisor);
        self
    }

    /// Whether another row has all its places.
    fn lies_within(&self, other: &Self) -> bool {
        let is_shared =
            |it: &(usize, i64)| other.weights.binary_search_by_key(&it.0, |it| it.0).is_ok();
        self.weights.iter().all(is_shared)
    }
}

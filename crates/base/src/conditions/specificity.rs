//! The ranking of filters.
//!
//! Invariant: it is one total order that depends on nothing but the filter, and a filter whose
//! every condition lies inside another's comes before it.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{Condition, Filter, Point};

/// How specific a filter is. The least is the most specific. The fields decide in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Specificity {
    /// How many attributes it asks about, how many must be one value, and how many in a closed range.
    counts: Reverse<[u16; 3]>,
    /// The product of the widths of its closed ranges.
    volume: Point,
    /// The sum of the upper ends of its open ranges, minus their lower ends. Infinite ends do not count.
    reach: Point,
    /// How many ends it leaves out.
    excluded: Reverse<u16>,
}

impl Filter {
    /// Its place in the ranking.
    pub fn specificity(&self) -> Specificity {
        let (mut singles, mut excluded) = (0, 0);
        let [mut widths, mut reaches] = [(); 2].map(|()| SmallVec::<[f64; 8]>::new());
        for (_, condition) in self.iter() {
            match condition {
                Condition::Any => {}
                Condition::Is(_) => singles += 1,
                Condition::In(range) => {
                    excluded += range.excluded().into_iter().filter(|&it| it).count();
                    match range.ends() {
                        [low, high] if low == high => singles += 1,
                        [f64::NEG_INFINITY, high] => reaches.push(high),
                        [low, f64::INFINITY] => reaches.push(-low),
                        [low, high] => widths.push(width(low, high)),
                    }
                }
            }
        }
        // Rounding must not depend on the order in which attributes are written.
        widths.sort_by(f64::total_cmp);
        reaches.sort_by(f64::total_cmp);
        let small = |count: usize| u16::try_from(count).unwrap_or(u16::MAX);
        let counts = [singles + widths.len() + reaches.len(), singles, widths.len()];
        Specificity {
            counts: Reverse(counts.map(small)),
            volume: Point::number(widths.iter().product()),
            reach: Point::number(reaches.iter().sum()),
            excluded: Reverse(small(excluded)),
        }
    }
}

/// The difference of the decimals that were typed, so that 0.1..0.3 ties with 0.2..0.4.
fn width(low: f64, high: f64) -> f64 {
    const EXACT_INTEGERS: f64 = 1e15;
    let as_integers = |scale: f64| {
        let whole = [low, high].map(|end| (end * scale).round());
        let is_exact = whole.map(|it| it / scale) == [low, high];
        (is_exact && whole.iter().all(|it| it.abs() < EXACT_INTEGERS))
            .then(|| (whole[1] - whole[0]) / scale)
    };
    [1e3, 1e6, 1e9].into_iter().find_map(as_integers).unwrap_or((high - low).min(f64::MAX))
}

//! Finds the filters that a row of points meets, most specific first.

use super::{Filter, Interval, Point, Vocabulary};

/// Filters, made ready for matching. Each is known by its position among those given.
#[derive(Clone, Debug, Default)]
pub struct Matcher {
    ranked: Vec<(usize, Box<[(usize, Interval)]>)>,
}

impl Matcher {
    /// Takes in filters, and adds their attributes and texts to the vocabulary.
    pub fn new<'a>(
        filters: impl IntoIterator<Item = &'a Filter>,
        vocabulary: &mut Vocabulary,
    ) -> Self {
        let mut filters: Vec<_> = filters.into_iter().enumerate().collect();
        filters.sort_by_cached_key(|(_, filter)| filter.specificity());
        let mut tests = |filter: &Filter| {
            let test = |(name, it)| Some((vocabulary.column(name), vocabulary.interval(it)?));
            filter.iter().filter_map(test).collect()
        };
        Self { ranked: filters.into_iter().map(|(it, filter)| (it, tests(filter))).collect() }
    }

    /// The filters that a row meets, most specific first, and the earlier on a tie.
    /// Columns beyond the row's end are missing.
    pub fn matches(&self, row: &[Point]) -> impl Iterator<Item = usize> {
        let meets = |&(column, interval): &(usize, Interval)| {
            row.get(column).is_some_and(|&point| interval.contains(point))
        };
        self.ranked.iter().filter(move |(_, tests)| tests.iter().all(meets)).map(|it| it.0)
    }

    /// The most specific filter that a row meets.
    pub fn best(&self, row: &[Point]) -> Option<usize> {
        self.matches(row).next()
    }
}

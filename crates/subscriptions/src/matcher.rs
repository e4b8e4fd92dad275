//! Finds the filters that a row of points meets, most specific first.
//!
//! Invariant: each filter is in the skip list of one attribute, the one that is likely to rule out
//! the most events, under its rank among all filters. Merging the lists keeps that order, so a search
//! tests a candidate's other conditions only until it has enough.

use std::cmp::Ordering;

use slackline_base::conditions::{Filter, Interval, Point, Specificity, Vocabulary};
use smallvec::SmallVec;

use super::{Handle, IntervalSkipList};

/// Up to this many filters, it is faster to test each than to search an index.
const FEW: usize = 16;
/// How many filters are sampled to guess where the values of an attribute lie.
const SAMPLE: usize = 512;

/// A condition on the attribute in a column.
type Test = (usize, Interval);
type Tests = SmallVec<[Test; 4]>;

#[derive(Clone, Debug)]
struct RankedFilter<T> {
    rank: (Specificity, usize),
    /// The conditions other than the one that it is listed under.
    tests: Box<[Test]>,
    owner: T,
}

impl<T> RankedFilter<T> {
    #[inline]
    fn passes(&self, row: &[Point]) -> bool {
        let meets =
            |&(column, interval): &Test| row.get(column).is_some_and(|&it| interval.contains(it));
        self.tests.iter().all(meets)
    }
}

impl<T> Ord for RankedFilter<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank.cmp(&other.rank)
    }
}

impl<T> PartialOrd for RankedFilter<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for RankedFilter<T> {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl<T> Eq for RankedFilter<T> {}

/// Where a filter is in a [`Matcher`].
#[derive(Clone, Copy, Debug)]
pub(super) struct FilterHandle(u32, Handle);

/// Filters, made ready for matching. Each stands for a `T`: by default, its position.
#[derive(Clone, Debug, Default)]
pub struct Matcher<T = usize> {
    /// First the filters that are listed under no attribute, then those of each column.
    lists: Vec<IntervalSkipList<RankedFilter<T>>>,
    /// By column, some values that filters name, in order.
    samples: Vec<Vec<Point>>,
    /// How many filters have been added. It breaks ties in favour of the earlier.
    added: usize,
    /// All filters in the order of their ranks, if [`new`](Self::new) was given only a few.
    few: Vec<RankedFilter<T>>,
}

impl Matcher {
    /// Takes in filters, and adds their attributes and texts to the vocabulary.
    pub fn new<'a>(
        filters: impl IntoIterator<Item = &'a Filter>,
        vocabulary: &mut Vocabulary,
    ) -> Self {
        let filters: Vec<_> = filters.into_iter().enumerate().collect();
        let mut matcher = Self::load(&filters, vocabulary).0;
        if filters.len() <= FEW {
            matcher.few = matcher.candidates(&[]).flatten().cloned().collect();
        }
        matcher
    }

    /// The positions of the filters that a row meets, most specific first, and the earlier on a tie.
    /// Columns beyond the row's end are missing.
    pub fn matches(&self, row: &[Point]) -> impl Iterator<Item = usize> {
        self.owners(row).copied()
    }

    /// The position of the most specific filter that a row meets.
    #[inline]
    pub fn best(&self, row: &[Point]) -> Option<usize> {
        if !self.few.is_empty() {
            return self.few.iter().find(|it| it.passes(row)).map(|best| best.owner);
        }
        let firsts = self.candidates(row).filter_map(|mut list| list.find(|it| it.passes(row)));
        firsts.min().map(|best| best.owner)
    }
}

impl<T: Clone + Sync> Matcher<T> {
    /// Also returns the handle of each filter.
    pub(super) fn load(
        filters: &[(T, &Filter)],
        vocabulary: &mut Vocabulary,
    ) -> (Self, Vec<FilterHandle>) {
        let mut matcher =
            Self { lists: Vec::new(), samples: Vec::new(), added: 0, few: Vec::new() };
        for (_, filter) in filters.iter().step_by(filters.len() / SAMPLE + 1) {
            for (column, interval) in tests(filter, vocabulary) {
                grown(&mut matcher.samples, column).extend(interval.values());
            }
        }
        matcher.samples.iter_mut().for_each(|sample| sample.sort_unstable());
        let (mut lists, mut handles) = (Vec::<Vec<_>>::new(), Vec::with_capacity(filters.len()));
        for (owner, filter) in filters {
            let (list, entry) =
                matcher.prepare(owner.clone(), filter, vocabulary, filters.len() > FEW);
            handles.push(FilterHandle(list as u32, Handle::at(grown(&mut lists, list).len())));
            lists[list].push(entry);
        }
        matcher.lists = lists.into_iter().map(IntervalSkipList::from_iter).collect();
        (matcher, handles)
    }

    pub(super) fn insert(
        &mut self,
        owner: T,
        filter: &Filter,
        vocabulary: &mut Vocabulary,
    ) -> FilterHandle {
        let (list, (interval, candidate)) = self.prepare(owner, filter, vocabulary, true);
        FilterHandle(list as u32, grown(&mut self.lists, list).insert(interval, candidate))
    }

    pub(super) fn remove(&mut self, FilterHandle(list, handle): FilterHandle) {
        self.lists[list as usize].remove(handle);
    }

    /// Ranks the next filter, and picks its list.
    fn prepare(
        &mut self,
        owner: T,
        filter: &Filter,
        vocabulary: &mut Vocabulary,
        is_indexed: bool,
    ) -> (usize, (Interval, RankedFilter<T>)) {
        let mut tests = tests(filter, vocabulary);
        let is_choice = tests.len() > 1;
        let cost = |&it: &usize| is_choice.then(|| (self.hit_rate(tests[it]), tests[it].1.size()));
        let (list, interval) = match (0..tests.len()).filter(|_| is_indexed).min_by_key(cost) {
            Some(sharpest) => {
                let (column, interval) = tests.remove(sharpest);
                (column + 1, interval)
            }
            None => (0, Interval::closed(0.0, 0.0)),
        };
        self.added += 1;
        let rank = (filter.specificity(), self.added);
        (list, (interval, RankedFilter { rank, tests: tests[..].into(), owner }))
    }

    /// A guess at the share of events that pass a test, if they lie where filters' ends do.
    fn hit_rate(&self, (column, interval): Test) -> Point {
        let sample = self.samples.get(column).map_or(&[][..], Vec::as_slice);
        let [first, end] = interval.bounds().map(|bound| sample.partition_point(|&it| it < bound));
        Point::number((end - first + 1) as f64 / (sample.len() + 1) as f64)
    }

    /// For each list, the filters whose indexed condition the row meets.
    #[inline]
    fn candidates<'a>(
        &'a self,
        row: &[Point],
    ) -> impl Iterator<Item = impl Iterator<Item = &'a RankedFilter<T>> + use<'a, T>> {
        let points = [Point::number(0.0)].into_iter().chain(row.iter().copied());
        let lists = self.lists.iter().zip(points).filter(|(list, _)| !list.is_empty());
        lists.map(|(list, point)| list.matches(point).filter_map(|handle| list.rank(handle)))
    }

    pub(super) fn owners<Row: AsRef<[Point]>>(&self, row: Row) -> impl Iterator<Item = &T> {
        let mut lists: Vec<_> = self.candidates(row.as_ref()).map(Iterator::peekable).collect();
        let merged = std::iter::from_fn(move || {
            let heads = lists.iter_mut().filter_map(|list| Some((*list.peek()?, list)));
            heads.min_by_key(|&(head, _)| head)?.1.next()
        });
        merged.filter(move |it| it.passes(row.as_ref())).map(|it| &it.owner)
    }
}

fn tests(filter: &Filter, vocabulary: &mut Vocabulary) -> Tests {
    let test = |(name, condition)| Some((vocabulary.column(name), vocabulary.interval(condition)?));
    filter.iter().filter_map(test).collect()
}

/// An element of a list, which grows to have it.
fn grown<T: Default>(list: &mut Vec<T>, position: usize) -> &mut T {
    list.resize_with(list.len().max(position + 1), T::default);
    &mut list[position]
}

use std::{cell::Cell, cmp::Ordering};

use rand::RngExt;
use slackline_base::{
    conditions::{Interval, Point},
    random::{Draws, Key},
};
use slackline_subscriptions::{Handle, IntervalSkipList};

/// The width, and then the order of arrival.
type Rank = (i64, usize);

/// A list, and beside it all that it should hold.
struct Shadowed {
    list: IntervalSkipList<Rank>,
    held: Vec<([i64; 2], Rank, Handle)>,
    random: Draws,
    /// Ends lie within this of zero. A small reach gives many ties and equal ends.
    reach: i64,
}

impl Shadowed {
    fn draw(&mut self) -> [i64; 2] {
        let low = self.random.random_range(-self.reach..=self.reach);
        let longest = [0, 3, 2 * self.reach][self.random.random_range(0..3)];
        [low, low + self.random.random_range(0..=longest)]
    }

    fn insert(&mut self, arrival: usize) {
        let [low, high] = self.draw();
        let rank = (high - low, arrival);
        let handle = self.list.insert(Interval::closed(low as f64, high as f64), rank);
        self.held.push(([low, high], rank, handle));
    }

    fn remove(&mut self) {
        let (_, rank, handle) = self.held.swap_remove(self.random.random_range(0..self.held.len()));
        assert_eq!(self.list.remove(handle), Some(rank));
        assert_eq!(self.list.remove(handle), None);
    }

    fn load_again(&mut self) {
        let entry = |&([low, high], rank, _): &([i64; 2], _, _)| {
            (Interval::closed(low as f64, high as f64), rank)
        };
        self.list = self.held.iter().map(entry).collect();
        for (position, ([low, _], _, handle)) in self.held.iter_mut().enumerate() {
            let mut around = self.list.matches_by_level(Point::number(*low as f64));
            *handle = around.find(|it| it.position() == position).unwrap();
        }
    }

    /// Asks at an end, just beside one, and anywhere.
    fn check(&mut self) {
        let ends = self.held.last().map_or([0, 0], |it| it.0).map(|it| it as f64);
        let anywhere = self.draw()[1] as f64;
        for point in [ends[0], ends[1], ends[0].next_down(), ends[1].next_up(), anywhere] {
            let around = self
                .held
                .iter()
                .filter(|([low, high], ..)| (*low as f64..=*high as f64).contains(&point));
            let mut expected: Vec<Rank> = around.map(|it| it.1).collect();
            expected.sort_unstable();
            let found =
                self.list.matches(Point::number(point)).map(|it| *self.list.rank(it).unwrap());
            assert_eq!(found.collect::<Vec<_>>(), expected, "at {point}");
            assert_eq!(self.list.matches_by_level(Point::number(point)).count(), expected.len());
        }
        assert_eq!(self.list.len(), self.held.len());
    }
}

#[test]
fn it_agrees_with_brute_force_under_insertions_and_removals() {
    for (seed, (bucket, reach)) in (0..)
        .zip([0, 1, 4, 192].into_iter().flat_map(|it| [4, 60, 100_000].map(|reach| (it, reach))))
    {
        let list = IntervalSkipList::with_bucket_size(bucket);
        let mut it = Shadowed { list, held: Vec::new(), random: Key::new(seed).draws(0), reach };
        // It grows, shrinks to nothing, and grows again.
        for step in 0..2400 {
            let adding = if (800..1800).contains(&step) { 0.15 } else { 0.85 };
            if it.held.is_empty() || it.random.random_bool(adding) {
                it.insert(step)
            } else {
                it.remove()
            }
            if step % 8 == 0 {
                it.check();
            }
        }
    }
}

#[test]
fn a_list_that_was_loaded_in_bulk_goes_on_changing() {
    for reach in [3, 5000] {
        let mut it = Shadowed {
            list: IntervalSkipList::default(),
            held: Vec::new(),
            random: Key::new(1).draws(0),
            reach,
        };
        (0..4000).for_each(|step| it.insert(step));
        it.load_again();
        for step in 4000..14_000 {
            if it.random.random_bool(0.75) {
                it.insert(step)
            } else {
                it.remove()
            }
            if step % 250 == 0 {
                it.check();
            }
        }
        while !it.held.is_empty() {
            it.remove();
            if it.held.len().is_multiple_of(250) {
                it.check();
            }
        }
    }
}

#[test]
fn odd_numbers_are_in_order_or_nowhere() {
    let all = [(f64::NEG_INFINITY, f64::INFINITY), (-0.0, 0.0), (2.0, 1.0), (f64::NAN, 1.0)];
    let list: IntervalSkipList<()> =
        all.iter().map(|&(low, high)| (Interval::closed(low, high), ())).collect();
    let at = |point| list.matches(Point::number(point)).map(Handle::position).collect::<Vec<_>>();
    assert_eq!(
        [0.0, -0.0, 1.5, f64::INFINITY, f64::NAN].map(at),
        [&[0, 1][..], &[0, 1], &[0], &[0], &[]]
    );
}

thread_local!(static COMPARISONS: Cell<u32> = const { Cell::new(0) });

#[derive(PartialEq, Eq)]
struct Counted(u32);

impl Ord for Counted {
    fn cmp(&self, other: &Self) -> Ordering {
        COMPARISONS.set(COMPARISONS.get() + 1);
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Counted {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[test]
fn the_top_ten_take_few_comparisons_however_many_match() {
    let mut random = Key::new(2).draws(0);
    let interval = |_| {
        let [a, b] = [(); 2].map(|()| random.random_range(0..1_000_000u32));
        (Interval::closed(a.min(b).into(), a.max(b).into()), Counted(a.abs_diff(b)))
    };
    let (list, middle) =
        ((0..60_000).map(interval).collect::<IntervalSkipList<_>>(), Point::number(5e5));
    COMPARISONS.set(0);
    assert_eq!(list.matches(middle).take(10).count(), 10);
    assert!(COMPARISONS.get() < 120, "{}", COMPARISONS.get());
    assert!(list.matches(middle).count() > 29_000);
}

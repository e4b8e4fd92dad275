//! Lee and Cho's experiment: three ways to find the ten narrowest intervals around a point.
//!
//! All three run on the skip list as published, where every end is a node and intervals are
//! inserted one by one. Answers are judged against a sort of all the intervals.

use std::{hint::black_box, time::Instant};

use rand::RngExt;
use slackline_base::{
    conditions::{Interval, Point},
    progress::{Cancelled, Progress},
    random::Key,
    units::{Share, significant},
};
use slackline_subscriptions::IntervalSkipList;
use slackline_view::{
    chart::{Axis, Cell, Chart, Exhibit, Scale, Table},
    findings::{Findings, Headline, Outlook},
};

const SIZES: [usize; 9] = [1000, 1500, 2000, 2500, 3000, 3500, 4000, 4500, 5000];
const QUERIES: [u32; 9] = [10, 20, 30, 40, 50, 60, 70, 80, 90];
/// Each data set's name, and the share of its intervals that are made to cover 20 to 30.
const DATA_SETS: [(&str, f64); 2] = [("DS1", 0.0), ("DS2", 0.8)];
const TOP: usize = 10;
/// How many times each data set is drawn at each size.
const TRIALS: usize = 3;

/// The positions of some intervals, best first.
type Ranking = Vec<usize>;

#[derive(Clone, Copy, PartialEq)]
enum RankingMethod {
    /// Collect every match, and sort.
    Rso,
    /// Sort markers on insertion, and take them from the lowest level up.
    ItsIs,
    /// Sort markers on insertion, and merge the levels.
    Merge,
}

impl RankingMethod {
    const ALL: [Self; 3] = [Self::Rso, Self::ItsIs, Self::Merge];

    fn name(self) -> &'static str {
        match self {
            Self::Rso => "RSO",
            Self::ItsIs => "ITS&IS",
            Self::Merge => "Exact merge",
        }
    }

    /// RSO keeps its markers in the order of arrival.
    fn build(self, intervals: &[[u32; 2]]) -> IntervalSkipList<u32> {
        let mut list = IntervalSkipList::with_bucket_size(0);
        for &[low, high] in intervals {
            let rank = if self == Self::Rso { 0 } else { high - low };
            list.insert(Interval::closed(low.into(), high.into()), rank);
        }
        list
    }

    fn search(self, list: &IntervalSkipList<u32>, intervals: &[[u32; 2]], query: u32) -> Ranking {
        let point = Point::number(query.into());
        let by_level = || list.matches_by_level(point).map(|it| it.position());
        match self {
            Self::Rso => narrowest(by_level(), intervals),
            Self::ItsIs => by_level().take(TOP).collect(),
            Self::Merge => list.matches(point).take(TOP).map(|it| it.position()).collect(),
        }
    }
}

fn narrowest(matches: impl Iterator<Item = usize>, intervals: &[[u32; 2]]) -> Ranking {
    let mut ranked: Vec<_> = matches.map(|it| (intervals[it][1] - intervals[it][0], it)).collect();
    ranked.sort_unstable();
    ranked.into_iter().take(TOP).map(|(_, position)| position).collect()
}

fn draw(size: usize, crowded: f64, key: Key) -> Vec<[u32; 2]> {
    let interval = |number| {
        let mut random = key.draws(number as u64);
        let ends = if random.random_bool(crowded) { [1..=20, 30..=99] } else { [1..=99, 1..=99] };
        let [a, b] = ends.map(|range| random.random_range(range));
        [u32::min(a, b), u32::max(a, b)]
    };
    (0..size).map(interval).collect()
}

/// One method on one data set at one size. Times are the best of the trials.
#[derive(Clone, Copy)]
struct Score {
    build_ms: f64,
    search_us: f64,
    /// The share of queries where a narrower match than the first exists.
    wrong_first: f64,
    /// The share of queries where a narrower match than one of the ten was left out.
    wrong_ten: f64,
}

fn score(method: RankingMethod, trials: &[Vec<[u32; 2]>]) -> Score {
    let mut score =
        Score { build_ms: f64::MAX, search_us: f64::MAX, wrong_first: 0.0, wrong_ten: 0.0 };
    for intervals in trials {
        let started = Instant::now();
        let list = method.build(intervals);
        score.build_ms = score.build_ms.min(started.elapsed().as_secs_f64() * 1e3);
        let search = || black_box(QUERIES.map(|query| method.search(&list, intervals, query)));
        let (found, started) = (search(), Instant::now());
        let rounds = if method == RankingMethod::Rso { 2 } else { 50 };
        (0..rounds).for_each(|_| drop(search()));
        let each = started.elapsed().as_secs_f64() * 1e6 / (rounds * QUERIES.len()) as f64;
        score.search_us = score.search_us.min(each);

        // Widths are compared, so that the order of ties and the order within the ten are free.
        let widths = |ranking: &Ranking| {
            ranking.iter().map(|&it| intervals[it][1] - intervals[it][0]).collect::<Vec<_>>()
        };
        for (query, found) in QUERIES.into_iter().zip(&found) {
            let holds = |&it: &usize| (intervals[it][0]..=intervals[it][1]).contains(&query);
            let right = widths(&narrowest((0..intervals.len()).filter(holds), intervals));
            let mut found = widths(found);
            score.wrong_first += f64::from(found.first() != right.first());
            found.sort_unstable();
            score.wrong_ten += f64::from(found != right);
        }
    }
    let queries = (trials.len() * QUERIES.len()) as f64;
    Score {
        wrong_first: score.wrong_first / queries,
        wrong_ten: score.wrong_ten / queries,
        ..score
    }
}

type ScoreField = fn(&Score) -> f64;

/// By size, and then by method.
type Scores = Vec<[Score; 3]>;

pub fn run(progress: &Progress) -> Result<Findings, Cancelled> {
    progress.set_total((DATA_SETS.len() * SIZES.iter().sum::<usize>()) as u64);
    let mut results = Vec::new();
    for (name, crowded) in DATA_SETS {
        let mut scores = Scores::new();
        for size in SIZES {
            progress.check()?;
            let key = Key::new(1).named(name).part(size as u64);
            let trials: Vec<_> =
                (0..TRIALS).map(|it| draw(size, crowded, key.part(it as u64))).collect();
            scores.push(RankingMethod::ALL.map(|method| score(method, &trials)));
            progress.advance(size as u64);
        }
        results.push((name, scores));
    }
    Ok(Findings {
        headline: headline(&results),
        exhibits: exhibits(&results),
        assumptions: vec![
            "DS1 has uniform ends from 1 to 99. In DS2, 80% of the intervals are drawn to cover 20 to 30.".into(),
            format!("Each size is drawn {TRIALS} times and asked for the {TOP} narrowest at 10, 20 … 90. Times are the best of the {TRIALS}."),
            "ITS&IS and the exact merge build the same index. An answer is wrong only if a narrower match was left out.".into(),
        ],
        ..Findings::default()
    })
}

fn headline(results: &[(&str, Scores)]) -> Headline {
    let all = || results.iter().flat_map(|(_, scores)| scores);
    let mean = |figure: fn(&[Score; 3]) -> f64| {
        Share(all().map(figure).sum::<f64>() / all().count() as f64)
    };
    let text = format!(
        "ITS&IS misses the right ten in {} of queries, and the exact merge in {}.",
        mean(|[_, its, _]| its.wrong_ten),
        mean(|[.., merge]| merge.wrong_ten),
    );
    let largest = results.first().and_then(|(_, scores)| scores.last());
    let times = largest.map(|scores| scores.map(|it| significant(it.search_us, 2)));
    let [rso, its, merge] = times.unwrap_or_default();
    let detail = format!(
        "ITS&IS misses the narrowest in {}. At 5,000 in DS1 a search takes {rso} µs by RSO, {its} µs by ITS&IS and {merge} µs by the merge.",
        mean(|[_, its, _]| its.wrong_first),
    );
    Headline::new(Outlook::Plain, text, detail)
}

fn exhibits(results: &[(&str, Scores)]) -> Vec<Exhibit> {
    let plots: [(&str, Axis, ScoreField); 3] = [
        ("Search time", Axis::new("µs", Scale::Number).in_powers(), |it| it.search_us),
        ("Build time", Axis::new("ms", Scale::Number).with_zero(), |it| it.build_ms),
        ("Wrong ten", Axis::new("Queries", Scale::Share).between(-0.03, 1.03), |it| it.wrong_ten),
    ];
    let mut exhibits = Vec::new();
    for (title, axis, figure) in plots {
        let unit = if axis.scale == Scale::Share { "" } else { &axis.label };
        for (name, scores) in results {
            let sizes = Axis::new("Intervals", Scale::Whole);
            let mut chart = Chart::new(format!("{title}, {name}"), sizes, axis.clone());
            for (index, method) in RankingMethod::ALL.into_iter().enumerate() {
                let points =
                    SIZES.iter().zip(scores).map(|(&size, it)| [size as f64, figure(&it[index])]);
                for [size, value] in points.clone() {
                    let spelled = axis.scale.spell(value);
                    chart.tip(
                        [size, value],
                        format!("{} at {size}: {spelled} {unit}", method.name()),
                    );
                }
                chart.add_series(method.name(), index, points.collect());
            }
            exhibits.push(Exhibit::Chart(chart));
        }
    }
    for table in [times, mistakes] {
        exhibits.extend(results.iter().map(|(name, scores)| Exhibit::Table(table(name, scores))));
    }
    exhibits
}

fn times(name: &str, scores: &Scores) -> Table {
    let headings = [
        &format!("Size of {name}"),
        "Build, ms",
        "Sorted, ms",
        "RSO, µs",
        "ITS&IS, µs",
        "Merge, µs",
    ];
    let rows = SIZES.iter().zip(scores).map(|(&size, [rso, its, merge])| {
        [size as f64, rso.build_ms, merge.build_ms, rso.search_us, its.search_us, merge.search_us]
            .map(|it| Cell::Number(it, Scale::Number))
    });
    Table::new(format!("Times, {name}"), headings, rows)
}

fn mistakes(name: &str, scores: &Scores) -> Table {
    let headings =
        [&format!("Size of {name}"), "ITS&IS wrong first", "ITS&IS wrong ten", "Merge wrong ten"];
    let rows = SIZES.iter().zip(scores).map(|(&size, [_, its, merge])| {
        let [first, ten, merged] = [its.wrong_first, its.wrong_ten, merge.wrong_ten]
            .map(|it| Cell::Number(it, Scale::Share));
        [Cell::Number(size as f64, Scale::Whole), first, ten, merged]
    });
    Table::new(format!("Wrong answers, {name}"), headings, rows)
}

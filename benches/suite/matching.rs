//! The ten narrowest matches, beside the superintervals crate followed by a selection. Then the
//! cost of loading and changing the index, of the whole `match` process, and of the window's frames.

use std::{fmt::Write, hint::black_box, time::Instant};

use rand::RngExt;
use slackline_base::{
    conditions::{Interval, Point},
    random::Key,
};
use slackline_subscriptions::{Handle, IntervalSkipList};
use superintervals::IntervalMap;

use crate::{process, support::driver};

const TOP: usize = 10;
const MILLION: usize = 1_000_000;
const AXIS: i32 = 1_000_000_000;

struct Case {
    name: &'static str,
    goal: &'static str,
    intervals: Vec<[i32; 2]>,
    queries: Vec<i32>,
    /// How many of the queries the peer gets, which is slow where many match.
    peer_queries: usize,
}

fn cases() -> [Case; 3] {
    let mut random = Key::new(8).draws(0);
    let mut draw =
        |count, most| (0..count).map(|_| random.random_range(1..=most)).collect::<Vec<i32>>();
    let between =
        |ends: Vec<i32>| ends.chunks(2).map(|it| [it[0].min(it[1]), it[0].max(it[1])]).collect();
    let narrow = draw(MILLION, AXIS).into_iter().zip(draw(MILLION, 38_000));
    [
        Case {
            name: "5,000 (DS1)",
            goal: "10",
            intervals: between(draw(10_000, 99)),
            queries: draw(200_000, 99),
            peer_queries: 20_000,
        },
        Case {
            name: "1,000,000 wide",
            goal: "500",
            intervals: between(draw(2 * MILLION, AXIS)),
            queries: draw(200_000, AXIS),
            peer_queries: 100,
        },
        Case {
            name: "1,000,000 narrow",
            goal: "0.5",
            intervals: narrow.map(|(low, width)| [low, low + width]).collect(),
            queries: draw(200_000, AXIS),
            peer_queries: 200_000,
        },
    ]
}

/// The width, and then the position. Both sides rank by this one number.
fn rank(position: usize, [low, high]: [i32; 2]) -> u64 {
    ((high - low) as u64) << 32 | position as u64
}

fn entry((position, &ends): (usize, &[i32; 2])) -> (Interval, u64) {
    (Interval::closed(ends[0].into(), ends[1].into()), rank(position, ends))
}

/// The time of one of `count` steps, in microseconds.
fn microseconds(count: usize, work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e6 / count as f64
}

fn time_queries(queries: &[i32], mut search: impl FnMut(i32, &mut Vec<u64>)) -> f64 {
    let mut found = Vec::new();
    let mut rounds = [(); 5].map(|()| {
        microseconds(queries.len(), || {
            for &query in queries {
                search(query, &mut found);
                black_box(&found);
            }
        })
    });
    rounds.sort_by(f64::total_cmp);
    rounds[2]
}

fn compare(Case { name, goal, intervals, queries, peer_queries }: &Case) {
    let mut peer = IntervalMap::new();
    for (position, &ends) in intervals.iter().enumerate() {
        peer.add(ends[0], ends[1], rank(position, ends));
    }
    peer.build();
    let theirs = |query, found: &mut Vec<u64>| {
        found.clear();
        peer.search_values(query, query, found);
        if found.len() > TOP {
            found.select_nth_unstable(TOP);
            found.truncate(TOP);
        }
        found.sort_unstable();
        found.iter_mut().for_each(|rank| *rank &= u64::from(u32::MAX));
    };
    let list: IntervalSkipList<u64> = intervals.iter().enumerate().map(entry).collect();
    let ours = |query: i32, found: &mut Vec<u64>| {
        found.clear();
        let best = list.matches(Point::number(query.into())).take(TOP);
        found.extend(best.map(|handle| handle.position() as u64));
    };
    let [mut expected, mut found] = [Vec::new(), Vec::new()];
    for &query in &queries[..100] {
        theirs(query, &mut expected);
        ours(query, &mut found);
        assert_eq!(found, expected);
    }
    let matches = queries[..1000].iter().map(|&it| peer.count(it, it)).sum::<usize>() / 1000;
    let (theirs, ours) =
        (time_queries(&queries[..*peer_queries], theirs), time_queries(queries, ours));
    println!("| {name} | {matches} | {theirs:.2} | {ours:.2} | {:.1} | {goal} |", theirs / ours);
}

/// Loads in bulk, replaces a fifth, and then builds the same list one by one.
fn change(Case { name, intervals, .. }: &Case) {
    let entries: Vec<_> = intervals.iter().enumerate().map(entry).collect();
    let (loaded, added) = entries.split_at(entries.len() / 5 * 4);
    let load = microseconds(MILLION, || drop(IntervalSkipList::from_iter(entries.iter().copied())));
    let mut list: IntervalSkipList<u64> = loaded.iter().copied().collect();
    let mut handles = Vec::<Handle>::new();
    let insert = microseconds(added.len(), || {
        handles.extend(added.iter().map(|&(interval, rank)| list.insert(interval, rank)));
    });
    let remove = microseconds(added.len(), || {
        handles.iter().for_each(|&handle| assert!(list.remove(handle).is_some()));
    });
    list = IntervalSkipList::default();
    let grow = microseconds(entries.len(), || {
        entries.iter().for_each(|&(interval, rank)| _ = list.insert(interval, rank));
    });
    println!("| {name} | {load:.2} | {insert:.1} | {remove:.1} | {grow:.1} |");
}

fn whole_process(Case { name, intervals, queries, .. }: &Case) {
    let folder = tempfile::tempdir().unwrap();
    let (mut subscriptions, mut events) = (String::from("id,x\n"), String::from("id,x\n"));
    for (id, [low, high]) in intervals.iter().enumerate() {
        writeln!(subscriptions, "{id},{low}..{high}").unwrap();
    }
    queries.iter().take(1000).enumerate().for_each(|(id, x)| writeln!(events, "{id},{x}").unwrap());
    let [subscriptions, events] =
        [("s.csv", subscriptions), ("e.csv", events)].map(|(file, text)| {
            std::fs::write(folder.path().join(file), text).unwrap();
            folder.path().join(file).to_str().unwrap().to_owned()
        });
    let run = process::slackline(&["match", &subscriptions, &events, "--top=10"]);
    assert_eq!(run.answer["events"].as_array().unwrap().len(), 1000);
    println!("| {name} | {:.2} | {:.0} |", run.wall, run.megabytes);
}

/// The CPU time of frames in which the event is dragged over 100,000 subscriptions, without a renderer.
fn window(Case { intervals, .. }: &Case) {
    use egui_kittest::kittest::Queryable;
    use slackline_project::Project;
    use slackline_subscriptions::Subscription;

    let subscription = |id: usize| {
        let ([low, high], [_, most]) = (intervals[2 * id], intervals[2 * id + 1]);
        let when = format!("x: {low}..{high}; y: ..{most}").parse().unwrap();
        Subscription { id: id.to_string().into(), when }
    };
    let mut project = Project::default();
    project.subscriptions.subscribers = (0..100_000).map(subscription).collect();
    let mut user = driver::User::on_project(project);
    user.fill("Event's y", "0");
    let chart = user.window.get_by_role(egui::Role::Figure).rect();
    user.pull(chart.left_center() + egui::vec2(200.0, 0.0), chart.center(), egui::Modifiers::NONE);
    let frame = |step: u8| {
        let to = chart.lerp_inside([f32::from(step) / 200.0, 0.5]);
        user.window.event(egui::Event::PointerMoved(to));
        let started = cpu_time::ThreadTime::now();
        user.window.step();
        started.elapsed().as_secs_f64() * 1e3
    };
    let mut frames: Vec<f64> = (0..200).map(frame).collect();
    frames.sort_by(f64::total_cmp);
    println!(
        "\nA frame of a drag over 100,000: median {:.1} ms, slowest {:.1} ms",
        frames[100], frames[199]
    );
}

pub fn run() {
    let cases = cases();
    // A child's peak memory is never below its parent's, so the processes come first.
    println!("| `match`, 1,000 events | Seconds (goal 3) | MB (goal 500) |\n|---|---|---|");
    cases[1..].iter().for_each(whole_process);
    println!("\n| Intervals | Matches | superintervals, µs | Slackline, µs | Ratio | Goal |");
    println!("|---|---|---|---|---|---|");
    cases.iter().for_each(compare);
    println!("\n| Intervals | Load, s | Insert, µs | Remove, µs | Insert from empty, µs |");
    println!("|---|---|---|---|---|");
    cases[1..].iter().for_each(change);
    window(&cases[1]);
}

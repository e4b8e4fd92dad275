//! Files of every kind and any size, from seeds that nothing else uses.

use std::{fmt::Write, path::Path, sync::Arc};

use rand::RngExt;
use slackline::formats;
use slackline_base::{progress::Progress, random::Key, units::Seconds};
use slackline_petri::{ArcKind, Net, Place, Transition};
use slackline_project::Project;
use slackline_simulation::{queueing::Analysis, simulator::Trace};
use slackline_subscriptions::Subscription;

use crate::support::{Recipe, network, oracle};

const SEED: u64 = 2027;

fn save(path: &Path, project: &Project) {
    formats::save(path, project, None).unwrap();
}

/// With loops, and a deadline that it narrowly misses.
fn late(activities: usize) -> Project {
    let mut project = Recipe { activities, ..Recipe::MIXED }.make(SEED);
    let network = network(&project);
    let time = Analysis::of(&network).case_time(&network, &Progress::default()).unwrap().unwrap();
    project.workflows.update(|_| true, |it| it.deadline = Some(time.quantile(0.8)));
    project
}

pub fn workflow(path: &Path, activities: usize) {
    save(path, &late(activities));
}

/// A workflow, and beside it a log of about so many rows.
pub fn logged(path: &Path, rows: usize) {
    let project = late(20);
    let network = network(&project);
    let per_case: f64 = network.tasks.iter().map(|it| network.steps[it.step].visits).sum();
    let trace =
        Trace::record(&network, (rows as f64 / per_case) as u32, SEED, &Progress::default());
    formats::write_log(&path.with_extension("csv"), &network, &trace.unwrap()).unwrap();
    save(path, &project);
}

/// Every fourth activity is a call, and changes twice while cases run.
pub fn versioned(path: &Path, activities: usize) {
    let mut project = crate::versions::with_calls(late(activities), 4);
    for (position, commit) in project.repository.commits.iter_mut().enumerate().skip(1) {
        Arc::make_mut(commit).at = Some(Seconds(500.0 * position as f64));
    }
    save(path, &project);
}

pub fn pipeline(path: &Path, jobs: usize) {
    let mut project = Project::default();
    project.pipelines.add(oracle::random(SEED, jobs, 3));
    save(path, &project);
}

/// Machines in a line, each with a buffer of two parts before it. Parts go round.
pub fn net(path: &Path, machines: usize) {
    let mut net = Net::default();
    for machine in 0..machines {
        let [parts, room, idle, busy] = [("parts", 0), ("room", 2), ("idle", 1), ("busy", 0)]
            .map(|(name, tokens)| Place::new(format!("{name}{machine}"), "", tokens));
        let is_stocked = machine % 4 == 0;
        net.places.put(Place { tokens: if is_stocked { 2 } else { 0 }, ..parts });
        net.places.put(Place { tokens: if is_stocked { 0 } else { 2 }, ..room });
        [idle, busy].into_iter().for_each(|place| net.places.put(place));
    }
    for (this, next) in (0..machines).map(|it| (it, (it + 1) % machines)) {
        for (name, inputs, outputs) in [
            ("take", [("parts", this), ("idle", this)], [("room", this), ("busy", this)]),
            ("give", [("busy", this), ("room", next)], [("idle", this), ("parts", next)]),
        ] {
            let id = net.transitions.add(Transition::new(format!("{name}{this}"), ""));
            let place = |(name, machine): (&str, usize)| format!("{name}{machine}").into();
            let inputs = inputs.map(|it| [place(it), id.clone()]);
            for [from, to] in inputs.into_iter().chain(outputs.map(|it| [id.clone(), place(it)])) {
                net.arcs.add(slackline_petri::Arc::new(&from, &to, ArcKind::Normal, 1));
            }
        }
    }
    let mut project = Project::default();
    project.nets.add(net);
    save(path, &project);
}

/// Subscriptions on three attributes, and beside them a tenth as many events.
pub fn subscriptions(path: &Path, count: usize) {
    let (mut draws, mut project) = (Key::new(SEED).draws(0), Project::default());
    let mut draw = || [50, 90_000, 40].map(|most| draws.random_range(0..most));
    let subscription = |id: usize| {
        let ([age, pay, city], [years, ..]) = (draw(), draw());
        let when = format!("age: {age}..{}; pay: ..{pay}; city: c{city}", age + years);
        Subscription { id: id.to_string().into(), when: when.parse().unwrap() }
    };
    project.subscriptions.subscribers = (0..count).map(subscription).collect();
    save(path, &project);
    let mut events = "id,age,pay,city\n".to_owned();
    for id in 0..count / 10 {
        let [age, pay, city] = draw();
        writeln!(events, "{id},{age},{pay},c{city}").unwrap();
    }
    std::fs::write(path.with_extension("csv"), events).unwrap();
}

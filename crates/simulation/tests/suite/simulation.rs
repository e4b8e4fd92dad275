//! The simulator, against theory, and its engines against each other.

use slackline_base::{
    problem::Element,
    progress::Progress,
    random::Family,
    units::{PerSecond, Seconds},
};
use slackline_simulation::{
    queueing::Queue,
    simulator::{Engine, Halt, Settings, Trace},
};
use slackline_workflow::Workflow;

use crate::support::*;

fn one_queue(gap: f64, servers: u32, work: f64) -> Drawings {
    Sketch::arriving(exponential(gap))
        .deadline(3.0)
        .station("a", servers, exponential(work))
        .paths("start a end")
}

#[test]
fn a_queue_agrees_with_erlang() {
    for (rate, servers) in [(0.8, 1), (1.5, 2), (4.0, 5), (18.0, 20)] {
        let exact = Queue::new(PerSecond(rate), PerSecond(1.0), servers).unwrap();
        let outcome = simulate(&one_queue(1.0 / rate, servers, 1.0), &runs(16, 100_000)).unwrap();
        assert_agrees(outcome.mean, exact.mean_time().0);
        assert_agrees(outcome.on_time.unwrap(), exact.share_within(Seconds(3.0)).0);
        assert_agrees(outcome.tasks[0].wait.unwrap(), exact.mean_wait().0);
        assert_agrees(outcome.pools[0].queue.unwrap(), rate * exact.mean_wait().0);
        assert_agrees(outcome.pools[0].utilization.unwrap(), rate / f64::from(servers));
    }
}

#[test]
fn the_percentiles_of_one_server_are_exponential() {
    let outcome = simulate(&one_queue(2.0, 1, 1.0), &runs(16, 50_000)).unwrap();
    for (estimate, share) in [(outcome.p50, 0.5f64), (outcome.p90, 0.9), (outcome.p99, 0.99)] {
        assert_agrees(estimate, -2.0 * (1.0 - share).ln());
    }
}

#[test]
fn every_distribution_agrees_with_pollaczek_and_khinchine() {
    for family in Family::ALL {
        let square = match family {
            Family::Fixed => 1.0,
            Family::Exponential => 2.0,
            _ => 1.04,
        };
        let time = family.with(Seconds(1.0), Seconds(0.2));
        let model = Sketch::arriving(exponential(2.0)).station("a", 1, time).paths("start a end");
        assert_agrees(simulate(&model, &runs(16, 20_000)).unwrap().mean, 1.0 + square / 2.0);
    }
}

#[test]
fn a_network_without_blocks_agrees_with_jackson() {
    // Two loops that overlap. The visits are 1.6 to a and 2 to b.
    let model = (Sketch::arriving(exponential(1.0)))
        .station("a", 1, exponential(0.3))
        .station("b", 1, exponential(0.2))
        .paths("start a b x1 0.3 a, x1 0.7 x2 0.2857142857 b, x2 end");
    assert!(network(&model).sources[0].blocks.is_none());
    let time = |visits: f64, work: f64| visits / (1.0 / work - visits);
    assert_agrees(
        simulate(&model, &runs(16, 50_000)).unwrap().mean,
        time(1.6, 0.3) + time(2.0, 0.2),
    );
}

#[test]
fn the_default_interval_covers_a_busy_queue_95_times_in_100() {
    let model = one_queue(1.0, 1, 0.85);
    let covers = |&seed: &u64| {
        let mean = simulate(&model, &Settings { seed, ..Settings::default() }).unwrap().mean;
        (mean.low..=mean.high).contains(&(0.85 / 0.15))
    };
    // Of 200 fair intervals, 180 to 198 cover in all but two runs in a thousand.
    let covered = (0..200).filter(covers).count();
    assert!((180..=198).contains(&covered), "{covered} of 200");
}

#[test]
fn all_three_engines_give_the_same_result() {
    let unstructured = |paths| {
        let sketch = Sketch::arriving(exponential(1.0));
        ["a", "b", "c", "d"]
            .into_iter()
            .fold(sketch, |it, id| it.station(id, 3, exponential(0.7)))
            .paths(paths)
    };
    let mut models = vec![
        unstructured("start p1 a p2 b p4 end, p1 c p3 d p4, p2 p3"),
        unstructured("start p1 a x1 c p2 d p3 end, p1 b x1, p2 p3"),
        unstructured("start p1 a p2 end, p1 b p2, p1 c p2, p1 d p2, p1 p2"),
        unstructured("start p1 a end, p1 b x1 0.5 c end2, x1 d"),
    ];
    models.extend((0..30).map(|seed| {
        Recipe { shared_pools: [0, 0, 9][seed % 3], ..Recipe::MIXED }.make(seed as u64)
    }));
    for (number, model) in models.iter().enumerate() {
        assert_engines_agree(model, &format!("workflow {number}"));
    }
}

#[test]
fn one_seed_gives_one_result_on_any_number_of_threads() {
    let model = Recipe::MIXED.make(4);
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| simulate(&model, &Settings { seed, ..Settings::default() }).unwrap())
    };
    assert_eq!(on(1, 7), on(5, 7));
    assert_ne!(on(2, 7).mean, on(2, 8).mean);
}

#[test]
fn a_change_of_staffing_leaves_the_cases_as_they_were() {
    let lengths = |servers| {
        let trace =
            Trace::record(&network(&one_queue(1.0, servers, 0.9)), 200, 1, &Progress::default())
                .unwrap();
        trace
            .executions
            .iter()
            .map(|it| (it.ready, ((it.end - it.start) * 1e6).round()))
            .collect::<Vec<_>>()
    };
    assert_eq!(lengths(1), lengths(3));
}

#[test]
fn fixed_times_are_worked_out_exactly() {
    let sketch = || {
        Sketch::arriving(exponential(1.0))
            .deadline(0.6)
            .task("a", "", fixed(0.1))
            .task("b", "", fixed(0.2))
            .task("c", "", fixed(0.3))
    };
    for (paths, time, executions) in [
        ("start a b c end", 0.6, 3),
        ("start p1 a b p2 end, p1 c p2", 0.3, 3),
        // A case is done when its last path is.
        ("start p1 a end, p1 b c end2", 0.5, 3),
        // Parallel paths that merge without a join each go on.
        ("start p1 a c end, p1 b c", 0.5, 4),
    ] {
        let outcome =
            simulate(&sketch().paths(paths), &Settings { warmup: Some(0), ..runs(2, 50_000) })
                .unwrap();
        assert!((outcome.p99.value - time).abs() < 1e-9, "{paths}");
        assert_eq!(
            (outcome.on_time.unwrap().value, outcome.executions),
            (1.0, executions * 100_000),
            "{paths}"
        );
    }
}

#[test]
fn two_tokens_of_a_case_draw_apart() {
    let model = Sketch::arriving(exponential(1.0))
        .task("a", "", exponential(1.0))
        .paths("start p x a end, p x");
    // The later of two exponential times.
    assert_agrees(simulate(&model, &runs(8, 20_000)).unwrap().mean, 1.5);
}

#[test]
fn another_workflow_loads_a_shared_pool() {
    let mut model = one_queue(4.0, 1, 1.0);
    let other = one_queue(2.0, 1, 1.0).workflows[0].clone();
    model.workflows.put(Workflow { id: "other".into(), ..other });
    let outcome = simulate(&model, &runs(16, 30_000)).unwrap();
    assert_agrees(outcome.mean, 4.0);
    assert_agrees(outcome.pools[0].utilization.unwrap(), 0.75);
}

#[test]
fn a_single_replication_still_has_an_interval() {
    assert_agrees(simulate(&one_queue(2.0, 1, 1.0), &runs(1, 300_000)).unwrap().mean, 2.0);
}

#[test]
fn an_overloaded_model_ends_with_a_verdict() {
    let model = Sketch::arriving(fixed(1.0)).station("a", 1, fixed(2.0)).paths("start a end");
    assert_eq!(simulate(&model, &Settings::default()), Err(Halt::Overloaded));
    assert_eq!(simulate(&model, &runs(1, 100_000_000)), Err(Halt::Crowded));
    // Case n, from 0, waits n seconds.
    assert_eq!(simulate(&model, &runs(2, 101)).unwrap().mean.value, 52.0);
}

#[test]
fn a_deadlock_that_only_running_shows_names_its_join() {
    let model = Sketch::arriving(exponential(1.0))
        .paths("start p1 x1 0.5 p2 end, x1 end2, p1 x2 0.5 p2, x2 end3");
    for engine in [Engine::Staged, Engine::EventLoop, Engine::Interpreter] {
        let halt = simulate(&model, &Settings { engine, ..Settings::default() });
        assert!(
            matches!(halt, Err(Halt::Impossible(problem)) if problem.element == Element::Node("p2".into()))
        );
    }
}

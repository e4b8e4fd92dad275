//! The formulas, against theory and simulation.

use slackline_base::units::{PerSecond, Seconds};
use slackline_simulation::queueing::{Analysis, Queue};

use crate::support::*;

#[test]
fn a_loop_weighs_as_its_equivalent_sequence() {
    let sketch = || {
        Sketch::arriving(exponential(1.0)).station("a", 1, exponential(0.2)).station(
            "b",
            1,
            exponential(0.1),
        )
    };
    let (_, length) = critical(&sketch().paths("start a b x 0.25 a, x end"));
    assert!((length - (1.0 / (0.75 * 5.0 - 1.0) + 1.0 / (0.75 * 10.0 - 1.0))).abs() < 1e-12);
    // On the way back, b is passed a third of a time for each case.
    let (names, length) = critical(&sketch().paths("start a x 0.25 b a, x end"));
    assert_eq!(names, "a b");
    assert!((length - (1.0 / (0.75 * 5.0 - 1.0) + 1.0 / (3.0 * 10.0 - 1.0))).abs() < 1e-12);
}

#[test]
fn a_graph_without_blocks_has_its_longest_way_as_critical_path() {
    let tasks = [("a", 3.0), ("b", 1.0), ("c", 1.0), ("d", 4.0)];
    let sketch = tasks
        .into_iter()
        .fold(Sketch::arriving(fixed(9.0)), |it, (id, time)| it.task(id, "", fixed(time)));
    assert_eq!(
        critical(&sketch.paths("start p1 a p2 b p4 end, p1 c p3 d p4, p2 p3")),
        ("a d".to_owned(), 7.0)
    );
}

#[test]
fn random_nested_workflows_have_blocks_and_the_visits_that_simulation_counts() {
    for seed in 0..25 {
        let model = Recipe::MIXED.make(seed);
        let network = network(&model);
        assert!(network.sources[0].blocks.is_some(), "seed {seed}");
        let outcome = simulate(&model, &runs(8, 20_000)).unwrap();
        for (load, simulated) in Analysis::of(&network).pools.iter().zip(&outcome.pools) {
            let simulated = simulated.utilization.unwrap();
            assert!(
                (load.utilization - simulated.value).abs() < 3.5 * simulated.margin(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn nesting_has_no_depth_limit() {
    let depth = 5000;
    let inward: String = (0..depth).map(|level| format!("pa{level} ")).collect();
    let outward: String = (0..depth).rev().map(|level| format!("pb{level} ")).collect();
    let skips: String = (0..depth).map(|level| format!(", pa{level} pb{level}")).collect();
    let model = Sketch::arriving(fixed(9.0))
        .task("a", "", fixed(2.0))
        .paths(&format!("start {inward} a {outward} end{skips}"));
    assert!(network(&model).sources[0].blocks.is_some());
    assert_eq!(critical(&model), ("a".to_owned(), 2.0));
    assert_eq!(simulate(&model, &runs(2, 10)).unwrap().mean.value, 2.0);
}

#[test]
fn other_distributions_are_corrected_for_and_said_so() {
    let model = Sketch::arriving(exponential(1.0)).station("a", 1, fixed(0.8)).paths("start a end");
    let analysis = Analysis::of(&network(&model));
    // Pollaczek and Khinchine: half the wait of exponential work.
    assert!((analysis.tasks[0].wait.unwrap().0 - 1.6).abs() < 1e-9);
    assert!(analysis.caveats[0].contains("not exponential at \"a\""));
}

#[test]
fn an_overloaded_pool_is_named_with_the_servers_it_needs() {
    let sketch =
        Sketch::arriving(exponential(0.1)).pool("desk", 3).task("a", "desk", exponential(0.1));
    let network = network(&sketch.task("b", "desk", exponential(0.2)).paths("start a b end"));
    let analysis = Analysis::of(&network);
    assert!(
        analysis.critical_path.is_none()
            && analysis.case_time(&network, &Default::default()) == Ok(None)
    );
    assert_eq!(
        analysis.overloads(&network)[0].message,
        "Pool \"desk\" is overloaded at 100%. It has 3 servers and needs at least 4."
    );
}

#[test]
fn the_folded_distribution_is_right_where_theory_is_exact() {
    let sketch = || {
        Sketch::arriving(exponential(1.0)).task("a", "", exponential(1.0)).task(
            "b",
            "",
            exponential(1.0),
        )
    };
    let erlang = Queue::new(PerSecond(1.0), PerSecond(0.4), 3).unwrap();
    let cases: [(Drawings, &dyn Fn(f64) -> f64); 5] = [
        (sketch().paths("start a b end"), &|t| 1.0 - (-t).exp() * (1.0 + t)),
        (sketch().paths("start p1 a p2 end, p1 b p2"), &|t| (1.0 - (-t).exp()).powi(2)),
        (sketch().paths("start x 0.3 a end, x end"), &|t| 1.0 - 0.3 * (-t).exp()),
        (sketch().paths("start a x 0.8 a, x end"), &|t| 1.0 - (-0.2 * t).exp()),
        (sketch().station("c", 3, exponential(2.5)).paths("start c end"), &|t| {
            erlang.share_within(Seconds(t)).0
        }),
    ];
    for (number, (model, exact)) in cases.into_iter().enumerate() {
        let network = network(&model);
        let folded =
            Analysis::of(&network).case_time(&network, &Default::default()).unwrap().unwrap();
        for time in [1.0, 2.5, 6.0] {
            assert!(
                (folded.share_within(Seconds(time)).0 - exact(time)).abs() < 2e-3,
                "case {number} at {time}"
            );
        }
        assert!((exact(folded.quantile(0.9).0) - 0.9).abs() < 2e-3, "case {number}");
    }
}

#[test]
fn short_times_keep_their_shape_beside_a_rare_long_one() {
    let (day, long) = (86_400.0, |t: f64| 1.0 - (-t / 86_400.0).exp());
    let cases: [(&str, &dyn Fn(f64) -> f64); 3] = [
        ("start x 0.97 a end, x c end", &|t| 0.97 * (1.0 - (-t).exp()) + 0.03 * long(t)),
        ("start b x 0.97 a end, x c end", &|t| {
            0.97 * (1.0 - (-t).exp() * (1.0 + t)) + 0.03 * long(t)
        }),
        ("start x 0.97 a x2 0.5 a, x2 end, x c end", &|t| {
            0.97 * (1.0 - (-0.5 * t).exp()) + 0.03 * long(t)
        }),
    ];
    for (paths, exact) in cases {
        let sketch = Sketch::arriving(exponential(1.0)).task("c", "", exponential(day));
        let sketch = sketch.task("a", "", exponential(1.0)).task("b", "", exponential(1.0));
        let network = network(&sketch.paths(paths));
        let folded =
            Analysis::of(&network).case_time(&network, &Default::default()).unwrap().unwrap();
        for time in [0.5, 5.0, 600.0, day] {
            assert!(
                (folded.share_within(Seconds(time)).0 - exact(time)).abs() < 2e-3,
                "{paths} at {time}"
            );
        }
        for share in [0.5, 0.9, 0.99] {
            assert!((exact(folded.quantile(share).0) - share).abs() < 2e-3, "{paths} for {share}");
        }
    }
}

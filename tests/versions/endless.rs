use slackline_base::units::Seconds;
use slackline_project::Project;
use slackline_simulation::simulator::{Engine, Settings};
use slackline_workflow::Endless;

use crate::support::{Sketch, assert_agrees, exponential, fixed, shapes::messages, simulate};

/// Declares the flow into `to` that comes last endless.
fn endless(mut project: Project, to: &str, cases: u32, horizon: f64) -> Project {
    project.workflows.update(
        |_| true,
        |workflow| {
            let flow = workflow.flows.iter().rfind(|it| it.to.as_str() == to).unwrap().id.clone();
            workflow.flows.get_mut(&flow).unwrap().endless =
                Some(Endless { cases, horizon: Seconds(horizon) });
        },
    );
    project
}

#[test]
fn rounds_agree_with_mean_value_analysis_of_a_closed_network() {
    let (cases, work, pause) = (5, 1.0, 4.0);
    let sketch = Sketch::arriving(fixed(0.01)).station("a", 1, exponential(work)).task(
        "b",
        "",
        exponential(pause),
    );
    let project = endless(sketch.paths("start x a b x"), "x", cases, 4000.0);
    let (mut queue, mut round) = (0.0, 0.0);
    for population in 1..=cases {
        let stay = work * (1.0 + queue);
        round = stay + pause;
        queue = f64::from(population) / round * stay;
    }
    for engine in [Engine::Staged, Engine::Interpreter] {
        let outcome =
            simulate(&project, &Settings { engine, replications: Some(12), ..Settings::default() })
                .unwrap();
        assert_agrees(outcome.mean, round);
        assert_agrees(outcome.pools[0].utilization.unwrap(), f64::from(cases) / round * work);
    }
}

#[test]
fn a_case_stops_at_the_end_of_the_round_that_passes_the_horizon() {
    let sketch = Sketch::arriving(fixed(1.0)).deadline(3.0).task("a", "", fixed(3.0));
    let outcome =
        simulate(&endless(sketch.paths("start x a x"), "x", 1, 30.0), &Settings::default())
            .unwrap();
    assert_eq!((outcome.laps / outcome.replications, outcome.on_time.unwrap().value), (10, 1.0));
    assert!(outcome.method().contains("10 rounds"));
}

#[test]
fn a_loop_that_cannot_be_run_says_why() {
    let looped =
        |time| Sketch::arriving(fixed(1.0)).task("a", "", fixed(time)).paths("start x a x");
    assert!(messages(&looped(1.0)).contains("never finish"));
    for (project, words) in [
        (endless(looped(0.0), "x", 1, 9.0), "takes no time"),
        (endless(looped(1e-3), "x", 1, 1e9), "over 100,000,000 steps"),
        (endless(looped(1.0), "x", 0, 9.0), "1 to 1,000,000 cases"),
        (
            endless(Sketch::arriving(fixed(1.0)).paths("start x end"), "end", 1, 9.0),
            "closes no loop",
        ),
    ] {
        assert!(messages(&project).contains(words), "{}", messages(&project));
    }
}

#[test]
fn an_endless_workflow_loads_the_pool_that_another_shares_with_it() {
    let sketch = Sketch::arriving(fixed(1.0)).station("a", 9, fixed(1.0)).task("b", "", fixed(1.0));
    let looping = endless(sketch.paths("start x a b x"), "x", 4, 50.0).workflows[0].clone();
    let mut project =
        Sketch::arriving(exponential(1.0)).station("a", 9, fixed(1.0)).paths("start a end");
    project.workflows.add(looping);
    // Its own cases keep one server busy, and four that work half of the time keep two.
    let outcome = simulate(&project, &crate::support::runs(8, 2000)).unwrap();
    assert_agrees(outcome.pools[0].utilization.unwrap(), 3.0 / 9.0);
}

#[test]
fn a_trace_has_the_declared_cases_and_about_as_many_rounds_as_were_asked_for() {
    let project = endless(
        Sketch::arriving(fixed(1.0)).task("a", "", fixed(1.0)).paths("start x a x"),
        "x",
        2,
        1e6,
    );
    let trace = slackline_simulation::simulator::Trace::record(
        &crate::support::network(&project),
        1000,
        1,
        &Default::default(),
    )
    .unwrap();
    assert!(trace.executions.iter().all(|it| it.case < 2));
    assert!((500..2000).contains(&trace.executions.len()), "{}", trace.executions.len());
}

//! Whether a pool keeps up, against theory, in models whose load is near 100%.

use rand::RngExt;
use slackline_base::{
    calendar::{Calendar, DAY},
    random::{Distribution, Key},
    units::Share,
};
use slackline_simulation::{network::Boundary, simulator::Settings};
use slackline_workflow::{Activity, Alternative, Kind};

use crate::support::*;

fn overloaded(model: &Drawings) -> Vec<String> {
    let pools = network(model).pools.into_iter().zip(loads(model).pools);
    pools.filter(|(_, load)| load.is_overloaded()).map(|(pool, _)| pool.label()).collect()
}

fn timer(on: &str, interrupts: bool, probability: f64, after: f64) -> Kind {
    let (probability, after) = (Share(probability), Some(fixed(after)));
    Kind::Boundary(Boundary { on: on.into(), interrupts, probability, after })
}

fn either(options: [(&str, Distribution); 2]) -> Kind {
    let options = options.map(|(pool, time)| Alternative { pool: pool.into(), time });
    Kind::Activity(Activity::by(options, fixed(0.0)))
}

fn urgent(pool: &str, time: Distribution) -> Kind {
    Kind::Activity(Activity { pool: Some(pool.into()), priority: 1, ..Activity::new(time) })
}

/// Models with a case a second, in which the pool "desk" must do `load` times what it can.
fn models(load: f64, servers: u32, odds: f64) -> Vec<(&'static str, Drawings)> {
    let work = load * f64::from(servers);
    let desk =
        |mean: f64| Sketch::arriving(exponential(1.0)).station("desk", servers, exponential(mean));
    let after_a_timeout = |sketch: Sketch| {
        // The work is cut off with the chance `odds`.
        sketch.task("try", "", exponential(1.0)).node("late", timer("try", true, 1.0, -odds.ln()))
    };
    let mut in_shifts =
        after_a_timeout(desk(1000.0 * work / odds / 3.0)).paths("start try end, late desk end2");
    let hours = vec!["Mon-Sun 09:00-17:00".parse().unwrap()];
    let calendar = in_shifts.calendars.add(Calendar { hours, ..Calendar::default() });
    in_shifts.pools.update(|_| true, |pool| pool.calendar = Some(calendar.clone()));
    in_shifts.workflows.update(|_| true, |it| it.arrivals.every = exponential(1000.0));
    vec![
        (
            "a long delay and a terminate end",
            desk(work)
                .node("wait", Kind::Delay(fixed(DAY)))
                .node("stop", Kind::Terminate)
                .paths("start desk wait stop"),
        ),
        (
            "a time-out further on",
            after_a_timeout(desk(work)).paths("start desk try end, late end2"),
        ),
        (
            "a reminder on the work itself",
            desk(work)
                .node("remind", timer("desk", false, 1.0, 5.0))
                .paths("start desk end, remind end2"),
        ),
        (
            "work that follows a time-out",
            after_a_timeout(desk(work / odds)).paths("start try end, late desk end2"),
        ),
        (
            "only some cases give up",
            desk(work / odds)
                .node("leave", timer("desk", true, 1.0 - odds, 20.0))
                .paths("start desk end, leave end2"),
        ),
        (
            "a terminate end after a join",
            desk(work)
                .task("aside", "", fixed(1.0))
                .node("stop", Kind::Terminate)
                .paths("start p1 desk p2 stop, p1 aside p2"),
        ),
        (
            "urgent work goes first",
            desk(work * odds)
                .node("rush", urgent("desk", exponential(work * (1.0 - odds))))
                .paths("start rush desk end"),
        ),
        (
            "a helper at half the speed",
            Sketch::arriving(exponential(1.0))
                .pool("desk", servers)
                .pool("helper", 2)
                .node(
                    "a",
                    either([
                        ("desk", exponential(work + load)),
                        ("helper", exponential(2.0 * (work + load))),
                    ]),
                )
                .paths("start a end"),
        ),
        (
            "a helper, after a time-out",
            after_a_timeout(Sketch::arriving(exponential(1.0)))
                .pool("desk", servers)
                .pool("helper", 1)
                .node(
                    "a",
                    either(
                        ["desk", "helper"].map(|pool| (pool, exponential((work + load) / odds))),
                    ),
                )
                .paths("start try end, late a end2"),
        ),
        ("working hours, after a time-out", in_shifts),
    ]
}

#[test]
fn a_pool_is_overloaded_when_the_work_that_it_must_do_exceeds_its_time() {
    for seed in 0..4 {
        let mut draws = Key::new(seed).draws(0);
        let (servers, odds) = (draws.random_range(1..8), draws.random_range(0.3..0.8));
        let margin = draws.random_range(0.015..0.04);
        for load in [1.0 - margin, 1.0 + margin] {
            for (name, model) in models(load, servers, odds) {
                let found = overloaded(&model).contains(&"desk".to_owned());
                assert_eq!(
                    found,
                    load > 1.0,
                    "{name}: load {load}, {servers} servers, odds {odds}"
                );
            }
        }
    }
}

#[test]
fn only_the_pool_that_falls_behind_is_named() {
    // Callers keep the line full, and those who hang up bring the office twice what it can do.
    let sketch = Sketch::arriving(exponential(1.0))
        .station("line", 1, exponential(5.0))
        .station("office", 1, exponential(2.5))
        .node("leave", timer("line", true, 1.0, 20.0));
    assert_eq!(overloaded(&sketch.paths("start line end, leave office end2")), ["office"]);
}

#[test]
fn callers_who_hang_up_and_call_again_overload_their_pool() {
    for time in [exponential(1.2), fixed(1.2)] {
        let sketch = Sketch::arriving(exponential(1.0))
            .station("line", 1, time)
            .node("leave", timer("line", true, 1.0, 20.0));
        assert_eq!(overloaded(&sketch.paths("start x line end, leave x")), ["line"]);
    }
}

#[test]
fn work_that_urgent_callers_starve_is_overloaded() {
    let calls = Sketch::arriving(exponential(1.0))
        .node("call", urgent("desk", exponential(5.0)))
        .node("leave", timer("call", true, 1.0, 100.0))
        .paths("start call end, leave end2");
    let mut model =
        Sketch::arriving(exponential(10.0)).station("desk", 1, fixed(1.0)).paths("start desk end");
    model
        .workflows
        .put(slackline_workflow::Workflow { id: "calls".into(), ..calls.workflows[0].clone() });
    assert_eq!(overloaded(&model), ["desk"]);
}

#[test]
fn a_queue_that_creeps_up_to_its_time_out_is_given_time_to_get_there() {
    // At 103% the wait grows by 0.03 s a second, and then stays near the time-out of 1000 s.
    let sketch = Sketch::arriving(exponential(1.0))
        .deadline(500.0)
        .station("desk", 1, exponential(1.03))
        .node("leave", timer("desk", true, 1.0, 1000.0));
    let settings = Settings { replications: Some(4), ..Settings::default() };
    let outcome = simulate(&sketch.paths("start desk end, leave end2"), &settings).unwrap();
    assert!(outcome.on_time.unwrap().value < 0.01, "{:?}", outcome.on_time);
}

#[test]
fn work_that_an_uncaught_error_never_reaches_is_no_load() {
    // Half of the cases end within the sub-process, so the desk is 75% busy and not 150%.
    let mut model = Sketch::arriving(exponential(1.0))
        .station("desk", 1, exponential(1.5))
        .node("check", Kind::SubProcess)
        .node("fault", Kind::Terminate)
        .paths("start check desk end, start2 x 0.5 fault, x end2");
    let change = |workflow: &mut slackline_workflow::Workflow| {
        let is_inner = |id: &str| ["start2", "x", "fault", "end2"].contains(&id);
        workflow.nodes.update(|it| is_inner(it.id.as_str()), |it| it.within = Some("check".into()));
        workflow.nodes.update(|it| it.id == "fault".into(), |it| it.style = "error".into());
    };
    model.workflows.update(|_| true, change);
    let load = &loads(&model).pools[0];
    assert!(!load.is_overloaded() && (load.utilization - 0.75).abs() < 0.02, "{load:?}");
}

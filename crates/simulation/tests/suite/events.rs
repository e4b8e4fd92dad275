//! Events, scopes and the gateways that depend on them, on fixed times that can be added by hand.

use slackline_base::units::Share;
use slackline_simulation::network::Boundary;
use slackline_workflow::Kind;

use crate::support::*;

/// With activities a, b and c of 1, 2 and 4 seconds.
fn sketch() -> Sketch {
    Sketch::arriving(fixed(50.0)).task("a", "", fixed(1.0)).task("b", "", fixed(2.0)).task(
        "c",
        "",
        fixed(4.0),
    )
}

fn boundary(on: &str, interrupts: bool, probability: f64, after: Option<f64>) -> Kind {
    Kind::Boundary(Boundary {
        on: on.into(),
        interrupts,
        probability: Share(probability),
        after: after.map(fixed),
    })
}

fn within(mut model: Drawings, scope: &str, nodes: &str) -> Drawings {
    let inside = |node: &slackline_workflow::Node| nodes.split(' ').any(|id| node.id == id.into());
    model
        .workflows
        .update(|_| true, |it| it.nodes.update(inside, |node| node.within = Some(scope.into())));
    model
}

#[test]
fn each_construct_takes_the_time_it_should() {
    let sub = || sketch().node("sub", Kind::SubProcess);
    let either = || sketch().node("i1", Kind::Inclusive).node("i2", Kind::Inclusive);
    let race = sketch()
        .node("g", Kind::EventBased)
        .node("d1", Kind::Delay(exponential(1.0)))
        .node("d2", Kind::Delay(exponential(0.5)));
    let calls = sketch()
        .node("lib", Kind::Process)
        .node("k1", Kind::Call("lib".into()))
        .node("k2", Kind::Call("lib".into()));
    let raised =
        sub().node("t", boundary("sub", true, 0.0, None)).node("fail", Kind::Raise("t".into()));
    let pools = sketch()
        .node("one", Kind::Process)
        .node("two", Kind::Process)
        .node("stop", Kind::Terminate);
    for (name, model, mean) in [
        ("several starts", sketch().paths("start1 a end, start2 b end"), 1.5),
        ("terminate", sketch().node("stop", Kind::Terminate).paths("start p a stop, p c end"), 1.0),
        (
            "link",
            sketch()
                .node("m", Kind::Milestone)
                .node("j", Kind::Jump("m".into()))
                .paths("start a j, m b end"),
            3.0,
        ),
        // Both a quarter of the time, and else either alike. Then c, once.
        (
            "inclusive",
            either().paths("start i1 0.5 a i2 c end, i1 0.5 b i2"),
            0.375 * 1.0 + 0.625 * 2.0 + 4.0,
        ),
        (
            "inclusive join that a path leaves",
            either().paths("start p a i2 c end, p b x 0.5 i2, x end2"),
            6.0,
        ),
        // The first of two exponential times, and a third of the time the way with a.
        ("event-based", race.paths("start g d1 a end, g d2 end"), 2.0 / 3.0),
        (
            "sub-process",
            within(
                sub().paths("start sub c end, start2 p a end2, p b end3"),
                "sub",
                "start2 p a b end2 end3",
            ),
            6.0,
        ),
        ("one without a start", within(sub().paths("start sub c end"), "sub", "a b"), 6.0),
        ("an empty one", sub().paths("start sub c end"), 4.0),
        (
            "terminate within one",
            within(
                sub().node("stop", Kind::Terminate).paths("start sub b end, start2 p a stop, p c"),
                "sub",
                "start2 p a c stop",
            ),
            3.0,
        ),
        (
            "calls",
            within(calls.paths("start k1 k2 end, start2 b end2"), "lib", "start2 b end2"),
            4.0,
        ),
        (
            "interrupting timer",
            sketch().node("t", boundary("c", true, 1.0, Some(1.5))).paths("start c end, t a end"),
            2.5,
        ),
        (
            "timer that is just too late",
            sketch().node("t", boundary("b", true, 1.0, Some(2.0))).paths("start b end, t c end"),
            2.0,
        ),
        (
            "timer that does not interrupt",
            sketch()
                .node("t", boundary("b", false, 1.0, Some(0.5)))
                .paths("start b c end, t a end"),
            6.0,
        ),
        (
            "error as work ends",
            sketch().node("t", boundary("a", true, 0.25, None)).paths("start a b end, t c end"),
            3.5,
        ),
        (
            "timer on a sub-process",
            within(
                sub()
                    .node("t", boundary("sub", true, 1.0, Some(3.0)))
                    .paths("start sub end, t a end"),
                "sub",
                "c",
            ),
            4.0,
        ),
        (
            "thrown error",
            within(
                raised.paths("start sub end, t b end, start2 p a fail, p c"),
                "sub",
                "start2 p a c fail",
            ),
            3.0,
        ),
        (
            "two processes",
            within(
                within(pools.paths("start1 a stop, start2 c end"), "one", "start1 a stop"),
                "two",
                "start2 c end",
            ),
            4.0,
        ),
        // Each of the two tokens from a needs its own from the other side, so b and c both count.
        (
            "join per flow",
            sub().paths("start p0 sub p1 x1 p2 end, p1 a x1, p0 p3 b x2 p2, p3 c x2"),
            4.0,
        ),
    ] {
        let got = simulate(&model, &runs(8, 3000)).unwrap().mean;
        assert!(
            (got.value - mean).abs() <= 2.0 * got.margin() + 1e-9 && got.margin() < 0.04,
            "{name}: {got:?}"
        );
    }
}

#[test]
fn an_interrupted_job_frees_its_server_and_keeps_a_full_pool_stable() {
    // Twice the work that one server can do, but every case gives up after three seconds.
    let sketch = Sketch::arriving(fixed(1.0))
        .station("a", 1, fixed(2.0))
        .node("t", boundary("a", true, 1.0, Some(3.0)));
    let outcome = simulate(&sketch.paths("start a end, t end"), &runs(2, 2000)).unwrap();
    assert!(outcome.plan.stable);
    assert_agrees(outcome.mean, 3.0);
    assert_agrees(outcome.tasks[0].work.unwrap(), 1.0);
}

//! From spans to the paper's replies, requests and times.

use rand::RngExt;
use serde_json::json;
use slackline_base::{random::Key, units::Seconds};
use slackline_traces::load::{Assessment, Deployment, SpanCensus, Timeline, Traced};

use super::fixtures::{
    assert_near, delayed, jaeger, measure, protobuf, read, trace, usage, zipkin,
};

/// Replies, requests, and milliseconds of processing and self time.
fn figures(deployment: &Deployment, name: &str) -> [f64; 4] {
    let it = usage(deployment, name);
    [it.replies, it.requests, it.processing * 1e3, it.self_time * 1e3]
}

#[test]
fn each_kind_of_span_counts_as_the_rules_say() {
    let root = "1 0 web@a server 0 100";
    for (rest, web, cart) in [
        // Overlapping waits count once, and one that outlasts the reply is clipped.
        (
            "2 1 web@a client 10 40; 3 1 web@a client 30 50; 4 1 web@a client 90 130; 5 2 cart@b server 15 35",
            [1, 3, 100, 50],
            [1, 0, 20, 20],
        ),
        // Internal and nested server spans are passed through, and a client within a client is one request.
        (
            "2 1 web@a server 5 95; 3 2 web@a client 10 40; 4 3 web@a client 12 38; 5 4 cart@b server 15 35",
            [1, 1, 100, 70],
            [1, 0, 20, 20],
        ),
        // With no client span, the callee's own span is the wait.
        ("2 1 cart@b internal 20 45", [1, 1, 100, 75], [1, 0, 25, 25]),
        // Two server spans of one call are one reply, with the waits of both.
        (
            "2 1 web@a client 10 60; 3 2 cart@b server 12 50; 4 2 cart@b server 14 55; 5 4 cart@b client 20 40",
            [1, 1, 100, 50],
            [1, 1, 43, 23],
        ),
        // A retry is two.
        (
            "2 1 web@a client 10 60; 3 2 cart@b server 12 20; 4 2 cart@b server 30 55",
            [1, 1, 100, 50],
            [2, 0, 33, 33],
        ),
        // Nobody waits for a message, and its reply lasts as long as its handler.
        (
            "2 1 web@a producer 10 12; 3 2 cart@b consumer 50 51; 4 3 cart@b internal 51 300",
            [1, 1, 100, 100],
            [1, 0, 250, 250],
        ),
    ] {
        let deployment = measure(&format!("{root}; {rest}"));
        assert_near(figures(&deployment, "web"), web.map(f64::from));
        assert_near(figures(&deployment, "cart"), cart.map(f64::from));
    }
}

#[test]
fn self_time_is_every_millisecond_that_no_wait_covers() {
    for seed in 0..200 {
        let mut draws = Key::new(seed).draws(0);
        let waits: Vec<[u64; 2]> = (0..draws.random_range(0..8))
            .map(|_| (draws.random_range(0..130), draws.random_range(0..40)))
            .map(|(start, length)| [start, start + length])
            .collect();
        let clients = (2..)
            .zip(&waits)
            .map(|(id, [start, end])| format!("; {id} 1 web@a client {start} {end}"));
        let deployment =
            measure(&format!("1 0 web@a server 20 120{}", clients.collect::<String>()));
        let free =
            (20..120).filter(|at| !waits.iter().any(|&[start, end]| (start..end).contains(at)));
        assert_near([figures(&deployment, "web")[3]], [free.count() as f64]);
    }
}

#[test]
fn a_skewed_clock_changes_no_figure_and_is_counted() {
    let with_offset = |offset: u64| {
        let (start, end) = (14 + offset, 34 + offset);
        measure(&format!(
            "1 0 web@a server 0 100; 2 1 web@a client 10 40; 3 2 cart@b server {start} {end}"
        ))
    };
    let (exact, skewed) = (with_offset(0), with_offset(5000));
    assert_eq!((&exact.objects, &exact.links), (&skewed.objects, &skewed.links));
    assert_eq!(exact.links[0].propagation, Some(Seconds(0.005)));
    assert_eq!([exact, skewed].map(|it| it.census.unwrap().skewed), [0, 1]);
}

#[test]
fn oddities_are_handled_and_counted() {
    let deployment = measure(
        "1 0 web@a server 0 100; 1 0 web@a server 0 900; 2 1 web@a client 10 20; 3 2 cart server 10 50
         4 99 pay@b server 0 7; 5 1 web@a internal 9 8; 0 1 web@a internal 1 2",
    );
    let found = SpanCensus {
        duplicates: 1,
        rejected: 2,
        missing_parents: 1,
        unknown_hosts: 1,
        ..SpanCensus::default()
    };
    let census = SpanCensus { spans: 7, traces: 1, skewed: 1, negative_propagation: 1, ..found };
    assert_eq!(deployment.census, Some(census));
    assert_eq!(census.notes().len(), 6);
    assert_near(figures(&deployment, "web"), [1.0, 1.0, 100.0, 90.0]);
    assert_near(figures(&deployment, "pay"), [1.0, 0.0, 7.0, 7.0]);
    let links: Vec<_> =
        deployment.links.iter().map(|it| (it.to.as_str(), it.propagation)).collect();
    assert_eq!(links, [("cart (assumed)", Some(Seconds(0.0)))]);
}

#[test]
fn parents_in_a_circle_and_very_deep_traces_end() {
    let circle = measure(
        "1 2 web@a server 0 9; 2 1 cart@b server 0 9; 3 4 web@a internal 0 9; 4 3 web@a internal 0 9; 5 5 pay@a server 0 9",
    );
    assert_eq!(["web", "cart", "pay"].map(|it| usage(&circle, it).replies), [1.0; 3]);
    let chain: String =
        (1..20_000).map(|id| format!("{id} {} web@a internal 0 9\n", id - 1)).collect();
    assert_near(
        figures(&measure(&(chain + "20000 19999 web@a client 2 5")), "web"),
        [1.0, 1.0, 9.0, 6.0],
    );
}

#[test]
fn a_call_that_nobody_answers_goes_to_an_external_object_with_no_load() {
    let deployment = measure("1 0 web@a server 0 100; 2 1 web@a client 10 40");
    let copies = Assessment::of(&deployment).loads.copies;
    assert_eq!(
        (deployment.objects[1].label(), copies[1].node, copies[1].load),
        ("db".into(), None, 0.0)
    );
    assert_eq!(deployment.calls[0].wait, Some(Seconds(0.03)));
}

#[test]
fn zipkin_halves_share_an_id_and_a_span_may_have_no_length() {
    let lines = trace(
        1,
        "1 0 web@a server 0 100; 2 1 web@a client 10 60; 2 1 cart@b server 14 54
         3 2 cart@b client 20 30; 4 0 pay@b server 0 5",
    );
    let mut spans = zipkin(&lines);
    (spans[2]["shared"], spans[4]["duration"]) = (json!(true), json!(null));
    let deployment = read(spans.to_string());
    assert_near(figures(&deployment, "web"), [1.0, 1.0, 100.0, 50.0]);
    assert_near(figures(&deployment, "cart"), [1.0, 1.0, 40.0, 30.0]);
    assert_near(figures(&deployment, "pay"), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(
        (deployment.links[0].propagation, deployment.census.unwrap().untimed),
        (Some(Seconds(0.005)), 1)
    );
}

#[test]
fn jaeger_does_not_wait_for_what_only_follows_and_may_give_an_address_as_a_number() {
    let mut document = jaeger(&trace(1, "1 0 web@a server 0 100; 2 1 cart server 20 60"));
    document["data"][0]["spans"][1]["references"][0]["refType"] = json!("FOLLOWS_FROM");
    document["data"][0]["processes"]["pcart"]["tags"] =
        json!([{ "key": "ip", "value": -1062731519 }]);
    let deployment = read(document.to_string());
    assert_near(figures(&deployment, "web"), [1.0, 1.0, 100.0, 100.0]);
    assert_eq!(deployment.links[0].to.as_str(), "192.168.1.1");
}

#[test]
fn a_range_counts_whole_traces_by_their_start_and_the_timeline_shows_the_rush() {
    let starts = (0..100).map(|it| it * 100).chain((0..301).map(|it| 10_000 + it * 100 / 3));
    let one = |number| {
        trace(number, "1 0 web@a server 0 900; 2 1 web@a client 800 850; 3 2 cart@b server 810 840")
    };
    let whole = read(protobuf(&Vec::from_iter(
        (1..).zip(starts).flat_map(|(it, at)| delayed(one(it), at)),
    )));
    assert_eq!(whole.period, Seconds(20.0));

    let recording = whole.traced.clone().unwrap().recording;
    let timeline = Timeline::of(&recording, &whole);
    let early =
        Traced { recording, range: Some(timeline.range([Seconds(2.0), Seconds(5.0)])) }.measure();
    assert_eq!((usage(&early, "cart").replies, early.period), (30.0, Seconds(3.0)));

    let (web, load) = (&timeline.objects[1], Assessment::of(&whole).loads.nodes[0].load as f32);
    let mean = |line: &[f32]| line.iter().sum::<f32>() / line.len() as f32;
    assert!((mean(&web[web.len() - 6..]) / mean(&web[..6]) - 3.0).abs() < 0.1, "{web:?}");
    assert!((mean(&timeline.nodes[0]) / load - 1.0).abs() < 0.03);
}

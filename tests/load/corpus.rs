//! Public recordings, against counts and times that were worked out apart from this program.

use std::path::PathBuf;

use serde_json::json;
use slackline::formats;
use slackline_base::progress::Progress;
use slackline_project::Project;
use slackline_traces::load::{Assessment, Deployment};

use super::fixtures::usage;
use crate::support::{corpus, open_project, reopened};

fn path(name: &str) -> PathBuf {
    corpus("traces").join(name)
}

fn open(name: &str) -> Deployment {
    open_project(&path(name)).deployments[0].clone()
}

#[test]
#[ignore = "needs the public traces"]
fn every_recording_is_counted_drawn_saved_and_modelled() {
    let table = std::fs::read_to_string(path("expected.csv")).unwrap();
    let rows: Vec<Vec<&str>> =
        table.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.len(), 15);
    for row in rows {
        let expected = ["spans", "traces", "services"]
            .into_iter()
            .zip(row[1..].iter().map(|it| json!(it.parse::<u64>().unwrap())));
        assert_eq!(formats::counts(&path(row[0])).unwrap(), Vec::from_iter(expected), "{}", row[0]);
        let deployment = open(row[0]);
        assert!(deployment.plan(2, &Progress::default()).is_ok());
        assert_eq!(
            slackline_traces::diagram::diagram(&deployment).figures.len(),
            deployment.nodes.len() + deployment.objects.len()
        );
        for (service, name) in deployment.entries().iter().take(3) {
            let made =
                deployment.traced.as_ref().unwrap().model(service, name, &Default::default());
            let projects = made.into_iter().map(|it| Project::of(it.workflow, it.pools));
            projects.for_each(|it| {
                assert!(it.lower(&it.workflows[0]).into_result().is_ok(), "{} {name}", row[0])
            });
        }
        let mut project = Project::default();
        project.deployments.put(Deployment { traced: None, ..deployment });
        assert_eq!(reopened(&project), project);
    }
}

/// Replies, requests, and seconds of processing and self time.
fn check(deployment: &Deployment, services: [(&str, [f64; 4]); 5]) {
    for (name, expected) in services {
        let it = usage(deployment, name);
        let got = [it.replies, it.requests, it.processing, it.self_time];
        assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{name}: {got:?}");
    }
}

/// The requests of a link, and its mean propagation in nanoseconds.
fn link(deployment: &Deployment, ends: [&str; 2]) -> [f64; 2] {
    let ends = ends
        .map(|start| deployment.nodes.iter().position(|it| it.label().starts_with(start)).unwrap());
    let link = *Assessment::of(deployment).loads.link(ends.map(Into::into)).unwrap();
    [link.requests, (link.propagation.unwrap().0 * 1e9).round()]
}

#[test]
#[ignore = "needs the public traces"]
fn the_boutique_the_hotel_and_the_skewed_trace_have_their_known_times() {
    let boutique = open("otlp/online-boutique-120s.pb.gz");
    check(
        &boutique,
        [
            ("frontend", [1339.0, 13028.0, 478.615137, 1.072834]),
            ("cartservice", [1298.0, 2299.0, 335.900585, 9.147299]),
            ("checkoutservice", [70.0, 630.0, 135.077044, 83.792085]),
            ("paymentservice", [202.0, 178.0, 37.503517, 0.041269]),
            ("recommendationservice", [750.0, 702.0, 2.482137, 0.385557]),
        ],
    );
    let census = boutique.census.unwrap();
    assert_eq!(
        [census.merged, census.negative_propagation, census.missing_parents],
        [959, 102, 17]
    );
    assert_eq!(boutique.operations.iter().map(|it| it.replies).sum::<u64>(), 15_973);
    assert_eq!(link(&boutique, ["ip-192-168-91", "ip-192-168-27"]), [1032.0, 1_175_306.0]);
    assert_eq!(link(&boutique, ["ip-192-168-27", "ip-192-168-91"]), [996.0, 2_199_556.0]);

    let hotel = open("jaeger/hotel-load25.json");
    check(
        &hotel,
        [
            ("frontend", [80.0, 240.0, 2.390764, 0.082585]),
            ("reservation", [80.0, 0.0, 0.864721, 0.864721]),
            ("search", [80.0, 160.0, 0.730586, 0.052826]),
            ("rate", [80.0, 0.0, 0.300407, 0.300407]),
            ("profile", [80.0, 0.0, 0.118400, 0.118400]),
        ],
    );
    assert_eq!(link(&hotel, ["frontend", "search"]), [80.0, 1_448_831.0]);
    assert_eq!([boutique, hotel].map(|it| (it.period.0 * 1e3).round()), [119_797.0, 8952.0]);
    assert_eq!(link(&open("zipkin/skew.json"), ["127", "192"]), [1.0, 481_000.0]);
}

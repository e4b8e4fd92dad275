use emath::Rect;
use rand::RngExt;
use slackline_base::random::Key;
use slackline_view::diagram::Diagram;
use slackline_workflow::{Kind, Node, Workflow};

use self::geometry::{is_right_angled, on_edge};
use crate::support::*;

#[path = "../../crates/view/tests/suite/geometry.rs"]
mod geometry;

/// By brute force: no two figures overlap, and every connector joins its own and avoids the rest.
#[track_caller]
fn assert_clean(Diagram { figures, connectors, .. }: &Diagram, seed: u64) {
    for (index, figure) in figures.iter().enumerate() {
        assert!(
            figures[..index].iter().all(|other| !other.rect.intersects(figure.rect)),
            "seed {seed}"
        );
    }
    for connector in connectors {
        let points = &connector.points;
        assert!(is_right_angled(points), "seed {seed}: {points:?}");
        assert!(on_edge(figures[connector.ends[0]].rect, points[0]), "seed {seed}");
        assert!(on_edge(figures[connector.ends[1]].rect, points[points.len() - 1]), "seed {seed}");
        for segment in points.windows(2).map(Rect::from_points) {
            assert!(
                figures.iter().all(|it| !it.rect.shrink(1.0).intersects(segment)),
                "seed {seed}: {points:?}"
            );
        }
    }
}

#[test]
fn nested_workflows_lay_out_cleanly_with_no_flows_crossing() {
    for seed in 0..60 {
        let project = Recipe { activities: 25, ..Recipe::MIXED }.make(seed);
        let diagram = slackline_workflow::diagram::diagram(&project.workflows[0]);
        assert_clean(&diagram, seed);
        let segments: Vec<Rect> = diagram
            .connectors
            .iter()
            .flat_map(|it| it.points.windows(2).map(Rect::from_points))
            .collect();
        let inside = |range: emath::Rangef, at: f32| range.shrink(1.0).contains(at);
        for (a, b) in segments.iter().flat_map(|a| segments.iter().map(move |b| (a, b))) {
            assert!(
                !(inside(a.x_range(), b.left()) && inside(b.y_range(), a.top())),
                "seed {seed}: {a} crosses {b}"
            );
        }
        // Only the ways back, which have probabilities, lead to the left.
        for (connector, flow) in diagram.connectors.iter().zip(project.workflows[0].flows.iter()) {
            let [from, to] = connector.ends.map(|end| diagram.figures[end].rect.center().x);
            assert!(from < to || flow.probability.is_some(), "seed {seed}");
        }
    }
}

#[test]
fn any_graph_lays_out_cleanly() {
    for seed in 0..200 {
        let (mut draws, mut tangle) = (Key::new(seed).draws(0), Workflow::new(""));
        let kinds = [Kind::Exclusive, Kind::Note, Kind::End];
        let ids: Vec<_> = (0..12)
            .map(|_| tangle.nodes.add(Node::new(kinds[draws.random_range(0..3)].clone(), "")))
            .collect();
        for _ in 0..draws.random_range(0..20) {
            tangle.connect(&ids[draws.random_range(0..12)], &ids[draws.random_range(0..12)]);
        }
        slackline_workflow::diagram::place_missing(&mut tangle);
        assert_clean(&slackline_workflow::diagram::diagram(&tangle), seed);
    }
}

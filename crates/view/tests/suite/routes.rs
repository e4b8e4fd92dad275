use emath::{Rect, pos2};
use rand::RngExt;
use slackline_base::random::Key;
use slackline_view::diagram::{Obstacles, Router, Shape, Terminal, drag_segment};

use crate::geometry::{is_right_angled, on_edge};

#[test]
fn a_dragged_segment_stays_right_angled_and_attached() {
    let ends = [pos2(0.0, 0.0), pos2(300.0, 150.0)].map(|at| Terminal {
        rect: Rect::from_center_size(at, Shape::Box.size()),
        shape: Shape::Box,
    });
    let mut route = Router::new(&Obstacles::default()).route(ends[0], ends[1]);
    let mut draws = Key::new(1).draws(0);
    for _ in 0..200 {
        let through = pos2(draws.random_range(-200.0..500.0), draws.random_range(-200.0..400.0));
        route = drag_segment(&route, draws.random_range(0..route.len() - 1), through, ends);
        assert!(
            is_right_angled(&route)
                && on_edge(ends[0].rect, route[0])
                && on_edge(ends[1].rect, route[route.len() - 1])
        );
    }
}

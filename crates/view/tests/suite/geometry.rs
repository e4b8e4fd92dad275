//! What a route between two figures must be like.

use emath::{Pos2, Rect};

pub fn is_right_angled(points: &[Pos2]) -> bool {
    points.windows(2).all(|ends| (ends[0] - ends[1]).abs().min_elem() < 0.11)
}

pub fn on_edge(rect: Rect, point: Pos2) -> bool {
    rect.signed_distance_to_pos(point).abs() < 0.11
}

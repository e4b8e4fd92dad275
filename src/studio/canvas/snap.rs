//! Pulls a point into line with the figures in view, or else onto the grid.

use egui::Pos2;

use super::{Camera, CanvasContent};

/// The distance between grid points.
pub const GRID: f32 = 10.0;
/// How near a line must be to pull, in points on screen.
const PULL: f32 = 7.0;

/// The snapped point, and a guide to each figure that it lines up with.
pub fn snap(
    mut point: Pos2,
    content: CanvasContent,
    camera: &Camera,
    counts: impl Fn(usize) -> bool,
) -> (Pos2, Vec<[Pos2; 2]>) {
    let CanvasContent { diagram, grid, .. } = content;
    let mut partners = Vec::new();
    for axis in 0..2 {
        let mut strip = camera.view();
        let reach = (PULL / camera.zoom()).min(4.0 * GRID);
        (strip.min[axis], strip.max[axis]) = (point[axis] - reach, point[axis] + reach);
        let figures = diagram.obstacles.touching(strip).filter(|&it| counts(it));
        let centres = figures.map(|it| diagram.figures[it].rect.center());
        let in_line = centres.filter(|centre| (centre[axis] - point[axis]).abs() <= reach);
        if let Some(nearest) =
            in_line.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
        {
            point[axis] = nearest[axis];
            partners.push(nearest);
        } else if grid {
            point[axis] = (point[axis] / GRID).round() * GRID;
        }
    }
    (point, partners.into_iter().map(|partner| [partner, point]).collect())
}

//! Where values on a grid cross a level, by marching squares.

/// The straight pieces of the line on which `value` is `level`. Points are a column and a row.
/// A square of the grid has no piece if one of its corners has no value.
pub fn contour(
    [columns, rows]: [usize; 2],
    value: impl Fn([usize; 2]) -> Option<f64>,
    level: f64,
) -> Vec<[[f64; 2]; 2]> {
    let crossing = |from: [usize; 2], to: [usize; 2]| {
        let (a, b) = (value(from)?, value(to)?);
        let (from, to) = (from.map(|it| it as f64), to.map(|it| it as f64));
        let along = |axis: usize| from[axis] + (level - a) / (b - a) * (to[axis] - from[axis]);
        ((a >= level) != (b >= level)).then(|| [along(0), along(1)])
    };
    let squares = (1..columns)
        .flat_map(|x| (1..rows).map(move |y| [[x - 1, y - 1], [x, y - 1], [x, y], [x - 1, y]]));
    let mut pieces = Vec::new();
    for corners in squares.filter(|corners| corners.iter().all(|&it| value(it).is_some())) {
        let sides = (0..4).filter_map(|side| crossing(corners[side], corners[(side + 1) % 4]));
        pieces.extend_from_slice(sides.collect::<Vec<_>>().as_chunks::<2>().0);
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_contour_of_a_cone_is_a_circle() {
        let radius = |[x, y]: [f64; 2]| (x - 10.0).hypot(y - 10.0);
        let pieces = contour([21, 21], |at| Some(radius(at.map(|it| it as f64))), 7.3);
        assert!(pieces.iter().flatten().all(|&point| (radius(point) - 7.3).abs() < 0.03));
        let length: f64 = pieces.iter().map(|[a, b]| (a[0] - b[0]).hypot(a[1] - b[1])).sum();
        assert!((length / (std::f64::consts::TAU * 7.3) - 1.0).abs() < 0.01);
    }
}

//! Where values on a grid cross a level, by marching squares.

/// Straight pieces of the contour, in columns and rows. A cell with a corner missing has none.
pub fn contour(
    [columns, rows]: [usize; 2],
    value: impl Fn([usize; 2]) -> Option<f64>,
    level: f64,
) -> Vec<[[f64; 2]; 2]> {
    let cells = (1..columns)
        .flat_map(|x| (1..rows).map(move |y| [[x - 1, y - 1], [x, y - 1], [x, y], [x - 1, y]]));
    let pieces =
        cells.filter(|corners| corners.iter().all(|&it| value(it).is_some())).flat_map(|corners| {
            let crossing = |side: usize| {
                let (from, to) = (corners[side], corners[(side + 1) % 4]);
                let (a, b) = (value(from)?, value(to)?);
                let along = |axis: usize| {
                    from[axis] as f64
                        + (level - a) / (b - a) * (to[axis] as f64 - from[axis] as f64)
                };
                ((a >= level) != (b >= level)).then(|| [along(0), along(1)])
            };
            (0..4).filter_map(crossing).collect::<Vec<_>>().as_chunks().0.to_vec()
        });
    pieces.collect()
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

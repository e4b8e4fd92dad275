//! The small signs within gateways and events.

use emath::{Pos2, Rect, Vec2, vec2};

use super::{Palette, Pen, Stroke};

/// A sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named for its look")]
pub enum Glyph {
    Cross,
    Plus,
    Hoop,
    Pentagon,
    Disc,
    Clock,
    Envelope,
    Bolt,
    Triangle,
    Arrow,
}

impl Glyph {
    /// Draws it within a circle.
    pub(super) fn draw(self, pen: &mut impl Pen, palette: &Palette, centre: Pos2, radius: f32) {
        let (bold, thin) = (Stroke(radius * 0.28, palette.text), Stroke(1.3, palette.text));
        let at = |points: &[[f32; 2]]| -> Vec<Pos2> {
            points.iter().map(|&[x, y]| centre + radius * vec2(x, y)).collect()
        };
        match self {
            Self::Cross | Self::Plus => {
                let arm = radius * if self == Self::Plus { Vec2::X } else { Vec2::splat(0.66) };
                for arm in [arm, arm.rot90()] {
                    pen.line(&[centre - arm, centre + arm], bold);
                }
            }
            Self::Hoop => pen.circle(centre, 0.9 * radius, palette.surface, Some(bold)),
            Self::Disc => pen.circle(centre, radius, palette.text, None),
            Self::Pentagon => {
                pen.circle(centre, 1.1 * radius, palette.surface, Some(thin));
                let corners = [[0.0, -0.7], [0.67, -0.2], [0.4, 0.57], [-0.4, 0.57], [-0.67, -0.2]];
                pen.polygon(&at(&corners), palette.surface, Some(thin));
            }
            Self::Clock => {
                pen.circle(centre, radius, palette.surface, Some(thin));
                pen.line(&at(&[[0.0, -0.7], [0.0, 0.0], [0.55, 0.1]]), thin);
            }
            Self::Envelope => {
                let paper = Rect::from_center_size(centre, radius * vec2(1.9, 1.3));
                pen.rect(paper, 0.0, palette.surface, Some(thin));
                pen.line(&at(&[[-0.95, -0.65], [0.0, 0.1], [0.95, -0.65]]), thin);
            }
            Self::Bolt => pen.line(
                &at(&[[-0.8, 0.7], [-0.3, -0.6], [0.3, 0.6], [0.8, -0.7]]),
                Stroke(2.0, palette.text),
            ),
            Self::Triangle => {
                let corners = at(&[[0.0, -0.9], [0.85, 0.6], [-0.85, 0.6]]);
                pen.polygon(&corners, palette.surface, Some(thin))
            }
            Self::Arrow => {
                pen.polygon(&at(&[[-0.5, -0.75], [0.85, 0.0], [-0.5, 0.75]]), palette.text, None)
            }
        }
    }
}

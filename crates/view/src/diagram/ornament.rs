//! What is drawn on and around a figure: tokens, a gauge, badges and the sign of a problem.

use emath::{Pos2, Rect, Vec2, vec2};
use slackline_base::problem::Severity;

use super::{
    Anchor, Badge, Gauge, Palette, Pen, Stroke, TextStyle,
    text::{self, NAME_SIZE, SMALL_SIZE},
};

/// More tokens than this are written as a number.
const MOST_DOTS: u32 = 5;
const BADGE_SIZE: f32 = 9.5;
const BADGE_HEIGHT: f32 = 14.0;
/// A row of badges may be this wide even on a narrow figure.
const BADGE_ROW: f32 = 110.0;

/// The tokens in a circle.
pub fn tokens(pen: &mut impl Pen, palette: &Palette, centre: Pos2, radius: f32, count: u32) {
    if count > MOST_DOTS {
        let number = count.to_string();
        let size = NAME_SIZE.min(1.7 * radius / text::width(&number, 1.0));
        let style = TextStyle { size, colour: palette.text, anchor: Anchor::Middle };
        return pen.text(centre, &number, style);
    }
    let (spread, size) = if count == 1 { (0.0, 0.3) } else { (0.44, 0.2) };
    for dot in 0..count {
        let turn = std::f32::consts::TAU * ((dot as f32 + 0.5) / count as f32 + 0.25);
        let at = centre + spread * radius * Vec2::angled(turn);
        pen.circle(at, size * radius, palette.text, None);
    }
}

pub fn gauge(pen: &mut impl Pen, palette: &Palette, track: Rect, Gauge(part): Gauge) {
    let filled = track.with_max_x(track.left() + track.width() * part.clamp(0.03, 1.0));
    pen.rect(track, 2.5, palette.faint, None);
    pen.rect(filled, 2.5, palette.load(part), None);
}

/// Badges in rows above a figure.
pub fn badges(pen: &mut impl Pen, palette: &Palette, figure: Rect, mut badges: &[Badge]) {
    const GAP: f32 = 3.0;
    if pen.legible_size() > SMALL_SIZE * 1.3 {
        return;
    }
    let room = figure.width().max(BADGE_ROW);
    let pitch = |badge: &Badge| (text::width(&badge.text, BADGE_SIZE) + 10.0).min(room) + GAP;
    let mut top = figure.top();
    while !badges.is_empty() {
        let mut used = 0.0;
        let fitting = badges.iter().take_while(|badge| {
            used += pitch(badge);
            used <= room + GAP
        });
        let row;
        (row, badges) = badges.split_at(fitting.count().max(1));
        top -= BADGE_HEIGHT + GAP;
        let mut left = figure.center().x - (row.iter().map(pitch).sum::<f32>() - GAP) / 2.0;
        for badge in row {
            let size = vec2(pitch(badge) - GAP, BADGE_HEIGHT);
            pill(pen, palette, Rect::from_min_size(Pos2::new(left, top), size), badge);
            left += pitch(badge);
        }
    }
}

/// Draws one badge. It is filled if it has a tone, and otherwise only outlined.
fn pill(pen: &mut impl Pen, palette: &Palette, rect: Rect, Badge { text, tone }: &Badge) {
    let (fill, colour) =
        tone.map_or((palette.panel, palette.muted), |tone| (palette.tone(tone), palette.canvas));
    pen.rect(rect, BADGE_HEIGHT / 2.0, fill, tone.is_none().then_some(Stroke(1.0, palette.faint)));
    let words = text::shorten(text, BADGE_SIZE, rect.width() - 6.0);
    pen.text(rect.center(), &words, TextStyle { size: BADGE_SIZE, colour, anchor: Anchor::Middle });
}

/// A disc for an error, a triangle for a warning, and a square for a placeholder.
pub fn problem(pen: &mut impl Pen, palette: &Palette, at: Pos2, severity: Severity) {
    let (fill, rim) = (palette.problem(severity), Some(Stroke(1.5, palette.canvas)));
    match severity {
        Severity::Error => pen.circle(at, 10.0, fill, rim),
        Severity::Warning => {
            let corners = [vec2(0.0, -13.0), vec2(12.0, 8.0), vec2(-12.0, 8.0)];
            pen.polygon(&corners.map(|it| at + it), fill, rim)
        }
        Severity::Placeholder => {
            pen.rect(Rect::from_center_size(at, Vec2::splat(18.0)), 4.0, fill, rim)
        }
    }
    let sign = if severity == Severity::Placeholder { "?" } else { "!" };
    let style = TextStyle { size: NAME_SIZE, colour: palette.canvas, anchor: Anchor::Middle };
    pen.text(at, sign, style);
}

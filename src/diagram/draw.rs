//! How figures and connectors look, in strokes that any pen can make.

use emath::{Align2, Pos2, Rect, Vec2, pos2, vec2};

use super::{ConnectorMarks, Figure, FigureMarks, Gauge, Palette, Rgb, Shape, text};
use crate::workflow::Severity;

const NAME_SIZE: f32 = 13.0;
const SMALL_SIZE: f32 = 11.0;
/// Far out, names are set larger to stay legible, up to this size, and small text is left out.
const LARGEST_SIZE: f32 = 32.0;
const LINE_HEIGHT: f32 = 1.2;
const OUTER_LABEL: Vec2 = vec2(100.0, 3.0 * SMALL_SIZE * LINE_HEIGHT);

/// A line's width and colour.
#[derive(Clone, Copy, Debug)]
pub struct Stroke(pub f32, pub Rgb);

/// How a line of text is set.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle {
    /// The font size.
    pub size: f32,
    /// The colour.
    pub colour: Rgb,
    /// Whether its point is its left end, and not its middle.
    pub from_left: bool,
}

/// Something to draw with, in the diagram's own coordinates.
pub trait Pen {
    /// A rectangle with rounded corners.
    fn rect(&mut self, rect: Rect, radius: f32, fill: Rgb, stroke: Option<Stroke>);
    /// A circle.
    fn circle(&mut self, centre: Pos2, radius: f32, fill: Rgb, stroke: Option<Stroke>);
    /// A convex polygon.
    fn polygon(&mut self, corners: &[Pos2], fill: Rgb, stroke: Option<Stroke>);
    /// An open line.
    fn line(&mut self, points: &[Pos2], stroke: Stroke);
    /// One line of text, centred on the height of `at`.
    fn text(&mut self, at: Pos2, text: &str, style: TextStyle);
    /// The smallest font size that could be read.
    fn legible_size(&self) -> f32 {
        0.0
    }
}

/// Where a figure's name goes: in it, above a diamond, or below anything else.
pub(super) fn label_area(figure: &Figure) -> Rect {
    match figure.shape {
        shape if shape.holds_label() || figure.label.is_empty() => figure.rect,
        shape if shape.is_diamond() => {
            Align2::CENTER_BOTTOM.anchor_size(figure.rect.center_top(), OUTER_LABEL)
        }
        _ => Align2::CENTER_TOP
            .anchor_size(figure.rect.center_bottom() + 4.0 * Vec2::DOWN, OUTER_LABEL),
    }
}

impl Palette {
    /// The colour of a problem.
    pub fn problem(&self, severity: Severity) -> Rgb {
        if severity == Severity::Error { self.bad } else { self.warning }
    }

    /// The outline of something that may be on the critical path.
    pub fn outline(&self, critical: bool) -> Stroke {
        if critical { Stroke(3.2, self.critical) } else { Stroke(1.4, self.line) }
    }

    /// The inside of a figure with these marks.
    pub fn fill(&self, marks: &FigureMarks) -> Rgb {
        self.surface.toward(self.warning, 0.45 * marks.heat)
    }
}

/// Draws a figure with its name and marks.
pub fn draw_figure(pen: &mut impl Pen, palette: &Palette, figure: &Figure, marks: &FigureMarks) {
    let (rect, centre) = (figure.rect, figure.rect.center());
    let (fill, outline) = (palette.fill(marks), palette.outline(marks.critical));
    let radius = rect.size().min_elem() / 2.0;
    match figure.shape {
        Shape::Box => pen.rect(rect, 9.0, fill, Some(outline)),
        Shape::Sheet => pen.rect(rect, 2.0, palette.note, Some(Stroke(1.0, palette.faint))),
        Shape::Circle => pen.circle(centre, radius, fill, Some(outline)),
        Shape::BoldCircle => pen.circle(centre, radius - 1.5, fill, Some(Stroke(5.0, outline.1))),
        Shape::CrossDiamond | Shape::PlusDiamond => {
            let corners =
                [rect.center_top(), rect.right_center(), rect.center_bottom(), rect.left_center()];
            pen.polygon(&corners, fill, Some(outline));
            let arm = radius
                * if figure.shape == Shape::PlusDiamond { vec2(0.46, 0.0) } else { vec2(0.3, 0.3) };
            for arm in [arm, arm.rot90()] {
                pen.line(&[centre - arm, centre + arm], Stroke(3.2, palette.text));
            }
        }
    }
    let mut area =
        if figure.shape.holds_label() { rect.shrink2(vec2(6.0, 4.0)) } else { label_area(figure) };
    if let Some(gauge) = marks.gauge {
        area.max.y -= 9.0;
        draw_gauge(
            pen,
            palette,
            Rect::from_min_size(area.left_bottom() + vec2(3.0, 1.0), vec2(area.width() - 6.0, 5.0)),
            gauge,
        );
    }
    if pen.legible_size() <= LARGEST_SIZE {
        draw_words(pen, palette, figure, &marks.caption, area);
    }
    if let Some(severity) = marks.problem {
        draw_badge(pen, palette, rect.right_top(), severity);
    }
}

fn draw_gauge(pen: &mut impl Pen, palette: &Palette, track: Rect, Gauge(part): Gauge) {
    pen.rect(track, 2.5, palette.faint, None);
    pen.rect(
        track.with_max_x(track.left() + track.width() * part.clamp(0.03, 1.0)),
        2.5,
        palette.load(part),
        None,
    );
}

fn draw_words(
    pen: &mut impl Pen,
    palette: &Palette,
    figure: &Figure,
    caption: &str,
    mut area: Rect,
) {
    let inside = figure.shape.holds_label();
    let least = pen.legible_size();
    if inside && !caption.is_empty() && least <= SMALL_SIZE * 1.3 {
        let style = TextStyle { size: SMALL_SIZE, colour: palette.muted, from_left: false };
        let line = text::shorten(caption, SMALL_SIZE, area.width() + 6.0);
        pen.text(area.center_bottom() - vec2(0.0, SMALL_SIZE * 0.7), &line, style);
        area.max.y -= SMALL_SIZE * 1.3;
    }
    if figure.label.is_empty() || !inside && least > SMALL_SIZE * 1.8 {
        return;
    }
    let wrap = |size: f32| {
        let most = (area.height() / (size * LINE_HEIGHT) + 0.05).max(1.0) as usize;
        (size, text::wrap(&figure.label, size, area.width(), most))
    };
    // A name that would be cut, or broken within a word, is set smaller.
    let fits = |(size, lines): &(f32, Vec<String>)| {
        !lines.last().is_some_and(|line| line.ends_with('…'))
            && figure.label.split_whitespace().all(|word| text::width(word, *size) <= area.width())
    };
    let (size, lines) = inside
        .then(|| wrap(NAME_SIZE.max(least * 1.15)))
        .filter(fits)
        .unwrap_or_else(|| wrap(SMALL_SIZE.max(least)));
    let align = match figure.shape {
        Shape::Sheet => Align2::LEFT_TOP,
        Shape::Box => Align2::CENTER_CENTER,
        shape if shape.is_diamond() => Align2::CENTER_BOTTOM,
        _ => Align2::CENTER_TOP,
    };
    let block =
        align.align_size_within_rect(vec2(0.0, lines.len() as f32 * size * LINE_HEIGHT), area);
    let style = TextStyle { size, colour: palette.text, from_left: figure.shape == Shape::Sheet };
    for (row, line) in lines.iter().enumerate() {
        pen.text(block.min + vec2(0.0, (row as f32 + 0.5) * size * LINE_HEIGHT), line, style);
    }
}

/// A disc for an error, a triangle for a warning, and a square for a placeholder.
fn draw_badge(pen: &mut impl Pen, palette: &Palette, at: Pos2, severity: Severity) {
    let (fill, rim) = (palette.problem(severity), Some(Stroke(1.5, palette.canvas)));
    match severity {
        Severity::Error => pen.circle(at, 10.0, fill, rim),
        Severity::Warning => pen.polygon(
            &[vec2(0.0, -13.0), vec2(12.0, 8.0), vec2(-12.0, 8.0)].map(|it| at + it),
            fill,
            rim,
        ),
        Severity::Placeholder => {
            pen.rect(Rect::from_center_size(at, Vec2::splat(18.0)), 4.0, fill, rim)
        }
    }
    let sign = if severity == Severity::Placeholder { "?" } else { "!" };
    pen.text(at, sign, TextStyle { size: NAME_SIZE, colour: palette.canvas, from_left: false });
}

/// Draws an arrow through some points, with its label and marks.
pub fn draw_connector(
    pen: &mut impl Pen,
    palette: &Palette,
    points: &[Pos2],
    label: &str,
    marks: &ConnectorMarks,
) {
    let [ref shaft @ .., before, tip] = *points else { return };
    let Stroke(width, colour) = palette.outline(marks.critical);
    let stroke = Stroke(width + 5.0 * marks.weight, colour);
    let heading = (tip - before).normalized();
    let base = tip - heading * (8.0 + stroke.0);
    pen.line(&[shaft, &[before, base]].concat(), stroke);
    let wing = heading.rot90() * (3.5 + stroke.0 * 0.7);
    pen.polygon(&[tip, base - wing, base + wing], colour, None);

    // The label goes on the first level stretch, where branches out of one gateway have parted.
    let level = points
        .windows(2)
        .find(|ends| (ends[1].x - ends[0].x).abs() >= 25.0)
        .unwrap_or(&points[..2]);
    if !label.is_empty() && pen.legible_size() <= SMALL_SIZE * 1.3 {
        let run = level[1].x - level[0].x;
        let lines = text::wrap(label, SMALL_SIZE, run.abs().clamp(60.0, 140.0), 3);
        let widest = lines.iter().map(|line| text::width(line, SMALL_SIZE)).fold(0.0, f32::max);
        let x = level[0].x + run.signum() * (widest / 2.0 + 5.0);
        let y = if run.abs() < 25.0 { level[0].y.midpoint(level[1].y) } else { level[0].y };
        let style = TextStyle { size: SMALL_SIZE, colour: palette.muted, from_left: false };
        for (row, line) in lines.iter().rev().enumerate() {
            pen.text(pos2(x, y - 11.0 - row as f32 * SMALL_SIZE * LINE_HEIGHT), line, style);
        }
    }
    if let Some(severity) = marks.problem {
        draw_badge(pen, palette, level[0].lerp(level[1], 0.5), severity);
    }
}

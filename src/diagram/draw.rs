//! How figures and connectors look, in strokes that any pen can make.

use emath::{Align2, Pos2, Rect, Vec2, pos2, vec2};

use super::{
    Connector, ConnectorMarks, Figure, FigureMarks, Gauge, Line, Palette, Rgb, Shape, text,
};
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
    /// How it stands to its point.
    pub anchor: Anchor,
}

/// How a line of text stands to its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// Around it.
    Middle,
    /// To its right.
    Left,
    /// Around it, and reading upwards.
    Upward,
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
    let rect = figure.rect;
    match (figure.shape, figure.label_at) {
        (Shape::Frame, _) => rect.with_max_y(rect.top() + 26.0).intersect(rect),
        (Shape::Band, _) if rect.height() > 1.5 * rect.width() => {
            rect.with_max_y(rect.top() + 30.0).intersect(rect)
        }
        (Shape::Band, _) => rect.with_max_x(rect.left() + 30.0).intersect(rect),
        (shape, _) if shape.holds_label() || figure.label.is_empty() => rect,
        (_, Some(offset)) => Rect::from_center_size(rect.center() + offset, OUTER_LABEL),
        (Shape::Diamond, None) => Align2::CENTER_BOTTOM.anchor_size(rect.center_top(), OUTER_LABEL),
        _ => Align2::CENTER_TOP.anchor_size(rect.center_bottom() + 4.0 * Vec2::DOWN, OUTER_LABEL),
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
        Shape::Ring | Shape::Tag { solid: true } => {
            [radius, radius - 3.5]
                .into_iter()
                .for_each(|it| pen.circle(centre, it, fill, Some(Stroke(1.2, outline.1))));
        }
        Shape::Tag { solid: false } => {
            pen.circle(centre, radius, fill, None);
            for (radius, dash) in [radius, radius - 3.5]
                .into_iter()
                .flat_map(|it| (0..10).map(move |dash| (it, dash as f32)))
            {
                pen.line(
                    &[0.0, 0.3, 0.6].map(|part| {
                        centre + radius * Vec2::angled((dash + part) * std::f32::consts::TAU / 10.0)
                    }),
                    Stroke(1.2, outline.1),
                );
            }
        }
        Shape::Diamond => pen.polygon(
            &[rect.center_top(), rect.right_center(), rect.center_bottom(), rect.left_center()],
            fill,
            Some(outline),
        ),
        Shape::Frame => {
            pen.rect(rect, 9.0, palette.canvas.toward(palette.surface, 0.5), Some(outline))
        }
        Shape::Band => {
            pen.rect(rect, 0.0, palette.canvas, Some(Stroke(1.0, palette.line)));
            pen.rect(label_area(figure), 0.0, palette.panel, Some(Stroke(1.0, palette.line)));
        }
    }
    match (figure.glyph, figure.shape) {
        (None, _) | (_, Shape::Frame) => {}
        (Some(glyph), Shape::Box) => {
            glyph.draw(pen, palette, rect.left_top() + Vec2::splat(10.0), 4.5)
        }
        (Some(glyph), shape) => glyph.draw(
            pen,
            palette,
            centre,
            radius * if shape == Shape::Diamond { 0.46 } else { 0.52 },
        ),
    }
    let mut area = if figure.shape.holds_label() {
        label_area(figure).shrink2(vec2(5.0, 3.0))
    } else {
        label_area(figure)
    };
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
        let style = TextStyle { size: SMALL_SIZE, colour: palette.muted, anchor: Anchor::Middle };
        let line = text::shorten(caption, SMALL_SIZE, area.width() + 6.0);
        pen.text(area.center_bottom() - vec2(0.0, SMALL_SIZE * 0.7), &line, style);
        area.max.y -= SMALL_SIZE * 1.3;
    }
    if figure.label.is_empty() || !inside && least > SMALL_SIZE * 1.8 {
        return;
    }
    if figure.shape == Shape::Band && area.height() > area.width() {
        let style =
            TextStyle { size: NAME_SIZE.max(least), colour: palette.text, anchor: Anchor::Upward };
        return pen.text(
            area.center(),
            &text::shorten(&figure.label.replace('\n', " "), style.size, area.height()),
            style,
        );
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
        Shape::Sheet | Shape::Frame => Align2::LEFT_TOP,
        _ if inside || figure.label_at.is_some() => Align2::CENTER_CENTER,
        Shape::Diamond => Align2::CENTER_BOTTOM,
        _ => Align2::CENTER_TOP,
    };
    let block =
        align.align_size_within_rect(vec2(0.0, lines.len() as f32 * size * LINE_HEIGHT), area);
    let style = TextStyle {
        size,
        colour: palette.text,
        anchor: if align == Align2::LEFT_TOP { Anchor::Left } else { Anchor::Middle },
    };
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
    pen.text(
        at,
        sign,
        TextStyle { size: NAME_SIZE, colour: palette.canvas, anchor: Anchor::Middle },
    );
}

/// Draws an arrow through some points, with the line and label of its connector, and its marks.
pub fn draw_connector(
    pen: &mut impl Pen,
    palette: &Palette,
    points: &[Pos2],
    connector: Option<&Connector>,
    marks: &ConnectorMarks,
) {
    let [ref shaft @ .., before, tip] = *points else { return };
    let Stroke(width, colour) = palette.outline(marks.critical);
    let stroke = Stroke(width + 5.0 * marks.weight, colour);
    let heading = (tip - before).normalized();
    let base = tip - heading * (8.0 + stroke.0);
    let (line, label, label_at) =
        connector.map_or((Line::Solid, "", None), |it| (it.line, &*it.label, it.label_at));
    match line {
        Line::Solid => pen.line(&[shaft, &[before, base]].concat(), stroke),
        Line::Dashed => draw_dashes(pen, points, 12.0, stroke),
        Line::Dotted => draw_dashes(pen, points, 5.0, stroke),
    }
    if line != Line::Dotted {
        let wing = heading.rot90() * (3.5 + stroke.0 * 0.7);
        pen.polygon(&[tip, base - wing, base + wing], colour, None);
    }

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
        let style = TextStyle { size: SMALL_SIZE, colour: palette.muted, anchor: Anchor::Middle };
        let pitch = vec2(0.0, SMALL_SIZE * LINE_HEIGHT);
        let last = label_at.map_or(pos2(x, y - 11.0), |it| {
            points[0] + it + pitch * (lines.len() - 1) as f32 / 2.0
        });
        for (row, line) in lines.iter().rev().enumerate() {
            pen.text(last - pitch * row as f32, line, style);
        }
    }
    if let Some(severity) = marks.problem {
        draw_badge(pen, palette, level[0].lerp(level[1], 0.5), severity);
    }
}

fn draw_dashes(pen: &mut impl Pen, points: &[Pos2], pitch: f32, stroke: Stroke) {
    for ends in points.windows(2) {
        let count = (ends[0].distance(ends[1]) / pitch).ceil().clamp(1.0, 150.0);
        for dash in 0..count as u32 {
            pen.line(
                &[0.0, 0.55].map(|part| ends[0].lerp(ends[1], (dash as f32 + part) / count)),
                stroke,
            );
        }
    }
}

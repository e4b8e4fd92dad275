//! How figures and connectors look, in strokes that any pen can make.

use std::f32::consts::TAU;

use emath::{Align2, Pos2, Rect, Vec2, pos2, vec2};
use slackline_base::problem::Severity;

pub use super::text::SMALL_SIZE;
use super::{
    Anchor, Connector, ConnectorMarks, Figure, FigureMarks, Line, Palette, Pen, Rgb, Shape, Stroke,
    TextStyle, Tip, Tone, ornament,
    text::{self, NAME_SIZE},
};

/// When zoomed out, names are set larger to stay legible, up to this size.
const LARGEST_SIZE: f32 = 32.0;
const LINE_HEIGHT: f32 = 1.2;
/// The size of the area for a name that is outside its figure.
pub const OUTER_LABEL: Vec2 = vec2(100.0, 3.0 * SMALL_SIZE * LINE_HEIGHT);

/// Where a figure's name goes: in it, above a diamond, or below anything else.
#[inline]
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
        (Shape::Diamond, None) => {
            Align2::CENTER_BOTTOM.anchor_size(rect.center_top() + 3.0 * Vec2::UP, OUTER_LABEL)
        }
        _ => Align2::CENTER_TOP.anchor_size(rect.center_bottom() + 4.0 * Vec2::DOWN, OUTER_LABEL),
    }
}

impl Palette {
    /// The colour of a problem.
    #[inline]
    pub fn problem(&self, severity: Severity) -> Rgb {
        if severity == Severity::Error { self.bad } else { self.warning }
    }

    /// The colour of a role.
    #[inline]
    pub fn tone(&self, tone: Tone) -> Rgb {
        match tone {
            Tone::Accent => self.accent,
            Tone::Good => self.good,
            Tone::Warning => self.warning,
            Tone::Bad => self.bad,
            Tone::Muted => self.faint,
        }
    }

    /// The line of a figure or connector. A tone takes precedence over the critical path.
    #[inline]
    pub fn line(&self, critical: bool, tone: Option<Tone>) -> Stroke {
        match tone {
            None if critical => Stroke(3.2, self.critical),
            None => Stroke(1.4, self.line),
            Some(Tone::Muted) => Stroke(1.4, self.faint),
            Some(tone) => Stroke(3.0, self.tone(tone)),
        }
    }

    /// The inside of a figure with these marks.
    #[inline]
    pub fn fill(&self, marks: &FigureMarks) -> Rgb {
        let plain = self.surface.toward(self.warning, 0.45 * marks.heat);
        marks.tone.map_or(plain, |tone| plain.toward(self.tone(tone), 0.2))
    }
}

/// Draws a figure with its name and marks.
pub fn draw_figure(pen: &mut impl Pen, palette: &Palette, figure: &Figure, marks: &FigureMarks) {
    let (rect, centre) = (figure.rect, figure.rect.center());
    let (fill, outline) = (palette.fill(marks), palette.line(marks.critical, marks.tone));
    let radius = rect.size().min_elem() / 2.0;
    match figure.shape {
        Shape::Box => pen.rect(rect, 9.0, fill, Some(outline)),
        Shape::Sheet => pen.rect(rect, 2.0, palette.note, Some(Stroke(1.0, palette.faint))),
        Shape::Circle => pen.circle(centre, radius, fill, Some(outline)),
        Shape::Place { tokens } => {
            pen.circle(centre, radius, fill, Some(outline));
            ornament::tokens(pen, palette, centre, radius, marks.tokens.unwrap_or(tokens));
        }
        Shape::Bar => pen.rect(rect, 2.0, fill.toward(outline.1, 0.3), Some(outline)),
        Shape::BoldCircle => pen.circle(centre, radius - 1.5, fill, Some(Stroke(5.0, outline.1))),
        Shape::Ring | Shape::Tag { solid: true } => {
            for radius in [radius, radius - 3.5] {
                pen.circle(centre, radius, fill, Some(Stroke(1.2, outline.1)));
            }
        }
        Shape::Tag { solid: false } => {
            pen.circle(centre, radius, fill, None);
            for radius in [radius, radius - 3.5] {
                for dash in 0..10 {
                    let at = |part: f32| {
                        centre + radius * Vec2::angled((dash as f32 + part) * TAU / 10.0)
                    };
                    pen.line(&[0.0f32, 0.3, 0.6].map(at), Stroke(1.2, outline.1));
                }
            }
        }
        Shape::Diamond => {
            let corners =
                [rect.center_top(), rect.right_center(), rect.center_bottom(), rect.left_center()];
            pen.polygon(&corners, fill, Some(outline))
        }
        Shape::Frame => {
            let plain = palette.canvas.toward(palette.surface, 0.5);
            pen.rect(rect, 9.0, plain.toward(palette.warning, 0.22 * marks.heat), Some(outline))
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
        (Some(glyph), Shape::Diamond) => glyph.draw(pen, palette, centre, radius * 0.46),
        (Some(glyph), _) => glyph.draw(pen, palette, centre, radius * 0.52),
    }
    let mut area = label_area(figure);
    if figure.shape.holds_label() {
        area = area.shrink2(vec2(5.0, 3.0));
    }
    if let Some(gauge) = marks.gauge {
        area.max.y -= 9.0;
        let (corner, size) = (area.left_bottom() + vec2(3.0, 1.0), vec2(area.width() - 6.0, 5.0));
        ornament::gauge(pen, palette, Rect::from_min_size(corner, size), gauge);
    }
    if pen.legible_size() <= LARGEST_SIZE {
        draw_words(pen, palette, figure, &marks.caption, area);
    }
    ornament::badges(pen, palette, rect, &marks.badges);
    if let Some(severity) = marks.problem {
        ornament::problem(pen, palette, rect.right_top(), severity);
    }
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
    let room = if inside { area.width() + 6.0 } else { 1.5 * OUTER_LABEL.x };
    let caption = (!caption.is_empty() && least <= SMALL_SIZE * 1.3)
        .then(|| text::shorten(caption, SMALL_SIZE, room));
    let small = TextStyle { size: SMALL_SIZE, colour: palette.muted, anchor: Anchor::Middle };
    let half_line = vec2(0.0, SMALL_SIZE * 0.7);
    if inside && let Some(caption) = &caption {
        pen.text(area.center_bottom() - half_line, caption, small);
        area.max.y -= SMALL_SIZE * 1.3;
    }
    if figure.label.is_empty() && caption.is_none() || !inside && least > SMALL_SIZE * 1.8 {
        return;
    }
    if figure.shape == Shape::Band && area.height() > area.width() {
        let style =
            TextStyle { size: NAME_SIZE.max(least), colour: palette.text, anchor: Anchor::Upward };
        let name = text::shorten(&figure.label.replace('\n', " "), style.size, area.height());
        return pen.text(area.center(), &name, style);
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
    let full_size = inside.then(|| wrap(NAME_SIZE.max(least * 1.15)));
    let (size, lines) = full_size.filter(fits).unwrap_or_else(|| wrap(SMALL_SIZE.max(least)));
    let align = match figure.shape {
        Shape::Sheet | Shape::Frame if figure.label_at != Some(Vec2::ZERO) => Align2::LEFT_TOP,
        _ if inside || figure.label_at.is_some() => Align2::CENTER_CENTER,
        Shape::Diamond => Align2::CENTER_BOTTOM,
        _ => Align2::CENTER_TOP,
    };
    let block =
        align.align_size_within_rect(vec2(0.0, lines.len() as f32 * size * LINE_HEIGHT), area);
    let anchor = if align == Align2::LEFT_TOP { Anchor::Left } else { Anchor::Middle };
    let style = TextStyle { size, colour: palette.text, anchor };
    for (row, line) in lines.iter().enumerate() {
        pen.text(block.min + vec2(0.0, (row as f32 + 0.5) * size * LINE_HEIGHT), line, style);
    }
    if !inside && let Some(caption) = caption {
        let top = block.bottom().max(figure.rect.bottom() + 2.0);
        pen.text(pos2(block.left(), top) + half_line, &caption, small);
    }
}

/// Draws an arrow through some points, with the line and label of its connector, and its marks.
pub fn draw_connector(
    pen: &mut impl Pen,
    palette: &Palette,
    points: &[Pos2],
    connector: Option<&Connector>,
    marks: &ConnectorMarks,
) {
    let [ref shaft @ .., before, end] = *points else { return };
    let Stroke(width, colour) = palette.line(marks.critical, marks.tone);
    let stroke = Stroke(width + 5.0 * marks.weight, colour);
    let line = connector.map_or(Line::Solid, |it| it.line);
    let tip = match line {
        Line::Solid | Line::Dashed => Tip::Arrow,
        Line::Dotted => Tip::Bare,
        Line::Straight(tip) => tip,
    };
    let heading = (end - before).normalized();
    let base = if tip == Tip::Bare { end } else { end - heading * (8.0 + stroke.0) };
    match line {
        Line::Solid | Line::Straight(_) => pen.line(&[shaft, &[before, base]].concat(), stroke),
        Line::Dashed => draw_dashes(pen, points, 12.0, stroke),
        Line::Dotted => draw_dashes(pen, points, 5.0, stroke),
    }
    let (wing, radius) = (heading.rot90() * (3.5 + stroke.0 * 0.7), end.distance(base) / 2.0);
    match tip {
        Tip::Arrow => pen.polygon(&[end, base - wing, base + wing], colour, None),
        Tip::Dot => pen.circle(end.lerp(base, 0.5), radius, colour, None),
        Tip::Ring => pen.circle(end.lerp(base, 0.5), radius, palette.surface, Some(stroke)),
        Tip::Bare => {}
    }

    // The label goes on the first level stretch, where the branches of a gateway have parted.
    let stretch = match line {
        Line::Straight(_) => points.array_windows().nth((points.len() - 2) / 2),
        _ => points.array_windows().find(|[from, to]| (to.x - from.x).abs() >= 25.0),
    };
    let stretch = stretch.copied().unwrap_or([points[0], points[1]]);
    if let Some(connector) = connector.filter(|it| !it.label.is_empty())
        && pen.legible_size() <= SMALL_SIZE * 1.3
    {
        draw_label(pen, palette, connector, points[0], stretch);
    }
    if let Some(severity) = marks.problem {
        ornament::problem(pen, palette, stretch[0].lerp(stretch[1], 0.5), severity);
    }
}

fn draw_label(
    pen: &mut impl Pen,
    palette: &Palette,
    connector: &Connector,
    tail: Pos2,
    [from, to]: [Pos2; 2],
) {
    let run = to.x - from.x;
    let lines = text::wrap(&connector.label, SMALL_SIZE, run.abs().clamp(60.0, 140.0), 3);
    let widest = lines.iter().map(|line| text::width(line, SMALL_SIZE)).fold(0.0, f32::max);
    let pitch = vec2(0.0, SMALL_SIZE * LINE_HEIGHT);
    let to_last = pitch * (lines.len() - 1) as f32 / 2.0;
    let last = match (connector.label_at, connector.line) {
        (Some(offset), _) => tail + offset + to_last,
        // The label goes to the left of the line, so two opposite connectors keep theirs apart.
        (None, Line::Straight(_)) => {
            let clearance = vec2(widest / 2.0 + 6.0, to_last.y + 10.0);
            from.lerp(to, 0.5) + (to - from).normalized().rot90() * clearance + to_last
        }
        (None, _) => {
            let y = if run.abs() < 25.0 { from.y.midpoint(to.y) } else { from.y };
            pos2(from.x + run.signum() * (widest / 2.0 + 5.0), y - 11.0)
        }
    };
    let style = TextStyle { size: SMALL_SIZE, colour: palette.muted, anchor: Anchor::Middle };
    for (row, line) in lines.iter().rev().enumerate() {
        pen.text(last - pitch * row as f32, line, style);
    }
}

fn draw_dashes(pen: &mut impl Pen, points: &[Pos2], pitch: f32, stroke: Stroke) {
    for ends in points.windows(2) {
        let count = (ends[0].distance(ends[1]) / pitch).ceil().clamp(1.0, 150.0);
        for dash in 0..count as u32 {
            let at = |part: f32| ends[0].lerp(ends[1], (dash as f32 + part) / count);
            pen.line(&[0.0, 0.55].map(at), stroke);
        }
    }
}

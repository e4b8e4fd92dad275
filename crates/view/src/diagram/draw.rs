//! How figures and connectors look, in strokes that any pen can make.

use emath::{Align2, Pos2, Rect, Vec2, pos2, vec2};
use slackline_base::problem::Severity;

use super::{
    Connector, ConnectorMarks, Figure, FigureMarks, Line, Palette, Rgb, Shape, Tip, Tone, ornament,
    text,
};

pub(super) const NAME_SIZE: f32 = 13.0;
pub const SMALL_SIZE: f32 = 11.0;
/// Far out, names are set larger to stay legible, up to this size, and small text is left out.
const LARGEST_SIZE: f32 = 32.0;
const LINE_HEIGHT: f32 = 1.2;
pub const OUTER_LABEL: Vec2 = vec2(100.0, 3.0 * SMALL_SIZE * LINE_HEIGHT);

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
        (Shape::Diamond, None) => {
            Align2::CENTER_BOTTOM.anchor_size(rect.center_top() + 3.0 * Vec2::UP, OUTER_LABEL)
        }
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

    /// The colour of a role.
    pub fn tone(&self, tone: Tone) -> Rgb {
        match tone {
            Tone::Accent => self.accent,
            Tone::Good => self.good,
            Tone::Warning => self.warning,
            Tone::Bad => self.bad,
            Tone::Muted => self.faint,
        }
    }

    /// The line of a figure or connector with these marks. A tone goes before the critical path.
    pub fn line(&self, critical: bool, tone: Option<Tone>) -> Stroke {
        match tone {
            None => self.outline(critical),
            Some(Tone::Muted) => Stroke(1.4, self.faint),
            Some(tone) => Stroke(3.0, self.tone(tone)),
        }
    }

    /// The inside of a figure with these marks.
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
        ornament::gauge(
            pen,
            palette,
            Rect::from_min_size(area.left_bottom() + vec2(3.0, 1.0), vec2(area.width() - 6.0, 5.0)),
            gauge,
        );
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
    if let Some(caption) = caption.as_ref().filter(|_| inside) {
        pen.text(area.center_bottom() - half_line, caption, small);
        area.max.y -= SMALL_SIZE * 1.3;
    }
    if figure.label.is_empty() && caption.is_none() || !inside && least > SMALL_SIZE * 1.8 {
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
        Shape::Sheet | Shape::Frame if figure.label_at != Some(Vec2::ZERO) => Align2::LEFT_TOP,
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
    if let Some(caption) = caption.filter(|_| !inside) {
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

    // Words go on the first level stretch, where branches out of one gateway have parted.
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
        // On its left as it runs, so that the labels of two opposite connectors part.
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
            pen.line(
                &[0.0, 0.55].map(|part| ends[0].lerp(ends[1], (dash as f32 + part) / count)),
                stroke,
            );
        }
    }
}

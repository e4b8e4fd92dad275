//! Lays a chart out in a rectangle, and draws it.

use emath::{Pos2, Rect, Vec2, pos2, vec2};

use super::{Block, Chart, Dash, Layer, Mark, Marker, axis::AxisRange};
use crate::diagram::{Anchor, Palette, Pen, Rgb, Stroke, TextStyle, text};

const TITLE: f32 = 12.5;
const SMALL: f32 = 10.5;
/// The height of a line of small text.
const LINE: f32 = 14.0;
const TITLE_HEIGHT: f32 = 22.0;
/// The room for a layer's sample in the key.
const SAMPLE: f32 = 22.0;
/// How near the pointer must be to a tip.
const REACH: f32 = 24.0;

/// Where the parts of a chart are.
#[derive(Clone, Debug)]
pub struct ChartLayout {
    /// The area between the axes.
    pub plot: Rect,
    whole: Rect,
    ranges: [AxisRange; 2],
    /// Whether y grows downwards.
    downward: bool,
    /// The index of each named layer, with the left end of its entry in the key.
    key: Vec<(usize, Pos2)>,
    y_ticks: Vec<(f64, String)>,
}

impl ChartLayout {
    /// Where a point is drawn. One beyond the axes stays on their edge.
    #[inline]
    pub fn place(&self, [x, y]: [f64; 2]) -> Pos2 {
        let [across, up] =
            [self.ranges[0].part(x), self.ranges[1].part(y)].map(|it| it.clamp(0.0, 1.0) as f32);
        self.plot.lerp_inside([across, if self.downward { up } else { 1.0 - up }])
    }

    /// The x and y at a position.
    #[inline]
    pub fn value(&self, at: Pos2) -> [f64; 2] {
        let Vec2 { x, y } = (at - self.plot.min) / self.plot.size();
        let up = if self.downward { y } else { 1.0 - y };
        [self.ranges[0].value(x.into()), self.ranges[1].value(up.into())]
    }

    /// Where a block is drawn.
    #[inline]
    pub fn area(&self, Block { x, y }: Block) -> Rect {
        Rect::from_two_pos(self.place([x[0], y[0]]), self.place([x[1], y[1]]))
    }

    /// Whether any of a block lies between the axes.
    #[inline]
    fn shows(&self, Block { x, y }: Block) -> bool {
        self.ranges.iter().zip([x, y]).all(|(range, ends)| {
            let [a, b] = ends.map(|end| range.part(end));
            !(a + b).is_nan() && a.max(b) >= -1e-9 && a.min(b) <= 1.0 + 1e-9
        })
    }
}

impl Chart {
    /// How many rows of names a chart of this height can label.
    pub fn rows_within(height: f32) -> usize {
        ((height - TITLE_HEIGHT - LINE - 8.0) / LINE).max(1.0) as usize
    }

    /// Works out where its title, key and axes go within a rectangle.
    pub fn lay_out(&self, whole: Rect) -> ChartLayout {
        let ranges = [(0, &self.x), (1, &self.y)].map(|(index, axis)| {
            let open = self.layers.iter().filter(|_| axis.ends.contains(&None));
            axis.range(open.flat_map(|layer| layer.mark.values(index)))
        });
        let key = self.lay_out_key(whole);
        let top =
            key.last().map_or(whole.top() + TITLE_HEIGHT, |(_, at)| at.y + TITLE_HEIGHT / 2.0);
        let label = |text: &str| if text.is_empty() { 0.0 } else { LINE };
        let bottom = (whole.bottom() - LINE - 2.0 - label(&self.x.label)).max(top + 1.0);
        let downward = !self.y.names.is_empty();
        let pitch = if downward { LINE - 2.0 } else { 2.0 * LINE };
        let mut y_ticks = self.y.ticks(ranges[1], ((bottom - top) / pitch) as usize);
        let room = (0.3 * whole.width()).min(180.0);
        y_ticks.iter_mut().for_each(|(_, name)| *name = text::shorten(name, SMALL, room));
        let widest = y_ticks.iter().map(|(_, name)| text::width(name, SMALL)).fold(0.0, f32::max);
        let left = whole.left() + widest + 8.0 + label(&self.y.label);
        let corner = pos2((whole.right() - 8.0).max(left + 1.0), bottom);
        let plot = Rect::from_min_max(pos2(left, top), corner);
        ChartLayout { plot, whole, ranges, downward, key, y_ticks }
    }

    /// The key follows the title if all of it fits there, and else takes lines of its own.
    fn lay_out_key(&self, whole: Rect) -> Vec<(usize, Pos2)> {
        let named = self.layers.iter().enumerate().filter(|(_, layer)| !layer.name.is_empty());
        let widths = named.map(|(index, it)| (index, SAMPLE + text::width(&it.name, SMALL) + 10.0));
        let heading = text::width(&self.title, TITLE) + text::width(&self.note, SMALL) + 20.0;
        let spare = whole.width() - widths.clone().map(|it| it.1).sum::<f32>();
        let mut next = whole.min
            + if spare >= heading {
                vec2(spare, TITLE_HEIGHT / 2.0)
            } else {
                vec2(0.0, TITLE_HEIGHT + 4.0)
            };
        let place = |(index, width): (usize, f32)| {
            if next.x > whole.left() && next.x + width > whole.right() + 1.0 {
                next = pos2(whole.left(), next.y + LINE);
            }
            next.x += width;
            (index, next - vec2(width, 0.0))
        };
        widths.map(place).collect()
    }

    /// The index of the nearest tip, if one is near.
    pub fn tip_at(&self, layout: &ChartLayout, pointer: Pos2) -> Option<usize> {
        let shown = self.tips.iter().enumerate().filter(|(_, tip)| layout.shows(tip.at));
        let distances =
            shown.map(|(index, tip)| (index, layout.area(tip.at).distance_to_pos(pointer)));
        distances.filter(|it| it.1 <= REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    /// Draws it on a background of this colour.
    pub fn draw(&self, pen: &mut impl Pen, layout: &ChartLayout, palette: &Palette, paper: Rgb) {
        let style = |size, colour, anchor| TextStyle { size, colour, anchor };
        let title = text::shorten(&self.title, TITLE, layout.whole.width() - 24.0);
        let start = layout.whole.min + vec2(0.0, TITLE_HEIGHT / 2.0);
        pen.text(start, &title, style(TITLE, palette.text, Anchor::Left));
        if !self.note.is_empty() {
            let after = start + vec2(text::width(&title, TITLE) + 8.0, 0.5);
            pen.text(after, &self.note, style(SMALL, palette.muted, Anchor::Left));
        }
        self.draw_axes(pen, layout, palette);
        let mut brush = Brush { pen, palette, paper };
        self.layers.iter().for_each(|layer| brush.layer(layer, layout));
        let key_style = style(SMALL, palette.muted, Anchor::Left);
        for &(index, at) in &layout.key {
            let layer = &self.layers[index];
            brush.sample(layer, Rect::from_center_size(at + vec2(9.0, 0.0), vec2(18.0, 9.0)));
            brush.pen.text(at + vec2(SAMPLE, 0.0), &layer.name, key_style);
        }
    }

    fn draw_axes(&self, pen: &mut impl Pen, layout: &ChartLayout, palette: &Palette) {
        let (plot, grid) = (layout.plot, Stroke(1.0, palette.faint));
        let style = |anchor| TextStyle { size: SMALL, colour: palette.muted, anchor };
        for (value, label) in &layout.y_ticks {
            let y = layout.place([0.0, *value]).y;
            if !layout.downward {
                pen.line(&[pos2(plot.left(), y), pos2(plot.right(), y)], grid);
            }
            let left = plot.left() - 6.0 - text::width(label, SMALL);
            pen.text(pos2(left, y), label, style(Anchor::Left));
        }
        let pitch = if self.x.names.is_empty() { 64.0 } else { 36.0 };
        let ticks = self.x.ticks(layout.ranges[0], (plot.width() / pitch) as usize);
        for (value, label) in &ticks {
            let x = layout.place([*value, 0.0]).x;
            if self.x.names.is_empty() {
                pen.line(&[pos2(x, plot.top()), pos2(x, plot.bottom())], grid);
            }
            let label = text::shorten(label, SMALL, (plot.width() / ticks.len() as f32).max(pitch));
            let middle = x.min(layout.whole.right() - text::width(&label, SMALL) / 2.0);
            pen.text(pos2(middle, plot.bottom() + LINE / 2.0 + 2.0), &label, style(Anchor::Middle));
        }
        let below = pos2(plot.center().x, layout.whole.bottom() - LINE / 2.0);
        let beside = pos2(layout.whole.left() + 6.0, plot.center().y);
        for (label, at, anchor, room) in [
            (&self.x.label, below, Anchor::Middle, plot.width()),
            (&self.y.label, beside, Anchor::Upward, plot.height() + 2.0 * LINE),
        ] {
            if !label.is_empty() {
                pen.text(at, &text::shorten(label, SMALL, room), style(anchor));
            }
        }
    }
}

/// Draws the marks of layers with a pen, on a background of the colour `paper`.
struct Brush<'a, P> {
    pen: &'a mut P,
    palette: &'a Palette,
    paper: Rgb,
}

impl<P: Pen> Brush<'_, P> {
    fn layer(&mut self, layer: &Layer, layout: &ChartLayout) {
        let (colour, plot) = (layer.ink.colour(self.palette), layout.plot);

        match &layer.mark {
            Mark::Line { points, dash, marker } => {
                for run in points.split(|[x, y]| !(x + y).is_finite()) {
                    let run: Vec<Pos2> = run.iter().map(|&it| layout.place(it)).collect();
                    self.line(&run, *dash, colour);
                }
                if let Some(marker) = marker {
                    self.markers(points, layout, *marker, colour);
                }
            }
            Mark::Points(points, marker) => self.markers(points, layout, *marker, colour),
            Mark::Band(strip) => {
                let pale = self.paper.toward(colour, 0.22);
                for &[[a, a_low, a_high], [b, b_low, b_high]] in strip.array_windows() {
                    let corners = [[a, a_high], [b, b_high], [b, b_low], [a, a_low]]
                        .map(|it| layout.place(it));
                    if !corners.iter().any(|it| it.any_nan())
                        && corners[3].y + corners[2].y > corners[0].y + corners[1].y + 3.0
                    {
                        self.pen.polygon(&corners, pale, Some(Stroke(0.5, pale)));
                    }
                }
            }
            Mark::Segments(lines) => {
                for &[a, b] in lines {
                    if layout.shows(Block { x: [a[0], b[0]], y: [a[1], b[1]] }) {
                        self.line(&[layout.place(a), layout.place(b)], Dash::Solid, colour);
                    }
                }
            }
            Mark::Bars(blocks) | Mark::HollowBars(blocks) => {
                for &block in blocks.iter().filter(|&&block| layout.shows(block)) {
                    self.bar(layout.area(block), &layer.mark, colour);
                }
            }
            Mark::Heat(cells) => {
                let style =
                    TextStyle { size: SMALL, colour: self.palette.text, anchor: Anchor::Middle };
                for (block, heat, words) in cells.iter().filter(|cell| layout.shows(cell.0)) {
                    let area = layout.area(*block);
                    let tint = self.paper.toward(colour, 0.06 + 0.54 * heat);
                    self.pen.rect(area.shrink(0.5), 0.0, tint, None);
                    if area.height() >= SMALL && area.width() > text::width(words, SMALL) + 2.0 {
                        self.pen.text(area.center(), words, style);
                    }
                }
            }
            &Mark::AtX(x) if (0.0..=1.0).contains(&layout.ranges[0].part(x)) => {
                let x = layout.place([x, 0.0]).x;
                self.line(&[pos2(x, plot.top()), pos2(x, plot.bottom())], Dash::Dashed, colour);
            }
            &Mark::AtY(y) if (0.0..=1.0).contains(&layout.ranges[1].part(y)) => {
                let y = layout.place([0.0, y]).y;
                self.line(&[pos2(plot.left(), y), pos2(plot.right(), y)], Dash::Dashed, colour);
            }
            Mark::AtX(_) | Mark::AtY(_) => {}
        }
    }

    /// What stands for a layer in the key.
    fn sample(&mut self, layer: &Layer, area: Rect) {
        let (colour, across) =
            (layer.ink.colour(self.palette), [area.left_center(), area.right_center()]);
        match &layer.mark {
            &Mark::Line { dash, marker, .. } => {
                self.line(&across, dash, colour);
                if let Some(marker) = marker {
                    self.marker(area.center(), marker, colour);
                }
            }
            &Mark::Points(_, marker) => self.marker(area.center(), marker, colour),
            Mark::Segments(_) => self.line(&across, Dash::Solid, colour),
            Mark::AtX(_) | Mark::AtY(_) => self.line(&across, Dash::Dashed, colour),
            Mark::Band(_) => self.pen.rect(area, 0.0, self.paper.toward(colour, 0.22), None),
            mark => self.bar(area.shrink2(vec2(4.0, 0.0)), mark, colour),
        }
    }

    fn bar(&mut self, area: Rect, mark: &Mark, colour: Rgb) {
        let area = area.with_max_x(area.right().max(area.left() + 1.0));
        match mark {
            Mark::HollowBars(_) => {
                self.pen.rect(area, 0.0, self.paper.toward(colour, 0.18), Some(Stroke(1.0, colour)))
            }
            _ => self.pen.rect(area, 0.0, self.paper.toward(colour, 0.85), None),
        }
    }

    fn line(&mut self, points: &[Pos2], dash: Dash, colour: Rgb) {
        let (stroke, on, off) = match dash {
            Dash::Solid => return self.pen.line(points, Stroke(1.7, colour)),
            Dash::Dashed => (Stroke(1.5, colour), 6.0, 3.5),
            Dash::Dotted => (Stroke(2.0, colour), 2.0, 3.0),
        };
        // Where along the segment the next stroke starts. It is negative while one is under way.
        let mut next = 0.0f32;
        for &[from, to] in points.array_windows() {
            let (length, direction) = (from.distance(to), (to - from).normalized());
            while next < length {
                let ends = [next.max(0.0), (next + on).min(length)];
                self.pen.line(&ends.map(|it| from + it * direction), stroke);
                if next + on > length {
                    break;
                }
                next += on + off;
            }
            next -= length;
        }
    }

    fn markers(&mut self, points: &[[f64; 2]], layout: &ChartLayout, marker: Marker, colour: Rgb) {
        for &point in points.iter().filter(|&&point| layout.shows(point.into())) {
            self.marker(layout.place(point), marker, colour);
        }
    }

    fn marker(&mut self, at: Pos2, marker: Marker, colour: Rgb) {
        let corners: &[[f32; 2]] = match marker {
            Marker::Disc => return self.pen.circle(at, 2.8, colour, None),
            Marker::Ring => return self.pen.circle(at, 5.0, self.paper, Some(Stroke(2.2, colour))),
            Marker::Square => &[[-2.8, -2.8], [2.8, -2.8], [2.8, 2.8], [-2.8, 2.8]],
            Marker::Diamond => &[[0.0, -4.2], [4.2, 0.0], [0.0, 4.2], [-4.2, 0.0]],
            Marker::Triangle => &[[0.0, -4.0], [3.8, 3.0], [-3.8, 3.0]],
        };
        let corners: Vec<Pos2> = corners.iter().map(|it| at + Vec2::from(it)).collect();
        self.pen.polygon(&corners, colour, None);
    }
}

//! Pictures as SVG.

use emath::{Pos2, Rect};
use slackline_base::files::xml::escape;

use crate::diagram::{Anchor, Diagram, Overlay, Palette, Pen, Rgb, Stroke, TextStyle, text};

const MARGIN: f32 = 24.0;

/// The SVG document for a diagram, in the light theme.
pub fn write(diagram: &Diagram, overlay: &Overlay, title: &str) -> String {
    document(diagram.bounds().expand(MARGIN), title, |pen| {
        diagram.draw(pen, &Palette::LIGHT, overlay)
    })
}

/// The SVG document of whatever `draw` puts on a white page.
pub(crate) fn document(page: Rect, title: &str, draw: impl FnOnce(&mut Svg)) -> String {
    let (Pos2 { x, y }, width, height) = (page.min, page.width().ceil(), page.height().ceil());
    let mut pen = Svg(vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}" font-family="{}, Helvetica, Arial, sans-serif" stroke-linejoin="round">"#,
            text::FAMILY
        ),
        format!("<title>{}</title>", escape(title)),
    ]);
    pen.rect(page.expand(1.0), 0.0, Palette::LIGHT.surface, None);
    draw(&mut pen);
    pen.0.join("\n") + "\n</svg>\n"
}

/// A pen that collects the lines of a document.
pub(crate) struct Svg(Vec<String>);

fn outline(stroke: Option<Stroke>) -> String {
    let Some(Stroke(width, colour)) = stroke else { return String::new() };
    format!(r#" stroke="{colour}" stroke-width="{width}""#)
}

fn list(points: &[Pos2]) -> String {
    points.iter().map(|Pos2 { x, y }| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

impl Pen for Svg {
    fn rect(&mut self, rect: Rect, radius: f32, fill: Rgb, stroke: Option<Stroke>) {
        let (Pos2 { x, y }, width, height) =
            (rect.min, rect.width().max(0.0), rect.height().max(0.0));
        let paint = outline(stroke);
        self.0.push(format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}"{paint}/>"#));
    }

    fn circle(&mut self, Pos2 { x, y }: Pos2, radius: f32, fill: Rgb, stroke: Option<Stroke>) {
        let (radius, paint) = (radius.max(0.0), outline(stroke));
        self.0.push(format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}"{paint}/>"#));
    }

    fn polygon(&mut self, corners: &[Pos2], fill: Rgb, stroke: Option<Stroke>) {
        let (points, paint) = (list(corners), outline(stroke));
        self.0.push(format!(r#"<polygon points="{points}" fill="{fill}"{paint}/>"#));
    }

    fn line(&mut self, points: &[Pos2], stroke: Stroke) {
        let (points, paint) = (list(points), outline(Some(stroke)));
        self.0.push(format!(r#"<polyline points="{points}" fill="none"{paint}/>"#));
    }

    fn text(&mut self, at: Pos2, text: &str, TextStyle { size, colour, anchor }: TextStyle) {
        let (x, baseline) = (at.x, at.y + 0.36 * size);
        let turn = if anchor == Anchor::Upward {
            format!(r#" transform="rotate(-90 {x} {})""#, at.y)
        } else {
            String::new()
        };
        let anchor = if anchor == Anchor::Left { "start" } else { "middle" };
        self.0.push(format!(
            r#"<text x="{x:.1}" y="{baseline:.1}" font-size="{size}" fill="{colour}" text-anchor="{anchor}"{turn}>{}</text>"#,
            escape(text)
        ));
    }
}

//! Draws on the screen through the camera, so that text stays sharp at any zoom.

use egui::{FontId, Painter, Pos2, Rect, Shape, StrokeKind, Vec2};
use slackline_view::diagram::{Anchor, Pen, Rgb, Stroke, TextStyle};

use super::Camera;

/// The smallest font that can be read, in points on screen.
const LEGIBLE: f32 = 7.5;

pub struct ScreenPen<'a> {
    pub painter: &'a Painter,
    pub camera: &'a Camera,
    /// Moves all that is drawn, in the diagram's own units.
    pub shift: Vec2,
}

impl<'a> ScreenPen<'a> {
    pub fn new(painter: &'a Painter, camera: &'a Camera) -> Self {
        Self { painter, camera, shift: Vec2::ZERO }
    }

    fn point(&self, point: Pos2) -> Pos2 {
        self.camera.to_screen(point + self.shift)
    }

    fn points(&self, points: &[Pos2]) -> Vec<Pos2> {
        points.iter().map(|&point| self.point(point)).collect()
    }

    fn stroke(&self, stroke: Option<Stroke>) -> egui::Stroke {
        stroke.map_or(egui::Stroke::NONE, |Stroke(width, colour)| {
            egui::Stroke::new((width * self.camera.zoom()).max(1.0), colour)
        })
    }
}

impl Pen for ScreenPen<'_> {
    fn rect(&mut self, rect: Rect, radius: f32, fill: Rgb, stroke: Option<Stroke>) {
        let rect = self.camera.rect_to_screen(rect.translate(self.shift));
        let radius = radius * self.camera.zoom();
        self.painter.rect(rect, radius, fill, self.stroke(stroke), StrokeKind::Middle);
    }

    fn circle(&mut self, centre: Pos2, radius: f32, fill: Rgb, stroke: Option<Stroke>) {
        let stroke = self.stroke(stroke);
        // egui draws a circle's outline outside it.
        let radius = radius * self.camera.zoom() - stroke.width / 2.0;
        self.painter.circle(self.point(centre), radius, fill, stroke);
    }

    fn polygon(&mut self, corners: &[Pos2], fill: Rgb, stroke: Option<Stroke>) {
        self.painter.add(Shape::convex_polygon(self.points(corners), fill, self.stroke(stroke)));
    }

    fn line(&mut self, points: &[Pos2], stroke: Stroke) {
        self.painter.line(self.points(points), self.stroke(Some(stroke)));
    }

    fn text(&mut self, at: Pos2, text: &str, TextStyle { size, colour, anchor }: TextStyle) {
        // Few sizes mean few glyphs to rasterize while zooming.
        let font = FontId::proportional((size * self.camera.zoom() * 2.0).floor().max(2.0) / 2.0);
        let (at, words) =
            (self.point(at), self.painter.layout_no_wrap(text.to_owned(), font, colour.into()));
        let (corner, angle) = match anchor {
            Anchor::Middle => (at - words.size() / 2.0, 0.0),
            Anchor::Left => (at - words.size() * Vec2::Y / 2.0, 0.0),
            Anchor::Upward => (at - words.size().rot90() / 2.0, -std::f32::consts::FRAC_PI_2),
        };
        self.painter
            .add(egui::epaint::TextShape::new(corner, words, colour.into()).with_angle(angle));
    }

    fn legible_size(&self) -> f32 {
        LEGIBLE / self.camera.zoom()
    }
}

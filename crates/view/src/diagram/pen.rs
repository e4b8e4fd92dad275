//! The strokes that diagrams and charts are drawn with, on the screen and in exports alike.

use emath::{Pos2, Rect};

use super::Rgb;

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
    /// Where it lies relative to its point.
    pub anchor: Anchor,
}

/// Where a line of text lies relative to the point that it is drawn at.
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

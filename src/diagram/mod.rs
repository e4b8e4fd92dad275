//! Pictures of models: shapes, routed connectors, automatic layout, and how all of it is drawn.
//!
//! The canvas and every export draw the same [`Diagram`] with the same code, through a [`Pen`].

mod draw;
mod layout;
mod obstacles;
mod overlay;
mod palette;
mod route;
mod search;
pub mod text;
pub mod workflow;

pub use draw::{Pen, Stroke, TextStyle, draw_connector, draw_figure};
use emath::{Pos2, Rect, Vec2, vec2};
pub use layout::{Layout, lay_out};
pub use obstacles::Obstacles;
pub use overlay::{ConnectorMarks, FigureMarks, Gauge, Overlay};
pub use palette::{Palette, Rgb};
pub use route::{Router, Terminal, drag_segment, simplify};

use crate::items::Id;

/// The outline of a figure, and what is drawn in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A rounded box with its label inside.
    Box,
    /// A thin circle.
    Circle,
    /// A thick circle.
    BoldCircle,
    /// A diamond with a cross.
    CrossDiamond,
    /// A diamond with a plus.
    PlusDiamond,
    /// A sheet of text.
    Sheet,
}

impl Shape {
    /// Its usual width and height.
    pub fn size(self) -> Vec2 {
        match self {
            Self::Box => vec2(110.0, 80.0),
            Self::Circle | Self::BoldCircle => Vec2::splat(36.0),
            Self::CrossDiamond | Self::PlusDiamond => Vec2::splat(50.0),
            Self::Sheet => vec2(160.0, 60.0),
        }
    }

    /// Whether its label is inside it. Such a shape can be resized, and joined anywhere on a side.
    pub fn holds_label(self) -> bool {
        matches!(self, Self::Box | Self::Sheet)
    }

    /// Whether connectors fan out of its corners.
    pub fn is_diamond(self) -> bool {
        matches!(self, Self::CrossDiamond | Self::PlusDiamond)
    }
}

/// A node as it is drawn.
#[derive(Clone, Debug)]
pub struct Figure {
    /// The id of what it stands for.
    pub id: Id,
    /// Where it is.
    pub rect: Rect,
    /// What it looks like.
    pub shape: Shape,
    /// What kind of thing it is, for screen readers.
    pub noun: &'static str,
    /// Its name.
    pub label: String,
}

impl Figure {
    /// Its outline, to route a connector to.
    pub fn terminal(&self) -> Terminal {
        Terminal { rect: self.rect, shape: self.shape }
    }
}

/// An arrow as it is drawn.
#[derive(Clone, Debug)]
pub struct Connector {
    /// The id of what it stands for.
    pub id: Id,
    /// The indices of the figures that it leaves and enters.
    pub ends: [usize; 2],
    /// Its corners, from tail to tip. There are at least two.
    pub points: Vec<Pos2>,
    /// The box around them.
    pub bounds: Rect,
    /// Its text.
    pub label: String,
}

impl Connector {
    /// The segment nearest to a point, by the index of its first corner, and how far off it is.
    pub fn nearest_segment(&self, point: Pos2) -> (usize, f32) {
        let distances = self.points.windows(2).map(|ends| {
            let along = ends[1] - ends[0];
            let part = (point - ends[0]).dot(along) / along.length_sq().max(f32::EPSILON);
            point.distance(ends[0] + along * part.clamp(0.0, 1.0))
        });
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f32::INFINITY))
    }
}

/// A model as it is drawn.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    /// The nodes, back to front.
    pub figures: Vec<Figure>,
    /// The arrows.
    pub connectors: Vec<Connector>,
    /// Where the figures are, by index.
    pub obstacles: Obstacles,
}

impl Diagram {
    /// The box around everything, with room for labels.
    pub fn bounds(&self) -> Rect {
        let figures = self.figures.iter().map(|figure| figure.rect.union(draw::label_area(figure)));
        let all = figures.chain(self.connectors.iter().map(|connector| connector.bounds));
        all.reduce(Rect::union).unwrap_or(Rect::from_min_size(Pos2::ZERO, vec2(600.0, 300.0)))
    }

    /// The index of the figure with an id.
    pub fn figure(&self, id: &Id) -> Option<usize> {
        self.figures.iter().position(|figure| figure.id == *id)
    }

    /// The index of the connector with an id.
    pub fn connector(&self, id: &Id) -> Option<usize> {
        self.connectors.iter().position(|connector| connector.id == *id)
    }

    /// The index of the topmost figure within `reach` of a point.
    pub fn figure_at(&self, point: Pos2, reach: f32) -> Option<usize> {
        self.obstacles.touching(Rect::from_pos(point).expand(reach)).max()
    }

    /// The index of the nearest connector within `reach` of a point.
    pub fn connector_at(&self, point: Pos2, reach: f32) -> Option<usize> {
        let near = self
            .connectors
            .iter()
            .enumerate()
            .filter(|(_, it)| it.bounds.expand(reach).contains(point));
        let distances = near.map(|(index, it)| (index, it.nearest_segment(point).1));
        distances.filter(|it| it.1 <= reach).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    /// Draws all of it.
    pub fn draw(&self, pen: &mut impl Pen, palette: &Palette, overlay: &Overlay) {
        for (index, connector) in self.connectors.iter().enumerate() {
            draw_connector(
                pen,
                palette,
                &connector.points,
                &connector.label,
                overlay.connector(index),
            );
        }
        for (index, figure) in self.figures.iter().enumerate() {
            draw_figure(pen, palette, figure, overlay.figure(index));
        }
    }
}

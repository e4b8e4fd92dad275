//! Pictures of models: shapes, routed connectors, automatic layout, and how all of it is drawn.
//!
//! The canvas and every export draw the same [`Diagram`] with the same code, through a [`Pen`].

pub mod draw;
mod glyph;
mod layout;
mod obstacles;
mod ornament;
mod overlay;
mod palette;
mod pen;
mod route;
mod search;
mod straight;
pub mod text;

pub use draw::{draw_connector, draw_figure};
use emath::{Pos2, Rect, Vec2, vec2};
pub use glyph::Glyph;
pub use layout::{GraphLayout, lay_out};
pub use obstacles::Obstacles;
pub use overlay::{Badge, ConnectorMarks, FigureMarks, Gauge, Overlay, Tone};
pub use palette::{Palette, Rgb};
pub use pen::{Anchor, Pen, Stroke, TextStyle};
pub use route::{Router, Terminal, drag_segment, simplify};
use slackline_base::items::Id;
pub use straight::{Arrow, straight_route};

/// The outline of a figure, and what is drawn in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A rounded box with its label inside.
    Box,
    /// A thin circle.
    Circle,
    /// A thick circle.
    BoldCircle,
    /// A double circle.
    Ring,
    /// A double circle on the edge of another figure.
    Tag {
        /// False if its circles are broken.
        solid: bool,
    },
    /// A diamond.
    Diamond,
    /// A sheet of text.
    Sheet,
    /// A rounded box around other figures, with its label at the top.
    Frame,
    /// A band behind other figures, with its label up its left end.
    Band,
    /// A circle that holds tokens.
    Place {
        /// How many it shows, unless its marks say otherwise.
        tokens: u32,
    },
    /// An upright bar.
    Bar,
}

impl Shape {
    /// Its usual width and height.
    pub fn size(self) -> Vec2 {
        match self {
            Self::Box => vec2(110.0, 80.0),
            Self::Circle | Self::BoldCircle | Self::Ring | Self::Tag { .. } => Vec2::splat(36.0),
            Self::Place { .. } => Vec2::splat(40.0),
            Self::Bar => vec2(18.0, 44.0),
            Self::Diamond => Vec2::splat(50.0),
            Self::Sheet => vec2(160.0, 60.0),
            Self::Frame => vec2(400.0, 200.0),
            Self::Band => vec2(900.0, 200.0),
        }
    }

    /// Whether its label is inside it. Such a shape can be resized, and joined anywhere on a side.
    #[inline]
    pub fn holds_label(self) -> bool {
        matches!(self, Self::Box | Self::Sheet) || self.is_container()
    }

    /// Whether other figures and connectors lie on it.
    #[inline]
    pub fn is_container(self) -> bool {
        matches!(self, Self::Frame | Self::Band)
    }

    /// Whether connectors leave it up or down before they turn.
    fn fans_out(self) -> bool {
        matches!(self, Self::Diamond | Self::Tag { .. })
    }
}

/// How a connector's line is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    /// Whole, with an arrowhead.
    Solid,
    /// In dashes, with an arrowhead.
    Dashed,
    /// In dots.
    Dotted,
    /// Whole, and at any angle. [`Diagram::joined`] makes these.
    Straight(Tip),
}

/// What a connector ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tip {
    /// An arrowhead.
    Arrow,
    /// A filled dot, as on a read arc.
    Dot,
    /// A hollow circle, as on an inhibitor arc.
    Ring,
    /// Nothing.
    Bare,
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
    /// The sign in it.
    pub glyph: Option<Glyph>,
    /// Its name.
    pub label: String,
    /// The offset from its centre to the middle of its name, if the name has been moved.
    pub label_at: Option<Vec2>,
    /// The index of the figure that it moves with.
    pub owner: Option<usize>,
}

impl Figure {
    /// A figure of its shape's usual size, with no sign and no owner.
    pub fn new(id: Id, noun: &'static str, shape: Shape, centre: Pos2, label: String) -> Self {
        let rect = Rect::from_center_size(centre, shape.size());
        Self { id, rect, shape, noun, glyph: None, label, label_at: None, owner: None }
    }

    /// Its outline, to route a connector to.
    #[inline]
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
    /// What its line is like.
    pub line: Line,
    /// Its text.
    pub label: String,
    /// The offset from its tail to the middle of that text, if the text has been moved.
    pub label_at: Option<Vec2>,
}

impl Connector {
    /// The segment nearest to a point, by the index of its first corner, and how far off it is.
    pub fn nearest_segment(&self, point: Pos2) -> (usize, f32) {
        let distances = self.points.array_windows().map(|&ends| distance_to_segment(point, ends));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f32::INFINITY))
    }
}

fn distance_to_segment(point: Pos2, [start, end]: [Pos2; 2]) -> f32 {
    let part = (point - start).dot(end - start) / start.distance_sq(end).max(f32::EPSILON);
    point.distance(start.lerp(end, part.clamp(0.0, 1.0)))
}

/// A model as it is drawn.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    /// The nodes, back to front.
    pub figures: Vec<Figure>,
    /// The arrows.
    pub connectors: Vec<Connector>,
    /// Where the figures that are not containers are, by index.
    pub obstacles: Obstacles,
    /// The indices of the containers, largest first.
    pub containers: Vec<usize>,
    /// Whether its connectors run at any angle, and not at right angles.
    pub straight: bool,
    /// Whether figures can only be moved: not resized, and their connectors not bent or reconnected.
    pub is_rigid: bool,
}

impl Diagram {
    /// A diagram of some figures, with no connectors yet.
    pub fn of(figures: Vec<Figure>) -> Self {
        let (mut containers, solid): (Vec<usize>, Vec<usize>) =
            (0..figures.len()).partition(|&it| figures[it].shape.is_container());
        containers.sort_by(|&a, &b| figures[b].rect.area().total_cmp(&figures[a].rect.area()));
        Self {
            obstacles: solid.into_iter().map(|it| (it, figures[it].rect)).collect(),
            containers,
            figures,
            ..Self::default()
        }
    }

    /// Where a figure comes in the order of drawing. Tags lie on top of the figures they are on.
    #[inline]
    pub fn depth(&self, figure: usize) -> (bool, usize) {
        (matches!(self.figures[figure].shape, Shape::Tag { .. }), figure)
    }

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
        let grips = |&container: &usize| {
            // A container is grabbed by its label or edge, which leaves its inside free to pan and
            // lasso.
            let figure = &self.figures[container];
            draw::label_area(figure).contains(point)
                || figure.rect.signed_distance_to_pos(point).abs() <= 6.0 + reach
        };
        let near = self.obstacles.touching(Rect::from_pos(point).expand(reach));
        let solid = near.max_by_key(|&figure| self.depth(figure));
        solid.or_else(|| self.containers.iter().copied().rfind(grips))
    }

    /// The index of the nearest connector within `reach` of a point.
    pub fn connector_at(&self, point: Pos2, reach: f32) -> Option<usize> {
        let all = self.connectors.iter().enumerate();
        let near = all.filter(|(_, it)| it.bounds.expand(reach).contains(point));
        let distances = near.map(|(index, it)| (index, it.nearest_segment(point).1));
        distances.filter(|it| it.1 <= reach).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    /// Draws all of it.
    pub fn draw(&self, pen: &mut impl Pen, palette: &Palette, overlay: &Overlay) {
        let mut solid: Vec<usize> =
            (0..self.figures.len()).filter(|&it| !self.figures[it].shape.is_container()).collect();
        solid.sort_by_key(|&figure| self.depth(figure));
        for &index in &self.containers {
            draw_figure(pen, palette, &self.figures[index], overlay.figure(index));
        }
        for (index, it) in self.connectors.iter().enumerate() {
            draw_connector(pen, palette, &it.points, Some(it), overlay.connector(index));
        }
        for index in solid {
            draw_figure(pen, palette, &self.figures[index], overlay.figure(index));
        }
    }
}

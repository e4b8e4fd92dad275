//! Charts and tables as data. The window, the exports and the report all show these same values,
//! and draw charts with the same code, through a [`Pen`](crate::diagram::Pen).

mod axis;
mod draw;
mod table;

pub use axis::{Axis, Scale};
pub use draw::ChartLayout;
pub use table::{Cell, Table};

use crate::diagram::{Palette, Rgb};

/// Something that shows a result.
#[derive(Clone, Debug)]
pub enum Exhibit {
    /// As a picture.
    Chart(Chart),
    /// As figures.
    Table(Table),
}

impl Exhibit {
    /// What it shows.
    pub fn title(&self) -> &str {
        match self {
            Self::Chart(chart) => &chart.title,
            Self::Table(table) => &table.title,
        }
    }
}

/// Marks between two axes. Values are seconds, fractions or plain numbers, as the axes say.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    /// What it shows.
    pub title: String,
    /// A remark beside the title.
    pub note: String,
    /// Left to right.
    pub x: Axis,
    /// Bottom to top, or top to bottom for names.
    pub y: Axis,
    /// Back to front.
    pub layers: Vec<Layer>,
    /// What the pointer can find.
    pub tips: Vec<Tooltip>,
}

impl Chart {
    /// A chart with no layers yet.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, ..Self::default() }
    }

    /// Its title and the names in its key, for screen readers.
    pub fn caption(&self) -> String {
        let names = self.layers.iter().map(|layer| &*layer.name).filter(|name| !name.is_empty());
        [&*self.title].into_iter().chain(names).collect::<Vec<_>>().join("; ")
    }

    /// Adds a layer. One with a name is in the key.
    pub fn add(&mut self, name: impl Into<String>, ink: Ink, mark: Mark) {
        self.layers.push(Layer { name: name.into(), ink, mark });
    }

    /// Adds the `index`th of several lines, which differs from the others in colour, dash and marker.
    pub fn add_series(&mut self, name: impl Into<String>, index: usize, points: Vec<[f64; 2]>) {
        const INKS: [Ink; 6] =
            [Ink::Accent, Ink::Warning, Ink::Good, Ink::Critical, Ink::Text, Ink::Muted];
        let dash = [Dash::Solid, Dash::Dashed, Dash::Dotted][index % 3];
        let marker = [Marker::Disc, Marker::Square, Marker::Diamond, Marker::Triangle][index % 4];
        let marker = (points.len() <= 40).then_some(marker);
        self.add(name, INKS[index % INKS.len()], Mark::Line { points, dash, marker });
    }

    /// Says `text` when the pointer is near a place.
    pub fn tip(&mut self, at: impl Into<Block>, text: impl Into<String>) {
        self.tips.push(Tooltip { at: at.into(), text: text.into() });
    }
}

/// Marks of one kind and colour.
#[derive(Clone, Debug)]
pub struct Layer {
    /// Its name in the key, if any.
    pub name: String,
    /// Its colour.
    pub ink: Ink,
    /// Its shapes.
    pub mark: Mark,
}

/// Shapes, in the units of the axes.
#[derive(Clone, Debug)]
pub enum Mark {
    /// Points joined in order.
    Line {
        /// Each is x and y.
        points: Vec<[f64; 2]>,
        /// How the line is broken.
        dash: Dash,
        /// What stands on each point.
        marker: Option<Marker>,
    },
    /// Points on their own.
    Points(Vec<[f64; 2]>, Marker),
    /// A pale strip, through x and its low and high y.
    Band(Vec<[f64; 3]>),
    /// Separate straight lines.
    Segments(Vec<[[f64; 2]; 2]>),
    /// Filled boxes.
    Bars(Vec<Block>),
    /// Outlined boxes.
    HollowBars(Vec<Block>),
    /// Boxes tinted from 0 to 1, each with a few characters in it where they fit.
    Heat(Vec<(Block, f32, String)>),
    /// A dashed line up the chart at this x.
    AtX(f64),
    /// A dashed line across the chart at this y.
    AtY(f64),
}

impl Mark {
    /// A line with no markers.
    pub fn line(points: Vec<[f64; 2]>, dash: Dash) -> Self {
        Self::Line { points, dash, marker: None }
    }

    /// Every value that it has along the x axis (0) or the y axis (1).
    fn values(&self, axis: usize) -> Vec<f64> {
        match self {
            Self::Line { points, .. } | Self::Points(points, _) => {
                points.iter().map(|point| point[axis]).collect()
            }
            Self::Band(strip) => {
                strip.iter().flat_map(|&[x, low, high]| [[x, x], [low, high]][axis]).collect()
            }
            Self::Segments(lines) => lines.iter().flatten().map(|point| point[axis]).collect(),
            Self::Bars(blocks) | Self::HollowBars(blocks) => {
                blocks.iter().flat_map(|block| [block.x, block.y][axis]).collect()
            }
            Self::Heat(cells) => cells.iter().flat_map(|(it, ..)| [it.x, it.y][axis]).collect(),
            &Self::AtX(x) => Vec::from_iter((axis == 0).then_some(x)),
            &Self::AtY(y) => Vec::from_iter((axis == 1).then_some(y)),
        }
    }
}

/// A box, from the low to the high value of each axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// Its left and right.
    pub x: [f64; 2],
    /// Its two ends along the y axis.
    pub y: [f64; 2],
}

impl Block {
    /// A bar in a row of a y axis of names.
    pub fn in_row(row: usize, x: [f64; 2]) -> Self {
        Self { x, y: [row as f64 - 0.32, row as f64 + 0.32] }
    }
}

impl From<[f64; 2]> for Block {
    fn from([x, y]: [f64; 2]) -> Self {
        Self { x: [x, x], y: [y, y] }
    }
}

/// What a place in a chart stands for.
#[derive(Clone, Debug)]
pub struct Tooltip {
    /// The place.
    pub at: Block,
    /// The words.
    pub text: String,
}

/// How a line is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dash {
    /// Not at all.
    Solid,
    /// Into strokes.
    Dashed,
    /// Into dots.
    Dotted,
}

/// The shape of a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// A filled circle.
    Disc,
    /// A larger, open circle, to single out a point.
    Ring,
    /// A filled square.
    Square,
    /// A square on its corner.
    Diamond,
    /// A filled triangle.
    Triangle,
}

/// A colour, by its role in the [`Palette`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    /// The subject.
    Accent,
    /// What is as it should be.
    Good,
    /// What needs watching.
    Warning,
    /// What is late or wrong.
    Bad,
    /// What sets the finish.
    Critical,
    /// What is there to compare with.
    Text,
    /// The background.
    Muted,
    /// As full as this, from 0 to 1.
    Load(f32),
}

impl Ink {
    /// Its colour in a theme.
    pub fn colour(self, palette: &Palette) -> Rgb {
        match self {
            Self::Accent => palette.accent,
            Self::Good => palette.good,
            Self::Warning => palette.warning,
            Self::Bad => palette.bad,
            Self::Critical => palette.critical,
            Self::Text => palette.text,
            Self::Muted => palette.muted,
            Self::Load(utilization) => palette.load(utilization),
        }
    }
}

//! Results and problems, as marks on a diagram. Every mark differs by more than its colour.

use slackline_base::problem::Severity;

/// Marks by the index of their figure or connector. Those beyond the lists have none.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// On figures.
    pub figures: Vec<FigureMarks>,
    /// On connectors.
    pub connectors: Vec<ConnectorMarks>,
}

/// What is drawn on a figure.
#[derive(Clone, Debug, Default)]
pub struct FigureMarks {
    /// A thick outline.
    pub critical: bool,
    /// A bar along the bottom.
    pub gauge: Option<Gauge>,
    /// A line of small text under the name.
    pub caption: String,
    /// How strongly it is tinted, from 0 to 1. The caption gives the number.
    pub heat: f32,
    /// A sign at the corner.
    pub problem: Option<Severity>,
    /// The tokens in a place, instead of those of its shape.
    pub tokens: Option<u32>,
    /// A tint and a thick outline, for a state such as enabled, running or failed.
    pub tone: Option<Tone>,
    /// Small labels above it.
    pub badges: Vec<Badge>,
}

/// The role of a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Active, or pointed out.
    Accent,
    /// Ready, or done.
    Good,
    /// Waiting.
    Warning,
    /// Stuck, or failed.
    Bad,
    /// Out of play.
    Muted,
}

/// A few characters in a pill.
#[derive(Clone, Debug)]
pub struct Badge {
    /// What it says.
    pub text: String,
    /// Its fill. Without one it is only outlined.
    pub tone: Option<Tone>,
}

/// How full something is. A value over 1 means that it is overloaded.
#[derive(Clone, Copy, Debug)]
pub struct Gauge(pub f32);

/// What is drawn on a connector.
#[derive(Clone, Debug, Default)]
pub struct ConnectorMarks {
    /// A thick line.
    pub critical: bool,
    /// How much thicker it is for its traffic, from 0 to 1.
    pub weight: f32,
    /// A sign half-way.
    pub problem: Option<Severity>,
    /// A thick line in a colour.
    pub tone: Option<Tone>,
}

static PLAIN_FIGURE: FigureMarks = FigureMarks {
    critical: false,
    gauge: None,
    caption: String::new(),
    heat: 0.0,
    problem: None,
    tokens: None,
    tone: None,
    badges: Vec::new(),
};
static PLAIN_CONNECTOR: ConnectorMarks =
    ConnectorMarks { critical: false, weight: 0.0, problem: None, tone: None };

impl Overlay {
    /// The marks on the figure with this index.
    #[inline]
    pub fn figure(&self, index: usize) -> &FigureMarks {
        self.figures.get(index).unwrap_or(&PLAIN_FIGURE)
    }

    /// The marks on the connector with this index.
    #[inline]
    pub fn connector(&self, index: usize) -> &ConnectorMarks {
        self.connectors.get(index).unwrap_or(&PLAIN_CONNECTOR)
    }
}

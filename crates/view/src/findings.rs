//! An answer as every interface shows it: a sentence, marks on a diagram, charts and tables.

use slackline_base::{reading::Reading, verdict::Verdict};

use crate::{chart::Exhibit, diagram::Overlay};

/// Whether an answer is good news.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outlook {
    /// The goal is met.
    Good,
    /// It is missed.
    Bad,
    /// It is too close to call.
    Close,
    /// The figures are in doubt.
    Unknown,
    /// There is no goal.
    #[default]
    Plain,
    /// The answer is on its way.
    Waiting,
    /// There is none until the model is mended.
    Broken,
}

impl From<Option<Verdict>> for Outlook {
    fn from(verdict: Option<Verdict>) -> Self {
        match verdict {
            Some(Verdict::Met) => Self::Good,
            Some(Verdict::Missed) => Self::Bad,
            Some(Verdict::Open) => Self::Close,
            Some(Verdict::Unknown) => Self::Unknown,
            None => Self::Plain,
        }
    }
}

/// An answer in a sentence.
#[derive(Clone, Debug, Default)]
pub struct Headline {
    /// Whether it is good news.
    pub outlook: Outlook,
    /// The sentence.
    pub text: String,
    /// A second line, with what else the reader should know.
    pub detail: String,
}

impl Headline {
    /// Puts a headline together.
    pub fn new(outlook: Outlook, text: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { outlook, text: text.into(), detail: detail.into() }
    }
}

/// A whole answer, as a report or an experiment gives it.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The answer itself.
    pub headline: Headline,
    /// The marks for the model's diagram.
    pub overlay: Overlay,
    /// Charts and tables, the most telling first.
    pub exhibits: Vec<Exhibit>,
    /// What it rests on: methods, seeds, caveats and problems.
    pub assumptions: Vec<String>,
    /// Its figures, for the watches.
    pub readings: Vec<Reading>,
}

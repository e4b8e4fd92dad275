//! What the engines say about each kind of model: in words, as marks on its diagram, and as exhibits.

mod advice;
pub mod deployment;
pub mod net;
pub mod pipeline;
mod plots;
mod prediction;
pub mod run;
pub mod versions;
pub mod watches;
mod workflow;

pub use advice::{Advice, Aim};
pub use plots::Results;
pub use prediction::Prediction;
pub use workflow::{Answer, View};

use crate::{
    chart::Exhibit,
    diagram::Overlay,
    progress::{Cancelled, Progress},
    project::{Model, Project},
    subscriptions::Reading,
    verdict::Verdict,
};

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
    /// What to know besides.
    pub detail: String,
}

impl Headline {
    /// One of these parts.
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

impl Findings {
    /// Works out all there is to say about a model.
    pub fn of(project: &Project, model: Model, progress: &Progress) -> Result<Self, Cancelled> {
        let mut findings = match model {
            Model::Workflow(it) => plots::findings(project, it, progress),
            Model::Pipeline(it) => pipeline::findings(it, progress),
            Model::Net(it) => net::findings(it, progress),
            Model::Deployment(it) => deployment::findings(it, progress),
        }?;
        let readings = std::mem::take(&mut findings.readings);
        Ok(findings.watched(project, model, &readings))
    }
}

//! The answer with one version of a variant, and how it differs from that with another.

use std::sync::Arc;

use slackline_base::{
    estimate::Estimate,
    progress::{Cancelled, Progress},
};
use slackline_simulation::simulator::{Outcome, Settings};
use slackline_view::{
    chart::{Cell, Scale},
    findings::Headline,
};

use crate::{
    answer::{ChecksAndLoads, Prediction},
    model::Workflow,
    versions::Workspace,
};

/// The steps and the replications that each version gets.
const STEPS: f64 = 2e7;
const REPLICATIONS: u64 = 32;

/// A figure of an outcome, with its value in each group of replications.
type GetFigure = fn(&Outcome) -> Option<(Estimate, &[f64])>;

/// What a project would answer if a variant's draft were a given version.
#[derive(Clone, Debug)]
pub struct VersionAnswer {
    /// The answer, or why there is none.
    pub headline: Headline,
    outcome: Option<Arc<Outcome>>,
}

impl VersionAnswer {
    /// Simulates each version on the same cases, with every other variant as its draft is.
    pub fn of(
        workspace: Workspace,
        versions: &[Workflow],
        progress: &Progress,
    ) -> Result<Vec<Self>, Cancelled> {
        let answers =
            versions.iter().map(|version| ChecksAndLoads::of(workspace, version, progress));
        let answers = answers.collect::<Result<Vec<_>, _>>()?;
        let solved = answers.iter().filter_map(|it| it.solved.as_ref()).map(|it| (&it.0, &it.1));
        let settings = Settings::shared(solved, STEPS, REPLICATIONS, Settings::default().seed);
        let simulate = |answer: ChecksAndLoads| {
            let mut prediction = Prediction::from(answer);
            if !prediction.checks.is_overloaded() {
                prediction.simulate(&settings, progress, |_| {})?;
            }
            Ok(Self { headline: prediction.headline(), outcome: prediction.outcome })
        };
        answers.into_iter().map(simulate).collect()
    }

    /// False if it has an obstacle in place of an answer.
    pub fn has_figures(&self) -> bool {
        self.outcome.is_some()
    }

    /// Lists the name of each figure, with its value in `older`, its value here, and the change.
    pub fn since(&self, older: &Self) -> Vec<(&'static str, [Cell; 3])> {
        let figures: [(_, _, GetFigure); 2] = [
            ("Within deadline", Scale::Share, |it| Some((it.on_time?, &it.groups.on_time))),
            ("Mean time", Scale::Time, |it| Some((it.mean, &it.groups.mean))),
        ];
        let row = |(name, scale, figure): (_, _, GetFigure)| {
            let [old, new] = [older, self].map(|it| it.outcome.as_deref().and_then(figure));
            let change = old.zip(new).map_or(Cell::Empty, |(old, new)| {
                Cell::Change(
                    Estimate::difference((new.0.value, new.1), (old.0.value, old.1)),
                    scale,
                )
            });
            let [before, after] = [old, new].map(|it| Cell::estimate(it.map(|it| it.0), scale));
            old.or(new).map(|_| (name, [before, after, change]))
        };
        figures.into_iter().filter_map(row).collect()
    }
}

//! What is known about a workflow before it is simulated: its problems, and the loads on its pools.

use slackline_base::{
    items::Id,
    problem::{Element, Problem, Severity},
    progress::{Cancelled, Progress},
    verdict::{Doubt, summarize},
};
use slackline_simulation::{
    network::Network,
    queueing::Analysis,
    simulator::{Halt, survey},
};
use slackline_view::findings::{Headline, Outlook};

use crate::{
    lower::Lowered,
    model::Workflow,
    soundness::{Flaw, Soundness},
    versions::Workspace,
};

/// What the checks and formulas say about a workflow.
#[derive(Clone, Debug, Default)]
pub struct ChecksAndLoads {
    /// Everything to mend, errors first.
    pub problems: Vec<Problem>,
    /// The reasons not to trust its figures.
    pub doubts: Vec<Doubt>,
    /// The network and its analysis, unless the drawing has an error.
    pub solved: Option<(Network, Analysis)>,
    /// The flows by which a case goes wrong, if the workflow is known to be unsound.
    pub(super) wrong_path: Vec<Id>,
}

impl ChecksAndLoads {
    /// Checks and analyses a workflow.
    pub fn of(
        workspace: Workspace,
        workflow: &Workflow,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let (checks, soundness) = rayon::join(
            || Self::of_loads(workspace, workflow, progress),
            || Soundness::of(workflow, progress),
        );
        let mut checks = checks?;
        checks.add_flaws(soundness?.flaws);
        Ok(checks)
    }

    /// Everything but the check of soundness.
    fn of_loads(
        workspace: Workspace,
        workflow: &Workflow,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let Lowered { network, mut problems, doubts } = workspace.lower(workflow);
        let (errors, solved) = match network.map(|network| (survey(&network, progress), network)) {
            None => (Vec::new(), None),
            Some((Ok(analysis), network)) => {
                (analysis.overloads(&network), Some((network, analysis)))
            }
            Some((Err(Halt::Cancelled(cancelled)), _)) => return Err(cancelled),
            Some((Err(Halt::Impossible(problem)), _)) => (vec![problem], None),
            Some((Err(halt), _)) => {
                (vec![Problem::error(Element::Workflow, halt.to_string())], None)
            }
        };
        problems.splice(..0, errors);
        Ok(Self { problems, doubts, solved, wrong_path: Vec::new() })
    }

    /// Adds the flaws that come with a path. If a flaw's node already has an error, the flaw replaces it,
    /// as it explains more. Otherwise it is only a warning, since the odds may rule its path out.
    fn add_flaws(&mut self, flaws: Vec<Flaw>) {
        for Flaw { problem, path } in flaws.into_iter().rev().filter(|it| !it.path.is_empty()) {
            let errors = self.problems.partition_point(Problem::is_error);
            let is_same = |it: &&mut Problem| {
                (&it.element, it.severity) == (&problem.element, problem.severity)
            };
            match self.problems[..errors].iter_mut().find(is_same) {
                Some(error) => *error = problem,
                None => {
                    self.problems.insert(errors, Problem { severity: Severity::Warning, ..problem })
                }
            }
            self.wrong_path = path;
        }
    }

    /// Whether a pool falls ever further behind its work.
    pub fn is_overloaded(&self) -> bool {
        self.solved.as_ref().is_some_and(|(_, analysis)| !analysis.is_stable())
    }

    /// How many of the numbers that it rests on are placeholders.
    pub fn placeholders(&self) -> usize {
        self.problems.iter().filter(|problem| problem.severity == Severity::Placeholder).count()
    }

    /// Why there is no answer, if an error stands in its way.
    pub fn obstacle(&self) -> Option<Headline> {
        let error = self.problems.first().filter(|problem| problem.is_error())?;
        let (outlook, text, detail) = match summarize(&self.doubts) {
            _ if !self.is_overloaded() => {
                (Outlook::Broken, "No answer yet.", error.message.clone())
            }
            None => (Outlook::Bad, "Overloaded: cases pile up without end.", error.message.clone()),
            Some(doubts) => {
                let text = "Overloaded as modelled, but the model is in doubt.";
                (Outlook::Unknown, text, format!("{error} {doubts}"))
            }
        };
        Some(Headline::new(outlook, text, detail))
    }
}

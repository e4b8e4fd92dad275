//! The one way to a workflow's answer: checks, formulas, then simulation.
//!
//! The window, the command line, reports, scenarios and watches all show a [`Prediction`].

use std::sync::Arc;

use slackline_base::{
    progress::{Cancelled, Progress},
    reading::Reading,
    units::significant,
    verdict::{Cause, Doubt, Verdict, summarize},
};
use slackline_simulation::{
    queueing::Spread,
    simulator::{Halt, Outcome, Settings, simulate},
};
use slackline_view::findings::{Headline, Outlook};

use super::{Answer, Results, readings::Figures};
use crate::{model::Workflow, versions::Workspace};

/// What is known of a workflow so far. It fills in, in the order of its fields.
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    /// What the checks and the loads say.
    pub answer: Arc<Answer>,
    /// The distribution of a case's time by formula, where there is one.
    pub formula: Option<Arc<Spread>>,
    /// The latest estimates of the simulation.
    pub outcome: Option<Arc<Outcome>>,
    /// Why the simulation stopped before it was done, if it did.
    pub halt: Option<Halt>,
    /// Whether nothing more will come.
    pub is_final: bool,
}

impl From<Answer> for Prediction {
    fn from(answer: Answer) -> Self {
        Self { answer: Arc::new(answer), ..Self::default() }
    }
}

impl Prediction {
    /// Works out everything about a workflow. `grown` hears of each step on the way.
    pub fn of(
        workspace: Workspace,
        workflow: &Workflow,
        progress: &Progress,
        mut grown: impl FnMut(&Self),
    ) -> Result<Self, Cancelled> {
        let mut prediction = Self::from(Answer::of(workspace, workflow, progress)?);
        grown(&prediction);
        prediction.add_formula(progress)?;
        grown(&prediction);
        prediction.simulate(&Settings::default(), progress, grown)?;
        Ok(prediction)
    }

    /// Works out the distribution of case time, if formulas hold.
    pub fn add_formula(&mut self, progress: &Progress) -> Result<(), Cancelled> {
        if let Some((network, analysis)) = &self.answer.solved {
            self.formula = analysis.case_time(network, progress)?.map(Arc::new);
        }
        Ok(())
    }

    /// Simulates the workflow, unless it has an error. `grown` hears of each estimate on the way.
    pub fn simulate(
        &mut self,
        settings: &Settings,
        progress: &Progress,
        mut grown: impl FnMut(&Self),
    ) -> Result<(), Cancelled> {
        if let Some((network, analysis)) = &self.answer.solved {
            let partial =
                |outcome| grown(&Self { outcome: Some(Arc::new(outcome)), ..self.clone() });
            match simulate(network, analysis, settings, progress, partial) {
                Ok(outcome) => self.outcome = Some(Arc::new(outcome)),
                Err(Halt::Cancelled(cancelled)) => return Err(cancelled),
                Err(halt) => self.halt = Some(halt),
            }
        }
        match &self.halt {
            Some(Halt::Impossible(problem)) => {
                Arc::make_mut(&mut self.answer).problems.insert(0, problem.clone());
            }
            Some(halt @ Halt::Crowded) if !self.answer.is_overloaded() => {
                let remedy = "Shorten its longest waits, or simulate fewer cases.";
                let doubt = Doubt::new(Cause::Unsettled, halt.to_string(), remedy);
                Arc::make_mut(&mut self.answer).doubts.push(doubt);
            }
            _ => {}
        }
        self.is_final = true;
        Ok(())
    }

    /// What its figures rest on that is known not to be so.
    pub fn doubts(&self) -> &[Doubt] {
        self.outcome.as_ref().map_or(&self.answer.doubts, |outcome| &outcome.doubts)
    }

    /// Whether the target is met. None without a deadline, or while there is nothing to go by.
    pub fn verdict(&self) -> Option<Verdict> {
        if let Some(outcome) = &self.outcome {
            return outcome.verdict();
        }
        let (network, _) = self.answer.solved.as_ref()?;
        let is_decided = self.answer.is_overloaded() || !self.doubts().is_empty();
        Verdict::judge(
            network.deadline.filter(|_| is_decided).and(Some(Verdict::Missed)),
            self.doubts(),
        )
    }

    /// The estimates with their network, once there are any.
    pub fn results(&self) -> Option<Results<'_>> {
        Some(Results { network: &self.answer.solved.as_ref()?.0, outcome: self.outcome.as_ref()? })
    }

    /// Its figures for the watches. `workflow` is the one whose cases were simulated.
    pub fn readings(&self, workflow: &Workflow) -> Vec<Reading> {
        let Some((network, analysis)) = &self.answer.solved else { return Vec::new() };
        let (formula, outcome) = (self.formula.as_deref(), self.outcome.as_deref());
        Figures { workflow, network, analysis, formula, outcome }.readings()
    }

    /// The answer in a sentence, and what to know besides.
    pub fn headline(&self) -> Headline {
        if let Some(obstacle) = self.answer.obstacle() {
            return obstacle;
        }
        let Some(Results { network, outcome }) = self.results() else {
            return self.headline_without_estimates();
        };
        let cost = network.cost_per_hour();
        let details = [
            summarize(self.doubts()),
            outcome.failures(),
            Some(format!(
                "Mean {}, 90th percentile {}.",
                outcome.mean.as_time(),
                outcome.p90.as_time()
            )),
            (cost > 0.0).then(|| format!("Cost {} an hour.", significant(cost, 4))),
            network
                .beyond_formulas()
                .map(|cause| format!("With {cause}, all figures are simulated.")),
            self.halt.as_ref().map(Halt::to_string),
            outcome.caveat().filter(|_| self.is_final).map(String::from),
        ];
        let outlook =
            if self.doubts().is_empty() { self.verdict().into() } else { Outlook::Unknown };
        let median = || format!("Half of the cases finish within {}.", outcome.p50.as_time());
        let details: Vec<String> = details.into_iter().flatten().collect();
        Headline::new(outlook, outcome.answer(network).unwrap_or_else(median), details.join(" "))
    }

    fn headline_without_estimates(&self) -> Headline {
        match (&self.halt, summarize(self.doubts())) {
            (Some(Halt::Crowded), Some(doubts)) => {
                Headline::new(Outlook::Unknown, "The answer is unknown.", doubts)
            }
            (halt, _) => {
                let deadline =
                    self.answer.solved.as_ref().and_then(|(network, _)| network.deadline);
                let text = match self.formula.as_ref().zip(deadline) {
                    Some((time, deadline)) => {
                        let share = time.share_within(deadline);
                        format!("By formula, about {share} finish within {deadline}.")
                    }
                    None => "Working out the answer.".to_owned(),
                };
                let detail = halt.as_ref().map_or("Simulating…".to_owned(), Halt::to_string);
                Headline::new(Outlook::Waiting, text, detail)
            }
        }
    }
}

//! The one way to a workflow's answer: checks, formulas, then simulation.
//!
//! The window, the command line, reports, scenarios and watches all show a [`Prediction`].

use std::sync::Arc;

use slackline_base::{
    estimate::Estimate,
    progress::{Cancelled, Progress},
    reading::Reading,
    units::{Seconds, significant},
    verdict::{Cause, Doubt, Verdict, summarize},
};
use slackline_simulation::{
    queueing::Spread,
    simulator::{Halt, Outcome, Settings, simulate},
};
use slackline_view::{
    chart::{Cell, Scale, Table},
    findings::{Headline, Outlook},
};

use super::{ChecksAndLoads, SimulationResults, readings::readings};
use crate::{model::Workflow, versions::Workspace};

/// The steps of the brief runs that are tried first, and settle most verdicts.
const BRIEF_STEPS: [f64; 2] = [2e6, 2e7];

/// Whether a longer run could not change the verdict.
fn is_clear(outcome: &Outcome) -> bool {
    let is_far = |share: Estimate| (share.value - outcome.target.0).abs() > 3.0 * share.margin();
    outcome.plan.settles && outcome.on_time.is_some_and(is_far)
}

/// What is known of a workflow so far. It fills in, in the order of its fields.
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    /// What the checks and the loads say.
    pub checks: Arc<ChecksAndLoads>,
    /// The distribution of a case's time by formula, where there is one.
    pub formula: Option<Arc<Spread>>,
    /// The latest estimates of the simulation.
    pub outcome: Option<Arc<Outcome>>,
    /// Why the simulation stopped before it was done, if it did.
    pub halt: Option<Halt>,
    /// Whether nothing more will come.
    pub is_final: bool,
}

impl From<ChecksAndLoads> for Prediction {
    fn from(checks: ChecksAndLoads) -> Self {
        Self { checks: Arc::new(checks), ..Self::default() }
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
        let mut prediction = Self::from(ChecksAndLoads::of(workspace, workflow, progress)?);
        grown(&prediction);
        prediction.add_formula(progress)?;
        grown(&prediction);
        prediction.simulate(&Settings::default(), progress, grown)?;
        Ok(prediction)
    }

    /// Works out the distribution of case time, if formulas hold.
    pub fn add_formula(&mut self, progress: &Progress) -> Result<(), Cancelled> {
        if let Some((network, analysis)) = &self.checks.solved {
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
        if let Some((network, analysis)) = &self.checks.solved {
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
                Arc::make_mut(&mut self.checks).problems.insert(0, problem.clone());
            }
            Some(halt @ Halt::Crowded) if !self.checks.is_overloaded() => {
                let remedy = "Shorten its longest waits, or simulate fewer cases.";
                let doubt = Doubt::new(Cause::Unsettled, halt.to_string(), remedy);
                Arc::make_mut(&mut self.checks).doubts.push(doubt);
            }
            _ => {}
        }
        self.is_final = true;
        Ok(())
    }

    /// Simulates only for as long as the verdict needs, which is a moment unless it is a close call.
    pub fn simulate_until_verdict(&mut self, progress: &Progress) -> Result<(), Cancelled> {
        let in_full = Settings { until_verdict: true, ..Settings::default() };
        for steps in BRIEF_STEPS {
            let networks = self.checks.solved.iter().map(|(network, analysis)| (network, analysis));
            let mut brief = self.clone();
            brief.simulate(
                &Settings::shared(networks, steps, 16, in_full.seed),
                progress,
                |_| {},
            )?;
            if brief.outcome.as_deref().is_some_and(is_clear) {
                *self = brief;
                return Ok(());
            }
        }
        self.simulate(&in_full, progress, |_| {})
    }

    /// The reasons not to trust its figures.
    pub fn doubts(&self) -> &[Doubt] {
        self.outcome.as_ref().map_or(&self.checks.doubts, |outcome| &outcome.doubts)
    }

    /// Whether the target is met. None without a deadline, or while there is nothing to go by.
    pub fn verdict(&self) -> Option<Verdict> {
        if let Some(outcome) = &self.outcome {
            return outcome.verdict();
        }
        let (network, _) = self.checks.solved.as_ref()?;
        // Without a simulation, an overload makes it missed, and any doubt makes it unknown.
        let is_decided = self.checks.is_overloaded() || !self.doubts().is_empty();
        let is_missed = network.deadline.is_some() && is_decided;
        Verdict::judge(is_missed.then_some(Verdict::Missed), self.doubts())
    }

    /// The estimates with their network, once there are any.
    pub fn results(&self) -> Option<SimulationResults<'_>> {
        Some(SimulationResults {
            network: &self.checks.solved.as_ref()?.0,
            outcome: self.outcome.as_ref()?,
        })
    }

    /// Its figures for the watches. `workflow` is the one whose cases were simulated.
    pub fn readings(&self, workflow: &Workflow) -> Vec<Reading> {
        let Some(solved) = &self.checks.solved else { return Vec::new() };
        readings(workflow, solved, self.formula.as_deref(), self.outcome.as_deref())
    }

    /// The answer in a sentence, and what to know besides.
    pub fn headline(&self) -> Headline {
        if let Some(obstacle) = self.checks.obstacle() {
            return obstacle;
        }
        let Some(SimulationResults { network, outcome }) = self.results() else {
            return self.headline_without_estimates();
        };
        let cost = network.cost_per_hour();
        let (mean, p90) = (outcome.mean.as_time(), outcome.p90.as_time());
        let beyond_formulas = network.beyond_formulas();
        let details = [
            summarize(self.doubts()),
            outcome.failures(),
            Some(format!("Mean {mean}, 90th percentile {p90}.")),
            (cost > 0.0).then(|| format!("Cost {} an hour.", significant(cost, 4))),
            beyond_formulas.map(|cause| format!("With {cause}, all figures are simulated.")),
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
        if let (Some(Halt::Crowded), Some(doubts)) = (&self.halt, summarize(self.doubts())) {
            return Headline::new(Outlook::Unknown, "The answer is unknown.", doubts);
        }
        let text = self.share_by_formula().unwrap_or("Working out the answer.".to_owned());
        let detail = self.halt.as_ref().map_or("Simulating…".to_owned(), Halt::to_string);
        Headline::new(Outlook::Waiting, text, detail)
    }

    /// How many cases meet the deadline by formula, in a sentence.
    pub fn share_by_formula(&self) -> Option<String> {
        let deadline = self.checks.solved.as_ref()?.0.deadline?;
        let share = self.formula.as_ref()?.share_within(deadline);
        Some(format!("By formula, about {share} finish within {deadline}."))
    }

    /// The time of a case and the load on each pool, by formula.
    pub fn tables_by_formula(&self) -> Vec<Table> {
        let Some((network, analysis)) = &self.checks.solved else { return Vec::new() };
        let time =
            |it: Option<Seconds>| it.map_or(Cell::Empty, |it| Cell::Number(it.0, Scale::Time));
        let formula = self.formula.as_deref();
        let [p50, p90, p99] = [0.5, 0.9, 0.99].map(|at| time(formula.map(|it| it.quantile(at))));
        let times = analysis.mean(formula).map(|mean| ["".into(), time(Some(mean)), p50, p90, p99]);
        let pools = network.pools.iter().zip(&analysis.pools).map(|(pool, load)| {
            let servers = Cell::Number(pool.servers.into(), Scale::Whole);
            let utilization = Cell::Number(load.utilization, Scale::Share);
            [pool.label().into(), servers, utilization, time(load.wait)]
        });
        let headings = ["Case time", "Mean", "Median", "90th percentile", "99th percentile"];
        vec![
            Table::new("Case time", headings, times),
            Table::new("Pools", ["Pool", "Servers", "Utilization", "Mean wait"], pools),
        ]
    }
}

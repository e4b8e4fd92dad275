//! A workflow's figures as readings for the watches.

use slackline_base::reading::{Measure, Reading};
use slackline_simulation::{
    network::Network,
    queueing::{Analysis, Spread},
    simulator::Outcome,
};

use crate::model::Workflow;

/// What is known of a workflow. A simulated figure counts before one by formula.
#[derive(Clone, Copy, Debug)]
pub struct Figures<'a> {
    /// The workflow.
    pub workflow: &'a Workflow,
    /// What it was lowered to.
    pub network: &'a Network,
    /// Its loads and waits by formula.
    pub analysis: &'a Analysis,
    /// The distribution of its case time by formula.
    pub formula: Option<&'a Spread>,
    /// Its estimates.
    pub outcome: Option<&'a Outcome>,
}

impl Figures<'_> {
    /// A reading for every figure that exists. An overloaded pool is fully busy, and the times behind
    /// it grow without end, so the watches that guard against high values all fire.
    pub fn readings(self) -> Vec<Reading> {
        let Self { workflow, network, analysis, .. } = self;
        // A finite run of an overloaded model says nothing about its steady state.
        let outcome = self.outcome.filter(|_| analysis.is_stable());
        let whole =
            Self { outcome, ..self }.of_cases().into_iter().filter_map(|(measure, value)| {
                Some(Reading::new(measure, workflow.id.clone(), workflow.label(), value?))
            });
        let pools = network.pools.iter().enumerate().map(|(index, pool)| {
            let simulated = outcome.and_then(|it| it.pools[index].utilization);
            let busy = simulated.map_or(analysis.pools[index].utilization, |it| it.value);
            Reading::new(Measure::Utilization, pool.id.clone(), pool.label(), busy.min(1.0))
        });
        let waits = network.own_tasks().iter().enumerate().map(|(index, task)| {
            let simulated = outcome.and_then(|it| it.tasks[index].wait).map(|it| it.value);
            let wait = simulated.or(analysis.tasks[index].wait.map(|it| it.0));
            let node = network.steps[task.step].node.clone();
            Reading::new(Measure::MeanWait, node, &task.name, wait.unwrap_or(f64::INFINITY))
        });
        whole.chain(pools).chain(waits).collect()
    }

    fn of_cases(self) -> [(Measure, Option<f64>); 5] {
        let Self { network, analysis, formula, outcome, .. } = self;
        let quantile = |share| formula.map(|it| it.quantile(share).0);
        let (on_time, [mean, p50, p90, p99]) = match outcome {
            _ if !analysis.is_stable() => (network.deadline.map(|_| 0.0), [Some(f64::INFINITY); 4]),
            Some(it) => (
                it.on_time.map(|share| share.value),
                [it.mean, it.p50, it.p90, it.p99].map(|time| Some(time.value)),
            ),
            None => (
                formula.zip(network.deadline).map(|(it, deadline)| it.share_within(deadline).0),
                [
                    analysis.mean(formula).map(|it| it.0),
                    quantile(0.5),
                    quantile(0.9),
                    quantile(0.99),
                ],
            ),
        };
        [
            (Measure::ShareWithinDeadline, on_time),
            (Measure::MeanTime, mean),
            (Measure::MedianTime, p50),
            (Measure::P90Time, p90),
            (Measure::P99Time, p99),
        ]
    }
}

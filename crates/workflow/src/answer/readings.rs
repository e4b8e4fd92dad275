//! A workflow's figures as readings for the watches.

use slackline_base::reading::{Measure, Reading};
use slackline_simulation::{
    network::Network,
    queueing::{Analysis, Spread},
    simulator::Outcome,
};

use crate::model::Workflow;

/// A reading for every figure that exists. A simulated figure is preferred to one by formula.
///
/// An overloaded pool is fully busy, and the times behind it grow without end, so the watches that
/// guard against high values all fire.
pub fn readings(
    workflow: &Workflow,
    (network, analysis): &(Network, Analysis),
    formula: Option<&Spread>,
    outcome: Option<&Outcome>,
) -> Vec<Reading> {
    // A finite run of an overloaded model says nothing about its steady state.
    let outcome = outcome.filter(|_| analysis.is_stable());
    let quantile = |share| formula.map(|it| it.quantile(share));
    let (on_time, [mean, p50, p90, p99]) = match outcome {
        _ if !analysis.is_stable() => (network.deadline.map(|_| 0.0), [Some(f64::INFINITY); 4]),
        Some(it) => (
            it.on_time.map(|share| share.value),
            [it.mean, it.p50, it.p90, it.p99].map(|time| Some(time.value)),
        ),
        None => (
            formula.zip(network.deadline).map(|(it, deadline)| it.share_within(deadline).0),
            [analysis.mean(formula), quantile(0.5), quantile(0.9), quantile(0.99)]
                .map(|time| time.map(|it| it.0)),
        ),
    };
    let of_cases = [
        (Measure::ShareWithinDeadline, on_time),
        (Measure::MeanTime, mean),
        (Measure::MedianTime, p50),
        (Measure::P90Time, p90),
        (Measure::P99Time, p99),
    ];
    let whole = of_cases.into_iter().filter_map(|(measure, value)| {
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

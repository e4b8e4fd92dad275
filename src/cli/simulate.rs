//! `simulate`: the answers by simulation.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use slackline_base::{
    calendar::{HOUR, WEEK},
    progress::Progress,
};
use slackline_simulation::{
    network::SUBJECT,
    simulator::{EndCounts, Halt, Outcome, Settings, StationOutcome, Trace},
};
use slackline_workflow::answer::SimulationResults;

use super::{
    model::{SolvedWorkflow, WorkflowSource},
    printout::{Failure, Printout, tell},
    watches::Guard,
};
use crate::formats;

const MAX_LOGGED_STEPS: f64 = 2e7;

#[derive(Debug, clap::Args)]
pub struct SimulateCommand {
    #[command(flatten)]
    source: WorkflowSource,
    /// Cases to count in each replication [default: until the mean is known to 1%]
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// Cases to run first in each replication, uncounted [default: as the model needs]
    #[arg(long, value_name = "W")]
    warmup: Option<u64>,
    /// Independent runs to make
    #[arg(long, value_name = "R")]
    replications: Option<u64>,
    /// Fixes the result, on any number of threads
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// Also write a run that begins empty as an event log, .csv or .xes, of --cases or else 1,000
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    guard: Guard,
}

impl SimulateCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let Self { source, cases, warmup, replications, seed, log, guard } = self;
        let mut model = source.solve(params)?;
        let settings = Settings { cases, warmup, replications, seed, ..Settings::default() };
        model.simulate(&source, |prediction, progress| {
            prediction.simulate(&settings, progress, |_| {})
        })?;
        let prediction = &model.prediction;
        if let Some(path) = log {
            let cases = cases.unwrap_or(1000);
            if cases as f64 * model.network.steps_per_case() > MAX_LOGGED_STEPS {
                return Err(Failure::input(
                    "A log of so many cases is over the limit of 20,000,000 steps. Use fewer --cases.",
                ));
            }
            let trace = Trace::record(&model.network, cases as u32, seed, &Progress::default())
                .map_err(|halt| source.failure(halt))?;
            formats::write_log(&path, &model.network, &trace)?;
        }
        let mut printout =
            Printout::new(model.json(figures(&model, prediction.outcome.as_deref())));
        model.overloads.iter().for_each(|overload| printout.line(overload));
        if let Some(SimulationResults { network, outcome }) = prediction.results() {
            let no_deadline = "There is no deadline to meet. Give one with --deadline.";
            printout.line(outcome.answer(network).as_deref().unwrap_or(no_deadline));
        } else if let Some(verdict) = prediction.verdict() {
            printout.line(format_args!("Target {}: {}.", model.network.target, verdict.words()));
        }
        printout.add_verdict(prediction.verdict(), prediction.doubts());
        if let Some(results) = prediction.results() {
            describe(results, &mut printout);
        } else if let Some(crowded @ Halt::Crowded) = &prediction.halt {
            tell("warning", format_args!("{crowded} Use fewer --cases, or more servers."));
        }
        Ok(guard.judge(
            printout,
            &model.project.subscriptions,
            prediction.readings(&model.workflow),
        ))
    }
}

fn figures(SolvedWorkflow { network, .. }: &SolvedWorkflow, outcome: Option<&Outcome>) -> Value {
    let station = |mut entry: Value, figures: Option<&StationOutcome>| {
        entry["mean_wait_s"] = json!(figures.and_then(|it| it.wait));
        entry["mean_work_s"] = json!(figures.and_then(|it| it.work));
        entry["queue_length"] = json!(figures.and_then(|it| it.queue));
        entry["utilization"] = json!(figures.and_then(|it| it.utilization));
        entry
    };
    let activities = (network.own_tasks().iter().enumerate()).map(|(index, task)| {
        station(json!({ "name": task.name }), outcome.map(|it| &it.tasks[index]))
    });
    let pools = network.pools.iter().enumerate().map(|(index, pool)| {
        let entry = json!({ "name": pool.label(), "servers": pool.servers });
        station(entry, outcome.map(|it| &it.pools[index]))
    });
    let ends = network.ends.iter().zip(outcome.into_iter().flat_map(|it| &it.ends));
    let ends = ends.filter(|(end, counts)| end.is_outermost || counts.total() > 0).map(|(end, counts)| {
        let EndCounts { done, failed, ignored } = *counts;
        let id = &network.steps[end.step].node;
        json!({ "id": id, "name": end.name, "count": counts.total(), "done": done, "failed": failed, "ignored": ignored })
    });
    json!({
        "arrivals_per_week": network.sources[SUBJECT].cases_a_week(),
        "cost_per_week": network.cost_per_hour() * WEEK / HOUR,
        "executions": outcome.map_or(0, |it| it.executions),
        "replications": outcome.map(|it| it.replications),
        "cases": outcome.map(|it| it.plan.cases),
        "warmup": outcome.map(|it| it.plan.warmup),
        "seed": outcome.map(|it| it.plan.seed),
        "precise": outcome.map(Outcome::is_precise),
        "mean_s": outcome.map(|it| it.mean),
        "p50_s": outcome.map(|it| it.p50),
        "p90_s": outcome.map(|it| it.p90),
        "p99_s": outcome.map(|it| it.p99),
        "share_within_deadline": outcome.and_then(|it| it.on_time),
        "share_failed": outcome.map(|it| it.failed),
        "ends": ends.collect::<Value>(),
        "case_time_split_s": outcome.map(|it| it.split),
        "cost_per_case": outcome.map(|it| it.cost_per_case),
        "activities": activities.collect::<Value>(),
        "pools": pools.collect::<Value>(),
    })
}

fn describe(results: SimulationResults, printout: &mut Printout) {
    let outcome = results.outcome;
    if let Some(caveat) = outcome.caveat() {
        tell("warning", caveat);
    }
    if let Some(failures) = outcome.failures() {
        printout.line(failures);
    }
    printout.table(outcome.summary().into_iter().map(|(name, figure)| [name.to_owned(), figure]));
    for table in results.ends().into_iter().chain(results.pools_and_activities()) {
        printout.figures(&table);
    }
    printout.line("");
    printout.line(outcome.method());
}

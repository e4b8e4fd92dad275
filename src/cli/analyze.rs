//! `analyze`: the answers by formula.

use std::path::Path;

use serde_json::{Value, json};
use slackline_base::{progress::Progress, units::Seconds};
use slackline_simulation::network::SUBJECT;
use slackline_workflow::answer::Prediction;

use super::{
    model::{SolvedWorkflow, WorkflowSource},
    printout::{Failure, Printout, tell},
    watches::Guard,
};

#[derive(Debug, clap::Args)]
pub struct AnalyzeCommand {
    #[command(flatten)]
    source: WorkflowSource,
    #[command(flatten)]
    guard: Guard,
}

impl AnalyzeCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let mut model = self.source.solve(params)?;
        for caveat in &model.analysis.caveats {
            tell("note", caveat);
        }
        model.prediction.add_formula(&Progress::default()).map_err(|_| Failure::interrupted())?;
        let by_formula = model.prediction.clone();
        // Formulas only approximate the share on time, so they never give the verdict.
        if model.network.deadline.is_some() && model.prediction.verdict().is_none() {
            model.simulate(&self.source, Prediction::simulate_until_verdict)?;
        }
        let SolvedWorkflow { prediction, network, analysis, .. } = &model;
        let mut printout = Printout::new(model.json(figures(&model)));
        model.overloads.iter().for_each(|overload| printout.line(overload));
        if let Some(sentence) = prediction.share_by_formula() {
            printout.line(sentence);
        }
        if let Some(verdict) = prediction.verdict() {
            let method = if prediction.outcome.is_some() { ", by simulation" } else { "" };
            printout.line(format_args!("Target {}{method}: {}.", network.target, verdict.words()));
        }
        printout.add_verdict(prediction.verdict(), prediction.doubts());
        if let (Some(path), Some(names)) = (&analysis.critical_path, critical_names(&model))
            && !names.is_empty()
        {
            printout.line(format_args!(
                "Critical path, {} long: {}",
                path.length,
                names.join(" → ")
            ));
        }
        prediction.tables_by_formula().iter().for_each(|table| printout.figures(table));
        let watched = if by_formula.formula.is_some() { &by_formula } else { prediction };
        let readings = watched.readings(&model.workflow);
        Ok(self.guard.judge(printout, &model.project.subscriptions, readings))
    }
}

fn critical_names(SolvedWorkflow { network, analysis, .. }: &SolvedWorkflow) -> Option<Vec<&str>> {
    let tasks = analysis.critical_path.as_ref()?.tasks.iter();
    Some(tasks.map(|&task| &*network.tasks[task].name).collect())
}

fn figures(model: &SolvedWorkflow) -> Value {
    let SolvedWorkflow { network, analysis, .. } = model;
    let case_time = model.prediction.formula.as_deref();
    let seconds = |time: Option<Seconds>| time.map(|time| time.0);
    let activities = network.own_tasks().iter().zip(&analysis.tasks).map(|(task, load)| {
        json!({
            "name": task.name,
            "visits": load.arrivals.0 / network.sources[SUBJECT].rate,
            "arrival_rate": load.arrivals.0,
            "mean_work_s": load.work.mean,
            "mean_wait_s": seconds(load.wait),
        })
    });
    let pools = network.pools.iter().zip(&analysis.pools).map(|(pool, load)| {
        json!({
            "name": pool.label(),
            "servers": pool.servers,
            "utilization": load.utilization,
            "servers_needed": load.servers_needed,
            "mean_wait_s": seconds(load.wait),
        })
    });
    let quantile = |share| seconds(case_time.map(|time| time.quantile(share)));
    json!({
        "critical_path": critical_names(model),
        "critical_path_s": seconds(analysis.critical_path.as_ref().map(|path| path.length)),
        "mean_s": seconds(analysis.mean(case_time)),
        "p50_s": quantile(0.5),
        "p90_s": quantile(0.9),
        "p99_s": quantile(0.99),
        "share_within_deadline": case_time.zip(network.deadline).map(|(time, deadline)| time.share_within(deadline).0),
        "activities": activities.collect::<Value>(),
        "pools": pools.collect::<Value>(),
        "assumptions": analysis.caveats,
    })
}

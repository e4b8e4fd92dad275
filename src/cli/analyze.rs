//! `analyze`: the answers by formula.

use std::path::Path;

use serde_json::{Value, json};
use slackline_base::{
    progress::Progress,
    units::{Seconds, Share},
};
use slackline_simulation::{queueing::Spread, simulator::Settings};

use super::{
    model::{Model, Source},
    report::{Failure, Report, cell, tell},
    watches::Guard,
};

#[derive(Debug, clap::Args)]
pub struct Analyze {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    guard: Guard,
}

impl Analyze {
    pub fn run(self, params: Option<&Path>) -> Result<Report, Failure> {
        let mut model = self.source.solve(params)?;
        model.analysis.caveats.iter().for_each(|caveat| tell("note", caveat));
        model.prediction.add_formula(&Progress::default()).map_err(|_| Failure::interrupted())?;
        let by_formula = model.prediction.clone();
        // Formulas only approximate the share on time, so they never give the verdict.
        if model.network.deadline.is_some() && by_formula.verdict().is_none() {
            model
                .simulate(&Settings { until_verdict: true, ..Settings::default() }, &self.source)?;
        }
        let (case_time, verdict) = (by_formula.formula.as_deref(), model.prediction.verdict());
        let mut report = Report::new(model.json(figures(&model, case_time)));
        model.overloads.iter().for_each(|overload| report.line(overload));
        if let Some((time, deadline)) = case_time.zip(model.network.deadline) {
            let share = time.share_within(deadline);
            report.line(format_args!("By formula, about {share} finish within {deadline}."));
        }
        if let Some(verdict) = verdict {
            let method = if model.prediction.outcome.is_some() { ", by simulation" } else { "" };
            report.line(format_args!(
                "Target {}{method}: {}.",
                model.network.target,
                verdict.words()
            ));
        }
        report.add_verdict(verdict, model.prediction.doubts());
        describe(&model, case_time, &mut report);
        let readings = model.prediction.readings(&model.workflow);
        Ok(self.guard.judge(report, &model.project.subscriptions, readings))
    }
}

fn critical_names(Model { network, analysis, .. }: &Model) -> Option<Vec<&str>> {
    Some(
        analysis
            .critical_path
            .as_ref()?
            .tasks
            .iter()
            .map(|&task| &*network.tasks[task].name)
            .collect(),
    )
}

fn figures(model: &Model, case_time: Option<&Spread>) -> Value {
    let Model { network, analysis, .. } = model;
    let seconds = |time: Option<Seconds>| time.map(|time| time.0);
    let activities = network.own_tasks().iter().zip(&analysis.tasks).map(|(task, load)| {
        json!({
            "name": task.name,
            "visits": load.arrivals.0 / network.sources[0].rate,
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

fn describe(model: &Model, case_time: Option<&Spread>, report: &mut Report) {
    let Model { network, analysis, .. } = model;
    if let (Some(path), Some(names)) = (&analysis.critical_path, critical_names(model))
        && !names.is_empty()
    {
        report.line(format_args!("Critical path, {} long: {}", path.length, names.join(" → ")));
    }
    if let Some(mean) = analysis.mean(case_time) {
        let quantile = |share| cell(case_time.map(|time| time.quantile(share)));
        report.table([
            ["Case time", "Mean", "Median", "90th percentile", "99th percentile"].map(String::from),
            [String::new(), mean.to_string(), quantile(0.5), quantile(0.9), quantile(0.99)],
        ]);
    }
    let pools = network.pools.iter().zip(&analysis.pools).map(|(pool, load)| {
        [
            pool.label(),
            pool.servers.to_string(),
            Share(load.utilization).to_string(),
            cell(load.wait),
        ]
    });
    report.headed(["Pool", "Servers", "Utilization", "Mean wait"].map(String::from), pools);
}

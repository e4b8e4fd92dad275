//! `sweep`: one parameter over a range, or two.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use slackline_base::setting::Setting;
use slackline_project::{
    ModelKind,
    what_if::{KeyFigure, Measured, Parameter, Sweep, SweepRange, Thoroughness},
};
use slackline_view::chart::Scale;

use super::{
    model::AnySource,
    outputs::write_findings,
    printout::{Failure, Printout},
    waiting::with_progress,
};

// The arguments that `compare` takes too.
#[derive(Debug, clap::Args)]
pub struct WhatIfArguments {
    #[command(flatten)]
    pub source: AnySource,
    /// Fixes the result, on any number of threads
    #[arg(long, value_name = "N", default_value_t = Thoroughness::QUICK.seed)]
    pub seed: u64,
    /// Also write the findings: .html, the plot as .svg, .png or .pdf, or the table as .csv
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct SweepCommand {
    #[command(flatten)]
    common: WhatIfArguments,
    /// A parameter and its ends, like "arrival rate=4/s..10/s", "servers of Billing=1..6" or
    /// "time of Packing=50%..150%". Give it twice for a heat map
    #[arg(long, value_name = "NAME=FROM..TO", required = true)]
    vary: Vec<String>,
    /// How many values each parameter takes at most [default: 21, or 9 each of two]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=SweepRange::MAX_POINTS as i64))]
    points: Option<u16>,
}

fn range(parameters: &[Parameter], text: &str, points: usize) -> Result<SweepRange, String> {
    let (name, ends) =
        text.rsplit_once('=').map_or((text, None), |(name, ends)| (name, Some(ends)));
    let parameter = Parameter::named(parameters, name)?;
    let ends = match ends.map(|ends| ends.split_once("..")) {
        None => SweepRange::usual_ends(parameter),
        Some(Some((from, to))) => [parameter.parse(from)?, parameter.parse(to)?],
        Some(None) => return Err("it has no two ends. Write them like 1..6".to_owned()),
    };
    Ok(SweepRange::new(parameter.clone(), ends, points))
}

/// A figure's name in JSON.
pub fn key(figure: &KeyFigure) -> String {
    match figure.name {
        "Within deadline" => "share_within_deadline".to_owned(),
        "Mean time" => "mean_s".to_owned(),
        "90th percentile" => "p90_s".to_owned(),
        "Cost an hour" => "cost_per_hour".to_owned(),
        name => {
            name.to_lowercase().replace(' ', "_")
                + if figure.scale == Scale::Time { "_s" } else { "" }
        }
    }
}

/// Adds the figures of one variation to its JSON object.
pub fn with_figures(mut entry: Value, measured: &Measured) -> Value {
    for figure in &measured.figures {
        entry[key(figure)] = json!(figure.estimate);
    }
    entry["verdict"] = json!(measured.verdict);
    entry["remark"] = if measured.remark.is_empty() { Value::Null } else { json!(measured.remark) };
    entry
}

impl SweepCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let WhatIfArguments { source, seed, output } = &self.common;
        let chosen = source.open(params, &[ModelKind::Workflow, ModelKind::Pipeline])?;
        let parameters = Parameter::all(&chosen.project, chosen.model()?);
        let points = self.points.map_or(SweepRange::usual_points(self.vary.len() > 1), usize::from);
        let range = |text: &String| {
            range(&parameters, text, points)
                .map_err(|fault| source.failure(format_args!("--vary {text}: {fault}.")))
        };
        let ranges = match &self.vary.iter().map(range).collect::<Result<Vec<_>, _>>()?[..] {
            [across] => (across.clone(), None),
            [across, down] if across.parameter != down.parameter => {
                (across.clone(), Some(down.clone()))
            }
            _ => {
                return Err(Failure::input("A sweep varies one parameter, or two different ones."));
            }
        };
        let effort = Thoroughness::QUICK.seeded(*seed);
        let sweep = with_progress("Sweeping", |progress| {
            Sweep::of(&chosen.project, &chosen.id, ranges, effort, progress, |_| {})
        });
        let sweep = sweep.map_err(|_| Failure::interrupted())?;
        if let (Some(Some(first)), []) = (sweep.points.first(), sweep.kinds()) {
            return Err(source.failure(&first.remark));
        }
        let point = |(point, measured): (usize, &Measured)| {
            let values: Value = sweep.settings(point).iter().map(Setting::value).collect();
            with_figures(json!({ "values": values }), measured)
        };
        let names: Vec<&String> = sweep.ranges().map(|it| &it.parameter.name).collect();
        let points: Value = sweep.points.iter().flatten().enumerate().map(point).collect();
        let mut printout =
            Printout::new(json!({ "parameters": names, "points": points, "seed": seed }));
        printout.say(&sweep.findings());
        if let Some(path) = output {
            write_findings(path, &chosen.model()?.label(), "Sweep", sweep.findings())?;
        }
        Ok(printout)
    }
}

//! `calibrate`: a model's numbers from an event log.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{
    model::Source,
    report::{Failure, Report, tell},
};
use crate::{
    answer::{Answer, Results},
    calibration::{Calibration, Log, calibrate, distance},
    chart::Exhibit,
    formats::{
        self, Output,
        logs::{self, DateOrder, Layout},
    },
    network::Network,
    progress::Progress,
    simulation::{Outcome, Settings, simulate},
    units::{Seconds, count},
    workflow::Workflow,
};

/// About how many cases are simulated to compare with the log.
const COMPARED: u64 = 50_000;

// How to read a log that is a table.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Columns of a log, where their headings are not the usual ones")]
pub struct Columns {
    /// Which case
    #[arg(long, value_name = "HEADING")]
    case: Option<String>,
    /// Which activity
    #[arg(long, value_name = "HEADING")]
    activity: Option<String>,
    /// When it began
    #[arg(long, value_name = "HEADING")]
    start: Option<String>,
    /// When it ended
    #[arg(long, value_name = "HEADING")]
    end: Option<String>,
    /// Who did it
    #[arg(long, value_name = "HEADING")]
    resource: Option<String>,
    /// "start" or "complete", where each has a row of its own
    #[arg(long, value_name = "HEADING")]
    transition: Option<String>,
    /// Whether 01/02/2024 has the day or the month first
    #[arg(long, value_name = "ORDER", value_parser = ["dmy", "mdy"])]
    dates: Option<String>,
}

impl Columns {
    pub fn read(self, path: &Path) -> Result<Log, Failure> {
        let dates = self
            .dates
            .map(|order| if order == "dmy" { DateOrder::DayFirst } else { DateOrder::MonthFirst });
        let columns =
            [self.case, self.activity, self.start, self.end, self.resource, self.transition];
        logs::read(path, &Layout { columns, dates }).map_err(Failure::input)
    }
}

#[derive(Debug, clap::Args)]
pub struct Calibrate {
    #[command(flatten)]
    source: Source,
    /// An event log: CSV, XES or a workbook
    log: PathBuf,
    /// The project to write
    #[arg(short, long, value_name = "OUT.ron")]
    out: PathBuf,
    #[command(flatten)]
    columns: Columns,
    /// Also plot the log's case times over the simulated ones: .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

impl Calibrate {
    pub fn run(self, params: Option<&Path>) -> Result<Report, Failure> {
        if Output::for_path(&self.out).ok() != Some(Output::Project) {
            return Err(Failure::input(format_args!(
                "{}: a project's name ends in .ron. Choose such a name.",
                self.out.display()
            )));
        }
        let (project, workflow, _) = self.source.open(params)?;
        let log = self.columns.read(&self.log)?;
        let calibration = calibrate(&project, &workflow, &log)
            .map_err(|error| Failure::input(format_args!("{}: {error}.", self.log.display())))?;
        let Calibration { project, activities, notes } = &calibration;
        notes.iter().for_each(|note| tell("note", note));
        formats::save(&self.out, project, Some(&self.source.choice.file))?;

        let (workflow, times) =
            (project.workflows.get(&workflow.id).unwrap_or(&workflow), log.case_times());
        let observed = times.iter().sum::<f64>() / times.len() as f64;
        let (network, outcome) = rerun(&calibration, workflow, times.len() as u64).unzip();
        if let Some((path, (network, outcome))) =
            self.plot.as_ref().zip(network.as_ref().zip(outcome.as_ref()))
        {
            let chart = Results { network, outcome }.case_time(None, &workflow.observed);
            formats::exhibit::write(path, &Exhibit::Chart(chart))?;
        } else if self.plot.is_some() {
            tell(
                "warning",
                "The calibrated model cannot be simulated, so there is no plot. Open it to see its problems.",
            );
        }
        let apart =
            outcome.as_ref().and_then(|outcome| distance(&workflow.observed, &outcome.histogram));
        let fits = activities.iter().map(|it| {
            json!({ "name": it.name, "mean_s": it.time.moments().mean, "distribution": it.time.family().name().to_lowercase(), "instances": it.instances })
        });
        let pools = project
            .pools
            .iter()
            .map(|pool| json!({ "name": pool.label(), "servers": pool.servers }));
        let mut report = Report::new(json!({
            "cases": times.len(),
            "activities": fits.collect::<Value>(),
            "pools": pools.collect::<Value>(),
            "log_mean_s": observed,
            "simulated_mean_s": outcome.as_ref().map(|outcome| outcome.mean),
            "distance_s": apart.map(|distance| distance.0),
            "stable": outcome.as_ref().map(|outcome| outcome.plan.stable),
            "warnings": notes,
        }));
        report.line(format_args!(
            "Wrote {}, from {}.",
            self.out.display(),
            count(times.len(), "case")
        ));
        if let Some((outcome, apart)) = outcome.zip(apart) {
            let means = format!(
                "{} in the log and {} simulated",
                Seconds(observed),
                outcome.mean.as_time()
            );
            report.line(format_args!(
                "Mean case time is {means}. The two distributions are {apart} apart."
            ));
        }
        let rows = activities
            .iter()
            .map(|it| [it.name.clone(), it.instances.to_string(), it.time.to_string()]);
        report.headed(["Activity", "Instances", "Time"].map(String::from), rows);
        Ok(report)
    }
}

/// Runs as long as the log, and from empty as it presumably did.
fn rerun(calibration: &Calibration, workflow: &Workflow, cases: u64) -> Option<(Network, Outcome)> {
    let (network, analysis) =
        Answer::of(&calibration.project, workflow, &Progress::default()).ok()?.solved?;
    let (cases, replications) = (Some(cases.min(COMPARED)), Some((COMPARED / cases).clamp(2, 32)));
    simulate(
        &network,
        &analysis,
        &Settings { cases, replications, warmup: Some(0), ..Settings::default() },
        &Progress::default(),
        drop,
    )
    .ok()
    .map(|outcome| (network, outcome))
}

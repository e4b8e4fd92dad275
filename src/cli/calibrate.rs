//! `calibrate`: a model's numbers from an event log.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use slackline_base::units::{Seconds, count};
use slackline_mining::{
    calibration::{Calibration, Log, calibrate},
    logs::{self, DateOrder, LogLayout},
};
use slackline_view::chart::Exhibit;

use super::{
    model::WorkflowSource,
    printout::{Failure, Printout, tell},
};
use crate::formats::{self, Output};

// How to read a log that is a table.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Columns of a log, where their headings are not the usual ones")]
pub struct LogColumns {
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

impl LogColumns {
    pub fn read(self, path: &Path) -> Result<Log, Failure> {
        let dates = self
            .dates
            .map(|order| if order == "dmy" { DateOrder::DayFirst } else { DateOrder::MonthFirst });
        let columns =
            [self.case, self.activity, self.start, self.end, self.resource, self.transition];
        logs::read(path, &LogLayout { columns, dates }).map_err(Failure::input)
    }
}

#[derive(Debug, clap::Args)]
pub struct CalibrateCommand {
    #[command(flatten)]
    source: WorkflowSource,
    /// An event log: CSV, XES or a workbook
    log: PathBuf,
    /// The project to write
    #[arg(short, long, value_name = "OUT.ron")]
    out: PathBuf,
    #[command(flatten)]
    columns: LogColumns,
    /// Also plot the log's case times over the simulated ones: .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

impl CalibrateCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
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
        let Calibration { project, cases, log_mean, activities, notes, comparison } = &calibration;
        notes.iter().for_each(|note| tell("note", note));
        formats::save(&self.out, project, Some(&self.source.choice.file))?;

        let workflow = project.workflows.get(&workflow.id).unwrap_or(&workflow);
        if let Some(path) = &self.plot {
            if let Some(chart) = calibration.case_time_chart(workflow) {
                formats::write_exhibit(path, &Exhibit::Chart(chart))?;
            } else {
                tell(
                    "warning",
                    "The calibrated model cannot be simulated, so there is no plot. Open it to see its problems.",
                );
            }
        }
        let fits = activities.iter().map(|it| {
            json!({ "name": it.name, "mean_s": it.time.moments().mean, "distribution": it.time.family().name().to_lowercase(), "instances": it.instances })
        });
        let pools =
            project.pools.iter().map(|it| json!({ "name": it.label(), "servers": it.servers }));
        let mut printout = Printout::new(json!({
            "cases": cases,
            "activities": fits.collect::<Value>(),
            "pools": pools.collect::<Value>(),
            "log_mean_s": log_mean,
            "simulated_mean_s": comparison.simulated_mean,
            "distance_s": comparison.distance.map(|distance| distance.0),
            "stable": comparison.stable,
            "warnings": notes,
        }));
        printout.line(format_args!(
            "Wrote {}, from {}.",
            self.out.display(),
            count(*cases, "case")
        ));
        if let Some((simulated, apart)) = comparison.simulated_mean.zip(comparison.distance) {
            let means =
                format!("{} in the log and {} simulated", Seconds(*log_mean), simulated.as_time());
            printout.line(format_args!(
                "Mean case time is {means}. The two distributions are {apart} apart."
            ));
        }
        printout.add_verdict(None, &project.lower(workflow).doubts);
        printout.figures(&calibration.activity_table());
        Ok(printout)
    }
}

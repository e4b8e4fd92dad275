//! Event logs in the window: calibrating to one, asking what its columns are, and writing one.

use std::path::{Path, PathBuf};

use egui::Ui;
use slackline_base::progress::Progress;
use slackline_mining::{
    calibration::{Calibration, calibrate},
    logs::{self, DateOrder, LogError, LogField, LogLayout},
};
use slackline_project::Project;
use slackline_simulation::simulator::{Settings, Trace};
use slackline_workflow::Workflow;

use super::fields::{choose, row};
use crate::formats;

/// The cases in an exported log.
const CASES: u32 = 1000;

/// Asks the user which column of a log is which, and how its dates are written.
pub struct ColumnPicker {
    pub path: PathBuf,
    pub layout: LogLayout,
    error: LogError,
}

/// Why there is no calibration: the user must say more about the log, or it cannot be used.
pub enum CalibrationFailure {
    Ask(Box<ColumnPicker>),
    Fail(String),
}

pub fn calibrate_to(
    project: &Project,
    workflow: &Workflow,
    path: PathBuf,
    layout: LogLayout,
) -> Result<Calibration, CalibrationFailure> {
    match logs::read(&path, &layout) {
        Ok(log) => {
            let mut calibration = calibrate(project, workflow, &log).map_err(|error| {
                CalibrationFailure::Fail(format!("{}: {error}.", path.display()))
            })?;
            // That the model does not reproduce the log is the first thing to tell.
            let doubts = calibration.comparison.doubts.iter().map(ToString::to_string);
            calibration.notes.splice(..0, doubts);
            Ok(calibration)
        }
        Err(error) if error.headings.is_empty() => Err(CalibrationFailure::Fail(error.to_string())),
        Err(error) => Err(CalibrationFailure::Ask(Box::new(ColumnPicker { path, layout, error }))),
    }
}

pub fn export(
    project: &Project,
    workflow: &Workflow,
    path: &Path,
    progress: &Progress,
) -> Result<Vec<String>, String> {
    let network = project
        .lower(workflow)
        .into_result()
        .map_err(|_| "The workflow has errors. Mend them to simulate a log.")?;
    let trace = Trace::record(&network, CASES, Settings::default().seed, progress)
        .map_err(|halt| halt.to_string())?;
    formats::write_log(path, &network, &trace).map_err(|error| error.to_string())?;
    Ok(vec![format!("It holds the first {CASES} cases of a run.")])
}

impl ColumnPicker {
    pub fn show(&mut self, ui: &mut Ui) {
        const USUAL: &str = "By its usual heading";
        // The last sentence names a flag of the command line. Here the lists below replace it.
        let message = self.error.to_string();
        ui.label(format!("{}.", message.rsplit_once(". ").map_or(&*message, |(cause, _)| cause)));
        for (field, column) in LogField::ALL.into_iter().zip(&mut self.layout.columns) {
            let options =
                self.error.headings.iter().map(|heading| (heading.clone(), Some(heading.clone())));
            let (name, options) =
                (format!("{field:?}"), [(USUAL.to_owned(), None)].into_iter().chain(options));
            let chosen = row(ui, &name, |ui| {
                choose(ui, &format!("{name} column"), column.as_deref().unwrap_or(USUAL), options)
            });
            if let Some(chosen) = chosen {
                *column = chosen;
            }
        }
        let orders = [
            ("As the dates show", None),
            ("Day first: 31/12", Some(DateOrder::DayFirst)),
            ("Month first: 12/31", Some(DateOrder::MonthFirst)),
        ];
        let shown = orders.iter().find(|it| it.1 == self.layout.dates).map_or("", |it| it.0);
        let options = orders.map(|(label, order)| (label.to_owned(), order));
        let chosen = row(ui, "Dates", |ui| choose(ui, "Order of dates", shown, options));
        self.layout.dates = chosen.unwrap_or(self.layout.dates);
    }
}

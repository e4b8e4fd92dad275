//! A calibration as a table and as a chart.

use slackline_base::progress::Progress;
use slackline_simulation::simulator::{Settings, simulate};
use slackline_view::chart::{Cell, Chart, Scale, Table};
use slackline_workflow::{
    Workflow,
    answer::{ChecksAndLoads, SimulationResults},
};

use super::Calibration;

/// About how many cases are simulated for the chart.
const PLOTTED_CASES: u64 = 50_000;

impl Calibration {
    /// Each activity that was found in the log, with its fitted time.
    pub fn activity_table(&self) -> Table {
        let rows = self.activities.iter().map(|it| {
            let instances = Cell::Number(it.instances as f64, Scale::Whole);
            [it.name.as_str().into(), instances, it.time.to_string().into()]
        });
        Table::new("Activities", ["Activity", "Instances", "Time"], rows)
    }

    /// The log's case times over those of the fitted `workflow`, unless that cannot be simulated.
    /// Each run is as long as the log, and starts empty, as the log presumably did.
    pub fn case_time_chart(&self, workflow: &Workflow) -> Option<Chart> {
        let progress = Progress::default();
        let (network, analysis) =
            ChecksAndLoads::of(self.project.workspace(), workflow, &progress).ok()?.solved?;
        let cases = Some((self.cases as u64).min(PLOTTED_CASES));
        let replications = Some(PLOTTED_CASES.checked_div(self.cases as u64)?.clamp(2, 32));
        let settings = Settings { cases, replications, warmup: Some(0), ..Settings::default() };
        let outcome = simulate(&network, &analysis, &settings, &Progress::default(), drop).ok()?;
        Some(
            SimulationResults { network: &network, outcome: &outcome }
                .case_time(None, &workflow.observed),
        )
    }
}

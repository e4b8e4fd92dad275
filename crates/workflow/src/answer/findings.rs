//! A workflow's whole answer, as a report shows it.

use slackline_base::{
    problem::Severity,
    progress::{Cancelled, Progress},
    units::{count, significant},
};
use slackline_simulation::network::SUBJECT;
use slackline_view::{
    chart::{Cell, Exhibit, Table},
    findings::Findings,
};

use super::{OverlayKind, Prediction};
use crate::{model::Workflow, versions::Workspace};

/// The most rows of a chart.
const ROWS: usize = 40;

/// Predicts a workflow, and gathers the headline, the exhibits and what they rest on.
pub fn findings(
    workspace: Workspace,
    workflow: &Workflow,
    progress: &Progress,
) -> Result<Findings, Cancelled> {
    let prediction = Prediction::of(workspace, workflow, progress, |_| {})?;
    let checks = &prediction.checks;
    let doubts = prediction.doubts().iter().map(|doubt| format!("Doubt: {doubt}"));
    let problems = checks.problems.iter().filter(|it| it.severity != Severity::Placeholder);
    let mut findings = Findings {
        headline: prediction.headline(),
        overlay: checks.overlay(workflow, OverlayKind::CriticalPath, None),
        assumptions: doubts.chain(problems.map(ToString::to_string)).collect(),
        readings: prediction.readings(workflow),
        ..Findings::default()
    };
    let (Some(results), Some((network, analysis))) = (prediction.results(), &checks.solved) else {
        return Ok(findings);
    };
    let exhibits = [
        Some(Exhibit::Chart(results.case_time(prediction.formula.as_deref(), &workflow.observed))),
        Some(Exhibit::Table(results.summary())),
        results.ends().map(Exhibit::Table),
        (!network.pools.is_empty()).then(|| Exhibit::Chart(results.utilization(ROWS).0)),
        Some(Exhibit::Chart(results.activity_times(ROWS).0)),
        Some(Exhibit::Table(results.stations())),
        Some(Exhibit::Table(inputs(workspace, workflow))),
    ];
    findings.exhibits = exhibits.into_iter().flatten().collect();
    let source = &network.sources[SUBJECT];
    let counts_open_time = source.opening.is_some() && !workflow.arrivals.on_the_clock;
    let counted = if counts_open_time { "open time" } else { "time" };
    let arrivals = format!(
        "The {counted} from one arrival to the next is {}, which makes {} cases a week.",
        source.every,
        significant(source.cases_a_week(), 3)
    );
    findings.assumptions.extend([arrivals, results.outcome.method()]);
    findings.assumptions.extend(analysis.caveats.clone());
    Ok(findings)
}

/// What the model says of each activity.
fn inputs(workspace: Workspace, workflow: &Workflow) -> Table {
    let rows = workflow.activities().map(|(node, activity)| {
        let pools = activity.pools().filter_map(|pool| workspace.pools.get(pool));
        let staff =
            pools.map(|pool| format!("{} ({})", pool.label(), count(pool.servers, "server")));
        let time = node.kind.times().first().map_or(Cell::Empty, |time| time.to_string().into());
        [node.label().into(), time, staff.collect::<Vec<_>>().join(", ").into()]
    });
    Table::new("The model's figures", ["Activity", "Time", "Done by"], rows)
}

//! All that a report on a model says.

use slackline_base::progress::{Cancelled, Progress};
use slackline_simulation::simulator::Settings;
use slackline_view::{
    findings::{Findings, Outlook},
    report::Report,
};
use slackline_workflow::answer::{Aim, ChecksAndLoads, StaffingAdvice};

use super::what_if::{ScenarioComparison, Thoroughness};
use crate::{
    Model, Project,
    answer::{findings_of, watches::add_alerts},
};

/// All there is to say about a model, under its picture.
pub fn report_on(
    project: &Project,
    model: Model,
    progress: &Progress,
) -> Result<Report, Cancelled> {
    let sections = sections(project, model, progress)?;
    Ok(Report { title: model.label(), diagram: Some(model.diagram()), sections })
}

/// Its answer, the cheapest fix if a workflow misses its target, and its scenarios, each under a heading.
fn sections(
    project: &Project,
    model: Model,
    progress: &Progress,
) -> Result<Vec<(&'static str, Findings)>, Cancelled> {
    progress.set_total(3);
    let answer = findings_of(project, model, &progress.unwatched())?;
    let is_missed = matches!(answer.headline.outlook, Outlook::Bad | Outlook::Close);
    let mut sections = vec![("The answer", answer)];
    progress.advance(1);
    if is_missed && let Model::Workflow(workflow) = model {
        let (seed, progress) = (Settings::default().seed, progress.unwatched());
        let checks = ChecksAndLoads::of(project.workspace(), workflow, &progress)?;
        let advice =
            StaffingAdvice::of(workflow, &checks, Aim::Cheapest, true, seed, &progress, |_| {});
        if let Ok(advice) = advice {
            sections.push(("The cheapest fix", advice.findings()));
        }
    }
    progress.advance(1);
    let scenarios: Vec<_> = project.scenarios_of(&model.id()).cloned().collect();
    if !scenarios.is_empty() {
        let (efforts, progress) = ([Thoroughness::THOROUGH], progress.unwatched());
        let comparison =
            ScenarioComparison::of(project, model, &scenarios, &efforts, &progress, |_| {})?;
        let readings: Vec<_> = comparison.readings().collect();
        let mut findings = comparison.findings();
        add_alerts(&mut findings, project, model, &readings);
        sections.push(("Scenarios", findings));
    }
    progress.check().map(|()| sections)
}

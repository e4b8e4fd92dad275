//! All that a report on a model says.

use super::{Comparison, Effort};
use crate::{
    answer::{Advice, Aim, Findings, Outlook},
    progress::{Cancelled, Progress},
    project::{Model, Project},
    simulation::Settings,
};

/// Its answer, the cheapest fix if a workflow misses its target, and its scenarios, each under a heading.
pub fn dossier(
    project: &Project,
    model: Model,
    progress: &Progress,
) -> Result<Vec<(&'static str, Findings)>, Cancelled> {
    progress.set_total(3);
    let answer = Findings::of(project, model, &progress.unwatched())?;
    let is_missed = matches!(answer.headline.outlook, Outlook::Bad | Outlook::Close);
    let mut sections = vec![("The answer", answer)];
    progress.advance(1);
    if let (Model::Workflow(workflow), true) = (model, is_missed)
        && let Some(network) = project.lower(workflow).network
        && let Ok(advice) = Advice::seek(
            (workflow, &network),
            Aim::Cheapest,
            true,
            Settings::default().seed,
            &progress.unwatched(),
            |_| {},
        )
    {
        sections.push(("The cheapest fix", advice.findings()));
    }
    progress.advance(1);
    let scenarios: Vec<_> = project.scenarios_of(&model.id()).cloned().collect();
    if !scenarios.is_empty() {
        let comparison =
            Comparison::of(project, model, &scenarios, Effort::THOROUGH, &progress.unwatched())?;
        let readings: Vec<_> = comparison.readings().collect();
        sections.push(("Scenarios", comparison.findings().watched(project, model, &readings)));
    }
    progress.check().map(|()| sections)
}

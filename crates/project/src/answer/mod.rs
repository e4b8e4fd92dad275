//! What the engines say about each kind of model: in words, as marks on its diagram, and as exhibits.

pub mod watches;

use slackline_base::progress::{Cancelled, Progress};
use slackline_view::findings::Findings;

use crate::{Model, Project};

/// Works out all there is to say about a model.
pub fn findings_of(
    project: &Project,
    model: Model,
    progress: &Progress,
) -> Result<Findings, Cancelled> {
    let workspace = project.workspace();
    let mut findings = match model {
        Model::Workflow(it) => slackline_workflow::answer::findings(workspace, it, progress),
        Model::Pipeline(it) => slackline_pipeline::answer::findings(it, progress),
        Model::Net(it) => slackline_petri::answer::findings(it, progress),
        Model::Deployment(it) => slackline_traces::answer::findings(it, progress),
    }?;
    let readings = std::mem::take(&mut findings.readings);
    watches::add_alerts(&mut findings, project, model, &readings);
    Ok(findings)
}

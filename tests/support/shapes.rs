//! Small projects with variants. The benchmark uses them too.

#![allow(dead_code, reason = "each program uses a part")]

#[path = "../../crates/workflow/tests/suite/versions/shape.rs"]
mod shape;

pub use shape::*;
use slackline_base::{edit::EditError, units::Seconds};
use slackline_project::{Edit, Project, versions::VersionEdit};
use slackline_workflow::Workflow;

pub fn project(workflows: impl IntoIterator<Item = Workflow>) -> Project {
    Project { workflows: workflows.into_iter().collect(), ..Project::default() }
}

/// Commits the changed drafts with these ids, or with none all of them.
pub fn commit(
    project: &mut Project,
    ids: &[&str],
    reason: &str,
    at: Option<f64>,
) -> Result<(), EditError> {
    let pending = project.repository.pending(&project.workflows).into_iter();
    let picked = pending.filter(|it| ids.is_empty() || ids.contains(&it.workflow.id.as_str()));
    let mut commit = project.repository.prepare("A change", picked.map(|it| (it, reason)));
    commit.at = at.map(Seconds);
    Edit::from(VersionEdit::Commit(commit)).apply(project)
}

pub fn messages(project: &Project) -> String {
    let problems = project.lower(&project.workflows[0]).problems;
    problems.iter().map(|it| format!("{:?}: {it}\n", it.severity)).collect()
}

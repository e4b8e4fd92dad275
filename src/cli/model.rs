//! The arguments that name a workflow, shared by the commands that read one.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::report::{Failure, tell};
use crate::{
    answer::Answer,
    formats,
    network::Network,
    progress::Progress,
    project::Project,
    queueing::Analysis,
    units::{Seconds, count},
    workflow::{Problem, Severity, Workflow},
};

/// The most problems that are printed.
const MAX_LISTED: usize = 20;

#[derive(Debug, clap::Args)]
pub struct Source {
    /// A project or BPMN file
    file: PathBuf,
    /// Which workflow of the file [default: the first]
    #[arg(long, value_name = "NAME")]
    workflow: Option<String>,
    /// How long a case may take, like 5s or 1.5h [default: the project's]
    #[arg(long, value_name = "D")]
    deadline: Option<Seconds>,
}

/// A workflow that has an answer.
pub struct Model {
    pub network: Network,
    pub analysis: Analysis,
    pub overloads: Vec<Problem>,
    warnings: Vec<String>,
    placeholders: usize,
}

impl Source {
    /// The project, the workflow in it, and what the import left out.
    pub fn open(&self, params: Option<&Path>) -> Result<(Project, Workflow, Vec<String>), Failure> {
        let formats::Opened { mut project, mut notes, .. } = formats::open(&self.file, params)?;
        let names = || {
            project
                .workflows
                .iter()
                .map(|it| format!("\"{}\"", it.label()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let mut workflow = match &self.workflow {
            None => project.workflows[0].clone(),
            Some(name) => project.find_workflow(name).cloned().ok_or_else(|| {
                self.failure(format_args!("has no workflow \"{name}\". Pick one of {}.", names()))
            })?,
        };
        if self.workflow.is_none() && project.workflows.len() > 1 {
            notes.push(format!(
                "This is the first of the workflows {}. Pick another with --workflow.",
                names()
            ));
        }
        workflow.deadline = self.deadline.or(workflow.deadline);
        project.workflows.put(workflow.clone());
        notes.iter().for_each(|note| tell("note", note));
        Ok((project, workflow, notes))
    }

    pub fn solve(&self, params: Option<&Path>) -> Result<Model, Failure> {
        let (project, workflow, mut warnings) = self.open(params)?;
        let answer = Answer::of(&project, &workflow, &Progress::default())
            .map_err(|_| Failure::interrupted())?;
        let placeholders = answer.placeholders();
        let (errors, others): (Vec<_>, Vec<_>) =
            answer.problems.into_iter().partition(|it| it.severity == Severity::Error);
        let Some((network, analysis)) = answer.solved else {
            let listed: Vec<String> =
                errors.iter().take(MAX_LISTED).map(Problem::to_string).collect();
            return Err(self.failure(listed.join("\n")));
        };
        let mut found: Vec<String> = others
            .into_iter()
            .filter(|it| it.severity == Severity::Warning)
            .map(|it| it.message)
            .collect();
        if placeholders > 0 {
            let count = count(placeholders, "placeholder");
            found.insert(
                0,
                format!(
                    "The answer rests on {count}. Add --params, or set the numbers in the studio."
                ),
            );
        }
        found.iter().take(MAX_LISTED).for_each(|warning| tell("warning", warning));
        warnings.extend(found);
        Ok(Model { network, analysis, overloads: errors, warnings, placeholders })
    }

    pub fn failure(&self, message: impl std::fmt::Display) -> Failure {
        Failure::input(format_args!("{}: {message}", self.file.display()))
    }
}

impl Model {
    /// A command's own figures, between the fields that every answer about a workflow has.
    pub fn json(&self, figures: Value) -> Value {
        let common = [
            json!({ "stable": self.analysis.is_stable(), "deadline_s": self.network.deadline.map(|it| it.0) }),
            figures,
            json!({
                "cost_per_hour": self.network.cost_per_hour(),
                "overloads": self.overloads.iter().map(|problem| &problem.message).collect::<Vec<_>>(),
                "placeholders": self.placeholders,
                "warnings": self.warnings,
            }),
        ];
        common
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }
}

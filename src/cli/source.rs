//! The arguments that name one model in a file.

use std::path::{Path, PathBuf};

use slackline_base::items::alike;
use slackline_pipeline::import::Capacity;
use slackline_project::{Model, ModelId, ModelKind, Project, file::Opened, scenarios::Scenario};

use super::printout::{Failure, tell};
use crate::formats::{self, open_table};

#[derive(Debug, clap::Args)]
pub struct ModelArguments {
    /// A project, or any file that the studio imports
    pub file: PathBuf,
    /// Which model of the file [default: the first that the command takes]
    #[arg(long, visible_alias = "workflow", value_name = "NAME")]
    model: Option<String>,
    /// Make the changes of this scenario first
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,
}

/// A project, one of its models, and what the import left out.
pub struct OpenedModel {
    pub project: Project,
    pub id: ModelId,
    pub notes: Vec<String>,
    /// The scenario whose changes have been made.
    pub scenario: Option<Scenario>,
    /// The project as the file has it, without those changes or the command line's.
    pub saved: Project,
}

impl OpenedModel {
    pub fn model(&self) -> Result<Model<'_>, Failure> {
        self.project.model(&self.id).ok_or_else(|| Failure::input("That model is gone."))
    }
}

impl ModelArguments {
    /// Opens the file, finds the model among those of the given kinds, and prints the notes.
    /// A pipeline gets the `capacities`, which in a job table name the resource columns.
    pub fn open_with(
        &self,
        params: Option<&Path>,
        kinds: &[ModelKind],
        capacities: &[Capacity],
    ) -> Result<OpenedModel, Failure> {
        let table = (!capacities.is_empty()).then(|| open_table(&self.file, capacities)).flatten();
        let Opened { mut project, mut notes, .. } =
            table.unwrap_or_else(|| formats::open(&self.file, params))?;
        let saved = project.clone();
        let scenario =
            self.scenario.as_ref().map(|name| find_scenario(&project, None, name).cloned());
        let scenario = scenario.transpose().map_err(|fault| self.failure(fault))?;
        if let Some(Scenario { of, changes, .. }) = &scenario {
            project = project.changed(of, changes).map_err(|error| self.failure(error))?;
        }
        let models: Vec<Model> = project.models().filter(|it| kinds.contains(&it.id().0)).collect();
        let nouns: Vec<&str> = kinds.iter().map(|kind| kind.noun()).collect();
        let nouns = if *kinds == ModelKind::ALL { "model".to_owned() } else { nouns.join(" or ") };
        let names =
            models.iter().map(|it| format!("\"{}\"", it.label())).collect::<Vec<_>>().join(", ");
        let Some(first) = models.first() else {
            return Err(self.failure(format_args!(
                "holds no {nouns}, which this command needs. Choose another file."
            )));
        };
        let id = match &self.model {
            None => scenario
                .as_ref()
                .map(|it| it.of.clone())
                .filter(|it| kinds.contains(&it.0))
                .unwrap_or(first.id()),
            Some(name) => (models.iter().find(|it| it.id().1.as_str() == name))
                .or_else(|| models.iter().find(|it| alike(&it.label(), name)))
                .ok_or_else(|| {
                    self.failure(format_args!("has no {nouns} \"{name}\". Pick one of {names}."))
                })?
                .id(),
        };
        let is_variant = |it: &Model| matches!(it, Model::Workflow(it) if it.variant.is_some());
        if self.model.is_none() && scenario.is_none() && !models[1..].iter().all(is_variant) {
            notes.push(format!(
                "This is the first of the models {names}. Pick another with --model."
            ));
        }
        for capacity in capacities {
            let pipeline = project.pipelines.get_mut(&id.1).filter(|_| id.0 == ModelKind::Pipeline);
            let pipeline = pipeline
                .ok_or_else(|| self.failure("--capacity is for pipelines. Leave it out."))?;
            capacity.apply(pipeline).map_err(|error| self.failure(error))?;
        }
        notes.iter().for_each(|note| tell("note", note));
        Ok(OpenedModel { project, id, notes, scenario, saved })
    }

    pub fn failure(&self, message: impl std::fmt::Display) -> Failure {
        Failure::input(format_args!("{}: {message}", self.file.display()))
    }
}

/// The scenario with a name or id, of one model or of any.
pub fn find_scenario<'a>(
    project: &'a Project,
    of: Option<&ModelId>,
    name: &str,
) -> Result<&'a Scenario, String> {
    let all = || project.scenarios.iter().filter(|it| of.is_none_or(|model| it.of == *model));
    all().find(|it| it.id.as_str() == name || alike(&it.label(), name)).ok_or_else(|| {
        let names: Vec<String> = all().map(|it| format!("\"{}\"", it.label())).collect();
        let remedy = if names.is_empty() {
            "Add one in the studio".to_owned()
        } else {
            format!("Pick one of {}", names.join(", "))
        };
        format!("has no scenario \"{name}\". {remedy}.")
    })
}

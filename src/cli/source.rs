//! The arguments that name one model in a file.

use std::path::{Path, PathBuf};

use super::report::{Failure, tell};
use crate::{
    formats,
    project::{Model, ModelId, ModelKind, Project},
};

#[derive(Debug, clap::Args)]
pub struct Choice {
    /// A project, or any file that the studio imports
    pub file: PathBuf,
    /// Which model of the file [default: the first that the command takes]
    #[arg(long, visible_alias = "workflow", value_name = "NAME")]
    model: Option<String>,
}

/// A project, one of its models, and what the import left out.
pub struct Chosen {
    pub project: Project,
    pub id: ModelId,
    pub notes: Vec<String>,
}

impl Chosen {
    pub fn model(&self) -> Result<Model<'_>, Failure> {
        self.project.model(&self.id).ok_or_else(|| Failure::input("That model is gone."))
    }
}

impl Choice {
    /// Opens the file, finds the model among those of the given kinds, and prints the notes.
    pub fn open(&self, params: Option<&Path>, kinds: &[ModelKind]) -> Result<Chosen, Failure> {
        let formats::Opened { project, mut notes, .. } = formats::open(&self.file, params)?;
        let models: Vec<Model> = project.models().filter(|it| kinds.contains(&it.id().0)).collect();
        let nouns = kinds.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or ");
        let names =
            models.iter().map(|it| format!("\"{}\"", it.label())).collect::<Vec<_>>().join(", ");
        let Some(first) = models.first() else {
            return Err(self.failure(format_args!(
                "holds no {nouns}, which this command needs. Choose another file."
            )));
        };
        let id = match &self.model {
            None => first.id(),
            Some(name) => (models.iter().find(|it| it.id().1.as_str() == name))
                .or_else(|| {
                    models.iter().find(|it| it.label().to_lowercase() == name.to_lowercase())
                })
                .ok_or_else(|| {
                    self.failure(format_args!("has no {nouns} \"{name}\". Pick one of {names}."))
                })?
                .id(),
        };
        let is_variant = |it: &Model| matches!(it, Model::Workflow(it) if it.variant.is_some());
        if self.model.is_none() && !models[1..].iter().all(is_variant) {
            notes.push(format!(
                "This is the first of the models {names}. Pick another with --model."
            ));
        }
        notes.iter().for_each(|note| tell("note", note));
        Ok(Chosen { project, id, notes })
    }

    pub fn failure(&self, message: impl std::fmt::Display) -> Failure {
        Failure::input(format_args!("{}: {message}", self.file.display()))
    }
}

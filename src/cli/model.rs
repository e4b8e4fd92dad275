//! The arguments that name a workflow, shared by the commands that read one.

use std::path::Path;

use serde_json::{Value, json};

use super::{
    report::{Failure, tell},
    source::{Choice, Chosen},
};
use crate::{
    answer::{Answer, watches::Figures},
    formats::pipelines::Capacity,
    network::Network,
    progress::Progress,
    project::{ModelKind, Project, scenarios::Setting},
    queueing::{Analysis, Spread},
    simulation::Outcome,
    subscriptions::Reading,
    units::{Seconds, count},
    workflow::{Problem, Severity, Workflow},
};

/// The most problems that are printed.
const MAX_LISTED: usize = 20;

#[derive(Debug, clap::Args)]
pub struct Source {
    #[command(flatten)]
    pub choice: Choice,
    /// How long a case may take, like 5s or 1.5h [default: the project's]
    #[arg(long, value_name = "D")]
    deadline: Option<Seconds>,
}

// The same for a model of any kind.
#[derive(Debug, clap::Args)]
pub struct AnySource {
    #[command(flatten)]
    source: Source,
    /// A pipeline resource's tokens, such as cpu=8. In a job table it makes that column a resource
    #[arg(long = "capacity", value_name = "NAME=N")]
    capacities: Vec<Capacity>,
}

impl AnySource {
    pub fn open(&self, params: Option<&Path>, kinds: &[ModelKind]) -> Result<Chosen, Failure> {
        self.source.open_with(params, kinds, &self.capacities)
    }

    pub fn failure(&self, message: impl std::fmt::Display) -> Failure {
        self.source.failure(message)
    }
}

/// A workflow that has an answer.
pub struct Model {
    pub project: Project,
    pub workflow: Workflow,
    pub network: Network,
    pub analysis: Analysis,
    pub overloads: Vec<Problem>,
    warnings: Vec<String>,
    placeholders: usize,
}

impl Source {
    /// The project, the workflow in it, and what the import left out.
    pub fn open(&self, params: Option<&Path>) -> Result<(Project, Workflow, Vec<String>), Failure> {
        let Chosen { mut project, id, notes } =
            self.open_with(params, &[ModelKind::Workflow], &[])?;
        let workflow = project
            .workflows
            .get_mut(&id.1)
            .ok_or_else(|| self.failure("has no workflow."))?
            .clone();
        Ok((project, workflow, notes))
    }

    /// Opens a model of one of these kinds, and gives it the deadline that was asked for.
    fn open_with(
        &self,
        params: Option<&Path>,
        kinds: &[ModelKind],
        capacities: &[Capacity],
    ) -> Result<Chosen, Failure> {
        let chosen = self.choice.open_with(params, kinds, capacities)?;
        let project =
            chosen.project.changed(&chosen.id, self.deadline.map(Setting::Deadline).as_slice());
        Ok(Chosen { project: project.map_err(|error| self.failure(error))?, ..chosen })
    }

    pub fn solve(&self, params: Option<&Path>) -> Result<Model, Failure> {
        let (project, workflow, warnings) = self.open(params)?;
        self.solve_in(project, workflow, warnings)
    }

    /// The same for what has been opened, and perhaps changed.
    pub fn solve_in(
        &self,
        project: Project,
        workflow: Workflow,
        mut warnings: Vec<String>,
    ) -> Result<Model, Failure> {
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
        Ok(Model {
            project,
            workflow,
            network,
            analysis,
            overloads: errors,
            warnings,
            placeholders,
        })
    }

    pub fn failure(&self, message: impl std::fmt::Display) -> Failure {
        self.choice.failure(message)
    }
}

impl Model {
    /// Its figures by formula or by simulation, for the watches.
    pub fn readings(&self, formula: Option<&Spread>, outcome: Option<&Outcome>) -> Vec<Reading> {
        let Self { workflow, network, analysis, .. } = self;
        Figures { workflow, network, analysis, formula, outcome }.readings()
    }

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

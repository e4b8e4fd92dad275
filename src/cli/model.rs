//! The arguments that name a workflow, shared by the commands that read one.

use std::path::Path;

use serde_json::{Value, json};
use slackline_base::{
    problem::{Problem, Severity},
    progress::{Cancelled, Progress},
    setting::Setting,
    units::{Seconds, count},
};
use slackline_pipeline::import::Capacity;
use slackline_project::{ModelKind, Project};
use slackline_simulation::{network::Network, queueing::Analysis, simulator::Halt};
use slackline_workflow::{
    Workflow,
    answer::{ChecksAndLoads, Prediction},
};

use super::{
    printout::{Failure, tell},
    source::{ModelArguments, OpenedModel},
    waiting::with_progress,
};

/// The most problems that are printed.
const MAX_LISTED: usize = 20;

#[derive(Debug, clap::Args)]
pub struct WorkflowSource {
    #[command(flatten)]
    pub choice: ModelArguments,
    /// How long a case may take, like 5s or 1.5h [default: the project's]
    #[arg(long, value_name = "D")]
    pub deadline: Option<Seconds>,
}

// The arguments that name a model of any kind.
#[derive(Debug, clap::Args)]
pub struct AnySource {
    #[command(flatten)]
    source: WorkflowSource,
    /// A pipeline resource's tokens, such as cpu=8. In a job table it makes that column a resource
    #[arg(long = "capacity", value_name = "NAME=N")]
    capacities: Vec<Capacity>,
}

impl AnySource {
    pub fn file(&self) -> &Path {
        &self.source.choice.file
    }

    pub fn open(&self, params: Option<&Path>, kinds: &[ModelKind]) -> Result<OpenedModel, Failure> {
        self.source.open_with(params, kinds, &self.capacities)
    }

    pub fn failure(&self, message: impl std::fmt::Display) -> Failure {
        self.source.failure(message)
    }
}

/// A workflow that has an answer.
pub struct SolvedWorkflow {
    pub project: Project,
    pub workflow: Workflow,
    pub network: Network,
    pub analysis: Analysis,
    pub overloads: Vec<Problem>,
    warnings: Vec<String>,
    /// What the checks and the loads say, for a command to go on from.
    pub prediction: Prediction,
}

impl WorkflowSource {
    /// The project, the workflow in it, and what the import left out.
    pub fn open(&self, params: Option<&Path>) -> Result<(Project, Workflow, Vec<String>), Failure> {
        let OpenedModel { project, id, notes, .. } =
            self.open_with(params, &[ModelKind::Workflow], &[])?;
        let workflow = project.workflows.get(&id.1).cloned();
        let workflow = workflow.ok_or_else(|| self.failure("has no workflow."))?;
        Ok((project, workflow, notes))
    }

    /// Opens a model of one of these kinds, and gives it the deadline that was asked for.
    pub fn open_with(
        &self,
        params: Option<&Path>,
        kinds: &[ModelKind],
        capacities: &[Capacity],
    ) -> Result<OpenedModel, Failure> {
        let chosen = self.choice.open_with(params, kinds, capacities)?;
        let project =
            chosen.project.changed(&chosen.id, self.deadline.map(Setting::Deadline).as_slice());
        Ok(OpenedModel { project: project.map_err(|error| self.failure(error))?, ..chosen })
    }

    /// Opens the workflow and checks it. Errors are a failure, and warnings are printed.
    pub fn solve(&self, params: Option<&Path>) -> Result<SolvedWorkflow, Failure> {
        let (project, workflow, warnings) = self.open(params)?;
        self.solve_in(project, workflow, warnings)
    }

    /// The same for what has been opened, and perhaps changed.
    pub fn solve_in(
        &self,
        project: Project,
        workflow: Workflow,
        mut warnings: Vec<String>,
    ) -> Result<SolvedWorkflow, Failure> {
        let checks = ChecksAndLoads::of(project.workspace(), &workflow, &Progress::default())
            .map_err(|_| Failure::interrupted())?;
        let with =
            |severity: Severity| checks.problems.iter().filter(move |it| it.severity == severity);
        let errors: Vec<Problem> = with(Severity::Error).cloned().collect();
        let Some((network, analysis)) = checks.solved.clone() else {
            let listed: Vec<String> =
                errors.iter().take(MAX_LISTED).map(Problem::to_string).collect();
            return Err(self.failure(listed.join("\n")));
        };
        let mut found: Vec<String> = with(Severity::Warning).map(Problem::to_string).collect();
        if checks.placeholders() > 0 {
            let count = count(checks.placeholders(), "placeholder");
            let remedy = "Add --params, or set the numbers in the studio.";
            found.insert(0, format!("The model has {count}. {remedy}"));
        }
        found.iter().take(MAX_LISTED).for_each(|warning| tell("warning", warning));
        warnings.extend(found);
        let prediction = checks.into();
        Ok(SolvedWorkflow {
            project,
            workflow,
            network,
            analysis,
            overloads: errors,
            warnings,
            prediction,
        })
    }

    pub fn failure(&self, message: impl std::fmt::Display) -> Failure {
        self.choice.failure(message)
    }
}

impl SolvedWorkflow {
    /// Runs a simulation of it, with a progress bar.
    pub fn simulate(
        &mut self,
        source: &WorkflowSource,
        run: impl FnOnce(&mut Prediction, &Progress) -> Result<(), Cancelled> + Send,
    ) -> Result<(), Failure> {
        with_progress("Simulating", |progress| run(&mut self.prediction, progress))
            .map_err(|_| Failure::interrupted())?;
        match &self.prediction.halt {
            Some(Halt::Impossible(problem)) => Err(source.failure(problem)),
            _ => Ok(()),
        }
    }

    /// A command's own figures, between the fields that every answer about a workflow has.
    pub fn json(&self, figures: Value) -> Value {
        let common = [
            json!({ "stable": self.analysis.is_stable(), "deadline_s": self.network.deadline.map(|it| it.0) }),
            figures,
            json!({
                "cost_per_hour": self.network.cost_per_hour(),
                "overloads": self.overloads.iter().map(|problem| &problem.message).collect::<Vec<_>>(),
                "placeholders": self.prediction.checks.placeholders(),
                "warnings": self.warnings,
            }),
        ];
        let fields = common.iter().filter_map(Value::as_object).flatten();
        fields.map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

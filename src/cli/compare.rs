//! `compare`: scenarios beside their model.

use std::path::Path;

use serde_json::{Value, json};
use slackline_base::setting::Setting;
use slackline_project::{
    ModelKind,
    what_if::{ComparedScenario, Parameter, ScenarioComparison, Thoroughness},
};
use slackline_view::chart::Cell;

use super::{
    outputs::write_findings,
    printout::{Failure, Printout},
    source::find_scenario,
    sweep::{WhatIfArguments, key, with_figures},
    waiting::with_progress,
    watches::Guard,
};

const KINDS: [ModelKind; 3] = [ModelKind::Workflow, ModelKind::Pipeline, ModelKind::Deployment];

#[derive(Debug, clap::Args)]
pub struct CompareCommand {
    #[command(flatten)]
    common: WhatIfArguments,
    /// Scenarios of the project [default: all of the model's, unless --with is given]
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<String>,
    /// One more scenario, like "servers of Billing=3; arrival rate=120%"
    #[arg(long, value_name = "CHANGES")]
    with: Vec<String>,
    #[command(flatten)]
    guard: Guard,
}

fn setting(parameters: &[Parameter], text: &str) -> Result<Setting, String> {
    let (name, value) =
        text.rsplit_once('=').ok_or("it has no value. Write it like \"servers of Billing=3\"")?;
    let parameter = Parameter::named(parameters, name)?;
    Ok(parameter.base.with(parameter.parse(value)?))
}

impl CompareCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let WhatIfArguments { source, seed, output } = &self.common;
        let chosen = source.open(params, &KINDS)?;
        let (project, model) = (&chosen.project, chosen.model()?);
        let parameters = Parameter::all(project, model);
        let mut scenarios = Vec::new();
        for name in &self.scenarios {
            let scenario = find_scenario(project, Some(&chosen.id), name);
            scenarios.push(scenario.map_err(|fault| source.failure(fault))?.clone());
        }
        for text in &self.with {
            let parts = text.split(';').filter(|it| !it.trim().is_empty());
            let changes: Result<_, _> = parts.map(|it| setting(&parameters, it)).collect();
            let changes = changes.map_err(|it| source.failure(format!("--with {text}: {it}.")))?;
            scenarios.push(project.new_scenario(chosen.id.clone(), text, changes));
        }
        if scenarios.is_empty() {
            scenarios.extend(project.scenarios_of(&chosen.id).cloned());
        }
        if scenarios.is_empty() {
            return Err(source.failure("has no scenario. Add one in the studio, or give one like --with \"arrival rate=120%\"."));
        }
        let efforts = [Thoroughness::THOROUGH.seeded(*seed)];
        let comparison = with_progress("Comparing", |progress| {
            ScenarioComparison::of(project, model, &scenarios, &efforts, progress, |_| {})
        });
        let comparison = comparison.map_err(|_| Failure::interrupted())?;
        let (entries, base) = (&comparison.entries, &comparison.entries[0].measured);
        if entries.iter().all(|entry| entry.measured.figures.is_empty()) {
            return Err(source.failure(&base.remark));
        }
        let scenarios: Value = (0..entries.len()).map(|it| entry(&comparison, it)).collect();
        let mut printout = Printout::new(json!({ "scenarios": scenarios, "seed": seed }));
        printout.say(&comparison.findings());
        if entries.iter().any(|entry| !entry.measured.doubts.is_empty()) {
            printout.set_in_doubt();
        }
        if let Some(path) = output {
            write_findings(path, &model.label(), "Scenarios", comparison.findings())?;
        }
        let readings = base.readings.iter().cloned().chain(comparison.readings());
        Ok(self.guard.judge(printout, &project.subscriptions, readings))
    }
}

/// One scenario as a JSON object.
fn entry(comparison: &ScenarioComparison, index: usize) -> Value {
    let ComparedScenario { name, changes, measured } = &comparison.entries[index];
    let mut difference = json!({});
    for figure in &measured.figures {
        if let Cell::Change(estimate, _) = comparison.change(index, figure.name) {
            difference[key(figure)] = json!(estimate);
        }
    }
    with_figures(json!({ "name": name, "changes": changes, "difference": difference }), measured)
}

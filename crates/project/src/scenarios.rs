//! Scenarios: named sets of changes to a model. Whatever one does not set follows the model.

use serde::{Deserialize, Serialize};
use slackline_base::{
    items::{Id, is_default, item, labelled},
    setting::Setting,
};

use super::{ModelId, Project};

/// Some changes to one model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// Its stable name.
    #[serde(default)]
    pub id: Id,
    /// What people call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// The model.
    pub of: ModelId,
    /// At most one for each parameter.
    #[serde(default)]
    pub changes: Vec<Setting>,
}

item!(Scenario, "scenario");
labelled!(Scenario);

impl Scenario {
    /// Adds a change, in place of any to the same parameter.
    pub fn set(&mut self, setting: Setting) {
        match self.changes.iter_mut().find(|it| it.is_about(&setting)) {
            Some(old) => *old = setting,
            None => self.changes.push(setting),
        }
    }

    /// The same scenario with some more changes.
    pub fn with(&self, changes: &[Setting]) -> Self {
        let mut scenario = self.clone();
        for setting in changes {
            scenario.set(setting.clone());
        }
        scenario
    }

    pub(super) fn check(&self, project: &Project) -> Result<(), String> {
        let ModelId(kind, id) = &self.of;
        let fault = if project.model(&self.of).is_none() {
            format!("is of the {} \"{id}\", which is not there. Correct `of`", kind.noun())
        } else if !self.changes.iter().all(Setting::is_in_range) {
            "has a number that is too large, or below zero. Correct it".to_owned()
        } else {
            return Ok(());
        };
        Err(format!("Scenario \"{}\" {fault}", self.label()))
    }
}

impl Project {
    /// The scenarios of one model.
    pub fn scenarios_of(&self, model: &ModelId) -> impl Iterator<Item = &Scenario> + Clone {
        self.scenarios.iter().filter(move |scenario| scenario.of == *model)
    }

    /// A new scenario of a model, to be added with [`Edit::PutScenario`](crate::Edit::PutScenario).
    pub fn new_scenario(&self, of: ModelId, name: &str, changes: Vec<Setting>) -> Scenario {
        let mut names = [name.to_owned()].into_iter().chain((2..).map(|it| format!("{name} {it}")));
        let name = names.find(|name| self.scenarios.iter().all(|it| it.name != *name));
        Scenario { id: self.scenarios.unused_id(), name: name.unwrap_or_default(), of, changes }
    }
}

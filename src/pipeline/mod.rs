//! Jobs and resource tokens: admission and scheduling.

use serde::{Deserialize, Serialize};

use crate::items::{Id, item, label};

/// Jobs, their tables and their resources.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pipeline {
    /// Its stable name.
    #[serde(default)]
    pub id: Id,
    /// What people call it.
    #[serde(default)]
    pub name: String,
}

item!(Pipeline, "pipeline");

impl Pipeline {
    /// Its name on one line.
    pub fn label(&self) -> String {
        label(&self.name, &self.id)
    }
}

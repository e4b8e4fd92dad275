//! From spans to loads and advice.

use serde::{Deserialize, Serialize};

use crate::items::{Id, item, label};

/// Nodes, the objects on them, and their calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deployment {
    /// Its stable name.
    #[serde(default)]
    pub id: Id,
    /// What people call it.
    #[serde(default)]
    pub name: String,
}

item!(Deployment, "deployment");

impl Deployment {
    /// Its name on one line.
    pub fn label(&self) -> String {
        label(&self.name, &self.id)
    }
}

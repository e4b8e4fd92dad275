//! Petri nets: firing, reachability and invariants.

use serde::{Deserialize, Serialize};

use crate::items::{Id, item, label};

/// Places, transitions and arcs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Net {
    /// Its stable name.
    #[serde(default)]
    pub id: Id,
    /// What people call it.
    #[serde(default)]
    pub name: String,
}

item!(Net, "net");

impl Net {
    /// Its name on one line.
    pub fn label(&self) -> String {
        label(&self.name, &self.id)
    }
}

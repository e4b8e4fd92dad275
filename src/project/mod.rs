//! The document: everything a user has made, the edits that change it, and their history.

mod edit;
mod fragment;
mod history;
mod rewire;

pub use edit::{Edit, EditError, WorkflowEdit};
pub use fragment::Fragment;
pub use history::History;
use serde::{Deserialize, Serialize};

use crate::{
    items::{Id, Items},
    network::{Lowered, lower},
    workflow::{Pool, Workflow},
};

/// Workflows and the pools they draw on. A clone is a cheap snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    /// The layout of the file. It comes first there.
    pub format: Format,
    /// Who does the work.
    #[serde(default)]
    pub pools: Items<Pool>,
    /// What work there is.
    #[serde(default)]
    pub workflows: Items<Workflow>,
}

/// The number of the file layout that this version reads and writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub struct Format;

impl From<Format> for u64 {
    fn from(_: Format) -> Self {
        1
    }
}

impl TryFrom<u64> for Format {
    type Error = String;

    fn try_from(number: u64) -> Result<Self, String> {
        let known = u64::from(Self);
        match number.cmp(&known) {
            std::cmp::Ordering::Equal => Ok(Self),
            std::cmp::Ordering::Less => {
                Err(format!("there is no format {number}. Write format: {known}"))
            }
            std::cmp::Ordering::Greater => Err(format!(
                "format {number} is newer than format {known}, which this version reads. Update Slackline"
            )),
        }
    }
}

impl Project {
    /// A project of one workflow.
    pub fn of(workflow: Workflow, pools: Items<Pool>) -> Self {
        let mut project = Self { pools, ..Self::default() };
        project.workflows.add(workflow);
        project
    }

    /// The workflow with this id or name, in any letter case.
    pub fn find_workflow(&self, name: &str) -> Option<&Workflow> {
        let named = |workflow: &&Workflow| workflow.label().to_lowercase() == name.to_lowercase();
        self.workflows.get(&Id::from(name)).or_else(|| self.workflows.iter().find(named))
    }

    /// Checks a workflow and makes it ready for the engines.
    pub fn lower(&self, workflow: &Workflow) -> Lowered {
        lower(workflow, &self.workflows, &self.pools)
    }
}

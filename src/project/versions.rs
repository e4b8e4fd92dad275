//! Every way in which a project's versions can change.

use super::{EditError, Project};

/// One change to the versions.
#[derive(Clone, Debug, PartialEq)]
pub enum VersionEdit {}

impl VersionEdit {
    /// False for edits that only change how a model is drawn.
    pub(super) fn may_change_answer(&self) -> bool {
        true
    }

    pub(super) fn apply(self, _: &mut Project) -> Result<(), EditError> {
        match self {}
    }
}

/// Refuses what a file may say but a project cannot hold, by its place and with the remedy.
pub(super) fn check(_: &Project) -> Result<(), String> {
    Ok(())
}

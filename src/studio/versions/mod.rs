//! Versions, variants and rollouts, in the desk of a workflow.

use egui::Key;
use lucide_icons::Icon;

use super::command::{Entry, PLAIN, SHIFT, entry};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Extract,
    AddVariant,
    OpenCall,
    Back,
    Changes,
}

impl Action {
    pub fn entry(self) -> Entry {
        match self {
            Self::Extract => {
                entry("Extract a sub-workflow", &[(SHIFT, Key::I)]).icon(Icon::PackagePlus)
            }
            Self::AddVariant => entry("Add a variant", &[]),
            Self::OpenCall => entry("Open the call", &[(PLAIN, Key::I)]).icon(Icon::LogIn),
            Self::Back => entry("Back to the caller", &[(PLAIN, Key::U)]),
            Self::Changes => entry("Show changes", &[(PLAIN, Key::V)]).icon(Icon::GitCompare),
        }
    }
}

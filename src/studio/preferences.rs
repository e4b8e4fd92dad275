//! What is remembered from one start to the next. egui itself keeps the theme, the text size and
//! the sizes of the window and its panels.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use slackline_workflow::answer::OverlayKind;

use super::{command::Switch, editor::Tab};

const RECENT_FILES: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub recent: Vec<PathBuf>,
    pub view: OverlayKind,
    /// The names of the tabs that were last chosen.
    side_tab: String,
    results_tab: String,
    off: Vec<Switch>,
}

impl Preferences {
    pub fn is_on(&self, switch: Switch) -> bool {
        !self.off.contains(&switch)
    }

    pub fn set(&mut self, switch: Switch, is_on: bool) {
        self.off.retain(|&it| it != switch);
        if !is_on {
            self.off.push(switch);
        }
    }

    pub fn choose(&mut self, tab: Tab) {
        self.set(if tab.is_beside { Switch::SidePanel } else { Switch::Results }, true);
        self.prefer(tab);
    }

    /// Chooses a tab, and leaves its panel shut if it is.
    pub fn prefer(&mut self, tab: Tab) {
        let chosen = if tab.is_beside { &mut self.side_tab } else { &mut self.results_tab };
        *chosen = tab.name.to_owned();
    }

    /// Which of some tabs is open beside or below the canvas: the one last chosen, or else the first.
    pub fn open_tab(&self, tabs: &[Tab], is_beside: bool) -> Option<Tab> {
        let (panel, chosen) = if is_beside {
            (Switch::SidePanel, &self.side_tab)
        } else {
            (Switch::Results, &self.results_tab)
        };
        let here =
            || tabs.iter().copied().filter(|tab| self.is_on(panel) && tab.is_beside == is_beside);
        here().find(|tab| tab.name == chosen).or_else(|| here().next())
    }

    pub fn remember(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.recent.retain(|recent| *recent != path);
        self.recent.insert(0, path);
        self.recent.truncate(RECENT_FILES);
    }
}

//! What is remembered from one start to the next. egui itself keeps the theme, the text size and
//! the sizes of the window and its panels.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::answer::View;

const RECENT_FILES: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub recent: Vec<PathBuf>,
    pub view: View,
    pub side_tab: SideTab,
    pub results_tab: ResultsTab,
    pub outline: bool,
    pub side_panel: bool,
    pub results: bool,
    pub minimap: bool,
    pub grid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SideTab {
    Inspector,
    Resources,
    Calendars,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResultsTab {
    Plots,
    Figures,
    Problems,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            recent: Vec::new(),
            view: View::default(),
            side_tab: SideTab::Inspector,
            results_tab: ResultsTab::Plots,
            outline: true,
            side_panel: true,
            results: true,
            minimap: true,
            grid: true,
        }
    }
}

impl Preferences {
    pub fn remember(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.recent.retain(|recent| *recent != path);
        self.recent.insert(0, path);
        self.recent.truncate(RECENT_FILES);
    }
}

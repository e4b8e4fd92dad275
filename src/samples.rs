//! The projects that come with the program.

use crate::{
    formats::{Fault, project},
    project::Project,
};

/// An embedded project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// Its name in a menu.
    pub name: &'static str,
    /// What it shows.
    pub about: &'static str,
    text: &'static str,
}

impl Sample {
    /// The benchmark workflow, which the studio first opens on.
    pub const ORDER: Self = Self {
        name: "Order process",
        about: "13 activities, a choice and a loop. It misses its deadline",
        text: include_str!("../samples/order.ron"),
    };

    /// The smallest example.
    pub const HELP_DESK: Self = Self {
        name: "Help desk",
        about: "A small first example: three activities and two pools",
        text: include_str!("../samples/help-desk.ron"),
    };

    /// Working hours and shared staff.
    pub const CLAIMS: Self = Self {
        name: "Claims",
        about: "Shifts, shared staff, a priority and a timer",
        text: include_str!("../samples/claims.ron"),
    };

    /// Every sample, simplest first.
    pub const ALL: [Self; 3] = [Self::HELP_DESK, Self::ORDER, Self::CLAIMS];

    /// Reads it.
    pub fn project(&self) -> Result<Project, Fault> {
        project::read(self.text)
    }
}

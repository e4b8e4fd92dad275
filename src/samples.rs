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

    /// Subscriptions.
    pub const JOB_SITE: Self = Self {
        name: "Job site",
        about: "Employers subscribe to job seekers. The most specific match comes first",
        text: include_str!("../samples/job-site.ron"),
    };

    /// Variants and a rollout.
    pub const COURSE: Self = Self {
        name: "Adaptive course",
        about: "Variants for each learner, and a change of syllabus while they study",
        text: include_str!("../samples/course.ron"),
    };

    /// An endless loop.
    pub const NEWSGROUPS: Self = Self {
        name: "Newsgroup watch",
        about: "An endless search that gains a faster version in mid-run",
        text: include_str!("../samples/newsgroups.ron"),
    };

    /// Every sample, by topic.
    pub const ALL: &[Self] = &[
        Self::HELP_DESK,
        Self::ORDER,
        Self::CLAIMS,
        Self::JOB_SITE,
        Self::COURSE,
        Self::NEWSGROUPS,
    ];

    /// Reads it.
    pub fn project(&self) -> Result<Project, Fault> {
        project::read(self.text)
    }
}

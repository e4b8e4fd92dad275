//! The projects that come with the program.

use slackline_base::files::Fault;
use slackline_project::Project;

/// An embedded project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// Its name in a menu.
    pub name: &'static str,
    /// What it shows.
    pub about: &'static str,
    content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Project(&'static str),
    Traces(&'static [u8]),
}

impl Sample {
    /// The smallest example.
    pub const HELP_DESK: Self = Self {
        name: "Help desk",
        about: "A small first example: three activities and two pools",
        content: Content::Project(include_str!("../samples/help-desk.ron")),
    };

    /// The benchmark workflow, which the studio first opens on.
    pub const ORDER: Self = Self {
        name: "Order process",
        about: "13 activities, a choice and a loop. It misses its deadline",
        content: Content::Project(include_str!("../samples/order.ron")),
    };

    /// Working hours and shared staff.
    pub const CLAIMS: Self = Self {
        name: "Claims",
        about: "Shifts, shared staff, a priority, a timer and two scenarios",
        content: Content::Project(include_str!("../samples/claims.ron")),
    };

    /// Cases that fail or do not count.
    pub const HOTLINE: Self = Self {
        name: "Hotline",
        about: "Callers who hang up, wrong numbers, and 600 calls each open day",
        content: Content::Project(include_str!("../samples/hotline.ron")),
    };

    /// A pipeline to schedule.
    pub(crate) const WAREHOUSE: Self = Self {
        name: "Warehouse load",
        about: "40 jobs that miss their window until one resource grows",
        content: Content::Project(include_str!("../samples/warehouse.ron")),
    };

    /// A pipeline to run.
    pub const PARTY: Self = Self {
        name: "Party load",
        about: "Three tables merged into one. It runs on PostgreSQL",
        content: Content::Project(include_str!("../samples/party.ron")),
    };

    /// A net with a deadlock.
    pub(crate) const PHILOSOPHERS: Self = Self {
        name: "Dining philosophers",
        about: "A Petri net that can deadlock",
        content: Content::Project(include_str!("../samples/philosophers.ron")),
    };

    /// Variants and a rollout.
    pub(crate) const COURSE: Self = Self {
        name: "Adaptive course",
        about: "Variants for each learner, and a change while they study",
        content: Content::Project(include_str!("../samples/course.ron")),
    };

    /// An endless loop.
    pub(crate) const NEWSGROUPS: Self = Self {
        name: "Newsgroup watch",
        about: "An endless search that gains a faster version in mid-run",
        content: Content::Project(include_str!("../samples/newsgroups.ron")),
    };

    /// Subscriptions.
    pub(crate) const JOB_SITE: Self = Self {
        name: "Job site",
        about: "Employers subscribe to job seekers, most specific first",
        content: Content::Project(include_str!("../samples/job-site.ron")),
    };

    /// Traces.
    pub const BANK: Self = Self {
        name: "Bank",
        about: "Traces of six CORBA objects on three hosts. What should move?",
        content: Content::Traces(include_bytes!("../samples/bank.jsonl.gz")),
    };

    /// A deployment that does not exist yet.
    pub(crate) const BANK_PLAN: Self = Self {
        name: "Planned bank",
        about: "A deployment drawn by hand, with call rates",
        content: Content::Project(include_str!("../samples/bank-plan.ron")),
    };

    /// Every sample, by topic.
    pub const ALL: &[Self] = &[
        Self::HELP_DESK,
        Self::ORDER,
        Self::CLAIMS,
        Self::HOTLINE,
        Self::WAREHOUSE,
        Self::PARTY,
        Self::PHILOSOPHERS,
        Self::COURSE,
        Self::NEWSGROUPS,
        Self::JOB_SITE,
        Self::BANK,
        Self::BANK_PLAN,
    ];

    /// Reads it.
    pub fn project(&self) -> Result<Project, Fault> {
        match self.content {
            Content::Project(text) => slackline_project::file::read(text),
            Content::Traces(bytes) => {
                slackline_traces::import::deployment_of(self.name, bytes).map(Project::from)
            }
        }
    }
}

//! Slackline answers one question about a workflow or a pipeline: will it meet its deadline, and
//! what is the cheapest change that makes it?
//!
//! ```
//! use slackline::{progress::Progress, samples::Sample, simulation};
//!
//! let project = Sample::HELP_DESK.project().unwrap();
//! let network = project.lower(&project.workflows[0]).into_result().unwrap();
//! let (settings, progress) = (simulation::Settings::default(), Progress::default());
//! let analysis = simulation::survey(&network, &progress).unwrap();
//! let outcome = simulation::simulate(&network, &analysis, &settings, &progress, drop).unwrap();
//! assert_eq!(outcome.verdict(), Some(simulation::Verdict::Missed));
//! ```
//!
//! This crate is the program. The engines live in a crate for each subject, and the modules here
//! gather what a user of the library needs from them.

pub mod formats;
pub mod samples;

// The program's own parts, which only its tests and benchmarks use from outside.
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod experiments;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod studio;

pub use slackline_base::{calendar, items, progress, random, units, verdict};
pub use slackline_mining::calibration;
pub use slackline_simulation::{queueing, staffing};
pub use slackline_traces::load;

/// Batch jobs that share resources, and their schedules.
pub mod pipeline {
    pub use slackline_pipeline::{
        JobTimetable as Timetable, PipelinePlan as Plan, ScheduleEffort as Effort, *,
    };
}

/// Running a pipeline's jobs on PostgreSQL and in the shell.
pub mod runner {
    pub use slackline_runner::{RunStatus as Status, *};
}

/// The variants and versions of sub-workflows, and rollouts.
pub mod versions {
    pub use slackline_workflow::versions::{Equivalence as Verdict, *};
}

/// The flat form of a workflow that the engines read, and how a drawing becomes one.
pub mod network {
    pub use slackline_simulation::network::*;
    pub use slackline_workflow::lower::{Lowered, lower, skeleton};
}

/// Petri nets, and the soundness of workflows.
pub mod petri {
    pub use slackline_petri::{FiringRules as Rules, *};
    pub use slackline_workflow::soundness::{Flaw, Soundness, net_of};
}

/// The document: everything a user has made, the edits that change it, and their history.
pub mod project {
    pub use slackline_base::edit::EditError;
    pub use slackline_project::*;
    pub use slackline_workflow::edit::WorkflowEdit;
}

/// Answers by simulation.
pub mod simulation {
    pub use slackline_base::{estimate::Estimate, verdict::Verdict};
    pub use slackline_simulation::simulator::*;
}

/// Conditions, the broker that matches events to them, and watches.
pub mod subscriptions {
    pub use slackline_base::{
        conditions::*,
        reading::{Measure, Reading},
    };
    pub use slackline_subscriptions::*;
}

/// A workflow as its author draws it.
pub mod workflow {
    pub use slackline_base::problem::{Element, Problem, Severity};
    pub use slackline_simulation::{
        Arrivals, Pool,
        network::{Boundary, CaseOutcome},
    };
    pub use slackline_workflow::*;
}

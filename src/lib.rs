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

pub mod calendar;
pub mod calibration;
pub mod formats;
pub mod items;
pub mod load;
pub mod network;
pub mod petri;
pub mod pipeline;
pub mod progress;
pub mod project;
pub mod queueing;
pub mod random;
pub mod runner;
pub mod samples;
pub mod simulation;
pub mod staffing;
pub mod subscriptions;
pub mod units;
pub mod verdict;
pub mod versions;
pub mod workflow;

// The program's own parts, which only its tests and benchmarks use from outside.
#[doc(hidden)]
pub mod answer;
#[doc(hidden)]
pub mod chart;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod diagram;
#[doc(hidden)]
pub mod experiments;
#[doc(hidden)]
pub mod receiver;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod studio;
#[doc(hidden)]
pub mod what_if;

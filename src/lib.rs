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

pub mod answer;
pub mod calendar;
pub mod calibration;
pub mod chart;
pub mod cli;
pub mod diagram;
pub mod experiments;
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
pub mod receiver;
pub mod runner;
pub mod samples;
pub mod simulation;
pub mod staffing;
#[cfg(feature = "gui")]
pub mod studio;
pub mod subscriptions;
pub mod units;
pub mod versions;
pub mod what_if;
pub mod workflow;

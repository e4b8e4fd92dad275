//! Batch jobs that share resources: their model, edits, check, admission controller, schedule,
//! imports and answer. This crate never runs a job, which is left to `slackline-runner`.
//!
//! Any [`Pipeline`] is a valid value, however unfinished. [`Pipeline::check`] names what is wrong
//! with it, and otherwise gives the [`PipelinePlan`] that every engine here reads.

mod admission;
pub mod answer;
mod check;
pub mod connection;
pub mod diagram;
mod doubts;
pub mod edit;
mod free_tokens;
pub mod import;
mod indices;
mod model;
mod net;
mod plan;
mod playback;
mod risk;
mod schedule;
mod timetable;
mod what_if;

pub use admission::{Admission, JobState, Lack};
pub use check::PipelineCheck;
pub use indices::{ByJob, ByResource, JobIndex, ResourceIndex};
pub use model::{DataTable, Job, JobTask, Part, Pipeline, Resource, ResourceRole, Tokens, fits};
pub use plan::{PipelinePlan, TokenDemand};
pub use playback::{Playback, first_come_first_served};
pub use risk::Risk;
pub use schedule::{Schedule, ScheduleEffort, schedule};
pub use timetable::{ChainLink, JobSpan, JobTimetable};
pub use what_if::{CapacityStudy, CapacityTrial, FittingCapacity, SpeedUp, WhatIfStudy};

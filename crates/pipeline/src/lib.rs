//! Batch jobs that share resources: an ETL net, its check, its admission controller and its
//! schedule.
//!
//! Any [`Pipeline`] is a valid value, however unfinished. [`Pipeline::check`] names what is wrong
//! with it, and otherwise gives the [`Plan`] that every engine here reads.

mod admission;
pub mod answer;
mod check;
pub mod connection;
pub mod diagram;
mod doubts;
pub mod edit;
pub mod import;
mod model;
mod net;
mod outlook;
mod plan;
mod play;
mod risk;
mod schedule;
mod slack;
mod what_if;

pub use admission::{Admission, Lack, State};
pub use check::Checked;
pub use model::{Job, Part, Pipeline, Resource, Role, Table, Task, Tokens};
pub use plan::{Demand, Plan, fits};
pub use play::{Playback, Span, Timetable, first_come_first_served};
pub use risk::Risk;
pub use schedule::{Effort, Schedule, schedule, schedule_and_compare};
pub use slack::{Link, Tie};
pub use what_if::{CapacityStudy, Fit, SpeedUp, Trial, WhatIf};

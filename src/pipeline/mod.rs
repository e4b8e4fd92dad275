//! Batch jobs that share resources: an ETL net, its check, its admission controller and its
//! schedule.
//!
//! Any [`Pipeline`] is a valid value, however unfinished. [`Pipeline::check`] names what is wrong
//! with it, and otherwise gives the [`Plan`] that every engine here reads.

mod admission;
mod check;
mod model;
mod outlook;
mod plan;
mod play;
mod schedule;

pub use admission::{Admission, Lack, State};
pub use check::Checked;
pub use model::{Job, Part, Pipeline, Resource, Role, Table, Task, Tokens};
pub use plan::{Demand, Plan};
pub use play::{Playback, Span, Timetable, first_come_first_served};
pub use schedule::{Effort, Schedule, schedule};

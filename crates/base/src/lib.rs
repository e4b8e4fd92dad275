//! What every other crate builds on: units, ids, distributions, calendars, conditions, verdicts and
//! the reading of tables, XML and JSON.
//!
//! Nothing here knows a kind of model, draws anything or writes a file.

pub mod calendar;
pub mod conditions;
pub mod edit;
pub mod estimate;
pub mod files;
pub mod index;
pub mod items;
pub mod problem;
pub mod progress;
pub mod random;
pub mod reading;
pub mod setting;
pub mod units;
pub mod verdict;

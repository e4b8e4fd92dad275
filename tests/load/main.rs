//! Traces, loads, advice and the receiver, against figures worked by hand, brute force and peers.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests may fail as tests do")]

#[cfg(feature = "gui")]
#[allow(dead_code, reason = "each target uses its own part")]
#[path = "../studio/driver.rs"]
mod driver;
#[path = "../support/mod.rs"]
mod support;

mod command_line;
mod corpus;
mod deployments;
mod fixtures;
mod formats;
mod http;
mod loads;
mod modelling;
mod python;
mod receiver;
mod retention;
mod rules;
#[cfg(feature = "gui")]
mod window;

//! Traces, loads, advice and the receiver, against figures worked by hand, brute force and peers.

mod command_line;
mod corpus;
mod deployments;
mod fixtures;
mod formats;
mod loads;
mod modelling;
mod python;
mod receiver;
mod retention;
mod rules;
#[cfg(feature = "gui")]
mod window;

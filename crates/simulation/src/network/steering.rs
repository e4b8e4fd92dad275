//! Choices that depend on what a case has done and on the time, and not on chance alone.
//!
//! Invariant: a guide hears of each case's junctions in the order of their times.

use std::{any::Any, fmt::Debug, sync::Arc};

use slackline_base::{problem::Problem, random::Key};

/// Who makes a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Junction {
    /// The [`Guide`], which knows it by this number.
    Guided(usize),
    /// The clock: the first link begins another round of an endless loop, and the second ends the case.
    Round,
}

/// The rules that all runs of a network share.
pub trait Steering: Debug + Send + Sync {
    /// A guide for the run with this key.
    fn guide(self: Arc<Self>, run: Key) -> Box<dyn Guide>;
}

/// Accompanies the cases of the workflow in question through one run.
pub trait Guide: Any {
    /// A case arrives. Cases are numbered in that order, from 0.
    fn arrive(&mut self, case: u32, time: f64);

    /// The position of the link that a case takes. `visit` differs from one pass to the next.
    fn turn(
        &mut self,
        junction: usize,
        case: u32,
        visit: u32,
        time: f64,
    ) -> Result<usize, Box<Problem>>;

    /// A case has ended, or a round of it has.
    fn finish(&mut self, case: u32, lap: Lap);
}

/// The whole of a case, or one round of an endless one. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lap {
    /// When it began.
    pub began: f64,
    /// When it ended.
    pub ended: f64,
    /// Whether it met the deadline.
    pub on_time: bool,
    /// False if its outcome is to be ignored.
    pub is_counted: bool,
    /// Whether the case ends with it.
    pub is_last: bool,
}

//! The experiments of the papers, run afresh.

mod subscriptions;

use crate::{
    answer::Findings,
    progress::{Cancelled, Progress},
};

/// One experiment.
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its name in a menu.
    pub title: &'static str,
    /// Runs it.
    pub run: fn(&Progress) -> Result<Findings, Cancelled>,
}

impl Experiment {
    /// Every experiment.
    pub const ALL: &[Self] = &[Self {
        name: "subscriptions",
        title: "Searching subscriptions",
        run: subscriptions::run,
    }];
}

//! Models to test with. The program's tests and benchmarks include both modules too.

mod engines;
mod sketch;

pub use engines::*;
pub use sketch::*;
use slackline_base::{calendar::Calendar, items::Items};
use slackline_simulation::Pool;
use slackline_workflow::{
    Workflow,
    lower::{Lowered, lower},
};

/// Workflows, with the pools and calendars that they use.
#[derive(Clone, Default)]
pub struct Drawings {
    pub workflows: Items<Workflow>,
    pub pools: Items<Pool>,
    pub calendars: Items<Calendar>,
}

impl Drawings {
    pub fn lower(&self, workflow: &Workflow) -> Lowered {
        lower(workflow, &self.workflows, &self.pools, &self.calendars)
    }
}

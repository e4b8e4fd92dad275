//! Small models to test with and random ones of any size, the peers, and a driver for the window.
//! The benchmarks use them too.

#[cfg(feature = "gui")]
pub mod driver;
#[path = "../../crates/simulation/tests/suite/support/engines.rs"]
mod engines;
mod files;
pub mod http;
pub mod oracle;
pub mod peer;
pub mod program;
#[cfg(unix)]
pub mod server;
pub mod shapes;
#[cfg(unix)]
pub mod site;
#[path = "../../crates/simulation/tests/suite/support/sketch.rs"]
mod sketch;

pub use engines::*;
pub use files::*;
pub use sketch::*;

use slackline_base::units::Seconds;
use slackline_project::Project;

/// What a [`Sketch`] makes, and what the helpers for the engines take.
type Drawings = Project;

/// One of the benchmark cases, with a deadline of 5 s.
pub fn case(name: &str) -> Project {
    let [model, parameters] =
        ["bpmn", "json"].map(|it| repository(&format!("benches/cases/{name}.{it}")));
    let mut project = open_with_parameters(&model, &parameters);
    project.workflows.update(|_| true, |workflow| workflow.deadline = Some(Seconds(5.0)));
    project
}

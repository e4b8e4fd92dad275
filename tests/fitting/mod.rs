//! Numbers that come from outside: event logs, and the parameters of other simulators.

mod bpsim;
mod calibration;
mod corpus;
mod prosimos;

use std::path::PathBuf;

use slackline_base::{calendar::WEEK, verdict::Cause};
use slackline_project::Project;

use crate::support::{network, open_as, reopened, repository};

fn fixture(name: &str) -> PathBuf {
    repository(&format!("tests/fixtures/faults/{name}"))
}

/// A fixture with some of its text replaced.
fn open_changed(name: &str, changes: &[(&str, &str)]) -> Project {
    let mut text = std::fs::read_to_string(fixture(name)).unwrap();
    for (old, new) in changes {
        assert!(text.contains(old), "{old}");
        text = text.replace(old, new);
    }
    open_as(fixture(name).file_name().unwrap().to_str().unwrap(), text).unwrap().project
}

fn open(name: &str) -> Project {
    open_changed(name, &[])
}

/// The reasons of the saved doubts of one cause, after a trip through a project file.
fn doubts(project: &Project, cause: Cause) -> Vec<String> {
    let saved = reopened(project);
    let doubts = saved.workflows[0].doubts.iter().filter(|doubt| doubt.cause == cause);
    doubts.map(|doubt| doubt.reason.clone()).collect()
}

fn cases_a_week(project: &Project) -> f64 {
    network(project).sources[0].rate * WEEK
}

#[track_caller]
fn assert_near(value: f64, truth: f64, part: f64) {
    assert!((value - truth).abs() <= part * truth, "{value} is not {truth}");
}

//! Petri nets as PNML.

use super::{Counts, Fault, Opened, xml::Element};
use crate::project::{Model, Project};

/// Whether a document is PNML.
pub(super) fn recognises(_: &Element) -> bool {
    false
}

/// Reads a document. `name` is its file's.
pub(super) fn read(_: &Element, _name: &str) -> Result<Opened, Fault> {
    Err(Fault::new("cannot be read by this version"))
}

/// The net of a model, and what it could not hold.
pub(super) fn write(_: &Project, _: Model) -> Result<(Vec<u8>, Vec<String>), Fault> {
    Err(Fault::new("cannot be written by this version"))
}

/// What `info` says of a project's nets.
pub(super) fn counts_of(_: &Project) -> Counts {
    Counts::new()
}

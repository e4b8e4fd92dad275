//! A pipeline as an Airflow DAG.

use super::Fault;
use crate::pipeline::Pipeline;

/// The DAG's file, and what its user should know.
pub(super) fn write(_: &Pipeline) -> Result<(Vec<u8>, Vec<String>), Fault> {
    Err(Fault::new("cannot be written by this version"))
}

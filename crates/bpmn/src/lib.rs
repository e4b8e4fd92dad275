//! Imports and exports BPMN 2.0 models and their simulation parameters (BPSim, BIMP and Prosimos).
//!
//! This crate turns text into projects and projects into text. It never opens a file or simulates.

mod bpsim;
mod drawing;
mod elements;
mod errors;
mod events;

mod left_out;
mod parameters;
pub mod prosimos;
mod qbp;
mod read;
mod write;

pub use read::open;
use slackline_base::files::{Fault, xml::XmlElement};
pub use write::export;

const MODEL: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";
/// The namespace of Slackline's own extensions, which hold what BPMN cannot express.
const OWN: &str = "urn:slackline";

const TASKS: &[&str] = &[
    "task",
    "userTask",
    "serviceTask",
    "scriptTask",
    "manualTask",
    "sendTask",
    "receiveTask",
    "businessRuleTask",
];
const GATEWAYS: &[&str] = &[
    "exclusiveGateway",
    "parallelGateway",
    "inclusiveGateway",
    "eventBasedGateway",
    "complexGateway",
];
const EVENTS: &[&str] = &[
    "startEvent",
    "endEvent",
    "intermediateCatchEvent",
    "intermediateThrowEvent",
    "boundaryEvent",
];
const SUBPROCESSES: &[&str] = &["subProcess", "adHocSubProcess", "transaction"];

/// An id without the namespace prefix that some products put before it.
fn reference(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// The notes whose conditions hold.
fn notes_that_apply<const N: usize>(notes: [(bool, &str); N]) -> Vec<String> {
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()).collect()
}

fn require_bpmn(root: &XmlElement) -> Result<(), Fault> {
    if root.name == "definitions" && *root.namespace == *MODEL {
        return Ok(());
    }
    Err(root.fault(format_args!(
        "<{}> does not start a BPMN 2.0 model. Export the model as BPMN 2.0 XML",
        root.name
    )))
}

/// Counts the elements of each kind in the file, whether or not they can be imported.
pub fn counts(root: &XmlElement) -> Result<Vec<(&'static str, usize)>, Fault> {
    require_bpmn(root)?;
    let count = |names: &[&str]| {
        root.descendants()
            .filter(|it| *it.namespace == *MODEL && names.contains(&&*it.name))
            .count()
    };
    Ok(vec![
        ("tasks", count(TASKS)),
        ("gateways", count(GATEWAYS)),
        ("events", count(EVENTS)),
        ("sequence_flows", count(&["sequenceFlow"])),
        ("subprocesses", count(SUBPROCESSES)),
    ])
}

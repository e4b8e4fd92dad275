//! BPMN 2.0 models.

mod bpsim;
mod drawing;
mod elements;
mod errors;
mod events;
mod ids;
mod left_out;
mod parameters;
pub mod prosimos;
mod qbp;
mod read;
mod write;

pub(crate) use ids::Ids;
pub use read::open;
use slackline_base::files::{Fault, xml::Element};
pub use write::export;

const MODEL: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";
/// The namespace of what Slackline says in a file and BPMN has no word for.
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

fn require_bpmn(root: &Element) -> Result<(), Fault> {
    if root.name == "definitions" && *root.namespace == *MODEL {
        return Ok(());
    }
    Err(root.fault(format_args!(
        "<{}> does not start a BPMN 2.0 model. Export the model as BPMN 2.0 XML",
        root.name
    )))
}

/// The elements of each kind anywhere in the file, whether or not they can be imported.
pub fn counts(root: &Element) -> Result<Vec<(&'static str, usize)>, Fault> {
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

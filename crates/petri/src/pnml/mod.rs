//! Petri nets as PNML: the standard's place/transition nets, and the dialects of PIPE, WoPeD, ProM,
//! TINA and TAPAAL.

mod labels;
mod left_out;
mod pages;
mod positions;
mod read;
mod write;

use slackline_base::{
    files::{Counts, Fault, whole, xml::XmlElement},
    items::Items,
};

use crate::Net;

/// The `tool` of the `toolspecific` elements that hold what the standard has no place for.
const TOOL: &str = "Slackline";

/// Whether a document is PNML.
pub fn recognises(root: &XmlElement) -> bool {
    root.name == "pnml"
}

fn first_net(root: &XmlElement) -> Result<&XmlElement, Fault> {
    let first = root.children_named("net").next();
    first.ok_or_else(|| root.fault("<pnml> holds no <net>. Export the net again"))
}

/// Reads the nets of a document, with notes on what was left out. `name` is the name of the file.
pub fn read(root: &XmlElement, name: &str) -> Result<(Items<Net>, Vec<String>), Fault> {
    let (mut nets, mut notes) = (Items::default(), Vec::new());
    first_net(root)?;
    for net in root.children_named("net") {
        nets.add(read::net(root, net, name, &mut notes)?);
    }
    Ok((nets, notes))
}

/// The document of a net, with notes on what other tools may get wrong. In a workflow net, the
/// transitions without a name are marked as silent.
pub fn write(mut net: Net, is_workflow_net: bool) -> (Vec<u8>, Vec<String>) {
    crate::diagram::place_missing(&mut net);
    (write::document(&net, is_workflow_net).into_bytes(), write::caveats(&net))
}

/// What `info` says of a document: its first net as it is drawn, with sub-processes folded.
pub fn counts(root: &XmlElement) -> Result<Counts, Fault> {
    let (first, nets) = (read::folded(first_net(root)?)?, root.children_named("net").count());
    Ok([sizes([&first]), whole([("nets", nets)])].concat())
}

/// What `info` says of a project's nets.
pub fn counts_of(nets: &Items<Net>) -> Counts {
    [sizes(nets.iter()), whole([("nets", nets.len())])].concat()
}

fn sizes<'a>(nets: impl IntoIterator<Item = &'a Net> + Clone) -> Counts {
    let sum = |size: fn(&Net) -> usize| nets.clone().into_iter().map(size).sum();
    whole([
        ("places", sum(|net| net.places.len())),
        ("transitions", sum(|net| net.transitions.len())),
        ("arcs", sum(|net| net.arcs.len())),
    ])
}

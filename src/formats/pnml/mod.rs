//! Petri nets as PNML: the standard's place/transition nets, and the dialects of PIPE, WoPeD, ProM,
//! TINA and TAPAAL.

mod labels;
mod left_out;
mod pages;
mod positions;
mod read;
mod write;

use super::{Counts, Fault, Opened, whole, xml::Element};
use crate::{
    petri::Net,
    project::{Model, Project},
};

/// The `tool` of the `toolspecific` elements that hold what the standard has no place for.
const TOOL: &str = "Slackline";

/// Whether a document is PNML.
pub(super) fn recognises(root: &Element) -> bool {
    root.name == "pnml"
}

fn first_net(root: &Element) -> Result<&Element, Fault> {
    let first = root.children_named("net").next();
    first.ok_or_else(|| root.fault("<pnml> holds no <net>. Export the net again"))
}

/// Reads a document. `name` is its file's.
pub(super) fn read(root: &Element, name: &str) -> Result<Opened, Fault> {
    let (mut project, mut notes) = (Project::default(), Vec::new());
    first_net(root)?;
    for net in root.children_named("net") {
        project.nets.add(read::net(root, net, name, &mut notes)?);
    }
    Ok(Opened { project, notes, imported: true })
}

/// The net of a model, and what it could not hold.
pub(super) fn write(model: Model) -> Result<(Vec<u8>, Vec<String>), Fault> {
    const UNTIMED: &str = "PNML holds the net only: no times, odds, pools, SQL or commands.";
    let (mut net, mut notes) = match model {
        Model::Net(net) => (net.clone(), Vec::new()),
        Model::Pipeline(pipeline) => (pipeline.to_net(), vec![UNTIMED.to_owned()]),
        Model::Workflow(workflow) => {
            let net = Net::of_workflow(workflow).map_err(|errors| {
                let first = errors.first().map_or("", |error| &error.message);
                Fault::new(format_args!("cannot hold a workflow that has an error. {first}"))
            })?;
            (net, vec![UNTIMED.to_owned()])
        }
        Model::Deployment(_) => {
            return Err(Fault::new("cannot hold a deployment. Use another ending, such as .ron"));
        }
    };
    crate::diagram::net::place_missing(&mut net);
    notes.extend(write::caveats(&net));
    Ok((write::document(&net, matches!(model, Model::Workflow(_))).into_bytes(), notes))
}

/// What `info` says of a document: its first net as it is drawn, with sub-processes folded.
pub(super) fn counts(root: &Element) -> Result<Counts, Fault> {
    let (first, nets) = (read::folded(first_net(root)?)?, root.children_named("net").count());
    Ok([sizes([&first]), whole([("nets", nets)])].concat())
}

/// What `info` says of a project's nets.
pub(super) fn counts_of(project: &Project) -> Counts {
    [sizes(project.nets.iter()), whole([("nets", project.nets.len())])].concat()
}

fn sizes<'a>(nets: impl IntoIterator<Item = &'a Net> + Clone) -> Counts {
    let sum = |size: fn(&Net) -> usize| nets.clone().into_iter().map(size).sum();
    whole([
        ("places", sum(|net| net.places.len())),
        ("transitions", sum(|net| net.transitions.len())),
        ("arcs", sum(|net| net.arcs.len())),
    ])
}

//! The project file, and the text that carries a copied fragment. Both are RON.

use ron::{Options, extensions::Extensions, ser::PrettyConfig};
use serde::{Serialize, de::DeserializeOwned};

use super::{Counts, Fault, migrate::migrate, pipelines, pnml, traces, whole};
use crate::{
    diagram,
    items::Items,
    project::{Fragment, Project},
    workflow::{Flow, Kind, Node, Pool, Workflow},
};

const FOREIGN: &str = "is no kind of model that Slackline reads. Open a Slackline project (.ron), BPMN, \
    PNML, a job table, a dbt, WfFormat or PSPLIB file, or traces. Prosimos JSON goes with a model, \
    as its parameters";

fn options() -> Options {
    Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    options().from_str(text).map_err(|error| {
        let at = error.span.end;
        let remedy = match error.code {
            ron::Error::Message(_) => "",
            ron::Error::ExpectedNamedStructLike("Project")
            | ron::Error::ExpectedDifferentStructName { expected: "Project", .. } => {
                return Fault::new(FOREIGN);
            }
            _ => ". Correct it there, or restore the file if it was cut short",
        };
        let place = format_args!("line {}, column {}", at.line, at.col);
        Fault::at(place, format_args!("{}{remedy}", error.code))
    })
}

/// `depth` is how many levels get a line for each of their parts.
fn print(value: &impl Serialize, depth: usize) -> Result<String, Fault> {
    let style = PrettyConfig::new().depth_limit(depth).new_line("\n");
    options().to_string_pretty(value, style).map_err(Fault::new)
}

/// Reads a project, and lays out the nodes that have no position.
pub fn read(text: &str) -> Result<Project, Fault> {
    let mut project: Project = parse(text)?;
    migrate(&mut project);
    resolve_mixed_units(&mut project);
    check(&project)?;
    project.workflows.update(|_| true, diagram::workflow::place_missing);
    project.repository.workflows_mut().for_each(diagram::workflow::place_missing);
    project.reserve_ids();
    project.nets.update(|_| true, diagram::net::place_missing);
    project.pipelines.update(|_| true, diagram::pipeline::place_missing);
    // What is laid out beside a node at the very edge lies past it, and would not open once saved.
    check(&project)?;
    Ok(project)
}

fn resolve_mixed_units(Project { calendars, workflows, repository, .. }: &mut Project) {
    let resolve = |Workflow { arrivals, .. }: &mut Workflow| {
        arrivals.resolve_mixed_units(arrivals.calendar.as_ref().and_then(|id| calendars.get(id)));
    };
    workflows.update(|_| true, resolve);
    repository.workflows_mut().for_each(resolve);
}

fn check(project: &Project) -> Result<(), Fault> {
    project.check().map_err(Fault::new)?;
    check_pools(&project.pools)?;
    let mut workflows = project.workflows.iter().chain(project.repository.workflows());
    workflows.try_for_each(|it| check_graph(&it.nodes, &it.flows))
}

/// Writes a project, with each pool, node, job and the like on a line of its own.
pub fn write(project: &Project) -> Result<String, Fault> {
    let Project {
        format: _,
        calendars,
        pools,
        workflows,
        repository,
        nets,
        pipelines,
        deployments,
        scenarios,
        subscriptions,
        last_ids,
    } = project.clone();
    // Such items lie at different depths, so each part is printed as a project of its own.
    let none = Project::default;
    let parts = [
        (2, Project { calendars, pools, ..none() }),
        (4, Project { workflows, nets, pipelines, deployments, ..none() }),
        (2, Project { scenarios, ..none() }),
        (3, Project { subscriptions, ..none() }),
        (8, Project { repository, ..none() }),
        (1, Project { last_ids, ..none() }),
    ];
    let empty = print(&none(), 1)?;
    let head = empty.trim_end_matches(')');
    let mut text = head.to_owned();
    for (depth, part) in parts {
        text += print(&part, depth)?.trim_start_matches(head).trim_end_matches(')');
    }
    Ok(text + ")\n")
}

/// Reads what [`write_fragment`] wrote.
pub fn read_fragment(text: &str) -> Result<Fragment, Fault> {
    let fragment: Fragment = parse(text)?;
    check_pools(&fragment.pools)?;
    check_graph(&fragment.nodes, &fragment.flows)?;
    Ok(fragment)
}

/// The text of a fragment, for the clipboard.
pub fn write_fragment(fragment: &Fragment) -> Result<String, Fault> {
    print(fragment, 2)
}

fn check_pools(pools: &Items<Pool>) -> Result<(), Fault> {
    pools.iter().find(|pool| !pool.is_in_range()).map_or(Ok(()), |pool| {
        let limits = "a pool has at most 1,000,000 servers and a cost of 0 or more. Correct it";
        Err(Fault::at(format_args!("pool \"{}\"", pool.id), limits))
    })
}

/// Refuses what cannot even be drawn. All other problems show on the canvas.
pub(super) fn check_graph(nodes: &Items<Node>, flows: &Items<Flow>) -> Result<(), Fault> {
    const OFF_CANVAS: &str = "a position or size is out of range. Correct it, or leave it out";
    if nodes.len().max(flows.len() / 4) > Workflow::MAX_NODES {
        return Err(Fault::new(
            "a workflow is over the limit of 100,000 nodes or 400,000 flows. Split it",
        ));
    }
    if let Some(node) = nodes.iter().find(|node| !node.is_in_range()) {
        return Err(Fault::at(format_args!("node \"{}\"", node.id), OFF_CANVAS));
    }
    for node in nodes.iter() {
        let around = std::iter::successors(Some(Some(node)), |node| {
            Some(nodes.get((*node)?.within.as_ref()?))
        });
        let sound = |(depth, scope): (usize, Option<&Node>)| {
            depth <= Workflow::MAX_DEPTH && scope.is_some_and(|it| it.kind.is_scope())
        };
        if !around.enumerate().skip(1).all(sound) {
            let fault = "`within` must name a sub-process or a process, at most 100 deep and never itself. Correct it";
            return Err(Fault::at(format_args!("node \"{}\"", node.id), fault));
        }
    }
    for flow in flows.iter() {
        let place = format_args!("flow from \"{}\" to \"{}\"", flow.from, flow.to);
        if let Some(end) = [&flow.from, &flow.to].into_iter().find(|end| !nodes.contains(end)) {
            return Err(Fault::at(
                place,
                format_args!("no node has the id \"{end}\". Correct the id, or add the node"),
            ));
        } else if !flow
            .route
            .iter()
            .copied()
            .chain(flow.label_at.map(|it| it.to_pos2()))
            .all(Node::is_on_canvas)
        {
            return Err(Fault::at(place, OFF_CANVAS));
        }
    }
    Ok(())
}

/// The same counts as for a BPMN file, and those of the project's own parts.
pub(super) fn counts(project: &Project) -> Counts {
    let nodes = |pick: fn(&Kind) -> bool| {
        project.workflows.iter().flat_map(|it| it.nodes.iter()).filter(|it| pick(&it.kind)).count()
    };
    let workflows = whole([
        ("tasks", nodes(|kind| matches!(kind, Kind::Activity(_)))),
        ("gateways", nodes(|kind| kind.is_gateway())),
        ("events", nodes(|kind| kind.is_step() && !kind.is_host() && !kind.is_gateway())),
        (
            "sequence_flows",
            project.workflows.iter().map(|workflow| workflow.sequence_flows().count()).sum(),
        ),
        ("subprocesses", nodes(|kind| *kind == Kind::SubProcess)),
        ("workflows", project.workflows.len()),
        ("pools", project.pools.len()),
    ]);
    let [watches, subscribers] =
        [project.subscriptions.watches.len(), project.subscriptions.subscribers.len()];
    let kinds = [
        (project.workflows.len(), workflows),
        (watches + subscribers, whole([("subscriptions", subscribers), ("watches", watches)])),
        (project.nets.len(), pnml::counts_of(project)),
        (project.pipelines.len(), pipelines::counts_of(project)),
        (project.deployments.len(), traces::counts_of(project)),
    ];
    kinds.into_iter().filter(|(models, _)| *models > 0).flat_map(|(_, counts)| counts).collect()
}

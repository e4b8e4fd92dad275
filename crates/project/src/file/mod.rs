//! The project file, and the text that carries a copied fragment. Both are RON.

pub mod comments;
mod migrate;

use migrate::migrate;
use ron::{Options, extensions::Extensions, ser::PrettyConfig};
use serde::{Serialize, de::DeserializeOwned};
use slackline_base::{
    files::{Counts, Fault, whole},
    items::Items,
};
use slackline_petri::pnml;
use slackline_simulation::Pool;
use slackline_workflow::{Kind, Workflow, check_graph, diagram::place_missing};

use crate::{Fragment, Project};

const FOREIGN: &str = "is no kind of model that Slackline reads. Open a Slackline project (.ron), BPMN, \
    PNML, a job table, a dbt, WfFormat or PSPLIB file, or traces. Prosimos JSON goes with a model, \
    as its parameters";

/// A project that was read from a file.
#[derive(Clone, Debug)]
pub struct Opened {
    /// The project. Every node has a position.
    pub project: Project,
    /// What the file held that the project does not.
    pub notes: Vec<String>,
    /// Whether the file is another product's, which saving must not overwrite.
    pub imported: bool,
}

impl Opened {
    /// A project that was imported from another product's file.
    pub fn imported(project: impl Into<Project>, notes: Vec<String>) -> Self {
        Self { project: project.into(), notes, imported: true }
    }
}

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

/// Writes a value as RON. What is nested more than `depth` deep stays on one line.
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
    project.workflows.update(|_| true, place_missing);
    project.repository.workflows_mut().for_each(place_missing);
    project.reserve_ids();
    project.nets.update(|_| true, slackline_petri::diagram::place_missing);
    project.pipelines.update(|_| true, slackline_pipeline::diagram::place_missing);
    // The layout may have put a node past the edge of the canvas. Saved so, the file would not open.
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
    let Some(pool) = pools.iter().find(|pool| !pool.is_in_range()) else { return Ok(()) };
    let limits = "a pool has at most 1,000,000 servers and a cost of 0 or more. Correct it";
    Err(Fault::at(format_args!("pool \"{}\"", pool.id), limits))
}

/// How many things of each kind a project holds. Workflows are counted as a BPMN file is.
pub fn counts(project: &Project) -> Counts {
    let nodes = |pick: fn(&Kind) -> bool| {
        project.workflows.iter().flat_map(|it| it.nodes.iter()).filter(|it| pick(&it.kind)).count()
    };
    let workflows = whole([
        ("tasks", nodes(|kind| matches!(kind, Kind::Activity(_)))),
        ("gateways", nodes(|kind| kind.is_gateway())),
        ("events", nodes(|kind| kind.is_step() && !kind.is_host() && !kind.is_gateway())),
        ("sequence_flows", project.workflows.iter().flat_map(Workflow::sequence_flows).count()),
        ("subprocesses", nodes(|kind| *kind == Kind::SubProcess)),
        ("workflows", project.workflows.len()),
        ("pools", project.pools.len()),
    ]);
    let [watches, subscribers] =
        [project.subscriptions.watches.len(), project.subscriptions.subscribers.len()];
    let kinds = [
        (project.workflows.len(), workflows),
        (watches + subscribers, whole([("subscriptions", subscribers), ("watches", watches)])),
        (project.nets.len(), pnml::counts_of(&project.nets)),
        (project.pipelines.len(), slackline_pipeline::import::counts_of(&project.pipelines)),
        (project.deployments.len(), slackline_traces::import::counts_of(&project.deployments)),
    ];
    kinds.into_iter().filter(|(models, _)| *models > 0).flat_map(|(_, counts)| counts).collect()
}

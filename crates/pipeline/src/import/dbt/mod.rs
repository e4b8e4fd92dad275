//! dbt's `manifest.json` with the `run_results.json` beside it. Either may be the file opened.
//!
//! Invariant: a duration comes only from a command that ran the node, never from one that compiled it.

mod caveats;
mod run;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
};

use fixedbitset::FixedBitSet;
use serde_json::Value;
use slackline_base::{
    files::{
        Fault, FileError,
        input::Input,
        json::{self, Json},
    },
    items::Id,
    random::Distribution,
    units::Seconds,
};

use self::run::DbtRun;
use super::{Imported, listed, recorded};
use crate::{DataTable, Job, Pipeline, Resource, Tokens};

/// The search for gates keeps a bit for pairs of nodes.
const MAX_NODES: usize = 100_000;
const THREADS: &str = "threads";
/// What dbt takes where a profile does not say.
const USUAL_THREADS: Tokens = 4;

/// Reads a pair of files, if `root` is the content of one of them.
pub fn read(path: &Path, root: &Json) -> Result<Option<Imported>, FileError> {
    let schema = root.value["metadata"]["dbt_schema_version"].as_str().unwrap_or_default();
    let (manifest, results) =
        (path.with_file_name("manifest.json"), path.with_file_name("run_results.json"));
    let run_in = |root: &Json, path: &Path| DbtRun::read(root).map_err(|fault| fault.in_file(path));
    let import = |root: &Json, path: &Path, run: Option<DbtRun>| {
        import(root, run).map(Some).map_err(|fault| fault.in_file(path))
    };
    if schema.contains("/manifest/") {
        let run = results.exists().then(|| run_in(&Json::root(&load(&results)?), &results));
        import(root, path, run.transpose()?)
    } else if schema.contains("/run-results/") {
        import(&Json::root(&load(&manifest)?), &manifest, Some(run_in(root, path)?))
    } else {
        Ok(None)
    }
}

fn load(path: &Path) -> Result<Value, FileError> {
    let input = Input::read(path)?;
    input.blame(input.text().and_then(|text| json::parse(&text)))
}

#[derive(Clone, Copy, PartialEq)]
enum DbtKind {
    /// Makes a table.
    Model,
    Test,
    Source,
    /// Becomes no job. The nodes that depend on it depend on its parents instead.
    Absent,
    /// The same, but a whole run would have made its table.
    Unselected,
}

impl DbtKind {
    /// A node that a whole run needs is a job even if this run has no time for it.
    fn of(id: &str, node: &Json, run: Option<&DbtRun>) -> Self {
        let resource_type = node.value["resource_type"].as_str().unwrap_or_default();
        let kind = match resource_type {
            "source" => return Self::Source,
            "operation" | "analysis" => return Self::Absent,
            _ if node.value["config"]["materialized"] == "ephemeral" => return Self::Absent,
            _ if node.value["config"]["enabled"] == false => return Self::Absent,
            "test" => Self::Test,
            _ => Self::Model,
        };
        match run {
            None => kind,
            Some(run) if run.results.contains_key(id) => kind,
            Some(run) if !run.needs(resource_type) => Self::Absent,
            Some(run) if !run.is_selection() => kind,
            Some(_) if kind == Self::Test => Self::Absent,
            Some(_) => Self::Unselected,
        }
    }

    fn is_absent(self) -> bool {
        matches!(self, Self::Absent | Self::Unselected)
    }
}

/// A node or source of the manifest.
struct DbtNode {
    id: Id,
    name: String,
    kind: DbtKind,
    is_incremental: bool,
    parents: Vec<usize>,
}

fn nodes(manifest: &Json, run: Option<&DbtRun>) -> Result<Vec<DbtNode>, Fault> {
    let mut entries = manifest.get("nodes")?.entries("unique_id")?;
    for section in ["functions", "sources"].into_iter().filter_map(|key| manifest.optional(key)) {
        entries.extend(section.entries("unique_id")?);
    }
    if entries.len() > MAX_NODES {
        return Err(Fault::new("is over the limit of 100,000 nodes. Split the project"));
    }
    let numbers: HashMap<&str, usize> = entries.iter().map(|(id, _)| &**id).zip(0..).collect();
    let node = |(id, json): &(String, Json)| {
        let kind = DbtKind::of(id, json, run);
        let is_incremental = json.value["config"]["materialized"] == "incremental";
        let named = json.optional("depends_on").map(|it| listed(&it, "nodes")).transpose()?;
        let mut parents: Vec<usize> = (named.iter().flatten())
            .filter_map(|parent| numbers.get(parent.value.as_str()?).copied())
            .collect();
        parents.sort_unstable();
        parents.dedup();
        let name = ["source_name", "name"].map(|key| json.value[key].as_str());
        let name = name.into_iter().flatten().collect::<Vec<_>>().join(".");
        Ok(DbtNode { id: id.into(), name, kind, is_incremental, parents })
    };
    entries.iter().map(node).collect()
}

/// The nodes that `links` lead to from `start`, going on only through those that `passes` accepts.
fn reached<'a>(
    start: usize,
    links: impl Fn(usize) -> &'a [usize],
    passes: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let (mut open, mut seen, mut found) = (vec![start], foldhash::HashSet::default(), Vec::new());
    while let Some(node) = open.pop() {
        for &next in links(node).iter().filter(|&&next| seen.insert(next)) {
            found.push(next);
            if passes(next) {
                open.push(next);
            }
        }
    }
    found
}

/// For each node, the tests that `dbt build` makes it wait for: those whose parents all lie among
/// its ancestors. A test that already holds up one of its inputs is not repeated.
fn gates(nodes: &[DbtNode], inputs: &[Vec<usize>]) -> Vec<Vec<Id>> {
    let mut children = vec![Vec::new(); nodes.len()];
    let mut tests: BTreeMap<&[usize], Vec<Id>> = BTreeMap::new();
    for (number, node) in nodes.iter().enumerate() {
        match node.kind {
            DbtKind::Test => tests.entry(&node.parents).or_default().push(node.id.clone()),
            _ => node.parents.iter().for_each(|&parent| children[parent].push(number)),
        }
    }
    let mut gates = vec![Vec::new(); nodes.len()];
    let mut known: HashMap<(usize, bool), FixedBitSet> = HashMap::new();
    for (parents, tests) in tests {
        // Below a single parent, the first jobs are all that need a gate.
        let is_shared = parents.len() > 1;
        let passes = |it: usize| is_shared || nodes[it].kind.is_absent();
        let below = parents.iter().map(|&parent| {
            let search = || reached(parent, |it| &children[it], passes).into_iter().collect();
            known.entry((parent, is_shared)).or_insert_with(search).clone()
        });
        let below = below.reduce(|a, b| &a & &b).unwrap_or_default();
        for node in below.ones().filter(|&it| !inputs[it].iter().any(|&it| below.contains(it))) {
            gates[node].extend_from_slice(&tests);
        }
    }
    gates
}

/// The seconds that each model's unit tests took. dbt runs them on the model's thread, just before
/// the model, so they count as a part of its job.
fn unit_test_times<'a>(manifest: &Json<'a>, run: Option<&DbtRun>) -> HashMap<&'a str, f64> {
    let mut times = HashMap::new();
    for (id, test) in manifest.value["unit_tests"].as_object().into_iter().flatten() {
        let model = test["depends_on"]["nodes"][0].as_str();
        if let (Some(model), Some(time)) = (model, run.and_then(|run| run.time(id))) {
            *times.entry(model).or_default() += time.0;
        }
    }
    times
}

fn import(manifest: &Json, run: Option<DbtRun>) -> Result<Imported, Fault> {
    let nodes = nodes(manifest, run.as_ref())?;
    let is_absent = |node: usize| nodes[node].kind.is_absent();
    let inputs_of = |node| {
        if is_absent(node) {
            return Vec::new();
        }
        let mut inputs = reached(node, |it| &nodes[it].parents, is_absent);
        inputs.retain(|&it| !is_absent(it));
        inputs
    };
    let inputs: Vec<Vec<usize>> = (0..nodes.len()).map(inputs_of).collect();
    let gates = match &run {
        Some(run) if run.command == "build" => gates(&nodes, &inputs),
        _ => vec![Vec::new(); nodes.len()],
    };
    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    for node in nodes.iter().filter(|node| !node.kind.is_absent()) {
        *namesakes.entry(&node.name).or_default() += 1;
    }
    let name =
        |node: &DbtNode| if namesakes[&*node.name] > 1 { String::new() } else { node.name.clone() };

    let project = manifest.value["metadata"]["project_name"].as_str().unwrap_or("dbt");
    let mut pipeline = Pipeline { name: project.to_owned(), ..Pipeline::default() };
    let unit_tests = unit_test_times(manifest, run.as_ref());
    let mut threads = HashSet::new();
    for ((node, inputs), gates) in nodes.iter().zip(&inputs).zip(gates) {
        if !matches!(node.kind, DbtKind::Model | DbtKind::Test) {
            continue;
        }
        let made = (node.kind == DbtKind::Model).then_some(node);
        for it in inputs.iter().map(|&input| &nodes[input]).chain(made) {
            let (id, source) = (it.id.clone(), it.kind != DbtKind::Model);
            pipeline.tables.put(DataTable { id, name: name(it), source, at: None });
        }
        let result = run.as_ref().and_then(|run| run.results.get(node.id.as_str()));
        let time = result.and_then(|result| result.time);
        if time.is_some() {
            threads.extend(result.and_then(|result| result.thread.as_deref()));
        }
        let testing = unit_tests.get(node.id.as_str()).copied().unwrap_or(0.0);
        pipeline.jobs.put(Job {
            id: node.id.clone(),
            name: name(node),
            duration: time.map(|time| Distribution::Fixed(Seconds(time.0 + testing))),
            needs: [(THREADS.into(), 1)].into(),
            reads: inputs.iter().map(|&input| nodes[input].id.clone()).collect(),
            writes: made.iter().map(|it| it.id.clone()).collect(),
            gates,
            ..Job::default()
        });
    }
    if pipeline.jobs.is_empty() {
        return Err(Fault::new("has no model, or none that the run selected. Run dbt build first"));
    }
    let stated = run.as_ref().and_then(|run| run.threads).unwrap_or(threads.len() as u64);
    let capacity = Tokens::try_from(stated).ok().filter(|&it| it > 0).unwrap_or(USUAL_THREADS);
    pipeline.resources.put(Resource::named(THREADS, capacity));
    if let Some(run) = &run {
        pipeline.doubts = caveats::doubts(manifest, &nodes, run);
        if let Some(length) = run.length {
            let remedy = "dbt starts models in an order of its own and also runs hooks, so go by the recorded time.";
            recorded::compare(&mut pipeline, length, remedy);
        }
    }
    let notes = caveats::notes(manifest, run.as_ref(), &pipeline);
    Ok((pipeline, notes))
}

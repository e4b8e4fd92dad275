//! dbt's `manifest.json` with the `run_results.json` beside it. Either may be the file opened.
//!
//! Invariant: a duration comes only from a command that ran the node, never from one that compiled it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
};

use fixedbitset::FixedBitSet;
use serde_json::Value;

use super::{Imported, duration, listed};
use crate::{
    formats::{
        Fault, FileError, Input,
        json::{self, Json},
    },
    items::Id,
    pipeline::{Job, Pipeline, Resource, Table, Tokens},
    random::Distribution,
    units::{Seconds, count},
};

/// The commands whose results hold run times.
const RUNNING: [&str; 6] = ["run", "build", "test", "seed", "snapshot", "retry"];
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
    let run_in = |root: &Json, path: &Path| Run::read(root).map_err(|fault| fault.in_file(path));
    let import = |root: &Json, path: &Path, run: Option<Run>| {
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

/// What `run_results.json` says.
struct Run {
    command: String,
    invocation: Value,
    /// Whether the nodes really ran, on all their rows.
    is_real: bool,
    /// The time and the thread of each node that succeeded.
    succeeded: HashMap<String, (Seconds, Value)>,
    unsuccessful: usize,
    threads: Option<u64>,
}

impl Run {
    fn read(root: &Json) -> Result<Self, Fault> {
        let args = &root.value["args"];
        let command = args["which"].as_str().unwrap_or("an unknown command").to_owned();
        let mut run = Self {
            is_real: RUNNING.contains(&command.as_str()) && args["empty"] != true,
            command,
            invocation: root.value["metadata"]["invocation_id"].clone(),
            succeeded: HashMap::new(),
            unsuccessful: 0,
            threads: args["threads"].as_u64(),
        };
        for (id, result) in root.get("results")?.entries("unique_id")? {
            if matches!(result.value["status"].as_str(), Some("success" | "pass" | "warn")) {
                let time = duration(&result.get("execution_time")?)?;
                run.succeeded.insert(id, (time, result.value["thread_id"].clone()));
            } else {
                run.unsuccessful += 1;
            }
        }
        Ok(run)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Makes a table.
    Model,
    Test,
    Source,
    /// Is no job, and passes its dependencies through.
    Absent,
}

/// A node or source of the manifest.
struct Node {
    id: Id,
    name: String,
    kind: Kind,
    parents: Vec<usize>,
}

fn nodes(manifest: &Json, run: Option<&Run>) -> Result<Vec<Node>, Fault> {
    let mut entries = manifest.get("nodes")?.entries("unique_id")?;
    if let Some(sources) = manifest.optional("sources") {
        entries.extend(sources.entries("unique_id")?);
    }
    if entries.len() > MAX_NODES {
        return Err(Fault::new("is over the limit of 100,000 nodes. Split the project"));
    }
    let numbers: HashMap<&str, usize> = entries.iter().map(|(id, _)| &**id).zip(0..).collect();
    let node = |(id, json): &(String, Json)| {
        let ran = run.is_none_or(|run| run.succeeded.contains_key(id));
        let kind = match json.value["resource_type"].as_str() {
            Some("source") => Kind::Source,
            _ if !ran || json.value["config"]["materialized"] == "ephemeral" => Kind::Absent,
            Some("test") => Kind::Test,
            Some("operation" | "analysis") => Kind::Absent,
            _ => Kind::Model,
        };
        let named = json.optional("depends_on").map(|it| listed(&it, "nodes")).transpose()?;
        let mut parents: Vec<usize> = (named.iter().flatten())
            .filter_map(|parent| numbers.get(parent.value.as_str()?).copied())
            .collect();
        parents.sort_unstable();
        parents.dedup();
        let name = ["source_name", "name"].map(|key| json.value[key].as_str());
        let name = name.into_iter().flatten().collect::<Vec<_>>().join(".");
        Ok(Node { id: id.into(), name, kind, parents })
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
            open.extend(passes(next).then_some(next));
        }
    }
    found
}

/// For each node, the tests that `dbt build` makes it wait for: those whose parents all lie among
/// its ancestors. A test that already holds up one of its inputs is not repeated.
fn gates(nodes: &[Node], inputs: &[Vec<usize>]) -> Vec<Vec<Id>> {
    let mut children = vec![Vec::new(); nodes.len()];
    let mut tests: BTreeMap<&[usize], Vec<Id>> = BTreeMap::new();
    for (number, node) in nodes.iter().enumerate() {
        match node.kind {
            Kind::Test => tests.entry(&node.parents).or_default().push(node.id.clone()),
            _ => node.parents.iter().for_each(|&parent| children[parent].push(number)),
        }
    }
    let mut gates = vec![Vec::new(); nodes.len()];
    let mut known: HashMap<(usize, bool), FixedBitSet> = HashMap::new();
    for (parents, tests) in tests {
        // Below a single parent, the first jobs are all that need a gate.
        let is_shared = parents.len() > 1;
        let passes = |it: usize| is_shared || nodes[it].kind == Kind::Absent;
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

fn import(manifest: &Json, run: Option<Run>) -> Result<Imported, Fault> {
    let nodes = nodes(manifest, run.as_ref())?;
    let is_absent = |node: usize| nodes[node].kind == Kind::Absent;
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
    for node in nodes.iter().filter(|node| node.kind != Kind::Absent) {
        *namesakes.entry(&node.name).or_default() += 1;
    }
    let name =
        |node: &Node| if namesakes[&*node.name] > 1 { String::new() } else { node.name.clone() };

    let project = manifest.value["metadata"]["project_name"].as_str().unwrap_or("dbt");
    let mut pipeline = Pipeline { name: project.to_owned(), ..Pipeline::default() };
    let real = run.as_ref().filter(|run| run.is_real);
    let mut threads = HashSet::new();
    for ((node, inputs), gates) in nodes.iter().zip(&inputs).zip(gates) {
        if !matches!(node.kind, Kind::Model | Kind::Test) {
            continue;
        }
        let made = (node.kind == Kind::Model).then_some(node);
        for it in inputs.iter().map(|&input| &nodes[input]).chain(made) {
            let (id, source) = (it.id.clone(), it.kind != Kind::Model);
            pipeline.tables.put(Table { id, name: name(it), source, at: None });
        }
        let result = real.and_then(|run| run.succeeded.get(node.id.as_str()));
        threads.extend(result.and_then(|(_, thread)| thread.as_str()));
        pipeline.jobs.put(Job {
            id: node.id.clone(),
            name: name(node),
            duration: result.map(|&(time, _)| Distribution::Fixed(time)),
            needs: [(THREADS.into(), 1)].into(),
            reads: inputs.iter().map(|&input| nodes[input].id.clone()).collect(),
            writes: made.iter().map(|it| it.id.clone()).collect(),
            gates,
            ..Job::default()
        });
    }
    if pipeline.jobs.is_empty() {
        return Err(Fault::new(
            "has no node that succeeded in run_results.json. Run dbt build first",
        ));
    }
    let stated = run.as_ref().and_then(|run| run.threads).unwrap_or(threads.len() as u64);
    let capacity = Tokens::try_from(stated).ok().filter(|&it| it > 0).unwrap_or(USUAL_THREADS);
    pipeline.resources.put(Resource::named(THREADS, capacity));
    let notes = notes(manifest, run.as_ref(), pipeline.jobs.len());
    Ok((pipeline, notes))
}

fn notes(manifest: &Json, run: Option<&Run>, jobs: usize) -> Vec<String> {
    const REMEDY: &str = "so the jobs have no durations. Run dbt build, and open the file again.";
    let mut notes = vec!["The SQL was left out: only dbt can run its models.".to_owned()];
    let Some(run) = run else {
        notes.push(format!("There is no run_results.json beside the manifest, {REMEDY}"));
        return notes;
    };
    let (command, others) = (&run.command, run.succeeded.len().saturating_sub(jobs));
    if !run.is_real {
        notes.push(format!(
            "run_results.json comes from \"{command}\" and holds compile times, not run times, {REMEDY}"
        ));
    }
    if run.invocation != manifest.value["metadata"]["invocation_id"] {
        notes.push("The manifest and the results come from different invocations of dbt.".into());
    }
    if run.unsuccessful > 0 {
        let nodes = count(run.unsuccessful, "node");
        notes.push(format!("Left out {nodes} that failed or did not run."));
    }
    if others > 0 {
        let results = count(others, "result");
        notes.push(format!("Left out {results} of hooks, unit tests or unknown nodes."));
    }
    notes
}

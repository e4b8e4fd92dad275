//! `load`: which node and object carry the load, and what to move.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use slackline_base::{
    items::alike,
    progress::Progress,
    units::{Seconds, parse_number},
};
use slackline_project::Project;
use slackline_subscriptions::Alert;
use slackline_traces::{
    answer::{LoadAnswer, LoadTable},
    import::{Traces, name_of},
    load::{
        CopyLoad, Deployment, HostIndex, LoadAdvice, MoveKind, MovePlan, Object, ObjectMove,
        Remedy, Timeline, Traced, Weights, Workload,
    },
};

use super::{
    printout::{Failure, Printout, tell},
    waiting::with_progress,
    watches::Guard,
};
use crate::formats::{self, Output};

/// The most rows of a table in the text. JSON has them all.
const ROWS: usize = 15;

#[derive(Debug, clap::Args)]
pub struct LoadCommand {
    /// Files or folders of OTLP, Jaeger or Zipkin traces, or one project with a deployment
    #[arg(required = true, value_name = "TRACES")]
    files: Vec<PathBuf>,
    /// Which deployment of a project [default: the first]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Count only the traces that began this long after the first, or later
    #[arg(long, value_name = "TIME")]
    from: Option<Seconds>,
    /// Count only the traces that began before this time after the first
    #[arg(long, value_name = "TIME")]
    to: Option<Seconds>,
    #[command(flatten)]
    options: LoadOptions,
}

// What `load` and `monitor` are asked about a deployment.
#[derive(Debug, clap::Args)]
pub struct LoadOptions {
    /// Use the paper's own definitions: processing time in place of self time, and its scales
    #[arg(long)]
    as_published: bool,
    /// The weights of requests, replies and time [default: 1,2,3]
    #[arg(long, value_name = "L,R,T", value_parser = parse_weights)]
    weights: Option<Weights>,
    /// An object or service that advice and the plan must leave alone. May be repeated
    #[arg(long, value_name = "NAME")]
    pin: Vec<String>,
    /// The most moves in the plan
    #[arg(long, value_name = "N", default_value_t = MovePlan::USUAL_MOVES as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=MovePlan::MAX_MOVES as i64))]
    moves: u8,
    /// Also save the deployment as a project
    #[arg(short, long, value_name = "OUT.ron")]
    out: Option<PathBuf>,
    /// Add to that project a workflow made from the traces of an operation, as NAME or "SERVICE NAME"
    #[arg(long, value_name = "OPERATION", requires = "out")]
    workflow_of: Option<String>,
    #[command(flatten)]
    guard: Guard,
}

fn parse_weights(text: &str) -> Result<Weights, &'static str> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(parse_number).collect();
    let weights = match numbers.as_deref() {
        Ok(&[requests, replies, time]) => Some(Weights { requests, replies, time }),
        _ => None,
    };
    weights.filter(Weights::is_in_range).ok_or("write three numbers from 0 to 1000, like 1,2,3")
}

impl LoadCommand {
    pub fn run(self) -> Result<Printout, Failure> {
        let (mut project, notes) = match &self.files[..] {
            [file] if Output::for_path(file) == Ok(Output::Project) => {
                (formats::open(file, None)?.project, Vec::new())
            }
            _ => self.read_traces()?,
        };
        let named = |it: &&Deployment| {
            let is_named = |name: &String| it.id.as_str() == name || alike(&it.label(), name);
            self.model.as_ref().is_none_or(is_named)
        };
        let Some(deployment) = project.deployments.iter().find(named).cloned() else {
            let name = self.model.map(|name| format!(" \"{name}\"")).unwrap_or_default();
            let file = self.files[0].display();
            return Err(Failure::input(format_args!(
                "{file}: holds no deployment{name}. Choose another, or traces."
            )));
        };
        let deployment = self.narrow(deployment)?;
        let file = self.files.first().map(PathBuf::as_path);
        self.options.answer(&mut project, file, deployment, notes)
    }

    fn read_traces(&self) -> Result<(Project, Vec<String>), Failure> {
        let read = |progress: &Progress| {
            Traces::read(&self.files, progress)
                .map_err(|error| progress.check().map_or(Failure::interrupted(), |()| error.into()))
        };
        let traces = with_progress("Reading", read)?;
        Ok((traces.deployment(&name_of(&self.files[0])).into(), traces.notes))
    }

    /// Measures the stretch between `--from` and `--to`.
    fn narrow(&self, mut deployment: Deployment) -> Result<Deployment, Failure> {
        if self.from.or(self.to).is_none() {
            return Ok(deployment);
        }
        let Some(Traced { recording, .. }) = deployment.traced.clone() else {
            return Err(Failure::input(
                "--from and --to need traces. A project keeps only their sums.",
            ));
        };
        let ends @ [from, to] = [self.from.unwrap_or_default(), self.to.unwrap_or(Seconds::MAX)];
        let range = Timeline::of(&recording, &deployment).range(ends);
        deployment.remeasure(Traced { recording, range: Some(range) }.measure());
        if from >= to || deployment.objects.is_empty() {
            return Err(Failure::input("No trace began between --from and --to. Widen the range."));
        }
        Ok(deployment)
    }
}

impl LoadOptions {
    /// Answers for a deployment. `--out` saves it in `project`, which was read from `file`.
    pub fn answer(
        &self,
        project: &mut Project,
        file: Option<&Path>,
        mut deployment: Deployment,
        mut notes: Vec<String>,
    ) -> Result<Printout, Failure> {
        self.score(&mut deployment);
        self.pin(&mut deployment);
        let answer = LoadAnswer::of(deployment, self.moves.into(), &Progress::default(), |_| ())
            .or(Err(Failure::interrupted()))?;
        let deployment = &answer.deployment;
        notes.extend(answer.notes());
        if let Some(operation) = &self.workflow_of {
            notes.extend(add_workflow(project, deployment, operation)?);
        }
        if let Some(path) = &self.out {
            project.deployments.put(deployment.clone());
            formats::save(path, project, file)?;
        }
        notes.iter().for_each(|note| tell("note", note));
        let mut printout = Printout::new(json_of(&answer, &notes));
        describe(&answer, &mut printout);
        printout.add_verdict(None, &deployment.doubts());
        Ok(self.guard.judge(printout, &project.subscriptions, answer.readings()))
    }

    /// The alerts of the watches on the command line. `deployment` is called only if there are watches.
    pub fn alerts(&self, deployment: impl FnOnce() -> Deployment) -> Vec<Alert> {
        self.guard.alerts(|| {
            let mut deployment = deployment();
            self.score(&mut deployment);
            LoadAnswer::without_plan(deployment).readings()
        })
    }

    fn score(&self, deployment: &mut Deployment) {
        deployment.scoring.as_published |= self.as_published;
        deployment.scoring.weights = self.weights.unwrap_or(deployment.scoring.weights);
    }

    fn pin(&self, deployment: &mut Deployment) {
        for name in &self.pin {
            let named = |it: &Object| [it.label(), it.service()].iter().any(|it| alike(it, name));
            if !deployment.objects.iter().any(named) {
                let text =
                    format!("No object or service is called \"{name}\", so --pin has no effect.");
                tell("warning", text);
            }
            deployment.objects.update(named, |object| object.pinned = true);
        }
    }
}

fn add_workflow(
    project: &mut Project,
    deployment: &Deployment,
    wanted: &str,
) -> Result<Vec<String>, Failure> {
    let Some(traced) = &deployment.traced else {
        return Err(Failure::input("--workflow-of needs traces. A project keeps only their sums."));
    };
    let entries = deployment.entries();
    let named = |(service, name): &&(String, String)| {
        name == wanted || format!("{service} {name}") == wanted
    };
    let Some((service, name)) = entries.iter().find(named) else {
        let known: Vec<String> =
            entries.iter().take(5).map(|(service, name)| format!("\"{service} {name}\"")).collect();
        return Err(Failure::input(format_args!(
            "No operation is called \"{wanted}\". The busiest are {}.",
            known.join(", ")
        )));
    };
    let mut made = traced.model(service, name, &project.pools).map_err(Failure::input)?;
    slackline_workflow::diagram::place_missing(&mut made.workflow);
    made.pools.iter().for_each(|pool| project.pools.put(pool.clone()));
    project.workflows.add(made.workflow);
    Ok(made.notes)
}

/// A count is written as a whole number where it is one.
fn amount(count: f64) -> Value {
    if count.fract() == 0.0 { json!(count as u64) } else { json!(count) }
}

fn with_usage(mut entry: Value, usage: Workload) -> Value {
    (entry["replies"], entry["requests"]) = (amount(usage.replies), amount(usage.requests));
    (entry["processing_s"], entry["self_s"]) = (json!(usage.processing), json!(usage.self_time));
    entry
}

fn json_of(LoadAnswer { deployment, assessment, plan }: &LoadAnswer, notes: &[String]) -> Value {
    let (loads, node) = (&assessment.loads, |node: HostIndex| deployment.nodes[node].label());
    let name = |id| deployment.objects.get(id).map(|object| object.label());
    let (hosted, external): (Vec<&CopyLoad>, Vec<_>) =
        loads.copies.iter().partition(|copy| copy.node.is_some());
    let objects = hosted.into_iter().map(|copy| {
        let object = &deployment.objects[copy.object];
        let entry = json!({ "name": object.label(), "service": object.service(), "node": copy.node.map(node), "load": copy.load });
        with_usage(entry, copy.usage)
    });
    let external = external.into_iter().map(|it| {
        json!({ "name": deployment.objects[it.object].label(), "calls": amount(it.usage.replies), "wait_s": it.usage.self_time })
    });
    let nodes = deployment.nodes.iter().zip(&loads.nodes).map(|(node, it)| {
        let entry = json!({ "name": node.label(), "load": it.load, "assumed": node.assumed, "objects": amount(it.usage.objects) });
        with_usage(entry, it.usage)
    });
    let links = loads.links.iter().map(|it| {
        json!({
            "from": node(it.ends[0]),
            "to": node(it.ends[1]),
            "requests": amount(it.requests),
            "mean_propagation_s": it.propagation.map(|it| it.0),
            "propagation_s": it.total_propagation.0,
            "load": it.load,
        })
    });
    let calls = deployment.calls.iter().map(|it| {
        json!({ "from": name(&it.from), "to": name(&it.to), "requests": amount(it.count), "mean_wait_s": it.wait.map(|it| it.0) })
    });
    let operations = deployment.operations.iter().map(|it| {
        json!({
            "object": name(&it.object),
            "name": it.name,
            "replies": it.replies,
            "failed": it.failed,
            "mean_processing_s": it.processing.0,
            "mean_self_s": it.self_time.0,
        })
    });
    let action = |ObjectMove { kind, object, from, to }: ObjectMove| {
        let object = &deployment.objects[object];
        let kind = if kind == MoveKind::Migrate { "migrate" } else { "replicate" };
        json!({ "kind": kind, "object": object.label(), "service": object.service(), "from": node(from), "to": node(to) })
    };
    let advice = |it: &LoadAdvice| {
        let mut entry = match it.remedy {
            Remedy::Move(step) => action(step),
            Remedy::Widen([from, to]) => json!({ "from": node(from), "to": node(to) }),
        };
        entry["loads"] = it.changes.iter().map(|(_, change)| json!(change)).collect();
        (entry["reason"], entry["peak"], entry["lowers_peak"]) =
            (json!(it.reason), json!(it.peak), json!(it.peak.lowers()));
        entry
    };
    let plan = plan.as_ref().map(|plan| {
        let moves: Value = plan.steps.iter().map(|it| action(it.action)).collect();
        json!({ "moves": moves, "peak": plan.peak, "optimal": plan.optimal, "link_peak": plan.link_peak.after })
    });
    json!({
        "spans": deployment.census.map(|it| it.spans),
        "traces": deployment.census.map(|it| it.traces),
        "window_s": deployment.period.0,
        "as_published": deployment.scoring.as_published,
        "objects": objects.collect::<Value>(),
        "nodes": nodes.collect::<Value>(),
        "links": links.collect::<Value>(),
        "advice": {
            "migrate": assessment.migrate.as_ref().map(advice),
            "replicate": assessment.replicate.as_ref().map(advice),
            "widen": assessment.widen.as_ref().map(advice),
        },
        "plan": plan,
        "calls": calls.collect::<Value>(),
        "operations": operations.collect::<Value>(),
        "external": external.collect::<Value>(),
        "census": deployment.census,
        "warnings": notes,
    })
}

fn describe(answer: &LoadAnswer, printout: &mut Printout) {
    if answer.assessment.loads.peak() == 0.0 {
        return printout.line("There is no load: no object sent or answered a request.");
    }
    let headline = answer.headline(None);
    printout.line(headline.text);
    if !headline.detail.is_empty() {
        printout.line(headline.detail);
    }
    for kind in [LoadTable::Nodes, LoadTable::Objects, LoadTable::Links] {
        let (mut table, _) = answer.table(kind);
        let more = table.rows.drain(table.rows.len().min(ROWS)..).count();
        printout.figures(&table);
        if more > 0 {
            printout.line(format_args!("and {more} more, which --json lists"));
        }
    }
    for advice in answer.assessment.advice() {
        printout.line(format_args!("\n{}.\n  {}", advice.title, advice.reason));
        printout.line(format_args!("  {} {}", advice.effect(), advice.verdict()));
    }
    if let Some(plan) = &answer.plan {
        printout.line(format_args!("\n{}", plan.summary()));
    }
    for (number, (action, peak)) in (1..).zip(answer.moves()) {
        printout.line(format_args!("  {number}. {action}. The peak is then {peak:.2}."));
    }
    printout.line(format_args!("\n{}", answer.method()));
}

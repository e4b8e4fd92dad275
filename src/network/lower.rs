//! Turns drawings into a network: each node becomes the steps that it implies.

use std::collections::HashSet;

use super::{
    Action, Blocks, Link, Network, SUBJECT, Source, Step, Task,
    check::{Reach, check, pool_problem},
    traffic,
};
use crate::{
    items::{Id, Items},
    random::Key,
    workflow::{Element, Kind, Node, Pool, Problem, Severity, Workflow},
};

/// What came of lowering a workflow.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// The network, unless a problem is an error.
    pub network: Option<Network>,
    /// Everything to mend, errors first.
    pub problems: Vec<Problem>,
}

impl Lowered {
    /// The network, or the problems that prevent it.
    pub fn into_result(self) -> Result<Network, Vec<Problem>> {
        self.network.ok_or(self.problems)
    }
}

/// Checks and flattens `subject`, with those of `workflows` that compete for its pools.
pub fn lower(subject: &Workflow, workflows: &Items<Workflow>, pools: &Items<Pool>) -> Lowered {
    let (included, pools) = competitors(subject, workflows, pools);
    let mut problems = Vec::new();
    let mut reaches = Vec::new();
    for (source, workflow) in included.iter().enumerate() {
        let mut found = Vec::new();
        reaches.push(check(workflow, &pools, &mut found));
        problems
            .extend(found.into_iter().filter_map(|problem| attribute(problem, source, workflow)));
    }
    let used: HashSet<&Id> = included.iter().flat_map(|workflow| workflow.pools()).collect();
    problems.extend(pools.iter().filter(|pool| used.contains(&pool.id)).filter_map(pool_problem));

    let sound = problems.iter().all(|problem| problem.severity != Severity::Error);
    let network = sound.then(|| build(&included, &reaches, &pools)).and_then(|built| {
        built
            .map_err(|(source, stuck)| problems.extend(attribute(stuck, source, included[source])))
            .ok()
    });
    problems.sort_by_key(|problem| problem.severity);
    Lowered { network, problems }
}

/// Another workflow's errors stop this one's answer too, but have no place on its canvas.
fn attribute(problem: Problem, source: usize, workflow: &Workflow) -> Option<Problem> {
    if source == SUBJECT {
        return Some(problem);
    }
    let message = format!("In \"{}\", which shares a pool: {problem}", workflow.label());
    (problem.severity == Severity::Error).then(|| Problem::error(Element::Workflow, message))
}

/// The subject and the workflows that shared pools tie to it, with the pools that no other uses.
fn competitors<'a>(
    subject: &'a Workflow,
    workflows: &'a Items<Workflow>,
    pools: &Items<Pool>,
) -> (Vec<&'a Workflow>, Items<Pool>) {
    let mut included = vec![subject];
    let mut rest: Vec<&Workflow> =
        workflows.iter().filter(|other| other.id != subject.id).collect();
    let mut used = HashSet::new();
    let mut next = 0;
    while let Some(workflow) = included.get(next) {
        used.extend(workflow.pools());
        included.extend(rest.extract_if(.., |other| other.pools().any(|pool| used.contains(pool))));
        next += 1;
    }
    let foreign: HashSet<&Id> = rest.iter().flat_map(|workflow| workflow.pools()).collect();
    let mut pools = pools.clone();
    pools.retain(|pool| !foreign.contains(&pool.id));
    (included, pools)
}

/// Fails with a problem that only the whole graph shows, and the source it belongs to.
fn build(
    workflows: &[&Workflow],
    reaches: &[Reach],
    pools: &Items<Pool>,
) -> Result<Network, (usize, Problem)> {
    let mut network = Network {
        sources: Vec::new(),
        steps: Vec::new(),
        links: Vec::new(),
        tasks: Vec::new(),
        pools: pools.iter().cloned().collect(),
        deadline: workflows[SUBJECT].deadline,
        target: workflows[SUBJECT].target,
    };
    for (workflow, reach) in workflows.iter().zip(reaches) {
        Builder { source: network.sources.len(), network: &mut network, workflow, pools }
            .add(reach);
    }
    let blame = |network: &Network, (step, fault): (usize, &str)| {
        let Step { source, node, title, .. } = &network.steps[step];
        (*source, Problem::error(Element::Node(node.clone()), format!("{title} {fault}")))
    };
    let visits = traffic::solve(&network).map_err(|fault| blame(&network, fault))?;
    network.steps.iter_mut().zip(visits).for_each(|(step, visits)| step.visits = visits);
    for source in 0..network.sources.len() {
        let blocks = Blocks::derive(&network, source).map_err(|fault| blame(&network, fault))?;
        network.sources[source].blocks = blocks;
    }
    Ok(network)
}

/// Adds one workflow to a network.
struct Builder<'a> {
    network: &'a mut Network,
    source: usize,
    workflow: &'a Workflow,
    pools: &'a Items<Pool>,
}

/// The first and last of the steps that one node became.
#[derive(Clone, Copy, Default)]
struct Chain {
    entry: usize,
    exit: usize,
}

impl Builder<'_> {
    fn add(mut self, reach: &Reach) {
        let workflow = self.workflow;
        let reached = || (0..workflow.nodes.len()).filter(|&node| reach.reached[node]);
        let mut inputs = vec![0; workflow.nodes.len()];
        reached().flat_map(|node| &reach.ways[node]).for_each(|way| inputs[way.to] += 1);

        let mut chains = vec![Chain::default(); workflow.nodes.len()];
        for node in reached() {
            chains[node] = self.chain(&workflow.nodes[node], inputs[node], reach.ways[node].len());
        }
        for node in reached() {
            for way in &reach.ways[node] {
                let flow = workflow.flows[way.flow].id.clone();
                self.link(chains[node].exit, chains[way.to].entry, way.probability, Some(flow));
            }
        }

        let starts: Vec<usize> =
            reached().filter(|&node| workflow.nodes[node].kind == Kind::Start).collect();
        let Some(first) = starts.first().map(|&node| &workflow.nodes[node]) else { return };
        let step = self.step(Action::Arrive, first, "arrive");
        let mut exit = step;
        if starts.len() > 1 {
            exit = self.step(Action::Choose, first, "start");
            self.link(step, exit, 1.0, None);
        }
        for &start in &starts {
            self.link(exit, chains[start].entry, 1.0 / starts.len() as f64, None);
        }
        let every = workflow.arrivals.every.clone();
        let rate = 1.0 / every.moments().mean;
        self.network.sources.push(Source { every, rate, step, blocks: None });
    }

    /// A node gathers its inputs, does its work, and spreads to its outputs, as far as it needs to.
    fn chain(&mut self, node: &Node, inputs: usize, outputs: usize) -> Chain {
        let gather = if node.kind == Kind::Parallel { Action::Join } else { Action::Merge };
        let spread = match outputs {
            0 => Some(Action::End),
            1 => None,
            _ if node.kind.chooses() => Some(Action::Choose),
            _ => Some(Action::Fork),
        };
        let work = node.activity().map(|_| Action::Work(self.network.tasks.len()));
        let needs_gather = inputs > 1 || (work.is_none() && spread.is_none());
        let entry = self.network.steps.len();
        for (action, role) in [(needs_gather.then_some(gather), "in"), (work, ""), (spread, "out")]
        {
            let Some(action) = action else { continue };
            let step = self.step(action, node, role);
            if step > entry {
                self.link(step - 1, step, 1.0, None);
            }
            if let (Action::Work(_), Some(activity)) = (action, node.activity()) {
                let pool = activity.pool.as_ref().and_then(|pool| self.pools.position(pool));
                let time = activity.time.clone();
                self.network.tasks.push(Task { name: node.label(), step, pool, time });
            }
        }
        Chain { entry, exit: self.network.steps.len() - 1 }
    }

    fn step(&mut self, action: Action, node: &Node, role: &str) -> usize {
        self.network.steps.push(Step {
            action,
            source: self.source,
            node: node.id.clone(),
            title: node.title(),
            key: Key::default()
                .named(self.workflow.id.as_str())
                .named(node.id.as_str())
                .named(role),
            inputs: Vec::new(),
            outputs: Vec::new(),
            visits: 0.0,
        });
        self.network.steps.len() - 1
    }

    fn link(&mut self, from: usize, to: usize, probability: f64, flow: Option<Id>) {
        let Network { steps, links, .. } = self.network;
        steps[from].outputs.push(links.len());
        steps[to].inputs.push(links.len());
        links.push(Link { from, to, probability, flow });
    }
}

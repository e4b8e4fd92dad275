//! Turns drawings into a network, or into the problems that prevent one.

mod build;
mod check;
mod doubts;
mod endless;
mod reach;

use std::{collections::HashSet, sync::Arc};

use build::NetworkBuilder;
use check::{PoolsAndCalendars, check, pool_problem};
use doubts::{Placeholder, unstated_outcomes};
use indexmap::IndexSet;
use reach::Reach;
use slackline_base::{
    calendar::{Calendar, Timetable},
    index::{IndexSlice, IndexVec, index_vec},
    items::{Id, Items},
    problem::{Element, Problem},
    random::Distribution,
    units::Seconds,
    verdict::{Cause, Doubt},
};
use slackline_simulation::{
    Pool,
    network::{
        Blocks, CalendarIndex, Network, Origin, SUBJECT, SourceIndex, Step, StepIndex, traffic,
    },
};

use crate::model::{Activity, Kind, Workflow};

/// What came of lowering a workflow.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// The network, unless a problem is an error.
    pub network: Option<Network>,
    /// Everything to mend, errors first.
    pub problems: Vec<Problem>,
    /// What any answer would rest on that is known not to be so. The network has the same.
    pub doubts: Vec<Doubt>,
}

impl Lowered {
    /// Makes `doubts` its own and its network's, but for those that `subject` has marked as checked.
    pub(crate) fn set_doubts(&mut self, mut doubts: Vec<Doubt>, subject: &Workflow) {
        Doubt::drop_checked(&mut doubts, &subject.doubts);
        if let Some(network) = &mut self.network {
            network.doubts = doubts.as_slice().into();
            network.accepts_unsettled_runs =
                subject.doubts.iter().any(|it| it.checked && it.cause == Cause::Unsettled);
        }
        self.doubts = doubts;
    }

    /// The network, or the problems that prevent it.
    pub fn into_result(self) -> Result<Network, Vec<Problem>> {
        self.network.ok_or(self.problems)
    }
}

/// What a network was made from.
#[derive(Debug)]
struct SourceDrawings {
    workflows: IndexVec<SourceIndex, Workflow>,
    pools: Items<Pool>,
    calendars: Items<Calendar>,
}

impl Origin for SourceDrawings {
    fn name(&self, source: SourceIndex) -> String {
        self.workflows[source].label()
    }

    fn deadline(&self, source: SourceIndex) -> Option<Seconds> {
        self.workflows[source].deadline
    }

    fn network(&self, source: SourceIndex) -> Result<Network, Problem> {
        let all = self.workflows.iter().cloned().collect();
        let lowered = lower(&self.workflows[source], &all, &self.pools, &self.calendars);
        lowered.into_result().map_err(|mut problems| problems.swap_remove(0))
    }
}

/// Checks and flattens `subject`, with those of `workflows` that compete for its pools.
pub fn lower(
    subject: &Workflow,
    workflows: &Items<Workflow>,
    pools: &Items<Pool>,
    calendars: &Items<Calendar>,
) -> Lowered {
    let (included, pools) = competitors(subject, workflows, pools);
    let resources = PoolsAndCalendars { pools: &pools, calendars };
    let mut problems = Vec::new();
    let (mut reaches, mut doubts) = (Vec::new(), Vec::new());
    for (source, workflow) in included.iter_enumerated() {
        let mut found = Vec::new();
        let reach = check(workflow, resources, &mut found);
        let placeholders = Placeholder::all_in(workflow, &reach);
        found.extend(placeholders.iter().map(Placeholder::problem));
        let own = doubts_of(workflow, &reach, placeholders);
        doubts.extend(own.into_iter().filter_map(|doubt| attribute_doubt(doubt, source, workflow)));
        reaches.push(reach);
        problems
            .extend(found.into_iter().filter_map(|problem| attribute(problem, source, workflow)));
    }
    let used: HashSet<&Id> = included.iter().flat_map(|workflow| workflow.pools()).collect();
    for pool in pools.iter().filter(|pool| used.contains(&pool.id)) {
        problems.extend(pool_problem(pool, resources));
        if let Some(placeholder) = Placeholder::of_pool(pool) {
            problems.push(placeholder.problem());
            doubts.push(placeholder.doubt);
        }
    }

    let sound = !problems.iter().any(Problem::is_error);
    let mut network = None;
    if sound {
        match build(&included, &reaches, resources) {
            Ok(built) => network = Some(built),
            Err((source, fault)) => problems.extend(attribute(fault, source, included[source])),
        }
    }
    problems.sort_by_key(|problem| problem.severity);
    let mut lowered = Lowered { network, problems, doubts: Vec::new() };
    lowered.set_doubts(doubts, subject);
    lowered
}

/// The saved doubts of one workflow, and those that its drawing shows.
fn doubts_of(workflow: &Workflow, reach: &Reach, placeholders: Vec<Placeholder>) -> Vec<Doubt> {
    // Where nothing queues, it does not matter how often cases come.
    let queues = workflow.pools().next().is_some();
    let mattering = placeholders.into_iter().filter(|it| queues || it.element != Element::Workflow);
    let found = mattering.map(|it| it.doubt).chain(unstated_outcomes(workflow, reach));
    let used: HashSet<&Id> = workflow.pools().collect();
    let exists =
        |id: &Id| workflow.nodes.contains(id) || workflow.flows.contains(id) || used.contains(id);
    Doubt::remaining(&workflow.doubts, found, exists)
}

/// Another workflow's doubts are this one's too, since its work is in the same queues. How its cases
/// end changes no queue.
fn attribute_doubt(doubt: Doubt, source: SourceIndex, workflow: &Workflow) -> Option<Doubt> {
    if source == SUBJECT {
        return Some(doubt);
    }
    let reason = format!("In \"{}\", which shares a pool: {}", workflow.label(), doubt.reason);
    (doubt.cause != Cause::UnstatedOutcome).then_some(Doubt { element: None, reason, ..doubt })
}

/// The steps and links of one workflow alone, whatever its pools and arrivals, and whether or not
/// its cases can finish. A call of a definition is one task. It has no visits or blocks.
pub fn skeleton(drawn: &Workflow) -> Result<Network, Vec<Problem>> {
    let mut workflow = Workflow { arrivals: Workflow::new("").arrivals, ..drawn.clone() };
    workflow.nodes.update(
        |node| node.activity().is_some() || drawn.definition_called(node).is_some(),
        |node| node.kind = Kind::Activity(Activity::new(Distribution::exponential(Seconds(1.0)))),
    );
    let resources = PoolsAndCalendars { pools: &Items::default(), calendars: &Items::default() };
    let mut problems = Vec::new();
    let reach = check(&workflow, resources, &mut problems);
    problems.retain(Problem::is_error);
    if problems.is_empty() {
        Ok(assemble(IndexSlice::new(&[&workflow]), &[reach], resources))
    } else {
        Err(problems)
    }
}

/// Another workflow's errors stop this one's answer too, but have no place on its canvas.
fn attribute(problem: Problem, source: SourceIndex, workflow: &Workflow) -> Option<Problem> {
    if source == SUBJECT {
        return Some(problem);
    }
    let message = format!("In \"{}\", which shares a pool: {problem}", workflow.label());
    problem.is_error().then(|| Problem::error(Element::Workflow, message))
}

/// The subject and the workflows that shared pools tie to it, with the pools that no other uses.
fn competitors<'a>(
    subject: &'a Workflow,
    workflows: &'a Items<Workflow>,
    pools: &Items<Pool>,
) -> (IndexVec<SourceIndex, &'a Workflow>, Items<Pool>) {
    let mut included: IndexVec<SourceIndex, _> = index_vec![subject];
    let mut rest: Vec<&Workflow> =
        workflows.iter().filter(|other| other.id != subject.id).collect();
    let mut used = HashSet::new();
    let mut next = SUBJECT;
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

fn assemble(
    workflows: &IndexSlice<SourceIndex, [&Workflow]>,
    reaches: &[Reach],
    resources: PoolsAndCalendars,
) -> Network {
    let PoolsAndCalendars { pools, calendars } = resources;
    let used: HashSet<&Id> = workflows.iter().flat_map(|workflow| workflow.pools()).collect();
    let used_pools = pools.iter().filter(|pool| used.contains(&pool.id));
    let kept: IndexSet<&Id> = used_pools.filter_map(|pool| pool.calendar.as_ref()).collect();
    let closing = kept.iter().filter_map(|id| calendars.get(id)).filter(|it| !it.is_always_open());
    let (kept, calendars): (IndexSet<&Id>, _) =
        closing.filter_map(|it| Some((&it.id, Timetable::of(it)?))).unzip();
    let mut network = Network {
        sources: IndexVec::new(),
        steps: IndexVec::new(),
        links: IndexVec::new(),
        tasks: IndexVec::new(),
        pools: pools.iter().cloned().collect(),
        calendars,
        pool_calendars: pools
            .iter()
            .map(|pool| kept.get_index_of(pool.calendar.as_ref()?).map(CalendarIndex::new))
            .collect(),
        deadline: workflows[SUBJECT].deadline,
        target: workflows[SUBJECT].target,
        ends: IndexVec::new(),
        doubts: [].into(),
        accepts_unsettled_runs: false,
        steering: None,
        origin: Arc::new(SourceDrawings {
            workflows: workflows.iter().copied().cloned().collect(),
            pools: pools.clone(),
            calendars: resources.calendars.clone(),
        }),
    };
    for (workflow, reach) in workflows.iter().zip(reaches) {
        NetworkBuilder { network: &mut network, workflow, reach, resources }.add();
    }
    network
}

/// Fails with a problem that only the whole graph shows, and the source it belongs to.
fn build(
    workflows: &IndexSlice<SourceIndex, [&Workflow]>,
    reaches: &[Reach],
    resources: PoolsAndCalendars,
) -> Result<Network, (SourceIndex, Problem)> {
    let mut network = assemble(workflows, reaches, resources);
    let blame = |network: &Network, (step, fault): (StepIndex, &str)| {
        let Step { source, node, title, .. } = &network.steps[step];
        (*source, Problem::error(Element::Node(node.clone()), format!("{title} {fault}")))
    };
    let visits = traffic::solve(&network).map_err(|fault| blame(&network, fault))?;
    network.steps.iter_mut().zip(visits).for_each(|(step, visits)| step.visits = visits);
    for (source, workflow) in workflows.iter_enumerated() {
        let rounds =
            endless::rounds(&network, source, workflow).map_err(|fault| (source, fault))?;
        network.sources[source].rounds = rounds;
    }
    if network.has_intricate_flow() {
        return Ok(network);
    }
    for source in network.sources.indices() {
        let blocks = Blocks::derive(&network, source).map_err(|fault| blame(&network, fault))?;
        network.sources[source].blocks = blocks;
    }
    Ok(network)
}

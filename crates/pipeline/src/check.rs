//! Checks a pipeline by its structure, in time linear in its size, and numbers it for the engines.
//!
//! Invariant: a pipeline without errors can always run to its end, in whatever order jobs start.

use std::sync::Arc;

use slackline_base::{
    index::index_vec,
    items::Id,
    problem::{Element, Problem},
    units::count,
};

use super::{
    ByJob, Job, JobIndex, Part, Pipeline, PipelinePlan, ResourceIndex, TokenDemand, plan::JobGraph,
};

/// Each reader of a table waits for each of its writers, so dependencies need a limit of their own.
const MAX_DEPENDENCIES: usize = 5_000_000;
/// How many jobs of a cycle a message names.
const NAMED: usize = 12;

/// What the check found.
#[derive(Clone, Debug, PartialEq)]
pub struct PipelineCheck {
    /// The pipeline as the engines read it, unless a problem is an error.
    pub plan: Option<PipelinePlan>,
    /// What to mend, errors first. An [`Element::Node`] holds a [`Part::key`].
    pub problems: Vec<Problem>,
}

impl Pipeline {
    /// Finds cycles, inputs that nothing makes, demands above capacity and names that lead nowhere.
    pub fn check(&self) -> PipelineCheck {
        let mut checker = Checker { pipeline: self, problems: Vec::new() };
        let durations = Arc::new(self.jobs.iter().map(|job| checker.duration(job)).collect());
        let demands = self.jobs.iter().map(|job| checker.demands(job)).collect();
        let before = checker.dependencies();
        let after = reversed(&before);
        let order = checker.order(&before, &after);
        checker.note_stand_ins();

        let mut problems = checker.problems;
        problems.sort_by_key(|problem| problem.severity);
        let is_sound = !problems.iter().any(Problem::is_error);
        let plan = is_sound.then(|| PipelinePlan {
            graph: Arc::new(JobGraph { demands, before, after, order }),
            durations,
            capacities: Arc::new(self.resources.iter().map(|it| it.capacity).collect()),
        });
        debug_assert!(plan.as_ref().is_none_or(|plan| plan.order().len() == plan.len()));
        PipelineCheck { plan, problems }
    }

    /// The pipeline as the engines read it, or its first error.
    pub fn plan(&self) -> Result<PipelinePlan, Problem> {
        let PipelineCheck { plan, mut problems } = self.check();
        plan.ok_or_else(|| problems.swap_remove(0))
    }
}

struct Checker<'a> {
    pipeline: &'a Pipeline,
    problems: Vec<Problem>,
}

fn element_of(job: &Job) -> Element {
    Element::Node(Part::Job(job.id.clone()).key())
}

impl Checker<'_> {
    fn refuse(&mut self, job: &Job, complaint: String) {
        self.problems
            .push(Problem::error(element_of(job), format!("Job \"{}\" {complaint}", job.label())));
    }

    /// Returns `position`. If there is none, it reports that the job names something unknown.
    fn found(&mut self, position: Option<usize>, job: &Job, what: &str, id: &Id) -> Option<usize> {
        if position.is_none() {
            let complaint = format!("{what} \"{id}\", which is not there. Add it or mend the name");
            self.refuse(job, complaint);
        }
        position
    }

    fn duration(&mut self, job: &Job) -> f64 {
        let time = job.time();
        if let Some(fault) = time.fault() {
            self.refuse(job, format!("has a duration in which {fault}. Mend it"));
            return 0.0;
        }
        time.moments().mean.max(0.0)
    }

    fn demands(&mut self, job: &Job) -> Vec<TokenDemand> {
        let resources = &self.pipeline.resources;
        let mut demands = Vec::with_capacity(job.needs.len());
        for (id, &tokens) in job.needs.iter().filter(|(_, tokens)| **tokens > 0) {
            let Some(resource) = self.found(resources.position(id), job, "needs resource", id)
            else {
                continue;
            };
            let stock = &resources[resource];
            if tokens > stock.capacity {
                let complaint = format!(
                    "needs {} of \"{}\", whose capacity is {}. Raise the capacity or lower the demand",
                    stock.amount(tokens),
                    stock.label(),
                    stock.amount(stock.capacity),
                );
                self.refuse(job, complaint);
            }
            demands.push(TokenDemand { resource: ResourceIndex::new(resource), tokens });
        }
        demands.sort_by_key(|demand| demand.resource);
        demands
    }

    /// The jobs that write each table.
    fn writers(&mut self) -> Vec<Vec<JobIndex>> {
        let tables = &self.pipeline.tables;
        let mut writers = vec![Vec::new(); tables.len()];
        for (number, job) in self.pipeline.indexed_jobs() {
            for id in &job.writes {
                if let Some(table) = self.found(tables.position(id), job, "writes table", id) {
                    writers[table].push(number);
                }
            }
        }
        writers
    }

    /// The jobs that each job waits for.
    fn dependencies(&mut self) -> ByJob<Vec<JobIndex>> {
        let Pipeline { jobs, tables, .. } = self.pipeline;
        let writers = self.writers();
        let mut before: ByJob<Vec<JobIndex>> = index_vec![Vec::new(); jobs.len()];
        let mut pairs = 0;
        for ((number, job), waits) in self.pipeline.indexed_jobs().zip(&mut before) {
            for id in job.awaited() {
                let awaited = self.found(jobs.position(id), job, "comes after job", id);
                waits.extend(awaited.map(JobIndex::new));
            }
            for id in &job.reads {
                let Some(table) = self.found(tables.position(id), job, "reads table", id) else {
                    continue;
                };
                let known = waits.len();
                waits.extend(writers[table].iter().filter(|&&writer| writer != number));
                if waits.len() == known && !tables[table].source {
                    let message = format!(
                        "Job \"{}\" reads \"{}\", which no other job writes. Mark that table as a source, or add the job that makes it",
                        job.label(),
                        tables[table].label(),
                    );
                    let table = Element::Node(Part::Table(id.clone()).key());
                    self.problems.push(Problem::error(table, message));
                }
                if pairs + waits.len() > MAX_DEPENDENCIES {
                    let complaint = "takes the pipeline over its limit of 5,000,000 dependencies. Put one job between a table's many writers and its many readers";
                    self.refuse(job, complaint.into());
                    return index_vec![Vec::new(); jobs.len()];
                }
            }
            waits.sort_unstable();
            waits.dedup();
            pairs += waits.len();
        }
        before
    }

    /// The jobs that can ever start, each after all that it waits for. Reports the cycles.
    fn order(
        &mut self,
        before: &ByJob<Vec<JobIndex>>,
        after: &ByJob<Vec<JobIndex>>,
    ) -> Vec<JobIndex> {
        let mut missing: ByJob<usize> = before.iter().map(Vec::len).collect();
        let mut order: Vec<JobIndex> = before.indices().filter(|&job| missing[job] == 0).collect();
        let mut next = 0;
        while let Some(&job) = order.get(next) {
            next += 1;
            for &later in &after[job] {
                missing[later] -= 1;
                if missing[later] == 0 {
                    order.push(later);
                }
            }
        }
        // Each job left over waits for another one, so walking backwards runs into a cycle.
        let mut seen: ByJob<bool> = index_vec![false; before.len()];
        for first in before.indices().filter(|&job| missing[job] > 0) {
            let (mut job, mut walk) = (first, Vec::new());
            while !seen[job] {
                seen[job] = true;
                walk.push(job);
                job = before[job].iter().copied().find(|&it| missing[it] > 0).unwrap_or(job);
            }
            if let Some(start) = walk.iter().position(|&it| it == job) {
                self.refuse_cycle(&walk[start..]);
            }
        }
        order
    }

    /// Each job of the cycle waits for the next.
    fn refuse_cycle(&mut self, cycle: &[JobIndex]) {
        let jobs = &self.pipeline.jobs;
        let quoted = |&job: &JobIndex| format!("\"{}\"", jobs[job].label());
        let mut names: Vec<String> = cycle[1..].iter().take(NAMED).map(quoted).collect();
        if cycle.len() > NAMED + 1 {
            names.push(count(cycle.len() - NAMED - 1, "more job"));
        }
        let through = if names.is_empty() { "" } else { " through " };
        let complaint = format!(
            "is in a cycle: it waits for itself{through}{}. Remove one of these dependencies",
            names.join(", ")
        );
        self.refuse(&jobs[cycle[0]], complaint);
    }

    fn note_stand_ins(&mut self) {
        let mut untimed = self.pipeline.jobs.iter().filter(|job| job.duration.is_none());
        let Some(first) = untimed.next() else { return };
        let (name, time) = (first.label(), Job::STAND_IN);
        let message = match untimed.count() {
            0 => format!("Job \"{name}\" has no duration, so {time} is assumed. Set it"),
            more => format!(
                "Job \"{name}\" and {more} more have no duration, so {time} is assumed. Set them"
            ),
        };
        self.problems.push(Problem::placeholder(element_of(first), message));
    }
}

/// The same links, listed from their other ends.
fn reversed(links: &ByJob<Vec<JobIndex>>) -> ByJob<Vec<JobIndex>> {
    let mut back: ByJob<Vec<JobIndex>> = index_vec![Vec::new(); links.len()];
    for (job, others) in links.iter_enumerated() {
        others.iter().for_each(|&other| back[other].push(job));
    }
    back
}

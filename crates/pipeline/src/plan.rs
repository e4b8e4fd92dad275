//! A checked pipeline in the form that engines read.
//!
//! Invariant: jobs and resources are numbered by their place in the [`Pipeline`](super::Pipeline),
//! no job waits for itself by any route, and every demand is within its capacity.

use std::sync::Arc;

use slackline_base::units::Seconds;

use super::{ByJob, ByResource, JobIndex, Resource, ResourceIndex, Tokens};

/// Jobs by number, with their mean durations, demands and dependencies. A clone shares everything.
#[derive(Clone, Debug, PartialEq)]
pub struct PipelinePlan {
    pub(super) graph: Arc<JobGraph>,
    pub(super) durations: Arc<ByJob<f64>>,
    pub(super) capacities: Arc<ByResource<Tokens>>,
}

/// The part of a plan that stays the same when a capacity or a duration changes.
#[derive(Debug, PartialEq)]
pub(super) struct JobGraph {
    pub demands: ByJob<Vec<TokenDemand>>,
    pub before: ByJob<Vec<JobIndex>>,
    pub after: ByJob<Vec<JobIndex>>,
    pub order: Vec<JobIndex>,
}

/// What a job holds of one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TokenDemand {
    /// Which resource it is.
    pub resource: ResourceIndex,
    /// How many tokens, at least one.
    pub tokens: Tokens,
}

impl PipelinePlan {
    /// How many jobs there are.
    pub fn len(&self) -> usize {
        self.durations.len()
    }

    /// Whether there are no jobs.
    pub fn is_empty(&self) -> bool {
        self.durations.is_empty()
    }

    /// The index of every job, in the pipeline's order.
    pub fn jobs(&self) -> impl Iterator<Item = JobIndex> + Clone + use<> {
        (0..self.len()).map(JobIndex::new)
    }

    /// Each job's mean duration, in seconds.
    pub fn durations(&self) -> &ByJob<f64> {
        &self.durations
    }

    /// Each resource's tokens.
    pub fn capacities(&self) -> &ByResource<Tokens> {
        &self.capacities
    }

    /// What a job holds while it runs.
    pub fn demands(&self, job: JobIndex) -> &[TokenDemand] {
        &self.graph.demands[job]
    }

    /// What a job holds of one resource.
    pub fn demand(&self, job: JobIndex, resource: ResourceIndex) -> Tokens {
        self.demands(job).iter().find(|it| it.resource == resource).map_or(0, |it| it.tokens)
    }

    /// The jobs that a job waits for, directly or through a table, once each.
    pub fn before(&self, job: JobIndex) -> &[JobIndex] {
        &self.graph.before[job]
    }

    /// The jobs that wait for a job.
    pub fn after(&self, job: JobIndex) -> &[JobIndex] {
        &self.graph.after[job]
    }

    /// Every job, in an order in which each comes after all that it waits for.
    pub fn order(&self) -> &[JobIndex] {
        &self.graph.order
    }

    /// How many pairs of jobs there are of which one waits for the other.
    pub fn dependencies(&self) -> usize {
        self.graph.before.iter().map(Vec::len).sum()
    }

    /// The time that the jobs take one after another.
    pub fn total_work(&self) -> Seconds {
        Seconds(self.durations.iter().fold(0.0, |sum, time| sum + time))
    }

    /// The time that the jobs take with unlimited resources.
    pub fn critical_path(&self) -> Seconds {
        let mut ends = ByJob::from_vec(vec![0.0; self.len()]);
        for &job in self.order() {
            let start = self.before(job).iter().map(|&other| ends[other]).fold(0.0, f64::max);
            ends[job] = start + self.durations[job];
        }
        Seconds(ends.into_iter().fold(0.0, f64::max))
    }

    /// The least capacity with which every job can run.
    pub fn largest_demand(&self, resource: ResourceIndex) -> Tokens {
        self.jobs().map(|job| self.demand(job, resource)).max().unwrap_or(0)
    }

    /// The greatest common divisor of a resource's demands. Only its multiples count in a capacity.
    pub(super) fn demand_step(&self, resource: ResourceIndex) -> Tokens {
        self.jobs().map(|job| self.demand(job, resource).into()).fold(0, gcd).max(1) as Tokens
    }

    /// The sum over the jobs of their tokens of a resource times their seconds.
    pub(crate) fn work(&self, resource: ResourceIndex) -> f64 {
        self.jobs().map(|job| f64::from(self.demand(job, resource)) * self.durations[job]).sum()
    }

    /// The same with another capacity, which is raised to the largest demand if it is below that.
    pub(crate) fn with_capacity(&self, resource: ResourceIndex, capacity: Tokens) -> Self {
        let mut plan = self.clone();
        Arc::make_mut(&mut plan.capacities)[resource] =
            capacity.min(Resource::MAX_TOKENS).max(self.largest_demand(resource));
        plan
    }

    /// The same with another duration for one job.
    pub(super) fn with_duration(&self, job: JobIndex, duration: Seconds) -> Self {
        let mut plan = self.clone();
        Arc::make_mut(&mut plan.durations)[job] = duration.0.max(0.0);
        plan
    }
}

pub(super) fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

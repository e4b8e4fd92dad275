//! When each job runs, which jobs set the finish, and how far the others can slip.
//!
//! A job is tied to the jobs that it waits for, and to those whose tokens it takes over. It takes
//! the tokens that have been free the longest, so it is tied to a recent end only where it must be.

use std::{cmp::Reverse, collections::BinaryHeap};

use slackline_base::units::Seconds;

use super::{ByJob, ByResource, JobIndex, PipelinePlan, ResourceIndex, Tokens};

/// When a job runs, in seconds from the start of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JobSpan {
    /// When it takes its tokens.
    pub start: f64,
    /// When it returns them.
    pub end: f64,
}

/// When every job runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JobTimetable {
    /// When each job starts and ends.
    pub spans: ByJob<JobSpan>,
}

/// A job that must end before another can start.
#[derive(Clone, Copy)]
struct JobTie {
    job: JobIndex,
    /// The resource whose tokens it hands on, unless it is a dependency.
    resource: Option<ResourceIndex>,
}

/// A job of the chain that sets the finish.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChainLink {
    /// Which job it is.
    pub job: JobIndex,
    /// The resource that it waits for last, and how long it is ready before it starts.
    pub wait: Option<(ResourceIndex, Seconds)>,
}

impl JobTimetable {
    /// When the last job ends.
    pub fn finish(&self) -> Seconds {
        Seconds(self.spans.iter().map(|span| span.end).fold(0.0, f64::max))
    }

    /// The jobs by their start, each after all that it waits for. A run queues them in this order.
    pub fn order(&self, plan: &PipelinePlan) -> Vec<JobIndex> {
        let mut order = plan.order().to_vec();
        order.sort_by(|&a, &b| {
            let (a, b) = (self.spans[a], self.spans[b]);
            a.start.total_cmp(&b.start).then((a.end > a.start).cmp(&(b.end > b.start)))
        });
        order
    }

    /// For each job, those that it is tied to. Any run that honours the ties stays within the
    /// capacities, except for jobs that take no time in this timetable.
    fn ties(&self, plan: &PipelinePlan) -> ByJob<Vec<JobTie>> {
        // Each resource's lots of tokens, by when they are returned and by whom.
        type Lot = Reverse<(u64, Option<JobIndex>, Tokens)>;
        let untouched = |&capacity: &Tokens| BinaryHeap::from([Reverse((0, None, capacity))]);
        let mut lots: ByResource<BinaryHeap<Lot>> =
            plan.capacities().iter().map(untouched).collect();
        let mut ties = ByJob::from_vec(vec![Vec::new(); plan.len()]);
        for job in self.order(plan) {
            let span = self.spans[job];
            ties[job].extend(plan.before(job).iter().map(|&job| JobTie { job, resource: None }));
            for demand in plan.demands(job).iter().filter(|_| span.end > span.start) {
                let (lots, mut missing) = (&mut lots[demand.resource], demand.tokens);
                while missing > 0
                    && let Some(Reverse((since, giver, tokens))) = lots.pop()
                {
                    if tokens > missing {
                        lots.push(Reverse((since, giver, tokens - missing)));
                    }
                    missing = missing.saturating_sub(tokens);
                    ties[job]
                        .extend(giver.map(|job| JobTie { job, resource: Some(demand.resource) }));
                }
                lots.push(Reverse((span.end.to_bits(), Some(job), demand.tokens)));
            }
        }
        ties
    }

    /// How much later each job could end without moving the finish, if tokens pass on as they do.
    pub fn slack(&self, plan: &PipelinePlan) -> ByJob<Seconds> {
        let (ties, finish) = (self.ties(plan), self.finish().0);
        let mut slack: ByJob<f64> = self.spans.iter().map(|span| finish - span.end).collect();
        for job in self.order(plan).into_iter().rev() {
            for tie in &ties[job] {
                let room = self.spans[job].start - self.spans[tie.job].end + slack[job];
                slack[tie.job] = slack[tie.job].min(room);
            }
        }
        slack.into_iter().map(Seconds).collect()
    }

    /// The jobs that set the finish, in order. Each is tied to the one before it.
    pub fn chain(&self, plan: &PipelinePlan) -> Vec<ChainLink> {
        let ties = self.ties(plan);
        let end = |job: JobIndex| self.spans[job].end;
        let mut next = plan.order().iter().copied().max_by(|&a, &b| end(a).total_cmp(&end(b)));
        let mut chain = Vec::new();
        while let Some(job) = next {
            // Dependencies are listed first, and so win a tie.
            let last = ties[job].iter().rev().max_by(|a, b| end(a.job).total_cmp(&end(b.job)));
            let waited = self.spans[job].start - self.ready(plan, job);
            let wait = last.and_then(|tie| tie.resource).map(|it| (it, Seconds(waited)));
            chain.push(ChainLink { job, wait });
            next = last.map(|tie| tie.job);
        }
        chain.reverse();
        chain
    }

    /// When the last of the jobs that a job waits for ends.
    pub fn ready(&self, plan: &PipelinePlan, job: JobIndex) -> f64 {
        plan.before(job).iter().map(|&other| self.spans[other].end).fold(0.0, f64::max)
    }

    /// The tokens of a resource that are in use, from each time at which that changes.
    pub fn usage(&self, plan: &PipelinePlan, resource: ResourceIndex) -> Vec<(f64, Tokens)> {
        let mut changes = vec![(0.0, 0)];
        for (job, span) in self.spans.iter_enumerated() {
            let tokens = i64::from(plan.demand(job, resource));
            changes.extend([(span.start, tokens), (span.end, -tokens)]);
        }
        changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut in_use = 0;
        let steps = changes.chunk_by(|a, b| a.0 == b.0).map(|together| {
            in_use += together.iter().map(|change| change.1).sum::<i64>();
            (together[0].0, in_use as Tokens)
        });
        let mut steps: Vec<_> = steps.collect();
        steps.dedup_by_key(|step| step.1);
        steps
    }

    /// The most tokens of a resource that are in use at once.
    pub fn peak(&self, plan: &PipelinePlan, resource: ResourceIndex) -> Tokens {
        self.usage(plan, resource).into_iter().map(|step| step.1).max().unwrap_or(0)
    }

    /// The part of a resource that is in use, on average up to the finish.
    pub fn utilization(&self, plan: &PipelinePlan, resource: ResourceIndex) -> f64 {
        let room = self.finish().0 * f64::from(plan.capacities()[resource]);
        if room > 0.0 { (plan.work(resource) / room).min(1.0) } else { 0.0 }
    }
}

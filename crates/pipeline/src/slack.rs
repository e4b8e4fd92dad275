//! What sets a timetable's finish, and how far each job can slip.
//!
//! A job hangs on the jobs that it waits for, and on those whose tokens it takes over. It takes the
//! tokens that have lain free the longest, so it hangs on a recent end only where it must.

use std::{cmp::Reverse, collections::BinaryHeap};

use slackline_base::units::Seconds;

use super::{Plan, Timetable, Tokens};

/// One job's hold on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tie {
    /// The job that must end first.
    pub job: usize,
    /// The resource whose tokens it hands on, unless it is a dependency.
    pub resource: Option<usize>,
}

/// A job of the chain that sets the finish.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// Its number.
    pub job: usize,
    /// The resource that it waits for last, and how long it is ready before it starts.
    pub wait: Option<(usize, Seconds)>,
}

impl Timetable {
    /// For each job, those that it hangs on. Any run that honours these stays within capacity,
    /// but for jobs that take no time here.
    pub fn ties(&self, plan: &Plan) -> Vec<Vec<Tie>> {
        // Each resource's lots of tokens, by when they are returned and by whom.
        type Lot = Reverse<(u64, Option<usize>, Tokens)>;
        let untouched = |&capacity: &Tokens| BinaryHeap::from([Reverse((0, None, capacity))]);
        let mut lots: Vec<BinaryHeap<Lot>> = plan.capacities().iter().map(untouched).collect();
        let mut ties = vec![Vec::new(); plan.len()];
        for job in self.order(plan) {
            let span = self.spans[job];
            ties[job].extend(plan.before(job).iter().map(|&job| Tie { job, resource: None }));
            for demand in plan.demands(job).iter().filter(|_| span.end > span.start) {
                let (lots, mut missing) = (&mut lots[demand.resource], demand.tokens);
                while missing > 0
                    && let Some(Reverse((since, giver, tokens))) = lots.pop()
                {
                    lots.extend(
                        (tokens > missing).then(|| Reverse((since, giver, tokens - missing))),
                    );
                    missing = missing.saturating_sub(tokens);
                    ties[job].extend(giver.map(|job| Tie { job, resource: Some(demand.resource) }));
                }
                lots.push(Reverse((span.end.to_bits(), Some(job), demand.tokens)));
            }
        }
        ties
    }

    /// How much later each job could end without moving the finish, if tokens pass on as they do.
    pub fn slack(&self, plan: &Plan) -> Vec<Seconds> {
        let (ties, finish) = (self.ties(plan), self.finish().0);
        let mut slack: Vec<f64> = self.spans.iter().map(|span| finish - span.end).collect();
        for job in self.order(plan).into_iter().rev() {
            for tie in &ties[job] {
                let room = self.spans[job].start - self.spans[tie.job].end + slack[job];
                slack[tie.job] = slack[tie.job].min(room);
            }
        }
        slack.into_iter().map(Seconds).collect()
    }

    /// The jobs that set the finish, in order. Each hangs on the one before it.
    pub fn chain(&self, plan: &Plan) -> Vec<Link> {
        let ties = self.ties(plan);
        let end = |job: usize| self.spans[job].end;
        let mut next = plan.order().iter().copied().max_by(|&a, &b| end(a).total_cmp(&end(b)));
        let mut chain = Vec::new();
        while let Some(job) = next {
            // Dependencies are listed first, and so win a tie.
            let last = ties[job].iter().rev().max_by(|a, b| end(a.job).total_cmp(&end(b.job)));
            let waited = self.spans[job].start - self.ready(plan, job);
            let wait = last.and_then(|tie| tie.resource).map(|it| (it, Seconds(waited)));
            chain.push(Link { job, wait });
            next = last.map(|tie| tie.job);
        }
        chain.reverse();
        chain
    }

    /// When the last of the jobs that a job waits for ends.
    pub fn ready(&self, plan: &Plan, job: usize) -> f64 {
        plan.before(job).iter().map(|&other| self.spans[other].end).fold(0.0, f64::max)
    }

    /// The tokens of a resource that are in use, from each time at which that changes.
    pub fn usage(&self, plan: &Plan, resource: usize) -> Vec<(f64, Tokens)> {
        let mut changes = vec![(0.0, 0)];
        for (job, span) in self.spans.iter().enumerate() {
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
    pub fn peak(&self, plan: &Plan, resource: usize) -> Tokens {
        self.usage(plan, resource).into_iter().map(|step| step.1).max().unwrap_or(0)
    }

    /// The part of a resource that is in use, on average up to the finish.
    pub fn utilization(&self, plan: &Plan, resource: usize) -> f64 {
        let room = self.finish().0 * f64::from(plan.capacities()[resource]);
        if room > 0.0 { (plan.work(resource) / room).min(1.0) } else { 0.0 }
    }
}

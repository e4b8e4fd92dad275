//! Decides which jobs start. The token game, simulated runs and real runs all ask it.
//!
//! Invariants: a job takes all its tokens at once, so no two jobs deadlock and no capacity is ever
//! exceeded. Tokens are booked ahead for the jobs at the front of the queue, and a job passes them
//! only if it is not expected to delay them, so none starves. The caller keeps the clock, in seconds.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashMapExt};
use slackline_base::index::index_vec;

use super::{
    ByJob, ByResource, JobIndex, JobSpan, PipelinePlan, Playback, ResourceIndex, Tokens,
    free_tokens::FreeTokens,
};

/// How many jobs at the front of the queue have tokens booked for them.
const BOOKED: usize = 64;
/// The limit on looking for jobs that may pass. Each look may check this number divided by the
/// number of jobs, but at least [`MIN_SCANNED`].
const SCAN_BUDGET: usize = 2_000_000;
const MIN_SCANNED: usize = 64;
/// A job is late after this multiple of its duration. Tokens are then no longer held back for the
/// jobs that wait for it, because nobody knows when they will be ready.
const LATE: f64 = 1.25;
/// An overdue job is expected to end within this many seconds. Every job is expected to take at
/// least twice as long, so that none can pass by fitting into that moment.
const INSTANT: f64 = 1e-6;

/// Where a job stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum JobState {
    /// It has not started.
    #[default]
    Waiting,
    /// It holds its tokens.
    Running,
    /// It has succeeded.
    Done,
    /// It has failed for good.
    Failed,
    /// It never starts, because a job that it depends on has failed.
    Skipped,
}

/// Why a waiting job cannot start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    /// This job is not done.
    Job(JobIndex),
    /// A resource has too few tokens free.
    Tokens {
        /// Which resource it is.
        resource: ResourceIndex,
        /// How many more the job needs.
        short: Tokens,
    },
}

/// A job's place in the queue, and the job.
type QueueEntry = (usize, JobIndex);

/// The state of one run. A clone is a snapshot.
#[derive(Clone, Debug)]
pub struct Admission {
    plan: PipelinePlan,
    states: ByJob<JobState>,
    free: ByResource<Tokens>,
    /// For each job, how many of those it waits for are not done.
    missing: ByJob<usize>,
    places: ByJob<Option<usize>>,
    next_place: usize,
    /// The waiting jobs that have a place, and those of them that lack only tokens.
    queue: BTreeSet<QueueEntry>,
    ready: BTreeSet<QueueEntry>,
    running: BTreeSet<JobIndex>,
    starts: ByJob<f64>,
}

impl Admission {
    /// A run in which jobs queue in this order, usually that of a schedule. Jobs that the order
    /// leaves out join the queue when they are ready: an empty one is first come, first served.
    pub fn new(plan: &PipelinePlan, order: &[JobIndex]) -> Self {
        let mut run = Self {
            plan: plan.clone(),
            states: index_vec![JobState::Waiting; plan.len()],
            free: plan.capacities().clone(),
            missing: plan.jobs().map(|job| plan.before(job).len()).collect(),
            places: index_vec![None; plan.len()],
            next_place: 0,
            queue: BTreeSet::new(),
            ready: BTreeSet::new(),
            running: BTreeSet::new(),
            starts: index_vec![0.0; plan.len()],
        };
        let unhindered = plan.jobs().filter(|&job| plan.before(job).is_empty());
        order.iter().copied().chain(unhindered).for_each(|job| run.enqueue(job));
        run
    }

    /// Where each job stands.
    pub fn states(&self) -> &ByJob<JobState> {
        &self.states
    }

    /// The tokens of each resource that no job holds.
    pub fn free(&self) -> &ByResource<Tokens> {
        &self.free
    }

    /// Whether no job runs and none is ready to. Paused jobs do not count.
    pub fn is_over(&self) -> bool {
        self.running.is_empty() && self.ready.is_empty()
    }

    /// What a waiting job lacks. One that lacks nothing and still waits is giving way to another.
    pub fn lacks(&self, job: JobIndex) -> impl Iterator<Item = Lack> {
        let unfinished =
            self.plan.before(job).iter().filter(|&&it| self.states[it] != JobState::Done);
        let scarce = self.plan.demands(job).iter().filter_map(|demand| {
            let short = demand.tokens.saturating_sub(self.free[demand.resource]);
            (short > 0).then_some(Lack::Tokens { resource: demand.resource, short })
        });
        unfinished.map(|&other| Lack::Job(other)).chain(scarce)
    }

    /// Whether a job waits and lacks nothing.
    pub fn is_enabled(&self, job: JobIndex) -> bool {
        self.states[job] == JobState::Waiting
            && self.missing[job] == 0
            && self.plan.demands(job).iter().all(|it| it.tokens <= self.free[it.resource])
    }

    /// Starts every job whose turn it is, and returns them. Call it at the outset, after any job
    /// ends, and at [`next_review`](Self::next_review).
    pub fn admit(&mut self, now: f64) -> Vec<JobIndex> {
        let mut started = Vec::new();
        while let Some(&(_, job)) = self.queue.first()
            && self.start(job, now)
        {
            started.push(job);
        }
        let passing = self.passing(now);
        started.extend(passing.into_iter().filter(|&job| self.start(job, now)));
        started
    }

    /// When to call [`admit`](Self::admit) again if no job ends first: the next time at which a
    /// running job becomes late, which frees the tokens booked for those that wait for it.
    pub fn next_review(&self, now: f64) -> Option<f64> {
        let times = self.running.iter().map(|&job| self.late_at(job)).filter(|&time| time > now);
        self.candidates().next()?;
        times.reduce(f64::min)
    }

    /// Starts a job out of turn, as a click in the token game does. False if it is not enabled.
    pub fn start(&mut self, job: JobIndex, now: f64) -> bool {
        let enabled = self.is_enabled(job);
        if enabled {
            self.leave(job, JobState::Running);
            self.plan.demands(job).iter().for_each(|it| self.free[it.resource] -= it.tokens);
            self.running.insert(job);
            self.starts[job] = now;
        }
        enabled
    }

    /// Records a success. A job that an earlier run did may be finished without being started.
    pub fn finish(&mut self, job: JobIndex) {
        if !matches!(self.states[job], JobState::Waiting | JobState::Running) {
            return;
        }
        self.leave(job, JobState::Done);
        for &later in self.plan.clone().after(job) {
            self.missing[later] -= 1;
            if self.missing[later] == 0 {
                self.enqueue(later);
            }
        }
    }

    /// Records a failure for good, of a running or waiting job. Returns the jobs that are skipped.
    pub fn fail(&mut self, job: JobIndex) -> Vec<JobIndex> {
        if !matches!(self.states[job], JobState::Waiting | JobState::Running) {
            return Vec::new();
        }
        self.leave(job, JobState::Failed);
        let (mut open, mut skipped) = (self.plan.after(job).to_vec(), Vec::new());
        while let Some(later) = open.pop() {
            if self.states[later] == JobState::Waiting {
                self.leave(later, JobState::Skipped);
                skipped.push(later);
                open.extend(self.plan.after(later));
            }
        }
        skipped
    }

    /// Takes a job out of the queue, or takes back its tokens, until [`retry`](Self::retry).
    pub fn pause(&mut self, job: JobIndex) {
        if matches!(self.states[job], JobState::Waiting | JobState::Running) {
            self.leave(job, JobState::Waiting);
        }
    }

    /// Lets a running or paused job wait again in its old place.
    pub fn retry(&mut self, job: JobIndex) {
        self.pause(job);
        self.enqueue(job);
    }

    /// The rest of the run from `now`, if jobs take their mean durations and no more fail.
    pub fn forecast(&self, now: f64) -> Playback {
        let mut rest = self.clone();
        self.plan.jobs().filter(|&job| self.missing[job] == 0).for_each(|job| rest.enqueue(job));
        let span = |job: JobIndex| JobSpan { start: self.starts[job], end: self.due(job, now) };
        let running = self.running.iter().map(|&job| (job, span(job)));
        Playback::resume(rest, self.plan.durations().clone(), now, running)
    }

    fn enqueue(&mut self, job: JobIndex) {
        if self.states[job] == JobState::Waiting {
            let place = *self.places[job].get_or_insert(self.next_place);
            self.next_place += 1;
            self.queue.insert((place, job));
            if self.missing[job] == 0 {
                self.ready.insert((place, job));
            }
        }
    }

    /// Moves a job to another state. It gives up its tokens or its place in the queue.
    fn leave(&mut self, job: JobIndex, next: JobState) {
        if self.running.remove(&job) {
            self.plan.demands(job).iter().for_each(|it| self.free[it.resource] += it.tokens);
        } else if let Some(place) = self.places[job] {
            self.queue.remove(&(place, job));
            self.ready.remove(&(place, job));
        }
        self.states[job] = next;
        debug_assert!(self.free.iter().zip(self.plan.capacities()).all(|(free, all)| free <= all));
    }

    fn length(&self, job: JobIndex) -> f64 {
        self.plan.durations()[job].max(2.0 * INSTANT)
    }

    fn late_at(&self, job: JobIndex) -> f64 {
        self.starts[job] + LATE * self.length(job)
    }

    /// When a running job is expected to end.
    fn due(&self, job: JobIndex, now: f64) -> f64 {
        (self.starts[job] + self.length(job)).max(now + INSTANT)
    }

    /// The enabled jobs, in the order of the queue.
    fn candidates(&self) -> impl Iterator<Item = QueueEntry> {
        let scanned = (SCAN_BUDGET / self.plan.len().max(1)).max(MIN_SCANNED);
        self.ready.iter().take(scanned).copied().filter(|&(_, job)| self.is_enabled(job))
    }

    /// When a job is expected to be ready, given the ends of those booked so far.
    fn ready_at(&self, job: JobIndex, now: f64, ends: &HashMap<JobIndex, f64>) -> Option<f64> {
        let awaited = if self.missing[job] == 0 { &[] } else { self.plan.before(job) };
        awaited.iter().try_fold(now, |latest, &other| match self.states[other] {
            JobState::Done => Some(latest),
            JobState::Running if now < self.late_at(other) => {
                Some(latest.max(self.due(other, now)))
            }
            _ => ends.get(&other).map(|&end| latest.max(end)),
        })
    }

    /// The enabled jobs that delay none of those ahead of them.
    fn passing(&self, now: f64) -> Vec<JobIndex> {
        let mut candidates: Vec<QueueEntry> = self.candidates().collect();
        let Some(&last) = candidates.last() else { return Vec::new() };
        let mut returns: Vec<_> =
            self.running.iter().map(|&job| (self.due(job, now), self.plan.demands(job))).collect();
        returns.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut expected = FreeTokens::new(now, &self.free, returns.into_iter());

        // The first job that lacks only tokens is always booked, however far back it stands.
        let mut front: Vec<QueueEntry> = self.queue.range(..=last).take(BOOKED).copied().collect();
        front.extend(self.ready.first().filter(|&first| Some(first) > front.last()));
        let (mut passing, mut ends) = (Vec::new(), HashMap::with_capacity(front.len()));
        let mut foreseen = now;
        for (booked, &ticket @ (_, job)) in front.iter().enumerate() {
            // Bookings only take room away, so they can stop once no job is left that might pass.
            if booked.is_power_of_two() {
                candidates.retain(|&other @ (_, job)| {
                    other >= ticket && expected.has_room(self.length(job), self.plan.demands(job))
                });
                if candidates.is_empty() {
                    break;
                }
            }
            let Some(ready) = self.ready_at(job, now, &ends) else {
                foreseen = f64::INFINITY;
                continue;
            };
            let (length, demands) = (self.length(job), self.plan.demands(job));
            let start = expected.earliest(ready, length, demands);
            expected.book(start, length, demands);
            ends.insert(job, start + length);
            foreseen = foreseen.max(start);
            if start == now {
                passing.push(job);
            }
        }
        // Further back, a job must end within the time whose bookings are known.
        for &(_, job) in candidates.iter().filter(|&ticket| Some(ticket) > front.last()) {
            let (length, demands) = (self.length(job), self.plan.demands(job));
            let harmless = now + length <= foreseen || demands.is_empty();
            if harmless && expected.has_room(length, demands) {
                expected.book(now, length, demands);
                passing.push(job);
            }
        }
        passing
    }
}

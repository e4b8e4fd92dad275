//! Decides which jobs start. The token game, simulated runs and real runs all ask it.
//!
//! Invariants: a job takes all its tokens at once, so no two jobs deadlock and no capacity is ever
//! exceeded. Tokens are booked ahead for the jobs at the front of the queue, and a job passes them
//! only if it is not expected to delay them, so none starves. The caller keeps the clock, in seconds.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashMapExt};

use super::{Plan, Playback, Span, Tokens, outlook::Outlook};

/// How many jobs at the front of the queue have tokens booked for them.
const BOOKED: usize = 64;
/// How many ready jobs are looked at for one that may pass: over a whole run, and at least each time.
const SCANNED: (usize, usize) = (2_000_000, 64);
/// A job is late after this multiple of its duration. Tokens are then no longer held back for the
/// jobs that wait for it, because nobody knows when they will be ready.
const LATE: f64 = 1.25;
/// What an overdue job is expected to need still. Any job is expected to take twice that, so that
/// none passes on the strength of an overdue one.
const INSTANT: f64 = 1e-6;

/// Where a job stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum State {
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
    Job(usize),
    /// A resource has too few tokens free.
    Tokens {
        /// Its number.
        resource: usize,
        /// How many more the job needs.
        short: Tokens,
    },
}

/// A job's place in the queue, and the job.
type Ticket = (usize, usize);

/// The state of one run. A clone is a snapshot.
#[derive(Clone, Debug)]
pub struct Admission {
    plan: Plan,
    states: Vec<State>,
    free: Vec<Tokens>,
    /// For each job, how many of those it waits for are not done.
    missing: Vec<usize>,
    places: Vec<Option<usize>>,
    next_place: usize,
    /// The waiting jobs that have a place, and those of them that lack only tokens.
    queue: BTreeSet<Ticket>,
    ready: BTreeSet<Ticket>,
    running: BTreeSet<usize>,
    starts: Vec<f64>,
}

impl Admission {
    /// A run in which jobs queue in this order, usually that of a schedule. Jobs that the order
    /// leaves out join the queue when they are ready: an empty one is first come, first served.
    pub fn new(plan: &Plan, order: &[usize]) -> Self {
        let mut run = Self {
            plan: plan.clone(),
            states: vec![State::Waiting; plan.len()],
            free: plan.capacities().to_vec(),
            missing: (0..plan.len()).map(|job| plan.before(job).len()).collect(),
            places: vec![None; plan.len()],
            next_place: 0,
            queue: BTreeSet::new(),
            ready: BTreeSet::new(),
            running: BTreeSet::new(),
            starts: vec![0.0; plan.len()],
        };
        let unhindered = (0..plan.len()).filter(|&job| plan.before(job).is_empty());
        order.iter().copied().chain(unhindered).for_each(|job| run.enqueue(job));
        run
    }

    /// Where each job stands.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The tokens of each resource that no job holds.
    pub fn free(&self) -> &[Tokens] {
        &self.free
    }

    /// Whether no job runs and none will, but for paused ones.
    pub fn is_over(&self) -> bool {
        self.running.is_empty() && self.ready.is_empty()
    }

    /// What a waiting job lacks. One that lacks nothing and still waits is giving way to another.
    pub fn lacks(&self, job: usize) -> impl Iterator<Item = Lack> {
        let unfinished = self.plan.before(job).iter().filter(|&&it| self.states[it] != State::Done);
        let scarce = self.plan.demands(job).iter().filter_map(|demand| {
            let short = demand.tokens.saturating_sub(self.free[demand.resource]);
            (short > 0).then_some(Lack::Tokens { resource: demand.resource, short })
        });
        unfinished.map(|&other| Lack::Job(other)).chain(scarce)
    }

    /// Whether a job waits and lacks nothing.
    pub fn is_enabled(&self, job: usize) -> bool {
        self.states[job] == State::Waiting
            && self.missing[job] == 0
            && self.plan.demands(job).iter().all(|it| it.tokens <= self.free[it.resource])
    }

    /// Starts every job whose turn it is, and returns them. Call it at the outset, after any job
    /// ends, and at [`next_review`](Self::next_review).
    pub fn admit(&mut self, now: f64) -> Vec<usize> {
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

    /// When tokens that are held back may be let go, although no job has ended by then.
    pub fn next_review(&self, now: f64) -> Option<f64> {
        let times = self.running.iter().map(|&job| self.late_at(job)).filter(|&time| time > now);
        self.candidates().next().and_then(|_| times.reduce(f64::min))
    }

    /// Starts a job out of turn, as a click in the token game does. False if it is not enabled.
    pub fn start(&mut self, job: usize, now: f64) -> bool {
        let enabled = self.is_enabled(job);
        if enabled {
            self.leave(job, State::Running);
            self.plan.demands(job).iter().for_each(|it| self.free[it.resource] -= it.tokens);
            self.running.insert(job);
            self.starts[job] = now;
        }
        enabled
    }

    /// Records a success. A job that an earlier run did may be finished without being started.
    pub fn finish(&mut self, job: usize) {
        if !matches!(self.states[job], State::Waiting | State::Running) {
            return;
        }
        self.leave(job, State::Done);
        for &later in self.plan.clone().after(job) {
            self.missing[later] -= 1;
            if self.missing[later] == 0 {
                self.enqueue(later);
            }
        }
    }

    /// Records a failure for good, of a running or waiting job. Returns the jobs that are skipped.
    pub fn fail(&mut self, job: usize) -> Vec<usize> {
        if !matches!(self.states[job], State::Waiting | State::Running) {
            return Vec::new();
        }
        self.leave(job, State::Failed);
        let (mut open, mut skipped) = (self.plan.after(job).to_vec(), Vec::new());
        while let Some(later) = open.pop() {
            if self.states[later] == State::Waiting {
                self.leave(later, State::Skipped);
                skipped.push(later);
                open.extend(self.plan.after(later));
            }
        }
        skipped
    }

    /// Takes a job out of the queue, or takes back its tokens, until [`retry`](Self::retry).
    pub fn pause(&mut self, job: usize) {
        if matches!(self.states[job], State::Waiting | State::Running) {
            self.leave(job, State::Waiting);
        }
    }

    /// Lets a running or paused job wait again in its old place.
    pub fn retry(&mut self, job: usize) {
        self.pause(job);
        self.enqueue(job);
    }

    /// The rest of the run from `now`, if jobs take their mean durations and no more fail.
    pub fn forecast(&self, now: f64) -> Playback {
        let mut rest = self.clone();
        (0..self.plan.len())
            .filter(|&job| self.missing[job] == 0)
            .for_each(|job| rest.enqueue(job));
        let running = self
            .running
            .iter()
            .map(|&job| (job, Span { start: self.starts[job], end: self.due(job, now) }));
        Playback::resume(rest, self.plan.durations().to_vec(), now, running)
    }

    fn enqueue(&mut self, job: usize) {
        if self.states[job] == State::Waiting {
            let place = *self.places[job].get_or_insert(self.next_place);
            self.next_place += 1;
            self.queue.insert((place, job));
            if self.missing[job] == 0 {
                self.ready.insert((place, job));
            }
        }
    }

    /// Gives up what a job holds in its present state, be that tokens or its place.
    fn leave(&mut self, job: usize, next: State) {
        if self.running.remove(&job) {
            self.plan.demands(job).iter().for_each(|it| self.free[it.resource] += it.tokens);
        } else if let Some(place) = self.places[job] {
            self.queue.remove(&(place, job));
            self.ready.remove(&(place, job));
        }
        self.states[job] = next;
    }

    fn length(&self, job: usize) -> f64 {
        self.plan.durations()[job].max(2.0 * INSTANT)
    }

    fn late_at(&self, job: usize) -> f64 {
        self.starts[job] + LATE * self.length(job)
    }

    /// When a running job is expected to end.
    fn due(&self, job: usize, now: f64) -> f64 {
        (self.starts[job] + self.length(job)).max(now + INSTANT)
    }

    /// The enabled jobs, in the order of the queue.
    fn candidates(&self) -> impl Iterator<Item = Ticket> {
        let scanned = (SCANNED.0 / self.plan.len().max(1)).max(SCANNED.1);
        self.ready.iter().take(scanned).copied().filter(|&(_, job)| self.is_enabled(job))
    }

    /// When a job is expected to be ready, given the ends of those booked so far.
    fn ready_at(&self, job: usize, now: f64, ends: &HashMap<usize, f64>) -> Option<f64> {
        let awaited = if self.missing[job] == 0 { &[] } else { self.plan.before(job) };
        awaited.iter().try_fold(now, |latest, &other| match self.states[other] {
            State::Done => Some(latest),
            State::Running if now < self.late_at(other) => Some(latest.max(self.due(other, now))),
            _ => ends.get(&other).map(|&end| latest.max(end)),
        })
    }

    /// The enabled jobs that delay none of those ahead of them.
    fn passing(&self, now: f64) -> Vec<usize> {
        let mut candidates: Vec<Ticket> = self.candidates().collect();
        let Some(&last) = candidates.last() else { return Vec::new() };
        let mut returns: Vec<_> =
            self.running.iter().map(|&job| (self.due(job, now), self.plan.demands(job))).collect();
        returns.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut outlook = Outlook::new(now, &self.free, returns.into_iter());

        // The first job that lacks only tokens is always booked, however far back it stands.
        let mut front: Vec<Ticket> = self.queue.range(..=last).take(BOOKED).copied().collect();
        front.extend(self.ready.first().filter(|&first| Some(first) > front.last()));
        let (mut passing, mut ends) = (Vec::new(), HashMap::with_capacity(front.len()));
        let mut foreseen = now;
        for (booked, &ticket @ (_, job)) in front.iter().enumerate() {
            // Bookings only take room away, so they can stop once no job is left that might pass.
            if booked.is_power_of_two() {
                candidates.retain(|&other @ (_, job)| {
                    other >= ticket && outlook.has_room(self.length(job), self.plan.demands(job))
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
            let start = outlook.earliest(ready, length, demands);
            outlook.book(start, length, demands);
            ends.insert(job, start + length);
            foreseen = foreseen.max(start);
            passing.extend((start == now).then_some(job));
        }
        // Further back, a job must end within the time whose bookings are known.
        for &(_, job) in candidates.iter().filter(|&ticket| Some(ticket) > front.last()) {
            let (length, demands) = (self.length(job), self.plan.demands(job));
            let harmless = now + length <= foreseen || demands.is_empty();
            if harmless && outlook.has_room(length, demands) {
                outlook.book(now, length, demands);
                passing.push(job);
            }
        }
        passing
    }
}

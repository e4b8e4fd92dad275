//! The loop of a run: asks the admission controller whose turn it is, gives each a thread, and takes
//! in how they end.
//!
//! Invariant: a job's tokens go back only after its thread has seen it end.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{Sender, channel, sync_channel},
    thread::{self, Scope},
    time::{Duration, Instant},
};

use slackline_base::units::Seconds;
use slackline_pipeline::{
    Admission, ByJob, JobIndex, JobSpan, JobState, JobTimetable, PipelinePlan,
};

use super::{JobUsage, RunStatus, attempt::RunContext, clock::TICK, error::JobError};

/// How often the status is reported.
const REPORTS: Duration = Duration::from_millis(100);

/// A job, when its attempt ended, and how.
type Ending = (JobIndex, f64, Result<JobUsage, JobError>);

pub(super) struct Dispatcher<'a> {
    context: RunContext<'a>,
    admission: Admission,
    status: RunStatus,
    began: Instant,
    running: usize,
    /// The jobs that are to be tried again, each with the time from which it may be.
    resting: Vec<(JobIndex, f64)>,
}

impl<'a> Dispatcher<'a> {
    /// Begins where `status` has the jobs: some may be done or failed already.
    pub fn new(
        context: RunContext<'a>,
        plan: &PipelinePlan,
        timetable: &JobTimetable,
        status: RunStatus,
    ) -> Self {
        let admission = Admission::new(plan, &timetable.order(plan));
        let states: ByJob<JobState> = status.jobs.iter().map(|job| job.state).collect();

        let began = Instant::now();
        let mut this = Self { context, admission, status, began, running: 0, resting: Vec::new() };
        context.progress.set_total(states.len() as u64);
        plan.jobs().filter(|&job| states[job] == JobState::Done).for_each(|job| this.finish(job));
        // Later jobs fail first, because failing an earlier one would mark them as skipped.
        for &job in plan.order().iter().rev().filter(|&&job| states[job] == JobState::Failed) {
            this.fail(job);
        }
        this
    }

    /// Runs to the end. A forecast can be slow, so another thread makes it and calls `report`.
    pub fn run(mut self, mut report: impl FnMut(RunStatus) + Send) -> RunStatus {
        thread::scope(|scope| {
            let (snapshots, to_report) = sync_channel::<(RunStatus, Admission)>(1);
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                for (mut status, admission) in to_report {
                    let began = Instant::now();
                    status.expected_finish = admission.forecast(status.now.0).complete().finish();
                    report(status);
                    // Leaves the cores to the jobs.
                    thread::sleep((began.elapsed() * 4).min(REPORTS * 5));
                }
            });
            let (sender, endings) = channel();
            let mut next_report = Instant::now();
            while self.advance(scope, &sender) {
                let review = self.next_review();
                loop {
                    if Instant::now() >= next_report {
                        let _ = snapshots.try_send((self.snapshot(), self.admission.clone()));
                        next_report = Instant::now() + REPORTS;
                    }
                    let first = endings.recv_timeout(TICK).ok();
                    let has_news = first.is_some() || self.now() >= review;
                    first.into_iter().chain(endings.try_iter()).for_each(|it| self.take_in(it));
                    if has_news || self.context.progress.check().is_err() {
                        break;
                    }
                }
            }
            self.final_status()
        })
    }

    fn now(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    /// When a job may start although none has ended.
    fn next_review(&self) -> f64 {
        let retries = self.resting.iter().map(|&(_, due)| due);
        retries.chain(self.admission.next_review(self.now())).fold(f64::INFINITY, f64::min)
    }

    /// Starts the jobs whose turn it is. False once there is nothing left to wait for.
    fn advance<'s>(&mut self, scope: &'s Scope<'s, '_>, endings: &Sender<Ending>) -> bool
    where
        'a: 's,
    {
        if self.context.progress.check().is_err() {
            return self.running > 0;
        }
        let now = self.now();
        for (job, _) in self.resting.extract_if(.., |(_, due)| *due <= now) {
            self.admission.retry(job);
        }
        for job in self.admission.admit(now) {
            let status = &mut self.status.jobs[job];
            status.attempts = status.attempts.saturating_add(1);
            status.span = Some(JobSpan { start: now, end: now });
            let (context, began, number) = (self.context, self.began, status.attempts);
            let sender = endings.clone();
            let work = move || {
                let attempt =
                    AssertUnwindSafe(|| context.attempt(&context.pipeline.jobs[job], number));
                let bug = |_| Err(JobError::Unknown("A bug in Slackline cut it off".to_owned()));
                let outcome = catch_unwind(attempt).unwrap_or_else(bug);
                let _ = sender.send((job, began.elapsed().as_secs_f64(), outcome));
            };
            if let Err(error) = thread::Builder::new().spawn_scoped(scope, work) {
                let _ = endings.send((job, now, Err(JobError::Failed(error.to_string()))));
            }
            self.running += 1;
        }
        self.running + self.resting.len() > 0
    }

    fn take_in(&mut self, (job, end, outcome): Ending) {
        self.running -= 1;
        let (model, status) = (&self.context.pipeline.jobs[job], &mut self.status.jobs[job]);
        status.span = status.span.map(|span| JobSpan { end, ..span });
        status.usage = outcome.as_ref().ok().copied();
        status.is_unknown = matches!(outcome, Err(JobError::Unknown(_)));
        status.cause = outcome.err().map(|error| self.context.secrets.mask(error.cause()));
        if status.cause.is_none() {
            self.finish(job);
        } else if status.is_unknown || status.attempts > model.retries {
            self.fail(job);
        } else {
            self.admission.pause(job);
            self.resting.push((job, end + model.retry_delay.0));
        }
    }

    fn finish(&mut self, job: JobIndex) {
        self.admission.finish(job);
        self.context.progress.advance(1);
    }

    fn fail(&mut self, job: JobIndex) {
        let skipped = self.admission.fail(job);
        let cause = format!("It depends on \"{}\"", self.context.pipeline.jobs[job].label());
        skipped.iter().for_each(|&other| self.status.jobs[other].cause = Some(cause.clone()));
        self.context.progress.advance(1 + skipped.len() as u64);
    }

    fn snapshot(&self) -> RunStatus {
        let (mut status, now) = (self.status.clone(), self.now());
        for (job, &state) in status.jobs.iter_mut().zip(self.admission.states()) {
            job.state = state;
            if state == JobState::Running {
                job.span = job.span.map(|span| JobSpan { end: now, ..span });
            }
        }
        let is_cancelled = self.context.progress.check().is_err();
        RunStatus { now: Seconds(now), is_cancelled, ..status }
    }

    /// The status at the end, when jobs wait only if the run was cancelled.
    fn final_status(&self) -> RunStatus {
        let mut status = self.snapshot();
        for job in status.jobs.iter_mut().filter(|job| job.state == JobState::Waiting) {
            job.state = if job.attempts > 0 { JobState::Failed } else { JobState::Skipped };
            job.cause.get_or_insert_with(|| "Cancelled".to_owned());
        }
        RunStatus { expected_finish: status.now, ..status }
    }
}

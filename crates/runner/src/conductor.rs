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
use slackline_pipeline::{Admission, Plan, Span, State, Timetable};

use super::{
    Status, Usage,
    attempt::{Mishap, Stage, TICK},
};

/// How often the status is reported.
const REPORTS: Duration = Duration::from_millis(100);

/// A job's number, when its attempt ended, and how.
type Ending = (usize, f64, Result<Usage, Mishap>);

pub(super) struct Conductor<'a> {
    stage: Stage<'a>,
    admission: Admission,
    status: Status,
    began: Instant,
    running: usize,
    /// The jobs that are to be tried again, each with the time from which it may be.
    resting: Vec<(usize, f64)>,
}

impl<'a> Conductor<'a> {
    /// Begins where `status` has the jobs: some may be done or failed already.
    pub fn new(stage: Stage<'a>, plan: &Plan, timetable: &Timetable, status: Status) -> Self {
        let admission = Admission::new(plan, &timetable.order(plan));
        let states: Vec<State> = status.jobs.iter().map(|job| job.state).collect();
        let with =
            |state| states.iter().enumerate().filter(move |it| *it.1 == state).map(|it| it.0);
        let began = Instant::now();
        let mut this = Self { stage, admission, status, began, running: 0, resting: Vec::new() };
        stage.progress.set_total(states.len() as u64);
        with(State::Done).for_each(|job| this.finish(job));
        // The last first, or one that depends on another would count as skipped.
        for &job in plan.order().iter().rev().filter(|&&job| states[job] == State::Failed) {
            this.fail(job);
        }
        this
    }

    /// Runs to the end. A forecast can be slow, so another thread makes it and calls `report`.
    pub fn conduct(mut self, mut report: impl FnMut(Status) + Send) -> Status {
        thread::scope(|scope| {
            let (snapshots, to_report) = sync_channel::<(Status, Admission)>(1);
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
                    if has_news || self.stage.progress.check().is_err() {
                        break;
                    }
                }
            }
            self.last_word()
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
        if self.stage.progress.check().is_err() {
            return self.running > 0;
        }
        let now = self.now();
        for (job, _) in self.resting.extract_if(.., |(_, due)| *due <= now) {
            self.admission.retry(job);
        }
        for job in self.admission.admit(now) {
            let status = &mut self.status.jobs[job];
            status.attempts = status.attempts.saturating_add(1);
            status.span = Some(Span { start: now, end: now });
            let (stage, began, number) = (self.stage, self.began, status.attempts);
            let sender = endings.clone();
            let work = move || {
                let attempt = AssertUnwindSafe(|| stage.attempt(&stage.pipeline.jobs[job], number));
                let bug = |_| Err(Mishap::Unknown("A bug in Slackline cut it off".to_owned()));
                let outcome = catch_unwind(attempt).unwrap_or_else(bug);
                let _ = sender.send((job, began.elapsed().as_secs_f64(), outcome));
            };
            if let Err(error) = thread::Builder::new().spawn_scoped(scope, work) {
                let _ = endings.send((job, now, Err(Mishap::Failed(error.to_string()))));
            }
            self.running += 1;
        }
        self.running + self.resting.len() > 0
    }

    fn take_in(&mut self, (job, end, outcome): Ending) {
        self.running -= 1;
        let (model, status) = (&self.stage.pipeline.jobs[job], &mut self.status.jobs[job]);
        status.span = status.span.map(|span| Span { end, ..span });
        status.usage = outcome.as_ref().ok().copied();
        status.is_unknown = matches!(outcome, Err(Mishap::Unknown(_)));
        status.cause = outcome.err().map(|mishap| self.stage.secrets.mask(mishap.cause()));
        if status.cause.is_none() {
            self.finish(job);
        } else if status.is_unknown || status.attempts > model.retries {
            self.fail(job);
        } else {
            self.admission.pause(job);
            self.resting.push((job, end + model.retry_delay.0));
        }
    }

    fn finish(&mut self, job: usize) {
        self.admission.finish(job);
        self.stage.progress.advance(1);
    }

    fn fail(&mut self, job: usize) {
        let skipped = self.admission.fail(job);
        let cause = format!("It depends on \"{}\"", self.stage.pipeline.jobs[job].label());
        skipped.iter().for_each(|&other| self.status.jobs[other].cause = Some(cause.clone()));
        self.stage.progress.advance(1 + skipped.len() as u64);
    }

    fn snapshot(&self) -> Status {
        let (mut status, now) = (self.status.clone(), self.now());
        for (job, &state) in status.jobs.iter_mut().zip(self.admission.states()) {
            job.state = state;
            if state == State::Running {
                job.span = job.span.map(|span| Span { end: now, ..span });
            }
        }
        Status { now: Seconds(now), is_cancelled: self.stage.progress.check().is_err(), ..status }
    }

    /// The status at the end, when jobs wait only if the run was cancelled.
    fn last_word(&self) -> Status {
        let mut status = self.snapshot();
        for job in status.jobs.iter_mut().filter(|job| job.state == State::Waiting) {
            job.state = if job.attempts > 0 { State::Failed } else { State::Skipped };
            job.cause.get_or_insert_with(|| "Cancelled".to_owned());
        }
        Status { expected_finish: status.now, ..status }
    }
}

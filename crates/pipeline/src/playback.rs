//! Plays a run through the admission controller on a simulated clock, and says when each job ran.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Admission, ByJob, JobIndex, JobSpan, JobState, JobTimetable, PipelinePlan};

/// A run on a simulated clock. A clone is a snapshot.
#[derive(Clone, Debug)]
pub struct Playback {
    admission: Admission,
    durations: ByJob<f64>,
    spans: ByJob<JobSpan>,
    /// The running jobs by their ends. A time is kept as its bits, which sort as it does.
    ends: BinaryHeap<Reverse<(u64, JobIndex)>>,
    now: f64,
}

impl Playback {
    /// A run in which jobs really take `durations`, while the controller expects those of the plan.
    pub fn new(plan: &PipelinePlan, order: &[JobIndex], durations: ByJob<f64>) -> Self {
        Self::resume(Admission::new(plan, order), durations, 0.0, std::iter::empty())
    }

    pub(super) fn resume(
        admission: Admission,
        durations: ByJob<f64>,
        now: f64,
        running: impl Iterator<Item = (JobIndex, JobSpan)>,
    ) -> Self {
        debug_assert_eq!(durations.len(), admission.states().len());
        let spans = vec![JobSpan::default(); durations.len()].into();
        let mut playback = Self { admission, durations, spans, ends: BinaryHeap::new(), now };
        running.for_each(|(job, span)| playback.hold(job, span));
        playback
    }

    /// The controller, which knows states, free tokens and what jobs lack.
    pub fn admission(&self) -> &Admission {
        &self.admission
    }

    /// The time on the clock, in seconds.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// When a job runs, once it has started.
    pub fn span(&self, job: JobIndex) -> Option<JobSpan> {
        (self.admission.states()[job] != JobState::Waiting).then(|| self.spans[job])
    }

    /// Starts a job out of turn. False if it is not enabled.
    pub fn start(&mut self, job: JobIndex) -> bool {
        let started = self.admission.start(job, self.now);
        if started {
            self.record(job);
        }
        started
    }

    /// Starts the jobs whose turn it is. False if there are none.
    pub fn admit(&mut self) -> bool {
        let started = self.admission.admit(self.now);
        started.iter().for_each(|&job| self.record(job));
        !started.is_empty()
    }

    /// When a job next ends, or the controller next wants to be asked.
    pub fn next_event(&self) -> Option<f64> {
        let end = self.ends.peek().map(|&Reverse((end, _))| f64::from_bits(end))?;
        Some(self.admission.next_review(self.now).map_or(end, |review| review.min(end)))
    }

    /// Moves the clock on to `time` and ends the jobs that are due. It starts none.
    pub fn wait_until(&mut self, time: f64) {
        self.now = self.now.max(time);
        while let Some(&Reverse((end, job))) = self.ends.peek()
            && f64::from_bits(end) <= self.now
        {
            self.ends.pop();
            self.admission.finish(job);
        }
    }

    /// Lets the controller run to the end.
    pub fn complete(mut self) -> JobTimetable {
        self.admit();
        while let Some(next) = self.next_event() {
            self.wait_until(next);
            self.admit();
        }
        JobTimetable { spans: self.spans }
    }

    fn record(&mut self, job: JobIndex) {
        let end = self.now + self.durations[job].max(0.0);
        self.hold(job, JobSpan { start: self.now, end });
    }

    fn hold(&mut self, job: JobIndex, span: JobSpan) {
        self.spans[job] = span;
        self.ends.push(Reverse((span.end.to_bits(), job)));
    }
}

/// The run in which jobs queue as they become ready, and all take their mean durations.
pub fn first_come_first_served(plan: &PipelinePlan) -> JobTimetable {
    Playback::new(plan, &[], plan.durations().clone()).complete()
}

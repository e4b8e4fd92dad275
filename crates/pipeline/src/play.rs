//! Plays a run through the admission controller on a simulated clock, and says when each job ran.

use std::{cmp::Reverse, collections::BinaryHeap};

use slackline_base::units::Seconds;

use super::{Admission, Plan, State};

/// When a job runs, in seconds from the start of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    /// When it takes its tokens.
    pub start: f64,
    /// When it returns them.
    pub end: f64,
}

/// When every job runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timetable {
    /// By job number.
    pub spans: Vec<Span>,
}

impl Timetable {
    /// When the last job ends.
    pub fn finish(&self) -> Seconds {
        Seconds(self.spans.iter().map(|span| span.end).fold(0.0, f64::max))
    }

    /// The jobs by their start, each behind all that it waits for. [`Admission::new`] takes this.
    pub fn order(&self, plan: &Plan) -> Vec<usize> {
        let mut order = plan.order().to_vec();
        order.sort_by(|&a, &b| {
            let (a, b) = (self.spans[a], self.spans[b]);
            a.start.total_cmp(&b.start).then((a.end > a.start).cmp(&(b.end > b.start)))
        });
        order
    }
}

/// A run on a simulated clock. A clone is a snapshot.
#[derive(Clone, Debug)]
pub struct Playback {
    admission: Admission,
    durations: Vec<f64>,
    spans: Vec<Span>,
    /// The running jobs by their ends. Times from zero up are ordered as their bits are.
    ends: BinaryHeap<Reverse<(u64, usize)>>,
    now: f64,
}

impl Playback {
    /// A run in which jobs really take `durations`, while the controller expects those of the plan.
    pub fn new(plan: &Plan, order: &[usize], durations: Vec<f64>) -> Self {
        Self::resume(Admission::new(plan, order), durations, 0.0, std::iter::empty())
    }

    pub(super) fn resume(
        admission: Admission,
        durations: Vec<f64>,
        now: f64,
        running: impl Iterator<Item = (usize, Span)>,
    ) -> Self {
        let spans = vec![Span::default(); durations.len()];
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
    pub fn span(&self, job: usize) -> Option<Span> {
        (self.admission.states()[job] != State::Waiting).then(|| self.spans[job])
    }

    /// Starts a job out of turn. False if it is not enabled.
    pub fn start(&mut self, job: usize) -> bool {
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

    /// Lets the controller run until `time`, or until the last job ends if that comes first.
    fn run_until(&mut self, time: f64) {
        self.admit();
        while let Some(next) = self.next_event() {
            self.wait_until(next.min(time));
            if next > time {
                break;
            }
            self.admit();
        }
    }

    /// Lets the controller run to the end.
    pub fn complete(mut self) -> Timetable {
        self.run_until(f64::INFINITY);
        Timetable { spans: self.spans }
    }

    fn record(&mut self, job: usize) {
        let end = self.now + self.durations[job].max(0.0);
        self.hold(job, Span { start: self.now, end });
    }

    fn hold(&mut self, job: usize, span: Span) {
        self.spans[job] = span;
        self.ends.push(Reverse((span.end.to_bits(), job)));
    }
}

/// The run in which jobs queue as they become ready, and all take their mean durations.
pub fn first_come_first_served(plan: &Plan) -> Timetable {
    Playback::new(plan, &[], plan.durations().to_vec()).complete()
}

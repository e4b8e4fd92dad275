//! The sums that a stretch of simulation adds up to. Their size does not depend on its length.

use slackline_base::index::{IndexVec, index_vec};

use super::Histogram;
use crate::network::{AssignmentIndex, CalendarIndex, CaseOutcome, EndIndex, Network, PoolIndex};

#[derive(Clone, Debug, Default)]
pub struct RunTally {
    /// The simulated time over which the counted cases arrived, in seconds.
    pub span: f64,
    /// By calendar, how much of that was on duty.
    pub on_duty: IndexVec<CalendarIndex, f64>,
    /// The counted cases that finished.
    pub cases: u64,
    /// Those that met the deadline.
    pub on_time: u64,
    /// Those that failed.
    pub failed: u64,
    /// The counted cases that finished with an outcome to be ignored. They are in no sum above.
    pub ignored: u64,
    /// By end, how often a counted case got there, by the outcome that this gave it.
    pub ends: IndexVec<EndIndex, [u64; 3]>,
    /// The sum of the times of `cases`.
    pub time: f64,
    pub histogram: Histogram,
    pub assignments: IndexVec<AssignmentIndex, TaskTally>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TaskTally {
    /// How often the work began, warm-up included. The other sums are for counted cases only.
    pub executions: u64,
    pub count: u64,
    pub wait: f64,
    pub work: f64,
    /// The part of the wait that was outside working hours.
    pub closed: f64,
    /// The time for which work was paused because its server was off duty.
    pub paused: f64,
}

impl RunTally {
    pub fn new(network: &Network) -> Self {
        let assignments = index_vec![TaskTally::default(); network.assignments().count()];
        let ends = index_vec![[0; 3]; network.ends.len()];
        let on_duty = index_vec![0.0; network.calendars.len()];
        Self { assignments, ends, on_duty, ..Self::default() }
    }

    /// The sums of some assignments together.
    pub fn sum(&self, assignments: &[AssignmentIndex]) -> TaskTally {
        let mut sum = TaskTally::default();
        assignments.iter().for_each(|&assignment| sum.add(&self.assignments[assignment]));
        sum
    }

    /// How long a pool was on duty.
    pub fn duty(&self, network: &Network, pool: PoolIndex) -> f64 {
        network.pool_calendars[pool].map_or(self.span, |calendar| self.on_duty[calendar])
    }

    #[inline]
    pub fn record_case(&mut self, time: f64, on_time: bool, outcome: CaseOutcome) {
        if outcome == CaseOutcome::Ignored {
            self.ignored += 1;
            return;
        }
        self.cases += 1;
        self.on_time += u64::from(on_time);
        self.failed += u64::from(outcome == CaseOutcome::Failed);
        self.time += time;
        self.histogram.record(time);
    }

    pub fn add(&mut self, other: &Self) {
        self.span += other.span;
        self.on_duty.iter_mut().zip(&other.on_duty).for_each(|(duty, other)| *duty += other);
        self.cases += other.cases;
        self.on_time += other.on_time;
        self.failed += other.failed;
        self.ignored += other.ignored;
        let ends = self.ends.iter_mut().flatten().zip(other.ends.iter().flatten());
        ends.for_each(|(own, other)| *own += other);
        self.time += other.time;
        self.histogram.add(&other.histogram);
        self.assignments.iter_mut().zip(&other.assignments).for_each(|(own, other)| own.add(other));
    }
}

impl TaskTally {
    pub fn add(&mut self, other: &Self) {
        self.executions += other.executions;
        self.count += other.count;
        self.wait += other.wait;
        self.work += other.work;
        self.closed += other.closed;
        self.paused += other.paused;
    }
}

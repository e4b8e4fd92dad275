//! The sums that a stretch of simulation adds up to. Their size does not depend on its length.

use super::Histogram;

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The simulated time over which the counted cases arrived, in seconds.
    pub span: f64,
    /// The counted cases that finished.
    pub cases: u64,
    /// Those that met the deadline.
    pub on_time: u64,
    /// The sum of their times.
    pub time: f64,
    pub histogram: Histogram,
    pub tasks: Vec<TaskTally>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TaskTally {
    /// For all cases, warm-up included. The other sums are for counted cases.
    pub executions: u64,
    pub count: u64,
    pub wait: f64,
    pub work: f64,
}

impl Tally {
    pub fn new(tasks: usize) -> Self {
        Self { tasks: vec![TaskTally::default(); tasks], ..Self::default() }
    }

    #[inline]
    pub fn record_case(&mut self, time: f64, on_time: bool) {
        self.cases += 1;
        self.on_time += u64::from(on_time);
        self.time += time;
        self.histogram.record(time);
    }

    pub fn add(&mut self, other: &Self) {
        self.span += other.span;
        self.cases += other.cases;
        self.on_time += other.on_time;
        self.time += other.time;
        self.histogram.add(&other.histogram);
        self.tasks.iter_mut().zip(&other.tasks).for_each(|(task, other)| task.add(other));
    }
}

impl TaskTally {
    pub fn add(&mut self, other: &Self) {
        self.executions += other.executions;
        self.count += other.count;
        self.wait += other.wait;
        self.work += other.work;
    }
}

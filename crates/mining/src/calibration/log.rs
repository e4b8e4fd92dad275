//! An event log, however it was stored.

/// One activity done once for one case. Numbers are indices into the log's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// The case.
    pub case: u32,
    /// The activity.
    pub activity: u32,
    /// Who did it, if that is known.
    pub resource: Option<u32>,
    /// How far the local clock was ahead of UTC at its start, in seconds.
    pub offset: i32,
    /// When it began and ended, in seconds of UTC from [`EPOCH`](crate::calendar::EPOCH).
    pub times: [f64; 2],
    /// For how many seconds in between it was suspended.
    pub suspended: f64,
}

impl Instance {
    /// Its times on the local clock, which working hours follow.
    pub fn local(&self) -> [f64; 2] {
        self.times.map(|time| time + f64::from(self.offset))
    }
}

/// What was done.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// By case, and within a case by start.
    pub instances: Vec<Instance>,
    /// Work that was begun and then aborted, by case. It is part of a case's time, not of an activity's.
    pub aborted: Vec<Instance>,
    /// The names of the activities.
    pub activities: Vec<String>,
    /// The names of those who did them.
    pub resources: Vec<String>,
    /// How many starts had no end, or ends no start.
    pub unpaired: usize,
    /// How many events did not start, suspend, resume or end any work.
    pub passed_over: usize,
}

impl Log {
    /// The instances of each case.
    pub(crate) fn by_case(&self) -> impl Iterator<Item = &[Instance]> {
        self.instances.chunk_by(|a, b| a.case == b.case)
    }

    /// From each case's first start to its last end, in seconds, shortest first.
    pub fn case_times(&self) -> Vec<f64> {
        let length = |case: &[Instance]| {
            let aborted =
                &self.aborted[self.aborted.partition_point(|it| it.case < case[0].case)..];
            let aborted = aborted.iter().take_while(|it| it.case == case[0].case);
            extent(case.iter().chain(aborted).map(|it| it.times)).unwrap_or(0.0)
        };
        let mut times: Vec<f64> = self.by_case().map(length).collect();
        times.sort_unstable_by(f64::total_cmp);
        times
    }
}

/// The time from the first start to the last end.
pub(super) fn extent(spans: impl Iterator<Item = [f64; 2]>) -> Option<f64> {
    let [start, end] = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
    Some(end - start)
}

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
    /// The names of the activities.
    pub activities: Vec<String>,
    /// The names of those who did them.
    pub resources: Vec<String>,
    /// How many starts had no end, or ends no start.
    pub unpaired: usize,
    /// How many events were neither a start nor an end.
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
            case.iter().map(|it| it.times[1] - case[0].times[0]).fold(0.0, f64::max)
        };
        let mut times: Vec<f64> = self.by_case().map(length).collect();
        times.sort_unstable_by(f64::total_cmp);
        times
    }
}

//! An event log, however it was stored.

use slackline_base::index::{IndexVec, define_index_type};

define_index_type! {
    /// The position of an activity among the names of a log. It is small, since every row has one.
    pub struct ActivityIndex = u32;
}
define_index_type! {
    /// The position of a resource among the names of a log.
    pub struct ResourceIndex = u32;
}

/// One activity done once for one case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActivityInstance {
    /// The case.
    pub case: u32,
    /// The activity.
    pub activity: ActivityIndex,
    /// Who did it, if that is known.
    pub resource: Option<ResourceIndex>,
    /// How far the local clock was ahead of UTC at its start, in seconds.
    pub offset: i32,
    /// When it began and ended, in seconds of UTC from [`EPOCH`](slackline_base::calendar::EPOCH).
    pub times: [f64; 2],
    /// For how many seconds in between it was suspended.
    pub suspended: f64,
}

impl ActivityInstance {
    /// Its times on the local clock, which working hours follow.
    pub fn local(&self) -> [f64; 2] {
        self.times.map(|time| time + f64::from(self.offset))
    }
}

/// All the work that an event log records.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// By case, and within a case by start.
    pub instances: Vec<ActivityInstance>,
    /// Work that was begun and then aborted, by case. It is part of a case's time, not of an activity's.
    pub aborted: Vec<ActivityInstance>,
    /// The names of the activities.
    pub activities: IndexVec<ActivityIndex, String>,
    /// The names of those who did them.
    pub resources: IndexVec<ResourceIndex, String>,
    /// How many starts had no end, or ends no start.
    pub unpaired: usize,
    /// How many events did not start, suspend, resume or end any work.
    pub passed_over: usize,
}

impl Log {
    /// The instances of each case.
    pub(crate) fn by_case(&self) -> impl Iterator<Item = &[ActivityInstance]> {
        self.instances.chunk_by(|a, b| a.case == b.case)
    }

    /// From each case's first start to its last end, in seconds, shortest first.
    pub fn case_times(&self) -> Vec<f64> {
        let length = |case: &[ActivityInstance]| {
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

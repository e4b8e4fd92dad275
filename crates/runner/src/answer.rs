//! A real run, as tables.

use slackline_pipeline::JobIndex;
use slackline_view::chart::{Cell, Scale, Table};

use crate::{ChangedFigure, JobStatus, Run, RunStatus};

/// Where in [`jobs`] the times end, and the workers, memory and I/O begin.
pub const USAGE_COLUMN: usize = 6;

/// Every job, planned beside actual, with what it took.
pub fn jobs(run: &Run, status: &RunStatus) -> Table {
    let figure =
        |value: Option<f64>, scale| value.map_or(Cell::Empty, |it| Cell::Number(it, scale));
    let time = |seconds| figure(seconds, Scale::Time);
    let megabytes =
        |bytes: Option<u64>| figure(bytes.map(|it| it as f64 / f64::from(1 << 20)), Scale::Whole);
    let row = |(number, job): (JobIndex, &JobStatus)| {
        let (planned, usage) = (run.timetable().spans[number], job.usage);
        [
            run.pipeline().jobs[number].label().into(),
            job.word().into(),
            time(Some(planned.start)),
            time(job.span.map(|it| (it.start * 1e3).round() / 1e3)),
            time(Some(planned.end - planned.start)),
            time(job.span.map(|it| it.end - it.start).or(usage.map(|it| it.seconds))),
            figure(usage.and_then(|it| it.workers).map(f64::from), Scale::Whole),
            megabytes(usage.and_then(|it| it.memory_bytes)),
            megabytes(usage.and_then(|it| it.io_bytes)),
        ]
    };
    let headings =
        ["Job", "State", "Due", "Started", "Planned", "Took", "Workers", "Memory MB", "I/O MB"];
    Table::new("Run", headings, status.jobs.iter_enumerated().map(row))
}

/// The figures that writing back changes.
pub fn lessons(lessons: &[ChangedFigure]) -> Table {
    let row = |it: &ChangedFigure| [&it.job, &it.figure, &it.before, &it.after].map(Cell::from);
    Table::new("Measured figures", ["Job", "Figure", "Was", "Is"], lessons.iter().map(row))
}

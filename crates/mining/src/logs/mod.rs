//! Event logs: CSV, XES and workbooks in, gzipped or not, and simulated ones out.

mod collect;
mod lifecycle;
mod stamp;
mod table;
mod write;
mod xes;

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use slackline_base::files::{
    Fault, FileError, has_ending,
    stream::{Bounded, Limit, gunzipped, unreadable},
    table::is_workbook,
    xml,
};
pub use stamp::DateOrder;
pub use table::LogField;
pub use write::render;

use self::collect::Collector;
use crate::calibration::Log;

/// The endings of the names of logs.
pub const ENDINGS: [&str; 9] = ["csv", "tsv", "txt", "xes", "gz", "xlsx", "xlsm", "xls", "ods"];
/// The most bytes that a log may have, once it is unpacked.
const MAX_SIZE: Limit =
    Limit(4 << 30, "is over the limit of 4 GB for a log. Export a shorter period");

/// What a table does not say about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LogLayout {
    /// In the order of [`LogField::ALL`], the heading of each field's column where it is not a usual one.
    pub columns: [Option<String>; LogField::ALL.len()],
    /// How to read dates such as 01/02/2024.
    pub dates: Option<DateOrder>,
}

/// Why a log was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{error}")]
pub struct LogError {
    /// What is wrong.
    pub error: FileError,
    /// The table's headings, if a [`LogLayout`] would help.
    pub headings: Vec<String>,
}

/// A fault, and the headings if a layout would mend it.
struct ReadFault(Fault, Vec<String>);

impl From<Fault> for ReadFault {
    fn from(fault: Fault) -> Self {
        Self(fault, Vec::new())
    }
}

/// Whether a file's name says that it is a log, and its content does not say that it holds traces.
pub fn is_log(path: &Path) -> bool {
    has_ending(path, &ENDINGS) && !slackline_traces::import::recognises(path)
}

/// Reads a log.
pub fn read(path: &Path, layout: &LogLayout) -> Result<Log, LogError> {
    let log = collect_in_order(path, layout).and_then(|collector| Ok(collector.finish()?));
    log.map_err(|ReadFault(fault, headings)| LogError { error: fault.in_file(path), headings })
}

/// Reads dates with the day first, and starts again with the month first if a date rules that out.
/// If no date settles the order and the layout gives none, the log is refused.
fn collect_in_order(path: &Path, layout: &LogLayout) -> Result<Collector, ReadFault> {
    let mut collector = Collector::new(layout.dates.unwrap_or_default());
    let mut result = collect(path, layout, &mut collector);
    if layout.dates.is_none() && collector.dates.contradicted {
        collector = Collector::new(DateOrder::MonthFirst);
        result = collect(path, layout, &mut collector);
    } else if let (Ok(()), None, Some(example)) = (&result, layout.dates, collector.dates.doubt()) {
        let doubt = format!(
            "dates such as {example:?} could have the day or the month first. Say which with --dates dmy or --dates mdy"
        );
        return Err(ReadFault(Fault::new(doubt), collector.headings));
    }
    result.map(|()| collector)
}

fn collect(path: &Path, layout: &LogLayout, collector: &mut Collector) -> Result<(), ReadFault> {
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().is_ok_and(|it| it.len() > MAX_SIZE.0) {
        return Err(Fault::new(MAX_SIZE.1).into());
    }
    let mut source = BufReader::with_capacity(1 << 16, Bounded::new(gunzipped(file)?, MAX_SIZE));
    match source.fill_buf().map_err(unreadable)? {
        [] => Err(Fault::new("is empty. Choose a file that holds a log").into()),
        start if xml::recognises(start) && !is_workbook(start) => Ok(xes::read(source, collector)?),
        _ => table::read(source, layout, collector),
    }
}

/// The counts that `info` prints.
pub fn counts(log: &Log) -> Vec<(&'static str, usize)> {
    vec![
        ("cases", log.by_case().count()),
        ("instances", log.instances.len()),
        ("activities", log.activities.len()),
        ("resources", log.resources.len()),
    ]
}

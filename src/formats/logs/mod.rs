//! Event logs: CSV, XES and workbooks in, gzipped or not, and simulated ones out.

mod collect;
mod stamp;
mod table;
mod write;
mod xes;

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
};

pub use stamp::DateOrder;
pub use table::Field;
pub use write::write;

use self::collect::Collector;
use super::{Fault, FileError};
use crate::calibration::Log;

/// The endings of the names of logs.
pub const ENDINGS: [&str; 9] = ["csv", "tsv", "txt", "xes", "gz", "xlsx", "xlsm", "xls", "ods"];
/// The most bytes that a log may have, once it is unpacked.
const MAX_SIZE: u64 = 4 << 30;

/// What a table does not say about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// In the order of [`Field::ALL`], the heading of each field's column where it is not a usual one.
    pub columns: [Option<String>; Field::ALL.len()],
    /// How to read dates such as 01/02/2024.
    pub dates: Option<DateOrder>,
}

/// Why a log was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{error}")]
pub struct LogError {
    /// What is wrong.
    pub error: FileError,
    /// The table's headings, if a [`Layout`] would help.
    pub headings: Vec<String>,
}

/// A fault, and the headings if a layout would mend it.
struct Trouble(Fault, Vec<String>);

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Self {
        Self(fault, Vec::new())
    }
}

fn unreadable(error: impl std::fmt::Display) -> Fault {
    Fault::new(format_args!("cannot be read: {error}. Check the name, or export the log again"))
}

/// The bytes of a file, unpacked if it is gzipped.
fn bytes(path: &Path) -> std::io::Result<impl BufRead + use<>> {
    let mut file = BufReader::new(File::open(path)?);
    let unpacked: Box<dyn Read> = if file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        Box::new(flate2::bufread::MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    Ok(BufReader::with_capacity(1 << 16, unpacked.take(MAX_SIZE)))
}

/// Whether a file that starts so is XML, and not a table.
fn is_xml(start: &[u8]) -> bool {
    !crate::formats::table::is_workbook(start)
        && start.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'<')
}

/// Whether a file's name says that it is a log.
pub fn is_log(path: &Path) -> bool {
    path.extension()
        .is_some_and(|own| ENDINGS.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Reads a log.
pub fn read(path: &Path, layout: &Layout) -> Result<Log, LogError> {
    let attempt = |order: DateOrder| -> Result<Collector, Trouble> {
        let (mut source, mut collector) = (bytes(path).map_err(unreadable)?, Collector::new(order));
        if source.fill_buf().map_err(unreadable)?.is_empty() {
            return Err(Fault::new("is empty. Choose a file that holds a log").into());
        }
        let result = match is_xml(source.fill_buf().map_err(unreadable)?) {
            true => xes::read(source, &mut collector).map_err(Trouble::from),
            false => table::read(source, layout, &mut collector),
        };
        result.or_else(|trouble| {
            if collector.dates.contradicted
                && layout.dates.is_none()
                && order == DateOrder::DayFirst
            {
                Ok(())
            } else {
                Err(trouble)
            }
        })?;
        Ok(collector)
    };
    // Days come first until a date shows that they cannot. Only some date can confirm that they do.
    let settled = attempt(layout.dates.unwrap_or(DateOrder::DayFirst)).and_then(|first| match (&first.dates.doubtful, layout.dates) {
        _ if first.dates.contradicted => attempt(DateOrder::MonthFirst),
        (Some(example), None) if !first.dates.confirmed => {
            let doubt = format!("dates such as {example:?} could have the day or the month first. Say which with --dates dmy or --dates mdy");
            Err(Trouble(Fault::new(doubt), first.headings))
        }
        _ => Ok(first),
    });
    settled
        .and_then(|collector| Ok(collector.finish()?))
        .map_err(|Trouble(fault, headings)| LogError { error: fault.in_file(path), headings })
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

//! A log as a table: delimited text, or a sheet of a workbook.

use std::{
    io::{BufRead, Read},
    path::Path,
};

use calamine::{Data, Reader};
use csv::StringRecord;

use super::{
    Layout, Trouble,
    collect::{Collector, Record},
    unreadable,
};
use crate::formats::Fault;

/// How far down the headings may be, below a title.
const TITLE_ROWS: usize = 30;

/// What a column of a log can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Which case.
    Case,
    /// Which activity.
    Activity,
    /// When it began.
    Start,
    /// When it ended, or when the event happened.
    End,
    /// Who did it. It may be missing.
    Resource,
    /// Whether a row is a start or an end, where each has a row of its own.
    Transition,
}

impl Field {
    /// Every field.
    pub const ALL: [Self; 6] =
        [Self::Case, Self::Activity, Self::Start, Self::End, Self::Resource, Self::Transition];

    /// Its name, and then the headings that it usually has, in letters and digits only.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Case => &["case", "caseid", "caseconceptname"],
            Self::Activity => &["activity", "conceptname", "activityname", "task"],
            Self::Start => &["start", "starttime", "starttimestamp", "startdate"],
            Self::End => &[
                "end",
                "endtime",
                "timetimestamp",
                "endtimestamp",
                "completetimestamp",
                "enddate",
                "timestamp",
            ],
            Self::Resource => &["resource", "orgresource"],
            Self::Transition => &["transition", "lifecycletransition", "lifecycle"],
        }
    }
}

type Columns = [Option<usize>; Field::ALL.len()];

fn columns(headings: &StringRecord, layout: &Layout) -> Columns {
    let plain = |name: &str| {
        name.chars()
            .filter(|it| it.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    let headings: Vec<String> = headings.iter().map(plain).collect();
    let find = |name: &str| headings.iter().position(|heading| heading == name);
    std::array::from_fn(|field| match &layout.columns[field] {
        Some(given) => find(&plain(given)),
        None => Field::ALL[field].names().iter().find_map(|name| find(name)),
    })
}

/// The fields that a log cannot do without, or that were asked for, and that have no column.
fn missing(columns: &Columns, layout: &Layout) -> Vec<&'static str> {
    let needed = |field: usize| {
        field < 4 && (Field::ALL[field] != Field::Start || columns[5].is_none())
            || layout.columns[field].is_some()
    };
    (0..columns.len())
        .filter(|&field| columns[field].is_none() && needed(field))
        .map(|field| Field::ALL[field].names()[0])
        .collect()
}

/// `next` fills in a row and returns its number, until there are none.
fn read_rows(
    mut next: impl FnMut(&mut StringRecord) -> Result<Option<usize>, Fault>,
    layout: &Layout,
    collector: &mut Collector,
) -> Result<(), Trouble> {
    let (mut row, mut widest, mut found) = (StringRecord::new(), StringRecord::new(), None);
    let width = |row: &StringRecord| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    for _ in 0..TITLE_ROWS {
        if next(&mut row)?.is_none() {
            break;
        }
        found = Some(columns(&row, layout)).filter(|columns| missing(columns, layout).is_empty());
        if found.is_some() || width(&row) > width(&widest) {
            widest = row.clone();
        }
        if found.is_some() {
            break;
        }
    }
    collector.headings = widest
        .iter()
        .map(|heading| heading.trim().to_owned())
        .filter(|heading| !heading.is_empty())
        .collect();
    let Some(found) = found else {
        let (lacking, known) =
            (missing(&columns(&widest, layout), layout), collector.headings.join(", "));
        let fault = format!(
            "has no column for {} among its headings ({known:.300}). Name it with --{} HEADING",
            lacking.join(", "),
            lacking.first().unwrap_or(&"case")
        );
        return Err(Trouble(Fault::new(fault), collector.headings.clone()));
    };
    while let Some(number) = next(&mut row)? {
        let [case, activity, start, end, resource, transition] =
            found.map(|column| column.and_then(|it| row.get(it)).unwrap_or_default().trim());
        // Empty rows, the headings again, and a total or remark with no time are not part of the log.
        let is_remark =
            start.is_empty() && end.is_empty() && (case.is_empty() || activity.is_empty());
        if !is_remark && row != widest {
            let added = collector.add(Record { case, activity, resource, start, end, transition });
            added.map_err(|fault| Fault::at(format_args!("row {number}"), fault))?;
        }
    }
    Ok(())
}

pub fn read_text(
    source: impl BufRead,
    layout: &Layout,
    collector: &mut Collector,
) -> Result<(), Trouble> {
    let mut text = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .utf8_passthru(true)
        .build(source);
    let mut start = Vec::new();
    text.by_ref().take(1 << 16).read_to_end(&mut start).map_err(unreadable)?;
    let start = &start[..];
    // The separator is the one that shows the headings, or else the commonest.
    let reader = |separator| {
        csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(start)
    };
    let score = |&separator: &u8| {
        let known = reader(separator)
            .into_records()
            .take(TITLE_ROWS)
            .flatten()
            .map(|row| columns(&row, layout).iter().flatten().count());
        (known.max(), start.iter().filter(|&&byte| byte == separator).count())
    };
    let separator = b"|\t;,".iter().copied().max_by_key(score).unwrap_or(b',');
    let mut rows = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(start.chain(text));
    let next = |row: &mut StringRecord| match rows.read_record(row) {
        Ok(more) => Ok(more.then(|| row.position().map_or(0, |it| it.line() as usize))),
        Err(error) => Err(match error.position().filter(|_| !error.is_io_error()) {
            Some(at) => Fault::on_line(
                at.line() as usize,
                "this is not UTF-8 text. Save the file as CSV UTF-8",
            ),
            None => unreadable(error),
        }),
    };
    read_rows(next, layout, collector)
}

/// The first sheet that has the columns of a log.
pub fn read_workbook(
    path: &Path,
    layout: &Layout,
    collector: &mut Collector,
) -> Result<(), Trouble> {
    let mut workbook = calamine::open_workbook_auto(path).map_err(unreadable)?;
    let mut first_trouble = None;
    for name in workbook.sheet_names() {
        let sheet = workbook.worksheet_range(&name).map_err(unreadable)?;
        let mut rows = (sheet.start().map_or(0, |(row, _)| row as usize) + 1..).zip(sheet.rows());
        let text = |cell: &Data| match cell {
            Data::DateTime(moment) => {
                let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
                format!("{year:04}-{month}-{day} {hour}:{minute}:{second}.{milli:03}")
            }
            cell => cell.to_string(),
        };
        let next = |row: &mut StringRecord| {
            Ok(rows
                .next()
                .map(|(number, cells)| (*row = cells.iter().map(text).collect(), number).1))
        };
        match read_rows(next, layout, collector) {
            Err(trouble) if !trouble.1.is_empty() || sheet.is_empty() => {
                first_trouble = first_trouble.or(Some(trouble))
            }
            result => return result,
        }
    }
    first_trouble.map_or(Ok(()), Err)
}

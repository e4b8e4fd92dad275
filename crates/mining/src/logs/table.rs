//! A log as a table: delimited text, or a sheet of a workbook.

use std::io::Read;

use slackline_base::files::{
    Fault,
    table::{Headings, TableReader, unguarded},
};

use super::{
    LogLayout, ReadFault,
    collect::{Collector, LogRecord},
};

/// What a column of a log can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogField {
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

impl LogField {
    /// Every field.
    pub const ALL: [Self; 6] =
        [Self::Case, Self::Activity, Self::Start, Self::End, Self::Resource, Self::Transition];

    /// Its name, and then the headings that it usually has, in letters and digits only.
    fn names(self) -> &'static [&'static str] {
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

type ColumnPositions = [Option<usize>; LogField::ALL.len()];

fn columns(headings: &Headings, layout: &LogLayout) -> ColumnPositions {
    std::array::from_fn(|field| match &layout.columns[field] {
        Some(given) => headings.find(given),
        None => LogField::ALL[field].names().iter().find_map(|name| headings.find(name)),
    })
}

/// The fields that a log cannot do without, or that were asked for, and that have no column.
fn missing(columns: &ColumnPositions, layout: &LogLayout) -> Vec<&'static str> {
    let needed = |field: usize| match LogField::ALL[field] {
        _ if layout.columns[field].is_some() => true,
        LogField::Case | LogField::Activity | LogField::End => true,
        LogField::Start => columns[LogField::Transition as usize].is_none(),
        LogField::Resource | LogField::Transition => false,
    };
    let lacking = (0..columns.len()).filter(|&field| columns[field].is_none() && needed(field));
    lacking.map(|field| LogField::ALL[field].names()[0]).collect()
}

pub fn read(
    source: impl Read,
    layout: &LogLayout,
    collector: &mut Collector,
) -> Result<(), ReadFault> {
    let known = |headings: &Headings| columns(headings, layout).iter().flatten().count();
    let mut table = TableReader::read(source, known)?.ragged();
    collector.headings = table.headings().names().map(str::to_owned).collect();
    let found = columns(table.headings(), layout);
    if let lacking @ [first, ..] = &missing(&found, layout)[..] {
        let (lacking, known) = (lacking.join(", "), collector.headings.join(", "));
        let fault = format!(
            "has no column for {lacking} among its headings ({known:.300}). Name it with --{first} HEADING"
        );
        return Err(ReadFault(Fault::new(fault), collector.headings.clone()));
    }
    let labels = table.headings().find("concept:instance");
    while let Some(row) = table.next_row()? {
        let [case, activity, start, end, resource, transition] =
            found.map(|column| unguarded(row.cell(column)));
        // A total or a remark with no time is not part of the log.
        let is_remark =
            start.is_empty() && end.is_empty() && (case.is_empty() || activity.is_empty());
        if !is_remark {
            let label = row.cell(labels);
            let added = collector.add(LogRecord {
                case,
                activity,
                resource,
                start,
                end,
                transition,
                label,
            });
            added.map_err(|fault| Fault::at(format_args!("row {}", row.number()), fault))?;
        }
    }
    Ok(())
}

//! Tables of subscriptions and of events: an `id` column, and a column for each attribute.
//!
//! Invariant: a cell that could only fail to match by mistake, such as text among ranges, is
//! refused by its row and column.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use foldhash::HashSet;
use smallvec::SmallVec;

use super::{
    Fault, FileError,
    table::{Headings, Row, Table},
};
use crate::{
    items::Id,
    progress::Progress,
    subscriptions::{
        Column, Condition, ConditionError, Event, MAX_ATTRIBUTES, Subscription, Unit, Value, Word,
    },
};

const ID: &str = "id";
/// The most subscriptions that a table may hold.
const MAX_ROWS: usize = 10_000_000;

/// Subscriptions, as a table or a project lists them.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// In the order of the file. No two have one id.
    pub subscriptions: Vec<Subscription>,
    /// The attributes that events may have.
    pub columns: Vec<Column>,
    /// What may not be as its author meant.
    pub notes: Vec<String>,
}

/// A file that counts its bytes as progress, and ends in an error once that is cancelled.
struct Metered<'a, R>(R, &'a Progress);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.read(buffer).inspect(|&bytes| self.1.advance(bytes as u64))
    }
}

/// A file, or standard input for `-`.
fn source<'a>(path: &Path, progress: &'a Progress) -> Result<impl Read + use<'a>, Fault> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(super::table::unreadable)?)
    };
    Ok(Metered(source, progress))
}

impl Listing {
    /// Reads a table, or takes the subscriptions of a project. Progress is counted in bytes.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self, FileError> {
        if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron")) {
            return source(path, progress)
                .and_then(Self::read)
                .map_err(|fault| fault.in_file(path));
        }
        let subscribers = super::open(path, None)?.project.subscriptions.subscribers;
        Ok(Self {
            subscriptions: subscribers.iter().cloned().collect(),
            columns: Column::all(subscribers.iter()),
            notes: Vec::new(),
        })
    }

    /// Reads a table.
    pub fn read(source: impl Read) -> Result<Self, Fault> {
        let mut table = Table::read(source, |headings| headings.count(&[ID]))?;
        let id_column = table.headings().require(ID)?;
        let mut readers: Vec<_> = attributes(&table)?.into_iter().map(ColumnReader::new).collect();
        let (mut subscriptions, mut ids) = (Vec::new(), HashSet::default());
        while let Some(row) = table.next_row()? {
            let id = Id::from(cell(&row, id_column));
            if id.as_str().is_empty() || !ids.insert(id.clone()) {
                return Err(
                    row.fault(id_column, "each subscription needs an id of its own. Give it one")
                );
            } else if subscriptions.len() == MAX_ROWS {
                return Err(Fault::new("is over the limit of 10,000,000 subscriptions. Split it"));
            }
            let conditions = readers.iter_mut().filter_map(|reader| reader.read(&row).transpose());
            subscriptions.push(Subscription { id, when: conditions.collect::<Result<_, _>>()? });
        }
        let notes = readers.iter().filter_map(|it| Some(it.dashed.as_ref()?.to_string())).collect();
        Ok(Self {
            subscriptions,
            columns: readers.into_iter().map(|it| it.column).collect(),
            notes,
        })
    }
}

/// The position and name of each column but the ids. One with no heading is left out.
fn attributes(table: &Table) -> Result<Vec<(usize, Word)>, Fault> {
    let (id, mut found) = (table.headings().find(ID), Vec::<(usize, Word)>::new());
    let named = table.headings().iter().enumerate().filter(|(_, name)| !name.is_empty());
    for (position, name) in named.filter(|(position, _)| Some(*position) != id) {
        let name = Word::from(name);
        if found.len() == MAX_ATTRIBUTES {
            return Err(table.heading_row().fault(position, ConditionError::TooMany));
        } else if name == ID.into() || found.iter().any(|(_, other)| *other == name) {
            return Err(table
                .heading_row()
                .fault(position, "this heading is there twice. Rename one"));
        }
        found.push((position, name));
    }
    Ok(found)
}

/// A cell, without the apostrophe that keeps a spreadsheet from taking it for a formula.
fn cell<'a>(row: &Row<'a>, column: usize) -> &'a str {
    let text = row.cell(column);
    text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text)
}

/// Reads the conditions of one column, and sees that they go together.
#[derive(Default)]
struct ColumnReader {
    position: usize,
    column: Column,
    has_range: bool,
    /// What to say of its first text, should the column turn out to hold ranges.
    first_text: Option<Fault>,
    /// What to say of its first text that looks like a range, such as 20-25.
    dashed: Option<Fault>,
}

impl ColumnReader {
    fn new((position, name): (usize, Word)) -> Self {
        Self { position, column: Column::named(name), ..Self::default() }
    }

    fn read(&mut self, row: &Row) -> Result<Option<(Word, Condition)>, Fault> {
        let text = cell(row, self.position);
        let condition: Condition = text.parse().map_err(|error| row.fault(self.position, error))?;
        match condition {
            Condition::Any => return Ok(None),
            Condition::In(_) => self.has_range = true,
            Condition::Is(Value::Text(_)) if !text.starts_with('=') => self.note_text(row, text),
            Condition::Is(_) => {}
        }
        if self.has_range
            && let Some(fault) = self.first_text.take()
        {
            return Err(fault);
        }
        self.column.take_in(&condition);
        Ok(Some((self.column.name.clone(), condition)))
    }

    fn note_text(&mut self, row: &Row, text: &str) {
        let is_dashed = |(low, high)| Unit::read(low).is_ok() && Unit::read(high).is_ok();
        if self.dashed.is_none() && text.split_once(['-', '–']).is_some_and(is_dashed) {
            let doubt = format_args!("{text:?} is text, not a range. Write a range like 20..25");
            self.dashed = Some(row.fault(self.position, doubt));
        }
        if self.first_text.is_none() {
            let no_number = Unit::read(text).err().map(|error| row.fault(self.position, error));
            self.first_text = self.dashed.clone().or(no_number);
        }
    }
}

/// The events of a table, with their ids, read as they are asked for.
pub struct Events<'a> {
    path: &'a Path,
    table: Table<'a>,
    id_column: Option<usize>,
    known: &'a [Column],
    /// The known columns that it has, each with its position.
    columns: Vec<(usize, &'a Column)>,
    count: usize,
}

impl<'a> Events<'a> {
    /// Starts to read. Without an `id` column, events are numbered from 1.
    pub fn open(
        path: &'a Path,
        known: &'a [Column],
        progress: &'a Progress,
    ) -> Result<Self, FileError> {
        let count_known = |headings: &Headings| {
            headings.count(&[ID])
                + known.iter().filter_map(|it| headings.find(it.name.as_str())).count()
        };
        let open = || {
            let table = Table::read(source(path, progress)?, count_known)?;
            if table.headings().names().next().is_none() {
                return Err(Fault::new("is empty. Give it the headings of the subscriptions"));
            }
            let identify = |(position, name): (usize, Word)| {
                let is_spelled_so =
                    |it: &&Column| table.headings().find(it.name.as_str()) == Some(position);
                let column = known
                    .iter()
                    .find(|it| it.name == name)
                    .or_else(|| known.iter().find(is_spelled_so));
                column
                    .map(|it| (position, it))
                    .ok_or_else(|| table.heading_row().fault(position, unknown(known)))
            };
            let columns =
                attributes(&table)?.into_iter().map(identify).collect::<Result<_, _>>()?;
            Ok(Self { path, id_column: table.headings().find(ID), known, columns, table, count: 0 })
        };
        open().map_err(|fault| fault.in_file(path))
    }

    /// The attributes that subscriptions ask about and the table has no column for.
    pub fn lacking(&self) -> impl Iterator<Item = &Word> {
        let asked = self.known.iter().filter(|it| it.has_text || it.extent.is_some());
        asked
            .map(|it| &it.name)
            .filter(|&name| self.columns.iter().all(|(_, own)| own.name != *name))
    }

    fn read(&mut self) -> Result<Option<(Id, Event)>, Fault> {
        let Some(row) = self.table.next_row()? else { return Ok(None) };
        self.count += 1;
        let mut values = SmallVec::<[(Word, Value); 8]>::new();
        for &(position, column) in &self.columns {
            let value = row.parse_with(position, |_| column.value(cell(&row, position)))?;
            values.extend(value.map(|value| (column.name.clone(), value)));
        }
        let given = self.id_column.map(|column| cell(&row, column)).filter(|id| !id.is_empty());
        let id = given.map_or_else(|| self.count.to_string().into(), Id::from);
        Ok(Some((id, values.into_iter().collect())))
    }
}

impl Iterator for Events<'_> {
    type Item = Result<(Id, Event), FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().map_err(|fault| fault.in_file(self.path)).transpose()
    }
}

fn unknown(known: &[Column]) -> String {
    let names: Vec<&str> =
        [ID].into_iter().chain(known.iter().map(|it| it.name.as_str())).collect();
    format!(
        "the subscriptions have no such column. Remove it, or use one of {:.300}",
        names.join(", ")
    )
}

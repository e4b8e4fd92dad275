//! A table of events, read one row at a time.

use std::path::Path;

use slackline_base::{
    conditions::{Event, Value, Word},
    files::{
        Fault, FileError,
        table::{Headings, TableReader, names_a_sum, unguarded},
    },
    items::Id,
    progress::Progress,
};
use smallvec::SmallVec;

use super::{ID, cells, source};
use crate::AttributeColumn;

/// The events of a table, with their ids, read as they are asked for.
pub struct EventReader<'a> {
    path: &'a Path,
    table: TableReader<'a>,
    id_column: Option<usize>,
    known: &'a [AttributeColumn],
    /// The known columns that it has, with their positions.
    columns: Vec<(&'a AttributeColumn, usize)>,
    count: usize,
    ends_in_sum: bool,
}

impl<'a> EventReader<'a> {
    /// Starts to read. Without an `id` column, events are numbered from 1.
    pub fn open(
        path: &'a Path,
        known: &'a [AttributeColumn],
        progress: &'a Progress,
    ) -> Result<Self, FileError> {
        let names: Vec<&str> =
            [ID].into_iter().chain(known.iter().map(|it| it.name.as_str())).collect();
        let open = || {
            let table = TableReader::read(source(path, progress)?, |it| it.count(&names))?;
            if table.headings().names().next().is_none() {
                return Err(Fault::new("is empty. Give it the headings of the subscriptions"));
            }
            let (mut columns, mut strange) = (Vec::new(), None);
            for (name, position) in cells::attributes(&table)? {
                match identify(&name, position, table.headings(), known) {
                    Some(column) => columns.push((column, position)),
                    None => strange = strange.or(Some(position)),
                }
            }
            let id_column = table.headings().find(ID);
            let events =
                Self { path, id_column, known, columns, table, count: 0, ends_in_sum: false };
            // An extra column is harmless, unless one is lacking: then it may be a misspelling.
            if let Some(position) = strange.filter(|_| events.lacking().next().is_some()) {
                let remedy = format!("Remove it, or use one of {:.300}", names.join(", "));
                let unknown = format_args!("the subscriptions have no such column. {remedy}");
                return Err(events.table.heading_row().fault(position, unknown));
            }
            Ok(events)
        };
        open().map_err(|fault| fault.in_file(path))
    }

    /// The columns that have conditions and that it does not have.
    fn lacking(&self) -> impl Iterator<Item = &AttributeColumn> {
        let asked = self.known.iter().filter(|it| it.has_text || it.extent.is_some());
        asked.filter(|it| self.columns.iter().all(|(own, _)| own.name != it.name))
    }

    /// Warnings about things that the table's author may not have meant.
    pub fn notes(&self) -> Vec<String> {
        let note = |it: &AttributeColumn| {
            format!("has no column \"{}\", so no condition on it is met.", it.name)
        };
        let sum = "has a last row that looks like a sum, and was matched as an event. Delete it.";
        self.lacking().map(note).chain(self.ends_in_sum.then(|| sum.to_owned())).collect()
    }

    fn read(&mut self) -> Result<Option<(Id, Event)>, Fault> {
        let Some(row) = self.table.next_row()? else { return Ok(None) };
        self.count += 1;
        self.ends_in_sum = names_a_sum(row.cell(self.id_column));
        let mut values = SmallVec::<[(Word, Value); 8]>::new();
        for &(column, position) in &self.columns {
            let text = cells::text(&row, position)?;
            if !text.is_empty() {
                let value = column.value(&text).map_err(|error| row.fault(position, error))?;
                values.push((column.name.clone(), value));
            }
        }
        let id = match unguarded(row.cell(self.id_column)) {
            "" => self.count.to_string().into(),
            given => given.into(),
        };
        Ok(Some((id, values.into_iter().collect())))
    }
}

impl Iterator for EventReader<'_> {
    type Item = Result<(Id, Event), FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().map_err(|fault| fault.in_file(self.path)).transpose()
    }
}

/// The column of this very name, or else the one that differs only in spaces and signs.
fn identify<'a>(
    name: &Word,
    position: usize,
    headings: &Headings,
    known: &'a [AttributeColumn],
) -> Option<&'a AttributeColumn> {
    let is_alike = |it: &&AttributeColumn| headings.find(it.name.as_str()) == Some(position);
    known.iter().find(|it| it.name == *name).or_else(|| known.iter().find(is_alike))
}

//! A table of events, read one row at a time.

use std::path::Path;

use smallvec::SmallVec;

use super::{
    ID,
    cells::{Cells, unguarded},
    source,
};
use crate::{
    formats::{
        Fault, FileError,
        table::{Headings, Table},
    },
    items::Id,
    progress::Progress,
    subscriptions::{Column, Event, Value, Word},
};

/// The events of a table, with their ids, read as they are asked for.
pub struct Events<'a> {
    path: &'a Path,
    table: Table<'a>,
    id_column: Option<usize>,
    known: &'a [Column],
    /// The known columns that it has.
    columns: Vec<(&'a Column, Cells)>,
    count: usize,
}

impl<'a> Events<'a> {
    /// Starts to read. Without an `id` column, events are numbered from 1.
    pub fn open(
        path: &'a Path,
        known: &'a [Column],
        progress: &'a Progress,
    ) -> Result<Self, FileError> {
        let names: Vec<&str> =
            [ID].into_iter().chain(known.iter().map(|it| it.name.as_str())).collect();
        let open = || {
            let table = Table::read(source(path, progress)?, |it| it.count(&names))?;
            if table.headings().names().next().is_none() {
                return Err(Fault::new("is empty. Give it the headings of the subscriptions"));
            }
            let mut columns = Vec::new();
            for (name, cells) in Cells::all(&table)? {
                let column =
                    identify(&name, cells.position, table.headings(), known).ok_or_else(|| {
                        let remedy = format!("Remove it, or use one of {:.300}", names.join(", "));
                        let unknown =
                            format_args!("the subscriptions have no such column. {remedy}");
                        table.heading_row().fault(cells.position, unknown)
                    })?;
                columns.push((column, cells));
            }
            Ok(Self { path, id_column: table.headings().find(ID), known, columns, table, count: 0 })
        };
        open().map_err(|fault| fault.in_file(path))
    }

    /// What may not be as its author meant, in the rows so far.
    pub fn notes(&self) -> Vec<String> {
        let asked = self.known.iter().filter(|it| it.has_text || it.extent.is_some());
        let lacking = asked.filter(|it| self.columns.iter().all(|(own, _)| own.name != it.name));
        let lacking = lacking
            .map(|it| format!("has no column \"{}\", so no condition on it is met.", it.name));
        let doubts = self.columns.iter().flat_map(|(_, cells)| &cells.doubt);
        lacking.chain(doubts.map(Fault::to_string)).collect()
    }

    fn read(&mut self) -> Result<Option<(Id, Event)>, Fault> {
        let Some(row) = self.table.next_row()? else { return Ok(None) };
        self.count += 1;
        let mut values = SmallVec::<[(Word, Value); 8]>::new();
        for (column, cells) in &mut self.columns {
            let value = row.parse_with(cells.position, |_| column.value(&cells.text(&row)))?;
            values.extend(value.map(|value| (column.name.clone(), value)));
        }
        let id = match unguarded(row.cell(self.id_column)) {
            "" => self.count.to_string().into(),
            given => given.into(),
        };
        Ok(Some((id, values.into_iter().collect())))
    }
}

impl Iterator for Events<'_> {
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
    known: &'a [Column],
) -> Option<&'a Column> {
    let is_alike = |it: &&Column| headings.find(it.name.as_str()) == Some(position);
    known.iter().find(|it| it.name == *name).or_else(|| known.iter().find(is_alike))
}

//! Tables of subscriptions and of events: an `id` column, and a column for each attribute.
//!
//! Invariant: a cell that could only fail to match by mistake, such as text among ranges, is
//! refused by its row and column.

mod cells;
mod events;

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

pub use events::EventReader;
use indexmap::IndexSet;
use slackline_base::{
    conditions::{Condition, Unit, Value, Word},
    files::{
        Fault, FileError,
        stream::{Metered, unreadable},
        table::{Row, TableReader, unguarded},
    },
    items::{Id, Items},
    progress::Progress,
};

use crate::{AttributeColumn, Subscription};

const ID: &str = "id";
/// The most subscriptions that a table may hold.
const MAX_ROWS: usize = 10_000_000;

/// Subscriptions, as a table or a project lists them.
#[derive(Clone, Debug, Default)]
pub struct SubscriptionTable {
    /// In the order of the file. No two have one id.
    pub subscriptions: Vec<Subscription>,
    /// The attributes that events may have.
    pub columns: Vec<AttributeColumn>,
    /// Warnings about things that the table's author may not have meant.
    pub notes: Vec<String>,
}

/// A file, or standard input for `-`.
fn source<'a>(path: &Path, progress: &'a Progress) -> Result<impl Read + use<'a>, Fault> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(unreadable)?)
    };
    Ok(Metered(source, progress))
}

impl SubscriptionTable {
    /// Reads a table from a file. Progress is counted in bytes.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self, FileError> {
        source(path, progress).and_then(Self::read).map_err(|fault| fault.in_file(path))
    }

    /// Lists the subscriptions of a project.
    pub fn of(subscribers: &Items<Subscription>) -> Self {
        let columns = AttributeColumn::all(subscribers.iter());
        Self { subscriptions: subscribers.iter().cloned().collect(), columns, notes: Vec::new() }
    }

    /// Reads a table.
    pub fn read(source: impl Read) -> Result<Self, Fault> {
        let mut table = TableReader::read(source, |headings| headings.count(&[ID]))?;
        let id_column = table.headings().require(ID)?;
        let mut readers: Vec<_> =
            cells::attributes(&table)?.into_iter().map(ColumnReader::new).collect();
        let (mut subscriptions, mut ids) =
            (Vec::new(), IndexSet::<Id, foldhash::fast::RandomState>::default());
        while let Some(row) = table.next_row()? {
            let id = Id::from(unguarded(row.cell(id_column)));
            if id.as_str().is_empty() || !ids.insert(id.clone()) {
                let fault = "each subscription needs an id of its own. Give it one";
                return Err(row.fault(id_column, fault));
            } else if subscriptions.len() == MAX_ROWS {
                return Err(Fault::new("is over the limit of 10,000,000 subscriptions. Split it"));
            }
            let conditions = readers.iter_mut().filter_map(|reader| reader.read(&row).transpose());
            subscriptions.push(Subscription { id, when: conditions.collect::<Result<_, _>>()? });
        }
        let doubts = readers.iter().flat_map(|it| &it.dashed);
        let mut notes: Vec<String> = doubts.map(Fault::to_string).collect();
        // A total or a footnote under the table would pass for a subscription.
        if let Some(Subscription { id, .. }) = subscriptions.last().filter(|it| it.when.is_empty())
        {
            notes.push(format!(
                "The last row, \"{id:.60}\", has no condition, so every event meets it."
            ));
        }
        let columns = readers.into_iter().map(|it| it.column).collect();
        Ok(Self { subscriptions, columns, notes })
    }
}

/// Reads the conditions of one column, and sees that they go together.
#[derive(Default)]
struct ColumnReader {
    position: usize,
    column: AttributeColumn,
    has_range: bool,
    /// The fault of its first cell of text, which counts only if the column also holds ranges.
    first_text: Option<Fault>,
    /// The warning for its first cell of text that looks like a range, such as 20-25.
    dashed: Option<Fault>,
}

impl ColumnReader {
    fn new((name, position): (Word, usize)) -> Self {
        Self { position, column: AttributeColumn::named(name), ..Self::default() }
    }

    fn read(&mut self, row: &Row) -> Result<Option<(Word, Condition)>, Fault> {
        let text = cells::text(row, self.position)?;
        let condition = text.parse().map_err(|error| row.fault(self.position, error))?;
        match condition {
            Condition::Any => return Ok(None),
            Condition::In(_) => self.has_range = true,
            Condition::Is(Value::Text(_)) if !text.starts_with('=') => self.note_text(row, &text),
            Condition::Is(_) => {}
        }
        if let Some(fault) = self.first_text.take_if(|_| self.has_range) {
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
            let no_number = Unit::read(text).err().map(|it| row.fault(self.position, it));
            self.first_text = self.dashed.clone().or(no_number);
        }
    }
}

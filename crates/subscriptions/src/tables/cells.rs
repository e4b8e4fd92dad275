//! The cells of attributes, freed of how a spreadsheet spells them.

use std::borrow::Cow;

use slackline_base::{
    conditions::{Condition, ConditionError, MAX_ATTRIBUTES, Word},
    files::{
        Fault,
        table::{Row, TableReader, unguarded},
    },
};

use super::ID;

/// The name and position of every column with a heading, but that of the ids.
pub fn attributes(table: &TableReader) -> Result<Vec<(Word, usize)>, Fault> {
    let (headings, id) = (table.heading_row(), table.headings().find(ID));
    let mut found = Vec::<(Word, usize)>::new();
    for (position, name) in table.headings().iter().map(Word::from).enumerate() {
        if name.as_str().is_empty() || Some(position) == id {
            continue;
        } else if found.len() == MAX_ATTRIBUTES {
            return Err(headings.fault(position, ConditionError::TooMany));
        } else if name == ID.into() || found.iter().any(|(other, _)| *other == name) {
            return Err(headings.fault(position, "this heading is there twice. Rename one"));
        }
        found.push((name, position));
    }
    Ok(found)
}

/// A cell, which may hold numbers or text. A comma in text stays one.
pub fn text<'a>(row: &Row<'a>, position: usize) -> Result<Cow<'a, str>, Fault> {
    let text = unguarded(row.cell(position));
    let is_numeric =
        || text.replace(',', ".").parse().is_ok_and(|it: Condition| it.range().is_some());
    if row.has_decimal_commas() && is_numeric() { row.numbers(position) } else { Ok(text.into()) }
}

//! The cells of one attribute's column, freed of how a spreadsheet spells them.

use std::borrow::Cow;

use super::ID;
use crate::{
    formats::{
        Fault,
        table::{Row, Table},
    },
    subscriptions::{Condition, ConditionError, MAX_ATTRIBUTES, Word},
};

#[derive(Default)]
pub struct Cells {
    pub position: usize,
    has_decimal_commas: bool,
    /// What to say of the first number whose point may mark thousands.
    pub doubt: Option<Fault>,
}

impl Cells {
    /// Every column with a heading, but that of the ids.
    pub fn all(table: &Table) -> Result<Vec<(Word, Self)>, Fault> {
        let (headings, mut found) = (table.heading_row(), Vec::<(Word, Self)>::new());
        let (id, has_decimal_commas) = (table.headings().find(ID), table.has_decimal_commas());
        for (position, name) in table.headings().iter().map(Word::from).enumerate() {
            if name.as_str().is_empty() || Some(position) == id {
                continue;
            } else if found.len() == MAX_ATTRIBUTES {
                return Err(headings.fault(position, ConditionError::TooMany));
            } else if name == ID.into() || found.iter().any(|(other, _)| *other == name) {
                return Err(headings.fault(position, "this heading is there twice. Rename one"));
            }
            found.push((name, Self { position, has_decimal_commas, doubt: None }));
        }
        Ok(found)
    }

    /// Its cell in a row. Where commas are decimal marks, even 12,345 has only one meaning.
    pub fn text<'a>(&mut self, row: &Row<'a>) -> Cow<'a, str> {
        let text = unguarded(row.cell(self.position));
        if !self.has_decimal_commas {
            return text.into();
        }
        let pointed = text.replace(',', ".");
        if !pointed.parse().is_ok_and(|it: Condition| it.range().is_some()) {
            return text.into();
        }
        if self.doubt.is_none() && text.split("..").any(may_mark_thousands) {
            let doubt = format_args!(
                "the point in {text:?} is read as a decimal mark. If it marks thousands, leave it out"
            );
            self.doubt = Some(row.fault(self.position, doubt));
        }
        pointed.into()
    }
}

fn may_mark_thousands(number: &str) -> bool {
    let digits = number.trim_matches(|it: char| !it.is_ascii_digit());
    digits.split_once('.').is_some_and(|(whole, fraction)| {
        fraction.len() == 3 && whole.len() <= 3 && !whole.starts_with('0')
    })
}

/// A cell without the apostrophe that keeps a spreadsheet from taking it for a formula.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}

//! Tables as people type them and spreadsheets save them, read one row at a time.
//!
//! Invariant: a reader sees the same headings and cells whatever the separator, line ending,
//! encoding or kind of workbook, and never sees a title, an empty row or the headings again.

mod encoding;
mod text;
mod workbook;

use std::{
    borrow::Cow,
    cmp::Reverse,
    fmt::Display,
    fs::File,
    io::{Cursor, Read},
    path::Path,
};

use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;
pub use workbook::is_workbook;

use super::{Fault, stream::unreadable};
use crate::units::may_mark_thousands;

/// The endings of the names of tables.
pub const ENDINGS: [&str; 7] = ["csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods"];
/// How far down the headings may be, below a title.
const TITLE_ROWS: usize = 30;
/// How many bytes of text are searched for the headings.
const PREVIEW: u64 = 1 << 16;
/// What a spreadsheet takes for the start of a formula.
const FORMULA: [char; 4] = ['=', '+', '-', '@'];

/// The names of a table's columns.
#[derive(Clone, Debug, Default)]
pub struct Headings(StringRecord);

impl Headings {
    /// Each column's heading, which may be empty.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(str::trim)
    }

    /// The headings that are not empty.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().filter(|heading| !heading.is_empty())
    }

    /// The first column of this name. Only letters and digits count, and not their case.
    pub fn find(&self, name: &str) -> Option<usize> {
        fn plain(name: &str) -> impl Iterator<Item = char> {
            name.nfc().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase)
        }
        self.iter().position(|heading| plain(heading).eq(plain(name)))
    }

    /// How many of these names have a column.
    pub fn count(&self, names: &[&str]) -> usize {
        names.iter().filter_map(|name| self.find(name)).count()
    }

    /// The column of this name, or a fault that lists the ones there are.
    pub fn require(&self, name: &str) -> Result<usize, Fault> {
        self.find(name).ok_or_else(|| {
            let known = self.names().collect::<Vec<_>>().join(", ");
            if known.is_empty() {
                return Fault::new(format!("is empty. Give it a row of headings, with \"{name}\""));
            }
            Fault::new(format!(
                "has no column \"{name}\" among its headings ({known:.300}). Add it"
            ))
        })
    }
}

/// Fills in the next row and returns the number of its last line, until there are none.
type RowReader<'a> = Box<dyn FnMut(&mut StringRecord) -> Result<Option<usize>, Fault> + 'a>;

/// Delimited text or a sheet of a workbook, read as far as its headings.
pub struct TableReader<'a> {
    rows: RowReader<'a>,
    headings: Headings,
    headings_line: usize,
    cells: StringRecord,
    /// The columns whose heading is empty, and the first column past the last heading. A filled
    /// cell in any of these is a fault.
    unnamed: (Vec<usize>, usize),
    has_decimal_commas: bool,
}

impl<'a> TableReader<'a> {
    /// Opens a file. See [`read`](Self::read).
    pub fn open(path: &Path, known: impl Fn(&Headings) -> usize) -> Result<Self, Fault> {
        Self::read(File::open(path).map_err(unreadable)?, known)
    }

    /// Starts to read. `known` counts the columns that the caller recognises in a row. The row,
    /// separator and sheet with the most of them give the headings; on a tie, the first widest row.
    pub fn read(
        mut source: impl Read + 'a,
        known: impl Fn(&Headings) -> usize,
    ) -> Result<Self, Fault> {
        let start = preview(&mut source)?;
        let is_workbook = is_workbook(&start);
        let source = Cursor::new(start).chain(source);
        let (mut rows, found) =
            if is_workbook { workbook::rows(source, &known)? } else { text::rows(source, &known)? };
        let (mut headings, mut headings_line) = (Headings::default(), 0);
        for _ in 0..=found.position.0 {
            headings_line = rows(&mut headings.0)?.unwrap_or(0);
        }
        // The first column may number the rows, as it does when pandas writes them.
        let empty = headings.iter().enumerate().skip(1).filter(|(_, heading)| heading.is_empty());
        let unnamed = (empty.map(|(column, _)| column).collect(), headings.0.len());
        Ok(Self {
            rows,
            headings,
            headings_line,
            cells: StringRecord::new(),
            unnamed,
            has_decimal_commas: found.separator == b';',
        })
    }

    /// Lets rows have cells with no heading.
    pub fn ragged(self) -> Self {
        Self { unnamed: (Vec::new(), usize::MAX), ..self }
    }

    /// Its headings. An empty file has none.
    pub fn headings(&self) -> &Headings {
        &self.headings
    }

    /// The headings as a row, so that a fault can point at one of them.
    pub fn heading_row(&self) -> Row<'_> {
        self.row(&self.headings.0, self.headings_line)
    }

    fn row<'b>(&'b self, cells: &'b StringRecord, last_line: usize) -> Row<'b> {
        let Self { ref headings, has_decimal_commas, .. } = *self;
        Row { cells, headings, last_line, has_decimal_commas }
    }

    /// The next row that holds anything.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Fault> {
        while let Some(last_line) = (self.rows)(&mut self.cells)? {
            if self.cells.iter().all(|it| trimmed(it).is_empty()) || self.cells == self.headings.0 {
                continue;
            }
            let row = self.row(&self.cells, last_line);
            let among = self.unnamed.0.iter().copied().take_while(|&it| it < row.cells.len());
            let mut unnamed = among.chain(self.unnamed.1..row.cells.len());
            return match unnamed.find(|&column| !row.cell(column).is_empty()) {
                None => Ok(Some(row)),
                Some(column) => Err(row.fault(
                    column,
                    "this cell has no heading. Add one, or put quotes around a cell that holds the separator",
                )),
            };
        }
        Ok(None)
    }
}

/// One row of a [`TableReader`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    cells: &'a StringRecord,
    headings: &'a Headings,
    last_line: usize,
    has_decimal_commas: bool,
}

impl<'a> Row<'a> {
    /// The line or row of the file where it starts, counted from 1.
    pub fn number(&self) -> usize {
        self.last_line.saturating_sub(self.cells.as_slice().matches('\n').count())
    }

    /// A cell without the space around it. It is empty if there is no such column.
    #[inline]
    pub fn cell(&self, column: impl Into<Option<usize>>) -> &'a str {
        trimmed(column.into().and_then(|column| self.cells.get(column)).unwrap_or_default())
    }

    /// Whether it is cut by semicolons, as spreadsheets save it where the comma is the decimal mark.
    #[inline]
    pub fn has_decimal_commas(&self) -> bool {
        self.has_decimal_commas
    }

    /// A cell of numbers, with points for their decimal marks. Where the table has decimal commas,
    /// 1,125 has only one meaning, and 1.125 has two.
    pub fn numbers(&self, column: usize) -> Result<Cow<'a, str>, Fault> {
        let text = unguarded(self.cell(column));
        if !self.has_decimal_commas {
            return Ok(text.into());
        }
        let is_gap = |it: char| !it.is_ascii_digit() && !".,".contains(it);
        let numbers = || text.split("..").flat_map(|part| part.split(is_gap));
        if let Some(number) = numbers().find(|it| may_mark_thousands(it, '.')) {
            let (fraction, whole) = (number.replace('.', ","), number.replace('.', ""));
            let doubt = format_args!(
                "\"{number}\" could be a fraction or thousands. Write {fraction} or {whole}"
            );
            return Err(self.fault(column, doubt));
        }
        let has_points = numbers().any(|it| it.contains('.'));
        Ok(if has_points { text.into() } else { text.replace(',', ".").into() })
    }

    /// A cell of [`numbers`](Self::numbers) as `parse` reads it, unless it is empty.
    pub fn parse<T, E: Display>(
        &self,
        column: impl Into<Option<usize>>,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Fault> {
        let Some(column) = column.into().filter(|&it| !self.cell(it).is_empty()) else {
            return Ok(None);
        };
        parse(&self.numbers(column)?).map(Some).map_err(|error| self.fault(column, error))
    }

    /// A fault that names this row and a column.
    pub fn fault(&self, column: usize, message: impl Display) -> Fault {
        let heading = self.headings.iter().nth(column).filter(|heading| !heading.is_empty());
        let column = heading.map_or((column + 1).to_string(), |it| format!("\"{it:.60}\""));
        Fault::at(format_args!("row {}, column {column}", self.number()), message)
    }
}

/// Most cells have nothing to trim, which their outer bytes show without decoding.
#[inline]
fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell.trim(),
    }
}

/// Whether a cell is a word such as "Total", which labels a row of sums.
#[inline]
pub fn names_a_sum(cell: &str) -> bool {
    ["total", "totals", "sum"].iter().any(|it| cell.eq_ignore_ascii_case(it))
}

/// Puts an apostrophe before text that a spreadsheet would take for a formula.
pub fn guarded(text: &str) -> String {
    let risky = text.trim_start().starts_with(FORMULA) || text.starts_with(['\t', '\r']);
    if risky { format!("'{text}") } else { text.to_owned() }
}

/// A cell without the apostrophe that [`guarded`] or a person gave it.
#[inline]
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA)).unwrap_or(cell)
}

fn preview(source: &mut impl Read) -> Result<Vec<u8>, Fault> {
    let mut start = Vec::new();
    source.take(PREVIEW).read_to_end(&mut start).map_err(unreadable)?;
    Ok(start)
}

/// How well a row would do as the headings. The greatest is best.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct HeadingScore {
    known: usize,
    width: usize,
    position: Reverse<usize>,
    separator: u8,
}

fn best_row(mut rows: RowReader, known: &impl Fn(&Headings) -> usize) -> HeadingScore {
    let mut row = Headings::default();
    let candidates = (0..TITLE_ROWS).map_while(|position| {
        rows(&mut row.0).ok()??;
        let (known, width) = (known(&row), row.names().count());
        Some(HeadingScore { known, width, position: Reverse(position), separator: 0 })
    });
    candidates.max().unwrap_or_default()
}

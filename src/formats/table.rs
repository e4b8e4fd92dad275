//! Tables as people type them and spreadsheets save them, read one row at a time.
//!
//! Invariant: a reader sees the same headings and cells whatever the separator, line ending, byte
//! order mark or kind of workbook, and never sees a title, an empty row or the headings again.

use std::{
    cmp::Reverse,
    fmt::Display,
    fs::File,
    io::{Cursor, Read},
    path::Path,
    str::FromStr,
};

use calamine::{Data, Reader};
use csv::StringRecord;

use super::Fault;

/// The endings of the names of tables.
pub const ENDINGS: [&str; 7] = ["csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods"];
/// How far down the headings may be, below a title.
const TITLE_ROWS: usize = 30;
/// How many bytes of text are searched for the headings.
const PREVIEW: u64 = 1 << 16;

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
            name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase)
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
type Rows<'a> = Box<dyn FnMut(&mut StringRecord) -> Result<Option<usize>, Fault> + 'a>;

/// Delimited text or a sheet of a workbook, read as far as its headings.
pub struct Table<'a> {
    rows: Rows<'a>,
    headings: Headings,
    headings_line: usize,
    cells: StringRecord,
    /// The columns with no heading, and where they begin to have none at all. A cell there is a fault.
    unnamed: (Vec<usize>, usize),
    has_decimal_commas: bool,
}

impl<'a> Table<'a> {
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
        let mut start = preview(&mut source)?;
        let (mut rows, found) = if is_workbook(&start) {
            source.read_to_end(&mut start).map_err(unreadable)?;
            best_sheet(&start, &known)?
        } else {
            best_text(Cursor::new(start).chain(source), &known)?
        };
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

    /// Whether it is cut by semicolons, as spreadsheets save it where the comma is the decimal mark.
    pub fn has_decimal_commas(&self) -> bool {
        self.has_decimal_commas
    }

    /// The headings as a row, to blame one of them.
    pub fn heading_row(&self) -> Row<'_> {
        Row { cells: &self.headings.0, headings: &self.headings, last_line: self.headings_line }
    }

    /// The next row that holds anything.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Fault> {
        while let Some(last_line) = (self.rows)(&mut self.cells)? {
            if self.cells.iter().all(|it| trimmed(it).is_empty()) || self.cells == self.headings.0 {
                continue;
            }
            let row = Row { cells: &self.cells, headings: &self.headings, last_line };
            let mut unnamed = self.unnamed.0.iter().copied().chain(self.unnamed.1..row.cells.len());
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

/// One row of a [`Table`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    cells: &'a StringRecord,
    headings: &'a Headings,
    last_line: usize,
}

impl<'a> Row<'a> {
    /// The line or row of the file where it starts, counted from 1.
    pub fn number(&self) -> usize {
        self.last_line.saturating_sub(self.cells.as_slice().matches('\n').count())
    }

    /// A cell without the space around it. It is empty if there is no such column.
    pub fn cell(&self, column: impl Into<Option<usize>>) -> &'a str {
        trimmed(column.into().and_then(|column| self.cells.get(column)).unwrap_or_default())
    }

    /// A cell as a `T`, unless it is empty.
    pub fn parse<T: FromStr<Err: Display>>(
        &self,
        column: impl Into<Option<usize>>,
    ) -> Result<Option<T>, Fault> {
        self.parse_with(column, str::parse)
    }

    /// A cell as `parse` reads it, unless it is empty. `units::parse_number` takes decimal commas.
    pub fn parse_with<T, E: Display>(
        &self,
        column: impl Into<Option<usize>>,
        parse: impl FnOnce(&'a str) -> Result<T, E>,
    ) -> Result<Option<T>, Fault> {
        let filled = column.into().filter(|&column| !self.cell(column).is_empty());
        filled.map(|it| parse(self.cell(it)).map_err(|error| self.fault(it, error))).transpose()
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

/// Whether a file's first bytes are those of a workbook.
pub fn is_workbook(start: &[u8]) -> bool {
    matches!(start, [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..])
}

pub(super) fn unreadable(error: impl Display) -> Fault {
    Fault::new(format_args!("cannot be read: {error}. Check the name, or save the table again"))
}

fn preview(source: &mut impl Read) -> Result<Vec<u8>, Fault> {
    let mut start = Vec::new();
    source.take(PREVIEW).read_to_end(&mut start).map_err(unreadable)?;
    Ok(start)
}

/// How well a row would do as the headings. The greatest is best.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    known: usize,
    width: usize,
    position: Reverse<usize>,
    separator: u8,
}

fn best_row(mut rows: Rows, known: &impl Fn(&Headings) -> usize) -> Candidate {
    let mut row = Headings::default();
    let candidates = (0..TITLE_ROWS).map_while(|position| {
        rows(&mut row.0).ok()??;
        let (known, width) = (known(&row), row.names().count());
        Some(Candidate { known, width, position: Reverse(position), separator: 0 })
    });
    candidates.max().unwrap_or_default()
}

fn best_text<'a>(
    source: impl Read + 'a,
    known: &impl Fn(&Headings) -> usize,
) -> Result<(Rows<'a>, Candidate), Fault> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    let mut text = decoder.strip_bom(true).utf8_passthru(true).build(source);
    let start = preview(&mut text)?;
    let ending: &[u8] =
        if start.contains(&b'\r') && !start.contains(&b'\n') { b"\r" } else { b"\n" };
    let with = |separator| Candidate {
        separator,
        ..best_row(text_rows(&start[..], separator, ending), known)
    };
    // Headings that tell nothing leave it to the commonest separator.
    let fit = |row: &Candidate| {
        let commonness = memchr::memchr_iter(row.separator, &start).count();
        (row.known, if row.known > 0 { row.width } else { 0 }, commonness)
    };
    let found = b"|\t;,".map(with).into_iter().max_by_key(fit).unwrap_or_default();
    Ok((text_rows(Cursor::new(start).chain(text), found.separator, ending), found))
}

fn text_rows<'a>(text: impl Read + 'a, separator: u8, ending: &'static [u8]) -> Rows<'a> {
    // With one byte to end every row, the last too, the reader always stops on the following line.
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .terminator(csv::Terminator::Any(ending[0]))
        .has_headers(false)
        .flexible(true)
        .from_reader(text.chain(ending));
    let mut line = 0;
    Box::new(move |cells| {
        let read = reader.read_record(cells);
        line = (line + 1).max(reader.position().line() as usize - 1);
        match read {
            Ok(more) => Ok(more.then_some(line)),
            Err(error) if error.is_io_error() => Err(unreadable(error)),
            Err(_) => {
                Err(Fault::on_line(line, "this is not UTF-8 text. Save the file as CSV UTF-8"))
            }
        }
    })
}

fn best_sheet(
    bytes: &[u8],
    known: &impl Fn(&Headings) -> usize,
) -> Result<(Rows<'static>, Candidate), Fault> {
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut best, mut found) = (calamine::Range::empty(), Candidate::default());
    for name in workbook.sheet_names() {
        let sheet = workbook.worksheet_range(&name).map_err(unreadable)?;
        let row = best_row(sheet_rows(&sheet), known);
        if row.known > found.known || found.width == 0 {
            (best, found) = (sheet, row);
        }
    }
    Ok((sheet_rows(best), found))
}

fn sheet_rows<'a>(sheet: impl std::borrow::Borrow<calamine::Range<Data>> + 'a) -> Rows<'a> {
    let mut positions = 0..sheet.borrow().height();
    Box::new(move |cells| {
        let sheet = sheet.borrow();
        Ok(positions.next().map(|position| {
            *cells = sheet[position].iter().map(cell_text).collect();
            let first = sheet.start().map_or(0, |(row, _)| row as usize) + 1;
            first + position + cells.as_slice().matches('\n').count()
        }))
    })
}

fn cell_text(cell: &Data) -> String {
    match cell {
        // A spreadsheet keeps a typed 0:01:30 as a time of day zero.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            format!("{} s", (time.as_f64() * 8.64e7).round() / 1e3)
        }
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month}-{day} {hour}:{minute}:{second}.{milli:03}")
        }
        cell => cell.to_string(),
    }
}

//! The rows of a workbook, with each cell as the text that a person would type for it.

use std::{
    borrow::Borrow,
    fmt::Display,
    io::{Cursor, Read},
};

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use csv::StringRecord;

use super::{HeadingScore, Headings, RowReader, best_row};
use crate::{
    files::{
        Fault,
        stream::{Bounded, Limit, unreadable},
    },
    units::iso_duration,
};

const MAX_SIZE: Limit =
    Limit(128 << 20, "is over the limit of 128 MB for a workbook. Save the sheet as CSV");
/// The most bytes that its parts may have, once they are unpacked.
const MAX_UNPACKED: u64 = 2 << 30;
/// The most memory that the cells of one sheet may take.
const MAX_SHEET: usize = 1 << 30;

/// Whether a file's first bytes are those of a workbook.
pub fn is_workbook(start: &[u8]) -> bool {
    matches!(start, [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..])
}

fn damaged(error: impl Display) -> Fault {
    Fault::new(format_args!("is no workbook that can be read: {error}. Save the sheet as CSV"))
}

/// The rows of the visible sheet that has the best headings, and those headings.
pub fn rows<'a>(
    source: impl Read,
    known: &impl Fn(&Headings) -> usize,
) -> Result<(RowReader<'a>, HeadingScore), Fault> {
    let mut bytes = Vec::new();
    Bounded::new(source, MAX_SIZE).read_to_end(&mut bytes).map_err(unreadable)?;
    if unpacked_size(&bytes) > MAX_UNPACKED {
        return Err(Fault::new("is over the limit of 2 GB unpacked. Save the sheet as CSV"));
    }
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(&*bytes)).map_err(damaged)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible);
    let (mut best, mut found) = (Vec::new(), HeadingScore::default());
    for sheet in sheets {
        let sheet = SheetRows::read(&mut workbook, &sheet.name)?.rows;
        let row = best_row(listed(sheet.iter()), known);
        if row.known > found.known || found.width == 0 {
            (best, found) = (sheet, row);
        }
    }
    Ok((listed(best.into_iter()), found))
}

/// What a zipped workbook says that its parts hold. Unpacking fails on a part that holds more.
fn unpacked_size(bytes: &[u8]) -> u64 {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return 0 };
    let sizes = (0..archive.len()).filter_map(|part| Some(archive.by_index_raw(part).ok()?.size()));
    sizes.fold(0, u64::saturating_add)
}

fn listed<'a>(mut rows: impl Iterator<Item: Borrow<(usize, StringRecord)>> + 'a) -> RowReader<'a> {
    Box::new(move |cells| {
        Ok(rows.next().map(|row| {
            let (position, own) = row.borrow();
            cells.clone_from(own);
            position + 1 + cells.as_slice().matches('\n').count()
        }))
    })
}

#[derive(Default)]
struct SheetRows {
    /// The rows that hold anything, with their positions. Empty rows take no memory.
    rows: Vec<(usize, StringRecord)>,
    size: usize,
}

impl SheetRows {
    fn read(workbook: &mut Sheets<Cursor<&[u8]>>, name: &str) -> Result<Self, Fault> {
        let mut sheet = Self::default();
        if let Sheets::Xlsx(workbook) = workbook {
            let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                let (row, column) = cell.get_position();
                sheet.add(row as usize, column as usize, &cell.get_value().clone().into())?;
            }
        } else {
            let range = workbook.worksheet_range(name).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, cell) in range.used_cells() {
                sheet.add(top as usize + row, left as usize + column, cell)?;
            }
        }
        Ok(sheet)
    }

    fn add(&mut self, row: usize, column: usize, cell: &Data) -> Result<(), Fault> {
        let text = spelled(cell);
        if text.trim().is_empty() {
            return Ok(());
        }
        let last = self.rows.pop_if(|last| last.0 == row);
        let mut cells = last.map(|last| last.1).unwrap_or_default();
        let gap =
            column.checked_sub(cells.len()).ok_or_else(|| damaged("cells are out of order"))?;
        self.size += text.len() + (gap + 1) * size_of::<usize>();
        if self.size > MAX_SHEET {
            return Err(Fault::new("has a sheet that is over the limit of 1 GB. Save it as CSV"));
        }
        cells.extend(std::iter::repeat_n("", gap).chain([&*text]));
        self.rows.push((row, cells));
        Ok(())
    }
}

fn spelled(cell: &Data) -> String {
    match cell {
        // A spreadsheet keeps a typed 0:01:30 as a time of day zero.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            format!("{} s", (time.as_f64() * 8.64e7).round() / 1e3)
        }
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month}-{day} {hour}:{minute}:{second}.{milli:03}")
        }
        Data::DurationIso(text) => iso_duration(text).map_or_else(|| text.clone(), |it| it.exact()),
        cell => cell.to_string(),
    }
}

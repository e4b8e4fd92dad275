//! The rows of delimited text.

use std::io::{Cursor, Read};

use super::{HeadingScore, Headings, RowReader, best_row, encoding::Decoded, preview};
use crate::files::{
    Fault,
    stream::{Bounded, Limit, unreadable},
};

const MAX_ROW: Limit = Limit(
    16 << 20,
    "has a row that is over the limit of 16 MB. Look for a quote that is not closed",
);

/// The rows under the separator that gives the best headings, and those headings.
pub fn rows<'a>(
    source: impl Read + 'a,
    known: &impl Fn(&Headings) -> usize,
) -> Result<(RowReader<'a>, HeadingScore), Fault> {
    let mut text = Decoded::new(source);
    let start = preview(&mut text)?;
    let ending: &[u8] =
        if start.contains(&b'\r') && !start.contains(&b'\n') { b"\r" } else { b"\n" };
    let with = |separator| HeadingScore {
        separator,
        ..best_row(cut(&start[..], separator, ending), known)
    };
    // If no heading is recognised, the commonest separator wins.
    let fit = |row: &HeadingScore| {
        let commonness = memchr::memchr_iter(row.separator, &start).count();
        (row.known, if row.known > 0 { row.width } else { 0 }, commonness)
    };
    let found = b"|\t;,".map(with).into_iter().max_by_key(fit).unwrap_or_default();
    Ok((cut(Cursor::new(start).chain(text), found.separator, ending), found))
}

fn cut<'a>(text: impl Read + 'a, separator: u8, ending: &'static [u8]) -> RowReader<'a> {
    // Every row, even the last, ends in the same byte. So the reader always stops at the start of
    // the next line, and meets the end of the text within a row only if a quote is open.
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .terminator(csv::Terminator::Any(ending[0]))
        .has_headers(false)
        .flexible(true)
        .from_reader(Bounded::new(text.chain(ending), MAX_ROW));
    let mut line = 0;
    Box::new(move |cells| {
        reader.get_mut().renew();
        let read = reader.read_record(cells).map_err(csv::Error::into_kind);
        line = (line + 1).max(reader.position().line() as usize - 1);
        match read {
            Ok(true) if reader.get_ref().has_ended() => {
                let inside = cells.iter().next_back().unwrap_or_default().matches('\n').count();
                let fault = "a quote opens here and is never closed. Close it, or write it twice";
                Err(Fault::on_line(line + 1 - inside.max(1), fault))
            }
            Ok(more) => Ok(more.then_some(line)),
            Err(csv::ErrorKind::Io(error)) => Err(unreadable(error)),
            Err(_) => Err(Fault::on_line(
                line,
                "this is not UTF-8 text, as the lines above it are. Save the file as CSV UTF-8",
            )),
        }
    })
}

//! A chart as a picture, and a table as CSV.

use std::path::Path;

use emath::{Pos2, Rect, vec2};
use slackline_base::files::{Fault, table::guarded};

use super::{image, svg};
use crate::{
    chart::{Cell, Chart, Exhibit, Scale, Table},
    diagram::Palette,
};

/// The endings that an exhibit can be written with.
pub fn endings(exhibit: &Exhibit) -> &'static [&'static str] {
    match exhibit {
        Exhibit::Chart(_) => &["svg", "png", "pdf"],
        Exhibit::Table(_) => &["csv"],
    }
}

/// Gives the bytes of an exhibit, as the ending of `path` says.
pub fn render(path: &Path, exhibit: &Exhibit) -> Result<Vec<u8>, Fault> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (exhibit, &*ending) {
        (Exhibit::Chart(chart), "svg") => Ok(picture(chart).into_bytes()),
        (Exhibit::Chart(chart), "png") => image::png(&picture(chart)),
        (Exhibit::Chart(chart), "pdf") => image::pdf(&picture(chart)),
        (Exhibit::Table(table), "csv") => csv(table).map_err(Fault::new),
        _ => {
            let endings = endings(exhibit).join(" or .");
            Err(Fault::new(format_args!("must end in .{endings}. Rename it")))
        }
    }
}

/// The SVG document of a chart, tall enough for its names.
pub(crate) fn picture(chart: &Chart) -> String {
    let height = (70.0 + 16.0 * chart.y.names.len() as f32).clamp(300.0, 1400.0);
    let page = Rect::from_min_size(Pos2::ZERO, vec2(560.0, height));
    let (layout, palette) = (chart.lay_out(page.shrink(10.0)), &Palette::LIGHT);
    svg::document(page, &chart.title, |pen| chart.draw(pen, &layout, palette, palette.surface))
}

/// A table as CSV. Figures are in seconds and fractions, and an interval takes two more columns.
fn csv(table: &Table) -> Result<Vec<u8>, csv::Error> {
    let interval = |cell: &Cell| match *cell {
        Cell::Estimate(it, _) | Cell::Change(it, _) => Some([it.low, it.high]),
        _ => None,
    };
    let number = |it: f64| if it.is_finite() { it.to_string() } else { String::new() };
    let mut records = vec![Vec::new(); table.rows.len() + 1];
    for (column, heading) in table.headings.iter().enumerate() {
        let cells = || table.rows.iter().map(|row| &row[column]);
        let mut scales = cells().filter_map(Cell::figure).map(|(_, scale)| scale);
        let unit = match scales.next().filter(|&first| scales.all(|it| it == first)) {
            Some(Scale::Time) => " (s)",
            Some(Scale::Rate | Scale::RateWithinDay | Scale::RatePerDay) => " (per s)",
            _ => "",
        };
        let width = if cells().any(|cell| interval(cell).is_some()) { 3 } else { 1 };
        let headings = ["", " low", " high"].map(|end| guarded(&format!("{heading}{end}{unit}")));
        let values = cells().map(|cell| {
            let [low, high] = interval(cell).unwrap_or([f64::NAN; 2]).map(number);
            match cell {
                Cell::Text(text) => [guarded(text), low, high],
                _ => [number(cell.figure().map_or(f64::NAN, |it| it.0)), low, high],
            }
        });
        for (record, fields) in records.iter_mut().zip([headings].into_iter().chain(values)) {
            record.extend(fields.into_iter().take(width));
        }
    }
    // Without the byte order mark, Excel reads UTF-8 as the local code page.
    let mut writer = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    records.iter().try_for_each(|record| writer.write_record(record))?;
    writer.into_inner().map_err(|error| error.into_error().into())
}

//! Charts and tables in the window. Each can be exported from its right-click menu.

use std::sync::Arc;

use egui::{Align, Label, Layout, Response, ScrollArea, Sense, Ui, WidgetText, vec2};
use egui_extras::{Column, TableBuilder};
use lucide_icons::Icon;
use slackline_view::{
    chart::{Cell, Chart, ChartLayout, Exhibit, Table},
    diagram::text,
    export::endings,
};

use super::{
    canvas::{Camera, ScreenPen},
    frame::{FrameContext, Request},
    theme::{GAP, ROW, bold, section},
};

/// A chart that has just been drawn, and what the pointer did to it.
pub struct Plotted {
    pub response: Response,
    /// Where the chart's parts are, for painting on it and finding the values under the pointer.
    pub plot_area: ChartLayout,
    /// The index of the tip that was clicked.
    pub clicked: Option<usize>,
}

/// Fills the space that is left in `ui`.
pub fn chart(ui: &mut Ui, frame: &FrameContext, chart: &Chart) -> Plotted {
    let (area, response) = ui
        .allocate_exact_size(ui.available_size().max(vec2(60.0, 60.0)), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Figure, true, chart.caption()));
    let (plot_area, painter) = (chart.lay_out(area), ui.painter_at(area.expand(2.0)));
    if ui.is_rect_visible(area) {
        // The chart is in screen coordinates, so the shift undoes what the default camera does.
        let camera = Camera::default();
        let shift = -camera.to_screen(egui::Pos2::ZERO).to_vec2();
        let mut pen = ScreenPen { shift, ..ScreenPen::new(&painter, &camera) };
        chart.draw(&mut pen, &plot_area, frame.palette, frame.palette.panel);
    }
    let pointer = response.interact_pointer_pos().or(response.hover_pos());
    let tip = pointer.and_then(|pointer| chart.tip_at(&plot_area, pointer));
    offer_export(&response, frame, || Exhibit::Chart(chart.clone()));
    if let Some(tip) = tip.filter(|_| !response.context_menu_opened()) {
        response.clone().on_hover_text_at_pointer(&chart.tips[tip].text);
    }
    Plotted { clicked: tip.filter(|_| response.clicked()), response, plot_area }
}

fn offer_export(response: &Response, frame: &FrameContext, exhibit: impl FnOnce() -> Exhibit) {
    response.context_menu(|ui| {
        let exhibit = exhibit();
        for &ending in endings(&exhibit) {
            if ui.button(format!("Export as {}…", ending.to_uppercase())).clicked() {
                frame.ask(Request::Export(Box::new(exhibit.clone()), ending));
            }
        }
    });
}

/// Fills the space that is left. A heading sorts by its column. Returns the row that was clicked.
pub fn table(
    ui: &mut Ui,
    frame: &FrameContext,
    table: &Table,
    is_selected: impl Fn(usize) -> bool,
) -> Option<usize> {
    let widths = widths(table, ui.available_width() - 12.0, ui.spacing().item_spacing.x);
    ScrollArea::horizontal()
        .id_salt(&table.title)
        .show(ui, |ui| rows(ui, frame, table, &widths, is_selected))
        .inner
}

fn heading_width(heading: &str) -> f32 {
    1.05 * text::width(heading, 13.0)
}

/// The width of each column, judged by the first rows. Figures get all the room that they need, and
/// text and headings share the rest.
fn widths(table: &Table, room: f32, gap: f32) -> Vec<f32> {
    let width = |words: &str| text::width(words, 13.0) + 4.0;
    let needs = table.headings.iter().enumerate().map(|(column, heading)| {
        let cells = table.rows.iter().take(40).map(|row| &row[column]);
        let widest = cells.clone().map(|cell| width(&cell.to_string())).fold(30.0, f32::max);
        let least = if cells.clone().any(|cell| matches!(cell, Cell::Text(_))) {
            widest.min(100.0)
        } else {
            let words = heading.split(' ').map(heading_width);
            words.fold(widest.max(0.65 * heading_width(heading)), f32::max)
        };
        [least, widest.min(480.0).max(heading_width(heading) + 12.0).max(least)]
    });
    let needs: Vec<[f32; 2]> = needs.collect();
    let [least, wanted] =
        [0, 1].map(|it| needs.iter().map(|need| need[it] + gap).sum::<f32>() - gap);
    let (part, spare) =
        (((room - least) / (wanted - least).max(1.0)).clamp(0.0, 1.0), (room - wanted).max(0.0));
    let extra = spare / needs.len() as f32;
    needs.iter().map(|[least, wanted]| least + part * (wanted - least) + extra).collect()
}

fn rows(
    ui: &mut Ui,
    frame: &FrameContext,
    table: &Table,
    widths: &[f32],
    is_selected: impl Fn(usize) -> bool,
) -> Option<usize> {
    let id = ui.make_persistent_id(&table.title);
    let mut sorted: Option<(usize, bool)> = ui.data(|data| data.get_temp(id)).flatten();
    let mut order: Vec<usize> = (0..table.rows.len()).collect();
    if let Some((column, falling)) = sorted.filter(|(column, _)| *column < table.headings.len()) {
        order.sort_by(|&a, &b| table.rows[a][column].compare(&table.rows[b][column]));
        if falling {
            order.reverse();
        }
    }
    let export = || Exhibit::Table(table.clone());
    let mut builder = TableBuilder::new(ui).id_salt(&table.title).striped(true).sense(Sense::CLICK);
    builder = builder.min_scrolled_height(0.0).cell_layout(Layout::left_to_right(Align::Center));
    for &width in widths {
        builder = builder.column(Column::exact(width).clip(true));
    }
    let is_tall = table.headings.iter().zip(widths).any(|(it, &width)| heading_width(it) > width);
    let builder = builder.header(if is_tall { 1.5 * ROW } else { ROW - 4.0 }, |mut row| {
        for (column, heading) in table.headings.iter().enumerate() {
            let falling = sorted.filter(|it| it.0 == column).map(|it| it.1);
            let arrow =
                falling.map(|it| char::from(if it { Icon::ChevronDown } else { Icon::ChevronUp }));
            let label = bold(heading.chars().chain(arrow).collect::<String>());
            let (_, response) = row.col(|ui| {
                let (style, font) = (ui.style(), egui::FontSelection::Default);
                let mut words = WidgetText::from(label).into_layout_job(style, font, Align::Min);
                Arc::make_mut(&mut words).wrap.max_rows = 1 + usize::from(is_tall);
                ui.add(Label::new(words).wrap());
            });
            offer_export(&response, frame, export);
            if response.clicked() {
                sorted = Some((column, falling.map_or(column > 0, |it| !it)));
            }
        }
    });
    let mut clicked = None;
    builder.body(|body| {
        body.rows(ROW - 4.0, order.len(), |mut row| {
            let index = order[row.index()];
            row.set_selected(is_selected(index));
            for cell in &table.rows[index] {
                row.col(|ui| drop(ui.add(Label::new(cell.to_string()).truncate())));
            }
            offer_export(&row.response(), frame, export);
            if row.response().clicked() {
                clicked.get_or_insert(index);
            }
        });
    });
    ui.data_mut(|data| data.insert_temp(id, sorted));
    clicked
}

/// Any number of exhibits, in as many columns as fit, scrolling if they must.
pub fn gallery(ui: &mut Ui, frame: &FrameContext, exhibits: &[Exhibit]) {
    let columns = ((ui.available_width() / 380.0) as usize).clamp(1, exhibits.len().max(1));
    let rows = exhibits.len().div_ceil(columns).max(1);
    let room = ui.available_height();
    let height = (room / rows as f32 - GAP).clamp(room.min(230.0) - GAP, 460.0);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for row in exhibits.chunks(columns) {
            ui.columns(columns, |cells| {
                for (ui, exhibit) in cells.iter_mut().zip(row) {
                    ui.set_height(height);
                    match exhibit {
                        Exhibit::Chart(it) => drop(chart(ui, frame, it)),
                        Exhibit::Table(it) => {
                            section(ui, &it.title);
                            table(ui, frame, it, |_| false);
                        }
                    }
                }
            });
        }
    });
}

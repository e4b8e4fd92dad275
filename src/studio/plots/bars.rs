//! Named, stacked bars. Clicking one selects what it stands for.

use egui::{Color32, Stroke, Ui};
use egui_plot::{Axis, Bar, BarChart, GridMark};

use super::{axis, round_marks, still};
use crate::{
    diagram::{Rgb, text},
    studio::scene::{Request, Scene},
    units::significant,
    workflow::Element,
};

/// The least height of a bar's row, and the height that the title and the axis take.
const PITCH: f32 = 13.5;
const TRIMMINGS: f32 = 42.0;
const NAME_WIDTH: f32 = 92.0;

pub struct Row {
    pub name: String,
    pub element: Element,
    pub parts: Vec<Part>,
    pub details: String,
}

pub struct Part {
    pub value: f64,
    pub colour: Rgb,
    /// Drawn as an outline, so that it differs by more than its colour.
    pub hollow: bool,
}

/// As many of the largest rows as there is room for, and a note if that is not all of them.
pub fn largest(
    ui: &Ui,
    count: usize,
    size: impl Fn(usize) -> f64,
    row: impl Fn(usize) -> Row,
) -> (Vec<Row>, String) {
    let room = ((ui.available_height() - TRIMMINGS) / PITCH).max(1.0) as usize;
    let mut order: Vec<(f64, usize)> = (0..count).map(|index| (-size(index), index)).collect();
    if room < count {
        order.select_nth_unstable_by(room, |a, b| a.0.total_cmp(&b.0));
        order.truncate(room);
    }
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    (
        order.into_iter().map(|(_, index)| row(index)).collect(),
        if room < count { format!("top {room} of {count}") } else { String::new() },
    )
}

/// Row `i` is at height `-i`, so that the first is on top.
pub fn show(ui: &mut Ui, scene: &Scene, name: &str, rows: &[Row], most: f64, unit: &str) {
    let at = |height: f64| rows.get(usize::try_from(-height.round() as i64).ok()?);
    let mut bars = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let selected =
            matches!(&row.element, Element::Node(id) if scene.selection.figures.contains(id));
        let mut base = 0.0;
        for part in &row.parts {
            let fill =
                Color32::from(part.colour).gamma_multiply(if part.hollow { 0.2 } else { 0.9 });
            let stroke = if selected {
                Stroke::new(1.5, scene.palette.text)
            } else {
                Stroke::new(1.0, part.colour)
            };
            bars.push(
                Bar::new(-(index as f64), part.value)
                    .base_offset(base)
                    .width(0.62)
                    .fill(fill)
                    .stroke(stroke),
            );
            base += part.value;
        }
    }
    let shortened = |row: &Row| text::shorten(&row.name, 10.5, NAME_WIDTH);
    let names = axis(scene, Axis::Y, |height| at(height).map(shortened).unwrap_or_default());
    let values = axis(scene, Axis::X, |value| format!("{}{unit}", significant(value, 3)));
    let plot =
        still(scene, name).custom_y_axes(names).custom_x_axes(values).show_grid([true, false]);
    let marks = |_| {
        (0..rows.len()).map(|index| GridMark { value: -(index as f64), step_size: 1.0 }).collect()
    };
    let shown = plot.y_grid_spacer(marks).x_grid_spacer(round_marks).show(ui, |plot| {
        plot.set_plot_bounds_x(0.0..=most * 1.1);
        plot.set_plot_bounds_y(0.4 - rows.len().max(4) as f64..=0.6);
        plot.bar_chart(BarChart::new(name, bars).horizontal().allow_hover(false));
    });
    let response = shown.response.accessible_name(name);
    let pointer = response.interact_pointer_pos().or(response.hover_pos());
    if let Some(row) =
        pointer.and_then(|pointer| at(shown.transform.value_from_position(pointer).y))
    {
        if response.clicked() {
            scene.ask(Request::Reveal(row.element.clone()));
        }
        response
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .on_hover_text_at_pointer(format!("{}: {}", row.name, row.details));
    }
}

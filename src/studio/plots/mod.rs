//! The plots of an outcome, side by side.

mod bars;
mod case_time;

use egui::{Align, FontId, Label, Layout, RichText, Ui};
use egui_plot::{Axis, AxisHints, Plot};

use self::bars::{Part, Row};
use super::{scene::Scene, theme::bold};
use crate::{
    diagram::Rgb,
    network::Network,
    simulation::{Estimate, Outcome},
    units::{Seconds, TimeUnit},
    workflow::Element,
};

pub fn show(ui: &mut Ui, scene: &Scene, network: &Network, outcome: &Outcome) {
    if outcome.mean.value == 0.0 {
        ui.weak("Cases take no time yet. Add an activity after the start to see plots.");
        return;
    } else if scene.live.outcome().is_none() {
        // These are from before the last edit.
        ui.multiply_opacity(0.5);
    }
    ui.spacing_mut().item_spacing = egui::vec2(16.0, 0.0);
    ui.columns_const(|[left, middle, right]| {
        case_time::show(left, scene, network, outcome);
        utilization(middle, scene, network, outcome);
        activity_times(right, scene, network, outcome);
    });
}

/// A plot that stays as it is drawn: the answer moves it, and the pointer does not.
fn still(scene: &Scene, name: &str) -> Plot<'static> {
    let plot = Plot::new(name)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false);
    plot.grid_color(scene.palette.faint.into())
        .allow_axis_zoom_drag(false)
        .show_background(false)
        .show_x(false)
        .show_y(false)
        .min_size(egui::vec2(40.0, 30.0))
}

/// An axis with small labels, as many as fit.
fn axis<'a>(scene: &Scene, axis: Axis, label: impl Fn(f64) -> String + 'a) -> Vec<AxisHints<'a>> {
    let hints = AxisHints::new(axis)
        .tick_label_font(FontId::proportional(10.5))
        .tick_label_color(scene.palette.muted);
    vec![
        hints
            .min_thickness(12.0)
            .label_spacing(1.0..=2.0)
            .formatter(move |mark, _| label(mark.value)),
    ]
}

/// A plot's title, and the key to its marks.
fn heading(ui: &mut Ui, title: &str, key: &[(&str, Rgb)]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            key.iter().rev().for_each(|&(text, colour)| {
                drop(ui.label(RichText::new(text).small().color(colour)))
            });
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(bold(title).size(12.0)).truncate())
            });
        });
    });
}

fn utilization(ui: &mut Ui, scene: &Scene, network: &Network, outcome: &Outcome) {
    let value = |pool: usize| outcome.pools[pool].utilization.map_or(0.0, |it| it.value);
    let row = |pool: usize| Row {
        name: network.pools[pool].label(),
        element: Element::Pool(network.pools[pool].id.clone()),
        parts: vec![Part {
            value: 100.0 * value(pool),
            colour: scene.palette.load(value(pool) as f32),
            hollow: false,
        }],
        details: outcome.pools[pool].utilization.map(Estimate::as_share).unwrap_or_default(),
    };
    let (rows, note) = bars::largest(ui, network.pools.len(), value, row);
    heading(ui, "Utilization by pool", &[(&note, scene.palette.muted)]);
    if rows.is_empty() {
        ui.weak("No pools yet. Give an activity servers to see their load.");
    } else {
        bars::show(ui, scene, "Utilization by pool", &rows, 100.0, "%");
    }
}

fn activity_times(ui: &mut Ui, scene: &Scene, network: &Network, outcome: &Outcome) {
    let (tasks, palette) = (network.own_tasks(), scene.palette);
    let times = |task: usize| [outcome.tasks[task].work, outcome.tasks[task].wait];
    let total = |task: usize| times(task).into_iter().flatten().map(|time| time.value).sum();
    let longest = Seconds((0..tasks.len()).map(total).fold(0.0, f64::max));
    let unit = TimeUnit::suiting(longest);
    let row = |task: usize| {
        let [work, wait] =
            times(task).map(|time| time.map_or(0.0, |it| unit.measure(Seconds(it.value))));
        let [worked, waited] =
            times(task).map(|time| time.map_or("–".to_owned(), Estimate::as_time));
        Row {
            name: tasks[task].name.clone(),
            element: Element::Node(network.steps[tasks[task].step].node.clone()),
            parts: vec![
                Part { value: work, colour: palette.accent, hollow: false },
                Part { value: wait, colour: palette.warning, hollow: true },
            ],
            details: format!("works {worked}, waits {waited}"),
        }
    };
    let (rows, note) = bars::largest(ui, tasks.len(), total, row);
    heading(
        ui,
        "Time by activity",
        &[("■ work", palette.accent), ("□ wait", palette.warning), (&note, palette.muted)],
    );
    bars::show(
        ui,
        scene,
        "Time by activity",
        &rows,
        1.05 * unit.measure(longest).max(1e-9),
        &format!(" {}", unit.symbol),
    );
}

/// Three to five marks from zero, at round numbers.
fn round_marks(input: egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    let end = input.bounds.1;
    let power = 10f64.powf((end / 5.0).log10().floor());
    let step = [1.0, 2.0, 2.5, 5.0, 10.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|step| end / step < 5.0)
        .unwrap_or(end);
    let marks =
        (0..5).map(|mark| egui_plot::GridMark { value: f64::from(mark) * step, step_size: step });
    marks.filter(|mark| mark.value < 0.94 * end).collect()
}

//! Every simulated figure with its interval, and what the figures rest on.

use egui::{Label, RichText, ScrollArea, Ui};
use egui_extras::{Column, TableBuilder};

use crate::{
    network::Network,
    simulation::{Estimate, Outcome},
    studio::{
        scene::{Request, Scene},
        theme::{ROW, bold},
    },
    workflow::Element,
};

pub fn show(ui: &mut Ui, scene: &Scene, network: &Network, outcome: &Outcome) {
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(
            egui::vec2(230.0, ui.available_height()),
            egui::Layout::top_down(egui::Align::Min),
            |ui| {
                ScrollArea::vertical()
                    .id_salt("summary")
                    .auto_shrink(false)
                    .show(ui, |ui| summary(ui, scene, outcome));
            },
        );
        ui.vertical(|ui| stations(ui, scene, network, outcome));
    });
}

fn summary(ui: &mut Ui, scene: &Scene, outcome: &Outcome) {
    let analysis = scene.live.answer.solved.as_ref().map(|(_, analysis)| analysis);
    let path = analysis
        .and_then(|analysis| analysis.critical_path.as_ref())
        .map(|path| ("Critical path", format!("about {}", path.length)));
    ui.label(bold("Case time"));
    egui::Grid::new("case time").min_row_height(0.0).show(ui, |ui| {
        for (name, value) in outcome.summary().into_iter().chain(path) {
            ui.weak(name);
            ui.label(value);
            ui.end_row();
        }
    });
    for note in
        [outcome.method()].iter().chain(analysis.iter().flat_map(|analysis| &analysis.caveats))
    {
        ui.label(RichText::new(note).small().weak());
    }
}

/// A row for each activity, then one for each pool.
fn stations(ui: &mut Ui, scene: &Scene, network: &Network, outcome: &Outcome) {
    let tasks = network.own_tasks();
    let table =
        TableBuilder::new(ui).striped(true).sense(egui::Sense::CLICK).min_scrolled_height(0.0);
    let table = table
        .cell_layout(egui::Layout::left_to_right(egui::Align::Center))
        .columns(Column::remainder().clip(true), 5);
    let table = table.header(ROW - 4.0, |mut row| {
        for title in ["Activity or pool", "Mean work", "Mean wait", "Queue length", "Utilization"] {
            row.col(|ui| drop(ui.add(Label::new(bold(title)).truncate())));
        }
    });
    table.body(|body| {
        body.rows(ROW - 4.0, tasks.len() + network.pools.len(), |mut row| {
            let (name, figures, element) = match row.index().checked_sub(tasks.len()) {
                None => (
                    tasks[row.index()].name.clone(),
                    outcome.tasks[row.index()],
                    Element::Node(network.steps[tasks[row.index()].step].node.clone()),
                ),
                Some(pool) => (
                    format!("Pool: {}", network.pools[pool].label()),
                    outcome.pools[pool],
                    Element::Pool(network.pools[pool].id.clone()),
                ),
            };
            row.set_selected(
                matches!(&element, Element::Node(id) if scene.selection.figures.contains(id)),
            );
            let times = [figures.work, figures.wait].map(|time| time.map(Estimate::as_time));
            let rest = [
                figures.queue.map(Estimate::as_number),
                figures.utilization.map(Estimate::as_share),
            ];
            for cell in [Some(name)].into_iter().chain(times).chain(rest) {
                row.col(|ui| drop(ui.add(Label::new(cell.unwrap_or("–".to_owned())).truncate())));
            }
            if row.response().clicked() {
                scene.ask(Request::Reveal(element));
            }
        });
    });
}

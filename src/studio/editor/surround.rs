//! The controls on and around the canvas: palette, toolbar, legend, pad and hover card.

use egui::{Align, Area, Frame, Grid, Layout, Order, Rect, RichText, Ui, Vec2, vec2};

use super::Stencil;
use crate::{
    answer::View,
    studio::{
        canvas::Camera,
        command::Command,
        fields, menus,
        scene::Scene,
        theme::{GAP, bold},
    },
    units::{Share, count},
    workflow::{Element, Node},
};

const TOOL: f32 = 27.0;

pub fn palette(ui: &mut Ui, scene: &Scene) {
    egui::ScrollArea::vertical()
        .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for command in Stencil::PALETTE
                .map(Command::Place)
                .into_iter()
                .chain([Command::ChoosePlace, Command::Lasso])
            {
                menus::tool(ui, scene, command, TOOL);
            }
        });
}

fn describe(view: View) -> (&'static str, &'static str) {
    match view {
        View::CriticalPath => {
            ("Critical path", "Bold: the critical path. Bar: the load on the pool")
        }
        View::Utilization => {
            ("Utilization", "Bar and tint: the load on the pool. Amber from 80%, red from 95%")
        }
        View::Waiting => {
            ("Waiting time", "The mean wait of one visit. The stronger the tint, the longer")
        }
        View::Traffic => (
            "Traffic",
            "How often each activity is done. The thicker a flow, the more cases take it",
        ),
        View::Plain => ("No overlay", "Disc: an error. Triangle: a warning. Square: a placeholder"),
    }
}

/// The choice of overlay, and what its marks mean.
pub fn legend(ui: &mut Ui, scene: &Scene) {
    let (name, meaning) = describe(scene.preferences.view);
    let options = View::ALL.map(|view| (describe(view).0.to_owned(), view));
    if let Some(view) =
        ui.allocate_ui(vec2(120.0, 22.0), |ui| fields::choose(ui, "Overlay", name, options)).inner
    {
        scene.run(Command::Overlay(view));
    }
    ui.add(egui::Label::new(RichText::new(meaning).small().weak()).truncate());
}

/// The row above the canvas. `left` fills what the buttons leave.
pub fn toolbar(ui: &mut Ui, scene: &Scene, left: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let commands = [
                Command::Table,
                Command::Play,
                Command::Tidy,
                Command::Fit,
                Command::ZoomIn,
                Command::ZoomOut,
            ];
            for command in
                commands.into_iter().take(if scene.showing_table { 1 } else { commands.len() })
            {
                menus::tool(ui, scene, command, 24.0);
            }
            ui.spacing_mut().item_spacing.x = GAP;
            ui.with_layout(Layout::left_to_right(Align::Center), left);
        });
    });
}

/// Buttons beside the selection, which is at `around` in the diagram, for what usually comes next.
pub fn pad(ui: &Ui, scene: &Scene, camera: &Camera, around: Rect) {
    const COLUMNS: usize = 5;
    let (around, screen) = (camera.rect_to_screen(around), camera.screen());
    let others = [Command::Connect, Command::ChooseBecome, Command::Straighten, Command::Delete];
    let commands: Vec<Command> = Stencil::USUAL
        .map(Command::Append)
        .into_iter()
        .chain(others)
        .filter(|it| it.is_enabled(scene))
        .collect();
    if !screen.intersects(around) || commands.is_empty() {
        return;
    }
    let size = vec2(commands.len().min(COLUMNS) as f32, commands.len().div_ceil(COLUMNS) as f32)
        * 24.0
        + Vec2::splat(8.0);
    // Above the node it covers least, because rows run from left to right.
    let above = around.top() - 10.0 - size.y;
    let at = egui::pos2(
        around.center().x - size.x / 2.0,
        if above >= screen.top() { above } else { around.bottom() + 12.0 },
    );
    Area::new(egui::Id::unique("pad"))
        .order(Order::Middle)
        .fixed_pos(at)
        .constrain_to(screen)
        .fade_in(false)
        .show(ui, |ui| {
            Frame::popup(ui.style()).inner_margin(3).show(ui, |ui| {
                ui.spacing_mut().item_spacing = Vec2::ZERO;
                for row in commands.chunks(COLUMNS) {
                    ui.horizontal(|ui| {
                        row.iter().for_each(|&command| drop(menus::tool(ui, scene, command, 24.0)))
                    });
                }
            });
        });
}

/// A node's figures and problems.
pub fn hover_card(ui: &mut Ui, scene: &Scene, node: &Node) {
    ui.set_max_width(320.0);
    ui.label(bold(if node.name.is_empty() { node.kind.noun().to_owned() } else { node.label() }));
    let answer = &scene.live.answer;
    let mut rows = Vec::from_iter(node.kind.times().first().map(|time| ("Time", time.to_string())));
    if let Some((network, analysis)) = &answer.solved
        && let Some(index) =
            network.own_tasks().iter().position(|task| network.steps[task.step].node == node.id)
    {
        let task = &network.tasks[index];
        let simulated = scene.live.outcome().map(|outcome| outcome.tasks[index]);
        rows.push(("Traffic", analysis.tasks[index].arrivals.to_string()));
        if let Some(pool) = task.pool {
            let (pool, load) = (&network.pools[pool], &analysis.pools[pool]);
            rows.push(("Pool", format!("{}, {}", pool.label(), count(pool.servers, "server"))));
            rows.push(("Utilization", Share(load.utilization).to_string()));
            let by_formula = load.wait.map(|wait| format!("about {wait}"));
            rows.extend(
                simulated
                    .and_then(|it| it.wait)
                    .map(|wait| wait.as_time())
                    .or(by_formula)
                    .map(|wait| ("Mean wait", wait)),
            );
            rows.extend(
                simulated.and_then(|it| it.queue).map(|queue| ("Queue length", queue.as_number())),
            );
        }
    }
    Grid::new("figures").min_row_height(0.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.weak(name);
            ui.label(value);
            ui.end_row();
        }
    });
    for problem in
        answer.problems.iter().filter(|problem| problem.element == Element::Node(node.id.clone()))
    {
        ui.colored_label(scene.palette.problem(problem.severity), &problem.message);
    }
}

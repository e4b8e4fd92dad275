//! The controls on and around the canvas: palette, toolbar, pad and hover card.

use egui::{Align, Area, Frame, Layout, Order, Rect, Ui, Vec2, vec2};
use slackline_base::problem::Problem;
use slackline_view::diagram::Figure;

use super::{
    canvas::Camera,
    command::Command,
    frame::FrameContext,
    menus,
    offers::Menu,
    theme::{GAP, bold},
};

const TOOL: f32 = 27.0;

pub fn palette(ui: &mut Ui, frame: &FrameContext, commands: &[Command]) {
    egui::ScrollArea::vertical()
        .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for &command in commands.iter().chain([&Command::Lasso]) {
                menus::tool(ui, frame, command, TOOL);
            }
        });
}

/// The row above the canvas. `left` fills what the buttons leave.
pub fn toolbar(ui: &mut Ui, frame: &FrameContext, left: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for &command in frame.offers.groups(Menu::Toolbar).flatten() {
                menus::tool(ui, frame, command, 24.0);
            }
            ui.spacing_mut().item_spacing.x = GAP;
            ui.with_layout(Layout::left_to_right(Align::Center), left);
        });
    });
}

/// Buttons beside the selection, which is at `around` in the diagram, for what usually comes next.
pub fn pad(
    ui: &Ui,
    frame: &FrameContext,
    camera: &Camera,
    around: Rect,
    mut commands: Vec<Command>,
) {
    const COLUMNS: usize = 5;
    let (around, screen) = (camera.rect_to_screen(around), camera.screen());
    commands.retain(|&it| frame.offers.is_enabled(it));
    if !screen.intersects(around) || commands.is_empty() {
        return;
    }
    let size = vec2(commands.len().min(COLUMNS) as f32, commands.len().div_ceil(COLUMNS) as f32)
        * 24.0
        + Vec2::splat(8.0);
    // The pad covers least above the node and its badges, because diagrams run from left to right.
    let above = around.top() - 10.0 - 14.0 * camera.zoom() - size.y;
    let top = if above >= screen.top() { above } else { around.bottom() + 12.0 };
    let at = egui::pos2(around.center().x - size.x / 2.0, top);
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
                        row.iter().for_each(|&command| drop(menus::tool(ui, frame, command, 24.0)))
                    });
                }
            });
        });
}

/// A figure's name, the `details` that its editor gives, and its problems.
pub fn hover_card(
    ui: &mut Ui,
    frame: &FrameContext,
    figure: &Figure,
    problems: &[Problem],
    details: impl FnOnce(&mut Ui),
) {
    ui.set_max_width(320.0);
    ui.label(bold(if figure.label.is_empty() { figure.noun } else { &figure.label }));
    details(ui);
    for problem in problems {
        ui.colored_label(frame.palette.problem(problem.severity), &problem.message);
    }
}

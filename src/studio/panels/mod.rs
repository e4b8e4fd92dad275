//! The panels around the canvas. Each reads the scene and queues requests.

mod answer_bar;
mod calendars;
mod cells;
mod figures;
mod inspector;
mod outline;
mod particulars;
mod resources;
mod table;

pub use answer_bar::answer_bar;
use egui::{Align, Button, Label, Layout, RichText, ScrollArea, Ui};
use lucide_icons::Icon;
pub use outline::outline;
pub use table::Table;

use super::{
    app::Notice,
    command::Command,
    menus::tab,
    plots,
    preferences::{ResultsTab, SideTab},
    scene::{Request, Scene},
    theme::ROW,
};
use crate::workflow::Severity;

/// The inspector or the resources, as tabs.
pub fn side(ui: &mut Ui, scene: &Scene) {
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        tab(ui, scene, Command::Side(SideTab::Inspector), "Inspector");
        tab(ui, scene, Command::Side(SideTab::Resources), "Resources");
        tab(ui, scene, Command::Side(SideTab::Calendars), "Calendars");
    });
    ui.separator();
    match scene.preferences.side_tab {
        SideTab::Inspector => inspector::show(ui, scene),
        SideTab::Resources => resources::show(ui, scene),
        SideTab::Calendars => calendars::show(ui, scene),
    }
}

/// The plots, figures or problems, as tabs.
pub fn results(ui: &mut Ui, scene: &Scene) {
    ui.add_space(3.0);
    let problems = scene.live.answer.problems.len();
    ui.horizontal(|ui| {
        tab(ui, scene, Command::Results(ResultsTab::Plots), "Plots");
        tab(ui, scene, Command::Results(ResultsTab::Figures), "Figures");
        let label =
            if problems == 0 { "Problems".to_owned() } else { format!("Problems ({problems})") };
        tab(ui, scene, Command::Results(ResultsTab::Problems), &label);
    });
    let has_answer = scene.live.outcome().is_some()
        || scene.live.progress().is_some()
        || scene.live.halt.is_some() && problems == 0;
    let area = ui.available_rect_before_wrap();
    let mut inside = ui.new_child(egui::UiBuilder::new().max_rect(area));
    inside.shrink_clip_rect(area);
    match (scene.preferences.results_tab, scene.live.latest().filter(|_| has_answer)) {
        (ResultsTab::Plots, Some((network, outcome))) => {
            plots::show(&mut inside, scene, network, outcome)
        }
        (ResultsTab::Figures, Some((network, outcome))) => {
            figures::show(&mut inside, scene, network, outcome)
        }
        (ResultsTab::Problems, _) => problem_list(&mut inside, scene),
        _ if problems == 0 => {
            drop(inside.weak("No results yet. They appear here as the simulation runs."))
        }
        _ => {
            inside.weak("Results appear here once these are mended.");
            problem_list(&mut inside, scene);
        }
    }
    // Whatever is in it, the panel keeps the size that the user gave it.
    ui.advance_cursor_after_rect(area);
}

fn problem_list(ui: &mut Ui, scene: &Scene) {
    let problems = &scene.live.answer.problems;
    if problems.is_empty() {
        ui.weak(
            "No problems. Any that an edit causes will be listed here and marked on the canvas.",
        );
    }
    ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        ROW - 2.0,
        problems.len(),
        |ui, rows| {
            for problem in &problems[rows] {
                let icon = match problem.severity {
                    Severity::Error => Icon::CircleAlert,
                    Severity::Warning => Icon::TriangleAlert,
                    Severity::Placeholder => Icon::SquarePen,
                };
                let icon =
                    RichText::new(char::from(icon)).color(scene.palette.problem(problem.severity));
                let button = Button::selectable(false, (icon, &problem.message)).truncate();
                if ui
                    .add(button)
                    .accessible_name(&problem.message)
                    .on_hover_text(&problem.message)
                    .clicked()
                {
                    scene.ask(Request::Reveal(problem.element.clone()));
                }
            }
        },
    );
}

/// What a click will do or what has just happened, and the work under way.
pub fn status(ui: &mut Ui, scene: &Scene, hint: &str, notice: Option<&Notice>) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(done) = scene.live.progress() {
                if ui
                    .add(Button::new("Cancel").small())
                    .accessible_name(Command::CancelSimulation.entry().label)
                    .clicked()
                {
                    scene.run(Command::CancelSimulation);
                }
                ui.weak(format!("Simulating, {:.0}%", done * 100.0));
                ui.request_repaint_after_secs(0.2);
            }
            let text = match notice {
                Some(Notice { text, is_refusal: true }) => {
                    RichText::new(text).color(scene.palette.bad)
                }
                Some(Notice { text, .. }) => RichText::new(text),
                None => RichText::new(hint).weak(),
            };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(text).truncate())
            });
        });
    });
}

//! The line above the canvas that answers the question.

use egui::{Align, Label, Layout, RichText, Ui};
use lucide_icons::Icon;

use crate::{
    answer::{Headline, Tone},
    studio::{
        command::Command,
        desk::{Desk, Tab},
        scene::Scene,
    },
    units::count,
};

pub fn answer_bar(ui: &mut Ui, scene: &Scene, desk: &mut dyn Desk) {
    let Headline { tone, text, detail } = desk.headline(scene);
    let (icon, colour) = match tone {
        Tone::Good => (Icon::CircleCheck, scene.palette.good),
        Tone::Bad => (Icon::CircleX, scene.palette.bad),
        Tone::Close => (Icon::CircleEqual, scene.palette.warning),
        Tone::Plain => (Icon::Clock, scene.palette.muted),
        Tone::Waiting => (Icon::Hourglass, scene.palette.muted),
        Tone::Broken => (Icon::CircleAlert, scene.palette.muted),
    };
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let problems = desk.problems().len();
        if problems > 0 && ui.button(count(problems, "problem")).clicked() {
            scene.run(Command::Tab(Tab::PROBLEMS));
        }
        desk.answer_buttons(ui, scene);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.label(RichText::new(char::from(icon)).size(26.0).color(colour));
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                ui.add_space(5.0);
                ui.add(Label::new(RichText::new(text).heading()).truncate());
                ui.add(Label::new(RichText::new(detail).weak()).truncate());
            });
        });
    });
}

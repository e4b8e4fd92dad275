//! The project's models, and the chief figures of the one on show.

use egui::{Button, ScrollArea, Ui, vec2};
use lucide_icons::Icon;
use slackline_base::{items::label, problem::Element};
use slackline_project::ModelKind;
use slackline_view::diagram::Figure;

use crate::studio::{
    command::Command,
    editor::{Drawing, Page},
    frame::{FrameContext, Request},
    menus,
    theme::{ROW, bold, section},
};

fn entry(ui: &mut Ui, selected: bool, icon: Option<Icon>, label: &str) -> bool {
    let text = icon.map_or(label.to_owned(), |icon| format!("{} {label}", char::from(icon)));
    let button = Button::selectable(selected, (text, egui::Atom::grow())).truncate();
    ui.add(button.min_size(vec2(ui.available_width(), 0.0))).accessible_name(label).clicked()
}

fn icon(kind: ModelKind) -> Icon {
    match kind {
        ModelKind::Workflow => Icon::Workflow,
        ModelKind::Pipeline => Icon::Database,
        ModelKind::Net => Icon::CircleDot,
        ModelKind::Deployment => Icon::Server,
    }
}

pub fn outline(ui: &mut Ui, frame: &FrameContext, drawing: Option<&mut dyn Drawing>) {
    ui.add_space(4.0);
    egui::Sides::new().show(
        ui,
        |ui| ui.label(bold("Models")),
        |ui| {
            let add =
                |ui: &mut Ui| menus::items(ui, frame, [&ModelKind::ALL.map(Command::AddModel)[..]]);
            ui.menu_button(char::from(Icon::Plus).to_string(), add)
                .response
                .accessible_name("Add a model")
        },
    );
    ui.spacing_mut().item_spacing.y = 1.0;
    let models = frame.project.models();
    let list = ScrollArea::vertical().id_salt("models").max_height(8.0 * ROW);
    list.show_rows(ui, ROW - 2.0, models.clone().count(), |ui, rows| {
        for model in models.skip(rows.start).take(rows.len()) {
            let page = Page::Model(model.id());
            let shown = page == *frame.page;
            if entry(ui, shown, Some(icon(model.id().0)), &model.label()) {
                let request =
                    if shown { Request::Reveal(Element::Workflow) } else { Request::Show(page) };
                frame.ask(request);
            }
        }
    });
    if entry(ui, *frame.page == Page::Subscriptions, Some(Icon::Bell), "Subscriptions") {
        frame.run(Command::Subscriptions);
    }
    let Some((heading, belongs)) = drawing.map(|drawing| drawing.outline()) else { return };
    ui.add_space(6.0);
    section(ui, heading);
    ui.add_space(4.0);
    let figures: Vec<&Figure> = frame.diagram.figures.iter().filter(|it| belongs(it)).collect();
    if figures.is_empty() {
        ui.weak("None yet. Add one from the palette.");
    }
    let list = ScrollArea::vertical().id_salt("figures").auto_shrink(false);
    list.show_rows(ui, ROW - 2.0, figures.len(), |ui, rows| {
        for Figure { id, label: name, .. } in &figures[rows] {
            if entry(ui, frame.selection.figures.contains(id), None, &label(name, id)) {
                frame.ask(Request::Reveal(Element::Node(id.clone())));
            }
        }
    });
}

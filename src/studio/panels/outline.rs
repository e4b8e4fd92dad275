//! The project's workflows, and the activities of the one on show.

use egui::{Button, ScrollArea, Ui, vec2};

use crate::{
    studio::{
        command::Command,
        menus,
        scene::{Request, Scene},
        theme::{ROW, bold, section},
    },
    workflow::{Element, Node},
};

fn entry(ui: &mut Ui, selected: bool, label: String) -> bool {
    let button = Button::selectable(selected, (label, egui::Atom::grow())).truncate();
    ui.add(button.min_size(vec2(ui.available_width(), 0.0))).clicked()
}

pub fn outline(ui: &mut Ui, scene: &Scene) {
    ui.add_space(4.0);
    egui::Sides::new().show(
        ui,
        |ui| ui.label(bold("Workflows")),
        |ui| menus::tool(ui, scene, Command::AddWorkflow, 22.0),
    );
    ui.spacing_mut().item_spacing.y = 1.0;
    let workflows = &scene.project.workflows;
    ScrollArea::vertical().id_salt("workflows").max_height(6.0 * ROW).show_rows(
        ui,
        ROW - 2.0,
        workflows.len(),
        |ui, rows| {
            for workflow in rows.map(|row| &workflows[row]) {
                let shown = workflow.id == scene.workflow.id;
                if entry(ui, shown, workflow.label()) {
                    scene.ask(if shown {
                        Request::Reveal(Element::Workflow)
                    } else {
                        Request::ShowWorkflow(workflow.id.clone())
                    });
                }
            }
        },
    );
    ui.add_space(6.0);
    section(ui, "Activities");
    ui.add_space(4.0);
    let activities: Vec<&Node> = scene.workflow.activities().map(|(node, _)| node).collect();
    if activities.is_empty() {
        ui.weak("None yet. Add one from the palette.");
    }
    ScrollArea::vertical().id_salt("activities").auto_shrink(false).show_rows(
        ui,
        ROW - 2.0,
        activities.len(),
        |ui, rows| {
            for node in &activities[rows] {
                if entry(ui, scene.selection.figures.contains(&node.id), node.label()) {
                    scene.ask(Request::Reveal(Element::Node(node.id.clone())));
                }
            }
        },
    );
}

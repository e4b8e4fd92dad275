//! The tables of a deployment. A click on a row selects what it stands for.

use egui::{Ui, vec2};
use slackline_traces::{answer::LoadTable, diagram::connector_id};

use super::{DeploymentAction, DeploymentEditor, shown::ShownDeployment};
use crate::studio::{
    canvas::Target,
    editor::Tab,
    exhibit, fields,
    frame::{FrameContext, Request},
    menus,
};

/// Each table with its tab, and what the tab says while the table has no rows.
pub const TABLES: [(LoadTable, Tab, &str); 5] = [
    (LoadTable::Nodes, Tab::below("Nodes"), "No nodes yet. Read traces, or press N to draw one."),
    (LoadTable::Objects, Tab::below("Objects"), "No objects yet. Select a node and press A."),
    (
        LoadTable::Operations,
        Tab::below("Operations"),
        "Operations come from traces. Read some, or start the receiver.",
    ),
    (
        LoadTable::Calls,
        Tab::below("Calls"),
        "No calls yet. Select an object and press C to connect it to another.",
    ),
    (LoadTable::Links, Tab::below("Links"), "No call goes from one node to another."),
];

/// What a row stands for on the map, given its position in the list that it came from.
fn target(
    kind: LoadTable,
    index: usize,
    shown: &ShownDeployment,
    frame: &FrameContext,
) -> Option<Target> {
    let (deployment, loads) = (shown.deployment(), &shown.answer.assessment.loads);
    let figure =
        |figure: usize| Some(Target::Figure(frame.diagram.figures.get(figure)?.id.clone()));
    let ends = match kind {
        LoadTable::Nodes => return figure(index),
        LoadTable::Objects => return figure(loads.nodes.len() + index),
        LoadTable::Operations => {
            return Some(Target::Figure(deployment.operations[index].object.clone()));
        }
        LoadTable::Calls => [&deployment.calls[index].from, &deployment.calls[index].to],
        LoadTable::Links => loads.links[index].ends.map(|it| &deployment.nodes[it].id),
    };
    Some(Target::Connector(connector_id(ends)))
}

impl DeploymentEditor {
    pub(super) fn show_table(&mut self, kind: LoadTable, ui: &mut Ui, frame: &FrameContext) {
        let (shown, deployment) = (&self.shown, self.shown.deployment());
        let (table, origins) = shown.table(kind);
        let entry = (kind == LoadTable::Operations).then(|| self.entry_to_model(frame));
        let entry_of = |row: usize| {
            let operation = &deployment.operations[origins[row]];
            Some((deployment.objects.get(&operation.object)?.service(), operation.name.clone()))
        };
        let mut chosen =
            entry.as_ref().and_then(|entry| choose_entry(ui, frame, shown, entry.as_ref()));
        let target = |row: usize| target(kind, origins[row], shown, frame);
        let is_selected = |row: usize| match &entry {
            Some(entry) => entry_of(row) == *entry,
            None => target(row).is_some_and(|it| frame.selection.contains(&it)),
        };
        let clicked = exhibit::table(ui, frame, table, is_selected);
        let is_drawn = |it: &Target| {
            matches!(it, Target::Connector(id) if frame.diagram.connector(id).is_some())
                || matches!(it, Target::Figure(_))
        };
        if clicked.is_some() || chosen.is_some() {
            let selection = clicked.and_then(target).filter(is_drawn).map(Into::into);
            frame.ask(Request::Select(selection.unwrap_or_default()));
        }
        chosen = chosen.or_else(|| clicked.filter(|_| entry.is_some()).and_then(entry_of));
        self.entry = chosen.or(self.entry.take());
    }
}

fn choose_entry(
    ui: &mut Ui,
    frame: &FrameContext,
    shown: &ShownDeployment,
    current: Option<&(String, String)>,
) -> Option<(String, String)> {
    let spell = |(service, name): &(String, String)| format!("{service} {name}");
    let row = ui.horizontal(|ui| {
        let options = shown.entries().iter().take(200).map(|it| (spell(it), it.clone()));
        let current = current.map(spell).unwrap_or_default();
        let chosen = ui.allocate_ui(vec2(240.0, 22.0), |ui| {
            fields::choose(ui, "Operation to model", &current, options)
        });
        menus::button(ui, frame, DeploymentAction::Model);
        let hint = if shown.deployment().traced.is_some() {
            "Turns its traces into a workflow, to size the services for a latency target"
        } else {
            "A project keeps only the sums. Read the traces again to model them"
        };
        ui.add(egui::Label::new(egui::RichText::new(hint).weak()).truncate());
        chosen.inner
    });
    row.inner
}

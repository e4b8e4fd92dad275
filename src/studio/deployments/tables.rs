//! The tables of a deployment. A click on a row selects what it stands for.

use std::cell::OnceCell;

use egui::{Ui, vec2};
use slackline_traces::{diagram::connector_id, load::Deployment};
use slackline_view::chart::Table;

use super::{Action, DeploymentEditor, subject::Subject};
use crate::studio::{
    canvas::Target,
    editor::Tab,
    exhibit, fields,
    frame::{FrameContext, Request},
    menus,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Nodes,
    Objects,
    Operations,
    Calls,
    Links,
}

impl Listing {
    pub const ALL: [Self; 5] =
        [Self::Nodes, Self::Objects, Self::Operations, Self::Calls, Self::Links];

    /// Its name, and what it says while it has no rows.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Nodes => ("Nodes", "No nodes yet. Read traces, or press N to draw one."),
            Self::Objects => ("Objects", "No objects yet. Select a node and press A."),
            Self::Operations => {
                ("Operations", "Operations come from traces. Read some, or start the receiver.")
            }
            Self::Calls => {
                ("Calls", "No calls yet. Select an object and press C to connect it to another.")
            }
            Self::Links => ("Links", "No call goes from one node to another."),
        }
    }

    pub fn tab(self) -> Tab {
        Tab::below(self.words().0)
    }

    /// Its table with the heaviest rows first, and where in the deployment each row came from.
    fn of(self, Subject { results, .. }: &Subject) -> (Table, Vec<usize>) {
        let mut table = match self {
            Self::Nodes => results.nodes(),
            Self::Objects => results.objects(),
            Self::Operations => results.operations(),
            Self::Calls => results.calls(),
            Self::Links => results.links(),
        };
        let origins = slackline_traces::answer::put_heaviest_first(&mut table);
        (table, origins)
    }

    fn target(self, index: usize, subject: &Subject, frame: &FrameContext) -> Option<Target> {
        let (deployment, loads) = (subject.deployment(), &subject.results.assessment.loads);
        let figure =
            |figure: usize| Some(Target::Figure(frame.diagram.figures.get(figure)?.id.clone()));
        match self {
            Self::Nodes => figure(index),
            Self::Objects => figure(loads.nodes.len() + index),
            Self::Operations => Some(Target::Figure(deployment.operations[index].object.clone())),
            Self::Calls => Some(Target::Connector(connector_id([
                &deployment.calls[index].from,
                &deployment.calls[index].to,
            ]))),
            Self::Links => Some(Target::Connector(connector_id(
                loads.links[index].ends.map(|it| &deployment.nodes[it].id),
            ))),
        }
    }
}

/// What is worked out only when it is looked at.
#[derive(Default)]
pub struct Listings {
    tables: [OnceCell<(Table, Vec<usize>)>; Listing::ALL.len()],
    entries: OnceCell<Vec<(String, String)>>,
}

impl Listings {
    pub fn entries(&self, deployment: &Deployment) -> &[(String, String)] {
        self.entries.get_or_init(|| deployment.entries())
    }
}

impl DeploymentEditor {
    pub(super) fn show_listing(&mut self, listing: Listing, ui: &mut Ui, frame: &FrameContext) {
        let (subject, deployment) = (&self.subject, self.subject.deployment());
        let (table, origins) =
            subject.listings.tables[listing as usize].get_or_init(|| listing.of(subject));
        if table.rows.is_empty() {
            return drop(ui.weak(listing.words().1));
        }
        let entry = (listing == Listing::Operations).then(|| self.entry_to_model(frame));
        let entry_of = |row: usize| {
            let operation = &deployment.operations[origins[row]];
            Some((deployment.objects.get(&operation.object)?.service(), operation.name.clone()))
        };
        let mut chosen =
            entry.as_ref().and_then(|entry| choose_entry(ui, frame, subject, entry.as_ref()));
        let target = |row: usize| listing.target(origins[row], subject, frame);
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
            frame.ask(Request::Select(
                clicked.and_then(target).filter(is_drawn).map(Into::into).unwrap_or_default(),
            ));
        }
        chosen = chosen.or_else(|| clicked.filter(|_| entry.is_some()).and_then(entry_of));
        self.entry = chosen.or(self.entry.take());
    }
}

fn choose_entry(
    ui: &mut Ui,
    frame: &FrameContext,
    subject: &Subject,
    shown: Option<&(String, String)>,
) -> Option<(String, String)> {
    let spell = |(service, name): &(String, String)| format!("{service} {name}");
    let row = ui.horizontal(|ui| {
        let options = subject
            .listings
            .entries(subject.deployment())
            .iter()
            .take(200)
            .map(|it| (spell(it), it.clone()));
        let shown = shown.map(spell).unwrap_or_default();
        let chosen = ui.allocate_ui(vec2(240.0, 22.0), |ui| {
            fields::choose(ui, "Operation to model", &shown, options)
        });
        menus::button(ui, frame, Action::Model);
        let hint = match subject.deployment().traced {
            Some(_) => {
                "Turns its traces into a workflow, to size the services for a latency target"
            }
            None => "A project keeps only the sums. Read the traces again to model them",
        };
        ui.add(egui::Label::new(egui::RichText::new(hint).weak()).truncate());
        chosen.inner
    });
    row.inner
}

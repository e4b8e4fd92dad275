//! The values of what is selected, or of the net when nothing is.

use egui::Ui;
use slackline_base::{items::Id, units::count};
use slackline_petri::{Arc, ArcKind, Net, Place, diagram::figure_of, edit::NetChange};

use super::{
    NetEditor,
    edits::{change, parse_tokens, renamed},
};
use crate::studio::{
    fields::{self, Field, row},
    frame::FrameContext,
    theme::section,
};

/// Each kind of arc, with its name and what it does.
const KINDS: [(ArcKind, &str, &str); 3] = [
    (ArcKind::Normal, "Normal", "A firing moves its weight in tokens along it."),
    (ArcKind::Read, "Read", "A firing needs its weight in tokens, and leaves them."),
    (ArcKind::Inhibitor, "Inhibitor", "A firing needs fewer tokens than its weight."),
];

struct NetForm<'a> {
    frame: &'a FrameContext<'a>,
    net: &'a Net,
}

impl NetEditor {
    pub(super) fn inspect(&self, ui: &mut Ui, frame: &FrameContext) {
        let (net, selection) = (&self.net, frame.selection);
        let form = NetForm { frame, net };
        let arc = selection.only_connector().and_then(|id| net.arcs.get(id));
        let scope = (&net.id, selection.only_figure(), selection.only_connector());
        fields::inspector(ui, scope, |ui| match (selection.only_figure(), arc) {
            (Some(id), _) => {
                form.node(ui, id);
                let facts = figure_of(net, id).into_iter().flat_map(|it| self.facts(it));
                fields::fact_rows(ui, facts);
            }
            (None, Some(arc)) => form.arc(ui, arc),
            (None, None) => form.net(ui),
        });
    }
}

impl NetForm<'_> {
    fn edit(&self, label: &'static str, changes: impl IntoIterator<Item = NetChange>) {
        let change = change(self.net, label, changes);
        if !change.edits.is_empty() {
            self.frame.apply(change);
        }
    }

    fn tokens(&self, ui: &mut Ui, name: &str, shown: u32, leads: bool) -> Option<u32> {
        let field = Field::row(self.frame, name).leading(leads);
        field.parsed(ui, &shown.to_string(), parse_tokens)
    }

    fn net(&self, ui: &mut Ui) {
        let net = self.net;
        section(ui, "Net");
        let name =
            Field::row(self.frame, "Name").named("Net name").leading(true).text(ui, &net.name);
        self.edit("Rename", name.map(NetChange::SetName));
        let sizes = [
            (net.places.len(), "place"),
            (net.transitions.len(), "transition"),
            (net.arcs.len(), "arc"),
        ];
        ui.add_space(6.0);
        ui.label(sizes.map(|(size, noun)| count(size, noun)).join(", "));
        ui.weak("Select one place, transition or arc to edit its values here.");
    }

    fn node(&self, ui: &mut Ui, id: &Id) {
        let (place, shown) = (self.net.places.get(id), self.net.name_of(id).unwrap_or_default());
        section(ui, &format!("{} {id}", if place.is_some() { "Place" } else { "Transition" }));
        let name = Field::row(self.frame, "Name").leading(place.is_none()).text(ui, shown);
        self.edit("Rename", name.and_then(|name| renamed(self.net, id, name)));
        if let Some(place) = place {
            self.place(ui, place);
        }
    }

    fn place(&self, ui: &mut Ui, place: &Place) {
        let put = |label, place: Option<Place>| self.edit(label, place.map(NetChange::PutPlace));
        let tokens = self.tokens(ui, "Tokens", place.tokens, true);
        put("Set tokens", tokens.map(|tokens| Place { tokens, ..place.clone() }));
        let shown = place.capacity.map(|most| most.to_string()).unwrap_or_default();
        let parse = |text: &str| (!text.trim().is_empty()).then(|| parse_tokens(text)).transpose();
        let field = Field::row(self.frame, "Capacity").hint("no limit");
        let capacity = field.parsed(ui, &shown, parse);
        put("Set capacity", capacity.map(|capacity| Place { capacity, ..place.clone() }));
        let goal = self.tokens(ui, "At the end", place.goal, false);
        put("Set the proper end", goal.map(|goal| Place { goal, ..place.clone() }));
    }

    fn arc(&self, ui: &mut Ui, arc: &Arc) {
        let put = |label, arc: Option<Arc>| self.edit(label, arc.map(NetChange::PutArc));
        section(ui, "Arc");
        let weight = self.tokens(ui, "Weight", arc.weight, true);
        put("Set weight", weight.map(|weight| Arc { weight, ..arc.clone() }));
        let (_, name, meaning) = KINDS.into_iter().find(|it| it.0 == arc.kind).unwrap_or(KINDS[0]);
        if self.net.places.contains(&arc.from) {
            let options = KINDS.map(|(kind, name, _)| (name.to_owned(), kind));
            let kind = row(ui, "Kind", |ui| fields::choose(ui, "Kind of arc", name, options));
            put("Change arc", kind.map(|kind| Arc { kind, ..arc.clone() }));
        }
        ui.weak(meaning);
    }
}

//! The values of what is selected, or of the deployment and its sources when nothing is.

use egui::{ScrollArea, Ui};
use slackline_base::{
    items::Id,
    units::{PerSecond, UnitError, count, parse_number, significant},
};
use slackline_traces::{
    diagram::{Part, Traffic},
    edit::Alteration,
    load::{Call, Link, Node, Object, Scoring},
};

use super::{Action, subject::Subject};
use crate::studio::{
    fields::{self, Field, row},
    frame::FrameContext,
    menus,
    theme::section,
};

pub fn show(ui: &mut Ui, frame: &FrameContext, subject: &mut Subject) {
    let selection = frame.selection;
    let figure = selection.only_figure().and_then(|id| frame.diagram.figure(id));
    let connector = selection.only_connector().and_then(|id| frame.diagram.connector(id));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        // Text half typed for one thing must never land on the next.
        ui.push_id((selection.figures.first(), selection.connectors.first()), |ui| {
            match (figure, connector) {
                (Some(figure), _) => of_figure(ui, frame, subject, figure),
                (_, Some(connector)) => {
                    of_traffic(ui, frame, subject, &subject.map.traffic[connector])
                }
                _ if selection.is_empty() => of_deployment(ui, frame, subject),
                _ => drop(ui.weak(format!(
                    "{} selected",
                    count(selection.figures.len() + selection.connectors.len(), "thing")
                ))),
            }
        });
    });
    fields::take_focus_wish(ui);
}

fn of_deployment(ui: &mut Ui, frame: &FrameContext, subject: &mut Subject) {
    let deployment = subject.deployment();
    section(ui, "Deployment");
    if let Some(name) = row(ui, "Name", |ui| {
        Field::new(frame, "Deployment name").leading(true).text(ui, &deployment.name)
    }) {
        subject.edit(frame, "Rename", [Alteration::SetName(name)]);
    }
    menus::button(ui, frame, Action::Import);

    section(ui, "Weights");
    let mut weights = deployment.scoring.weights;
    for (label, weight) in [
        ("Requests", &mut weights.requests),
        ("Replies", &mut weights.replies),
        ("Time", &mut weights.time),
    ] {
        let name = format!("Weight of {}", label.to_lowercase());
        let typed = row(ui, label, |ui| {
            Field::new(frame, &name).parsed(ui, &significant(*weight, 6), parse_number).0
        });
        *weight = typed.unwrap_or(*weight);
    }
    if weights != deployment.scoring.weights {
        subject.edit(
            frame,
            "Set weights",
            [Alteration::SetScoring(Scoring { weights, ..deployment.scoring })],
        );
    }
    let check = ui.checkbox(&mut { deployment.scoring.as_published }, "As published");
    if check.on_hover_text(subject.results.method()).changed() {
        frame.run(Action::AsPublished);
    }

    section(ui, "Live traces");
    subject.monitor.show(ui, frame);
}

fn of_figure(ui: &mut Ui, frame: &FrameContext, subject: &Subject, figure: usize) {
    let deployment = subject.deployment();
    match subject.map.parts[figure] {
        Part::Node(node) => of_node(ui, frame, subject, &deployment.nodes[node]),
        Part::Copy(object, copy) => {
            of_object(ui, frame, subject, &deployment.objects[object], copy)
        }
    }
    section(ui, "Figures");
    for (name, value) in subject.facts(figure) {
        row(ui, name, |ui| ui.label(value));
    }
}

fn of_node(ui: &mut Ui, frame: &FrameContext, subject: &Subject, node: &Node) {
    section(ui, "Node");
    if let Some(name) =
        row(ui, "Name", |ui| Field::new(frame, "Node name").leading(true).text(ui, &node.label()))
    {
        subject.edit(frame, "Rename", [Alteration::PutNode(Node { name, ..node.clone() })]);
    }
    if node.assumed {
        ui.weak("The traces name no host for its object, so this node is assumed.");
    }
}

/// A list of the nodes, after some other options.
fn choose_node(
    ui: &mut Ui,
    subject: &Subject,
    label: &str,
    shown: Option<&Id>,
    others: Option<&str>,
) -> Option<Option<Id>> {
    let (nodes, names) = (&subject.deployment().nodes, &subject.results.assessment.names);
    let shown = shown
        .and_then(|id| nodes.position(id))
        .map(|it| &*names[it])
        .or(others)
        .unwrap_or_default();
    let options = names.iter().cloned().zip(nodes.iter().map(|node| Some(node.id.clone())));
    row(ui, label, |ui| {
        fields::choose(
            ui,
            label,
            shown,
            others.map(|it| (it.to_owned(), None)).into_iter().chain(options),
        )
    })
}

/// A count over the period, typed as a rate. Empty or 0 is none.
fn rate(ui: &mut Ui, field: Field, subject: &Subject, count: f64) -> Option<f64> {
    let shown = if count > 0.0 { subject.results.rate(count).to_string() } else { String::new() };
    let parse = |text: &str| -> Result<PerSecond, UnitError> {
        if text.trim().is_empty() || parse_number(text) == Ok(0.0) {
            Ok(PerSecond(0.0))
        } else {
            text.parse()
        }
    };
    field
        .hint("such as 20/s")
        .parsed(ui, &shown, parse)
        .0
        .map(|rate| rate.0 * subject.deployment().period.0)
}

fn of_object(ui: &mut Ui, frame: &FrameContext, subject: &Subject, object: &Object, copy: usize) {
    let put = |label, object| subject.edit(frame, label, [Alteration::PutObject(object)]);
    section(ui, if object.node.is_some() { "Object" } else { "External object" });
    if subject.is_measured() {
        row(ui, "Name", |ui| ui.add(egui::Label::new(object.label()).truncate()));
    } else {
        if let Some(name) =
            row(ui, "Name", |ui| Field::new(frame, "Object name").text(ui, &object.label()))
        {
            put("Rename", Object { name, ..object.clone() });
        }
        let field = Field::new(frame, "Self time").leading(true);
        if let Some(self_time) =
            row(ui, "Self time", |ui| field.duration(ui, Some(object.self_time)))
        {
            put("Set self time", Object { self_time, processing: None, ..object.clone() });
        }
        if let Some(arrivals) = row(ui, "From outside", |ui| {
            rate(ui, Field::new(frame, "From outside"), subject, object.arrivals)
        }) {
            put("Set arrivals", Object { arrivals, ..object.clone() });
        }
        if let Some(node) =
            choose_node(ui, subject, "Runs on", object.node.as_ref(), Some("No node (external)"))
        {
            put("Set node", Object { node, try_on: Vec::new(), ..object.clone() });
        }
    }
    if object.node.is_none() {
        return;
    }
    let mut places = object.places().to_vec();
    if let Some(Some(node)) = choose_node(ui, subject, "Try it on", places.get(copy), None) {
        places[copy] = node;
        subject.edit(frame, "Move object", [Alteration::TryOn(object.id.clone(), places)]);
    }
    ui.horizontal(|ui| {
        menus::button(ui, frame, Action::Replicate);
        let pin = ui.checkbox(&mut { object.pinned }, "Pinned");
        if pin.on_hover_text("Advice and the plan leave it alone").changed() {
            frame.run(Action::Pin);
        }
    });
}

fn of_traffic(ui: &mut Ui, frame: &FrameContext, subject: &Subject, traffic: &Traffic) {
    let (deployment, figures) = (subject.deployment(), &frame.diagram.figures);
    let [from, to] = traffic.ends.map(|end| &figures[end].label);
    section(ui, if traffic.call.is_some() { "Call" } else { "Link" });
    ui.label(format!("{from} to {to}"));
    match traffic.call.map(|call| &deployment.calls[call]) {
        Some(call) if !subject.is_measured() => {
            if let Some(count) = row(ui, "Rate", |ui| {
                rate(ui, Field::new(frame, "Call rate").leading(true), subject, call.count)
            }) {
                subject.edit(frame, "Set rate", subject.put_call(Call { count, ..call.clone() }));
            }
        }
        call => {
            row(ui, "Rate", |ui| ui.label(subject.results.rate(traffic.count).to_string()));
            call.and_then(|it| it.wait)
                .map(|wait| row(ui, "Mean wait", |ui| ui.label(wait.to_string())));
        }
    }
    let nodes = traffic.ends.map(|end| figures[end].owner.unwrap_or(end));
    let Some(link) = subject.results.assessment.loads.link(nodes) else { return };
    if traffic.call.is_some() {
        section(
            ui,
            &format!("Link from {} to {}", figures[nodes[0]].label, figures[nodes[1]].label),
        );
    }
    row(ui, "Load", |ui| ui.label(format!("{:.2}", link.load)));
    let field = Field::new(frame, "Propagation").hint("unknown").leading(traffic.call.is_none());
    let typed = ui.add_enabled_ui(!subject.is_measured(), |ui| {
        row(ui, "Propagation", |ui| field.optional_duration(ui, link.propagation))
    });
    if let Some(propagation) = typed.inner {
        let [from, to] = nodes.map(|node| deployment.nodes[node].id.clone());
        subject.edit(
            frame,
            "Set propagation",
            [Alteration::PutLink(Link { from, to, propagation, samples: 0 })],
        );
    }
}

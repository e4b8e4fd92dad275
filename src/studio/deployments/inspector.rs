//! The values of what is selected, or of the deployment and its sources when nothing is.

use egui::Ui;
use slackline_base::{
    items::Id,
    units::{PerSecond, Seconds, UnitError, count, parse_number, significant},
};
use slackline_traces::{
    diagram::{MapPart, MapTraffic},
    edit::Alteration,
    load::{Call, HostIndex, HostLink, HostNode, Object, Retention, Scoring},
    receiver::{Receiver, ReceiverSettings, parse_address},
};

use super::{DeploymentAction, shown::ShownDeployment};
use crate::studio::{
    fields::{self, Field, row},
    frame::FrameContext,
    menus,
    theme::section,
};

pub fn show(ui: &mut Ui, frame: &FrameContext, shown: &mut ShownDeployment) {
    let selection = frame.selection;
    let figure = selection.only_figure().and_then(|id| frame.diagram.figure(id));
    let connector = selection.only_connector().and_then(|id| frame.diagram.connector(id));
    let selected = selection.figures.len() + selection.connectors.len();
    fields::inspector(ui, (selection.figures.first(), selection.connectors.first()), |ui| {
        match (figure, connector) {
            (Some(figure), _) => of_figure(ui, frame, shown, figure),
            (_, Some(connector)) => of_traffic(ui, frame, shown, &shown.map.traffic[connector]),
            _ if selection.is_empty() => of_deployment(ui, frame, shown),
            _ => drop(ui.weak(format!("{} selected", count(selected, "thing")))),
        }
    });
}

fn of_deployment(ui: &mut Ui, frame: &FrameContext, shown: &mut ShownDeployment) {
    let deployment = shown.deployment();
    section(ui, "Deployment");
    let field = Field::row(frame, "Name").named("Deployment name").leading(true);
    if let Some(name) = field.text(ui, &deployment.name) {
        shown.edit(frame, "Rename", [Alteration::SetName(name)]);
    }
    menus::button(ui, frame, DeploymentAction::Import);

    section(ui, "Weights");
    let mut weights = deployment.scoring.weights;
    for (label, weight) in [
        ("Requests", &mut weights.requests),
        ("Replies", &mut weights.replies),
        ("Time", &mut weights.time),
    ] {
        let name = format!("Weight of {}", label.to_lowercase());
        let typed = Field::row(frame, label).named(&name).parsed(
            ui,
            &significant(*weight, 6),
            parse_number,
        );
        *weight = typed.unwrap_or(*weight);
    }
    if weights != deployment.scoring.weights {
        let scoring = Scoring { weights, ..deployment.scoring };
        shown.edit(frame, "Set weights", [Alteration::SetScoring(scoring)]);
    }
    let check = ui.checkbox(&mut { deployment.scoring.as_published }, "As published");
    if check.on_hover_text(shown.answer.method()).changed() {
        frame.run(DeploymentAction::AsPublished);
    }

    section(ui, "Live traces");
    match shown.monitor.receiver() {
        Some(receiver) => of_receiver(ui, frame, receiver),
        None => of_receiver_settings(ui, frame, &mut shown.monitor.settings),
    }
}

fn of_receiver(ui: &mut Ui, frame: &FrameContext, receiver: &Receiver) {
    let traffic = receiver.traffic();
    ui.add(egui::Label::new(receiver.url()).selectable(true));
    ui.weak(format!("{} in {}", count(traffic.spans, "span"), count(traffic.requests, "request")));
    for warning in traffic.refusals().as_deref().into_iter().chain(receiver.caveat()) {
        ui.colored_label(frame.palette.warning, warning);
    }
    menus::button(ui, frame, DeploymentAction::Stop);
}

fn of_receiver_settings(ui: &mut Ui, frame: &FrameContext, settings: &mut ReceiverSettings) {
    let ReceiverSettings { address, retention, .. } = settings;
    let typed = Field::row(frame, "Listen on").parsed(ui, &address.to_string(), parse_address);
    *address = typed.unwrap_or(*address);
    let kept = Seconds(retention.as_secs_f64());
    let typed = Field::row(frame, "Keep for").duration(ui, Some(kept));
    match typed.map(Retention::length) {
        Some(Ok(length)) => *retention = length,
        Some(Err(reason)) => frame.refuse(format!("Keep for: {reason}")),
        None => {}
    }
    menus::button(ui, frame, DeploymentAction::Listen);
}

fn of_figure(ui: &mut Ui, frame: &FrameContext, shown: &ShownDeployment, figure: usize) {
    let deployment = shown.deployment();
    match shown.map.parts[figure] {
        MapPart::Node(node) => of_node(ui, frame, shown, &deployment.nodes[node]),
        MapPart::Copy(object, copy) => {
            of_object(ui, frame, shown, &deployment.objects[object], copy)
        }
    }
    section(ui, "Figures");
    fields::fact_rows(ui, shown.facts(figure));
}

fn of_node(ui: &mut Ui, frame: &FrameContext, shown: &ShownDeployment, node: &HostNode) {
    section(ui, "Node");
    let field = Field::row(frame, "Name").named("Node name").leading(true);
    if let Some(name) = field.text(ui, &node.label()) {
        shown.edit(frame, "Rename", [Alteration::PutNode(HostNode { name, ..node.clone() })]);
    }
    if node.assumed {
        ui.weak("The traces name no host for its object, so this node is assumed.");
    }
}

/// A list of the nodes to choose from. `others` names a first option that stands for no node.
fn choose_node(
    ui: &mut Ui,
    shown: &ShownDeployment,
    label: &str,
    current: Option<&Id>,
    others: Option<&str>,
) -> Option<Option<Id>> {
    let (nodes, names) = (&shown.deployment().nodes, &shown.answer.assessment.names);
    let node = current.and_then(|id| shown.deployment().host_index(id));
    let current = node.map(|it| &*names[it]).or(others).unwrap_or_default();
    let listed = names.iter().cloned().zip(nodes.iter().map(|node| Some(node.id.clone())));
    let options = others.map(|it| (it.to_owned(), None)).into_iter().chain(listed);
    row(ui, label, |ui| fields::choose(ui, label, current, options))
}

/// A field for a count over the period, which is typed as a rate. An empty field means 0.
fn rate(ui: &mut Ui, field: Field, shown: &ShownDeployment, count: f64) -> Option<f64> {
    let current = if count > 0.0 { shown.answer.rate(count).to_string() } else { String::new() };
    let parse = |text: &str| -> Result<PerSecond, UnitError> {
        if text.trim().is_empty() || parse_number(text) == Ok(0.0) {
            Ok(PerSecond(0.0))
        } else {
            text.parse()
        }
    };
    let typed = field.hint("such as 20/s").parsed(ui, &current, parse)?;
    Some(typed.0 * shown.deployment().period.0)
}

fn of_object(
    ui: &mut Ui,
    frame: &FrameContext,
    shown: &ShownDeployment,
    object: &Object,
    copy: usize,
) {
    let put = |label, object| shown.edit(frame, label, [Alteration::PutObject(object)]);
    section(ui, if object.node.is_some() { "Object" } else { "External object" });
    if shown.is_measured() {
        row(ui, "Name", |ui| ui.add(egui::Label::new(object.label()).truncate()));
    } else {
        let field = Field::row(frame, "Name").named("Object name");
        if let Some(name) = field.text(ui, &object.label()) {
            put("Rename", Object { name, ..object.clone() });
        }
        let field = Field::row(frame, "Self time").leading(true);
        let typed = field.duration(ui, Some(object.self_time));
        if let Some(self_time) = typed {
            put("Set self time", Object { self_time, processing: None, ..object.clone() });
        }
        let field = Field::new(frame, "From outside");
        let typed = row(ui, "From outside", |ui| rate(ui, field, shown, object.arrivals));
        if let Some(arrivals) = typed {
            put("Set arrivals", Object { arrivals, ..object.clone() });
        }
        let no_node = Some("No node (external)");
        if let Some(node) = choose_node(ui, shown, "Runs on", object.node.as_ref(), no_node) {
            put("Set node", Object { node, try_on: Vec::new(), ..object.clone() });
        }
    }
    if object.node.is_none() {
        return;
    }
    let mut places = object.places().to_vec();
    if let Some(Some(node)) = choose_node(ui, shown, "Try it on", places.get(copy), None) {
        places[copy] = node;
        shown.edit(frame, "Move object", [Alteration::TryOn(object.id.clone(), places)]);
    }
    ui.horizontal(|ui| {
        menus::button(ui, frame, DeploymentAction::Replicate);
        let pin = ui.checkbox(&mut { object.pinned }, "Pinned");
        if pin.on_hover_text("Advice and the plan leave it alone").changed() {
            frame.run(DeploymentAction::Pin);
        }
    });
}

fn of_traffic(ui: &mut Ui, frame: &FrameContext, shown: &ShownDeployment, traffic: &MapTraffic) {
    let (deployment, figures) = (shown.deployment(), &frame.diagram.figures);
    let [from, to] = traffic.ends.map(|end| &figures[end].label);
    section(ui, if traffic.call.is_some() { "Call" } else { "Link" });
    ui.label(format!("{from} to {to}"));
    match traffic.call.map(|call| &deployment.calls[call]) {
        Some(call) if !shown.is_measured() => {
            let field = Field::new(frame, "Call rate").leading(true);
            if let Some(count) = row(ui, "Rate", |ui| rate(ui, field, shown, call.count)) {
                shown.edit(frame, "Set rate", shown.put_call(Call { count, ..call.clone() }));
            }
        }
        call => {
            row(ui, "Rate", |ui| ui.label(shown.answer.rate(traffic.count).to_string()));
            if let Some(wait) = call.and_then(|it| it.wait) {
                row(ui, "Mean wait", |ui| ui.label(wait.to_string()));
            }
        }
    }
    // A node's figure has the same position as the node. An external object's has no link.
    let nodes = traffic.ends.map(|end| HostIndex::new(figures[end].owner.unwrap_or(end)));
    let Some(link) = shown.answer.assessment.loads.link(nodes) else { return };
    if traffic.call.is_some() {
        let [from, to] = nodes.map(|node| &shown.answer.assessment.names[node]);
        section(ui, &format!("Link from {from} to {to}"));
    }
    row(ui, "Load", |ui| ui.label(format!("{:.2}", link.load)));
    let field = Field::row(frame, "Propagation").hint("unknown").leading(traffic.call.is_none());
    let typed =
        ui.add_enabled_ui(!shown.is_measured(), |ui| field.optional_duration(ui, link.propagation));
    if let Some(propagation) = typed.inner {
        let [from, to] = nodes.map(|node| deployment.nodes[node].id.clone());
        let link = HostLink { from, to, propagation, samples: 0 };
        shown.edit(frame, "Set propagation", [Alteration::PutLink(link)]);
    }
}

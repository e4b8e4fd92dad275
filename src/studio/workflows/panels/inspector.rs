//! The values of what is selected, or of the workflow when nothing is.

use egui::Ui;
use slackline_base::{
    problem::Element,
    units::{Share, count},
    verdict::Cause,
};
use slackline_workflow::{Activity, Flow, Kind, Node, edit::WorkflowEdit, odds};

use super::{arrivals, particulars};
use crate::studio::{
    fields::{self, Field, row},
    theme::section,
    versions,
    workflows::{
        WorkflowContext,
        edits::{assign, change_activities, set_servers},
    },
};

pub fn show(ui: &mut Ui, frame: &WorkflowContext) {
    let (workflow, selection) = (frame.workflow, frame.selection);
    let nodes: Vec<&Node> =
        selection.figures.iter().filter_map(|id| workflow.nodes.get(id)).collect();
    let flow = selection.only_connector().and_then(|id| workflow.flows.get(id));
    let id = (&workflow.id, selection.figures.first(), nodes.len(), flow.map(|flow| &flow.id));
    fields::inspector(ui, id, |ui| {
        let element = match (&nodes[..], flow) {
            (_, Some(flow)) => of_flow(ui, frame, flow),
            ([], None) => of_workflow(ui, frame),
            (&[node], None) => of_node(ui, frame, node),
            (nodes, None) => return of_many(ui, frame, nodes),
        };
        for problem in frame.live.checks.problems.iter().filter(|it| it.element == element) {
            ui.colored_label(frame.palette.problem(problem.severity), &problem.message);
        }
        let Element::Node(node) = &element else { return };
        // A placeholder has just been shown as a problem.
        let doubts = frame.live.checks.doubts.iter().filter(|it| it.cause != Cause::Placeholder);
        for doubt in doubts.filter(|it| it.element.as_ref() == Some(node)) {
            ui.colored_label(frame.palette.warning, doubt.to_string());
        }
    });
}

fn of_workflow(ui: &mut Ui, frame: &WorkflowContext) -> Element {
    let workflow = frame.workflow;
    section(ui, "Workflow");
    let name = Field::row(frame, "Name").named("Workflow name");
    if let Some(name) = name.text(ui, &workflow.name) {
        frame.edit("Rename", [WorkflowEdit::SetName(name)]);
    }
    if versions::inspector::of_variant(ui, frame, workflow) {
        return Element::Workflow;
    }
    let deadline = Field::row(frame, "Deadline").hint("such as 5 s or 2 h").leading(true);
    if let Some(deadline) = deadline.optional_duration(ui, workflow.deadline) {
        frame.edit("Set deadline", [WorkflowEdit::SetDeadline(deadline)]);
    }
    let target = Field::row(frame, "Target share");
    if let Some(target) = target.share(ui, workflow.target) {
        frame.edit("Set target", [WorkflowEdit::SetTarget(target)]);
    }

    arrivals::show(ui, frame);
    versions::inspector::attributes(ui, frame, workflow);
    ui.add_space(6.0);
    ui.weak("Select a node or a flow to edit its values here.");
    Element::Workflow
}

fn of_node(ui: &mut Ui, frame: &WorkflowContext, node: &Node) -> Element {
    let kind = &node.kind;
    section(ui, kind.noun());
    let branches: Vec<&Flow> =
        frame.workflow.outgoing(&node.id).filter(|_| node.kind.has_odds()).collect();
    let name = Field::new(frame, "Name").leading(kind.times().is_empty() && branches.len() < 2);
    let label = if node.kind == Kind::Note { "Text" } else { "Name" };
    if let Some(name) = row(ui, label, |ui| name.text(ui, &node.name)) {
        frame.edit("Rename", [WorkflowEdit::Rename(node.id.clone(), name)]);
    }
    if let Some(activity) = node.activity() {
        // The two numbers that matter most come first, one Tab apart.
        of_work(ui, frame, &[node]);
        section(ui, "Spread of the time");
        if let Some(time) = fields::distribution(ui, frame, "Work", &activity.time) {
            let edits = change_activities(frame.workflow, &[node], |it| it.time = time.clone());
            frame.change("Set time", edits);
        }
    }
    particulars::show(ui, frame, node);
    versions::inspector::of_node(ui, frame, frame.workflow, node);
    if branches.len() > 1 {
        section(ui, "Probabilities");
        for (index, (flow, probability)) in branches.iter().zip(odds(kind, &branches)).enumerate() {
            let label = match frame.workflow.nodes.get(&flow.to) {
                Some(to) if flow.name.is_empty() => {
                    let is_nameless = to.name.is_empty() && to.activity().is_none();
                    if is_nameless { to.kind.noun().to_owned() } else { to.label() }
                }
                _ => flow.name.clone(),
            };
            let name = format!("Probability of {label}");
            let field = Field::new(frame, &name).leading(index == 0);
            ui.push_id(&flow.id, |ui| {
                row(ui, &label, |ui| of_probability(ui, frame, flow, probability, field))
            });
        }
    }
    Element::Node(node.id.clone())
}

fn of_many(ui: &mut Ui, frame: &WorkflowContext, nodes: &[&Node]) {
    let activities: Vec<&Node> =
        nodes.iter().copied().filter(|node| node.activity().is_some()).collect();
    let title = format!("{}, {}", count(nodes.len(), "node"), count(activities.len(), "activity"));
    section(ui, &title);
    if activities.is_empty() {
        ui.weak("Select activities to edit their times and pools together.");
        return;
    }
    of_work(ui, frame, &activities);
    let shown = common(&activities, |activity| activity.time.family());
    if let Some(family) =
        row(ui, "Distribution", |ui| fields::family(ui, "Work distribution", shown))
    {
        let change = |activity: &mut Activity| activity.time = activity.time.in_family(family);
        frame.change("Set time", change_activities(frame.workflow, &activities, change));
    }
}

/// A value that all the activities have alike.
fn common<'a, T: PartialEq>(nodes: &[&'a Node], value: impl Fn(&'a Activity) -> T) -> Option<T> {
    let mut values = nodes.iter().filter_map(|node| node.activity()).map(value);
    values.next().filter(|first| values.all(|other| other == *first))
}

/// The mean time, servers and pool of one activity or many.
fn of_work(ui: &mut Ui, frame: &WorkflowContext, nodes: &[&Node]) {
    let (project, workflow) = (frame.project, frame.workflow);
    let mean = common(nodes, |activity| activity.time.stated_mean());
    let field = Field::row(frame, "Mean time").hint("mixed").leading(true);
    if let Some(mean) = field.duration(ui, mean) {
        let edits = change_activities(workflow, nodes, |it| it.time = it.time.with_mean(mean));
        frame.change("Set time", edits);
    }
    let pool = common(nodes, |activity| activity.pool.as_ref())
        .map(|id| id.and_then(|id| project.pools.get(id)));
    let servers =
        Field::new(frame, "Servers").hint(if pool.is_some() { "no limit" } else { "mixed" });
    if let Some(servers) = row(ui, "Servers", |ui| {
        servers.servers(ui, pool.flatten().map(|pool| pool.servers), "this pool")
    }) {
        frame.change("Set servers", set_servers(project, workflow, nodes, servers));
    }
    let no_pool = || "None: no queue".to_owned();
    let shown = pool.map_or("Mixed".to_owned(), |pool| pool.map_or_else(no_pool, |it| it.label()));
    let options = project.pools.iter().map(|pool| (pool.label(), Some(pool.id.clone())));
    let options = [(no_pool(), None)].into_iter().chain(options);
    if let Some(pool) = row(ui, "Pool", |ui| fields::choose(ui, "Pool", &shown, options)) {
        let edits = change_activities(workflow, nodes, |it| it.set_pool(pool.clone()));
        frame.change("Set pool", edits);
    }
    let field = Field::row(frame, "New pool").hint("type its name");
    if let Some(name) = field.text(ui, "") {
        frame.change("Set pool", assign(project, workflow, nodes, &name));
    }
}

fn of_flow(ui: &mut Ui, frame: &WorkflowContext, flow: &Flow) -> Element {
    section(ui, "Flow");
    let kind = frame.workflow.nodes.get(&flow.from).map_or(&Kind::Note, |node| &node.kind);
    let branches: Vec<&Flow> =
        frame.workflow.outgoing(&flow.from).filter(|_| kind.has_odds()).collect();
    let label = Field::row(frame, "Label").leading(branches.len() < 2);
    if let Some(name) = label.text(ui, &flow.name) {
        frame.edit("Label flow", [WorkflowEdit::Label(flow.id.clone(), name)]);
    }
    let own = branches.iter().zip(odds(kind, &branches)).find(|(branch, _)| branch.id == flow.id);
    if let Some((_, probability)) = own.filter(|_| branches.len() > 1) {
        let mut is_default = flow.default;
        if *kind == Kind::Inclusive && ui.checkbox(&mut is_default, "Default flow").changed() {
            frame.edit("Set default flow", [WorkflowEdit::SetDefault(flow.id.clone(), is_default)]);
        }
        let field = Field::new(frame, "Probability").leading(true);
        row(ui, "Probability", |ui| of_probability(ui, frame, flow, probability, field));
        ui.weak(if kind.chooses() {
            "The other flows of this choice share the rest."
        } else if flow.default {
            "It is taken when no other flow is."
        } else {
            "Each flow is taken by its own probability."
        });
    }
    versions::inspector::of_flow(ui, frame, frame.workflow, flow);
    Element::Flow(flow.id.clone())
}

fn of_probability(ui: &mut Ui, frame: &WorkflowContext, flow: &Flow, shown: f64, field: Field) {
    let is_inclusive =
        frame.workflow.nodes.get(&flow.from).is_some_and(|it| it.kind == Kind::Inclusive);
    if flow.default && is_inclusive {
        ui.weak(format!("{}, as the default", Share(shown)));
    } else if let Some(share) = field.share(ui, Share(shown)) {
        frame.edit("Set probability", [WorkflowEdit::SetProbability(flow.id.clone(), share)]);
    }
}

//! The values of what is selected, or of the workflow when nothing is.

use egui::{ScrollArea, Ui};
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
        WorkflowScene,
        editor::{assign, change_activities, set_servers},
    },
};

pub fn show(ui: &mut Ui, scene: &WorkflowScene) {
    let (workflow, selection) = (scene.workflow, scene.selection);
    let nodes: Vec<&Node> =
        selection.figures.iter().filter_map(|id| workflow.nodes.get(id)).collect();
    let flow = selection.only_connector().and_then(|id| workflow.flows.get(id));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        // Text half typed for one thing must never land on the next.
        ui.push_id(
            (&workflow.id, selection.figures.first(), nodes.len(), flow.map(|flow| &flow.id)),
            |ui| {
                let element = match (&nodes[..], flow) {
                    (_, Some(flow)) => of_flow(ui, scene, flow),
                    ([], None) => of_workflow(ui, scene),
                    (&[node], None) => of_node(ui, scene, node),
                    (nodes, None) => return of_many(ui, scene, nodes),
                };
                for problem in
                    scene.live.answer.problems.iter().filter(|problem| problem.element == element)
                {
                    ui.colored_label(scene.palette.problem(problem.severity), &problem.message);
                }
                let Element::Node(node) = &element else { return };
                // A placeholder has just been shown as a problem.
                for doubt in scene.live.answer.doubts.iter().filter(|doubt| {
                    doubt.element.as_ref() == Some(node) && doubt.cause != Cause::Placeholder
                }) {
                    ui.colored_label(scene.palette.warning, doubt.to_string());
                }
            },
        );
    });
    fields::take_focus_wish(ui);
}

fn of_workflow(ui: &mut Ui, scene: &WorkflowScene) -> Element {
    let workflow = scene.workflow;
    section(ui, "Workflow");
    if let Some(name) =
        row(ui, "Name", |ui| Field::new(scene, "Workflow name").text(ui, &workflow.name))
    {
        scene.edit("Rename", [WorkflowEdit::SetName(name)]);
    }
    if versions::inspector::of_variant(ui, scene, workflow) {
        return Element::Workflow;
    }
    let deadline = Field::new(scene, "Deadline").hint("such as 5 s or 2 h").leading(true);
    if let Some(deadline) =
        row(ui, "Deadline", |ui| deadline.optional_duration(ui, workflow.deadline))
    {
        scene.edit("Set deadline", [WorkflowEdit::SetDeadline(deadline)]);
    }
    if let Some(target) =
        row(ui, "Target share", |ui| Field::new(scene, "Target share").share(ui, workflow.target))
    {
        scene.edit("Set target", [WorkflowEdit::SetTarget(target)]);
    }

    arrivals::show(ui, scene);
    versions::inspector::attributes(ui, scene, workflow);
    ui.add_space(6.0);
    ui.weak("Select a node or a flow to edit its values here.");
    Element::Workflow
}

fn of_node(ui: &mut Ui, scene: &WorkflowScene, node: &Node) -> Element {
    let kind = &node.kind;
    section(ui, kind.noun());
    let branches: Vec<&Flow> =
        scene.workflow.outgoing(&node.id).filter(|_| node.kind.has_odds()).collect();
    let name = Field::new(scene, "Name").leading(kind.times().is_empty() && branches.len() < 2);
    if let Some(name) = row(ui, if node.kind == Kind::Note { "Text" } else { "Name" }, |ui| {
        name.text(ui, &node.name)
    }) {
        scene.edit("Rename", [WorkflowEdit::Rename(node.id.clone(), name)]);
    }
    if let Some(activity) = node.activity() {
        // The two numbers that matter most come first, one Tab apart.
        of_work(ui, scene, &[node]);
        section(ui, "Spread of the time");
        if let Some(time) = fields::distribution(ui, scene, "Work", &activity.time) {
            scene.change(
                "Set time",
                change_activities(scene.workflow, &[node], |activity| activity.time = time.clone()),
            );
        }
    }
    particulars::show(ui, scene, node);
    versions::inspector::of_node(ui, scene, scene.workflow, node);
    if branches.len() > 1 {
        section(ui, "Probabilities");
        for (index, (flow, probability)) in branches.iter().zip(odds(kind, &branches)).enumerate() {
            let target = scene.workflow.nodes.get(&flow.to).map(|to| {
                if to.name.is_empty() && to.activity().is_none() {
                    to.kind.noun().to_owned()
                } else {
                    to.label()
                }
            });
            let label = Some(flow.name.clone())
                .filter(|name| !name.is_empty())
                .or(target)
                .unwrap_or_default();
            ui.push_id(&flow.id, |ui| {
                row(ui, &label, |ui| {
                    of_probability(
                        ui,
                        scene,
                        flow,
                        probability,
                        &format!("Probability of {label}"),
                        index == 0,
                    )
                })
            });
        }
    }
    Element::Node(node.id.clone())
}

fn of_many(ui: &mut Ui, scene: &WorkflowScene, nodes: &[&Node]) {
    let activities: Vec<&Node> =
        nodes.iter().copied().filter(|node| node.activity().is_some()).collect();
    section(
        ui,
        &format!("{}, {}", count(nodes.len(), "node"), count(activities.len(), "activity")),
    );
    if activities.is_empty() {
        ui.weak("Select activities to edit their times and pools together.");
        return;
    }
    of_work(ui, scene, &activities);
    let shown = common(&activities, |activity| activity.time.family());
    if let Some(family) =
        row(ui, "Distribution", |ui| fields::family(ui, "Work distribution", shown))
    {
        scene.change(
            "Set time",
            change_activities(scene.workflow, &activities, |activity| {
                activity.time = activity.time.in_family(family)
            }),
        );
    }
}

/// A value that all the activities have alike.
fn common<'a, T: PartialEq>(nodes: &[&'a Node], value: impl Fn(&'a Activity) -> T) -> Option<T> {
    let mut values = nodes.iter().filter_map(|node| node.activity()).map(value);
    values.next().filter(|first| values.all(|other| other == *first))
}

/// The mean time, servers and pool of one activity or many.
fn of_work(ui: &mut Ui, scene: &WorkflowScene, nodes: &[&Node]) {
    let (project, workflow) = (scene.project, scene.workflow);
    let mean = common(nodes, |activity| activity.time.stated_mean());
    if let Some(mean) = row(ui, "Mean time", |ui| {
        Field::new(scene, "Mean time").hint("mixed").leading(true).duration(ui, mean)
    }) {
        scene.change(
            "Set time",
            change_activities(workflow, nodes, |activity| {
                activity.time = activity.time.with_mean(mean)
            }),
        );
    }
    let pool = common(nodes, |activity| activity.pool.as_ref())
        .map(|id| id.and_then(|id| project.pools.get(id)));
    let servers =
        Field::new(scene, "Servers").hint(if pool.is_some() { "no limit" } else { "mixed" });
    if let Some(servers) = row(ui, "Servers", |ui| {
        servers.servers(ui, pool.flatten().map(|pool| pool.servers), "this pool")
    }) {
        scene.change("Set servers", set_servers(project, workflow, nodes, servers));
    }
    let shown = pool.map_or("Mixed".to_owned(), |pool| {
        pool.map_or("None: no queue".to_owned(), |pool| pool.label())
    });
    let options = project.pools.iter().map(|pool| (pool.label(), Some(pool.id.clone())));
    if let Some(pool) = row(ui, "Pool", |ui| {
        fields::choose(
            ui,
            "Pool",
            &shown,
            [("None: no queue".to_owned(), None)].into_iter().chain(options),
        )
    }) {
        scene.change(
            "Set pool",
            change_activities(workflow, nodes, |activity| activity.set_pool(pool.clone())),
        );
    }
    if let Some(name) =
        row(ui, "New pool", |ui| Field::new(scene, "New pool").hint("type its name").text(ui, ""))
    {
        scene.change("Set pool", assign(project, workflow, nodes, &name));
    }
}

fn of_flow(ui: &mut Ui, scene: &WorkflowScene, flow: &Flow) -> Element {
    section(ui, "Flow");
    let kind = scene.workflow.nodes.get(&flow.from).map_or(&Kind::Note, |node| &node.kind);
    let branches: Vec<&Flow> =
        scene.workflow.outgoing(&flow.from).filter(|_| kind.has_odds()).collect();
    if let Some(name) = row(ui, "Label", |ui| {
        Field::new(scene, "Label").leading(branches.len() < 2).text(ui, &flow.name)
    }) {
        scene.edit("Label flow", [WorkflowEdit::Label(flow.id.clone(), name)]);
    }
    let own = branches.iter().zip(odds(kind, &branches)).find(|(branch, _)| branch.id == flow.id);
    if let Some((_, probability)) = own.filter(|_| branches.len() > 1) {
        let mut is_default = flow.default;
        if *kind == Kind::Inclusive && ui.checkbox(&mut is_default, "Default flow").changed() {
            scene.edit("Set default flow", [WorkflowEdit::SetDefault(flow.id.clone(), is_default)]);
        }
        row(ui, "Probability", |ui| {
            of_probability(ui, scene, flow, probability, "Probability", true)
        });
        ui.weak(if kind.chooses() {
            "The other flows of this choice share the rest."
        } else if flow.default {
            "It is taken when no other flow is."
        } else {
            "Each flow is taken by its own probability."
        });
    }
    versions::inspector::of_flow(ui, scene, scene.workflow, flow);
    Element::Flow(flow.id.clone())
}

fn of_probability(
    ui: &mut Ui,
    scene: &WorkflowScene,
    flow: &Flow,
    shown: f64,
    name: &str,
    leading: bool,
) {
    let is_inclusive =
        scene.workflow.nodes.get(&flow.from).is_some_and(|it| it.kind == Kind::Inclusive);
    if flow.default && is_inclusive {
        ui.weak(format!("{}, as the default", Share(shown)));
    } else if let Some(share) = Field::new(scene, name).leading(leading).share(ui, Share(shown)) {
        scene.edit("Set probability", [WorkflowEdit::SetProbability(flow.id.clone(), share)]);
    }
}

//! Keeps the BPSim and BIMP parameters in a file from contradicting the workflow.
//!
//! A number of servers is brought up to date. The parameters of anything else that has changed are
//! removed, so that whoever reads the file finds them missing and not wrong.

use std::collections::HashSet;

use slackline_base::{
    files::xml::{Document, Tag},
    items::Id,
};
use slackline_project::Project;
use slackline_workflow::{Activity, Flow, Kind, Workflow};

use super::BpmnWriter;

const DIAGRAM_ONLY: &str =
    "BPMN holds the diagram only. Times, pools and probabilities go in a Prosimos file (.json).";

impl BpmnWriter<'_> {
    /// `imported` is the project that the file gave. Returns a note if the file lacks some numbers.
    pub(super) fn update_numbers(
        &mut self,
        imported: &Project,
        project: &Project,
    ) -> Option<String> {
        let (old, new) = (self.old.workflow, self.new.workflow);
        let is_parameter = |&tag: &Tag| {
            let namespace = self.document.namespace(tag);
            namespace.contains("bpsim") || namespace.contains("qbp-simulator")
        };
        let all = self.document.descendants(Document::ROOT);
        let parameters: Vec<Tag> = all.into_iter().filter(is_parameter).collect();
        if parameters.is_empty() {
            return Some(DIAGRAM_ONLY.to_owned());
        }
        let arrivals_differ = old.arrivals != new.arrivals
            || calendar_differs(new.arrivals.calendar.as_ref(), imported, project);
        let changed = changed_elements([(imported, old), (project, new)], arrivals_differ);
        let mut removed = Vec::new();
        for tag in parameters {
            let subject = ["elementRef", "elementId", "id"].map(|name| self.get(tag, name));
            let subject = Id::from(subject.iter().find(|id| !id.is_empty()).map_or("", |id| id));
            let is_entry =
                matches!(self.document.name(tag), "ElementParameters" | "element" | "sequenceFlow");
            if self.document.name(tag) == "arrivalRateDistribution" && arrivals_differ {
                removed.push("the arrivals".to_owned());
                self.document.remove(tag);
            } else if is_entry && changed.contains(&subject) {
                let node = new.flows.get(&subject).map_or(&subject, |flow| &flow.from);
                removed.extend(new.nodes.get(node).map(|node| format!("\"{}\"", node.label())));
                self.document.remove(tag);
            } else if let Some((before, now)) =
                imported.pools.get(&subject).zip(project.pools.get(&subject))
            {
                self.set_servers(tag, before.servers, now.servers);
            }
        }
        let mut seen = HashSet::new();
        removed.retain(|name| seen.insert(name.clone()));
        let is_complete =
            new.nodes.iter().all(|it| old.nodes.contains(&it.id) || it.kind.times().is_empty());
        if removed.is_empty() && changed.is_empty() && is_complete {
            return None;
        }
        let mut note =
            "The BPSim or BIMP parameters in the file lack the numbers that were set in Slackline."
                .to_owned();
        if !removed.is_empty() {
            note +=
                &format!(" Those of {} were out of date, and were removed.", removed.join(", "));
        }
        Some(note + " All the numbers go in a Prosimos file (.json).")
    }

    /// Replaces the number `before`. A BPSim scenario that tries a different number keeps its own.
    fn set_servers(&mut self, resource: Tag, before: u32, now: u32) {
        for tag in self.document.descendants(resource) {
            let is_quantity =
                self.document.parent(tag).is_some_and(|it| self.document.name(it) == "Quantity");
            let name = if is_quantity { "value" } else { "totalAmount" };
            if before != now && self.get(tag, name).trim().parse() == Ok(f64::from(before)) {
                self.set(tag, name, &now.to_string());
            }
        }
    }
}

fn calendar_differs(id: Option<&Id>, imported: &Project, project: &Project) -> bool {
    id.is_some_and(|id| imported.calendars.get(id) != project.calendars.get(id))
}

/// The nodes and flows whose numbers differ between the file's workflow and the one to write.
fn changed_elements<'a>(
    [(imported, old), (project, new)]: [(&Project, &'a Workflow); 2],
    arrivals_differ: bool,
) -> HashSet<&'a Id> {
    let pool_differs = |id: &Id| match (imported.pools.get(id), project.pools.get(id)) {
        (Some(before), Some(now)) => {
            (&before.calendar, before.cost_per_hour) != (&now.calendar, now.cost_per_hour)
                || calendar_differs(now.calendar.as_ref(), imported, project)
                || before.placeholder && before.servers != now.servers
        }
        _ => true,
    };
    let odds = |flows: &[&'a Flow]| -> Vec<_> {
        flows.iter().map(|it| (&it.id, it.probability)).collect()
    };
    let old_flows = old.flows_by_source();
    let mut changed = HashSet::new();
    for (node, flows) in new.nodes.iter().zip(new.flows_by_source()) {
        let Some(position) = old.nodes.position(&node.id) else { continue };
        let twin = &old.nodes[position];
        let differs = match &node.kind {
            Kind::Start => arrivals_differ,
            // The comparison of kinds covers every field. Those that name pools need a further look.
            Kind::Activity(Activity { pool, or, time: _, priority: _, within: _, share: _ }) => {
                twin.kind != node.kind
                    || pool.iter().chain(or.iter().map(|it| &it.pool)).any(pool_differs)
            }
            _ => twin.kind != node.kind,
        };
        if differs {
            changed.insert(&node.id);
        }
        let chooses = node.kind.is_gateway() && node.kind != Kind::Parallel;
        if chooses && (differs || odds(&flows) != odds(&old_flows[position])) {
            changed.extend(flows.iter().chain(&old_flows[position]).map(|flow| &flow.id));
        }
    }
    changed
}

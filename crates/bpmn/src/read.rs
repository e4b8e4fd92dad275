//! Reads a BPMN file as one workflow, with placeholders for the numbers that it lacks.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use indexmap::IndexMap;
use slackline_base::{
    files::{
        Fault,
        xml::{self, XmlElement},
    },
    items::{Id, Items},
    random::Distribution,
    units::Seconds,
};
use slackline_project::{Project, file::Opened};
use slackline_simulation::{Arrivals, Pool};
use slackline_workflow::{
    Flow, FlowKind, Kind, Node, Workflow, check_graph, diagram::place_missing,
};

use super::{
    MODEL,
    drawing::FileLayout,
    elements, errors,
    events::{FileEvents, LinkTargets, given},
    left_out, reference, require_bpmn,
};
use crate::{bpsim, qbp};

/// The placeholder time between arrivals. Six activities of placeholder length then fill a server.
const GAP: Seconds = Seconds(3600.0);
const ACTIVITIES_PER_SERVER: usize = 3;

struct ModelReader<'a> {
    workflow: Workflow,
    drawings: FileLayout<'a>,
    events: FileEvents<'a>,
    /// The elements that became nodes, by id.
    elements: HashMap<Id, &'a XmlElement>,
    /// The node that stands for each process, by the id of the process.
    processes: HashMap<&'a str, Id>,
}

/// Imports the file `root`, which was parsed from `bytes`, and keeps its text for a later export.
pub fn open(root: &XmlElement, bytes: &[u8], name: &str) -> Result<Opened, Fault> {
    let mut opened = read(root, name)?;
    let text: Arc<str> = xml::decode(bytes).into();
    opened.project.workflows.update(|_| true, |workflow| workflow.bpmn = Some(text.clone()));
    Ok(opened)
}

pub(super) fn read(root: &XmlElement, file_name: &str) -> Result<Opened, Fault> {
    require_bpmn(root)?;
    let has_steps = |process: &&XmlElement| process.children.iter().any(elements::is_step);
    let Some(main) = root.children_named("process").find(has_steps) else {
        return Err(root
            .fault("the model has no process with anything in it. Draw one, and export it again"));
    };
    let name = main.attribute("name").filter(|name| !name.trim().is_empty()).unwrap_or(file_name);
    let arrivals = Arrivals { placeholder: true, ..Arrivals::new(Distribution::exponential(GAP)) };
    let workflow = Workflow {
        id: main.attribute("id").unwrap_or_default().into(),
        arrivals,
        ..Workflow::new(name)
    };
    let mut reader = ModelReader {
        workflow,
        drawings: FileLayout::of(root),
        events: FileEvents::of(root),
        elements: HashMap::new(),
        processes: HashMap::new(),
    };

    let participants =
        root.children_named("collaboration").flat_map(|it| it.children_named("participant"));
    let processes: HashSet<&str> =
        root.children_named("process").filter_map(|it| it.attribute("id")).collect();
    let several = root.children_named("process").filter(has_steps).count() > 1;
    // Some products add a pool of no size, or an empty one that is not drawn.
    for participant in participants.filter(|it| reader.drawings.is_drawn(it)).collect::<Vec<_>>() {
        let process = participant.attribute("processRef").map(reference).unwrap_or_default();
        let id = reader.add_node(participant, Kind::Process, process, None)?;
        if processes.contains(process) {
            reader.processes.insert(process, id);
        }
    }
    // A process without a start begins at every step that no flow enters. That needs a process node.
    let needs_node =
        |process: &&XmlElement| several || process.children_named("startEvent").count() == 0;
    for process in root.children_named("process").filter(has_steps).filter(needs_node) {
        if !reader.processes.contains_key(process.required("id")?) {
            let id = reader.add_node(process, Kind::Process, "", None)?;
            reader.processes.insert(process.required("id")?, id);
        }
    }
    let scopes = root
        .children_named("process")
        .map(|it| (it, it.attribute("id").and_then(|id| reader.processes.get(id)).cloned()));
    let mut open: Vec<_> =
        scopes.chain(root.children_named("collaboration").map(|it| (it, None))).collect();
    open.reverse();
    while let Some((scope, within)) = open.pop() {
        open.extend(reader.add_contents(scope, within.as_ref())?);
    }
    reader.finish(root)
}

impl<'a> ModelReader<'a> {
    fn claim(&self, element: &XmlElement) -> Result<Id, Fault> {
        let id = Id::from(element.required("id")?);
        if self.workflow.nodes.contains(&id) || self.workflow.flows.contains(&id) {
            return Err(element
                .fault(format_args!("the id \"{id}\" is used twice. Give each element its own")));
        }
        Ok(id)
    }

    fn add_node(
        &mut self,
        element: &'a XmlElement,
        kind: Kind,
        style: &str,
        within: Option<&Id>,
    ) -> Result<Id, Fault> {
        let text = element.children_named("text").next().map(|text| &*text.text);
        let name = text.or(element.attribute("name")).unwrap_or_default().trim();
        let mut node = Node {
            id: self.claim(element)?,
            within: within.cloned(),
            style: style.to_owned(),
            outcome: elements::outcome(element),
            ..Node::new(kind, name)
        };
        self.drawings.place(&mut node);
        self.elements.insert(node.id.clone(), element);
        Ok(self.workflow.nodes.add(node))
    }

    /// Adds what lies directly in a scope, and returns the sub-processes among it.
    fn add_contents(
        &mut self,
        scope: &'a XmlElement,
        within: Option<&Id>,
    ) -> Result<Vec<(&'a XmlElement, Option<Id>)>, Fault> {
        let (mut inner, links) = (Vec::new(), LinkTargets::of(scope, &self.events));
        let lanes = scope
            .children_named("laneSet")
            .flat_map(XmlElement::descendants)
            .filter(|it| it.name == "lane");
        for lane in lanes.filter(|lane| self.drawings.is_drawn(lane)).collect::<Vec<_>>() {
            self.add_node(lane, Kind::Lane, "", within)?;
        }
        for element in scope.children.iter().filter(|element| *element.namespace == *MODEL) {
            let kind = match &*element.name {
                "sequenceFlow" => FlowKind::Sequence,
                "messageFlow" => FlowKind::Message,
                "association" => FlowKind::Association,
                _ => {
                    let Some(read) =
                        elements::read(element, &self.events, &links, &self.processes)?
                    else {
                        continue;
                    };
                    let is_scope = read.kind == Kind::SubProcess;
                    let id = self.add_node(element, read.kind, &read.style, within)?;
                    if let Some(node) = self.workflow.nodes.get_mut(&id) {
                        node.placeholder = read.placeholder;
                    }
                    if is_scope {
                        inner.push((element, Some(id)));
                    }
                    continue;
                }
            };
            let [from, to] = ["sourceRef", "targetRef"]
                .map(|end| element.attribute(end).map(reference).unwrap_or_default().into());
            let name = element.attribute("name").unwrap_or_default().trim().to_owned();
            let mut flow =
                Flow { id: self.claim(element)?, from, to, name, kind, ..Flow::default() };
            self.drawings.route(&mut flow);
            self.workflow.flows.put(flow);
        }
        Ok(inner)
    }

    fn finish(self, root: &XmlElement) -> Result<Opened, Fault> {
        let mut workflow = self.workflow;
        let nodes = workflow.nodes.clone();
        workflow.flows.retain(|flow| {
            flow.is_sequence() || nodes.contains(&flow.from) && nodes.contains(&flow.to)
        });
        // Some products declare a boundary event inside the sub-process that it is on.
        for node in nodes.iter() {
            if let Some(host) = node.boundary().and_then(|boundary| nodes.get(&boundary.on))
                && host.within != node.within
            {
                workflow.nodes.put(Node { within: host.within.clone(), ..node.clone() });
            }
        }
        let is_default = |flow: &Flow| {
            let named = self.elements.get(&flow.from).and_then(|it| it.attribute("default"));
            named == Some(flow.id.as_str())
                && nodes.get(&flow.from).is_some_and(|node| node.kind == Kind::Inclusive)
        };
        workflow.flows.update(is_default, |flow| flow.default = true);
        check_graph(&workflow.nodes, &workflow.flows)?;
        errors::connect(&mut workflow, &self.elements, &self.events);
        let splits = workflow
            .nodes
            .iter()
            .zip(workflow.flows_by_source())
            .filter(|(node, flows)| node.kind.has_odds() && flows.len() > 1);
        let splits: HashSet<Id> = splits.map(|(node, _)| node.id.clone()).collect();
        workflow.nodes.update(|node| splits.contains(&node.id), |node| node.placeholder = true);
        place_missing(&mut workflow);
        // The layout may have placed a node beyond the limit of coordinates, so check again.
        check_graph(&workflow.nodes, &workflow.flows)?;

        let (mut notes, doubts) = left_out::find(root, &workflow, &self.elements, &self.events);
        workflow.doubts = doubts;
        let pools = staff_lanes(root, &mut workflow);
        let mut project = Project::of(workflow, pools);
        notes.extend(qbp::read(root, &mut project)?);
        notes.extend(bpsim::read(root, &mut project)?);
        Ok(Opened { project, notes, imported: true })
    }
}

/// Makes a pool for the activities of each lane. Lanes of one name share one.
fn staff_lanes(root: &XmlElement, workflow: &mut Workflow) -> Items<Pool> {
    let mut names: IndexMap<Id, &str> = IndexMap::new();
    // An inner lane comes later, and so wins over the lane around it.
    for lane in root.descendants().filter(|element| element.name == "lane") {
        let Some(name) = given(lane, "name") else { continue };
        names.extend(lane.children_named("flowNodeRef").map(|it| (it.text.trim().into(), name)));
    }
    let mut staff: IndexMap<&str, usize> = IndexMap::new();
    for (node, name) in names {
        if let Some(activity) = workflow.nodes.get_mut(&node).and_then(Node::activity_mut) {
            let entry = staff.entry(name);
            activity.pool = Some(format!("lane{}", entry.index() + 1).into());
            *entry.or_default() += 1;
        }
    }
    let pool = |((name, activities), number): ((&str, usize), u32)| Pool {
        id: format!("lane{number}").into(),
        placeholder: true,
        ..Pool::new(name, activities.div_ceil(ACTIVITIES_PER_SERVER) as u32)
    };
    staff.into_iter().zip(1..).map(pool).collect()
}

//! Writes a workflow as BPMN, by changing the file that it came from.
//!
//! That file is read again, and only what differs between the two workflows is changed in it. A
//! workflow that came from no file is written into an empty one in the same way.

mod drawings;
mod events;
mod flows;
mod lanes;
mod nodes;
mod numbers;
mod references;
mod schema;

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use slackline_base::{
    files::{
        Fault,
        xml::{self, Document, Tag, Taken},
    },
    items::Id,
};
use slackline_project::Project;
use slackline_view::diagram::Diagram;
use slackline_workflow::{Flow, Kind, Node, Workflow, diagram::diagram};

use super::{MODEL, read::read, reference};

static NOTHING: LazyLock<Workflow> = LazyLock::new(|| Workflow::new(""));
const EMPTY: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:slackline" exporter="Slackline"/>
"#;

/// The ids that a workflow's nodes and flows get in a BPMN file, in their order.
pub struct ExportedIds {
    pub nodes: Vec<String>,
    pub flows: Vec<String>,
    taken: Taken,
}

/// A workflow with its diagram, and the events that its links lead to.
struct DrawnWorkflow<'a> {
    workflow: &'a Workflow,
    diagram: Diagram,
    link_targets: HashSet<&'a Id>,
}

struct BpmnWriter<'a> {
    document: Document,
    /// What the file holds.
    old: &'a DrawnWorkflow<'a>,
    /// What the file should hold after the export.
    new: &'a DrawnWorkflow<'a>,
    ids: ExportedIds,
    /// The BPMN elements that the file had before the export, by id.
    original: HashMap<String, Tag>,
    /// The element of each node, in their order.
    nodes: Vec<Tag>,
    /// Each `process` element, by the id of its node. The top of the workflow has the key `None`.
    processes: HashMap<Option<&'a Id>, Tag>,
}

/// Returns the BPMN file for a workflow of a project, and notes on what the file cannot hold.
pub fn export(project: &Project, workflow: &Workflow) -> Result<(Vec<u8>, Vec<String>), Fault> {
    let damaged = |fault: Fault| {
        Fault::new(format_args!(
            "cannot be made, since the BPMN that the project keeps is damaged ({fault}). \
             Restore the project, or delete the workflow's `bpmn` from it"
        ))
    };
    let (document, imported) = read_kept(workflow).map_err(damaged)?;
    let old = DrawnWorkflow::of(as_imported(&imported, workflow));
    let new = DrawnWorkflow::of(workflow);
    let mut writer = BpmnWriter::new(document, &old, &new);
    let ids_before = references::ids(&writer.document);
    let drawings = writer.find_drawings();

    writer.write_nodes();
    writer.write_events();
    writer.write_flows();
    writer.write_lane_members();
    writer.write_drawings(drawings);
    let note = writer.update_numbers(&imported, project);
    references::remove_dangling(&mut writer.document, &ids_before);
    Ok((writer.document.to_string().into_bytes(), Vec::from_iter(note)))
}

/// The file that a workflow keeps, or an empty one, and the project that it gives.
fn read_kept(workflow: &Workflow) -> Result<(Document, Project), Fault> {
    let Some(kept) = &workflow.bpmn else {
        return Ok((Document::parse(EMPTY)?, Project::default()));
    };
    let text = xml::decode(kept.as_bytes());
    let imported = read(&xml::parse(text.as_bytes())?, &workflow.name)?.project;
    Ok((Document::parse(&text)?, imported))
}

/// What a workflow was when it was imported. BPSim's scenarios can make several of one file.
fn as_imported<'a>(imported: &'a Project, workflow: &Workflow) -> &'a Workflow {
    imported.workflows.get(&workflow.id).or(imported.workflows.iter().next()).unwrap_or(&NOTHING)
}

impl ExportedIds {
    pub fn of(workflow: &Workflow) -> Self {
        let Ok((document, imported)) = read_kept(workflow) else {
            return Self::among(workflow, Taken::default(), &DrawnWorkflow::of(&NOTHING));
        };
        let old = DrawnWorkflow::of(as_imported(&imported, workflow));
        BpmnWriter::new(document, &old, &DrawnWorkflow::of(workflow)).ids
    }

    /// What the file already has keeps its id. The rest get ids that XML allows and are not `taken`.
    fn among(workflow: &Workflow, mut taken: Taken, old: &DrawnWorkflow) -> Self {
        let mut id = |id: &Id, kept| if kept { id.to_string() } else { taken.claim(id.as_str()) };
        let nodes = workflow.nodes.iter().map(|it| id(&it.id, old.twin(it).is_some())).collect();
        let flows =
            workflow.flows.iter().map(|it| id(&it.id, old.twin_flow(it).is_some())).collect();
        Self { nodes, flows, taken }
    }
}

impl<'a> DrawnWorkflow<'a> {
    fn of(workflow: &'a Workflow) -> Self {
        let jumps = workflow.nodes.iter().filter(|node| matches!(node.kind, Kind::Jump(_)));
        let link_targets = jumps.filter_map(|node| node.kind.reference()).collect();
        Self { workflow, diagram: diagram(workflow), link_targets }
    }

    /// Finds the node that is the same BPMN element as `node` of the other workflow. A step may have
    /// changed into any other step, but a pool, a lane or a note must be of the same kind.
    fn twin(&self, node: &Node) -> Option<&'a Node> {
        let twin = self.workflow.nodes.get(&node.id)?;
        (twin.kind == node.kind || twin.kind.is_step() && node.kind.is_step()).then_some(twin)
    }

    /// Finds the flow that is the same BPMN element as `flow` of the other workflow.
    fn twin_flow(&self, flow: &Flow) -> Option<&'a Flow> {
        self.workflow.flows.get(&flow.id).filter(|twin| twin.kind == flow.kind)
    }
}

impl<'a> BpmnWriter<'a> {
    fn new(document: Document, old: &'a DrawnWorkflow<'a>, new: &'a DrawnWorkflow<'a>) -> Self {
        let (mut taken, mut original) = (Taken::default(), HashMap::new());
        for tag in document.descendants(Document::ROOT) {
            let Some(id) = document.attribute(tag, "id") else { continue };
            taken.reserve(&id);
            if document.namespace(tag) == MODEL {
                original.entry(id.into_owned()).or_insert(tag);
            }
        }
        let ids = ExportedIds::among(new.workflow, taken, old);
        Self { document, old, new, ids, original, nodes: Vec::new(), processes: HashMap::new() }
    }

    /// The element that the file had for an id, or for a reference to one.
    fn original(&self, id: &str) -> Option<Tag> {
        self.original.get(id).or_else(|| self.original.get(reference(id))).copied()
    }

    /// The element of a node of the workflow.
    fn element(&self, node: &Id) -> Option<Tag> {
        self.new.workflow.nodes.position(node).map(|position| self.nodes[position])
    }

    /// The id that a node of the workflow has in the file.
    fn id(&self, node: &Id) -> String {
        match self.new.workflow.nodes.position(node) {
            Some(position) => self.ids.nodes[position].clone(),
            None => Taken::default().claim(node.as_str()),
        }
    }

    /// Adds a BPMN element to `parent`.
    fn add(&mut self, parent: Tag, name: &str) -> Tag {
        schema::add(&mut self.document, parent, schema::BPMN, name)
    }

    /// Adds a BPMN element whose id is `wanted`, or a similar one if that is taken.
    fn add_with_id(&mut self, parent: Tag, name: &str, wanted: &str) -> Tag {
        let tag = self.add(parent, name);
        self.document.set(tag, "id", &self.ids.taken.claim(wanted));
        tag
    }

    /// The first element of a name in `parent`, which is added if there is none.
    fn child(&mut self, parent: Tag, name: &str) -> Tag {
        self.document.child(parent, name).unwrap_or_else(|| self.add(parent, name))
    }

    /// Sets an attribute, or removes it where the value is empty.
    fn set(&mut self, tag: Tag, name: &str, value: &str) {
        if value.is_empty() {
            self.document.unset(tag, |own| own == name);
        } else {
            self.document.set(tag, name, value);
        }
    }

    /// The value of an attribute, which is empty if the attribute is missing.
    fn get(&self, tag: Tag, name: &str) -> String {
        self.document.attribute(tag, name).unwrap_or_default().into_owned()
    }
}

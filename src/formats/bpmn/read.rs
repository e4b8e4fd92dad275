//! Reads a BPMN file: each process becomes a workflow, with placeholders for its numbers.

use std::collections::{BTreeMap, HashMap};

use emath::{Pos2, Rect, pos2, vec2};

use super::{EVENTS, GATEWAYS, MODEL, SUBPROCESSES, TASKS, require_bpmn};
use crate::{
    diagram::workflow::{place_missing, shape},
    formats::{Fault, Opened, project::check_graph, xml::Element},
    items::Id,
    project::Project,
    random::Distribution,
    units::Seconds,
    workflow::{Activity, Flow, Kind, Node, Workflow},
};

/// Elements that are left out, with what a note calls them and says of their effect.
const LEFT_OUT: [(&str, &str); 13] = [
    ("lane", "Lanes"),
    ("messageFlow", "Message flows"),
    ("association", "Associations"),
    ("group", "Groups"),
    ("dataObjectReference", "Data objects"),
    ("dataStoreReference", "Data stores"),
    ("documentation", "Documentation texts"),
    ("conditionExpression", "Conditions, whose place probabilities take,"),
    ("standardLoopCharacteristics", "Loop markers, so that their tasks run once,"),
    ("multiInstanceLoopCharacteristics", "Multi-instance markers, so that their tasks run once,"),
    ("timerEventDefinition", "Timers on starts, whose place the arrivals take,"),
    ("processSimulationInfo", "BIMP simulation parameters"),
    ("BPSimData", "BPSim simulation parameters"),
];

pub(in crate::formats) fn read(root: &Element, file_name: &str) -> Result<Opened, Fault> {
    require_bpmn(root)?;
    refuse_unsupported(root)?;
    let drawn =
        root.descendants().filter_map(|it| Some((reference(it.attribute("bpmnElement")?), it)));
    let drawings: HashMap<&str, &Element> = drawn.collect();
    let participants =
        root.descendants().filter_map(|it| Some((reference(it.attribute("processRef")?), it)));
    let participants: HashMap<&str, &Element> = participants.collect();

    let mut project = Project::default();
    for process in root.children_named("process") {
        let id = process.attribute("id").unwrap_or_default();
        let names = participants
            .get(id)
            .into_iter()
            .chain([&process])
            .filter_map(|it| it.attribute("name"));
        let name = names.chain([file_name]).find(|name| !name.trim().is_empty());
        let mut workflow = Workflow { id: id.into(), ..Workflow::new(name.unwrap_or_default()) };
        // Notes that belong to no process go with the first.
        let shared = root.children_named("collaboration").filter(|_| project.workflows.is_empty());
        let elements = process
            .children
            .iter()
            .chain(shared.flat_map(|it| it.children_named("textAnnotation")));
        for element in elements.filter(|element| *element.namespace == *MODEL) {
            add_element(&mut workflow, element, &drawings)?;
        }
        if workflow.nodes.iter().any(|node| node.kind.is_step()) {
            check_graph(&workflow.nodes, &workflow.flows)?;
            mark_placeholders(&mut workflow);
            place_missing(&mut workflow);
            project.workflows.add(workflow);
        }
    }
    if project.workflows.is_empty() {
        return Err(root
            .fault("the model has no process with anything in it. Draw one, and export it again"));
    }
    Ok(Opened { project, notes: notes(root), imported: true })
}

/// An id without the namespace prefix that some products put before it.
fn reference(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

fn kind(element: &Element) -> Option<Kind> {
    Some(match &*element.name {
        "startEvent" => Kind::Start,
        "endEvent" => Kind::End,
        "exclusiveGateway" => Kind::Exclusive,
        "parallelGateway" => Kind::Parallel,
        "textAnnotation" => Kind::Note,
        name if TASKS.contains(&name) => {
            Kind::Activity(Activity::new(Distribution::exponential(Seconds(600.0))))
        }
        _ => return None,
    })
}

/// Refuses the elements that would change a case's way and cannot be modelled, all in one message.
fn refuse_unsupported(root: &Element) -> Result<(), Fault> {
    let steers = |element: &&Element| {
        let names = [GATEWAYS, EVENTS, SUBPROCESSES, &["callActivity", "terminateEventDefinition"]];
        *element.namespace == *MODEL
            && kind(element).is_none()
            && names.iter().any(|it| it.contains(&&*element.name))
    };
    let found: Vec<&Element> = root.descendants().filter(steers).collect();
    let Some(first) = found.first() else { return Ok(()) };
    let mut kinds: BTreeMap<&str, usize> = BTreeMap::new();
    found.iter().for_each(|element| *kinds.entry(&element.name).or_default() += 1);
    let kinds: Vec<String> = kinds.iter().map(|(name, count)| format!("{count} {name}")).collect();
    Err(first.fault(format_args!(
        "{} \"{}\" is not supported (the file has {}). Model these with tasks and exclusive or parallel gateways",
        first.name,
        first.attribute("name").filter(|name| !name.is_empty()).or(first.attribute("id")).unwrap_or_default(),
        kinds.join(", "),
    )))
}

fn add_element(
    workflow: &mut Workflow,
    element: &Element,
    drawings: &HashMap<&str, &Element>,
) -> Result<(), Fault> {
    let kind = kind(element);
    if kind.is_none() && element.name != "sequenceFlow" {
        return Ok(());
    }
    let id = Id::from(element.required("id")?);
    if workflow.nodes.contains(&id) || workflow.flows.contains(&id) {
        return Err(
            element.fault(format_args!("the id \"{id}\" is used twice. Give each element its own"))
        );
    }
    let text = element.children_named("text").next().map(|text| &*text.text);
    let name = text.or(element.attribute("name")).unwrap_or_default().trim();
    let drawing = drawings.get(id.as_str());
    if let Some(kind) = kind {
        let bounds = drawing.and_then(|shape| bounds(shape.children_named("Bounds").next()?));
        let size = bounds
            .map(|it| it.size())
            .filter(|&size| size.min_elem() >= 1.0 && size != shape(&kind).size());
        workflow.nodes.put(Node {
            id,
            at: bounds.map(|it| it.center()),
            size,
            ..Node::new(kind, name)
        });
    } else {
        let [from, to] =
            [element.required("sourceRef")?, element.required("targetRef")?].map(Id::from);
        let route = drawing
            .iter()
            .flat_map(|edge| edge.children_named("waypoint"))
            .filter_map(point)
            .collect();
        workflow.flows.put(Flow { id, from, to, name: name.to_owned(), probability: None, route });
    }
    Ok(())
}

fn number(element: &Element, name: &str) -> Option<f32> {
    element.attribute(name)?.trim().parse().ok()
}

fn point(element: &Element) -> Option<Pos2> {
    Some(pos2(number(element, "x")?, number(element, "y")?))
}

fn bounds(element: &Element) -> Option<Rect> {
    Some(Rect::from_min_size(
        point(element)?,
        vec2(number(element, "width")?, number(element, "height")?),
    ))
}

fn mark_placeholders(workflow: &mut Workflow) {
    workflow.arrivals.placeholder = true;
    let mut splits = workflow
        .flows_by_source()
        .iter()
        .map(|flows| flows.len() > 1)
        .collect::<Vec<_>>()
        .into_iter();
    workflow.nodes.update(
        |node| splits.next() == Some(true) && node.kind.chooses() || node.activity().is_some(),
        |node| node.placeholder = true,
    );
}

fn notes(root: &Element) -> Vec<String> {
    let says_something = |it: &&Element| {
        !matches!(&*it.name, "documentation" | "conditionExpression") || !it.text.is_empty()
    };
    let note = |(name, what): (&str, &str)| {
        let count = root
            .descendants()
            .filter(|element| element.name == name)
            .filter(says_something)
            .count();
        (count > 0).then(|| format!("{what} were left out ({count})."))
    };
    LEFT_OUT.into_iter().filter_map(note).collect()
}

//! What each BPMN element is as a node, and each node as a BPMN element.

use std::collections::HashMap;

use super::{EVENTS, GATEWAYS, MODEL, SUBPROCESSES, TASKS, reference};
use crate::{
    formats::{Fault, parameters::iso_duration, xml::Element},
    items::Id,
    random::Distribution,
    units::{Seconds, Share},
    workflow::{Activity, Boundary, Kind, Node, Workflow},
};

const PLACEHOLDER: Distribution = Distribution::exponential(Seconds(600.0));
/// The kinds of event. Each is an element whose name goes on with `EventDefinition`.
const TRIGGERS: [&str; 10] = [
    "message",
    "timer",
    "error",
    "escalation",
    "signal",
    "conditional",
    "link",
    "terminate",
    "cancel",
    "compensate",
];

pub struct Read {
    pub kind: Kind,
    pub style: String,
    pub placeholder: bool,
}

/// Whether cases pass through an element.
pub fn is_step(element: &Element) -> bool {
    let names = [TASKS, GATEWAYS, EVENTS, SUBPROCESSES, &["callActivity"]];
    *element.namespace == *MODEL && names.iter().any(|names| names.contains(&&*element.name))
}

fn definition(element: &Element) -> Option<(&str, &Element)> {
    element
        .children
        .iter()
        .find_map(|child| Some((child.name.strip_suffix("EventDefinition")?, child)))
}

/// What pairs the two ends of a link: the name of their definition, or else their own.
fn link_name(event: &Element) -> Option<&str> {
    let (_, link) = definition(event).filter(|(trigger, _)| *trigger == "link")?;
    let own = link.attribute("name").filter(|name| !name.is_empty());
    Some(own.or(event.attribute("name")).unwrap_or_default())
}

/// By their names, the ids of the links that a scope catches.
pub fn links(scope: &Element) -> HashMap<&str, &str> {
    let catches = scope.children_named("intermediateCatchEvent");
    catches.filter_map(|it| link_name(it).zip(it.attribute("id"))).collect()
}

/// The node for an element, if it makes one. `links` are those of its scope.
pub fn read(
    element: &Element,
    links: &HashMap<&str, &str>,
    processes: &HashMap<&str, Id>,
) -> Result<Option<Read>, Fault> {
    let (name, (trigger, details)) = (&*element.name, definition(element).unzip());
    let duration = details
        .and_then(|it| iso_duration(&it.children_named("timeDuration").next()?.text))
        .map(Distribution::Fixed);
    let called = element.attribute("calledElement").and_then(|id| processes.get(reference(id)));
    let mut style = trigger.unwrap_or_default();
    let kind = match (name, trigger) {
        ("startEvent", _) => Kind::Start,
        ("endEvent", Some("terminate" | "error" | "cancel")) => Kind::Terminate,
        ("endEvent", _) => Kind::End,
        ("intermediateThrowEvent", Some("link")) => {
            let target = link_name(element).and_then(|name| links.get(name));
            Kind::Jump(target.copied().unwrap_or_default().into())
        }
        ("intermediateThrowEvent", _) | ("intermediateCatchEvent", Some("link")) => Kind::Milestone,
        ("intermediateCatchEvent", _) => Kind::Delay(duration.clone().unwrap_or(PLACEHOLDER)),
        ("boundaryEvent", _) => Kind::Boundary(Boundary {
            on: reference(element.required("attachedToRef")?).into(),
            interrupts: element.flag("cancelActivity").unwrap_or(true),
            probability: Share(if trigger == Some("timer") { 1.0 } else { 0.1 }),
            after: (trigger == Some("timer"))
                .then(|| duration.clone().unwrap_or(Distribution::Fixed(Seconds(1200.0)))),
        }),
        ("exclusiveGateway", _) => Kind::Exclusive,
        ("parallelGateway", _) => Kind::Parallel,
        ("inclusiveGateway" | "complexGateway", _) => Kind::Inclusive,
        ("eventBasedGateway", _) => Kind::EventBased,
        ("textAnnotation", _) => Kind::Note,
        _ if !is_step(element) => return Ok(None),
        _ => {
            style = if element.flag("triggeredByEvent") == Some(true) {
                "eventSubProcess"
            } else if name == "task" {
                ""
            } else {
                name
            };
            match called {
                Some(process) => Kind::Call(process.clone()),
                None if element.children.iter().any(is_step) => Kind::SubProcess,
                // A sub-process with nothing in it, or a call to what is not in the file, is plain work.
                None => Kind::Activity(Activity::new(PLACEHOLDER)),
            }
        }
    };
    let placeholder = matches!(kind, Kind::Activity(_) | Kind::Delay(_) | Kind::Boundary(_))
        && duration.is_none();
    Ok(Some(Read { kind, style: style.to_owned(), placeholder }))
}

/// Ties each end that throws to the nearest boundary event around it that catches the same kind.
/// That event then happens when it is thrown, and not by chance.
pub fn connect_errors(workflow: &mut Workflow) {
    let nodes = workflow.nodes.clone();
    let catchers: HashMap<(&Id, &str), &Id> =
        nodes.iter().filter_map(|it| Some(((&it.boundary()?.on, &*it.style), &it.id))).collect();
    let throws = |node: &&Node| {
        matches!(node.kind, Kind::End | Kind::Terminate)
            && matches!(&*node.style, "error" | "escalation" | "cancel")
    };
    for end in nodes.iter().filter(throws) {
        let mut around =
            std::iter::successors(end.within.as_ref(), |scope| nodes.get(scope)?.within.as_ref());
        let Some(&catcher) = around.find_map(|scope| catchers.get(&(scope, &*end.style))) else {
            continue;
        };
        workflow.nodes.put(Node { kind: Kind::Raise(catcher.clone()), ..end.clone() });
        if let Some(Node { kind: Kind::Boundary(boundary), placeholder, .. }) =
            workflow.nodes.get_mut(catcher)
        {
            (boundary.probability, *placeholder) = (Share(0.0), false);
        }
    }
}

/// The name of a node's element, and the kind of its event if it has one. Only known names come out.
pub fn write(node: &Node, is_link_target: bool) -> (&'static str, Option<&'static str>) {
    let among = |names: &[&'static str]| names.iter().copied().find(|name| *name == node.style);
    let trigger = among(&TRIGGERS);
    let scope = among(SUBPROCESSES).or((node.style == "eventSubProcess").then_some("subProcess"));
    match &node.kind {
        Kind::Start => ("startEvent", trigger),
        Kind::End => ("endEvent", trigger),
        Kind::Terminate => ("endEvent", trigger.or(Some("terminate"))),
        Kind::Raise(_) => ("endEvent", trigger.or(Some("error"))),
        Kind::Activity(_) => {
            (among(TASKS).or(scope).or(among(&["callActivity"])).unwrap_or("task"), None)
        }
        Kind::Delay(_) => ("intermediateCatchEvent", trigger.or(Some("timer"))),
        Kind::Milestone if is_link_target || trigger == Some("link") => {
            ("intermediateCatchEvent", Some("link"))
        }
        Kind::Milestone => ("intermediateThrowEvent", trigger),
        Kind::Jump(_) => ("intermediateThrowEvent", Some("link")),
        Kind::Boundary(Boundary { after: Some(_), .. }) => {
            ("boundaryEvent", trigger.or(Some("timer")))
        }
        Kind::Boundary(boundary) => (
            "boundaryEvent",
            trigger.or(Some(if boundary.interrupts { "error" } else { "escalation" })),
        ),
        Kind::Exclusive => ("exclusiveGateway", None),
        Kind::Parallel => ("parallelGateway", None),
        Kind::Inclusive => ("inclusiveGateway", None),
        Kind::EventBased => ("eventBasedGateway", None),
        Kind::SubProcess => (scope.unwrap_or("subProcess"), None),
        Kind::Call(_) => ("callActivity", None),
        Kind::Process => ("participant", None),
        Kind::Lane => ("lane", None),
        Kind::Note => ("textAnnotation", None),
    }
}

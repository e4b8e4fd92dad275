//! What each BPMN element is as a node, and each node as a BPMN element.

use std::collections::HashMap;

use slackline_base::{
    files::{Fault, xml::XmlElement},
    items::Id,
    random::Distribution,
    units::{Seconds, Share},
};
use slackline_simulation::network::{Boundary, CaseOutcome};
use slackline_workflow::{Activity, Kind, Node};

use super::{
    EVENTS, GATEWAYS, MODEL, OWN, SUBPROCESSES, TASKS,
    events::{FileEvents, LinkTargets, first_firing},
    reference,
};

const PLACEHOLDER: Distribution = Distribution::exponential(Seconds(600.0));
/// The kinds of event. The element of each has this name followed by `EventDefinition`.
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

/// What an element says about its node, apart from its name and place.
pub struct NodeTraits {
    pub kind: Kind,
    pub style: String,
    pub placeholder: bool,
}

/// Whether cases pass through an element.
pub fn is_step(element: &XmlElement) -> bool {
    let names = [TASKS, GATEWAYS, EVENTS, SUBPROCESSES, &["callActivity"]];
    *element.namespace == *MODEL && names.iter().any(|names| names.contains(&&*element.name))
}

/// The node for an element, if it makes one. `links` are those of its scope.
pub fn read(
    element: &XmlElement,
    events: &FileEvents,
    links: &LinkTargets,
    processes: &HashMap<&str, Id>,
) -> Result<Option<NodeTraits>, Fault> {
    let (name, (trigger, details)) = (&*element.name, events.definition(element).unzip());
    let duration = details.and_then(first_firing).map(Distribution::Fixed);
    let called = element.attribute("calledElement").and_then(|id| processes.get(reference(id)));
    let mut style = trigger.unwrap_or_default();
    let kind = match (name, trigger) {
        ("startEvent", _) => Kind::Start,
        ("endEvent", Some("terminate" | "error" | "cancel")) => Kind::Terminate,
        ("endEvent", _) => Kind::End,
        ("intermediateThrowEvent", Some("link")) => {
            Kind::Jump(links.target(element, events).unwrap_or_default().into())
        }
        ("intermediateThrowEvent", _) | ("intermediateCatchEvent", Some("link")) => Kind::Milestone,
        ("intermediateCatchEvent", _) => Kind::Delay(duration.clone().unwrap_or(PLACEHOLDER)),
        // Compensation undoes work that has ended, so it never happens while the work is under way.
        ("boundaryEvent", Some("compensate")) => Kind::Boundary(Boundary {
            on: reference(element.required("attachedToRef")?).into(),
            interrupts: false,
            probability: Share(0.0),
            after: None,
        }),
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
        && duration.is_none()
        && trigger != Some("compensate");
    Ok(Some(NodeTraits { kind, style: style.to_owned(), placeholder }))
}

/// The outcome that an export of Slackline's has stated for an end.
pub fn outcome(element: &XmlElement) -> Option<CaseOutcome> {
    let extensions = element.children_named("extensionElements");
    let stated =
        extensions.flat_map(|it| it.children_named("outcome")).find(|it| *it.namespace == *OWN)?;
    CaseOutcome::ALL.into_iter().find(|outcome| outcome.name() == stated.text.trim())
}

/// The name of a node's element, and the kind of its event if it has one. Unknown styles are ignored.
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

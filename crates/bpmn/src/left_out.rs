//! What a BPMN file holds that is not simulated, and the doubts that this raises.

use std::collections::{HashMap, HashSet};

use slackline_base::{
    files::xml::XmlElement,
    items::Id,
    verdict::{Cause, Doubt},
};
use slackline_workflow::{FlowKind, Kind, Node, Workflow};

use super::{
    MODEL,
    events::{FileEvents, constant},
};

/// One kind of thing that changes the result and is not simulated.
struct Omission {
    is_at: fn(&FileFacts, &Node, &XmlElement) -> bool,
    /// Its name and its effect, for the note that counts it in the whole file.
    note: [&'static str; 2],
    /// The text of the doubt, which follows the title of the node.
    reason: &'static str,
    remedy: &'static str,
}

const OMISSIONS: [Omission; 12] = [
    Omission {
        is_at: |_, _, element| repeats(element),
        note: ["Loop and multi-instance markers", "are not simulated, so their work is done once"],
        reason: "repeats in the BPMN file, and is simulated once.",
        remedy: "Draw the repeats, or give it the time of all of them",
    },
    Omission {
        is_at: |facts, node, _| facts.receivers.contains(&node.id),
        note: ["Messages between processes", "carry no case, so no process waits for another"],
        reason: "gets a message from another process, and is simulated without waiting for it.",
        remedy: "Draw the two as one process, or make the times allow for the wait",
    },
    Omission {
        is_at: |facts, node, element| {
            let mut starts = element.children_named("startEvent");
            node.kind == Kind::SubProcess
                && node.style == "eventSubProcess"
                && !starts.any(|start| facts.trigger(start) == Some("compensate"))
        },
        note: ["Event sub-processes", "never start, so their work is not counted"],
        reason: "starts on an event, and is never started in the simulation.",
        remedy: "Draw its work after a boundary event",
    },
    Omission {
        is_at: |facts, node, element| {
            let cycles = facts.events.definitions(element).flat_map(|(_, it)| &it.children);
            let mut cycles =
                cycles.filter(|it| it.name == "timeCycle").map(|it| constant(&it.text));
            node.boundary().is_some_and(|boundary| !boundary.interrupts)
                && cycles.any(|cycle| !cycle.is_empty() && !cycle.starts_with("R1/"))
        },
        note: ["Repeating timers", "go off once at most"],
        reason: "is a timer that repeats, and goes off once at most in the simulation.",
        remedy: "Add a boundary event for each further time",
    },
    Omission {
        is_at: |facts, node, element| facts.is_caught_elsewhere(node, element),
        note: ["Thrown signals, escalations and messages", "set nothing off"],
        reason: "throws an event that another catches, and sets nothing off in the simulation.",
        remedy: "Draw a flow between them, or give the catching event its real numbers",
    },
    Omission {
        is_at: |facts, node, _| {
            facts.caught.contains_key("compensate")
                && throws(node)
                && matches!(&*node.style, "compensate" | "cancel")
        },
        note: ["Compensations", "undo no work, so times may be too short"],
        reason: "has earlier work undone, and the work of undoing it is not simulated.",
        remedy: "Draw that work before it",
    },
    Omission {
        is_at: |facts, node, element| {
            let called = element.attribute("calledElement").and_then(|id| facts.events.named(id));
            element.name == "callActivity"
                && node.activity().is_some()
                && !called.is_some_and(|it| it.name.starts_with("global"))
        },
        note: ["Calls to processes that are not in the file", "count as one activity each"],
        reason: "calls a process that is not in the file, and is simulated as one activity.",
        remedy: "Draw that process, or give the activity the time of all of it",
    },
    Omission {
        is_at: |facts, node, element| {
            !node.kind.is_gateway()
                && facts.flows_out.get(&node.id).is_some_and(|&flows| flows > 1)
                && (facts.conditional.contains(node.id.as_str())
                    || element.attribute("default").is_some_and(|id| !id.is_empty()))
        },
        note: ["Choices without a gateway", "take all their flows"],
        reason: "has conditions on the flows that leave it, and takes them all in the simulation.",
        remedy: "Put an inclusive gateway after it",
    },
    Omission {
        is_at: |facts, node, element| {
            element.name == "complexGateway"
                && facts.flows_in.get(&node.id).is_some_and(|&flows| flows > 1)
        },
        note: ["Complex gateways that join", "act as inclusive ones"],
        reason: "joins by a rule of its own, and waits for every path in the simulation.",
        remedy: "Draw the rule with other gateways",
    },
    Omission {
        is_at: |_, node, element| element.name == "adHocSubProcess" && node.kind.is_scope(),
        note: ["Ad hoc sub-processes", "do each of their activities once, all at the same time"],
        reason: "is ad hoc, and is simulated as doing each activity once, all at the same time.",
        remedy: "Draw the usual order of its activities",
    },
    Omission {
        is_at: |facts, node, element| {
            node.kind != Kind::Start && facts.events.definitions(element).count() > 1
                || element.attribute("eventGatewayType") == Some("Parallel")
        },
        note: ["Multiple events", "act as one event"],
        reason: "stands for several events, and only one of them is simulated.",
        remedy: "Draw each event on its own",
    },
    Omission {
        is_at: |_, _, element| {
            let quantities = ["startQuantity", "completionQuantity"].map(|it| element.number(it));
            quantities.into_iter().flatten().any(|quantity| quantity > 1.0)
        },
        note: ["Start and completion quantities", "count as 1"],
        reason: "takes or sends on several tokens at once, and is simulated with one.",
        remedy: "Draw that with parallel gateways",
    },
];

/// What the tests for omissions need to know about the whole file.
struct FileFacts<'a> {
    events: &'a FileEvents<'a>,
    flows_in: HashMap<&'a Id, usize>,
    flows_out: HashMap<&'a Id, usize>,
    /// The nodes that a flow with a condition leaves.
    conditional: HashSet<&'a str>,
    /// The steps that send a message flow to another step.
    senders: HashSet<&'a Id>,
    /// The steps that get one.
    receivers: HashSet<&'a Id>,
    /// For each kind of event, the codes that are caught.
    caught: HashMap<&'a str, HashSet<Option<&'a str>>>,
}

/// The notes on what is left out of a workflow, and a doubt on each node where that changes the
/// result. `elements` are those of its nodes.
pub fn find(
    root: &XmlElement,
    workflow: &Workflow,
    elements: &HashMap<Id, &XmlElement>,
    events: &FileEvents,
) -> (Vec<String>, Vec<Doubt>) {
    let nodes = workflow.nodes.iter().filter(|node| node.kind.is_step());
    let nodes: Vec<(&Node, &XmlElement)> =
        nodes.filter_map(|node| Some((node, *elements.get(&node.id)?))).collect();
    let facts = FileFacts::of(root, workflow, &nodes, events);
    let (mut counted, mut doubts) = (Vec::new(), Vec::new());
    for Omission { is_at, note, reason, remedy } in OMISSIONS {
        let before = doubts.len();
        for (node, _) in nodes.iter().filter(|(node, element)| is_at(&facts, node, element)) {
            let reason = format!("{} {reason}", node.title());
            let remedy = format!("{remedy}, then mark this as checked.");
            doubts.push(Doubt::new(Cause::LeftOut, reason, remedy).about(&node.id));
        }
        counted.push((doubts.len() - before, note));
    }
    // These raise no doubt of their own, since placeholders stand in for them until numbers are set.
    let count = |pick: &dyn Fn(&Node) -> bool| nodes.iter().filter(|(node, _)| pick(node)).count();
    counted.push((
        count(&|node| node.kind.has_odds() && facts.conditional.contains(node.id.as_str())),
        ["Gateways with conditions", "choose by probabilities instead"],
    ));
    counted.push((
        count(&|node| node.kind == Kind::Start && node.style == "timer"),
        ["Timers on starts", "are not simulated. The workflow's arrivals take their place"],
    ));
    let notes = counted.into_iter().filter(|&(count, _)| count > 0);
    (notes.map(|(count, [what, effect])| format!("{what} ({count}) {effect}.")).collect(), doubts)
}

impl<'a> FileFacts<'a> {
    fn of(
        root: &'a XmlElement,
        workflow: &'a Workflow,
        nodes: &[(&'a Node, &'a XmlElement)],
        events: &'a FileEvents<'a>,
    ) -> Self {
        let conditional = root.descendants().filter(|it| has_text(it, "conditionExpression"));
        let mut facts = Self {
            events,
            flows_in: HashMap::new(),
            flows_out: HashMap::new(),
            conditional: conditional.filter_map(|flow| flow.attribute("sourceRef")).collect(),
            senders: HashSet::new(),
            receivers: HashSet::new(),
            caught: HashMap::new(),
        };
        let is_step = |id| workflow.nodes.get(id).is_some_and(|node| node.kind.is_step());
        for flow in workflow.flows.iter() {
            if flow.is_sequence() {
                *facts.flows_in.entry(&flow.to).or_default() += 1;
                *facts.flows_out.entry(&flow.from).or_default() += 1;
            } else if flow.kind == FlowKind::Message && is_step(&flow.from) && is_step(&flow.to) {
                facts.senders.insert(&flow.from);
                facts.receivers.insert(&flow.to);
            }
        }
        for &(node, element) in nodes {
            if element.name == "receiveTask" {
                let codes = facts.caught.entry("message").or_default();
                codes.insert(element.attribute("messageRef"));
            } else if matches!(node.kind, Kind::Start | Kind::Delay(_) | Kind::Boundary(_)) {
                facts.caught.entry(&node.style).or_default().insert(events.code(element));
            }
        }

        facts
    }

    fn trigger(&self, event: &'a XmlElement) -> Option<&'a str> {
        self.events.definition(event).map(|(trigger, _)| trigger)
    }

    /// Whether a node throws an event that another catches, although nothing simulated connects them.
    fn is_caught_elsewhere(&self, node: &Node, element: &'a XmlElement) -> bool {
        let (trigger, code) = match &*element.name {
            "sendTask" => ("message", element.attribute("messageRef")),
            _ if throws(node) => (&*node.style, self.events.code(element)),
            _ => return false,
        };
        let Some(caught) = self.caught.get(trigger) else { return false };
        match trigger {
            "message" => {
                code.is_some() && caught.contains(&code) && !self.senders.contains(&node.id)
            }
            // What an end throws to the scopes around it is simulated.
            "escalation" | "error" if node.kind != Kind::Milestone => false,
            "signal" | "escalation" | "error" => {
                code.is_none() || caught.contains(&None) || caught.contains(&code)
            }
            _ => false,
        }
    }
}

fn throws(node: &Node) -> bool {
    matches!(node.kind, Kind::Milestone | Kind::End | Kind::Terminate | Kind::Raise(_))
}

fn has_text(element: &XmlElement, child: &str) -> bool {
    *element.namespace == *MODEL && element.children_named(child).any(|it| !it.text.is_empty())
}

/// Whether an activity is marked to be done other than once. Products that discover models from
/// logs put a loop marker without a condition or a maximum on every task, and mean nothing by it.
fn repeats(activity: &XmlElement) -> bool {
    activity.children.iter().any(|marker| match &*marker.name {
        "multiInstanceLoopCharacteristics" => {
            !marker.children_named("loopCardinality").any(|count| constant(&count.text) == "1")
        }
        "standardLoopCharacteristics" => {
            has_text(marker, "loopCondition")
                || marker.number("loopMaximum").is_some_and(|most| most > 1.0)
        }
        _ => false,
    })
}

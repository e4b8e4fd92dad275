//! What a BPMN file holds that is not simulated, and what that does to the answer.

use super::MODEL;
use crate::formats::xml::Element;

type Test = fn(&Element) -> bool;

fn has(element: &Element, child: &str) -> bool {
    element.children_named(child).next().is_some()
}

const LEFT_OUT: [(Test, &str, &str); 12] = [
    (
        |it| it.name == "messageFlow",
        "Message flows",
        "are drawn but carry no case, so no process waits for another",
    ),
    (
        |it| it.name == "conditionExpression" && !it.text.is_empty(),
        "Conditions",
        "are left out. Gateways use probabilities, and flows out of an activity all run",
    ),
    (
        |it| it.name.ends_with("LoopCharacteristics"),
        "Loop and multi-instance markers",
        "are left out, so their work is done once and times may be too short",
    ),
    (
        |it| it.flag("triggeredByEvent") == Some(true),
        "Event sub-processes",
        "never start, so their work is not counted",
    ),
    (|it| it.name == "complexGateway", "Complex gateways", "act as inclusive ones"),
    (
        |it| it.name == "adHocSubProcess",
        "Ad hoc sub-processes",
        "do each of their activities once, all at the same time",
    ),
    (
        |it| it.name == "compensateEventDefinition",
        "Compensation events",
        "undo no work, so times may be too short",
    ),
    (
        |it| it.name == "startEvent" && has(it, "timerEventDefinition"),
        "Timers on starts",
        "are left out. The workflow's arrivals take their place",
    ),
    (
        |it| it.name == "timeCycle" && !it.text.is_empty(),
        "Repeating timers",
        "happen once at most, after a placeholder time",
    ),
    (
        |it| {
            it.name == "intermediateThrowEvent"
                && (has(it, "signalEventDefinition") || has(it, "escalationEventDefinition"))
        },
        "Thrown signals and escalations",
        "set nothing off. What catches them has its own time or probability",
    ),
    (
        |it| matches!(&*it.name, "dataObjectReference" | "dataStoreReference" | "group"),
        "Data objects and groups",
        "are left out, with no effect on the answer",
    ),
    (
        |it| it.name == "documentation" && !it.text.is_empty(),
        "Documentation texts",
        "are left out, with no effect on the answer",
    ),
];

/// `loose` counts the messages and associations that had an end on something left out.
pub fn left_out(root: &Element, loose: usize) -> Vec<String> {
    let counted = LEFT_OUT.map(|(test, what, effect)| {
        (root.descendants().filter(|it| *it.namespace == *MODEL && test(it)).count(), what, effect)
    });
    let loose =
        (loose, "Lines to things that are not drawn", "are left out, with no effect on the answer");
    counted
        .into_iter()
        .chain([loose])
        .filter(|it| it.0 > 0)
        .map(|(count, what, effect)| format!("{what} ({count}) {effect}."))
        .collect()
}

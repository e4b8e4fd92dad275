//! Where BPMN's schema wants an element among the others of its parent.

use slackline_base::files::xml::{Document, Tag};

use crate::MODEL;

/// A namespace with its usual prefix.
pub type Namespace = (&'static str, &'static str);

pub const BPMN: Namespace = ("bpmn", MODEL);
pub const DIAGRAMS: Namespace = ("bpmndi", "http://www.omg.org/spec/BPMN/20100524/DI");
pub const BOUNDS: Namespace = ("dc", "http://www.omg.org/spec/DD/20100524/DC");
pub const WAYPOINTS: Namespace = ("di", "http://www.omg.org/spec/DD/20100524/DI");

/// A new element, in its place in `parent`.
pub fn add(document: &mut Document, parent: Tag, namespace: Namespace, name: &str) -> Tag {
    let tag = document.create(namespace, name);
    insert(document, parent, tag);
    tag
}

/// Inserts an element that has no parent yet at its proper place in `parent`.
pub fn insert(document: &mut Document, parent: Tag, tag: Tag) {
    let own = rank(document, parent, tag);
    document.insert(parent, tag, |document, other| rank(document, parent, other) <= own);
}

/// Elements of a lower rank come first.
fn rank(document: &Document, parent: Tag, tag: Tag) -> u8 {
    const LAST: u8 = 8;
    if ![BPMN, DIAGRAMS, BOUNDS, WAYPOINTS].iter().any(|it| it.1 == document.namespace(tag)) {
        return LAST;
    }
    match document.name(tag) {
        "documentation" | "import" | "extension" => 0,
        "extensionElements" | "auditing" | "monitoring" | "categoryValueRef" => 1,
        "incoming" | "participant" | "partitionElement" | "Bounds" | "waypoint" => 2,
        "outgoing" | "messageFlow" | "flowNodeRef" => 3,
        "resourceRole" | "performer" | "humanPerformer" | "potentialOwner" => {
            if document.name(parent) == "process" { LAST } else { 4 }
        }
        "supportedInterfaceRef"
        | "ioSpecification"
        | "ioBinding"
        | "property"
        | "dataInput"
        | "dataOutput"
        | "dataInputAssociation"
        | "dataOutputAssociation"
        | "inputSet"
        | "outputSet"
        | "standardLoopCharacteristics"
        | "multiInstanceLoopCharacteristics" => 4,
        "laneSet" => 5,
        "association" | "group" | "textAnnotation" | "eventDefinitionRef" | "BPMNDiagram" => 7,
        "relationship"
        | "completionCondition"
        | "correlationSubscription"
        | "supports"
        | "conversation"
        | "subConversation"
        | "callConversation"
        | "conversationAssociation"
        | "participantAssociation"
        | "messageFlowAssociation"
        | "correlationKey"
        | "choreographyRef"
        | "conversationLink" => LAST,
        // Steps, flows, the definitions of events, and the elements at the top of the file.
        _ => 6,
    }
}

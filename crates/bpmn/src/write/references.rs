//! Removes from a file what refers to elements that have been deleted from it.

use std::collections::HashSet;

use slackline_base::files::xml::{Document, Tag};

use super::schema::DIAGRAMS;
use crate::{MODEL, reference};

/// An element is removed if one of these names a deleted id. The last two are BPSim's and BIMP's.
const ESSENTIAL: [&str; 6] =
    ["sourceRef", "targetRef", "attachedToRef", "bpmnElement", "elementRef", "elementId"];

/// Every id in a file.
pub fn ids(document: &Document) -> HashSet<String> {
    let tags = document.descendants(Document::ROOT).into_iter();
    tags.filter_map(|tag| Some(document.attribute(tag, "id")?.into_owned())).collect()
}

/// Removes references to the ids that the file had `before` and has lost, until none is left.
pub fn remove_dangling(document: &mut Document, before: &HashSet<String>) {
    let mut handled = HashSet::new();
    loop {
        let gone: HashSet<String> = before.difference(&ids(document)).cloned().collect();
        if gone.is_subset(&handled) {
            return;
        }
        for tag in document.descendants(Document::ROOT) {
            remove_references(document, tag, |id| gone.contains(reference(id)));
        }
        handled = gone;
    }
}

fn remove_references(document: &mut Document, tag: Tag, is_gone: impl Fn(&str) -> bool) {
    let names_gone = document.attributes(tag).filter(|(_, value)| is_gone(value));
    let attributes: Vec<String> = names_gone.map(|(name, _)| name.to_owned()).collect();
    let (name, namespace) = (document.name(tag), document.namespace(tag));
    let is_reference = name.ends_with("Ref")
        || name.ends_with("Refs")
        || matches!(name, "incoming" | "outgoing" | "source" | "target" | "supports");
    if attributes.iter().any(|name| ESSENTIAL.contains(&&**name))
        || namespace == MODEL && is_reference && is_gone(&document.text(tag))
    {
        // A diagram needs its plane, and a data association its ends.
        let takes_parent = matches!(name, "BPMNPlane" | "sourceRef" | "targetRef");
        let parent = document.parent(tag).filter(|_| takes_parent);
        document.remove(parent.unwrap_or(tag));
    } else if namespace == MODEL || namespace == DIAGRAMS.1 {
        let refers = |name: &str| {
            name.ends_with("Ref") || matches!(name, "default" | "sourceElement" | "targetElement")
        };
        document.unset(tag, |name| refers(name) && attributes.iter().any(|gone| gone == name));
    }
}

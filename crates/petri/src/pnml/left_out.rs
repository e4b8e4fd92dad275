//! The parts of a file that a place/transition net cannot hold. Each is named in a note, and one
//! that changes what can fire also raises a doubt.

use std::collections::{BTreeSet, HashSet};

use slackline_base::{
    files::xml::XmlElement,
    units::count,
    verdict::{Cause, Doubt},
};

use super::{
    TOOL,
    labels::{label, own, text},
    pages::Contents,
};

/// The labels that are read, or that say nothing about a net.
const KNOWN: [&str; 14] = [
    "name",
    "graphics",
    "initialMarking",
    "finalMarking",
    "finalmarkings",
    "capacity",
    "inscription",
    "type",
    "arctype",
    "arcpath",
    "orientation",
    "tagged",
    "token",
    "toolspecific",
];
/// The labels that forbid no firing by themselves. Priorities count only where they differ, and
/// variables only through guards.
const PERMISSIVE: [&str; 8] = [
    "rate",
    "infiniteServer",
    "timed",
    "priority",
    "readVariable",
    "writeVariable",
    "description",
    "text",
];
/// The tools whose own elements hold only ids and hints.
const HARMLESS: [&str; 3] = [TOOL, "ProM", "nupn"];
const REMEDY: &str =
    "Model that with places and arcs, or check the net in the editor that made it.";

fn labels<'a>(contents: &'a Contents) -> impl Iterator<Item = &'a XmlElement> {
    let nodes = [&contents.places, &contents.transitions, &contents.arcs].into_iter().flatten();
    nodes.flat_map(|it| &it.0.children)
}

fn guards(contents: &Contents) -> Option<String> {
    let guards = contents.transitions.iter().filter_map(|it| it.0.attribute("guard"));
    let guards = guards.filter(|guard| !["", "true"].contains(&guard.trim())).count();
    (guards > 0).then(|| count(guards, "guard"))
}

fn further_goals(contents: &Contents) -> Option<String> {
    (contents.final_markings().count() > 1).then(|| "all final markings but the first".to_owned())
}

pub fn notes(contents: &Contents) -> Vec<String> {
    let labels = labels(contents).chain(contents.others.iter().copied());
    let unread = labels.filter_map(|label| match label.attribute("tool") {
        Some(tool) => (!HARMLESS.contains(&tool)).then(|| format!("the settings of {tool}")),
        None => (!KNOWN.contains(&&*label.name)).then(|| format!("<{}>", label.name)),
    });
    let unread: BTreeSet<String> =
        unread.chain(guards(contents)).chain(further_goals(contents)).collect();
    let (unread, unfolded) = (Vec::from_iter(unread), contents.unfolded.len());
    let notes = [
        (!unread.is_empty()).then(|| {
            format!("Transitions fire by their tokens alone. Left out: {}.", unread.join(", "))
        }),
        (unfolded > 0)
            .then(|| format!("Sub-processes are replaced by their contents ({unfolded}).")),
    ];
    notes.into_iter().flatten().collect()
}

/// What decides which of two enabled transitions goes first, in PIPE, TAPAAL and ProM.
fn precedence(transition: &XmlElement) -> [Option<&str>; 4] {
    let property = |key: &str| {
        let mut properties = transition.children_named("toolspecific").flat_map(|it| &it.children);
        properties.find(|it| it.attribute("key") == Some(key)).map(|it| it.text.trim())
    };
    [
        label(transition, "priority"),
        label(transition, "timed").filter(|timed| *timed != "false"),
        property("priority"),
        property("distributionType"),
    ]
}

/// The doubts about one `net` of the document `root`.
pub fn doubts(root: &XmlElement, net: &XmlElement, contents: &Contents) -> Vec<Doubt> {
    let is_strange = |name: &&str| !KNOWN.contains(name) && !PERMISSIVE.contains(name);
    let strange = labels(contents).map(|it| it.name.as_str()).filter(is_strange);
    let mut parts: BTreeSet<String> = strange.map(|name| format!("<{name}>")).collect();
    parts.extend(guards(contents).into_iter().chain(further_goals(contents)));

    let precedences: HashSet<_> = contents.transitions.iter().map(|it| precedence(it.0)).collect();
    if precedences.len() > 1 {
        parts.insert("the priorities or times by which some transitions go before others".into());
    }
    let mut age_limits = contents.places.iter().filter_map(|it| it.0.attribute("invariant"));
    if age_limits.any(|limit| !limit.contains("inf")) {
        parts.insert("the limits on the age of tokens".into());
    }
    let shares_nodes = root.children.iter().any(|it| it.name.starts_with("shared-"));
    if shares_nodes && root.children_named("net").count() > 1 {
        parts.insert("the places and transitions that it shares with other nets".into());
    }
    let found = parts.iter().map(|part| {
        format!("The import left out {part}, so the net may behave otherwise than in its editor.")
    });
    let saved = own(net).into_iter().flat_map(|own| own.children_named("doubt"));
    let reasons = found.chain(saved.map(|doubt| text(doubt).to_owned()));
    reasons.map(|reason| Doubt::new(Cause::LeftOut, reason, REMEDY)).collect()
}

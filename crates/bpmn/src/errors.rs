//! Ties each end that throws an error, an escalation or a cancellation to what catches it.

use std::collections::{HashMap, HashSet};

use slackline_base::{files::xml::XmlElement, items::Id, units::Share};
use slackline_workflow::{Kind, Node, Workflow};

use super::events::FileEvents;

/// The kinds of event that an end throws to the scopes around it.
pub const THROWN: [&str; 3] = ["error", "escalation", "cancel"];

/// For each scope or call and each kind of event, the boundary events that catch it, with their codes.
type Catchers<'a> = HashMap<(&'a Id, &'a str), Vec<(&'a Node, Option<&'a str>)>>;

/// Makes each such end set off the nearest boundary event that catches it, on every way by which
/// its process is called. That event then happens when it is thrown, and not by chance.
pub fn connect(workflow: &mut Workflow, elements: &HashMap<Id, &XmlElement>, events: &FileEvents) {
    let nodes = workflow.nodes.clone();
    let code = |node: &Node| events.code(elements.get(&node.id)?);
    let mut catchers = Catchers::new();
    // For each scope or call, where an event goes next if it is not caught there.
    let mut outward: HashMap<&Id, Vec<&Id>> = HashMap::new();
    for node in nodes.iter() {
        outward.entry(&node.id).or_default().extend(&node.within);
        match &node.kind {
            Kind::Call(process) => outward.entry(process).or_default().push(&node.id),
            Kind::Boundary(boundary) => {
                catchers.entry((&boundary.on, &node.style)).or_default().push((node, code(node)));
            }
            _ => {}
        }
    }
    let throws = |node: &&Node| {
        matches!(node.kind, Kind::End | Kind::Terminate) && THROWN.contains(&&*node.style)
    };
    for end in nodes.iter().filter(throws) {
        let (mut open, mut seen) = (Vec::from_iter(&end.within), HashSet::new());
        let mut caught_by = Vec::new();
        while let Some(scope) = open.pop() {
            if !seen.insert(scope) {
                continue;
            }
            let here = catchers.get(&(scope, &*end.style));
            match here.and_then(|here| best_match(end, code(end), here)) {
                Some(catcher) => caught_by.push(catcher.id.clone()),
                None => open.extend(outward.get(scope).into_iter().flatten().rev()),
            }
        }
        for catcher in &caught_by {
            if let Some(Node { kind: Kind::Boundary(boundary), placeholder, .. }) =
                workflow.nodes.get_mut(catcher)
            {
                (boundary.probability, *placeholder) = (Share(0.0), false);
            }
        }
        if let Some((first, others)) = caught_by.split_first() {
            let (kind, also_sets_off) = (Kind::Raise(first.clone()), others.to_vec());
            workflow.nodes.put(Node { kind, also_sets_off, ..end.clone() });
        }
    }
}

/// The catcher of the same code, or else one that catches all. In a drawing whose ends have no
/// codes, the names tell the catchers apart.
fn best_match<'a>(
    end: &Node,
    code: Option<&str>,
    catchers: &[(&'a Node, Option<&str>)],
) -> Option<&'a Node> {
    let fitting =
        catchers.iter().filter(|(_, own)| own.is_none() || code.is_none() || *own == code);
    let best = fitting.min_by_key(|(catcher, own)| {
        let has_same_code = code.is_some() && *own == code;
        let has_same_name = !end.name.is_empty() && catcher.name == end.name;
        (!has_same_code, !has_same_name, own.is_some())
    });
    best.map(|&(catcher, _)| catcher)
}

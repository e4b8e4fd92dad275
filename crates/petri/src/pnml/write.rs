//! Writes a net as a standard place/transition net, as far as the standard goes.
//!
//! A read arc becomes an arc each way, which every tool fires rightly, and is marked so that it comes
//! back as one. An inhibitor arc is marked in the ways of PIPE, TINA and ProM.

use std::collections::HashMap;

use emath::Pos2;
use slackline_base::{
    files::xml::{Taken, escape},
    items::Id,
};

use super::TOOL;
use crate::{Arc, ArcKind, Net};

/// What other tools may get wrong.
pub fn caveats(net: &Net) -> Vec<String> {
    let inhibits = net.arcs.iter().any(|arc| arc.kind == ArcKind::Inhibitor);
    let limits = net.places.iter().any(|place| place.capacity.is_some());
    let caveats = [
        inhibits.then_some(
            "Standard PNML has no inhibitor arcs. Check that the tool that opens it does.",
        ),
        limits.then_some(
            "Standard PNML has no capacities, so only Slackline reads them from this file.",
        ),
    ];
    caveats.into_iter().flatten().map(str::to_owned).collect()
}

/// How ProM and pm4py know a transition that stands for no activity.
const SILENT: &str = r#"<toolspecific tool="ProM" version="6.4" activity="$invisible$"/>"#;

/// In the net of a workflow, the transitions that have no name are silent.
pub fn document(net: &Net, is_workflow: bool) -> String {
    let nodes = net.places.iter().map(|it| &it.id).chain(net.transitions.iter().map(|it| &it.id));
    let mut names = Taken::default();
    // Ids that are valid go first, so that they are kept.
    let (valid, others): (Vec<&Id>, Vec<&Id>) =
        nodes.partition(|it| Taken::default().claim(it.as_str()) == it.as_str());
    let ids: HashMap<&Id, String> =
        valid.into_iter().chain(others).map(|id| (id, names.claim(id.as_str()))).collect();
    let doubts: String = net.doubts().iter().map(|it| label("doubt", &it.reason)).collect();
    let mut lines = vec![
        r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned(),
        r#"<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">"#.to_owned(),
        format!(
            r#"  <net id="{}" type="http://www.pnml.org/version-2009/grammar/ptnet">"#,
            names.claim(net.id.as_str())
        ),
        format!("    {}{}", label("name", net.label()), own(&doubts)),
        format!(r#"    <page id="{}">"#, names.claim("page")),
    ];
    let node = |tag: &str, id: &Id, name: &str, at: Option<Pos2>, more: &str| {
        let name = label("name", if name.is_empty() { id.as_str() } else { name });
        format!(r#"      <{tag} id="{}">{name}{}{more}</{tag}>"#, ids[id], graphics(at.as_slice()))
    };
    for place in net.places.iter() {
        let count = |name, count| if count > 0 { label(name, count) } else { String::new() };
        let extras =
            count("capacity", place.capacity.unwrap_or(0)) + &count("finalMarking", place.goal);
        let extras = if extras.is_empty() { extras } else { own(&extras) };
        let more = count("initialMarking", place.tokens) + &extras;
        lines.push(node("place", &place.id, &place.name, place.at, &more));
    }
    for it in net.transitions.iter() {
        let more = if is_workflow && it.name.is_empty() { SILENT } else { "" };
        lines.push(node("transition", &it.id, &it.name, it.at, more));
    }
    lines.extend(arcs(net, &ids, &mut names));
    lines.push("    </page>".to_owned());
    // ProM and pm4py look for the sink of a workflow net here. Other nets keep to the standard.
    if let [sink] = net.places.iter().filter(|place| place.goal > 0).collect::<Vec<_>>()[..] {
        let entry =
            format!(r#"<place idref="{}"><text>{}</text></place>"#, ids[&sink.id], sink.goal);
        lines.push(format!("    <finalmarkings><marking>{entry}</marking></finalmarkings>"));
    }
    lines.join("\n") + "\n  </net>\n</pnml>\n"
}

fn arcs(net: &Net, ids: &HashMap<&Id, String>, names: &mut Taken) -> Vec<String> {
    let mut needs: HashMap<[&Id; 2], usize> = HashMap::new();
    for arc in net.arcs.iter().filter(|arc| arc.kind != ArcKind::Inhibitor) {
        *needs.entry([&arc.from, &arc.to]).or_default() += 1;
    }
    let mut lines = Vec::new();
    let mut line = |arc: &Arc, [from, to]: [&Id; 2], more: String| {
        let (id, from, to) = (names.claim(arc.id.as_str()), &ids[from], &ids[to]);
        let weight = if arc.weight == 1 { String::new() } else { label("inscription", arc.weight) };
        lines.push(format!(
            r#"      <arc id="{id}" source="{from}" target="{to}">{weight}{more}</arc>"#
        ));
    };
    let typed = |kind: &str| format!(r#"<type value="{kind}"/>{}"#, label("arctype", kind));
    for arc in net.arcs.iter() {
        let (ends, bends) = ([&arc.from, &arc.to], graphics(&arc.bends));
        match arc.kind {
            ArcKind::Normal => line(arc, ends, bends),
            ArcKind::Inhibitor => line(arc, ends, bends + &typed("inhibitor")),
            // Beside another arc from its place, a loop would add to what that one needs.
            ArcKind::Read if needs[&ends] > 1 => line(arc, ends, bends + &typed("test")),
            ArcKind::Read => {
                line(arc, ends, bends + &own("<read>takes</read>"));
                line(arc, [&arc.to, &arc.from], own("<read>gives</read>"));
            }
        }
    }
    lines
}

fn label(name: &str, text: impl ToString) -> String {
    format!("<{name}><text>{}</text></{name}>", escape(&text.to_string()))
}

fn graphics(points: &[Pos2]) -> String {
    let positions: String =
        points.iter().map(|Pos2 { x, y }| format!(r#"<position x="{x}" y="{y}"/>"#)).collect();
    if points.is_empty() { positions } else { format!("<graphics>{positions}</graphics>") }
}

fn own(content: &str) -> String {
    format!(r#"<toolspecific tool="{TOOL}" version="1">{content}</toolspecific>"#)
}

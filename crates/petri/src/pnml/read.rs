//! Reads one net.

use std::{
    collections::{HashMap, HashSet},
    num::NonZero,
};

use slackline_base::{
    files::{Fault, xml::XmlElement},
    items::Id,
};

use super::{
    labels::{TokenCounter, arc_kind, coloured, label, own, text, title},
    left_out,
    pages::Contents,
    positions,
};
use crate::{Arc, ArcKind, Net, Place, Transition, diagram::place_missing};

/// How far references to references are followed.
const MAX_HOPS: usize = 100;

struct NetReader<'a> {
    contents: &'a Contents<'a>,
    net: Net,
    counter: TokenCounter<'a>,
}

/// A whole net of the document `root`, with a position for every node. Adds what it leaves out to
/// `notes`.
pub fn net(
    root: &XmlElement,
    element: &XmlElement,
    file: &str,
    notes: &mut Vec<String>,
) -> Result<Net, Fault> {
    let contents = Contents::of(element, true);
    let (mut net, arc_pages) = build(element, &contents)?;
    net.name = label(element, "name").unwrap_or(file).to_owned();
    positions::adopt(&mut net, element, &contents, &arc_pages);
    if let Some(fault) = net.fault() {
        return Err(element.fault(format_args!("{fault}. Correct it")));
    }
    if own(element).is_none() {
        infer_goal(&mut net);
    }
    place_missing(&mut net);
    net.doubts = left_out::doubts(root, element, &contents);
    notes.extend(left_out::notes(&contents));
    Ok(net)
}

/// A workflow net, which has one token in its one source, ends properly with one in its one sink.
fn infer_goal(net: &mut Net) {
    let (left, entered): (HashSet<&Id>, HashSet<&Id>) =
        net.arcs.iter().map(|it| (&it.from, &it.to)).unzip();
    let as_source = |place: &Place| (u32::from(!entered.contains(&place.id)), 0);
    let is_unstated = net.places.iter().all(|place| (place.tokens, place.goal) == as_source(place));
    let sinks: Vec<&Place> = net.places.iter().filter(|place| !left.contains(&place.id)).collect();
    let marked = net.places.iter().filter(|place| place.tokens > 0).count();
    if let ([sink], 1, true) = (&sinks[..], marked, is_unstated) {
        net.places.put(Place { goal: 1, ..(*sink).clone() });
    }
}

/// The net as its first page shows it: each sub-process is one transition.
pub fn folded(element: &XmlElement) -> Result<Net, Fault> {
    Ok(build(element, &Contents::of(element, false))?.0)
}

/// The net with no positions, and the page of each of its arcs.
fn build(element: &XmlElement, contents: &Contents) -> Result<(Net, Vec<usize>), Fault> {
    refuse_colours(element, contents)?;
    if contents.places.len() + contents.transitions.len() > Net::MAX_NODES {
        let limit = "the net is over the limit of 200,000 places and transitions. Split it";
        return Err(element.fault(limit));
    }
    let net = Net { id: element.attribute("id").unwrap_or_default().into(), ..Net::default() };
    let mut reader = NetReader { contents, net, counter: TokenCounter::default() };
    contents.places.iter().try_for_each(|&(place, page)| reader.place(place, page))?;
    contents.transitions.iter().try_for_each(|&(transition, _)| reader.transition(transition))?;
    reader.goal()?;
    let pages = reader.arcs()?;
    Ok((reader.net, pages))
}

fn refuse_colours(net: &XmlElement, contents: &Contents) -> Result<(), Fault> {
    let kind = net.attribute("type").and_then(|kind| kind.rsplit('/').next()).unwrap_or_default();
    if ["symmetricnet", "highlevelnet", "pt-hlpng"].contains(&kind) {
        return Err(coloured(net, format_args!("its type is {kind}")));
    }
    let mut labels = contents.places.iter().chain(&contents.arcs).flat_map(|it| &it.0.children);
    let sign = labels.find(|label| matches!(&*label.name, "hlinitialMarking" | "hlinscription"));
    sign.map_or(Ok(()), |label| Err(coloured(label, format_args!("it has <{}>", label.name))))
}

impl<'a> NetReader<'a> {
    fn place(&mut self, element: &'a XmlElement, page: usize) -> Result<(), Fault> {
        let id = Id::from(element.required("id")?);
        if self.contents.inner_pages.contains(&page) && self.net.places.contains(&id) {
            return Ok(());
        }
        let extras = own(element).unwrap_or(element);
        let mut number = |owner: &'a XmlElement, name: &str, what: &str| {
            label(owner, name).map_or(Ok(0), |text| self.counter.tokens(element, what, text))
        };
        let place = Place {
            tokens: number(element, "initialMarking", "marking")?,
            goal: number(extras, "finalMarking", "final marking")?,
            capacity: NonZero::new(number(extras, "capacity", "capacity")?).map(NonZero::get),
            ..Place::new(id.clone(), name(element), 0)
        };
        refuse(element, self.twin(&id).or(self.net.refuses_place(&place)))?;
        self.net.places.put(place);
        Ok(())
    }

    fn transition(&mut self, element: &XmlElement) -> Result<(), Fault> {
        let transition = Transition::new(element.required("id")?, name(element));
        refuse(element, self.twin(&transition.id).or(self.net.refuses_transition(&transition)))?;
        self.net.transitions.put(transition);
        Ok(())
    }

    fn twin(&self, id: &Id) -> Option<&'static str> {
        self.net.has_node(id).then_some("Another place or transition has that id")
    }

    /// Reads the final marking, as ProM writes it.
    fn goal(&mut self) -> Result<(), Fault> {
        let first = self.contents.final_markings().next();
        for entry in first.into_iter().flat_map(|marking| marking.children_named("place")) {
            let tokens = self.counter.tokens(entry, "final marking", text(entry))?;
            let id = entry.required("idref")?;
            let place = self.net.places.get_mut(&id.into()).ok_or_else(|| {
                entry.fault(format_args!("the final marking names no place \"{id}\". Correct it"))
            })?;
            place.goal = tokens;
        }
        Ok(())
    }

    /// Returns the page of each arc that it adds.
    fn arcs(&mut self) -> Result<Vec<usize>, Fault> {
        let references: HashMap<&str, &str> = (self.contents.references.iter())
            .map(|it| Ok((it.required("id")?, it.required("ref")?)))
            .collect::<Result<_, Fault>>()?;
        let resolve = |id: &'a str| {
            let hops = std::iter::successors(Some(id), |id| references.get(id).copied());
            Id::from(hops.take(MAX_HOPS).last().unwrap_or(id))
        };
        let mut pages = Vec::new();
        for &(element, page) in &self.contents.arcs {
            let kind = match own(element).and_then(|own| label(own, "read")) {
                Some("gives") => continue,
                Some(_) => ArcKind::Read,
                None => arc_kind(element)?,
            };
            let weight = element.attribute("weight").or(label(element, "inscription"));
            let weight = weight.filter(|text| *text != "[0,inf)");
            let weight =
                weight.map_or(Ok(1), |text| self.counter.tokens(element, "weight", text))?;
            let (from, to) =
                (resolve(element.required("source")?), resolve(element.required("target")?));
            let arc = Arc {
                id: element.attribute("id").unwrap_or_default().into(),
                bends: positions::bends(element),
                ..Arc::new(&from, &to, kind, weight)
            };
            refuse(element, self.net.refuses(&arc))?;
            self.net.arcs.add(arc);
            pages.push(page);
        }
        Ok(pages)
    }
}

fn refuse(element: &XmlElement, reason: Option<&str>) -> Result<(), Fault> {
    let fault = |reason| element.fault(format_args!("{}: {reason}. Correct it", title(element)));
    reason.map(fault).map_or(Ok(()), Err)
}

/// A node's name, unless that only repeats its id.
fn name(node: &XmlElement) -> &str {
    label(node, "name").filter(|name| Some(*name) != node.attribute("id")).unwrap_or_default()
}

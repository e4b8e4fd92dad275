//! Takes over another editor's drawing, so that it is readable with figures of our size.

use std::collections::{HashMap, HashSet};

use emath::{Pos2, Rangef, Vec2, pos2};
use slackline_base::{files::xml::XmlElement, items::Id};

use super::{labels::own, pages::Contents};
use crate::Net;

/// A drawing is enlarged until most arcs have this length, but by no more than `MAX_SCALE`.
const ARC_LENGTH: f32 = 85.0;
const MAX_SCALE: f32 = 4.0;
/// The distance between pages, and between nodes that were drawn on top of each other.
const PAGE_GAP: f32 = 100.0;
const FAN: f32 = 70.0;
/// A bend this near to an end is only that editor's way of attaching the arc.
const NEAR: f32 = 24.0;

fn point(element: &XmlElement, [x, y]: [&str; 2]) -> Option<Pos2> {
    let point = pos2(element.number(x)? as f32, element.number(y)? as f32);
    (point.to_vec2().abs().max_elem() <= 1e7).then_some(point)
}

fn graphics(element: &XmlElement) -> impl Iterator<Item = Pos2> {
    let positions = element.children_named("graphics").flat_map(|it| it.children_named("position"));
    positions.filter_map(|position| point(position, ["x", "y"]))
}

/// The points between the ends of an arc.
pub fn bends(arc: &XmlElement) -> Vec<Pos2> {
    let path = arc.children_named("arcpath");
    let path: Vec<Pos2> =
        path.filter_map(|it| point(it, ["x", "y"]).or(point(it, ["xCoord", "yCoord"]))).collect();
    if let [_, inner @ .., _] = &path[..] { inner.to_vec() } else { graphics(arc).collect() }
}

/// Gives the nodes the positions that the file has for them. `arc_pages` has the page of each arc.
pub fn adopt(net: &mut Net, element: &XmlElement, contents: &Contents, arc_pages: &[usize]) {
    // PIPE and WoPeD give a node's corner.
    let to_centre = Vec2::splat(match element.attribute("type").unwrap_or_default() {
        "P/T net" => 12.0,
        kind if kind.ends_with("ptNetb") => 20.0,
        _ => 0.0,
    });
    let mut drawn: HashMap<Id, (Pos2, usize)> = HashMap::new();
    for &(node, page) in contents.places.iter().chain(&contents.transitions) {
        let at = graphics(node).next().or_else(|| point(node, ["positionX", "positionY"]));
        if let Some((id, at)) = node.attribute("id").zip(at) {
            drawn.entry(id.into()).or_insert((at + to_centre, page));
        }
    }
    if own(element).is_some() {
        drawn.into_iter().for_each(|(id, (at, _))| put(net, &id, at));
        return;
    }
    let spots: HashSet<_> = drawn.values().map(|&(at, page)| (spot(at), page)).collect();
    if 2 * spots.len() <= drawn.len() {
        drawn.clear();
    }
    let (scale, shifts) = (scale(net, &drawn), page_shifts(&drawn, contents.pages));
    let adjust = |at: Pos2, page: usize| ((at + shifts[page] * Vec2::Y) * scale).round();
    for (arc, &page) in net.arcs.iter_mut().zip(arc_pages) {
        let end = |id: &Id| drawn.get(id).filter(|it| it.1 == page).map(|it| it.0);
        let bends = end(&arc.from).zip(end(&arc.to)).map(|ends| between(ends, &arc.bends));
        arc.bends = bends.into_iter().flatten().map(|bend| adjust(bend, page)).collect();
    }
    let ids = net.places.iter().map(|it| &it.id).chain(net.transitions.iter().map(|it| &it.id));
    let mut crowds: HashMap<[i32; 2], f32> = HashMap::new();
    for id in ids.cloned().collect::<Vec<_>>() {
        if let Some(at) = drawn.get(&id).map(|&(at, page)| adjust(at, page)) {
            let before = crowds.entry(spot(at)).and_modify(|count| *count += 1.0).or_default();
            put(net, &id, at + *before * FAN * Vec2::Y);
        }
    }
}

/// The real bends of an arc, from its tail on. Some editors list them from its tip.
fn between((tail, tip): (Pos2, Pos2), listed: &[Pos2]) -> Vec<Pos2> {
    let is_clear = |bend: &Pos2| bend.distance(tail).min(bend.distance(tip)) > NEAR;
    let mut bends: Vec<Pos2> = listed.iter().copied().filter(is_clear).collect();
    if let [first, .., last] = bends[..]
        && tail.distance(last) + tip.distance(first) < tail.distance(first) + tip.distance(last)
    {
        bends.reverse();
    }
    bends
}

fn put(net: &mut Net, id: &Id, at: Pos2) {
    if let Some(position) = net.position_mut(id) {
        *position = Some(at);
    }
}

fn spot(at: Pos2) -> [i32; 2] {
    [at.x as i32, at.y as i32]
}

/// The factor that leaves only a quarter of the arcs too short.
fn scale(net: &Net, drawn: &HashMap<Id, (Pos2, usize)>) -> f32 {
    let ends = net.arcs.iter().filter_map(|arc| drawn.get(&arc.from).zip(drawn.get(&arc.to)));
    let mut lengths: Vec<f32> = ends.map(|(from, to)| from.0.distance(to.0)).collect();
    lengths.sort_by(f32::total_cmp);
    lengths.get(lengths.len() / 4).map_or(1.0, |short| (ARC_LENGTH / short).clamp(1.0, MAX_SCALE))
}

/// By page, how far down it goes to lie below those before it.
fn page_shifts(drawn: &HashMap<Id, (Pos2, usize)>, pages: usize) -> Vec<f32> {
    let mut heights = vec![Rangef::NOTHING; pages];
    for &(at, page) in drawn.values() {
        heights[page] = Rangef::new(heights[page].min.min(at.y), heights[page].max.max(at.y));
    }
    let mut bottom = None;
    let shift = |height: Rangef| {
        if height.span() < 0.0 {
            return 0.0;
        }
        let shift = bottom.map_or(0.0, |bottom| bottom + PAGE_GAP - height.min);
        bottom = Some(height.max + shift);
        shift
    };
    heights.into_iter().map(shift).collect()
}

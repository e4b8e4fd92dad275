//! The picture of a net.
//!
//! Invariant: the figures are the places and then the transitions, and connector `i` is arc `i`.

use emath::{Pos2, Rect, Vec2, vec2};
use slackline_base::items::Id;
use slackline_view::diagram::{
    Arrow, Connector, Diagram, Figure, Shape, Tip,
    draw::{OUTER_LABEL, SMALL_SIZE},
    lay_out, text,
};

use crate::{Arc, ArcKind, Net, Place, Transition, edit::NetChange};

/// The index of the figure of a place or transition.
pub fn figure_of(net: &Net, id: &Id) -> Option<usize> {
    net.places.position(id).or_else(|| Some(net.places.len() + net.transitions.position(id)?))
}

/// The figures and connectors of a net.
pub fn diagram(net: &Net) -> Diagram {
    let arrows = net.arcs.iter().map(|arc| Arrow {
        id: arc.id.clone(),
        ends: ends(net, arc),
        tip: match arc.kind {
            ArcKind::Normal => Tip::Arrow,
            ArcKind::Read => Tip::Dot,
            ArcKind::Inhibitor => Tip::Ring,
        },
        label: if arc.weight == 1 { String::new() } else { arc.weight.to_string() },
        bends: &arc.bends,
    });
    let mut diagram = Diagram::of(figures(net)).joined(arrows);
    clear_labels(&mut diagram);
    diagram
}

/// Moves each name that an arc would cross to a side that has no arc, if there is one.
fn clear_labels(Diagram { figures, connectors, .. }: &mut Diagram) {
    const SIDES: [Vec2; 4] = [Vec2::DOWN, Vec2::UP, Vec2::RIGHT, Vec2::LEFT];
    let mut is_taken = vec![[false; 4]; figures.len()];
    for Connector { ends, points, .. } in connectors {
        for (&end, toward) in ends.iter().zip([points[1], points[points.len() - 2]]) {
            let heading = (toward - figures[end].rect.center()).normalized();
            for (is_taken, side) in is_taken[end].iter_mut().zip(SIDES) {
                *is_taken |= heading.dot(side) > 0.55;
            }
        }
    }
    for (figure, is_taken) in figures.iter_mut().zip(is_taken) {
        let free = is_taken.iter().position(|taken| !taken).filter(|&side| side > 0);
        figure.label_at = free.map(|side| {
            let width = text::width(&figure.label, SMALL_SIZE);
            let lines = (width / OUTER_LABEL.x).ceil().min(3.0);
            let label = vec2(width.min(OUTER_LABEL.x) + 8.0, lines * OUTER_LABEL.y / 3.0);
            SIDES[side] * ((figure.rect.size() + label) / 2.0 + Vec2::splat(4.0))
        });
    }
}

fn figures(net: &Net) -> Vec<Figure> {
    let place = |it: &Place| {
        let label = it.capacity.map_or(it.label(), |most| format!("{} (max {most})", it.label()));
        let shape = Shape::Place { tokens: it.tokens };
        Figure::new(it.id.clone(), "Place", shape, it.at.unwrap_or_default(), label)
    };
    let transition = |it: &Transition| {
        Figure::new(it.id.clone(), "Transition", Shape::Bar, it.at.unwrap_or_default(), it.label())
    };
    net.places.iter().map(place).chain(net.transitions.iter().map(transition)).collect()
}

fn ends(net: &Net, arc: &Arc) -> [usize; 2] {
    [&arc.from, &arc.to].map(|end| figure_of(net, end).unwrap_or(0))
}

/// The changes that lay a whole net out afresh, from left to right, starting where the tokens are.
pub fn tidy(net: &Net) -> [NetChange; 2] {
    tidy_from(net, Vec2::ZERO)
}

fn tidy_from(net: &Net, corner: Vec2) -> [NetChange; 2] {
    let figures = figures(net);
    let mut order: Vec<usize> = (0..figures.len()).collect();
    order.sort_by_key(|&it| !matches!(figures[it].shape, Shape::Place { tokens: 1.. }));
    let mut numbers = vec![0; order.len()];
    order.iter().enumerate().for_each(|(number, &figure)| numbers[figure] = number);
    // Each node needs room for the name below it. An inhibitor arc does not affect the order.
    let room = |&it: &usize| {
        vec2(text::width(&figures[it].label, SMALL_SIZE).clamp(70.0, 140.0) - 40.0, 56.0)
    };
    let edge = |arc: &Arc| match ends(net, arc).map(|end| numbers[end]) {
        [place, _] if arc.kind == ArcKind::Inhibitor => [place; 2],
        edge => edge,
    };
    let sizes: Vec<Vec2> = order.iter().map(room).collect();
    let edges: Vec<[usize; 2]> = net.arcs.iter().map(edge).collect();
    let layout = lay_out(&sizes, &edges);
    let centres =
        figures.into_iter().zip(numbers).map(|(it, n)| (it.id, layout.centres[n] + corner));
    let bends = net.arcs.iter().zip(&edges).zip(&layout.routes).map(|((arc, edge), route)| {
        let bends = match &route[..] {
            [_, inner @ .., _] => inner.to_vec(),
            _ => Vec::from_iter(elbow(edge.map(|end| layout.centres[end]))),
        };
        (arc.id.clone(), bends.into_iter().map(|bend| bend + corner).collect())
    });
    [NetChange::Move(centres.collect()), NetChange::Bend(bends.collect())]
}

/// The bend that keeps a long arc in the lower of its two rows, where the layout has left it room.
fn elbow([from, to]: [Pos2; 2]) -> Option<Pos2> {
    const SLANT: f32 = 70.0;
    let (upper, lower) = if from.y < to.y { (from, to) } else { (to, from) };
    let run = lower.x - upper.x;
    (upper.y < lower.y && run.abs() > 2.5 * SLANT)
        .then(|| Pos2::new(upper.x + SLANT.copysign(run), lower.y))
}

/// Lays out whatever has no position, below the rest.
pub fn place_missing(net: &mut Net) {
    let position = |id: &Id| match net.places.get(id) {
        Some(place) => place.at,
        None => net.transitions.get(id)?.at,
    };
    let missing = net.part(|id| position(id).is_none());
    if missing.places.is_empty() && missing.transitions.is_empty() {
        return;
    }
    let places = net.places.iter().filter_map(|place| place.at);
    let placed = places.chain(net.transitions.iter().filter_map(|it| it.at)).map(Rect::from_pos);
    let corner =
        placed.reduce(Rect::union).map_or(Pos2::ZERO, |all| all.left_bottom() + 60.0 * Vec2::Y);
    for change in tidy_from(&missing, corner.to_vec2()) {
        // What would land off the canvas stays at the origin.
        let _ = change.apply(net);
    }
}

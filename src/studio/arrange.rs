//! Lines figures up, finds room for new ones, and steps from one to the next.

use egui::{Pos2, Rect, Vec2};
use slackline_base::items::Id;
use slackline_view::diagram::Diagram;

use super::canvas::{GRID, Selection, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Left,
    Centre,
    Right,
    Top,
    Middle,
    Bottom,
    Across,
    Down,
}

impl Arrangement {
    pub const ALL: [Self; 8] = [
        Self::Left,
        Self::Centre,
        Self::Right,
        Self::Top,
        Self::Middle,
        Self::Bottom,
        Self::Across,
        Self::Down,
    ];

    /// Its label, its axis, and how far across each figure the line runs. Distributing has no line.
    fn describe(self) -> (&'static str, usize, Option<f32>) {
        match self {
            Self::Left => ("Align left", 0, Some(0.0)),
            Self::Centre => ("Align centres", 0, Some(0.5)),
            Self::Right => ("Align right", 0, Some(1.0)),
            Self::Top => ("Align top", 1, Some(0.0)),
            Self::Middle => ("Align middles", 1, Some(0.5)),
            Self::Bottom => ("Align bottom", 1, Some(1.0)),
            Self::Across => ("Distribute horizontally", 0, None),
            Self::Down => ("Distribute vertically", 1, None),
        }
    }

    pub fn label(self) -> &'static str {
        self.describe().0
    }

    pub fn least_figures(self) -> usize {
        if self.describe().2.is_some() { 2 } else { 3 }
    }

    /// The new centres of the selected figures.
    pub fn centres(self, diagram: &Diagram, selection: &Selection) -> Vec<(Id, Pos2)> {
        let (_, axis, part) = self.describe();
        let selected = diagram.figures.iter().filter(|it| selection.figures.contains(&it.id));
        let mut nodes: Vec<(&Id, Rect)> = selected.map(|it| (&it.id, it.rect)).collect();
        nodes.sort_by(|a, b| a.1.center()[axis].total_cmp(&b.1.center()[axis]));
        let all = nodes.iter().fold(Rect::NOTHING, |all, (_, rect)| all.union(*rect));
        let filled: f32 = nodes.iter().map(|(_, rect)| rect.size()[axis]).sum();
        let gap = (all.size()[axis] - filled) / (nodes.len().max(2) - 1) as f32;
        let mut next = all.min[axis];
        let place = |(id, rect): (&Id, Rect)| {
            let (size, mut centre) = (rect.size()[axis], rect.center());
            centre[axis] = size / 2.0
                + part.map_or(next, |part| all.min[axis] + part * (all.size()[axis] - size));
            next += size + gap;
            (id.clone(), centre)
        };
        nodes.into_iter().map(place).collect()
    }
}

/// The nearest figure in a direction from the selection, or the first one if nothing is selected.
pub fn nearest(diagram: &Diagram, selection: &Selection, direction: Vec2) -> Option<Id> {
    let tail =
        || Some(diagram.connectors[diagram.connector(selection.connectors.last()?)?].ends[0]);
    let Some(from) = selection.figures.last().and_then(|id| diagram.figure(id)).or_else(tail)
    else {
        return diagram.figures.first().map(|figure| figure.id.clone());
    };
    let attached = diagram.connectors.iter().filter(|it| it.ends.contains(&from));
    let neighbours: Vec<usize> = attached.flat_map(|it| it.ends).collect();
    let distances = diagram.figures.iter().enumerate().filter_map(|(index, figure)| {
        let offset = figure.rect.center() - diagram.figures[from].rect.center();
        let (ahead, aside) = (offset.dot(direction), offset.dot(direction.rot90()).abs());
        // Distance to the side counts more than distance ahead, and a connected figure counts as
        // nearer.
        let discount = if neighbours.contains(&index) { 0.4 } else { 1.0 };
        (ahead > 1.0).then_some((&figure.id, (ahead + 2.5 * aside) * discount))
    });
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id.clone())
}

/// The first connector out of the selected figure, or the one after the selected connector.
pub fn next_connector(diagram: &Diagram, selection: &Selection) -> Option<Target> {
    let current = selection.only_connector().and_then(|id| diagram.connector(id));
    let from = current
        .map(|it| diagram.connectors[it].ends[0])
        .or_else(|| diagram.figure(selection.only_figure()?))?;
    let out = || diagram.connectors.iter().enumerate().filter(|(_, it)| it.ends[0] == from);
    let (_, next) = out().find(|&(index, _)| Some(index) > current).or_else(|| out().next())?;
    Some(Target::Connector(next.id.clone()))
}

/// The first place at or below `at` where `extent`, moved there, covers no figure.
pub fn clear_below(diagram: &Diagram, extent: Rect, mut at: Pos2) -> Pos2 {
    while diagram.obstacles.touching(extent.translate(at.to_vec2()).expand(GRID)).next().is_some() {
        at.y += 12.0 * GRID;
    }
    at
}

/// A place in view where `ghost`, which is drawn around the origin, covers nothing.
pub fn free_spot(diagram: &Diagram, ghost: &Diagram, view: Rect) -> Pos2 {
    let extent = ghost.figures.iter().fold(Rect::NOTHING, |all, figure| all.union(figure.rect));
    clear_below(diagram, extent, (view.lerp_inside([0.15, 0.35]) / GRID).round() * GRID)
}

/// Where the selection is.
pub fn selected_area(diagram: &Diagram, selection: &Selection) -> Option<Rect> {
    let figures =
        diagram.figures.iter().filter(|it| selection.figures.contains(&it.id)).map(|it| it.rect);
    let connectors = diagram.connectors.iter().filter(|it| selection.connectors.contains(&it.id));
    figures.chain(connectors.map(|it| it.bounds)).reduce(Rect::union)
}

/// How far to move a copy that covers `area`: to the pointer, or else into the clear below it.
pub fn paste_offset(diagram: &Diagram, area: Rect, pointer: Option<Pos2>) -> Vec2 {
    let offset = pointer
        .map_or_else(|| clear_below(diagram, area, Pos2::ZERO).to_vec2(), |at| at - area.center());
    (offset / GRID).round() * GRID
}

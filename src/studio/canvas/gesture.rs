//! The gestures of the canvas, as a state machine. One gesture ends in at most one intent, so it is
//! one undo step, and Escape drops it.

use egui::{CursorIcon, Pos2, Rect, Vec2, vec2};
use slackline_view::diagram::{Diagram, Router, Terminal, drag_segment, straight_route};

use super::{Camera, CanvasContent, Intent, Selection, Target, snap::snap};

/// How near the pointer must be to a line or a handle, in points on screen.
const REACH: f32 = 7.0;
const SMALLEST: Vec2 = vec2(60.0, 40.0);

/// What the user is doing with the pointer. Numbers are indices into the diagram.
#[derive(Clone, Debug, Default)]
pub enum Gesture {
    #[default]
    Idle,
    Panning,
    /// The next drag draws a lasso.
    LassoReady,
    Lasso {
        from: Pos2,
        adding: bool,
    },
    Moving {
        grabbed: usize,
        from: Pos2,
    },
    Resizing {
        figure: usize,
    },
    Connecting {
        from: usize,
    },
    /// `end` is 0 for the tail and 1 for the tip.
    Reconnecting {
        connector: usize,
        end: usize,
    },
    Bending {
        connector: usize,
        segment: usize,
        from: Pos2,
    },
    /// Carrying something new, drawn around the origin.
    Placing {
        ghost: Box<Diagram>,
        splices: bool,
    },
}

/// What the pointer is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grab {
    Nothing,
    Figure(usize),
    Corner(usize),
    /// A connector that cannot be bent.
    Connector(usize),
    End {
        connector: usize,
        end: usize,
    },
    Segment {
        connector: usize,
        segment: usize,
    },
}

/// What a gesture would do if it ended now, and how that looks.
#[derive(Debug, Default)]
pub struct GesturePreview {
    pub intent: Option<Intent>,
    /// Why it would do nothing.
    pub refusal: Option<&'static str>,
    /// How far the selected figures are drawn from their places.
    pub shift: Option<Vec2>,
    /// The rectangle of a lasso, or of a figure that is being resized.
    pub area: Option<Rect>,
    /// A connector in the making, and the one that it replaces.
    pub route: Option<(Vec<Pos2>, Option<usize>)>,
    pub ghost: Option<(Box<Diagram>, Vec2)>,
    pub guides: Vec<[Pos2; 2]>,
    /// The figure or connector that would take the drop.
    pub figure: Option<usize>,
    pub connector: Option<usize>,
}

impl Grab {
    pub fn at(
        point: Pos2,
        CanvasContent { diagram, selection, .. }: CanvasContent,
        camera: &Camera,
    ) -> Self {
        let reach = (REACH / camera.zoom()).min(30.0);
        let near = |handle: Pos2| !diagram.is_rigid && handle.distance(point) <= 1.3 * reach;
        if let Some(connector) = selection.only_connector().and_then(|id| diagram.connector(id)) {
            let points = &diagram.connectors[connector].points;
            if let Some(end) = [points[0], points[points.len() - 1]].into_iter().position(near) {
                return Self::End { connector, end };
            }
        }
        let selected = selection.only_figure().and_then(|id| diagram.figure(id));
        let corner = selected.filter(|&it| {
            diagram.figures[it].shape.holds_label() && near(diagram.figures[it].rect.max)
        });
        let segment = |connector: usize| {
            let (segment, _) = diagram.connectors[connector].nearest_segment(point);
            if diagram.is_rigid {
                Self::Connector(connector)
            } else {
                Self::Segment { connector, segment }
            }
        };
        (corner.map(Self::Corner))
            .or_else(|| diagram.figure_at(point, 0.0).map(Self::Figure))
            .or_else(|| diagram.connector_at(point, reach).map(segment))
            .unwrap_or(Self::Nothing)
    }

    pub fn figure(self) -> Option<usize> {
        if let Self::Figure(figure) = self { Some(figure) } else { None }
    }

    pub fn target(self, diagram: &Diagram) -> Option<Target> {
        match self {
            Self::Nothing => None,
            Self::Figure(figure) | Self::Corner(figure) => {
                Some(Target::Figure(diagram.figures[figure].id.clone()))
            }
            Self::Connector(connector)
            | Self::End { connector, .. }
            | Self::Segment { connector, .. } => {
                Some(Target::Connector(diagram.connectors[connector].id.clone()))
            }
        }
    }
}

impl Gesture {
    /// Whether it follows the pointer with no button held, and ends only over the canvas.
    pub(super) fn is_carried(&self) -> bool {
        matches!(self, Self::Connecting { .. } | Self::Placing { .. } | Self::LassoReady)
    }

    /// The gesture that a drag starts. What it grabs becomes the selection, unless it is part of it.
    pub(super) fn press(
        self,
        grab: Grab,
        from: Pos2,
        adding: bool,
        content: CanvasContent,
        intents: &mut Vec<Intent>,
    ) -> Self {
        let next = match (self, grab) {
            (Self::LassoReady, _) => return Self::Lasso { from, adding },
            (carried, _) if carried.is_carried() => return carried,
            (_, Grab::Nothing) if adding => Self::Lasso { from, adding },
            (_, Grab::Nothing | Grab::Connector(_)) => Self::Panning,
            (_, Grab::Figure(grabbed)) => Self::Moving { grabbed, from },
            (_, Grab::Corner(figure)) => Self::Resizing { figure },
            (_, Grab::End { connector, end }) => Self::Reconnecting { connector, end },
            (_, Grab::Segment { connector, segment }) => Self::Bending { connector, segment, from },
        };
        let unselected =
            grab.target(content.diagram).filter(|target| !content.selection.contains(target));
        intents.extend(unselected.map(|target| Intent::Select(target.into())));
        next
    }

    pub(super) fn preview(
        &self,
        pointer: Option<Pos2>,
        content: CanvasContent,
        camera: &Camera,
    ) -> GesturePreview {
        let CanvasContent { diagram, selection, .. } = content;
        let keyboard_target = selection.only_figure().and_then(|id| diagram.figure(id));
        match (self, pointer) {
            (&Self::Connecting { from }, _) if keyboard_target.is_some_and(|to| to != from) => {
                connection([Some(from), keyboard_target], Pos2::ZERO, None, content)
            }
            (&Self::Connecting { from }, Some(at)) => {
                let to = diagram.figure_at(at, 4.0).filter(|&to| to != from);
                connection([Some(from), to], at, None, content)
            }
            (&Self::Reconnecting { connector, end }, Some(at)) => {
                let mut ends = diagram.connectors[connector].ends.map(Some);
                ends[end] = diagram.figure_at(at, 4.0);
                connection(ends, at, Some(connector), content)
            }
            (&Self::Lasso { from, adding }, Some(at)) => {
                lasso(Rect::from_two_pos(from, at), adding, content)
            }
            (&Self::Moving { grabbed, from }, Some(at)) => {
                moving(grabbed, at - from, content, camera)
            }
            (&Self::Resizing { figure }, Some(at)) => {
                let figure = &diagram.figures[figure];
                let size = ((at - figure.rect.min) / super::GRID).round() * super::GRID;
                let rect = Rect::from_min_size(figure.rect.min, size.max(SMALLEST));
                let intent = Some(Intent::Resize(figure.id.clone(), rect));
                GesturePreview { intent, area: Some(rect), ..Default::default() }
            }
            (&Self::Bending { connector: index, segment, from }, Some(at)) => {
                let connector = &diagram.connectors[index];
                let (through, _) =
                    snap(at, content, camera, |figure| connector.ends.contains(&figure));
                let ends = connector.ends.map(|it| diagram.figures[it].terminal());
                let route = if diagram.straight {
                    let reach = REACH / camera.zoom();
                    straight_route(ends, &diagram.drag_bend(index, [from, through], reach))
                } else {
                    drag_segment(&connector.points, segment, through, ends)
                };
                let intent = Some(Intent::Route(connector.id.clone(), route.clone()));
                GesturePreview { intent, route: Some((route, Some(index))), ..Default::default() }
            }
            (Self::Placing { ghost, splices }, Some(at)) => {
                let (at, mut preview) = landing(at, *splices, content, camera, |_| true);
                let into = preview.connector.map(|it| diagram.connectors[it].id.clone());
                preview.intent = Some(Intent::Place { at, into });
                GesturePreview { ghost: Some((ghost.clone(), at.to_vec2())), ..preview }
            }
            _ => GesturePreview::default(),
        }
    }

    pub(super) fn hint(&self, grab: Option<Grab>) -> &'static str {
        match (self, grab) {
            (Self::Placing { splices: false, .. }, _) => "Click to place it. Escape cancels",
            (Self::Placing { .. }, _) => {
                "Click to place it, or drop it on a flow to insert it. Escape cancels"
            }
            (Self::Connecting { .. }, _) => {
                "Click the node to connect to, or reach it with Alt+arrows and press Enter. Escape cancels"
            }
            (Self::Reconnecting { .. }, _) => "Drop the end on a node. Escape cancels",
            (Self::LassoReady | Self::Lasso { .. }, _) => "Drag around the nodes to select",
            (Self::Moving { .. } | Self::Resizing { .. } | Self::Bending { .. }, _) => {
                "Release to keep it. Escape cancels"
            }
            (_, Some(Grab::Figure(_))) => {
                "Click to select, drag to move, double-click to rename. Shift+click adds to the selection"
            }
            (_, Some(Grab::Connector(_))) => "Click to select",
            (_, Some(Grab::Corner(_))) => "Drag to resize",
            (_, Some(Grab::End { .. })) => "Drag to reconnect this end",
            (_, Some(Grab::Segment { .. })) => {
                "Click to select, drag to bend, double-click to label"
            }
            _ => "Drag to pan, Shift+drag to select, Ctrl+scroll to zoom. Right-click for more",
        }
    }

    pub(super) fn cursor(
        &self,
        grab: Option<Grab>,
        preview: &GesturePreview,
    ) -> Option<CursorIcon> {
        Some(match (self, grab?) {
            _ if preview.refusal.is_some() => CursorIcon::NotAllowed,
            (Self::Panning | Self::Moving { .. }, _) => CursorIcon::Grabbing,
            (Self::Resizing { .. }, _) | (Self::Idle, Grab::Corner(_)) => CursorIcon::ResizeNwSe,
            (Self::Idle, Grab::Nothing | Grab::Connector(_)) => return None,
            (Self::Idle | Self::Bending { .. }, _) => CursorIcon::Move,
            _ => CursorIcon::Crosshair,
        })
    }
}

/// A new or moved connector. An end without a figure is at the pointer.
fn connection(
    ends: [Option<usize>; 2],
    pointer: Pos2,
    moved: Option<usize>,
    content: CanvasContent,
) -> GesturePreview {
    let CanvasContent { diagram, rules, .. } = content;
    let [from, to] =
        ends.map(|end| end.map_or(Terminal::point(pointer), |it| diagram.figures[it].terminal()));
    let [Some(tail), Some(tip)] = ends else {
        let line = vec![from.rect.clamp(pointer), to.rect.clamp(pointer)];
        return GesturePreview { route: Some((line, moved)), ..Default::default() };
    };
    let before = moved.map(|connector| &diagram.connectors[connector]);
    let unchanged = before.is_some_and(|connector| connector.ends == [tail, tip]);
    let refusal = rules.refuse_connection(tail, tip).filter(|_| !unchanged);
    let ids = [tail, tip].map(|figure| diagram.figures[figure].id.clone());
    let intent = before.map_or(Intent::Connect(ids.clone()), |connector| {
        Intent::Reconnect(connector.id.clone(), ids)
    });
    let route = if diagram.straight {
        straight_route([from, to], &[])
    } else {
        Router::new(&diagram.obstacles).route(from, to)
    };
    let moves_tail = before.is_some_and(|connector| connector.ends[0] != tail);
    GesturePreview {
        intent: (refusal.is_none() && !unchanged).then_some(intent),
        refusal,
        route: Some((route, moved)),
        figure: Some(if moves_tail { tail } else { tip }),
        ..Default::default()
    }
}

fn lasso(area: Rect, adding: bool, content: CanvasContent) -> GesturePreview {
    let CanvasContent { diagram, selection, .. } = content;
    let mut caught: Vec<usize> = diagram.obstacles.touching(area).collect();
    caught.retain(|&figure| area.contains(diagram.figures[figure].rect.center()));
    caught.extend(
        diagram.containers.iter().filter(|&&it| area.contains_rect(diagram.figures[it].rect)),
    );
    caught.sort_unstable();
    let mut selection = if adding { selection.clone() } else { Selection::default() };
    selection.figures.extend(caught.into_iter().map(|figure| diagram.figures[figure].id.clone()));
    GesturePreview {
        intent: Some(Intent::Select(selection)),
        area: Some(area),
        ..Default::default()
    }
}

fn moving(grabbed: usize, by: Vec2, content: CanvasContent, camera: &Camera) -> GesturePreview {
    let CanvasContent { diagram, selection, rules, .. } = content;
    let start = diagram.figures[grabbed].rect.center();
    let splices = selection.figures.len() == 1 && rules.can_splice(grabbed);
    let stays = |figure: usize| {
        figure != grabbed && !selection.figures.contains(&diagram.figures[figure].id)
    };
    let (at, preview) = landing(start + by, splices, content, camera, stays);
    let into = preview.connector.map(|connector| diagram.connectors[connector].id.clone());
    let by = at - start;
    GesturePreview { intent: Some(Intent::Move { by, into }), shift: Some(by), ..preview }
}

/// Where a figure lands: on the connector that it would be spliced into, or else snapped.
fn landing(
    at: Pos2,
    splices: bool,
    content: CanvasContent,
    camera: &Camera,
    guides: impl Fn(usize) -> bool,
) -> (Pos2, GesturePreview) {
    let connector = if splices { content.diagram.connector_at(at, 20.0) } else { None };
    let (mut snapped, mut guides) = snap(at, content, camera, guides);
    if let Some(line) = connector.map(|it| &content.diagram.connectors[it]) {
        let (segment, _) = line.nearest_segment(at);
        snapped = Rect::from_points(&line.points[segment..segment + 2]).clamp(snapped);
        guides.clear();
    }
    (snapped, GesturePreview { connector, guides, ..Default::default() })
}

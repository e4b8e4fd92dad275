//! Paints what is in view, with less detail the further out the camera is.

use std::borrow::Cow;

use egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, pos2, vec2,
};
use slackline_view::diagram::{
    Connector, Overlay, Palette, Router, Terminal, draw_connector, draw_figure, straight_route,
};

use super::{Camera, CanvasContent, ScreenPen, gesture::GesturePreview};

/// Below this zoom, or above this many figures in view, everything is a plain rectangle.
const DETAIL_ZOOM: f32 = 0.2;
const DETAIL_FIGURES: usize = 500;
/// How far a label may reach beyond its figure or connector.
const OVERHANG: f32 = 80.0;
/// The longest chain of owners that is followed. In a faulty model they may form a circle.
const MAX_OWNERS: usize = 128;

/// What is in view, where it is drawn this area.
struct Visible<'a> {
    /// Each with how far it is moved, and whether it is selected.
    figures: Vec<(usize, Vec2, bool)>,
    containers: Vec<(usize, Vec2, bool)>,
    connectors: Vec<(usize, Cow<'a, [Pos2]>)>,
}

pub fn all(
    painter: &Painter,
    camera: &Camera,
    content: CanvasContent,
    preview: &GesturePreview,
    pointer: Option<Pos2>,
) {
    let CanvasContent { diagram, overlay, palette, .. } = content;
    painter.rect_filled(camera.screen(), 0.0, palette.canvas);
    if content.grid {
        grid(painter, camera, palette);
    }
    let visible = visible(camera, content, preview);
    if camera.zoom() < DETAIL_ZOOM || visible.figures.len() > DETAIL_FIGURES {
        painter.add(outline(camera, content, &visible));
    } else {
        let mut pen = ScreenPen::new(painter, camera);
        let figure = |&(index, shift, selected): &(usize, Vec2, bool)| {
            let figure = &diagram.figures[index];
            let mut pen = ScreenPen { shift, ..ScreenPen::new(painter, camera) };
            draw_figure(&mut pen, palette, figure, overlay.figure(index));
            if selected {
                let rect = camera.rect_to_screen(figure.rect.translate(shift));
                halo(painter, rect, palette.accent.into());
            }
        };
        visible.containers.iter().for_each(figure);
        for (index, points) in &visible.connectors {
            let connector = &diagram.connectors[*index];
            if preview.connector == Some(*index)
                || content.selection.connectors.contains(&connector.id)
            {
                let glow = Color32::from(palette.accent).gamma_multiply(0.35);
                painter.line(on_screen(camera, points), Stroke::new(9.0, glow));
            }
            draw_connector(&mut pen, palette, points, Some(connector), overlay.connector(*index));
        }
        visible.figures.iter().for_each(figure);
        if preview.shift.is_none() && preview.route.is_none() && !diagram.is_rigid {
            handles(painter, camera, content);
        }
    }
    gesture(painter, camera, content, preview, pointer);
}

fn visible<'a>(
    camera: &Camera,
    CanvasContent { diagram, selection, .. }: CanvasContent<'a>,
    preview: &GesturePreview,
) -> Visible<'a> {
    let view = camera.view().expand(OVERHANG);
    let selected: Vec<bool> = match selection.figures.len() {
        0 => vec![false; diagram.figures.len()],
        all if all == diagram.figures.len() => vec![true; all],
        _ => diagram.figures.iter().map(|figure| selection.figures.contains(&figure.id)).collect(),
    };
    let with_owners = |figure: usize| {
        std::iter::successors(Some(figure), |&it| diagram.figures[it].owner).take(MAX_OWNERS)
    };
    let shift = |figure: usize| {
        preview.shift.filter(|_| with_owners(figure).any(|it| selected[it])).unwrap_or_default()
    };
    let in_view = |it: usize| {
        let by = shift(it);
        view.intersects(diagram.figures[it].rect.translate(by)).then_some((it, by, selected[it]))
    };
    let containers = diagram.containers.iter().copied().filter_map(in_view).collect();
    let mut figures: Vec<_> = (0..diagram.figures.len())
        .filter(|&it| !diagram.figures[it].shape.is_container())
        .filter_map(in_view)
        .collect();
    figures.sort_by_key(|&(figure, shift, _)| (shift != Vec2::ZERO, diagram.depth(figure)));

    let replaced = preview.route.as_ref().and_then(|(_, replaced)| *replaced);
    let route = |(index, connector): (usize, &'a Connector)| {
        let points = match connector.ends.map(shift) {
            [from, to] if from != to => {
                let moved = |end: usize| Terminal {
                    rect: diagram.figures[end].rect.translate(shift(end)),
                    ..diagram.figures[end].terminal()
                };
                let [from, to] = connector.ends.map(moved);
                Cow::Owned(if diagram.straight {
                    straight_route([from, to], connector.bends())
                } else {
                    Router::sketch(from, to)
                })
            }
            [by, _]
                if replaced == Some(index) || !view.intersects(connector.bounds.translate(by)) =>
            {
                return None;
            }
            [by, _] if by == Vec2::ZERO => Cow::Borrowed(&connector.points[..]),
            [by, _] => connector.points.iter().map(|&point| point + by).collect(),
        };
        Some((index, points))
    };
    let connectors = diagram.connectors.iter().enumerate().filter_map(route).collect();
    Visible { figures, containers, connectors }
}

/// Everything as one mesh of rectangles, which takes no tessellation.
fn outline(
    camera: &Camera,
    CanvasContent { diagram, overlay, palette, .. }: CanvasContent,
    visible: &Visible,
) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.reserve_vertices(4 * (visible.figures.len() + 2 * visible.connectors.len()));
    mesh.reserve_triangles(2 * (visible.figures.len() + 2 * visible.connectors.len()));
    for &(index, shift, _) in &visible.containers {
        let rect = camera.rect_to_screen(diagram.figures[index].rect.translate(shift));
        mesh.add_colored_rect(rect, Color32::from(palette.faint).gamma_multiply(0.4));
    }
    for (index, points) in &visible.connectors {
        let marks = overlay.connector(*index);
        let line = palette.line(marks.critical, marks.tone);
        let segments = points.array_windows().map(|ends| ends.map(|end| camera.to_screen(end)));
        for ends in segments.filter(|[from, to]| from.distance_sq(*to) >= 1.0) {
            add_line(&mut mesh, ends, (line.0 / 1.5).round(), line.1.into());
        }
    }
    for &(index, shift, selected) in &visible.figures {
        let rect = camera.rect_to_screen(diagram.figures[index].rect.translate(shift));
        let colour = if selected { palette.accent.into() } else { tint(overlay, palette, index) };
        mesh.add_colored_rect(rect.expand(0.5), colour);
    }
    mesh
}

fn add_line(mesh: &mut Mesh, [from, to]: [Pos2; 2], width: f32, colour: Color32) {
    let (first, side) =
        (mesh.vertices.len() as u32, (to - from).normalized().rot90() * width / 2.0);
    for corner in [from - side, from + side, to - side, to + side] {
        mesh.colored_vertex(corner, colour);
    }
    mesh.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner));
}

/// The one colour that stands for a figure when it is tiny.
fn tint(overlay: &Overlay, palette: &Palette, figure: usize) -> Color32 {
    let marks = overlay.figure(figure);
    let plain = palette.line(marks.critical, marks.tone).1.toward(palette.warning, marks.heat);
    marks.problem.map_or(plain, |severity| palette.problem(severity)).into()
}

fn grid(painter: &Painter, camera: &Camera, palette: &Palette) {
    // Dots keep at least 24 points apart, however far out the camera is.
    let finest = 2.0 * super::GRID;
    let step = finest * (24.0 / (finest * camera.zoom())).log2().ceil().max(0.0).exp2();
    let view = camera.view();
    let (first, count) = ((view.min.to_vec2() / step).ceil() * step, (view.size() / step).ceil());
    let mut mesh = Mesh::default();
    for row in 0..count.y as u32 {
        for column in 0..count.x as u32 {
            let dot = camera.to_screen(pos2(column as f32, row as f32) * step + first).round();
            mesh.add_colored_rect(Rect::from_min_size(dot, Vec2::splat(1.5)), palette.faint.into());
        }
    }
    painter.add(mesh);
}

fn on_screen(camera: &Camera, points: &[Pos2]) -> Vec<Pos2> {
    points.iter().map(|&point| camera.to_screen(point)).collect()
}

fn halo(painter: &Painter, rect: Rect, colour: Color32) {
    painter.rect_stroke(rect.expand(5.0), 6.0, Stroke::new(2.0, colour), StrokeKind::Middle);
}

/// What can be dragged on the one thing that is selected.
fn handles(
    painter: &Painter,
    camera: &Camera,
    CanvasContent { diagram, selection, palette, .. }: CanvasContent,
) {
    let rim = Stroke::new(1.5, palette.accent);
    let square = |at: Pos2| {
        let rect = Rect::from_center_size(at, Vec2::splat(7.0));
        painter.rect(rect, 1.5, palette.surface, rim, StrokeKind::Middle)
    };
    if let Some(connector) = selection.only_connector().and_then(|id| diagram.connector(id)) {
        let points = on_screen(camera, &diagram.connectors[connector].points);
        for ends in points.windows(2).filter(|ends| ends[0].distance(ends[1]) > 24.0) {
            square(ends[0].lerp(ends[1], 0.5));
        }
        let step = if diagram.straight { 1 } else { points.len() - 1 };
        for &point in points.iter().step_by(step) {
            painter.circle(point, 4.0, palette.surface, rim);
        }
    }
    let figure =
        selection.only_figure().and_then(|id| diagram.figure(id)).map(|it| &diagram.figures[it]);
    if let Some(figure) = figure.filter(|figure| figure.shape.holds_label()) {
        square(camera.to_screen(figure.rect.max) + Vec2::splat(3.0));
    }
}

fn gesture(
    painter: &Painter,
    camera: &Camera,
    CanvasContent { diagram, palette, .. }: CanvasContent,
    preview: &GesturePreview,
    pointer: Option<Pos2>,
) {
    let colour = if preview.refusal.is_some() { palette.bad } else { palette.accent };
    for guide in &preview.guides {
        let stroke = Stroke::new(1.0, palette.warning);
        painter.extend(Shape::dashed_line(&on_screen(camera, guide), stroke, 5.0, 4.0));
    }
    if let Some(area) = preview.area {
        let fill = Color32::from(palette.accent).gamma_multiply(0.1);
        let stroke = Stroke::new(1.0, palette.accent);
        painter.rect(camera.rect_to_screen(area), 2.0, fill, stroke, StrokeKind::Middle);
    }
    if let Some(figure) = preview.figure {
        halo(painter, camera.rect_to_screen(diagram.figures[figure].rect), colour.into());
    }
    if let Some((route, _)) = &preview.route {
        let mut pen = ScreenPen::new(painter, camera);
        let palette = Palette { line: colour, ..*palette };
        draw_connector(&mut pen, &palette, route, None, &Default::default());
    }
    if let Some((ghost, shift)) = &preview.ghost {
        let mut faded = painter.clone();
        faded.multiply_opacity(0.75);
        let mut pen = ScreenPen { shift: *shift, ..ScreenPen::new(&faded, camera) };
        ghost.draw(&mut pen, palette, &Overlay::default());
    }
    if let Some((reason, pointer)) = preview.refusal.zip(pointer) {
        let font = FontId::proportional(13.0);
        let words = painter.layout_no_wrap(reason.to_owned(), font, palette.canvas.into());
        let at = Align2::LEFT_TOP.anchor_size(pointer + vec2(18.0, 20.0), words.size());
        let at = at.translate((camera.screen().max - Vec2::splat(8.0) - at.max).min(Vec2::ZERO));
        painter.rect_filled(at.expand(5.0), 5.0, palette.bad);
        painter.galley(at.min, words, Color32::PLACEHOLDER);
    }
}

impl Camera {
    /// Paints a token that has come a `part` of the way along a path of the diagram.
    pub fn paint_token(&self, painter: &Painter, path: &[Pos2], part: f32, palette: &Palette) {
        let segments = || path.array_windows().map(|&[from, to]| (from, to, from.distance(to)));
        let mut left = part * segments().map(|it| it.2).sum::<f32>();
        let at = segments().find_map(|(from, to, length)| {
            left -= length;
            (left <= 0.0 && length > 0.0).then(|| to.lerp(from, -left / length))
        });
        if let Some(at) = at {
            let (radius, rim) = ((6.0 * self.zoom()).max(3.0), Stroke::new(1.5, palette.canvas));
            painter.circle(self.to_screen(at), radius, palette.accent, rim);
        }
    }
}

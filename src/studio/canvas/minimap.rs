//! All of the diagram in a corner, while not all of it is in view. Pressing it goes there.

use std::sync::Arc;

use egui::{Align2, Mesh, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, emath::RectTransform, vec2};
use slackline_view::diagram::Rgb;

use super::{Camera, Content};

const SIZE: Vec2 = vec2(170.0, 90.0);

#[derive(Default)]
pub struct Minimap {
    bounds: Option<Rect>,
    /// The figures as last drawn, with where and in what colour.
    picture: Option<(Rect, Rgb, Arc<Mesh>)>,
}

impl Minimap {
    pub fn show(
        &mut self,
        ui: &Ui,
        camera: &mut Camera,
        Content { diagram, palette, .. }: Content,
    ) {
        let bounds = *self.bounds.get_or_insert_with(|| diagram.bounds());
        if diagram.figures.is_empty() || camera.view().contains_rect(bounds) {
            return;
        }
        let size = vec2(SIZE.x, (SIZE.x / bounds.aspect_ratio() + 16.0).clamp(28.0, SIZE.y));
        let frame = Align2::RIGHT_BOTTOM.align_size_within_rect(size, camera.screen().shrink(8.0));
        let scale = (frame.shrink(6.0).size() / bounds.size()).min_elem();
        let map = RectTransform::from_to(
            bounds,
            Rect::from_center_size(frame.center(), bounds.size() * scale),
        );
        let response =
            ui.interact(frame, ui.scope_id().with("minimap"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Minimap"));
        if let Some(pointer) = response.interact_pointer_pos() {
            camera.look_at(bounds.clamp(map.inverse() * pointer));
        }

        self.picture.take_if(|(place, colour, _)| (*place, *colour) != (frame, palette.line));
        let (.., picture) = self.picture.get_or_insert_with(|| {
            let (mut mesh, mut drawn) = (Mesh::default(), std::collections::HashSet::new());
            let rects = diagram
                .figures
                .iter()
                .filter(|figure| !figure.shape.is_container())
                .map(|figure| map.transform_rect(figure.rect).expand(0.5));
            for rect in rects.filter(|rect| drawn.insert([rect.min.x as i32, rect.min.y as i32])) {
                mesh.add_colored_rect(rect, palette.line.into());
            }
            (frame, palette.line, Arc::new(mesh))
        });
        let painter = ui.painter_at(frame);
        painter.rect(
            frame,
            6.0,
            palette.panel,
            Stroke::new(1.0, palette.faint),
            StrokeKind::Inside,
        );
        painter.add(Arc::clone(picture));
        painter.rect_stroke(
            map.transform_rect(camera.view()).intersect(frame.shrink(3.0)),
            2.0,
            Stroke::new(1.5, palette.accent),
            StrokeKind::Outside,
        );
    }
}

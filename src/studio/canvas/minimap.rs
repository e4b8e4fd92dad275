//! A small picture of the whole diagram, shown while part of it is out of view. Pressing it moves
//! the view there.

use std::sync::Arc;

use egui::{Align2, Mesh, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, emath::RectTransform, vec2};
use slackline_view::diagram::Rgb;

use super::{Camera, CanvasContent};

const SIZE: Vec2 = vec2(170.0, 90.0);

#[derive(Default)]
pub struct Minimap {
    bounds: Option<Rect>,
    /// The figures as last drawn, with where and in what colour.
    picture: Option<(Rect, Rgb, Arc<Mesh>)>,
}

impl Minimap {
    pub fn show(&mut self, ui: &Ui, camera: &mut Camera, content: CanvasContent) {
        let CanvasContent { diagram, palette, .. } = content;
        let bounds = *self.bounds.get_or_insert_with(|| diagram.bounds());
        if diagram.figures.is_empty() || camera.view().contains_rect(bounds) {
            return;
        }
        let size = vec2(SIZE.x, (SIZE.x / bounds.aspect_ratio() + 16.0).clamp(28.0, SIZE.y));
        let area = Align2::RIGHT_BOTTOM.align_size_within_rect(size, camera.screen().shrink(8.0));
        let scale = (area.shrink(6.0).size() / bounds.size()).min_elem();
        let scaled = Rect::from_center_size(area.center(), bounds.size() * scale);
        let map = RectTransform::from_to(bounds, scaled);
        let response = ui.interact(area, ui.scope_id().with("minimap"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Minimap"));
        if let Some(pointer) = response.interact_pointer_pos() {
            camera.look_at(bounds.clamp(map.inverse() * pointer));
        }

        self.picture.take_if(|(place, colour, _)| (*place, *colour) != (area, palette.line));
        let (.., picture) = self.picture.get_or_insert_with(|| {
            let (mut mesh, mut drawn) = (Mesh::default(), std::collections::HashSet::new());
            let solid = diagram.figures.iter().filter(|figure| !figure.shape.is_container());
            let rects = solid.map(|figure| map.transform_rect(figure.rect).expand(0.5));
            for rect in rects.filter(|rect| drawn.insert([rect.min.x as i32, rect.min.y as i32])) {
                mesh.add_colored_rect(rect, palette.line.into());
            }
            (area, palette.line, Arc::new(mesh))
        });
        let painter = ui.painter_at(area);
        painter.rect(area, 6.0, palette.panel, Stroke::new(1.0, palette.faint), StrokeKind::Inside);
        painter.add(Arc::clone(picture));
        let view = map.transform_rect(camera.view()).intersect(area.shrink(3.0));
        painter.rect_stroke(view, 2.0, Stroke::new(1.5, palette.accent), StrokeKind::Outside);
    }
}

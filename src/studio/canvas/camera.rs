//! Which part of the diagram is on screen, and how large.

use egui::{PointerButton, Pos2, Rangef, Rect, Response, Ui, Vec2};
use slackline_view::diagram::Diagram;

const ZOOMS: Rangef = Rangef { min: 0.0005, max: 4.0 };
/// The space kept free around what is fitted or revealed, in points on screen.
const MARGIN: f32 = 18.0;
/// The least zoom at which a name is comfortable to read.
const READABLE: f32 = 0.6;
/// The zoom below which no name is shown.
const NAMELESS: f32 = 0.24;
/// A diagram of more figures than this opens whole, even if no names can be read.
const FEW_FIGURES: usize = 60;

#[derive(Clone, Debug)]
pub struct Camera {
    /// The point of the diagram in the middle of the screen.
    centre: Pos2,
    zoom: f32,
    screen: Rect,
    framing: Framing,
}

/// What it keeps in view as the diagram and the screen change.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Framing {
    /// All of the diagram or, if a small one would then show no names, its beginning.
    Opening,
    Whole,
    /// Whatever the user left it on.
    Held,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            centre: Pos2::ZERO,
            zoom: 1.0,
            screen: Rect::from_min_size(Pos2::ZERO, Vec2::splat(600.0)),
            framing: Framing::Opening,
        }
    }
}

impl Camera {
    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    pub fn screen(&self) -> Rect {
        self.screen
    }

    pub fn to_screen(&self, point: Pos2) -> Pos2 {
        self.screen.center() + (point - self.centre) * self.zoom
    }

    pub fn rect_to_screen(&self, rect: Rect) -> Rect {
        Rect::from_min_max(self.to_screen(rect.min), self.to_screen(rect.max))
    }

    pub fn to_world(&self, point: Pos2) -> Pos2 {
        self.centre + (point - self.screen.center()) / self.zoom
    }

    /// The part of the diagram that is on screen.
    pub fn view(&self) -> Rect {
        Rect::from_center_size(self.centre, self.screen.size() / self.zoom)
    }

    /// Adapts to the room that the canvas has, and fits the diagram unless the user has moved it.
    pub(super) fn fill_screen(&mut self, screen: Rect, diagram: &Diagram) {
        // When a panel moves, the diagram stays where it is on screen.
        self.centre += (screen.center() - self.screen.center()) / self.zoom;
        self.screen = screen;
        if self.framing == Framing::Held {
            return;
        }
        let (bounds, room) = (diagram.bounds(), screen.size() - Vec2::splat(2.0 * MARGIN));
        self.zoom = ZOOMS.clamp((room / bounds.size()).min_elem().min(1.0));
        self.centre = bounds.center();
        let is_small = diagram.figures.len() <= FEW_FIGURES;
        if self.framing == Framing::Opening && is_small && self.zoom < NAMELESS {
            self.zoom = READABLE;
            self.centre = self.centre.min(bounds.min + room / READABLE / 2.0);
        }
    }

    pub fn fit(&mut self) {
        self.framing = Framing::Whole;
    }

    /// Stays as it is from now on, whatever is added to the diagram.
    pub fn hold(&mut self) {
        self.framing = Framing::Held;
    }

    pub fn look_at(&mut self, point: Pos2) {
        self.hold();
        self.centre = point;
    }

    /// Moves the diagram by a distance on screen.
    pub fn pan(&mut self, by: Vec2) {
        self.look_at(self.centre - by / self.zoom);
    }

    /// Zooms so that what is at `anchor` on screen stays there.
    pub fn zoom_by(&mut self, factor: f32, anchor: Pos2) {
        let fixed = self.to_world(anchor);
        self.zoom = ZOOMS.clamp(self.zoom * factor);
        self.look_at(self.centre + (fixed - self.to_world(anchor)));
    }

    /// Moves as little as it takes to show a part of the diagram legibly.
    pub fn reveal(&mut self, part: Rect) {
        if self.zoom < READABLE / 1.5 {
            self.zoom = READABLE;
            self.look_at(part.center());
        }
        let view = self.view().shrink(MARGIN / self.zoom);
        if !view.contains_rect(part) {
            let wanted = part.expand(100.0);
            let forward = (wanted.max - view.max).max(Vec2::ZERO);
            self.look_at(self.centre + forward + (wanted.min - view.min).min(Vec2::ZERO));
        }
    }

    /// The wheel scrolls, and zooms with Ctrl as a pinch does. The middle button pans.
    pub(super) fn follow_input(&mut self, ui: &Ui, response: &Response) {
        if response.dragged_by(PointerButton::Middle) {
            self.pan(response.drag_delta());
        }
        let (pointer, factor, shift) = ui.input(|input| {
            (input.pointer.hover_pos(), input.zoom_delta(), input.translation_delta())
        });
        let Some(pointer) = pointer.filter(|_| response.contains_pointer()) else { return };
        if factor != 1.0 {
            self.zoom_by(factor, pointer);
        }
        if shift != Vec2::ZERO {
            self.pan(shift);
        }
    }

    /// Scrolls while something is dragged past the edge.
    pub(super) fn scroll_toward(&mut self, ui: &Ui, pointer: Pos2) {
        let beyond = pointer - self.screen.clamp(pointer);
        if beyond != Vec2::ZERO {
            self.pan(-beyond.clamp(Vec2::splat(-60.0), Vec2::splat(60.0)) * 0.25);
            ui.request_repaint();
        }
    }
}

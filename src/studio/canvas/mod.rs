//! A canvas that shows and edits any [`Diagram`].
//!
//! It knows nothing of workflows. Its owner gives it [`CanvasRules`], and turns the [`Intent`]s that
//! gestures end in into edits.

mod camera;
mod gesture;
mod minimap;
mod paint;
mod pen;
mod rename;
mod selection;
mod snap;

pub use camera::Camera;
use egui::{CursorIcon, Key, Pos2, Rect, Response, Sense, Ui, Vec2};
pub use gesture::Gesture;
use gesture::{GesturePreview, Grab};
pub use pen::ScreenPen;
pub use selection::{Selection, Target};
use slackline_base::items::Id;
use slackline_view::diagram::{Diagram, Overlay, Palette};
pub use snap::GRID;

use self::{minimap::Minimap, rename::Renaming};

/// What a kind of model allows. Numbers are indices of figures.
pub trait CanvasRules {
    /// Why no connector may lead from one figure to another, if none may.
    fn refuse_connection(&self, from: usize, to: usize) -> Option<&'static str>;
    /// Whether a figure may be dropped into a connector.
    fn can_splice(&self, figure: usize) -> bool;
    /// What a plain click on a figure does, if it opens the figure and does not select it.
    fn action(&self, _figure: usize) -> Option<&'static str> {
        None
    }
}

/// What the user has just asked for with a gesture.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// Move the selected figures, perhaps into a connector.
    Move {
        by: Vec2,
        into: Option<Id>,
    },
    /// Put down what was being carried, perhaps into a connector.
    Place {
        at: Pos2,
        into: Option<Id>,
    },
    Resize(Id, Rect),
    Connect([Id; 2]),
    Reconnect(Id, [Id; 2]),
    Route(Id, Vec<Pos2>),
    Rename(Target, String),
    /// Start renaming what was double-clicked, or do a figure's [`CanvasRules::action`].
    Open(Target),
    Select(Selection),
}

/// What the canvas is to show this frame.
#[derive(Clone, Copy)]
pub struct CanvasContent<'a> {
    pub diagram: &'a Diagram,
    pub overlay: &'a Overlay,
    pub selection: &'a Selection,
    pub rules: &'a dyn CanvasRules,
    pub palette: &'a Palette,
    pub grid: bool,
    pub minimap: bool,
    /// False while a field, menu or dialog has the keys.
    pub has_keyboard: bool,
}

/// What the user did on the canvas in this frame.
pub struct CanvasOutput {
    pub response: Response,
    pub intents: Vec<Intent>,
    /// The figure under the pointer, while no gesture is under way.
    pub hovered: Option<usize>,
}

#[derive(Default)]
pub struct Canvas {
    pub camera: Camera,
    gesture: Gesture,
    renaming: Option<Renaming>,
    minimap: Minimap,
    /// Where in the diagram the pointer is, while it is over the canvas.
    pub pointer: Option<Pos2>,
    /// What a click will do.
    pub hint: &'static str,
}

impl Canvas {
    /// To be called when the diagram changes, because gestures hold indices into it.
    pub fn diagram_changed(&mut self) {
        self.gesture = Gesture::Idle;
        self.minimap = Minimap::default();
    }

    pub fn begin(&mut self, gesture: Gesture) {
        self.gesture = gesture;
        self.camera.hold();
    }

    pub fn gesture(&self) -> &Gesture {
        &self.gesture
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.gesture, Gesture::Idle) && self.renaming.is_none()
    }

    /// Opens a box on a figure or connector for typing its name.
    pub fn rename(&mut self, target: Target, name: &str) {
        self.renaming = Some(Renaming::new(target, name));
    }

    /// Fills the space that is left in `ui`.
    pub fn show(&mut self, ui: &mut Ui, content: CanvasContent) -> CanvasOutput {
        let screen = ui.available_rect_before_wrap();
        self.camera.fill_screen(screen, content.diagram);
        self.announce(ui, content);
        let response = ui.allocate_rect(screen, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Canvas"));
        self.camera.follow_input(ui, &response);
        let pointer = ui.input(|input| input.pointer.interact_pos());
        self.pointer =
            pointer.filter(|_| response.contains_pointer()).map(|at| self.camera.to_world(at));

        let mut intents = Vec::new();
        let grab = self.pointer.map(|at| Grab::at(at, content, &self.camera));
        let preview = self.follow_pointer(ui, &response, content, &mut intents);
        let hovered = grab.filter(|_| self.is_idle()).and_then(Grab::figure);
        let action = hovered.and_then(|figure| content.rules.action(figure));
        self.hint = preview.refusal.or(action).unwrap_or_else(|| self.gesture.hint(grab));
        let cursor = action.and(Some(CursorIcon::PointingHand));
        if let Some(cursor) = cursor.or_else(|| self.gesture.cursor(grab, &preview))
            && response.contains_pointer()
        {
            ui.set_cursor_icon(cursor);
        }
        let painter = ui.painter_at(screen);
        paint::all(&painter, &self.camera, content, &preview, pointer);
        if content.minimap {
            self.minimap.show(ui, &mut self.camera, content);
        }
        if let Some(renaming) = &mut self.renaming
            && let Some(result) = renaming.show(ui, &self.camera, content.diagram)
        {
            intents.extend(result);
            self.renaming = None;
        }
        CanvasOutput { response, intents, hovered }
    }

    /// Starts, continues and ends gestures.
    fn follow_pointer(
        &mut self,
        ui: &Ui,
        response: &Response,
        content: CanvasContent,
        intents: &mut Vec<Intent>,
    ) -> GesturePreview {
        let (origin, now) = ui.input(|it| (it.pointer.press_origin(), it.pointer.interact_pos()));
        let released = ui.input(|input| input.pointer.primary_released());
        let adding = ui.input(|input| input.modifiers.shift || input.modifiers.command);
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            if self.is_idle() && content.has_keyboard {
                intents.push(Intent::Select(Selection::default()));
            }
            self.gesture = Gesture::Idle;
        }
        if response.drag_started_by(egui::PointerButton::Primary)
            && let Some(origin) = origin
        {
            let space = ui.input(|input| input.key_down(Key::Space));
            let from = self.camera.to_world(origin);
            let grab = if space { Grab::Nothing } else { Grab::at(from, content, &self.camera) };
            self.gesture =
                std::mem::take(&mut self.gesture).press(grab, from, adding, content, intents);
            self.camera.hold();
        }
        let Some(now) = now else { return self.gesture.preview(None, content, &self.camera) };
        match self.gesture {
            Gesture::Idle => {
                intents.extend(self.click(response, self.camera.to_world(now), adding, content))
            }
            Gesture::Panning => self.camera.pan(response.drag_delta()),
            _ if response.dragged() => self.camera.scroll_toward(ui, now),
            _ => {}
        }
        let at =
            if self.gesture.is_carried() { self.pointer } else { Some(self.camera.to_world(now)) };
        let mut preview = self.gesture.preview(at, content, &self.camera);
        if released && (self.pointer.is_some() || !self.gesture.is_carried())
            || response.secondary_clicked()
        {
            intents.extend(preview.intent.take().filter(|_| released));
            self.gesture = Gesture::Idle;
        }
        preview
    }

    fn click(
        &self,
        response: &Response,
        at: Pos2,
        adding: bool,
        content: CanvasContent,
    ) -> Option<Intent> {
        if !(response.clicked() || response.secondary_clicked()) {
            return None;
        }
        let mut selection = content.selection.clone();
        let grab = Grab::at(at, content, &self.camera);
        let acts = grab.figure().is_some_and(|figure| content.rules.action(figure).is_some());
        match grab.target(content.diagram) {
            Some(target) if adding => selection.toggle(target),
            Some(target) if acts && response.clicked() => return Some(Intent::Open(target)),
            Some(target) if response.double_clicked() && selection.contains(&target) => {
                return Some(Intent::Open(target));
            }
            Some(target) if response.secondary_clicked() && selection.contains(&target) => {}
            Some(target) => selection = target.into(),
            None if adding => {}
            None => selection = Selection::default(),
        }
        Some(Intent::Select(selection))
    }

    /// Names the figures in view for screen readers, unless there are too many to mean anything.
    fn announce(&self, ui: &Ui, CanvasContent { diagram, selection, .. }: CanvasContent) {
        const MOST: usize = 300;
        let mut visible: Vec<usize> =
            diagram.obstacles.touching(self.camera.view()).take(MOST + 1).collect();
        visible.extend(diagram.containers.iter().take(MOST));
        visible.sort_unstable();
        if visible.len() > MOST {
            return;
        }
        for figure in visible.into_iter().map(|index| &diagram.figures[index]) {
            let area = self.camera.rect_to_screen(figure.rect);
            let response = ui.interact(area, ui.scope_id().with(&figure.id), Sense::hover());
            response.widget_info(|| {
                let name = if figure.label.is_empty() { figure.id.as_str() } else { &figure.label };
                let selected = selection.figures.contains(&figure.id);
                let label = format!("{} {name}", figure.noun);
                egui::WidgetInfo::selected(egui::Role::GraphicsSymbol, true, selected, label)
            });
        }
    }
}

//! The layout of the window: the panels, and the canvas among them.

use egui::{CentralPanel, Frame, Panel, Ui};
use slackline_base::problem::Element;

use super::{
    app::{Studio, frame},
    arrange::selected_area,
    canvas::{CanvasContent, CanvasRules, Intent},
    command::Switch,
    editor::Drawing,
    frame::{FrameContext, Request},
    menus,
    offers::Menu,
    panels, surround,
};

/// A drawing's rules, as the canvas asks for them.
struct DrawingRules<'a>(&'a dyn Drawing, &'a FrameContext<'a>);

impl CanvasRules for DrawingRules<'_> {
    fn refuse_connection(&self, from: usize, to: usize) -> Option<&'static str> {
        self.0.refuse_connection(from, to, self.1)
    }

    fn can_splice(&self, figure: usize) -> bool {
        self.0.can_splice(figure, self.1)
    }

    fn action(&self, figure: usize) -> Option<&'static str> {
        self.0.action(figure, self.1)
    }
}

impl Studio {
    pub(super) fn show_panels(&mut self, ui: &mut Ui) {
        let (work, frame, editor) = (self.work(), &frame!(self, ui), &mut *self.editor);
        let open_tab = |is_beside| frame.preferences.open_tab(&frame.offers.tabs, is_beside);
        Panel::top("menus").show(ui, |ui| menus::bar(ui, frame));
        Panel::bottom("status")
            .show(ui, |ui| panels::status(ui, frame, self.hint, self.notice.as_ref(), work));
        if frame.preferences.is_on(Switch::Outline) {
            let panel = Panel::left("outline").default_size(160.0).size_range(120.0..=400.0);
            panel.show(ui, |ui| panels::outline(ui, frame, editor.drawing()));
        }
        if let Some(tab) = open_tab(true) {
            let panel = Panel::right("side").default_size(270.0).size_range(260.0..=520.0);
            panel.show(ui, |ui| {
                panels::tabs(ui, frame, tab, editor, &mut self.inbox, &mut self.what_if)
            });
        }
        Panel::top("answer").exact_size(58.0).show(ui, |ui| panels::answer_bar(ui, frame, editor));
        if let Some(tab) = open_tab(false) {
            let height = ui.available_height();
            let panel = Panel::bottom("results").resizable(true).default_size(0.33 * height);
            panel.size_range(120.0..=(0.8 * height).max(120.0)).show(ui, |ui| {
                panels::tabs(ui, frame, tab, editor, &mut self.inbox, &mut self.what_if)
            });
        }
        if frame.offers.groups(Menu::Toolbar).next().is_some() {
            Panel::top("toolbar")
                .show(ui, |ui| surround::toolbar(ui, frame, |ui| editor.toolbar(ui, frame)));
        }
        editor.float(ui, frame);
        let Some(commands) = editor.drawing().map(|drawing| drawing.palette()) else {
            self.hint = CentralPanel::default().show(ui, |ui| editor.centre(ui, frame)).inner;
            return;
        };
        let margin = Frame::side_top_panel(ui.style()).inner_margin(4);
        let panel = Panel::left("palette").resizable(false).exact_size(36.0).frame(margin);
        panel.show(ui, |ui| surround::palette(ui, frame, &commands));
        let intents = CentralPanel::no_frame().show(ui, |ui| self.show_canvas(ui)).inner;
        self.requests.get_mut().extend(intents.into_iter().map(Request::Gesture));
        if std::mem::replace(&mut self.hint, self.canvas.hint) != self.canvas.hint {
            ui.request_repaint();
        }
    }

    fn show_canvas(&mut self, ui: &mut Ui) -> Vec<Intent> {
        let (frame, diagram) = (&frame!(self, ui), &self.diagram);
        let Some(drawing) = self.editor.drawing() else { return Vec::new() };
        let content = CanvasContent {
            diagram,
            overlay: &self.overlay,
            selection: frame.selection,
            rules: &DrawingRules(drawing, frame),
            palette: frame.palette,
            grid: frame.preferences.is_on(Switch::Grid),
            minimap: frame.preferences.is_on(Switch::Minimap),
            has_keyboard: self.has_keyboard,
        };
        let shown = self.canvas.show(ui, content);
        let camera = &self.canvas.camera;
        let is_playing = drawing.paint(ui, camera, frame);
        if diagram.figures.is_empty() && self.canvas.is_idle() {
            let advice = egui::RichText::new(drawing.advice()).weak();
            ui.place(camera.screen(), egui::Label::new(advice).halign(egui::Align::Center));
        }
        let in_menu =
            shown.response.context_menu(|ui| menus::context(ui, frame, drawing)).is_some();
        if self.canvas.is_idle()
            && !in_menu
            && !is_playing
            && !frame.selection.is_empty()
            && let Some(area) = selected_area(diagram, frame.selection)
        {
            surround::pad(ui, frame, camera, area, drawing.pad());
        }
        if !in_menu && let Some(figure) = shown.hovered {
            shown.response.on_hover_ui_at_pointer(|ui| {
                let element = Element::Node(diagram.figures[figure].id.clone());
                let own = self.editor.problems().iter().filter(|it| it.element == element);
                let problems = Vec::from_iter(own.cloned());
                let details = |ui: &mut Ui| {
                    if let Some(drawing) = self.editor.drawing() {
                        drawing.hover_card(ui, figure, frame);
                    }
                };
                surround::hover_card(ui, frame, &diagram.figures[figure], &problems, details);
            });
        }
        shown.intents
    }
}

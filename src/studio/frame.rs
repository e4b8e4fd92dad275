//! The layout of one frame: the panels, and the canvas among them.

use egui::{CentralPanel, Frame, Panel, Ui};
use slackline_base::problem::Element;

use super::{
    app::{Studio, scene},
    arrange::selected_area,
    canvas::{Content, Intent, Rules},
    command::Switch,
    desk::Drawing,
    menus,
    offers::Menu,
    panels,
    scene::{Request, Scene},
    surround,
};

/// A drawing's rules, as the canvas asks for them.
struct Ruled<'a>(&'a dyn Drawing, &'a Scene<'a>);

impl Rules for Ruled<'_> {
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
        let (work, scene, desk) = (self.work(), &scene!(self, ui), &mut *self.desk);
        let open_tab = |is_beside| scene.preferences.open_tab(&scene.offers.tabs, is_beside);
        Panel::top("menus").show(ui, |ui| menus::bar(ui, scene));
        Panel::bottom("status")
            .show(ui, |ui| panels::status(ui, scene, self.hint, self.notice.as_ref(), work));
        if scene.preferences.is_on(Switch::Outline) {
            let panel = Panel::left("outline").default_size(160.0).size_range(120.0..=400.0);
            panel.show(ui, |ui| panels::outline(ui, scene, desk.drawing()));
        }
        if let Some(tab) = open_tab(true) {
            let panel = Panel::right("side").default_size(270.0).size_range(260.0..=520.0);
            panel.show(ui, |ui| {
                panels::tabs(ui, scene, tab, desk, &mut self.inbox, &mut self.what_if)
            });
        }
        Panel::top("answer").exact_size(58.0).show(ui, |ui| panels::answer_bar(ui, scene, desk));
        if let Some(tab) = open_tab(false) {
            let height = ui.available_height();
            let panel = Panel::bottom("results").resizable(true).default_size(0.33 * height);
            panel.size_range(120.0..=(0.8 * height).max(120.0)).show(ui, |ui| {
                panels::tabs(ui, scene, tab, desk, &mut self.inbox, &mut self.what_if)
            });
        }
        if scene.offers.groups(Menu::Toolbar).next().is_some() {
            Panel::top("toolbar")
                .show(ui, |ui| surround::toolbar(ui, scene, |ui| desk.toolbar(ui, scene)));
        }
        desk.float(ui, scene);
        let Some(commands) = desk.drawing().map(|drawing| drawing.palette()) else {
            self.hint = CentralPanel::default().show(ui, |ui| desk.centre(ui, scene)).inner;
            return;
        };
        let frame = Frame::side_top_panel(ui.style()).inner_margin(4);
        let panel = Panel::left("palette").resizable(false).exact_size(36.0).frame(frame);
        panel.show(ui, |ui| surround::palette(ui, scene, &commands));
        let intents = CentralPanel::no_frame().show(ui, |ui| self.show_canvas(ui)).inner;
        self.requests.get_mut().extend(intents.into_iter().map(Request::Gesture));
        if std::mem::replace(&mut self.hint, self.canvas.hint) != self.canvas.hint {
            ui.request_repaint();
        }
    }

    fn show_canvas(&mut self, ui: &mut Ui) -> Vec<Intent> {
        let (scene, diagram) = (&scene!(self, ui), &self.diagram);
        let Some(drawing) = self.desk.drawing() else { return Vec::new() };
        let content = Content {
            diagram,
            overlay: &self.overlay,
            selection: scene.selection,
            rules: &Ruled(drawing, scene),
            palette: scene.palette,
            grid: scene.preferences.is_on(Switch::Grid),
            minimap: scene.preferences.is_on(Switch::Minimap),
            has_keyboard: self.has_keyboard,
        };
        let shown = self.canvas.show(ui, content);
        let camera = &self.canvas.camera;
        let is_playing = drawing.paint(ui, camera, scene);
        if diagram.figures.is_empty() && self.canvas.is_idle() {
            let advice = egui::RichText::new(drawing.advice()).weak();
            ui.place(camera.screen(), egui::Label::new(advice).halign(egui::Align::Center));
        }
        let in_menu =
            shown.response.context_menu(|ui| menus::context(ui, scene, drawing)).is_some();
        if self.canvas.is_idle()
            && !in_menu
            && !is_playing
            && !scene.selection.is_empty()
            && let Some(area) = selected_area(diagram, scene.selection)
        {
            surround::pad(ui, scene, camera, area, drawing.pad());
        }
        if let Some(figure) = shown.hovered.filter(|_| !in_menu) {
            shown.response.on_hover_ui_at_pointer(|ui| {
                let element = Element::Node(diagram.figures[figure].id.clone());
                let own = self.desk.problems().iter().filter(|it| it.element == element);
                let problems = Vec::from_iter(own.cloned());
                let details = |ui: &mut Ui| {
                    self.desk.drawing().into_iter().for_each(|it| it.hover_card(ui, figure, scene))
                };
                surround::hover_card(ui, scene, &diagram.figures[figure], &problems, details);
            });
        }
        shown.intents
    }
}

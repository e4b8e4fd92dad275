//! The studio's state, and the layout of one frame.

use std::{cell::RefCell, path::PathBuf};

use egui::{CentralPanel, Context, Frame, Panel, Rect, Ui, ViewportCommand};

use super::{
    canvas::{Canvas, Content, Intent, Selection},
    dialogs::Dialog,
    document::Document,
    editor::{self, Stencil},
    files::{Files, Leaving},
    live::Live,
    menus, panels,
    play::Play,
    preferences::Preferences,
    recovery::{Autosave, Orphan},
    scene::{Request, Scene},
    search::Search,
    theme,
};
use crate::{
    answer::View,
    diagram::{Diagram, Overlay, workflow::diagram},
    formats::Opened,
    items::{Id, Items},
    project::Project,
    samples::Sample,
    workflow::{Flow, Node, Workflow},
};

/// What the studio may use of the computer it runs on.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// Where to keep unsaved work against a crash. Without it there is no autosave.
    pub data_folder: Option<PathBuf>,
    /// Whether to try the system's file dialogs before asking for a typed path.
    pub has_file_dialogs: bool,
}

/// The picture of the workflow on show, and what it was made from.
#[derive(Default)]
pub(super) struct Picture {
    pub diagram: Diagram,
    pub overlay: Overlay,
    drawn: Option<(Items<Node>, Items<Flow>)>,
    marked: Option<(u64, View)>,
}

/// A message in the status bar, until the next thing is done.
pub(super) struct Notice {
    pub text: String,
    pub is_refusal: bool,
}

/// The Slackline window.
pub struct Studio {
    pub(super) host: Host,
    pub(super) document: Document,
    pub(super) selection: Selection,
    pub(super) picture: Picture,
    pub(super) canvas: Canvas,
    /// What the canvas is carrying, while it is.
    pub(super) carried: Stencil,
    pub(super) table: Option<panels::Table>,
    pub(super) live: Live,
    pub(super) play: Option<Play>,
    pub(super) preferences: Preferences,
    pub(super) files: Files,
    pub(super) autosave: Option<Autosave>,
    /// The last is on top.
    pub(super) dialogs: Vec<Dialog>,
    pub(super) search: Option<Search>,
    pub(super) notice: Option<Notice>,
    pub(super) may_close: bool,
    requests: RefCell<Vec<Request>>,
    /// Whether the canvas had the keys when the last frame ended.
    has_keyboard: bool,
    title: String,
}

/// Borrows what panels read, and leaves the studio's other fields free to change.
macro_rules! scene {
    ($studio:expr, $context:expr, $requests:expr) => {
        $crate::studio::scene::Scene {
            history: &$studio.document.history,
            project: $studio.document.project(),
            workflow: $studio.document.workflow(),
            selection: &$studio.selection,
            live: &$studio.live,
            preferences: &$studio.preferences,
            palette: $crate::studio::theme::palette($context),
            showing_table: $studio.table.is_some(),
            playing: $studio.play.is_some(),
            requests: $requests,
        }
    };
}
pub(super) use scene;

pub(super) fn empty_project() -> Project {
    Project::of(Workflow::new("Workflow"), Items::default())
}

impl Studio {
    /// Starts on a file that has been read, or else on the sample order process.
    pub fn new(
        creation: &eframe::CreationContext,
        host: Host,
        file: Option<(PathBuf, Opened)>,
    ) -> Self {
        theme::install(&creation.egui_ctx);
        let recovery = host.data_folder.as_ref().map(|folder| folder.join("recovery"));
        let sample = Sample::ORDER.project().unwrap_or_else(|_| empty_project());
        let mut studio = Self {
            host,
            document: Document::untitled(sample, Sample::ORDER.name),
            selection: Selection::default(),
            picture: Picture::default(),
            canvas: Canvas::default(),
            carried: Stencil::Activity,
            table: None,
            live: Live::default(),
            play: None,
            preferences: creation
                .storage
                .and_then(|it| eframe::get_value(it, eframe::APP_KEY))
                .unwrap_or_default(),
            files: Files::default(),
            autosave: recovery.clone().map(Autosave::start),
            dialogs: Vec::new(),
            search: None,
            notice: None,
            may_close: false,
            requests: RefCell::default(),
            has_keyboard: true,
            title: String::new(),
        };
        let orphan = recovery.as_deref().and_then(Orphan::find);
        match file {
            Some((path, opened)) => studio.adopt(&path, opened),
            None if orphan.is_none() && !studio.preferences.recent.is_empty() => {
                studio.dialogs.push(Dialog::Welcome)
            }
            None => {}
        }
        studio.dialogs.extend(orphan.map(Dialog::Recover));
        studio
    }

    /// The project as it is now.
    pub fn project(&self) -> &Project {
        self.document.project()
    }

    /// Whether a simulation or a file operation is under way.
    pub fn is_busy(&self) -> bool {
        self.live.progress().is_some()
            || self.files.is_busy()
            || self.play.as_ref().is_some_and(Play::is_loading)
    }

    /// Puts another document in place of the open one.
    pub(super) fn replace_document(&mut self, document: Document) {
        self.autosave.iter_mut().for_each(Autosave::discard);
        self.document = document;
        self.live = Live::default();
        self.show_workflow(self.document.shown.clone());
    }

    pub(super) fn show_workflow(&mut self, id: Id) {
        self.document.shown = id;
        (self.selection, self.canvas, self.picture, self.play) = Default::default();
    }

    /// Brings the picture and the selection in line with the project.
    pub(super) fn refresh_picture(&mut self) {
        let (workflow, picture) = (self.document.workflow(), &mut self.picture);
        let parts = Some((workflow.nodes.clone(), workflow.flows.clone()));
        if picture.drawn != parts {
            (picture.diagram, picture.marked) = (diagram(workflow), None);
            self.canvas.diagram_changed();
            self.selection.figures.retain(|id| workflow.nodes.contains(id));
            self.selection.connectors.retain(|id| workflow.flows.contains(id));
        }
        picture.drawn = parts;
    }

    /// Takes in what background jobs have to say, and starts those that the last edit calls for.
    fn follow_jobs(&mut self, context: &Context) {
        self.poll_files(context);
        let (document, meaning) = (&self.document, self.document.history.meaning());
        let failures = [
            self.live.follow(context, meaning, document.project(), document.workflow()),
            self.play.as_mut().and_then(|play| play.follow(context, &self.live.answer)),
            self.autosave.as_mut().and_then(|autosave| autosave.follow(document)),
        ];
        self.dialogs.extend(failures.into_iter().flatten().map(Dialog::failure));
        self.refresh_picture();
        let marked = Some((self.live.version, self.preferences.view));
        if std::mem::replace(&mut self.picture.marked, marked) != marked {
            self.picture.overlay = self.live.answer.overlay(
                self.document.workflow(),
                self.preferences.view,
                self.live.outcome(),
            );
        }
    }

    fn follow_window(&mut self, context: &Context) {
        let (closing, dropped) = context.input(|input| {
            (
                input.viewport().close_requested(),
                input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect(),
            )
        });
        self.take_dropped(context, dropped);
        if closing && !self.may_close && self.document.is_unsaved() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave(context, Leaving::Quit);
        }
        let title = format!(
            "{}{} – Slackline",
            self.document.name(),
            if self.document.is_unsaved() { " •" } else { "" }
        );
        if self.title != title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn show_panels(&mut self, ui: &mut Ui) {
        let scene = &scene!(self, ui, &self.requests);
        let preferences = scene.preferences;
        Panel::top("menus").show(ui, |ui| menus::bar(ui, scene));
        let hint = if scene.showing_table {
            "Type in a cell, or paste cells from a spreadsheet"
        } else {
            self.canvas.hint
        };
        Panel::bottom("status")
            .show(ui, |ui| panels::status(ui, scene, hint, self.notice.as_ref()));
        if preferences.outline {
            Panel::left("outline")
                .default_size(160.0)
                .size_range(120.0..=400.0)
                .show(ui, |ui| panels::outline(ui, scene));
        }
        if preferences.side_panel {
            Panel::right("side")
                .default_size(270.0)
                .size_range(260.0..=520.0)
                .show(ui, |ui| panels::side(ui, scene));
        }
        Panel::top("answer").exact_size(54.0).show(ui, |ui| panels::answer_bar(ui, scene));
        if preferences.results {
            let height = ui.available_height();
            let panel = Panel::bottom("results")
                .resizable(true)
                .default_size(0.29 * height)
                .size_range(120.0..=(0.7 * height).max(120.0));
            panel.show(ui, |ui| panels::results(ui, scene));
        }
        Panel::top("toolbar").show(ui, |ui| {
            editor::toolbar(ui, scene, |ui| match (&mut self.table, &mut self.play) {
                (Some(table), _) => table.controls(ui),
                (None, Some(play)) => play.controls(ui),
                (None, None) => editor::legend(ui, scene),
            });
        });
        if let Some(table) = &mut self.table {
            CentralPanel::default().show(ui, |ui| table.show(ui, scene));
            return;
        }
        let frame = Frame::side_top_panel(ui.style()).inner_margin(4);
        Panel::left("palette")
            .resizable(false)
            .exact_size(36.0)
            .frame(frame)
            .show(ui, |ui| editor::palette(ui, scene));
        let intents = CentralPanel::no_frame().show(ui, |ui| self.show_canvas(ui)).inner;
        self.requests.get_mut().extend(intents.into_iter().map(Request::Gesture));
    }

    fn show_canvas(&mut self, ui: &mut Ui) -> Vec<Intent> {
        let scene: &Scene = &scene!(self, ui, &self.requests);
        let Picture { diagram, overlay, .. } = &self.picture;
        let content = Content {
            diagram,
            overlay,
            selection: scene.selection,
            rules: scene.workflow,
            palette: scene.palette,
            grid: scene.preferences.grid,
            minimap: scene.preferences.minimap,
            has_keyboard: self.has_keyboard,
        };
        let shown = self.canvas.show(ui, content);
        let camera = &self.canvas.camera;
        if let Some(play) = &mut self.play {
            play.paint(ui, scene, camera, diagram);
        }
        if diagram.figures.is_empty() && self.canvas.is_idle() {
            let advice =
                "An empty workflow.\nPick a start from the palette on the left, or press N.";
            ui.place(
                camera.screen(),
                egui::Label::new(egui::RichText::new(advice).weak()).halign(egui::Align::Center),
            );
        }
        let in_menu = shown.response.context_menu(|ui| menus::context(ui, scene)).is_some();
        if self.canvas.is_idle() && !in_menu && self.play.is_none() {
            self.selected_area().into_iter().for_each(|area| editor::pad(ui, scene, camera, area));
        }
        if let Some(node) = shown.hovered.filter(|_| !in_menu) {
            shown.response.on_hover_ui_at_pointer(|ui| {
                editor::hover_card(ui, scene, &scene.workflow.nodes[node])
            });
        }
        shown.intents
    }

    /// Where in the diagram the selection is.
    pub(super) fn selected_area(&self) -> Option<Rect> {
        let (workflow, diagram) = (self.document.workflow(), &self.picture.diagram);
        let figures = self
            .selection
            .figures
            .iter()
            .filter_map(|id| Some(diagram.figures[workflow.nodes.position(id)?].rect));
        let connectors = self
            .selection
            .connectors
            .iter()
            .filter_map(|id| Some(diagram.connectors[workflow.flows.position(id)?].bounds));
        figures.chain(connectors).reduce(Rect::union)
    }
}

impl eframe::App for Studio {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = &ui.ctx().clone();
        self.follow_window(context);
        self.follow_jobs(context);
        let is_covered = |studio: &Self| {
            !studio.dialogs.is_empty()
                || studio.search.is_some()
                || egui::Popup::is_any_open(context)
        };
        let keys = if is_covered(self) { Vec::new() } else { menus::shortcuts(context) };

        self.show_panels(ui);
        let scene = scene!(self, context, &self.requests);
        self.search.take_if(|search| !search.show(context, &scene));
        self.show_dialog(context);

        // Keys come last, after any field that they interrupted has had its say.
        let requests: Vec<Request> = self.requests.take().into_iter().chain(keys).collect();
        if !requests.is_empty() {
            requests.into_iter().for_each(|request| self.carry_out(context, request));
            context.request_repaint();
        }
        self.has_keyboard =
            !is_covered(self) && context.memory(|memory| memory.focused().is_none());
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, eframe::APP_KEY, &self.preferences);
    }
}

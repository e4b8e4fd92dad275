//! The studio's state, and the code that keeps its parts up to date with the project.

use std::{cell::RefCell, path::PathBuf};

use egui::{Context, Ui, ViewportCommand};
use slackline_base::items::Items;
use slackline_project::{Project, file::Opened};
use slackline_view::diagram::{Diagram, Overlay};
use slackline_workflow::Workflow;

use super::{
    canvas::{Canvas, Selection},
    dialogs::Dialog,
    document::OpenDocument,
    editor::{Editor, Page, Persistence, Seen, Work},
    execute::AfterChange,
    files::{Files, Leaving},
    frame::Request,
    menus,
    offers::Offers,
    preferences::Preferences,
    recovery::{Autosave, Orphan},
    search::SearchBox,
    subscriptions::Inbox,
    theme,
    what_if::WhatIf,
};
use crate::samples::Sample;

/// What the studio may use of the computer it runs on.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// Where to keep unsaved work against a crash. Without it there is no autosave.
    pub data_folder: Option<PathBuf>,
    /// Whether to try the system's file dialogs before asking for a typed path.
    pub has_file_dialogs: bool,
}

/// A message in the status bar, until the next thing is done.
pub(super) struct Notice {
    pub text: String,
    pub is_refusal: bool,
}

/// The Slackline window.
pub struct Studio {
    pub(super) host: Host,
    pub(super) document: OpenDocument,
    pub(super) page: Page,
    pub(super) editor: Box<dyn Editor>,
    /// The editors that go on working while another is on show.
    pub(super) kept: Vec<(Page, Box<dyn Editor>)>,
    pub(super) inbox: Inbox,
    pub(super) what_if: WhatIf,
    pub(super) offers: Offers,
    pub(super) selection: Selection,
    pub(super) diagram: Diagram,
    pub(super) overlay: Overlay,
    pub(super) canvas: Canvas,
    /// What the middle of the window says that a click will do.
    pub(super) hint: &'static str,
    pub(super) preferences: Preferences,
    pub(super) files: Files,
    pub(super) autosave: Option<Autosave>,
    /// The open dialogs. The last is on top.
    pub(super) dialogs: Vec<Dialog>,
    pub(super) search: Option<SearchBox>,
    pub(super) notice: Option<Notice>,
    pub(super) after_change: AfterChange,
    pub(super) may_close: bool,
    pub(super) requests: RefCell<Vec<Request>>,
    /// Whether the canvas had the keys when the last frame ended.
    pub(super) has_keyboard: bool,
    title: String,
    /// The revision of the project at the last refresh.
    drawn: Seen<u64>,
}

/// Makes a `FrameContext`. Unlike a method, it leaves the studio's other fields free to change.
macro_rules! frame {
    ($studio:expr, $context:expr) => {
        $crate::studio::frame::FrameContext {
            history: &$studio.document.history,
            project: $studio.document.project(),
            origin: $studio.document.origin(),
            page: &$studio.page,
            chosen_scenario: $studio.what_if.chosen.clone(),
            diagram: &$studio.diagram,
            selection: &$studio.selection,
            offers: &$studio.offers,
            preferences: &$studio.preferences,
            palette: $crate::studio::theme::palette($context),
            requests: &$studio.requests,
        }
    };
}
pub(super) use frame;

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
        let page = Page::first(&sample);
        let mut studio = Self {
            host,
            document: OpenDocument::untitled(sample, Sample::ORDER.name),
            editor: page.editor(),
            page,
            kept: Vec::new(),
            inbox: Inbox::default(),
            what_if: WhatIf::default(),
            offers: Offers::default(),
            selection: Selection::default(),
            diagram: Diagram::default(),
            overlay: Overlay::default(),
            canvas: Canvas::default(),
            hint: "",
            preferences: creation
                .storage
                .and_then(|it| eframe::get_value(it, eframe::APP_KEY))
                .unwrap_or_default(),
            files: Files::default(),
            autosave: recovery.clone().map(Autosave::start),
            dialogs: Vec::new(),
            search: None,
            notice: None,
            after_change: AfterChange::default(),
            may_close: false,
            requests: RefCell::default(),
            has_keyboard: true,
            title: String::new(),
            drawn: Seen::default(),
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

    /// Whether any background work is under way.
    pub fn is_busy(&self) -> bool {
        self.work().is_some()
    }

    pub(super) fn work(&self) -> Option<Work> {
        self.files.work().or(self.editor.work()).or(self.what_if.work())
    }

    /// Puts another document in place of the open one.
    pub(super) fn replace_document(&mut self, document: OpenDocument) {
        if let Some(autosave) = &mut self.autosave {
            autosave.discard();
        }
        self.document = document;
        self.show(Page::first(self.document.project()));
        self.editor = self.page.editor();
        (self.kept, self.inbox) = Default::default();
    }

    pub(super) fn show(&mut self, page: Page) {
        let editor = std::mem::replace(&mut self.editor, page.editor());
        let left = (std::mem::replace(&mut self.page, page), editor);
        if left.1.persistence() != Persistence::Dropped {
            self.kept.push(left);
        }
        if let Some(index) = self.kept.iter().position(|(page, _)| *page == self.page) {
            self.editor = self.kept.swap_remove(index).1;
            if let Some(drawing) = self.editor.drawing() {
                drawing.forget();
            }
        }
        (self.selection, self.canvas, self.diagram, self.overlay, self.what_if) =
            Default::default();
    }

    /// Brings the page, the diagram, the selection and the commands up to date with the project.
    pub(super) fn refresh(&mut self, context: &Context) {
        self.drawn.changed(self.document.history.revision());
        if !self.page.exists(self.document.project()) {
            self.show(Page::first(self.document.project()));
        }
        let frame = &frame!(self, context);
        let readings = self.what_if.readings(self.editor.readings(frame));
        let mut alerted = self.inbox.follow(&self.page, readings, frame);
        for (page, editor) in &mut self.kept {
            alerted |= self.inbox.follow(page, editor.readings(frame), frame);
        }
        if let Some(drawing) = self.editor.drawing() {
            let diagram = drawing.diagram(&frame!(self, context));
            let is_fresh = diagram.is_some();
            if let Some(diagram) = diagram {
                self.diagram = diagram;
            }
            if let Some(overlay) = drawing.overlay(&frame!(self, context), is_fresh || alerted) {
                self.overlay = overlay;
                self.inbox.mark(&self.page, &self.diagram, &mut self.overlay);
            }
            if is_fresh {
                self.canvas.diagram_changed();
                self.selection.keep_drawn(&self.diagram);
            }
        }
        self.follow_change(context);
        self.offers = Offers::of(&mut *self.editor, context, &frame!(self, context));
    }

    /// Collects the results of background jobs, and starts those that the last edit calls for.
    fn follow_jobs(&mut self, context: &Context) {
        self.poll_files(context);
        if !self.drawn.is(&self.document.history.revision()) {
            self.refresh(context);
        }
        let failure = self.autosave.as_mut().and_then(|autosave| autosave.follow(&self.document));
        self.dialogs.extend(failure.map(Dialog::failure));
        let project = self.document.project();
        self.kept.retain(|(page, editor)| {
            page.exists(project) || matches!(editor.persistence(), Persistence::Vital(_))
        });
        for editor in self.kept.iter_mut().map(|(_, editor)| editor).chain([&mut self.editor]) {
            editor.follow(context, &frame!(self, context));
        }
        self.what_if.follow(context, &frame!(self, context));
        self.refresh(context);
    }

    /// Why the project cannot be closed now, if it cannot.
    pub(super) fn objection(&self) -> Option<&'static str> {
        self.kept.iter().map(|(_, editor)| editor).chain([&self.editor]).find_map(|editor| {
            match editor.persistence() {
                Persistence::Vital(reason) => Some(reason),
                _ => None,
            }
        })
    }

    fn follow_window(&mut self, context: &Context) {
        let closing = context.input(|input| input.viewport().close_requested());
        let dropped = context.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect()
        });
        self.take_dropped(context, dropped);
        if closing && !self.may_close && (self.document.is_unsaved() || self.objection().is_some())
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave(context, Leaving::Quit);
        }
        let mark = if self.document.is_unsaved() { " •" } else { "" };
        let title = format!("{}{mark} – Slackline", self.document.name());
        if self.title != title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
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
                || studio.editor.is_asking()
        };
        let keys =
            if is_covered(self) { Vec::new() } else { menus::shortcuts(context, &self.offers) };

        self.show_panels(ui);
        let frame = frame!(self, context);
        self.search.take_if(|search| !search.show(context, &frame));
        self.show_dialog(context);

        // Shortcuts come last, so that a field that they interrupted commits its text first.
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

    /// On macOS, Cmd+Q and logging out end the program from here, with no chance to ask. Unsaved
    /// work is then on the disk before this returns, and the next start offers it.
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if let Some(mut autosave) = self.autosave.take() {
            autosave.follow(&self.document);
        }
    }
}

//! Carries out requests and commands.

use egui::{Context, ViewportCommand};
use slackline_base::{items::Id, problem::Element, setting::Setting};
use slackline_project::{Edit, ModelId, ModelKind};
use slackline_view::diagram::Diagram;

use super::{
    app::{Notice, Studio, frame},
    arrange,
    canvas::{GRID, Gesture, Intent, Selection},
    command::{Command, Switch},
    deployments,
    dialogs::Dialog,
    editor::{Page, Tab},
    fields,
    files::{Leaving, Purpose},
    frame::{Change, Request},
    nets, pipelines,
    search::SearchBox,
    what_if, workflows,
};

const ZOOM_STEP: f32 = 1.25;

/// What a [`Change`] does to its selection once that is drawn.
#[derive(Default)]
pub(super) struct AfterChange {
    reveal: bool,
    rename: bool,
}

impl Studio {
    /// Carries out a request, and then any further requests that it caused.
    pub(super) fn carry_out(&mut self, context: &Context, request: Request) {
        // The last request's change is drawn only when another needs it, or else in the next frame.
        self.refresh(context);
        match request {
            Request::Run(command) if self.offers.is_enabled(command) => {
                self.notice = None;
                self.run(context, command);
            }
            Request::Run(_) => {}
            Request::Change(change) => self.change(change),
            Request::Gesture(intent) => self.finish_gesture(context, intent, None),
            Request::Reveal(element) => self.reveal(context, element),
            Request::Select(selection) => self.select(selection),
            Request::Show(page) => self.show(page),
            Request::Scenario(name, changes) => self.add_scenario(name, changes),
            Request::View(view) => self.preferences.view = view,
            Request::Carry { ghost, splices } => self.pick_up(context, ghost, splices),
            Request::Choose(hint, commands) => {
                self.search = Some(SearchBox::commands(hint, commands))
            }
            Request::Path(purpose) => self.ask_for_path(context, purpose),
            Request::Export(exhibit, ending) => {
                self.ask_for_path(context, Purpose::Exhibit(exhibit, ending))
            }
            Request::Open(path) => self.leave(context, Leaving::Open(path, None)),
            Request::OpenSample(sample) => self.leave(context, Leaving::Sample(sample)),
            Request::Paste(text) => {
                self.editor.paste(&text, self.canvas.pointer, &frame!(self, context))
            }
            Request::Confirm(text) => self.confirm(text),
            Request::Refuse(reason) => self.refuse(&reason),
            Request::Fail(failure) => self.fail(failure),
            Request::Notes(notes) => self.dialogs.extend(Dialog::notes(notes)),
        }
        self.requests.take().into_iter().for_each(|request| self.carry_out(context, request));
    }

    pub(super) fn refuse(&mut self, reason: &str) {
        self.notice = Some(Notice { text: reason.to_owned(), is_refusal: true });
    }

    pub(super) fn fail(&mut self, message: impl ToString) {
        self.dialogs.push(Dialog::failure(message));
    }

    pub(super) fn confirm(&mut self, text: String) {
        self.notice = Some(Notice { text, is_refusal: false });
    }

    pub(super) fn change(&mut self, change: Change) {
        let Change { label, edits, gesture, select, reveal, rename } = change;
        if let Err(error) = self.document.history.apply(label, edits, gesture) {
            return self.refuse(&error.to_string());
        }
        self.notice = None;
        if let Some(selection) = select {
            self.selection = selection;
        }
        if reveal {
            self.canvas.camera.hold();
        }
        self.after_change = AfterChange { reveal, rename };
    }

    /// Does the part of the last change that had to wait for its diagram.
    pub(super) fn follow_change(&mut self, context: &Context) {
        let AfterChange { reveal, rename } = std::mem::take(&mut self.after_change);
        if reveal {
            self.reveal_selection();
        }
        if rename {
            self.rename(context);
        }
    }

    /// Acts on the end of a gesture. Changes in a row with the same `gesture` undo together.
    fn finish_gesture(&mut self, context: &Context, intent: Intent, gesture: Option<u64>) {
        let (frame, Some(drawing)) = (&frame!(self, context), self.editor.drawing()) else {
            return;
        };
        match intent {
            _ if drawing.intercept(&intent, frame) => {}
            Intent::Select(selection) => self.select(selection),
            Intent::Open(target) => {
                self.select(target.into());
                self.rename(context);
            }
            intent => {
                if let Some(change) = drawing.change_for(intent, frame) {
                    self.change(Change { gesture, ..change });
                }
            }
        }
    }

    fn select(&mut self, selection: Selection) {
        self.document.history.end_gesture();
        self.selection = selection;
    }

    fn reveal(&mut self, context: &Context, element: Element) {
        let tab = if matches!(element, Element::Pool(_)) { Tab::RESOURCES } else { Tab::INSPECTOR };
        self.preferences.prefer(tab);
        if let Some(drawing) = self.editor.drawing() {
            let selection = drawing.locate(element, &frame!(self, context));
            self.select(selection);
            self.reveal_selection();
        }
    }

    fn reveal_selection(&mut self) {
        if let Some(area) = arrange::selected_area(&self.diagram, &self.selection) {
            self.canvas.camera.reveal(area);
        }
    }

    fn rename(&mut self, context: &Context) {
        if let Some((drawing, target)) = self.editor.drawing().zip(self.selection.only())
            && let Some(name) = drawing.name(&target, &frame!(self, context))
        {
            self.canvas.rename(target, &name);
        }
    }

    /// Picks up something new. If the keyboard asked for it, it is put down in view at once.
    fn pick_up(&mut self, context: &Context, ghost: Box<Diagram>, splices: bool) {
        if context.input(|input| !input.pointer.any_down() && !input.pointer.any_released()) {
            let at = arrange::free_spot(&self.diagram, &ghost, self.canvas.camera.view());
            return self.finish_gesture(context, Intent::Place { at, into: None }, None);
        }
        self.canvas.begin(Gesture::Placing { ghost, splices });
    }

    /// Enter finishes a connection that the keyboard has aimed, and otherwise goes to the inspector.
    fn enter(&mut self, context: &Context) {
        let target = self.selection.only_figure().and_then(|id| self.diagram.figure(id));
        if let (&Gesture::Connecting { from }, Some(to), Some(drawing)) =
            (self.canvas.gesture(), target, self.editor.drawing())
        {
            let ends = [from, to].map(|it| self.diagram.figures[it].id.clone());
            match drawing.refuse_connection(from, to, &frame!(self, context)) {
                Some(reason) => self.refuse(reason),
                None => self.finish_gesture(context, Intent::Connect(ends), None),
            }
        } else {
            self.preferences.choose(Tab::INSPECTOR);
            fields::focus_leading(context);
        }
    }

    fn add_scenario(&mut self, name: &str, changes: Vec<Setting>) {
        let Page::Model(model) = self.page.clone() else { return };
        let scenario = self.document.project().new_scenario(model, name, changes);
        self.what_if.chosen = Some(scenario.id.clone());
        self.change(Change::new("Add scenario", vec![Edit::PutScenario(scenario)]));
        self.preferences.choose(what_if::SLIDERS);
        self.preferences.choose(what_if::COMPARE);
    }

    fn add_model(&mut self, kind: ModelKind) {
        let project = self.document.project();
        let (add, id, noun): (fn(Id, String) -> Vec<Edit>, _, _) = match kind {
            ModelKind::Workflow => (workflows::add, project.workflows.unused_id(), "Workflow"),
            ModelKind::Pipeline => (pipelines::add, project.pipelines.unused_id(), "Pipeline"),
            ModelKind::Net => (nets::add, project.nets.unused_id(), "Net"),
            ModelKind::Deployment => {
                (deployments::add, project.deployments.unused_id(), "Deployment")
            }
        };
        let number = project.models().filter(|model| model.id().0 == kind).count() + 1;
        self.change(Change::new("Add model", add(id.clone(), format!("{noun} {number}"))));
        self.show(Page::Model(ModelId(kind, id)));
    }

    fn run(&mut self, context: &Context, command: Command) {
        match command {
            Command::Welcome => self.dialogs.push(Dialog::Welcome),
            Command::New => self.leave(context, Leaving::New),
            Command::Open => self.ask_for_path(context, Purpose::Open),
            Command::OpenByPath => self.ask_for_typed_path(Purpose::Open),
            Command::Save => self.save_project(context, None),
            Command::SaveAs => self.ask_for_path(context, Purpose::Save(None)),
            Command::Export(output) => self.ask_for_path(context, Purpose::Export(output)),
            Command::Quit => self.leave(context, Leaving::Quit),
            Command::Undo => self.document.history.undo(),
            Command::Redo => self.document.history.redo(),
            Command::Cut => {
                self.requests.get_mut().extend([Command::Copy, Command::Delete].map(Request::Run))
            }
            Command::Copy => {
                if let Some(text) = self.editor.copy(&frame!(self, context)) {
                    context.copy_text(text);
                }
            }
            Command::Tidy => {
                self.editor.run(command, context, &frame!(self, context));
                self.canvas.camera.fit();
            }
            Command::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::AddModel(kind) => self.add_model(kind),
            Command::Monitor => {
                self.add_model(ModelKind::Deployment);
                let listen = Command::Deployment(deployments::DeploymentAction::Listen);
                self.requests.get_mut().push(Request::Run(listen));
            }
            Command::DeleteModel => match (self.objection(), self.page.clone()) {
                (None, Page::Model(id)) => {
                    self.change(Change::new("Delete model", vec![Edit::RemoveModel(id)]))
                }
                (Some(reason), _) => self.refuse(reason),
                (None, _) => {}
            },
            Command::Subscriptions => self.show(Page::Subscriptions),
            Command::Experiment(index) => self.show(Page::Experiment(index)),
            Command::Search => {
                let commands: Vec<Command> = self.offers.commands().collect();
                self.search = Some(SearchBox::commands("Type a command", commands))
            }
            Command::Tab(tab) => self.preferences.choose(tab),
            Command::Toggle(switch) => {
                self.preferences.set(switch, !self.preferences.is_on(switch))
            }
            Command::Theme(theme) => context.set_theme(theme),
            Command::LargerText => context.set_zoom_factor((context.zoom_factor() + 0.1).min(2.0)),
            Command::SmallerText => context.set_zoom_factor((context.zoom_factor() - 0.1).max(0.7)),
            Command::Shortcuts => {
                self.dialogs.push(Dialog::Shortcuts(self.offers.commands().collect()))
            }
            Command::Report => self.ask_for_path(context, Purpose::Report),
            Command::Cancel => {
                self.what_if.cancel();
                self.files.cancel();
                self.editor.run(command, context, &frame!(self, context));
            }
            _ if self.offers.is_editors(command) => {
                self.editor.run(command, context, &frame!(self, context))
            }
            _ => self.run_on_canvas(context, command),
        }
    }

    fn run_on_canvas(&mut self, context: &Context, command: Command) {
        let (diagram, selection, camera) =
            (&self.diagram, &self.selection, &mut self.canvas.camera);
        match command {
            Command::Rename => self.rename(context),
            Command::EditValues => self.enter(context),
            Command::SelectAll => {
                self.select(diagram.figures.iter().map(|it| it.id.clone()).collect())
            }
            Command::Lasso => self.canvas.begin(Gesture::LassoReady),
            Command::Go(direction) => {
                if let Some(id) = arrange::nearest(diagram, selection, direction.vector()) {
                    self.reveal(context, Element::Node(id));
                }
            }
            Command::NextFlow => {
                if let Some(connector) = arrange::next_connector(diagram, selection) {
                    self.select(connector.into());
                }
            }
            Command::Find => self.search = Some(SearchBox::nodes()),
            Command::Connect => {
                if let Some(from) = selection.only_figure().and_then(|id| diagram.figure(id)) {
                    self.canvas.begin(Gesture::Connecting { from });
                }
            }
            Command::Arrange(arrangement) => {
                let centres = arrangement.centres(diagram, selection);
                if let Some(drawing) = self.editor.drawing()
                    && let Some(change) = drawing.place(centres, &frame!(self, context))
                {
                    self.change(change);
                }
            }
            Command::Nudge(direction, far) => {
                camera.hold();
                let step = if self.preferences.is_on(Switch::Grid) { GRID } else { 1.0 };
                let by = direction.vector() * step * if far { 5.0 } else { 1.0 };
                self.finish_gesture(context, Intent::Move { by, into: None }, Some(0));
            }
            Command::Pan(direction) => camera.pan(-80.0 * direction.vector()),
            Command::ZoomIn => camera.zoom_by(ZOOM_STEP, camera.screen().center()),
            Command::ZoomOut => camera.zoom_by(1.0 / ZOOM_STEP, camera.screen().center()),
            Command::ActualSize => camera.zoom_by(1.0 / camera.zoom(), camera.screen().center()),
            Command::Fit => camera.fit(),
            _ => {}
        }
    }
}

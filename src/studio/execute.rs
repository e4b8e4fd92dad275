//! Carries out requests and commands.

use std::cell::RefCell;

use egui::{Context, ViewportCommand};

use super::{
    app::{Notice, Studio, scene},
    canvas::{GRID, Gesture, Intent, Selection, Target},
    command::{Command, Switch},
    dialogs::Dialog,
    editor::{self, Stencil},
    fields,
    files::{Leaving, Purpose},
    panels::Table,
    play::Play,
    preferences::SideTab,
    scene::{Change, Request},
    search::Search,
};
use crate::{
    diagram::workflow::tidy,
    formats::project::{read_fragment, write_fragment},
    project::{Edit, Fragment, WorkflowEdit},
    workflow::{Element, Workflow},
};

const ZOOM_STEP: f32 = 1.25;

impl Studio {
    pub(super) fn carry_out(&mut self, context: &Context, request: Request) {
        match request {
            Request::Run(command) => {
                if command.is_enabled(&scene!(self, context, &RefCell::default())) {
                    self.notice = None;
                    self.run(context, command);
                }
            }
            Request::Change(change) => self.change(change),
            Request::Gesture(intent) => self.finish_gesture(intent),
            Request::Reveal(element) => self.reveal(element),
            Request::ShowWorkflow(id) => self.show_workflow(id),
            Request::Open(path) => self.leave(context, Leaving::Open(path, None)),
            Request::OpenSample(sample) => self.leave(context, Leaving::Sample(sample)),
            Request::Paste(_) if self.table.is_some() => {
                self.refuse("Click the cell to paste into first")
            }
            Request::Paste(text) => match read_fragment(&text) {
                Ok(fragment) => self.paste(&fragment, self.canvas.pointer),
                Err(_) => self
                    .refuse("The clipboard holds no nodes. To paste numbers, open the table view"),
            },
            Request::Refuse(reason) => self.refuse(&reason),
        }
        self.refresh_picture();
    }

    pub(super) fn refuse(&mut self, reason: &str) {
        self.notice = Some(Notice { text: reason.to_owned(), is_refusal: true });
    }

    pub(super) fn confirm(&mut self, text: String) {
        self.notice = Some(Notice { text, is_refusal: false });
    }

    pub(super) fn change(
        &mut self,
        Change { label, edits, gesture, select, reveal, rename }: Change,
    ) {
        if let Err(error) = self.document.history.apply(label, edits, gesture) {
            return self.refuse(&error.to_string());
        }
        self.notice = None;
        if let Some(selection) = select {
            self.selection = selection;
        }
        self.refresh_picture();
        if reveal {
            self.canvas.camera.hold();
            self.reveal_selection();
        }
        if rename {
            self.rename();
        }
    }

    fn edit(&mut self, label: &'static str, edits: impl IntoIterator<Item = WorkflowEdit>) {
        self.change(Change::within(self.document.workflow(), label, edits));
    }

    fn finish_gesture(&mut self, intent: Intent) {
        let (project, workflow) = (self.document.project(), self.document.workflow());
        match intent {
            Intent::Select(selection) => self.select(selection),
            Intent::Open(target) => {
                self.select(target.into());
                self.rename();
            }
            Intent::Place { at, into } => {
                self.change(editor::place(project, workflow, self.carried, at, into.as_ref()))
            }
            intent => editor::change_for(intent, workflow, &self.selection)
                .into_iter()
                .for_each(|it| self.change(it)),
        }
    }

    fn select(&mut self, selection: Selection) {
        self.document.history.end_gesture();
        self.selection = selection;
    }

    fn reveal(&mut self, element: Element) {
        let workflow = self.document.workflow();
        let tab = if matches!(element, Element::Pool(_)) {
            SideTab::Resources
        } else {
            SideTab::Inspector
        };
        let selection = match element {
            Element::Workflow => Selection::default(),
            Element::Node(id) => Target::Figure(id).into(),
            Element::Flow(id) => Target::Connector(id).into(),
            Element::Pool(id) => workflow
                .activities()
                .filter(|(_, it)| it.pools().any(|pool| *pool == id))
                .map(|(node, _)| node.id.clone())
                .collect(),
        };
        self.select(selection);
        self.preferences.side_tab = tab;
        self.reveal_selection();
    }

    fn reveal_selection(&mut self) {
        self.selected_area().into_iter().for_each(|area| self.canvas.camera.reveal(area));
    }

    fn rename(&mut self) {
        let workflow = self.document.workflow();
        let name = |target: &Target| match target {
            Target::Figure(id) => Some(&workflow.nodes.get(id)?.name),
            Target::Connector(id) => Some(&workflow.flows.get(id)?.name),
        };
        if let Some((name, target)) =
            self.selection.only().and_then(|target| Some((name(&target)?, target)))
        {
            self.canvas.rename(target, name);
        }
    }

    fn copied(&self) -> Fragment {
        Fragment::copy(self.document.project(), self.document.workflow(), |id| {
            self.selection.figures.contains(id)
        })
    }

    fn paste(&mut self, fragment: &Fragment, at: Option<egui::Pos2>) {
        self.change(editor::paste(
            self.document.project(),
            self.document.workflow(),
            &self.picture.diagram,
            fragment,
            at,
        ));
    }

    /// Picks a stencil up. When the keyboard asked for it, it is put down in view at once.
    fn pick_up(&mut self, context: &Context, stencil: Stencil) {
        let (project, workflow) = (self.document.project(), self.document.workflow());
        if context.input(|input| !input.pointer.any_down() && !input.pointer.any_released()) {
            let at = editor::free_spot(
                &self.picture.diagram,
                stencil,
                workflow,
                self.canvas.camera.view(),
            );
            return self.change(editor::place(project, workflow, stencil, at, None));
        }
        self.carried = stencil;
        self.canvas.begin(Gesture::Placing {
            ghost: Box::new(stencil.ghost(workflow)),
            splices: stencil.splices(),
        });
    }

    /// Enter finishes a connection that the keyboard has aimed, and otherwise goes to the inspector.
    fn enter(&mut self, context: &Context) {
        let (workflow, diagram) = (self.document.workflow(), &self.picture.diagram);
        let target = self.selection.only_figure().and_then(|id| diagram.figure(id));
        if let (&Gesture::Connecting { from }, Some(to)) = (self.canvas.gesture(), target) {
            match super::canvas::Rules::refuse_connection(workflow, from, to) {
                Some(reason) => self.refuse(reason),
                None => self.change(editor::connect(
                    workflow,
                    [from, to].map(|it| diagram.figures[it].id.clone()),
                )),
            }
        } else {
            (self.preferences.side_panel, self.preferences.side_tab) = (true, SideTab::Inspector);
            fields::focus_leading(context);
        }
    }

    fn run(&mut self, context: &Context, command: Command) {
        let (project, workflow, selection) =
            (self.document.project(), self.document.workflow(), &self.selection);
        let camera = &mut self.canvas.camera;
        match command {
            Command::Welcome => self.dialogs.push(Dialog::Welcome),
            Command::New => self.leave(context, Leaving::New),
            Command::Open => self.ask_for_path(context, Purpose::Open),
            Command::OpenByPath => self.ask_for_typed_path(Purpose::Open),
            Command::ImportParameters => self.ask_for_path(context, Purpose::Parameters),
            Command::Calibrate => self.ask_for_path(context, Purpose::Calibrate),
            Command::ExportLog => self.ask_for_path(context, Purpose::ExportLog),
            Command::Save => self.save_project(context, None),
            Command::SaveAs => self.ask_for_path(context, Purpose::Save(None)),
            Command::Export(output) => self.ask_for_path(context, Purpose::Export(output)),
            Command::Quit => self.leave(context, Leaving::Quit),

            Command::Undo => self.document.history.undo(),
            Command::Redo => self.document.history.redo(),
            Command::Cut => {
                [Command::Copy, Command::Delete].into_iter().for_each(|it| self.run(context, it))
            }
            Command::Copy => {
                write_fragment(&self.copied()).into_iter().for_each(|text| context.copy_text(text))
            }
            Command::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Duplicate => self.paste(&self.copied(), None),
            Command::Delete => self.change(editor::delete(workflow, selection)),
            Command::Rename => self.rename(),
            Command::EditValues => self.enter(context),

            Command::SelectAll => {
                self.select(workflow.nodes.iter().map(|node| node.id.clone()).collect())
            }
            Command::Lasso => self.canvas.begin(Gesture::LassoReady),
            Command::Go(direction) => {
                editor::nearest_node(workflow, selection, direction.vector())
                    .into_iter()
                    .for_each(|it| self.reveal(Element::Node(it)));
            }
            Command::NextFlow => editor::next_flow(workflow, selection)
                .into_iter()
                .for_each(|it| self.select(it.into())),
            Command::Find => self.search = Some(Search::nodes()),
            Command::Search => {
                self.search = Some(Search::commands("Type a command", Command::all()))
            }
            Command::ChoosePlace => {
                self.search =
                    Some(Search::commands("What to create", Stencil::ALL.map(Command::Place)))
            }
            Command::ChooseAppend => {
                self.search =
                    Some(Search::commands("What to append", Stencil::ALL.map(Command::Append)))
            }
            Command::ChooseBecome => {
                self.search =
                    Some(Search::commands("What to change to", Stencil::ALL.map(Command::Become)))
            }

            Command::Place(stencil) => self.pick_up(context, stencil),
            Command::Append(stencil) => {
                editor::append(project, workflow, &self.picture.diagram, selection, stencil)
                    .into_iter()
                    .for_each(|it| self.change(it));
            }
            Command::Become(stencil) => {
                self.change(editor::become_kind(workflow, selection, stencil))
            }
            Command::Connect => {
                let from = selection.only_figure().and_then(|id| workflow.nodes.position(id));
                from.into_iter().for_each(|from| self.canvas.begin(Gesture::Connecting { from }));
            }
            Command::Straighten => {
                let routes =
                    selection.connectors.iter().map(|id| (id.clone(), Vec::new())).collect();
                self.edit("Straighten", [WorkflowEdit::Route(routes)]);
            }
            Command::AddWorkflow => {
                let id = project.workflows.unused_id();
                let new = Workflow {
                    id: id.clone(),
                    ..Workflow::new(&format!("Workflow {}", project.workflows.len() + 1))
                };
                self.change(Change::new("Add workflow", vec![Edit::PutWorkflow(new)]));
                self.show_workflow(id);
            }
            Command::DeleteWorkflow => {
                self.change(Change::new(
                    "Delete workflow",
                    vec![Edit::RemoveModel(crate::project::Model::Workflow(workflow).id())],
                ));
                self.show_workflow(self.document.workflow().id.clone());
            }
            Command::Tidy => {
                camera.fit();
                self.edit("Layout", tidy(workflow));
            }
            Command::Arrange(arrangement) => {
                self.edit("Arrange", [arrangement.edit(workflow, selection)])
            }
            Command::Nudge(direction, far) => {
                camera.hold();
                let by = direction.vector()
                    * if self.preferences.grid { GRID } else { 1.0 }
                    * if far { 5.0 } else { 1.0 };
                // A run of nudges undoes as one.
                self.change(Change {
                    gesture: Some(0),
                    ..Change::within(workflow, "Move", editor::shift(workflow, selection, by))
                });
            }

            Command::Pan(direction) => camera.pan(-80.0 * direction.vector()),
            Command::ZoomIn => camera.zoom_by(ZOOM_STEP, camera.screen().center()),
            Command::ZoomOut => camera.zoom_by(1.0 / ZOOM_STEP, camera.screen().center()),
            Command::ActualSize => camera.zoom_by(1.0 / camera.zoom(), camera.screen().center()),
            Command::Fit => camera.fit(),
            Command::Table => self.table = self.table.is_none().then(Table::default),
            Command::Side(tab) => {
                (self.preferences.side_panel, self.preferences.side_tab) = (true, tab)
            }
            Command::Results(tab) => {
                (self.preferences.results, self.preferences.results_tab) = (true, tab)
            }
            Command::Toggle(Switch::Outline) => self.preferences.outline ^= true,
            Command::Toggle(Switch::SidePanel) => self.preferences.side_panel ^= true,
            Command::Toggle(Switch::Results) => self.preferences.results ^= true,
            Command::Toggle(Switch::Minimap) => self.preferences.minimap ^= true,
            Command::Toggle(Switch::Grid) => self.preferences.grid ^= true,
            Command::Theme(theme) => context.set_theme(theme),
            Command::LargerText => context.set_zoom_factor((context.zoom_factor() + 0.1).min(2.0)),
            Command::SmallerText => context.set_zoom_factor((context.zoom_factor() - 0.1).max(0.7)),
            Command::Shortcuts => self.dialogs.push(Dialog::Shortcuts),

            Command::Overlay(view) => self.preferences.view = view,
            Command::Play => {
                (self.play, self.table) = (self.play.is_none().then(Play::default), None)
            }
            Command::Simulate => self.live.restart(),
            Command::CancelSimulation => self.live.cancel(),
        }
    }
}
